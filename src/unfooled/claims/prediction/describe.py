"""A claim of prediction in words."""

from collections import defaultdict
from collections.abc import Iterator

from unfooled.claims.describe import code, counted, names, series
from unfooled.claims.description import (
    LEDGER_LIMIT,
    UNSEEN_LEAKS,
    Description,
    Leak,
    Terms,
    findings,
    forgotten_versions,
)
from unfooled.errors import listing
from unfooled.plan.model import BASELINE
from unfooled.records.audit import Audit, Confirmation, DataSummary, Selection
from unfooled.records.candidates import CandidateRecord
from unfooled.records.evidence import Selected

_UNITS = {"block of rows": "blocks of rows"}
_VARIED = {"both": "the folds and the model's seed", "split": "the folds", "model": "the model's seed"}
_PROBES = {
    "determinism": "a rerun with the same seed",
    "label_probe": "replacing the test labels",
    "feature_probe": "perturbing other test rows",
    "positive_control": "a planted effect",
    "control": "a known real effect",
    "outside_files": "a search for data that it fetches itself",
}
_REFERENCES = {
    "Nadeau and Bengio 2003": (
        "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52:239-281. "
        "doi:10.1023/A:1024068626366"
    ),
    "Ojala and Garriga 2010": (
        "Ojala M, Garriga GC (2010). Permutation tests for studying classifier performance. Journal of "
        "Machine Learning Research 11:1833-1863."
    ),
    "Pedregosa et al. 2011": (
        "Pedregosa F, Varoquaux G, Gramfort A, et al. (2011). Scikit-learn: machine learning in Python. "
        "Journal of Machine Learning Research 12:2825-2830."
    ),
    "Phipson and Smyth 2010": (
        "Phipson B, Smyth GK (2010). Permutation p-values should never be zero: calculating exact "
        "p-values when permutations are randomly drawn. Statistical Applications in Genetics and "
        "Molecular Biology 9(1):39. doi:10.2202/1544-6115.1585"
    ),
    "Rubin 1981": (
        "Rubin DB (1981). The Bayesian bootstrap. Annals of Statistics 9:130-134. doi:10.1214/aos/1176345338"
    ),
    "Westfall and Young 1993": (
        "Westfall PH, Young SS (1993). Resampling-Based Multiple Testing: Examples and Methods for "
        "p-Value Adjustment. New York: Wiley."
    ),
}


def _passed(audit: Audit, *ids: str) -> bool:
    """Whether each of these checks ran, and passed wherever it was tried."""
    return all({check.status for check in findings(audit, each)} == {"pass"} for each in ids)


