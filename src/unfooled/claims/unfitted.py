"""What the claims share that read and seal a table as a prediction does, but fit nothing."""

from collections.abc import Iterator
from pathlib import Path

from unfooled.checks.unused_keys import Idle
from unfooled.claims.contract import Job
from unfooled.claims.prediction import idle_in_the_split
from unfooled.claims.prediction.jobs import PredictionJobs
from unfooled.errors import UserError
from unfooled.records.base import Check
from unfooled.records.evidence import Split

TASKS = ("classification", "regression")


class Unfitted(PredictionJobs):
    """Of a prediction's jobs it keeps `split` and `record_seal`."""

    @property
    def folders(self) -> list[Path]:
        return [self.data_folder]

    def jobs(self) -> list[Job]:
        return [self.split(), self.record_seal()]

    def exports(self) -> list[Job]:
        return []

    def holdout_jobs(self) -> list[Job]:
        return []

    def idle_keys(self, best: str | None) -> Iterator[Idle]:
        yield from idle_in_the_split(self.plan)
        fitting = ["replicates", "controls", "report.importance", "report.learning_curve"]
        yield [*fitting, "decision.center"], "nothing is fitted"
        if not self.plan.registered:
            yield ["decision.minimum_agreement"], "nothing is fitted"


def require_plain_target(split: Split, what: str) -> None:
    if split.summary.task not in TASKS:
        raise UserError(
            f"{what} need a target of classes or numbers, and `{split.summary.target}` is for"
            f" {split.summary.task}. Name another `data.target`."
        )


def split_checks(split: Split) -> list[Check]:
    """There are no folds, so nothing is said of them unless a class is too small to go on."""
    return [check for check in split.checks if check.id != "class_size" or check.status == "fail"]
