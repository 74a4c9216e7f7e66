"""The best value of one number, for a metric with no closed form."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.stats.outputs import Floats

GRID = np.linspace(0, 1, 33)
Found = dict[bytes, Any]
"""Searches that are done. Shuffles move labels inside folds, so most repeat the first one's."""


def peak(score: Callable[[float], float], usual: float, grid: Floats) -> float:
    """The best point of an ascending grid, refined between its neighbours. `usual` wins any tie."""
    from scipy.optimize import minimize_scalar

    def loss(point: float) -> float:
        return float(np.nan_to_num(-score(point), nan=1e100, posinf=1e100, neginf=-1e100))

    at = int(np.argmin([loss(point) for point in grid]))
    low, high = grid[max(at - 1, 0)], grid[min(at + 1, len(grid) - 1)]
    share = minimize_scalar(lambda share: loss(low + share * (high - low)), bounds=(0, 1)).x
    best = min(grid[at], low + share * (high - low), key=loss)
    return best if loss(best) < loss(usual) - 1e-9 * abs(loss(usual)) else usual


def once(found: Found, search: Callable[[NDArray], Any], labels: NDArray) -> Any:
    labels = np.sort(labels)
    if (key := hashlib.sha256(labels.tobytes()).digest()) not in found:
        found[key] = search(labels)
    return found[key]
