"""What was found, on whom and how surely: the words that the first screen and the console share."""

from typing import NamedTuple

from unfooled.claims.describe import code, number, score
from unfooled.report.view import View

_WITHOUT_A_GAIN = {
    "blocked": (
        "Cannot be compared",
        "A check found a fault, so no score here can be trusted. This says nothing for or against the claim.",
    ),
    "pass": ("Parameters recovered", "The fit gives back the values that the data were simulated from."),
    "fail": ("Parameters not recovered", "The fit does not give back the values that were simulated."),
    "inconclusive": (
        "Recovery not settled",
        "The simulations show neither that the fit is right nor that it is wrong.",
    ),
}


class Headline(NamedTuple):
    title: str
    meaning: str


def beats(view: View) -> str:
    """What the plan asked of a candidate, as a verb's phrase."""
    minimum = view.confirmed.minimum_gain if view.confirmed else view.plan.decision.minimum_gain
    return f"beats the baseline by more than {minimum:g}" if minimum else "beats the baseline"


def headline(view: View) -> Headline:
    outcome, look, name = view.audit.verdict.outcome, view.confirmed, code(view.subject)
    if own := view.description.headline(view.audit, look):
        return Headline(*own)
    if outcome in _WITHOUT_A_GAIN:
        return Headline(*_WITHOUT_A_GAIN[outcome])
    if look is None and outcome == "nominate" and view.scores is None:
        return Headline(
            "Ready for the test",
            "The analysis has been checked with the outcomes shuffled, so nothing is known yet of the claim.",
        )
    if look is None and outcome == "nominate":
        return Headline(
            "Promising, not confirmed",
            f"So far {name} scores better than the baseline, but only on the data that it was chosen on.",
        )
    if look is None:
        return Headline(
            "Not sure", "The measurements are sound, but show too little to go on to a final test."
        )
    where = view.description.tested_on(look)
    if look.p_value is not None and outcome != "reject":
        if outcome == "accept":
            return Headline(
                "Signal confirmed", f"{where}, {name} does better than chance. By how much is not tested."
            )
        return Headline("Not sure", f"{where}, no model is shown to meet the declared rule.")
    if outcome == "accept":
        title = "Confirmed" if look.independent else "Accepted, but not independently"
        return Headline(title, f"{where}, {name} {beats(view)}.")
    # A reason other than the interval may hold it back.
    on_the_gain = look.lower is not None and look.lower <= look.minimum_gain
    asked = beats(view) if on_the_gain else "meets the declared rule"
    if outcome == "reject" and look.upper is not None and look.upper < look.minimum_gain:
        return Headline("Rejected", f"{where}, it is ruled out that {name} {asked}.")
    if outcome == "reject":
        return Headline("Rejected", f"{where}, {name} does not meet the rule that the plan declares.")
    return Headline("Not sure", f"{where}, it is neither shown nor ruled out that {name} {asked}.")


def whom(view: View) -> str | None:
    """The people, or other units, that the scores rest on."""
    return view.description.whom(view.audit, view.confirmed)


def comparison(view: View) -> str | None:
    """Both scores in one clause."""
    if view.scores is None:
        return None
    own, other = view.scores
    return f"{own.name} {score(own.value)} against the baseline's {score(other.value)}"


def gain_clause(view: View) -> str:
    gain = view.gain
    if gain is None or gain.value is None:
        return "an undefined gain"
    if gain.lower is None:
        return f"a gain of {number(gain.value)}, for which no interval can be given"
    return f"a gain of {number(gain.value)} ({view.interval} {number(gain.lower)} to {number(gain.upper)})"
