"""What a candidate is given, what it can do, and what it gives back."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from unfooled.candidates.shuffles import LABELS_AT_ONCE, REFITS_AT_ONCE, Null, Progress, blocks
from unfooled.design import Design
from unfooled.design.folds import Folding, make_folds
from unfooled.design.shuffles import Shuffler
from unfooled.errors import AnalysisError
from unfooled.features.contract import Features
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Fold, Ints, Outputs
from unfooled.stats.sample import Sample
from unfooled.targets.contract import Target


@dataclass(frozen=True)
class Problem:
    """Features, labels with their structure, and the metric that predictions are scored by."""

    features: Features
    design: Design
    metric: Metric

    @property
    def target(self) -> Target:
        return self.design.target

    def folding(self, count: int, seed: int) -> Folding:
        return make_folds(self.design, count, seed)

    def sample(self, labels: NDArray, outputs: Outputs, cell: Ints) -> Sample:
        if self.metric.needs == "probabilities" and outputs.probabilities is None:
            raise AnalysisError(f"`{self.metric.name}` needs probabilities, and this analysis gives none.")
        return self.target.sample(labels, outputs, cell)

    def out_of_fold(self, labels: NDArray, outputs: Outputs, folding: Folding) -> Sample:
        return self.sample(labels.take(folding.tested, axis=1), outputs, folding.cell[folding.tested])


@dataclass(frozen=True)
class Setup:
    """One cross-validation of a problem: its folds, its seed and the outputs that are wanted."""

    problem: Problem
    folding: Folding
    seed: int
    only: int | None = None
    """The one fold whose outputs are wanted, if not all."""
    fast: bool = False
    """Whether block solvers may stand in for the real estimator."""
    probabilities: bool = False
    """Whether they are wanted even if the metric does not need them."""

    @property
    def folds(self) -> list[Fold]:
        return list(self.folding.folds) if self.only is None else [self.folding.folds[self.only]]


class Predictor:
    """A candidate bound to features and folds."""

    path = "plain refits"
    solver: str | None = None
    """The block solvers that stand in for real fits, if any do."""
    library_only = False
    """Whether it holds no code of the user's."""
    batched = False
    """Whether many label vectors at once cost little more than one."""
    exact = True
    """Whether only rounding sets its outputs apart from those of real fits."""
    stands_in = False
    """Whether its outputs are only distributed as real fits' are, so that no reported score may be theirs."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @property
    def sign(self) -> int:
        """-1 where its own score is a loss."""
        return self.setup.problem.metric.sign

    def predict(self, labels: NDArray, *, scores: bool = True) -> Outputs:
        """Out-of-fold outputs for (B, n) labels. Without `scores`, only the predictions need be there."""
        raise NotImplementedError

    def verify(self, labels: NDArray, folds: int | None = None) -> str | None:
        """Compare any shortcut with the real thing. On a mismatch, give it up and say what differed."""
        return None

    def fitted(self, labels: NDArray) -> Any | None:
        """An estimator fitted on the first fold's training rows, if the candidate has one to show."""
        return None

    def real_outputs(self) -> Outputs | None:
        return self.predict(self.setup.problem.design.y[None])

    def real_run(self) -> tuple[float, Outputs | None]:
        """Its score on the real labels, with its natural sign, and the outputs behind it."""
        problem = self.setup.problem
        outputs = self.predict(problem.design.y[None])
        sample = problem.out_of_fold(problem.design.y[None], outputs, self.setup.folding)
        return self.sign * problem.metric(sample)[0], outputs

    def null(self, span: tuple[int, int], *, leak: bool = True, progress: Progress | None = None) -> Null:
        """Run these shuffles. Without `leak`, the series of the leak test are left out."""
        problem, folding = self.setup.problem, self.setup.folding
        shuffler = Shuffler(folding, self.setup.seed)
        width = len(problem.design.y) * problem.target.width
        size = max(32, LABELS_AT_ONCE // width) if self.batched else REFITS_AT_ONCE
        series = problem.target.leak_series if leak else ()
        scores, leaks = [], []
        for start, stop in blocks(span, min(size, max(1, 8 * LABELS_AT_ONCE // width)), progress):
            labels = shuffler.labels(start, stop)
            outputs = self.predict(labels, scores=leak or problem.metric.needs != "predictions")
            sample = problem.out_of_fold(labels, outputs, folding)
            scores.append(problem.metric(sample))
            found = [shuffler.leak_statistic(sample, hard=hard) for hard in series]
            leaks.append(np.reshape(found, (len(series), len(labels))))
        return Null(np.concatenate(scores), np.hstack(leaks), shuffler.enough)


class Candidate:
    """One way of bringing a candidate. Other code asks what it can do, never which kind it is."""

    predicts: ClassVar[bool] = True
    """Whether it gives an output for each row. Without that it cannot be compared or confirmed."""
    uses_features: ClassVar[bool] = True
    refits: ClassVar[bool] = False
    """Whether unfooled fits it, as an estimator that knows its classes."""
    sees_test_labels: ClassVar[bool] = False
    """Whether it is handed every row's label, and trusted to keep to the folds."""
    settings: dict[str, Any]
    """What it really runs with, for the report."""

    def bind(self, setup: Setup) -> Predictor:
        raise NotImplementedError
