"""Methods and Results for a paper. A sentence is written only where the audit holds its evidence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from unfooled.claims.describe import (
    capital,
    code,
    counted,
    estimate,
    level,
    names,
    number,
    percent,
    score,
    series,
)
from unfooled.claims.description import Said, descriptions
from unfooled.records.audit import Confirmation
from unfooled.report.headline import gain_clause
from unfooled.report.view import View

REFERENCES = {
    "Ioannidis 2005": (
        "Ioannidis JPA (2005). Why most published research findings are false. PLoS Medicine 2(8):e124. "
        "doi:10.1371/journal.pmed.0020124"
    ),
    "Mölder et al. 2021": (
        "Mölder F, Jablonski KP, Letcher B, et al. (2021). Sustainable data analysis with Snakemake. "
        "F1000Research 10:33. doi:10.12688/f1000research.29032.2"
    ),
    "Tsamardinos et al. 2018": (
        "Tsamardinos I, Greasidou E, Borboudakis G (2018). Bootstrapping the out-of-sample predictions "
        "for efficient and accurate cross-validation. Machine Learning 107:1895-1922. "
        "doi:10.1007/s10994-018-5714-4"
    ),
}
NEW_PARAGRAPH = ("models", "scoring", "performance", "feature_results")
"""The topics that start one."""
IN_THE_TEXT = (
    *("AUC", "Brier score", "calibration slope", "calibration intercept", "sensitivity", "specificity"),
    *("C-index", "AUC at the horizon", "Brier score at the horizon", "observed over expected risk"),
    *("balanced accuracy", "R²", "mean absolute error"),
)
_OUTCOMES = {
    "accept": "This meets the declared rule.",
    "reject": "This fails the declared rule.",
    "abstain": "By the declared rule the result is inconclusive.",
}


@dataclass(frozen=True)
class PaperText:
    """Sentences by topic, in their order. Names stand in Markdown code spans."""

    methods: dict[str, str]
    results: dict[str, str]
    references: list[str]

    @staticmethod
    def paragraphs(passages: dict[str, str]) -> list[str]:
        found: list[list[str]] = []
        for topic, sentences in passages.items():
            if topic in NEW_PARAGRAPH or not found:
                found.append([])
            found[-1].append(sentences)
        return [" ".join(paragraph) for paragraph in found]

    @property
    def text(self) -> str:
        return " ".join([*self.methods.values(), *self.results.values()])

    @property
    def markdown(self) -> str:
        blocks = ["# Methods", *self.paragraphs(self.methods), "# Results", *self.paragraphs(self.results)]
        return "\n\n".join([*blocks, "## References", "".join(f"- {entry}\n" for entry in self.references)])


def _by_topic(said: Iterable[Said]) -> dict[str, str]:
    topics: dict[str, list[str]] = {}
    for topic, sentence in said:
        topics.setdefault(topic, []).append(sentence)
    return {topic: " ".join(sentences) for topic, sentences in topics.items()}


def _selection(view: View) -> Iterator[Said]:
    audit, selection = view.audit, view.audit.selection
    if aside := [candidate.name for candidate in view.set_aside]:
        yield "selection", f"We set aside {names(aside)}, which failed a check or did not run."
    if selection is None or view.subject is None:
        return
    if view.plan.decision.select != "best":
        yield "selection", f"{code(view.subject)} was named in the plan as the candidate to test."
    elif selection.compared > 1 and not any(each.after_look for each in audit.candidates):
        yield (
            "selection",
            f"{code(view.subject)} was chosen on these scores{view.description.preference(audit)}.",
        )
    yield "selection", f"In all, we tried {counted(selection.tried, 'candidate version')}."
    if late := [each.name for each in audit.candidates if each.after_look]:
        yield "selection", f"Of these, {names(late)} came after the final test, and can only be exploratory."
    if view.planning and view.planning.design is not None:
        yield "size", f"At the expected gain, the power of the final test was put at {percent(view.power)}."
    if view.planning and view.planning.units_needed:
        needed = counted(view.planning.units_needed, "independent unit")
        yield (
            "size",
            (
                f"Before the test, 80% power was put at about {needed} in the holdout, which had"
                f" {view.planning.units:,}."
            ),
        )
    if view.planning and view.planning.ppv is not None:
        yield (
            "size",
            (
                f"At prior odds of {number(view.planning.prior_odds)}, the chance that an accepted claim is"
                f" true was put at {percent(view.planning.ppv)} (Ioannidis 2005)."
            ),
        )


def _disclosures(view: View) -> Iterator[str]:
    audit, look = view.audit, view.confirmed
    if look and look.opened_anyway:
        yield (
            "The final test was made although exploration had not met its own bar, because:"
            f" {code(look.opened_anyway)}."
        )
    if look and look.look > 1:
        yield f"This was test {look.look} of this outcome, and alpha was halved at each further test."
    if look and look.amended:
        yield "Labels were corrected after the test, and the same frozen plan was scored again."
    if look and not look.independent:
        yield f"The test is not independent: {percent(look.seen_share)} of its rows had been seen before."
    if earlier := len(audit.looks) - bool(look):
        results = counted(earlier, "confirmation result")
        yield (
            f"The study's record also holds {results} for another plan, table, target, labelling or set of"
            " rows."
        )
    if any(event.after_results for event in audit.history):
        yield "The decision rule was set or changed after results had been seen."
    if acknowledged := sorted({check.id for check in audit.checks if check.acknowledged}):
        yield f"Findings of {names(acknowledged)} were acknowledged, with reasons given in the plan."


def _methods(view: View) -> Iterator[Said]:
    audit = view.audit
    for description in descriptions(view.plan):
        yield from description.methods(audit, view.ranked, view.confirmed)
    if view.description.compares and not view.blocked:
        yield from _selection(view)
    if view.confirmed:
        yield from view.description.confirmation(audit, view.confirmed)
    yield from (("disclosures", sentence) for sentence in _disclosures(view))
    version = audit.provenance.unfooled
    yield (
        "software",
        f"The analysis was audited with unfooled {version}, a Snakemake workflow (Mölder et al. 2021).",
    )


def _explored(view: View) -> Iterator[Said]:
    lead, baseline, selection = view.lead, view.audit.baseline, view.audit.selection
    if not (lead and baseline and selection and lead.gain is not None):
        return
    gain = view.explored_gain(lead)
    limits = ""
    if gain.lower is not None:
        limits = (
            f" (approximate {level(view.plan.decision.alpha)} interval {number(gain.lower)} to"
            f" {number(gain.upper)})"
        )
    yield (
        "explored",
        (
            f"{view.description.explored}, {code(lead.name)} had {view.metric}"
            f" {score(view.shown(lead.score))} against the baseline's {score(view.shown(baseline.score))}, a"
            f" gain of {number(gain.value)}{limits}."
        ),
    )
    if selection.best == lead.name and selection.compared > 1 and view.plan.decision.select == "best":
        yield (
            "explored",
            (
                "After a bootstrap correction for having been chosen, that gain was"
                f" {number(selection.shrunk_gain)} (Tsamardinos et al. 2018)."
            ),
        )
    if lead.shuffles and lead.shuffles.p_adjusted is not None:
        p = number(lead.shuffles.p_adjusted, 2)
        yield "explored", f"A permutation test for any signal, which is no test of that gain, gave p = {p}."


def _confirmed(view: View, look: Confirmation) -> Iterator[Said]:
    assert view.scores
    (own, other), name = view.scores, code(view.subject)
    limits = f", with {level(1 - look.interval_level)} confidence intervals" if look.interval_level else ""
    seen = f"{name} had {own.name} {estimate(own)} against the baseline's {estimate(other)}"
    if look.p_value is None:
        yield "performance", f"In the final test{limits}, {seen}: {gain_clause(view)}."
    else:
        yield "performance", f"On the real labels{limits}, {seen}."
        yield "performance", f"The permutation test for any signal gave p = {number(look.p_value, 2)}."
        if len(look.candidate_scores) > 1:
            yield (
                "performance",
                f"As the best of {len(look.candidate_scores)}, its scores are somewhat flattering.",
            )
    if broken := [result.metric for result in look.safeguards if result.holds is False]:
        yield "performance", f"The safeguard on {names(list(dict.fromkeys(broken)))} was broken."
    if look.outcome == "abstain" and look.lower is not None and look.lower > look.minimum_gain:
        yield (
            "performance",
            (
                "The interval lies above the minimum, but a further condition failed."
                f" {look.reasons[0 if look.independent else 1]}"
            ),
        )
    yield "performance", _OUTCOMES[look.outcome]
    others = [each for each in look.metrics[1:] if each.name in IN_THE_TEXT and each.value is not None]
    if others:
        yield (
            "performance",
            f"The model had {series([f'{each.name} {estimate(each)}' for each in others], most=9)}.",
        )
    scored = [(group, group.metrics[0]) for group in look.subgroups if group.metrics]
    if ordered := sorted(
        (pair for pair in scored if pair[1].value is not None), key=lambda pair: pair[1].value or 0
    ):
        low, high = (
            f"{estimate(each)} for {code(g.column)} {code(g.level)}" for g, each in (ordered[0], ordered[-1])
        )
        yield (
            "subgroup_results",
            f"Over {counted(len(ordered), 'subgroup')}, {own.name} ran from {low} to {high}.",
        )


def _results(view: View) -> Iterator[Said]:
    audit, look = view.audit, view.confirmed
    if view.blocked:
        failed = sorted({check.id for check in audit.checks if check.status == "fail"})
        reason = f"The audit failed {names(failed)}" if failed else "The audit was blocked"
        yield "performance", f"{reason}, so no comparison can be drawn from it."
        return
    for description in descriptions(view.plan):
        yield from description.results(audit, look)
    yield from _explored(view)
    if look and view.scores:
        yield from _confirmed(view, look)
    elif audit.selection and not look:
        yield "performance", f"{capital(view.description.untested)}, so nothing here is confirmed."
    if audit.verdict.scope:
        yield "scope", audit.verdict.scope
    if (found := audit.explanation) and (
        leading := [each.feature for each in found.importance if each.drop > each.sd]
    ):
        yield "feature_results", f"In an exploratory analysis, the model relied most on {names(leading[:3])}."


def methods_of(view: View) -> PaperText:
    known = dict(REFERENCES)
    for description in descriptions(view.plan):
        known |= description.references
    methods, results = _by_topic(_methods(view)), _by_topic(_results(view))
    text = PaperText(methods, results, []).text
    return PaperText(methods, results, [known[citation] for citation in sorted(known) if citation in text])


def context(view: View) -> dict[str, Any]:
    return {"text": methods_of(view)}
