"""The claim that a model predicts a table's target better than a baseline does."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unfooled.checks.unused_keys import Idle
from unfooled.claims.prediction.jobs import PredictionJobs
from unfooled.plan.model import BASELINE, Plan
from unfooled.records.audit import Confirmation
from unfooled.records.base import Check
from unfooled.records.entries import Measurement
from unfooled.records.evidence import Selected

if TYPE_CHECKING:
    from unfooled.claims.prediction.unsealing import WorkWithHoldout


def idle_in_the_split(plan: Plan) -> Iterator[Idle]:
    of_a_random_split = ["holdout.seed", "holdout.new_rows"]
    if plan.registered:
        yield of_a_random_split, "there is no holdout"
        yield (
            ["decision.minimum_power", "decision.minimum_agreement"],
            "a blind run has no score to judge",
        )
    elif plan.holdout.declared:
        yield of_a_random_split, "the plan names the sealed rows itself"
    elif plan.table.forward:
        yield of_a_random_split, "the latest rows are the sealed ones"
    if plan.holdout.path is None:
        yield ["holdout.shared_ids"], "there is no `holdout.path`"
    if plan.table.prepare is None:
        yield ["data.reads"], "there is no `prepare`"


class Prediction(PredictionJobs):
    """Split, screen, replicate, shuffle, select and confirm."""

    @classmethod
    def made_by(cls, plan: Plan) -> bool:
        return plan.fits

    @cached_property
    def work(self) -> "WorkWithHoldout":
        from unfooled.claims.prediction.unsealing import WorkWithHoldout

        return WorkWithHoldout(self)

    def select(self, selected: Selected) -> Selected:
        return self.work.select()

    def measurer(self, name: str) -> Callable[[float], Measurement]:
        return self.work.measurer(name)

    def export_look(self, name: str, found: Confirmation, folder: Path) -> None:
        self.work.export_look(name, found, folder)

    def rule(self) -> dict[str, Any]:
        plan = self.plan
        shuffles = {"shuffles": plan.shuffles.count, "within": plan.shuffles.within}
        compared = {"target": plan.table.target, "baseline": plan.filled()[BASELINE]}
        return plan.replicates.model_dump(mode="json") | shuffles | compared

    def preview(self, say: Callable[[str], None]) -> list[Check]:
        from unfooled.claims.prediction.preview import preview

        unexplored = not any("E" in seal.sides for seal in self.workspace.ledger.seals(runs=False))
        return preview(*self.work.split_rows(), self.plan, say, unexplored=unexplored)

    def idle_keys(self, best: str | None) -> Iterator[Idle]:
        plan = self.plan
        yield from idle_in_the_split(plan)
        if ":" not in (plan.decision.metric or ""):
            yield ["decision.direction"], "scikit-learn's scorers are all higher for better"
        fitted = [name for name, each in plan.compared.items() if each.model not in (None, "constant")]
        if not set(fitted) - {BASELINE} or (best and best not in fitted):
            yield ["report.importance"], "the best candidate is not a `model` with features to permute"


CLAIM = Prediction
