"""The claim that one model beats another in runs that were made elsewhere."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unfooled.checks.unused_keys import NEED_A_TABLE, Idle
from unfooled.claims.contract import Claim
from unfooled.claims.keys import history_key
from unfooled.files import digest
from unfooled.plan.runs import Runs
from unfooled.records.base import TRUST_GATES, Check
from unfooled.records.entries import Measurement
from unfooled.records.evidence import Selected

if TYPE_CHECKING:
    from unfooled.claims.runs.imported import ImportedRuns


class RunComparison(Claim):
    """Nothing is fitted, so it has no jobs: the selection reads the table of runs."""

    section = "runs"

    @property
    def runs(self) -> Runs:
        assert self.plan.runs is not None
        return self.plan.runs

    @cached_property
    def tables(self) -> dict[str, str]:
        return {name: self.workspace.table_digest(name, "runs.path") for name in self.runs.path}

    @cached_property
    def _files(self) -> str:
        return digest(list(self.tables.values()), None, [])

    @cached_property
    def _source(self) -> str:
        return digest(self._files, self.runs.model_dump(exclude={"path"}), self.plan.decision.metric)

    @cached_property
    def folders(self) -> list[Path]:
        return [Path(digest(self._source, history_key(self.workspace.ledger, self._source)))]

    def _imported(self) -> "ImportedRuns":
        from unfooled.claims.runs.imported import ImportedRuns
        from unfooled.data.runs import load_runs

        table = load_runs(self.plan, self.workspace.read)
        return ImportedRuns(self.plan, table, self.workspace.ledger, self._source, self._files)

    def select(self, selected: Selected) -> Selected:
        return self._imported().select()

    def measurer(self, name: str) -> Callable[[float], Measurement]:
        imported = self._imported()
        return lambda alpha: imported.measure(name)

    def rule(self) -> dict[str, Any]:
        return self.runs.model_dump(mode="json", exclude={"path", "read", "missing", "columns"})

    def preview(self, say: Callable[[str], None]) -> list[Check]:
        imported = self._imported()
        runs = imported.table.runs
        say(f"Runs: {len(runs):,}, of which {runs.sealed.sum():,} are for confirmation")
        for note in imported.table.notes:
            say(f"  {note}")
        for name, count in runs.candidate.value_counts(sort=False).items():
            say(f"  {name}: {count} runs")
        selected = imported.select()
        # Results stay out of a preview, which the ledger does not record.
        return [
            check for check in [*selected.checks, *selected.candidate_checks] if check.gate in TRUST_GATES
        ]

    def idle_keys(self, best: str | None) -> Iterator[Idle]:
        yield NEED_A_TABLE, "imported `runs` are not split, fitted, scanned or shuffled, and have no forecast"


CLAIM = RunComparison
