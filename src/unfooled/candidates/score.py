"""Existing code, unchanged: `f(X, y) -> float`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.candidates.contract import Candidate, Predictor, Problem, Setup
from unfooled.candidates.returned import call_on_copies
from unfooled.candidates.shuffles import REFITS_AT_ONCE, Null, Progress, blocks
from unfooled.design import Design
from unfooled.design.folds import Folding
from unfooled.design.shuffles import Shuffler
from unfooled.errors import AnalysisError
from unfooled.stats.leak import CEILING_MARGIN, ceiling
from unfooled.stats.outputs import Floats


class _Bound(Predictor):
    def __init__(self, score: "Score", setup: Setup) -> None:
        super().__init__(setup)
        self._score = score

    @property
    def sign(self) -> int:
        return self._score.sign

    def real_outputs(self) -> None:
        self.real_run()

    def real_run(self) -> tuple[float, None]:
        problem = self.setup.problem
        return self._score.scores(problem, problem.design.y[None])[0], None

    def null(self, span: tuple[int, int], *, leak: bool = True, progress: Progress | None = None) -> Null:
        """The function makes its own folds, so labels move across the whole table, groups staying whole."""
        problem, metric = self.setup.problem, self._score.metric
        design, classes = problem.design, len(problem.target.names)
        plain = Design.of(design.y, design.target, unit=None if design.forward else design.unit)
        shuffler = Shuffler(Folding(plain, []), self.setup.seed)
        scores, excess = [], []
        for start, stop in blocks(span, REFITS_AT_ONCE, progress):
            labels = shuffler.labels(start, stop)
            scores.append(self._score.scores(problem, labels))
            if limit := ceiling(metric, labels, classes):
                excess.append(scores[-1] - limit[0] - CEILING_MARGIN)
        limit = ceiling(metric, design.y[None], classes)
        leaks = np.concatenate(excess)[None] if excess else np.zeros((0, span[1] - span[0] + 1))
        return Null(self.sign * np.concatenate(scores), leaks, shuffler.enough, bool(limit and limit[1]))


@dataclass(frozen=True)
class Score(Candidate):
    """A function that splits, fits and scores by itself, and returns one number."""

    predicts = False
    sees_test_labels = True

    function: Callable
    metric: str
    """What the function returns."""
    frame: bool = False
    settings: dict[str, Any] = field(default_factory=dict)
    sign: int = 1
    """-1 where the function returns a loss."""

    def bind(self, setup: Setup) -> Predictor:
        return _Bound(self, setup)

    def scores(self, problem: Problem, labels: NDArray) -> Floats:
        X = problem.features.frame() if self.frame else problem.features.array()
        return np.array([self.of(X, y, problem.target.column) for y in problem.target.shown(labels)])

    def of(self, X: Any, y: NDArray, column: str = "y") -> float:
        returned = call_on_copies(self.function, X, y, column=column)
        try:
            score = float(np.asarray(returned, dtype=float).item())
        except (TypeError, ValueError):
            raise AnalysisError(
                f"It returned `{str(returned)[:60]}`. Return one number, the score."
            ) from None
        if not np.isfinite(score):
            raise AnalysisError(f"It returned {returned}. Return a number; a rare class can make one NaN.")
        if score > 1 + 1e-9 and self.metric.startswith(("accuracy", "balanced_accuracy", "roc_auc", "r2")):
            raise AnalysisError(
                f"It returned {score:g}, but `{self.metric}` is at most 1. Divide percentages by 100."
            )
        return score
