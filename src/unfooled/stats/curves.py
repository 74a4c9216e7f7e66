"""Curves in a confound, for a baseline that must not be beaten by the confound's shape alone."""

import numpy as np

from unfooled.stats.outputs import Floats

_KNOT_QUANTILES = [0.05, 0.275, 0.5, 0.725, 0.95]


def knots_of(values: Floats) -> Floats:
    """Up to five knots among the values; fewer where they have few levels."""
    known = values[np.isfinite(values)]
    return np.unique(np.quantile(known, _KNOT_QUANTILES, method="nearest")) if len(known) else known


def bends(values: Floats, knots: Floats) -> Floats:
    """(n, knots - 2): what a natural cubic spline adds to a line. It is straight past the end knots.

    >>> bends(np.array([0.0, 1, 2, 3, 4]), np.array([0.0, 1, 2])).ravel().tolist()
    [0.0, 0.125, 0.75, 1.5, 2.25]
    """
    cubes = np.maximum(values[:, None] - knots, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return (slopes[:, :-1] - slopes[:, -1:]) / (knots[-1] - knots[0]) ** 2


def _squared_error(columns: Floats, lines: Floats) -> float:
    design = np.nan_to_num(columns - np.nanmean(columns, axis=0))
    centred = (lines - lines.mean(axis=1, keepdims=True)).T
    return float(np.sum((centred - design @ np.linalg.lstsq(design, centred)[0]) ** 2))


def improves_fit(plain: Floats, added: Floats, lines: Floats) -> bool:
    """Whether the added columns fit the label's (lines, n) better, by Akaike's criterion."""
    rows = len(plain)
    before, after = _squared_error(plain, lines), _squared_error(np.hstack([plain, added]), lines)
    return bool(after * np.exp(2 * added.shape[1] / rows) < before)
