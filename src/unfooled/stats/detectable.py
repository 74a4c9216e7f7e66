"""The weakest model that each design would accept four times in five."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, ndtri

from unfooled.stats.intervals import Size, critical_t

POWER = 0.8
CROSS_VALIDATED = 1.25
"""How much more a cross-validated score varies than a fixed model's, whose folds do not train one another."""


def _rarest_and_rest(size: Size) -> tuple[int, int]:
    """A unit may hold several classes."""
    rarest = max(1, int(size.per_class.min()))
    if len(size.per_class) == 1:  # events, each of which is set against all who outlast it
        return rarest, max(1, size.units)
    return rarest, max(1, min(size.units, int(size.per_class.sum()) - rarest))


def _auc_error(auc: float, size: Size) -> float:
    """Of the rarest class against the rest (Hanley and McNeil 1982, with the two classes spread alike)."""
    if len(size.per_class) == 1:
        # Of a C-index, from the events. By chance it varies as Kendall's tau does: by 1 / (9 events).
        return float(np.sqrt(4 * auc * (1 - auc) / (9 * max(1, size.per_class[0]))))
    rare, common = _rarest_and_rest(size)
    shared = (auc / (2 - auc) + 2 * auc**2 / (1 + auc)) / 2 - auc**2
    return float(np.sqrt((auc * (1 - auc) + (rare + common - 2) * shared) / (rare * common)))


def shuffle_power(score: float, size: Size, alpha: float) -> float:
    """The chance that a model with this AUC, or without classes this R², beats the shuffles."""
    bar = CROSS_VALIDATED * ndtri(1 - alpha)
    if not len(size.per_class):
        z = np.arctanh(np.sqrt(score)) * np.sqrt(max(1, size.units - 3))
        return float(ndtr((z - bar) / CROSS_VALIDATED))
    spread = CROSS_VALIDATED * _auc_error(score, size)
    return float(ndtr((score - 0.5 - bar * _auc_error(0.5, size)) / spread))


def holdout_power(score: float, size: Size, alpha: float) -> float:
    """The chance that its interval on a holdout of this size lies above chance."""
    if len(size.per_class):
        gain, error = score - 0.5, _auc_error(score, size)
        phantoms = sum(gain / count for count in _rarest_and_rest(size)) / 2
    else:
        gain, error = score, np.sqrt(2 * score * (2 - score) * (1 - score) / size.units)
        phantoms = 1 / size.units
    return float(ndtr((gain - phantoms) / error - critical_t(alpha, max(1, size.units - 1))))


def weakest(power: Callable[[float], float], *, classes: bool) -> float | None:
    """The least AUC or R², to two decimals, with 80% power. None if not even 0.99 has it."""
    scores = np.arange(51 if classes else 1, 100) / 100
    return next((float(score) for score in scores if power(score) >= POWER), None)
