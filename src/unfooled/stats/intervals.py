"""Intervals on a gain."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Floats


def critical_t(alpha: float, df: float) -> float:
    return float(stdtrit(df, 1 - alpha / 2))


def t_interval(estimate: float, error: float, df: float, alpha: float) -> tuple[float, float]:
    margin = critical_t(alpha, df) * error
    return estimate - margin, estimate + margin


def judged(lower: float, upper: float, minimum: float) -> Literal["accept", "reject", "abstain"]:
    return "accept" if lower > minimum else "reject" if upper < minimum else "abstain"


@dataclass(frozen=True)
class Size:
    """How many independent units some rows have, in all and of each class."""

    units: int
    per_class: NDArray

    @property
    def balanced_units(self) -> int:
        """The units that there would be if every class were as small as the rarest."""
        return (
            min(self.units, len(self.per_class) * int(self.per_class.min()))
            if len(self.per_class)
            else self.units
        )

    def degrees_of_freedom(self, metric: Metric) -> float:
        """Metrics that weigh classes equally know no more than the rare classes tell."""
        counts = self.per_class[self.per_class > 0].astype(float)
        if metric.averages_over not in ("pairs", "classes") or not len(counts):
            return max(1.0, self.units - 1)
        if len(counts) == 2 or counts.min() < 2:
            return max(1.0, counts.min() - 1)
        return float((1 / counts).sum() ** 2 / (1 / (counts**2 * (counts - 1))).sum())


def error_floor(metric: Metric, held: Size, explored: Size) -> float:
    """The least standard error to believe. A small holdout with no mistakes has a jackknife of 0."""
    if metric.averages_over is None:
        return 0.0
    if metric.averages_over == "units" or not len(held.per_class):
        return float(1 / np.sqrt(max(1, held.units) * explored.units))
    rarest = max(1, held.per_class.min()) * max(1, explored.per_class.min())
    return float(1 / np.sqrt(rarest) / (len(held.per_class) if metric.averages_over == "classes" else 1))


def corrected_error(fold_gains: Floats) -> tuple[float, int] | None:
    """Nadeau and Bengio's standard error of (replicates, folds) gains, with its degrees of freedom."""
    gains, folds = fold_gains[np.isfinite(fold_gains)], fold_gains.shape[1]
    if folds < 2 or len(gains) < 2:
        return None
    return float(gains.std(ddof=1) * np.sqrt(1 / len(gains) + 1 / (folds - 1))), len(gains) - 1


def combined_error(samples: list[Floats], weights: list[float]) -> tuple[float, float] | None:
    """The standard error of a weighted sum of independent means, with Welch's degrees of freedom."""
    if min(map(len, samples)) < 2:
        return None
    sizes = np.array([len(sample) for sample in samples])
    parts = np.array([sample.var(ddof=1) for sample in samples]) * np.square(weights) / sizes
    if np.sqrt(parts.sum()) <= 1e-12 * max(np.abs(sample).max() for sample in samples):
        return None
    return float(np.sqrt(parts.sum())), float(parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum())
