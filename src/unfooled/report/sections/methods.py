"""A methods paragraph. A sentence is written only where the audit holds the evidence that its step ran."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from unfooled.claims.describe import code, counted, level, names, number, percent
from unfooled.claims.description import descriptions
from unfooled.records.audit import Confirmation
from unfooled.report.view import View

REFERENCES = {
    "Breiman 2001": (
        "Breiman L (2001). Random forests. Machine Learning 45:5-32. doi:10.1023/A:1010933404324"
    ),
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


class Methods(NamedTuple):
    text: str
    """Names stand in Markdown code spans."""
    references: list[str]

    @property
    def markdown(self) -> str:
        works = "".join(f"- {entry}\n" for entry in self.references)
        return f"# Methods\n\n{self.text}\n\n## References\n\n{works}"


def _selection(view: View) -> Iterator[str]:
    audit, selection = view.audit, view.audit.selection
    if aside := [candidate.name for candidate in view.set_aside]:
        yield f"We set aside {names(aside)}, which failed a check or did not run."
    if selection is None or selection.best is None:
        return
    yield f"In all, {counted(selection.tried, 'candidate version')} had been tried."
    shrunk = ""
    if selection.compared > 1 and view.plan.decision.select == "best":
        shrunk = (
            f", or {number(selection.shrunk_gain)} after a bootstrap correction for having been chosen "
            "(Tsamardinos et al. 2018)"
        )
    yield f"In exploration the gain of {code(selection.best)} was {number(selection.apparent_gain)}{shrunk}."
    if selection.lower is not None and not view.confirmed:
        yield f"Its approximate limits were {number(selection.lower)} and {number(selection.upper)}."
    if audit.power and audit.power.ppv is not None:
        yield (
            f"At prior odds of {number(audit.power.prior_odds)}, the positive predictive value of an accept "
            f"was put at {percent(audit.power.ppv)} (Ioannidis 2005)."
        )
    if audit.diagnostics and audit.diagnostics.importance:
        yield "Permutation importance (Breiman 2001) was computed in the test folds, and is exploratory."


def _confirmation(view: View, found: Confirmation) -> Iterator[str]:
    scoring, method = view.description.confirmation(found)
    yield scoring
    interval = "no interval could be given"
    if found.lower is not None:
        interval = f"the {level(found.alpha)} {method} was {number(found.lower)} to {number(found.upper)}"
    gain = "undefined" if found.gain is None else number(found.gain)
    yield f"The gain was {gain}, against a declared minimum of {found.minimum_gain:g}; {interval}."
    if broken := [result.metric for result in found.safeguards if result.holds is False]:
        yield f"The safeguard on {names(list(dict.fromkeys(broken)))} was broken."
    if found.look > 1:
        yield f"This was look {found.look} at this target, and alpha was halved at each further look."
    if found.amended:
        yield "Labels were corrected after the opening, and the same frozen plan was scored again."
    if not found.independent:
        yield f"The confirmation is not independent: {percent(found.seen_share)} of it was seen before."


def _disclosures(view: View) -> Iterator[str]:
    audit = view.audit
    if earlier := len(audit.looks) - bool(view.confirmed):
        results = counted(earlier, "confirmation result")
        yield f"The ledger also holds {results} for another plan, table, target, labelling or set of rows."
    elif audit.data and audit.history and not any(event.kind == "opening" for event in audit.history):
        yield "The holdout was not opened."
    if any(event.after_results for event in audit.history):
        yield "The decision rule was set or changed after results had been seen."
    if acknowledged := sorted({check.id for check in audit.checks if check.acknowledged}):
        yield f"Findings of {names(acknowledged)} were acknowledged, with reasons given in the plan."
    if view.blocked and (failed := sorted({check.id for check in audit.checks if check.status == "fail"})):
        yield f"The audit failed {names(failed)}, so no comparison can be drawn from it."
    yield f"The verdict was {code(audit.verdict.outcome)}."
    if audit.verdict.scope:
        yield audit.verdict.scope


def methods_of(view: View) -> Methods:
    version = view.audit.provenance.unfooled
    sentences = [
        f"The analysis was audited with unfooled {version}, a Snakemake workflow (Mölder et al. 2021)."
    ]
    known = dict(REFERENCES)
    for description in descriptions(view.plan):
        sentences += description.methods(view.audit, view.ranked)
        known |= description.references
    if not view.blocked:
        sentences += _selection(view)
    if view.confirmed:
        sentences += _confirmation(view, view.confirmed)
    text = " ".join([*sentences, *_disclosures(view)])
    return Methods(text, [known[citation] for citation in sorted(known) if citation in text])


def context(view: View) -> dict[str, Any]:
    return {"methods": methods_of(view)}
