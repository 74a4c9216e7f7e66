"""The claim that one set of saved predictions beats another. Nothing is fitted."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unfooled.checks.unused_keys import Idle
from unfooled.claims.unfitted import Unfitted
from unfooled.files import digest
from unfooled.plan.model import BASELINE
from unfooled.records.base import Check
from unfooled.records.entries import Measurement
from unfooled.records.evidence import Selected

if TYPE_CHECKING:
    from unfooled.claims.saved.work import SavedWork


class SavedPredictions(Unfitted):
    """After the split it has no jobs: the selection and the look score the columns."""

    section = "saved"

    @cached_property
    def work(self) -> "SavedWork":
        from unfooled.claims.saved.work import SavedWork

        return SavedWork(self)

    @cached_property
    def data_folder(self) -> Path:
        """The split sets the columns of predictions apart, and scans them."""
        folder = super().data_folder
        return folder.with_name(digest(folder.name, self.plan.saved, self.plan.decision.select))

    @property
    def folders(self) -> list[Path]:
        scorers = digest(self.rule_code, list(map(self._scorer, self.plan.report.metrics)))
        return [self.data_folder, Path(scorers)]

    def select(self, selected: Selected) -> Selected:
        return self.work.select()

    def measurer(self, name: str) -> Callable[[float], Measurement]:
        return self.work.measurer(name)

    def rule(self) -> dict[str, Any]:
        plan = self.plan
        return {
            "target": plan.table.target,
            "baseline": plan.filled()[BASELINE],
            "within": plan.shuffles.within,
        }

    def preview(self, say: Callable[[str], None]) -> list[Check]:
        return self.work.preview(say)

    def idle_keys(self, best: str | None) -> Iterator[Idle]:
        yield from super().idle_keys(best)
        yield ["shuffles.count", "shuffles.batch"], "saved predictions are not shuffled"
        yield ["data.features"], "saved predictions use no features"
        if ":" not in (self.plan.decision.metric or ""):
            yield ["decision.direction"], "scikit-learn's scorers are all higher for better"


CLAIM = SavedPredictions
