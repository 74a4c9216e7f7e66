"""The gates, the selection and the confirmation for results that were computed elsewhere."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from unfooled.checks import run_checks
from unfooled.checks.candidate import Results
from unfooled.checks.runs import Imported
from unfooled.checks.seal import unseen
from unfooled.claims.replicates import spread_of
from unfooled.claims.runs.comparison import Comparison, counted, level_centre, replicates
from unfooled.claims.safeguards import judged_safeguard, levels_of
from unfooled.data.runs import RunTable
from unfooled.files import digest
from unfooled.ledger.store import Ledger
from unfooled.plan.model import Plan
from unfooled.plan.runs import Runs
from unfooled.records.audit import SafeguardResult
from unfooled.records.base import Finder, blocking, finite
from unfooled.records.candidates import CandidateRecord
from unfooled.records.entries import Measurement
from unfooled.records.evidence import Forecast, Selected, Tested, Wording
from unfooled.seal.runs import RunSealing
from unfooled.stats.intervals import t_interval
from unfooled.stats.resampling import BOOTSTRAPS, shortfall
from unfooled.verdict.candidates import choose, with_outcome

reading = Finder("reading", "correctness")
_FRESH_RUNS = "Make fresh runs of it and the baseline, and name them in `runs.confirmation`."
_WORDING = Wording(
    labels="Scores", more="more runs, planned in advance", other_target="Add fresh runs to confirm it."
)


@dataclass
class ImportedRuns:
    """A table of finished runs, set against the plan and the ledger."""

    plan: Plan
    table: RunTable
    ledger: Ledger
    source: str
    files: str

    @property
    def section(self) -> Runs:
        assert self.plan.runs is not None
        return self.plan.runs

    @property
    def metric(self) -> str:
        return self.plan.decision.metric or "score"

    @cached_property
    def explored(self) -> pd.DataFrame:
        return counted(self.table, self.section, sealed=False)

    @cached_property
    def sealing(self) -> RunSealing:
        runs = pd.concat([self.explored, counted(self.table, self.section, sealed=True)]).sort_index()
        return RunSealing(runs, self.section.replicate is not None, self.ledger, self.files)

    def _compare(self, runs: pd.DataFrame, name: str) -> Comparison:
        own, baseline = (runs[runs.candidate == each] for each in (name, self.section.baseline))
        return Comparison(own, baseline, self.table.sign, self.section)

    def _column(self, runs: pd.DataFrame, column: str) -> float | None:
        values = self.table.columns[column].loc[runs.index].astype(float).dropna()
        return (
            finite(level_centre(runs.loc[values.index], values, self.plan.decision)) if len(values) else None
        )

    def _safeguards(self, runs: pd.DataFrame) -> list[SafeguardResult]:
        return [
            judged_safeguard(guard, level, self._column(runs.iloc[rows], guard.metric))
            for guard in self.plan.decision.safeguards
            for level, rows in levels_of(guard, self.table.columns.loc[runs.index])
        ]

    def _record(self, name: str) -> CandidateRecord:
        comparison, decision = self._compare(self.explored, name), self.plan.decision
        own = comparison.own
        record = CandidateRecord(name=name, kind="runs", outcome="blocked", settings={"runs": len(own)})
        if own.empty:
            return record
        measured = {
            "score": level_centre(own, own.score, decision),
            "replicates": replicates(own),
            "metrics": {column: self._column(own, column) for column in self.plan.report.metrics},
        }
        if name != self.section.baseline and comparison.terms:
            estimate, each = comparison.estimate, replicates(comparison.runs)
            interval = (
                t_interval(estimate.gain, estimate.error, estimate.df, decision.alpha) if estimate else None
            )
            varies = f"Runs are {'paired' if comparison.paired else 'unpaired'}, and differ in "
            varies += (
                f"`{self.section.replicate}`"
                if self.section.replicate
                else "ways that the table does not say"
            )
            varies += "; the interval on the mean gain covers that variation alone, not that of new data."
            if estimate is None:
                varies = (
                    "The runs are too few or all alike, as a deterministic analysis's are. No variation was"
                    " measured."
                )
            measured |= {
                "gain": comparison.gain(decision),
                "replicates": each,
                "spread": spread_of(each, interval, varies),
            }
        return record.model_copy(update=measured)

    def _outlook(self, best: CandidateRecord, rivals: list[str]) -> Forecast:
        gain, decision, optimism = best.gain or 0.0, self.plan.decision, 0.0
        if decision.select == "best" and len(rivals) > 1:
            comparisons = [self._compare(self.explored, name) for name in rivals]
            bags = np.array(
                [[each.resampled(number, decision) for number in range(BOOTSTRAPS)] for each in comparisons]
            )
            optimism = shortfall(bags[..., 0], bags[..., 1], rivals.index(best.name))
        lower, upper = (best.spread.lower, best.spread.upper) if best.spread else (None, None)
        return Forecast(apparent_gain=gain, shrunk_gain=gain - optimism, lower=lower, upper=upper)

    def _version(self, name: str) -> str:
        rows = self.table.runs.index[(self.table.runs.candidate == name) & ~self.table.runs.sealed]
        return digest(
            name, [sorted(set(map(str, self.table.columns[c].loc[rows]))) for c in self.section.controls]
        )

    def select(self) -> Selected:
        section, decision, sealing = self.section, self.plan.decision, self.sealing
        seal, lineage = sealing.seal(self.source), sealing.lineage(self.source, self.metric)
        unopened = []
        if sealing.seen.any():
            unopened = [unseen(sealing.past, seal, sealing.seen, lineage.seen_share, opened=False)]
        if blocking(unopened):
            return Selected(checks=unopened, metric=self.metric, lineage=lineage, wording=_WORDING)
        records = {name: self._record(name) for name in self.table.runs.candidate.unique() if name}
        found = {name: run_checks("runs", Imported(name, self.table, section), name) for name in records}
        general, baseline = found.pop(section.baseline), records.pop(section.baseline)
        sound = [n for n in records if records[n].gain is not None and not blocking([*general, *found[n]])]
        for name in sound:
            safeguards = self._safeguards(self.explored[self.explored.candidate == name])
            found[name] += run_checks("candidate", Results(records[name], decision, safeguards), name)
        checks = [check for each in found.values() for check in each]
        candidates = [
            with_outcome(record, checks, comparable=record.name in sound) for record in records.values()
        ]
        baseline = with_outcome(baseline, general, baseline=True)
        best, eligible = choose(candidates, checks, decision)
        guards = sorted(
            digest(guard.model_dump(), digest(guard.metric, None)) for guard in decision.safeguards
        )
        rule_code = digest(digest(guards), digest(self.metric, None) if ":" in self.metric else None)
        rule = [
            self.metric,
            self.table.sign,
            decision.minimum_gain,
            decision.alpha,
            rule_code,
            section.on_failure,
        ]
        return Selected(
            checks=[
                *unopened,
                *general,
                *([reading("pass", " ".join(self.table.notes))] if self.table.notes else []),
            ],
            candidate_checks=checks,
            metric=self.metric,
            lineage=lineage,
            seal=seal,
            baseline=baseline,
            candidates=candidates,
            best=best,
            eligible=eligible,
            forecast=self._outlook(records[best], sound) if best else None,
            frozen={
                n: digest(rule, lineage.rows, self._version(n), self._version(baseline.name)) for n in sound
            },
            unconfirmable={name: _FRESH_RUNS for name in sound if not self._confirming(name).terms},
            wording=_WORDING,
            tested=[
                Tested(
                    name=c.name,
                    version=self._version(c.name),
                    status="blocked" if c.outcome == "blocked" else "ran",
                    score=c.score,
                )
                for c in [baseline, *candidates]
            ],
        )

    def _confirming(self, name: str) -> Comparison:
        return self._compare(self.sealing.runs[self.sealing.active], name)

    def measure(self, name: str) -> Measurement:
        comparison = self._confirming(name)
        mean = self.plan.decision.model_copy(update={"center": "mean"})
        own, baseline = comparison.own, comparison.baseline
        return Measurement(
            score=level_centre(own, own.score, mean),
            baseline_score=level_centre(baseline, baseline.score, mean),
            gain=comparison.gain(mean),
            estimate=comparison.estimate,
            doubt=(
                None
                if comparison.estimate
                else "The confirmation runs are too few, or all alike, to give an interval."
            ),
            rows=len(own),
            units=len(own),
            safeguards=self._safeguards(own),
        )