class PredictionDescription(Description):
    references = _REFERENCES

    @property
    def _varied(self) -> str:
        return _VARIED["model" if self.plan.table.forward else self.plan.replicates.vary]

    def question(self) -> str:
        return f"Can {code(self.plan.table.target)} be predicted better than by the baseline?"

    def scope(self) -> str:
        data = self.plan.table
        if data.group:
            rows, beyond = f"new levels of `{data.group.column}` from the same source", ""
        elif data.forward:
            rows, beyond = "the period that follows the explored rows", ", not a future that differs from it"
        else:
            rows, beyond = (
                "new rows from the same people and places as this table",
                ", not new subjects or sites",
            )
        if self.plan.holdout.path or self.plan.holdout.column:
            rows, beyond = "rows like those that the plan seals by name", ", not every new source"
        elif data.site:
            rows, beyond = f"{rows}, at these levels of `{data.site}`", ", not new sites"
        measured = f" A gain is over {listing(data.confounds)} as measured." if data.confounds else ""
        if self.plan.registered:
            return f"The verdict is only about whether the features carry any signal, in {rows}{beyond}."
        return f"The verdict is about {rows}{beyond}.{measured}"

    def terms(self) -> Terms:
        plan, baseline = self.plan, self.plan.compared[BASELINE]
        source = f"`{baseline.source}`"
        if baseline.features:
            source += f" on {listing(column.name or column.pattern for column in baseline.features)}"
        if plan.baseline is None and baseline.features:
            source += ", with a spline where the label follows one along a curve"
        if plan.registered:
            return Terms(
                baseline="shuffled labels",
                controls="Every candidate has the same rows, folds, shuffles and metric.",
                replicates=f"One cross-validation of up to {plan.replicates.folds} folds, on all rows.",
                nomination="",
            )
        power = plan.decision.minimum_power
        count, folds = len(plan.replicates.seeds), plan.replicates.folds
        return Terms(
            baseline=f"the baseline ({source})",
            controls="Every candidate and the baseline have the same rows, folds, seeds and metric.",
            replicates=f"{count} planned, each of up to {folds} folds, varying {self._varied}.",
            nomination=(
                f"the adjusted p-value of {plan.shuffles.count:,} shuffles is at most "
                f"{plan.decision.alpha:g}{f', the forecast power is at least {power:.0%}' if power else ''}"
            ),
        )

    def limitations(self, selected: Selected, selection: Selection | None) -> Iterator[str]:
        data = self.plan.table
        yield from UNSEEN_LEAKS
        if not (data.group or data.site or data.time or data.ordered):
            yield "No group, site or time was declared, so the result assumes independent rows from one site."
        if data.site:
            yield (
                f"The result holds within the levels of `{data.site}` in this table. For new sites, make it"
                " the `group`."
            )
        if data.forward:
            yield (
                "The holdout is one window of time. The result says little of a future that differs from it."
            )
        if selected.summary and selected.summary.unit == "block of rows":
            yield "Neighbouring rows are alike, so contiguous blocks of rows were taken as the units."
        yield "That wrong accepts are at most 5% rests on simulation, not on a theorem."
        yield from forgotten_versions(selected, selection)
        yield LEDGER_LIMIT

    def leakage(self, audit: Audit) -> dict[str, Leak]:
        data = self.plan.table
        leaks: dict[str, Leak] = defaultdict(Leak)
        if _passed(audit, "seal", "separation"):
            leaks["L1.1"].proof = "Rows were sealed before any fit, and none of them has been explored."
        if _passed(audit, "feature_probe", "label_probe") and not data.prepare:
            leaks["L1.2"].proof = "No candidate's outputs moved when other test rows were changed."
        if _passed(audit, "label_probe") and (not data.prepare or _passed(audit, "prepare_probe")):
            leaks[
                "L1.3"
            ].proof = "No candidate's predictions can depend on the labels that they are scored against."
        if _passed(audit, "duplicates", "near_duplicates"):
            leaks["L1.4"].proof = "No copies were found, beyond chance."
        if _passed(audit, "separation") and data.forward:
            leaks[
                "L3.1"
            ].proof = "Every fold, and the holdout, lies later than the rows that its model was fitted on."
        if _passed(audit, "separation") and data.group:
            leaks["L3.2"].proof = f"Each group of {code(data.group.column)} stays on one side."
        if data.prepare:
            leaks["L1.2"].caveat = leaks["L1.3"].caveat = f"{code(data.prepare)} saw every row."
        if data.forward:
            leaks["L3.1"].question = "Was any feature computed from later records?"
        separation = findings(audit, "separation")
        leaks["L1.4"].findings = [check for check in separation if check.status == "warn"]
        leaks["L3.1" if data.forward else "L3.2"].findings = [c for c in separation if c.status == "fail"]
        return leaks

    def methods(self, audit: Audit, ranked: list[CandidateRecord]) -> Iterator[str]:
        if audit.data:
            yield from self._table(audit, audit.data)
        scored = [candidate for candidate in ranked if candidate.gain is not None]
        if scored and audit.baseline:
            yield from self._cross_validation(audit, scored, audit.baseline)
        yield from self._probes(audit)
        yield from self._shuffles(audit)

    def confirmation(self, look: Confirmation) -> tuple[str, str]:
        if look.p_value is not None or self.plan.registered:
            return (
                (
                    "Each candidate was then cross-validated once on the real labels of all"
                    f" {counted(look.rows, 'row')}."
                ),
                "shuffle test",
            )
        scoring = (
            f"{code(look.candidate)} and the baseline were then fitted on the exploration rows and "
            f"scored on {counted(look.rows, 'held-out row')}."
        )
        return scoring, "interval (Bayesian bootstrap over units; Rubin 1981)"

    def _table(self, audit: Audit, data: DataSummary) -> Iterator[str]:
        plan = self.plan.table
        task = f"{len(data.classes)} classes" if data.classes else data.task
        yield (
            f"The table had {counted(data.rows, 'labelled row')} and {counted(data.features, 'feature')}; "
            f"the target was {code(data.target)} ({task})."
        )
        if plan.prepare:
            yield f"It was made by {code(plan.prepare)}, which saw every row and label."
            if _passed(audit, "prepare_probe"):
                yield "Run again with the labels shuffled, that code gave the same features."
        how = "the latest" if plan.forward else "drawn at random"
        if self.plan.holdout.declared:
            how = "as the plan named them"
        if data.unit != "row":
            how += f"; {counted(data.holdout_units, data.unit, _UNITS.get(data.unit))}"
        if self.plan.registered:
            yield "There was no holdout. The analysis was developed and frozen on shuffled labels."
        else:
            yield (
                f"We sealed {counted(data.holdout_rows, 'row')} as a holdout ({how}) "
                f"and kept {data.exploration_rows:,} for exploration."
            )
        if data.left_out_rows:
            yield f"Neither side used the other {counted(data.left_out_rows, 'row')}."
        if plan.group and not any(check.status == "fail" for check in findings(audit, "separation")):
            yield f"Rows of one group ({code(plan.group.column)}) stayed on one side of every split."
        if findings(audit, "proxy_feature"):
            yield (
                "The exploration rows were scanned for copies, undeclared structure and proxies of the label."
            )

    def _model(self, candidate: CandidateRecord) -> str:
        entry = self.plan.compared[candidate.name]
        words = code(candidate.settings.get("class", entry.source))
        if entry.features:
            words += f", on {counted(candidate.settings['features'], 'feature')}"
        if entry.tune:
            words += f", tuned over {names(list(entry.tune))} in inner folds"
        if "penalty" in candidate.settings:
            words += ", with its penalty tuned in inner folds"
        return words

    def _cross_validation(
        self, audit: Audit, scored: list[CandidateRecord], baseline: CandidateRecord
    ) -> Iterator[str]:
        candidates = series([f"{code(c.name)} ({self._model(c)})" for c in scored], most=12)
        scheme = "forward-in-time cross-validation" if self.plan.table.forward else "cross-validation"
        yield (
            f"We compared {candidates} with a baseline ({self._model(baseline)}) by "
            f"{code(audit.metric or 'score')}, in {counted(len(baseline.replicates), 'replicate')} of "
            f"{scheme} with up to {self.plan.replicates.folds} folds. Replicates varied {self._varied}, "
            f"and the gain is the {self.plan.decision.center} of their paired differences."
        )
        if any("class" in c.settings and ":" not in c.settings["model"] for c in [*scored, baseline]):
            yield (
                "Standard estimators were run through scikit-learn (Pedregosa et al. 2011), with their "
                "preprocessing fitted inside each training fold."
            )
        if any(c.spread and c.spread.lower is not None for c in scored):
            yield (
                "Intervals over replicates are approximate, with corrected variance (Nadeau and Bengio 2003)."
            )

    def _probes(self, audit: Audit) -> Iterator[str]:
        procedures = {c.name for c in [*audit.candidates, audit.baseline] if c and c.kind == "procedure"}
        ran = {
            check.id
            for check in findings(audit, *_PROBES)
            if check.status != "not_applicable" and (check.id != "label_probe" or check.subject in procedures)
        }
        if ran:
            probes = series([words for probe, words in _PROBES.items() if probe in ran])
            yield f"Where each applied, the code was probed by {probes}."

    def _shuffles(self, audit: Audit) -> Iterator[str]:
        data, nulls = self.plan.table, [c.shuffles for c in audit.candidates if c.shuffles]
        if not nulls:
            return
        how = "shuffled within time blocks" if data.forward else "shuffled within folds"
        if strata := [column for column in dict.fromkeys([data.site, *self.plan.shuffles.within]) if column]:
            how += f" and within {names(strata)}"
        if data.group:
            how += ", respecting the groups"
        counts = {null.count for null in nulls}
        times = f"up to {max(counts):,}" if len(counts) > 1 else f"{max(counts):,}"
        yield (
            f"Candidates were rerun {times} times with the labels {how}, "
            "to test for leakage and for signal (Ojala and Garriga 2010; Phipson and Smyth 2010)."
        )
        if sum(null.p_adjusted is not None for null in nulls) > 1:
            yield "P-values were adjusted by the best score in each shuffle (Westfall and Young 1993)."
        if any(check.status == "pass" for check in findings(audit, "fast_path")):
            yield (
                "Some shuffles were fitted by a faster solver, which was checked against the estimator"
                " itself."
            )
        if data.forward:
            yield "With ordered rows these p-values are a screen, not exact."


DESCRIPTION = PredictionDescription
