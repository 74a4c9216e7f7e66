"""What an abstention can still say: does it work at all, what may I write, and what would settle it."""

from scipy.special import ndtri

from unfooled.claims.describe import code, estimate, level, number
from unfooled.claims.description import Description
from unfooled.ledger.looks import look_alpha
from unfooled.records.audit import Answer, Audit, Confirmation
from unfooled.records.candidates import CandidateRecord
from unfooled.stats.power import units_needed

QUESTIONS = ("Does it work at all?", "What may I write?", "How many more do I need?")


def _by_the_shuffles(lead: CandidateRecord, alpha: float) -> str | None:
    p = lead.shuffles.p_adjusted if lead.shuffles else None
    if p is None:
        return None
    seen = f"(p = {number(p, 2)} for any signal)"
    if p <= alpha:
        return (
            f"There is some signal: {code(lead.name)} does better on the real labels than on shuffled ones"
            f" {seen}."
        )
    return f"That is not shown: {code(lead.name)} does no better than shuffled labels can by chance {seen}."


def _works(lead: CandidateRecord, look: Confirmation | None, description: Description) -> str:
    name = code(lead.name)
    if look and look.p_value is not None:
        if look.p_value > look.alpha:
            return "That is not shown. A test of this size can miss a real effect, so nor is it ruled out."
        return "There is some signal, but not all that the plan asks for."
    if look and look.lower is not None and look.lower > 0:
        return f"{name} beat the baseline in the final test, but not all that the plan asks for is shown."
    if look and (found := description.above_chance(look)):
        return (
            f"Yes: its {found.name} of {estimate(found)} is above chance. A gain over the baseline is not"
            " shown."
        )
    if look:
        return f"That is not shown: in the final test, {name} is not clearly better than the baseline."
    if shuffled := _by_the_shuffles(lead, description.plan.decision.alpha):
        return shuffled
    if lead.spread and lead.spread.lower is not None and lead.spread.lower > 0:
        return f"It seems to: so far {name} beats the baseline, though it does not meet the plan's rule."
    return f"That is not shown: so far {name} is not clearly better than the baseline."


def _to_write(audit: Audit, description: Description, look: Confirmation | None) -> str:
    metric = description.plain_metric(audit.metric or "score").name
    if look and look.p_value is not None:
        if look.p_value > look.alpha:
            return (
                "“A registered permutation test found no evidence of signal (p ="
                f" {number(look.p_value, 2)}).”"
            )
        return "That the registered test did not meet its rule, with the scores and the reason given here."
    limits, where = (look, "") if look else (audit.selection, "In an exploratory analysis, ")
    if limits is None or limits.lower is None or limits.upper is None:
        return "That the result is inconclusive, with both scores. No limit can be put on the gain."
    alpha = look.alpha if look else description.plan.decision.alpha
    interval = f"{level(alpha)} confidence interval" if look else f"approximate {level(alpha)} interval"
    sentence = (
        f"{where}{'the' if where else 'The'} data were compatible with a gain in {metric} over the baseline"
        f" of {number(limits.lower)} to {number(limits.upper)} ({interval})."
    )
    if limits.lower > 0 or limits.upper < 0:
        return f"“{sentence}” Add that the declared rule was not met."
    return f"“{sentence}” Claim neither a gain nor the lack of one."


def _scaled(excess: float, below: float, units: int, alpha: float, next_alpha: float) -> int | None:
    """The units for 80% power, where so many gave an interval that reaches `below` under the estimate."""
    return units_needed(excess, below / ndtri(1 - alpha / 2), units, next_alpha)


def _after_a_look(audit: Audit, description: Description, look: Confirmation) -> str:
    excess, below = (look.gain or 0) - look.minimum_gain, None
    if look.gain is not None and look.lower is not None:
        below = look.gain - look.lower
    elif look.metrics and (own := look.metrics[0]).upper is not None and own.lower is not None:
        below = (own.upper - own.lower) / 2
    if below is None:
        return "These data cannot be tested again, and give no error from which to size a further study."
    if excess > below:
        return "Numbers are not what is lacking: see why it is not accepted."
    needed = _scaled(excess, below, look.units, look.alpha, look_alpha(look.alpha, 2))
    if needed is None:
        return "No number would do if the gain is as measured, since that does not exceed the minimum."
    more = description.recruits(audit, needed, look)
    return (
        "These data cannot be tested again. If the gain is as measured, a new test with 80% power takes"
        f" about {more}."
    )


def _before_a_look(audit: Audit, description: Description, lead: CandidateRecord) -> str:
    decision, power, selection = description.plan.decision, audit.power, audit.selection
    if selection is None or selection.lower is None or selection.upper is None or lead.gain is None:
        return "That cannot be said, since the gain has no standard error."
    supposed = "as measured" if decision.expected_gain is None or not power else "as the plan expects"
    if power is None:
        have, excess = len(lead.replicates), lead.gain - decision.minimum_gain
        needed = _scaled(excess, lead.gain - selection.lower, have, decision.alpha, decision.alpha)
    else:
        have, needed = power.units, power.units_needed
        if needed is None and power.standard_error:
            excess = selection.upper - decision.minimum_gain
            needed, supposed = (
                units_needed(excess, power.standard_error, have, power.alpha),
                "at its upper limit",
            )
    if needed is None:
        return (
            f"No number would do: the gain does not seem to exceed {decision.minimum_gain:g}. Look for a"
            " better model."
        )
    if needed <= have:
        return (
            f"None for the final test, if the gain is {supposed}. It is exploration that showed too little."
        )
    more = description.recruits(audit, needed - have, None)
    return f"If the gain is {supposed}, 80% power in the final test takes roughly another {more}."


def answers(audit: Audit, description: Description) -> list[Answer]:
    """None unless it abstains on a candidate that has a score."""
    look = audit.confirmation if audit.verdict.stage == "confirmation" else None
    name = audit.verdict.candidate or (audit.selection and audit.selection.best)
    lead = next((each for each in audit.candidates if each.name == name), None)
    if audit.verdict.outcome != "abstain" or lead is None or (look is None and lead.gain is None):
        return []
    said = (
        _works(lead, look, description),
        _to_write(audit, description, look),
        _after_a_look(audit, description, look) if look else _before_a_look(audit, description, lead),
    )
    return [
        Answer(question=question, answer=answer) for question, answer in zip(QUESTIONS, said, strict=True)
    ]
