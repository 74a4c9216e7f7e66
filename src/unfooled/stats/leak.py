"""Tests for a candidate that does well on shuffled labels."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.ranks import correlation, spearman
from unfooled.stats.segments import buckets

LEVEL = 0.002
CEILING_MARGIN = 0.01
Correlations = list[tuple[Floats, int]]
"""For each bucket of segments: their (B, segments) correlations, and their size."""


def segment_correlations(pairs: list[tuple[NDArray, NDArray]], segment: Ints) -> Correlations:
    """Spearman's r of each pair of labels and outputs, in each segment."""
    found = []
    for y, output in pairs:
        for rows in buckets(segment):
            r = (
                correlation(y[:, rows], output[:, rows])
                if output.dtype == bool
                else spearman(y, output, rows)
            )
            found.append((r, rows.shape[1]))
    return found


def above_zero(values: Floats, level: float) -> bool:
    """A one-sided t test of the mean, with Johnson's allowance for negative skew."""
    count, mean = len(values), values.mean()
    sd = values.std(ddof=1)
    if sd < 1e-12:
        return bool(mean > 1e-9)
    skew = np.mean(((values - mean) / sd) ** 3)
    critical = stdtrit(count - 1, 1 - level)
    critical += max(0.0, -skew) * (2 * critical**2 + 1) / (6 * np.sqrt(count))
    return bool(mean * np.sqrt(count) / sd > critical)


def ceiling(metric: str, labels: NDArray, classes: int) -> tuple[Floats, bool] | None:
    """Each label vector's best expected score without information, and whether honest models reach it."""
    if metric == "accuracy":
        majority = np.max([(labels == code).mean(axis=1) for code in range(classes)], axis=0)
        return majority, bool(majority.mean() <= 1 / classes + 0.1 + 1e-9)
    chance = {"balanced_accuracy": 1 / max(1, classes), "matthews_corrcoef": 0.0, "r2": 0.0, "c_index": 0.5}
    value = 0.5 if metric.startswith("roc_auc") else chance.get(metric)
    return None if value is None else (np.full(len(labels), value), metric != "r2")
