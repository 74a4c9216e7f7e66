"""What an analysis is given, and what it gives back."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.errors import AnalysisError
from unfooled.stats.design import Design
from unfooled.stats.folds import Folding, make_folds
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Fold, Ints, Outputs
from unfooled.stats.sample import Sample


@dataclass(frozen=True)
class Problem:
    X: Any
    """A DataFrame of numbers and text, or an array."""
    design: Design
    classes: NDArray | None
    """The labels that the codes stand for; None for regression."""
    metric: Metric
    positive: int = 1
    target: str = "y"

    @property
    def names(self) -> list:
        return [] if self.classes is None else list(self.classes)

    def folding(self, count: int, seed: int) -> Folding:
        return make_folds(self.design, count, seed, self.names)

    def sample(self, labels: NDArray, outputs: Outputs, cell: Ints, metric: Metric | None = None) -> Sample:
        metric = metric or self.metric
        if metric.needs == "probabilities" and outputs.probabilities is None:
            raise AnalysisError(f"`{metric.name}` needs probabilities, and this analysis gives none.")
        return Sample(labels, outputs, cell, self.design.classes, self.positive)

    def out_of_fold(self, labels: NDArray, outputs: Outputs, folding: Folding) -> Sample:
        return self.sample(labels.take(folding.tested, axis=1), outputs, folding.cell[folding.tested])


@dataclass(frozen=True)
class Setup:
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
    """An analysis bound to features and folds."""

    path = "plain refits"
    solver: str | None = None
    """The block solvers that stand in for real fits, if any do."""
    stock = False
    """Whether it holds no code of the user's."""
    batched = False
    """Whether many label vectors at once cost little more than one."""
    exact = True
    """Whether only rounding sets its outputs apart from those of real fits."""

    def predict(self, labels: NDArray, *, scores: bool = True) -> Outputs:
        """Out-of-fold outputs for (B, n) labels. Without `scores`, only the predictions need be there."""
        raise NotImplementedError

    def verify(self, labels: NDArray, folds: int | None = None) -> str | None:
        """Compare any shortcut with the real thing. On a mismatch, give it up and say what differed."""
        return None

    def fitted(self, labels: NDArray) -> Any | None:
        """An estimator fitted on the first fold's training rows, if the analysis has one to show."""
        return None


class Candidate(Protocol):
    @property
    def settings(self) -> dict[str, Any]: ...

    def bind(self, setup: Setup) -> Predictor: ...


def as_numbers(X: Any) -> NDArray[np.float64]:
    """Text columns become one indicator a level, in their place. Missing numbers stay NaN."""
    if not isinstance(X, pd.DataFrame):
        return X
    if all(dtype.kind in "fiub" for dtype in X.dtypes):
        return X.to_numpy(dtype=float)
    columns = (X[name] if X[name].dtype.kind in "fiub" else pd.get_dummies(X[name]) for name in X)
    return np.column_stack([column.to_numpy(dtype=float) for column in columns])


def dates_as_days(X: pd.DataFrame) -> pd.DataFrame:
    dates = X.select_dtypes("datetime")
    return X.assign(
        **{name: (dates[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in dates.columns}
    )
