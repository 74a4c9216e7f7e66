"""A methods paragraph. A sentence is written only where the audit holds the evidence that its step ran."""

from collections.abc import Iterator
from dataclasses import dataclass

from unfooled.plan.runs import Runs
from unfooled.records.audit import Confirmation, DataSummary
from unfooled.records.candidates import CandidateRecord
from unfooled.report.references import REFERENCES
from unfooled.report.text import code, counted, level, names, number, percent, series
from unfooled.report.view import View

_UNITS = {"block of rows": "blocks of rows"}
_VARIED = {"both": "the folds and the model's seed", "split": "the folds", "model": "the model's seed"}
_PROBES = {
    "determinism": "a rerun with the same seed",
    "label_probe": "replacing the test labels",
    "feature_probe": "perturbing other test rows",
    "positive_control": "a planted effect",
    "control": "a known real effect",
}


@dataclass(frozen=True)
class Methods:
    text: str
    """Names stand in Markdown code spans."""

    @property
    def references(self) -> list[str]:
        return [entry for citation, entry in REFERENCES.items() if citation in self.text]

    @property
    def markdown(self) -> str:
        works = "".join(f"- {entry}\n" for entry in self.references)
        return f"# Methods\n\n{self.text}\n\n## References\n\n{works}"


def _table(view: View, data: DataSummary) -> Iterator[str]:
    plan, holdout = view.plan.table, view.plan.holdout
    task = f"{len(data.classes)} classes" if data.classes else "regression"
    yield (
        f"The table had {counted(data.rows, 'labelled row')} and {counted(data.features, 'feature')}; "
        f"the target was {code(data.target)} ({task})."
    )
    how = (
        "as the plan named them" if holdout.declared else "the latest" if plan.forward else "drawn at random"
    )
    units = f"; {counted(data.holdout_units, data.unit, _UNITS.get(data.unit))}" * (data.unit != "row")
    yield (
        f"We sealed {counted(data.holdout_rows, 'row')} as a holdout ({how}{units}) "
        f"and kept {data.exploration_rows:,} for exploration."
    )
    if data.left_out_rows:
        yield f"Neither side used the other {counted(data.left_out_rows, 'row')}."
    if plan.group and not any(check.status == "fail" for check in view.findings("separation")):
        yield f"Rows of one group ({code(plan.group.column)}) stayed on one side of every split."
    if view.findings("proxy_feature"):
        yield "The exploration rows were scanned for copies, undeclared structure and proxies of the label."


def _described(view: View, candidate: CandidateRecord) -> str:
    entry = view.plan.compared[candidate.name]
    source = candidate.settings.get("class", entry.source)
    tuned = f", tuned over {names(list(entry.tune))} in inner folds" if entry.tune else ""
    features = f", on {counted(candidate.settings['features'], 'feature')}" if entry.features else ""
    return f"{code(source)}{features}{tuned}"


def _cross_validation(view: View, scored: list[CandidateRecord], baseline: CandidateRecord) -> Iterator[str]:
    plan, data = view.plan, view.plan.table
    rivals = series([f"{code(c.name)} ({_described(view, c)})" for c in scored], most=12)
    scheme = "forward-in-time cross-validation" if data.forward else "cross-validation"
    yield (
        f"We compared {rivals} with a baseline ({_described(view, baseline)}) by {code(view.metric)}, in "
        f"{counted(len(baseline.replicates), 'replicate')} of {scheme} "
        f"with up to {plan.replicates.folds} folds. Replicates varied "
        f"{_VARIED['model' if data.forward else plan.replicates.vary]}, and the gain is the "
        f"{plan.decision.center} of their paired differences."
    )
    if any("class" in c.settings and ":" not in c.settings["model"] for c in [*scored, baseline]):
        yield (
            "Standard estimators were run through scikit-learn (Pedregosa et al. 2011), with their "
            "preprocessing fitted inside each training fold."
        )
    if any(c.spread and c.spread.lower is not None for c in scored):
        yield "Intervals over replicates are approximate, with corrected variance (Nadeau and Bengio 2003)."


def _probes(view: View) -> Iterator[str]:
    procedures = {c.name for c in view.pipelines if c.kind == "procedure"}
    ran = {
        check.id
        for check in view.findings(*_PROBES)
        if check.status != "not_applicable" and (check.id != "label_probe" or check.subject in procedures)
    }
    if ran:
        probes = series([words for probe, words in _PROBES.items() if probe in ran])
        yield f"Where each applied, the code was probed by {probes}."


