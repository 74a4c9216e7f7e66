"""Existing code, unchanged: `f(X, y) -> float`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.candidates.contract import Problem, as_numbers
from unfooled.candidates.procedure import presented
from unfooled.candidates.returned import call_on_copies
from unfooled.errors import AnalysisError
from unfooled.stats.outputs import Floats


@dataclass(frozen=True)
class Score:
    function: Callable
    metric: str
    """What the function returns."""
    frame: bool = False
    settings: dict[str, Any] = field(default_factory=dict)

    def scores(self, problem: Problem, labels: NDArray) -> Floats:
        X = problem.X if self.frame else as_numbers(problem.X)
        shown = labels if problem.classes is None else problem.classes[labels]
        return np.array([self.of(X, y, problem.target) for y in shown])

    def of(self, X: Any, y: NDArray, target: str = "y") -> float:
        returned = call_on_copies(self.function, *presented(X, y, target, frame=self.frame))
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
