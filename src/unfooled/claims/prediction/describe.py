"""A claim of prediction in words."""

from collections import defaultdict
from collections.abc import Iterator

from unfooled.claims.describe import code, counted, series
from unfooled.claims.description import (
    LEDGER_LIMIT,
    UNSEEN_LEAKS,
    Description,
    Leak,
    Said,
    Terms,
    findings,
    forgotten_versions,
    passed,
)
from unfooled.claims.prediction import people
from unfooled.claims.prediction.outcome_words import outcome_words
from unfooled.claims.prediction.passages import REFERENCES, VARIED, Passages, in_brief
from unfooled.errors import listing
from unfooled.paper.names import Plain, plain
from unfooled.plan.model import BASELINE, Plan
from unfooled.records.audit import Audit, Confirmation, DataSummary, Selection
from unfooled.records.candidates import CandidateRecord
from unfooled.records.evidence import Selected
from unfooled.records.paper import Headcount, Measured


def cells_of(plan: Plan) -> str | None:
    """What a metric that ranks rows compares them within."""
    cells = {
        "folds": plan.registered,
        "sites": plan.table.site,
        "strata": plan.shuffles.within,
        "periods": plan.table.forward,
    }
    return series([name for name, declared in cells.items() if declared]) or None


class PredictionDescription(Description):
    references = REFERENCES

    @property
    def _varied(self) -> str:
        return VARIED["model" if self.plan.table.forward else self.plan.replicates.vary]

    def question(self) -> str:
        return f"Can {outcome_words(self.plan.table).subject} be predicted better than by the baseline?"

    def event(self, look: Confirmation) -> str | None:
        return outcome_words(self.plan.table).event(look)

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
            held = (
                f"those in {code(self.plan.holdout.path)}" if self.plan.holdout.path else "the held-out ones"
            )
            rows, beyond = f"rows like {held}", ", not every new source"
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
        yield from outcome_words(data).limitations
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
        if passed(audit, "seal", "separation") and any(event.kind == "seal" for event in audit.history):
            leaks["L1.1"].proof = "Rows were sealed before any fit, and none of them has been explored."
            if self.plan.registered:
                leaks["L1.1"].proof = "No model saw a real label before the test, which is cross-validated."
        if self.plan.registered:
            leaks["L1.1"].question = "Had anyone studied these rows' labels before this audit?"
        if passed(audit, "feature_probe", "label_probe") and not data.prepare:
            leaks["L1.2"].proof = "No candidate's outputs moved when other test rows were changed."
        if passed(audit, "label_probe") and (not data.prepare or passed(audit, "prepare_probe")):
            leaks[
                "L1.3"
            ].proof = "No candidate's predictions can depend on the labels that they are scored against."
        if passed(audit, "duplicates", "near_duplicates"):
            leaks["L1.4"].proof = "No copies were found, beyond chance."
        if passed(audit, "separation") and data.forward:
            leaks[
                "L3.1"
            ].proof = "Every fold, and the holdout, lies later than the rows that its model was fitted on."
        if passed(audit, "separation") and data.group:
            leaks["L3.2"].proof = f"Each group of {code(data.group.column)} stays on one side."
        if data.prepare:
            leaks["L1.2"].caveat = leaks["L1.3"].caveat = f"{code(data.prepare)} saw every row."
        if data.forward:
            leaks["L3.1"].question = "Was any feature computed from later records?"
        separation = findings(audit, "separation")
        leaks["L1.4"].findings = [check for check in separation if check.status == "warn"]
        leaks["L3.1" if data.forward else "L3.2"].findings = [c for c in separation if c.status == "fail"]
        return leaks

    def _passages(self, audit: Audit) -> Passages:
        return Passages(self.plan, audit, self.plain_metric(audit.metric or "score").name)

    def methods(
        self, audit: Audit, ranked: list[CandidateRecord], look: Confirmation | None
    ) -> Iterator[Said]:
        passages = self._passages(audit)
        if audit.data:
            yield from passages.table(audit.data)
            yield from passages.split(audit.data)
        tested = look.candidate_scores if look else {}
        compared = [each for each in ranked if each.gain is not None or each.name in tested]
        if compared and audit.baseline:
            yield from passages.models(compared, audit.baseline)
        yield from passages.probes()
        yield from passages.shuffles(look)
        if audit.verdict.outcome != "blocked":
            yield from passages.explanation()

    def confirmation(self, audit: Audit, look: Confirmation) -> Iterator[Said]:
        return self._passages(audit).look(look)

    def results(self, audit: Audit, look: Confirmation | None) -> Iterator[Said]:
        if audit.data:
            which = "data" if self.plan.registered else "development data"
            yield (
                "counts",
                f"The {which} were {people.with_classes(self.plan, audit.data, audit.data.explored)}.",
            )
        if audit.data and look and not self.plan.registered:
            yield "counts", f"The held-out data were {self._scored(audit.data, look)}."

    def _scored(self, data: DataSummary, look: Confirmation) -> str:
        return people.with_classes(
            self.plan, data, look.counts or Headcount(rows=look.rows, units=look.units)
        )

    def whom(self, audit: Audit, look: Confirmation | None) -> str | None:
        data, plan = audit.data, self.plan
        if data is None:
            return None
        if audit.verdict.outcome == "blocked":
            return (
                f"{counted(data.rows, 'row')} and {counted(data.features, 'feature')}, to predict"
                f" {code(data.target)}."
            )
        everyone = people.with_classes(plan, data, data.explored)
        if plan.registered:
            return f"Cross-validated on all {everyone}." if look else f"All {everyone}. None is set aside."
        if look:
            return (
                f"Tested on {self._scored(data, look)}. Developed on another"
                f" {people.size(plan, data, data.explored)}."
            )
        opened = audit.confirmation or any(event.kind == "opening" for event in audit.history)
        kept = f" Another {people.rows(plan, data.holdout_rows)} are set aside for the final test."
        return f"Cross-validated on {everyone}.{kept if data.holdout_rows and not opened else ''}"

    def tested_on(self, look: Confirmation) -> str:
        if self.plan.registered:
            return "In a test that was fixed before any real score was seen"
        return "On held-out data" if look.independent else "On held-out data that were not all new"

    def stage(self, look: Confirmation | None) -> str:
        return "Held out" if look and not self.plan.registered else "Cross-validated"

    @property
    def untested(self) -> str:
        if self.plan.registered:
            return "this plan has not been run on the real labels"
        return "this plan has not been tested on held-out data"

    def plain_metric(self, name: str) -> Plain:
        return plain(name)._replace(name=plain(name).within(cells_of(self.plan)))

    def above_chance(self, look: Confirmation) -> Measured | None:
        """In time, or by cross-validation, a score above chance proves too little."""
        data, classes = self.plan.table, len(look.counts.classes) if look.counts else 0
        if data.forward or data.time or self.plan.registered or look.baseline:
            return None
        chance = {"roc_auc": 0.5, "balanced_accuracy": 1 / max(1, classes), "r2": 0.0, "c_index": 0.5}
        levels = {self.plain_metric(name).name: level for name, level in chance.items()}
        if data.site:  # Knowing the site must not count.
            levels = {self.plain_metric(name).name: 0.5 for name in ("roc_auc", "c_index")}
        first = next((each for each in look.metrics if each.name in levels), None)
        return first if first and first.lower is not None and first.lower > levels[first.name] else None

    def in_brief(self, candidate: CandidateRecord) -> str:
        return in_brief(self.plan, candidate)

    def preference(self, audit: Audit) -> str:
        gains = {
            each.name: each.gain
            for each in audit.candidates
            if each.gain is not None and each.outcome in ("nominated", "retained")
        }
        chosen = audit.selection.best if audit.selection else None
        if chosen in gains and gains[chosen] < max(gains.values()):
            return ", as the simplest one that passed every check and that no other clearly beat"
        return ""

    def counted(self, audit: Audit, counts: Headcount) -> str:
        assert audit.data
        return people.size(self.plan, audit.data, counts)

    def recruits(self, audit: Audit, units: int, look: Confirmation | None) -> str:
        """Before the look, the classes are taken to be as common as among the explored rows."""
        data = audit.data
        assert data
        rows_a_unit = (
            look.rows / look.units
            if look
            else data.holdout_rows / max(1, audit.power.units if audit.power else data.holdout_units)
        )
        return people.recruits(self.plan, data, units, (look and look.counts) or data.explored, rows_a_unit)


DESCRIPTION = PredictionDescription