def _shuffles(view: View) -> Iterator[str]:
    nulls = [c.shuffles for c in view.ranked if c.shuffles]
    if not nulls:
        return
    data = view.plan.table
    strata = list(dict.fromkeys(filter(None, [data.site, *view.plan.shuffles.within])))
    how = f"shuffled within {'time blocks' if data.forward else 'folds'}"
    how += f" and within {names(strata)}" * bool(strata) + ", respecting the groups" * bool(data.group)
    counts = {null.count for null in nulls}
    yield (
        f"Candidates were rerun {'up to ' * (len(counts) > 1)}{max(counts):,} times with the labels {how}, "
        "to test for leakage and for signal (Ojala and Garriga 2010; Phipson and Smyth 2010)."
    )
    if sum(null.p_adjusted is not None for null in nulls) > 1:
        yield "P-values were adjusted by the best score in each shuffle (Westfall and Young 1993)."
    if any(check.status == "pass" for check in view.findings("fast_path")):
        yield "Some shuffles were fitted by a faster solver, which was checked against the estimator itself."
    if data.forward:
        yield "With ordered rows these p-values are a screen, not exact."


def _runs(view: View, runs: Runs, scored: list[CandidateRecord], baseline: CandidateRecord) -> Iterator[str]:
    paired = any(r.gain is not None for c in scored for r in c.replicates)
    how = f"paired by {code(runs.replicate or runs.within)}" if paired else "unpaired"
    if runs.within and (runs.replicate or not paired):
        how += f", inside each level of {code(runs.within)}"
    each = [f"{code(c.name)} ({counted(len(c.replicates), 'run')})" for c in [*scored, baseline]]
    yield (
        f"Runs computed elsewhere were imported; nothing was refitted, probed or shuffled. We compared "
        f"{series(each[:-1], most=12)} with {each[-1]} "
        f"by the {view.plan.decision.center} of {code(view.metric)}, {how}."
    )
    if runs.controls:
        yield f"Runs were required to agree in {names(runs.controls)}."
    if runs.on_failure != "block":
        yield f"Any failed run was {'dropped' if runs.on_failure == 'drop' else 'given the worst score'}."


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
    if view.plan.runs:
        yield f"{code(found.candidate)} was then judged on {counted(found.rows, 'confirmation run')}."
        method = "t interval"
    else:
        yield (
            f"{code(found.candidate)} and the baseline were then fitted on the exploration rows and "
            f"scored on {counted(found.rows, 'held-out row')}."
        )
        method = "t interval (jackknife over units, with a floored error; Efron and Tibshirani 1993)"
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
        yield f"The ledger also holds {results} for another plan, target, labelling or set of rows."
    elif audit.data and audit.history and not any(event.kind == "opening" for event in audit.history):
        yield "The holdout was not opened."
    if any(event.after_results for event in audit.history):
        yield "The decision rule was set or changed after results had been seen."
    if acknowledged := sorted({check.id for check in audit.checks if check.acknowledged}):
        yield f"Findings of {names(acknowledged)} were acknowledged, with reasons given in the plan."
    if view.blocked and (failed := sorted({check.id for check in audit.checks if check.status == "fail"})):
        yield f"The audit failed {names(failed)}, so no comparison can be drawn from it."
    yield f"The verdict was {code(audit.verdict.outcome)}."


def _sentences(view: View) -> Iterator[str]:
    audit, baseline = view.audit, view.audit.baseline
    version = audit.provenance.unfooled
    yield f"The analysis was audited with unfooled {version}, a Snakemake workflow (Mölder et al. 2021)."
    if audit.data:
        yield from _table(view, audit.data)
    scored = [candidate for candidate in view.ranked if candidate.gain is not None]
    if scored and baseline and view.plan.runs:
        yield from _runs(view, view.plan.runs, scored, baseline)
    elif scored and baseline:
        yield from _cross_validation(view, scored, baseline)
    yield from _probes(view)
    yield from _shuffles(view)
    if audit.recovery:
        each = [
            f"{code(r.name)} ({counted(r.draws, 'simulated data set')}: {r.status})" for r in audit.recovery
        ]
        yield (
            f"Parameter recovery (Wilson and Collins 2019) was tested for {series(each)}, by requiring "
            "the slope and the bias of the estimates against the true values to lie within a tolerance."
        )
    if not view.blocked:
        yield from _selection(view)
    if view.confirmed:
        yield from _confirmation(view, view.confirmed)
    yield from _disclosures(view)


def methods_of(view: View) -> Methods:
    return Methods(" ".join(_sentences(view)))
