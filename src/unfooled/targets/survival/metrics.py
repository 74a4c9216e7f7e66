"""The scores of a time to event."""

from functools import partial

import numpy as np

from unfooled.plan.table import AUC_AT_HORIZON, BRIER_AT_HORIZON
from unfooled.stats.concordance import c_index
from unfooled.stats.metrics import METRICS, Metric
from unfooled.stats.outputs import Floats
from unfooled.stats.sample import Sample
from unfooled.stats.survival import by_horizon


def _auc(sample: Sample, horizon: float) -> Floats:
    """Rows with the event by the horizon against rows without (Uno et al. 2007)."""
    case, weights = by_horizon(sample.y, horizon, sample.weights)
    return METRICS["roc_auc"](Sample(case.astype(np.int8), sample.outputs, sample.cell, 2, weights=weights))


def _brier(sample: Sample, horizon: float) -> Floats:
    """Undefined where nobody is followed to the horizon (Graf et al. 1999)."""
    assert sample.outputs.probabilities is not None
    case, weights = by_horizon(sample.y, horizon, sample.weights)
    squares = (case - sample.outputs.probabilities[..., 1]) ** 2
    reached = (weights * ~case).sum(axis=1) > 0
    return np.where(reached, -(weights * squares).sum(axis=1) / weights.sum(axis=1), np.nan)


def survival_metrics(horizon: float) -> dict[str, Metric]:
    found = [
        Metric("c_index", c_index, "survival", "scores", averages_over="pairs"),
        Metric(AUC_AT_HORIZON, partial(_auc, horizon=horizon), "survival", "scores", averages_over="pairs"),
        Metric(BRIER_AT_HORIZON, partial(_brier, horizon=horizon), "survival", "probabilities", best=0.0),
    ]
    return {metric.name: metric for metric in found}
