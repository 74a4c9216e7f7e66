"""Choosing among grid points on fixed inner folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from unfooled.learners.folds import FoldFeatures
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import Solver, in_order
from unfooled.stats.outputs import Floats, Fold, Ints, Outputs


class GridPoint(Protocol):
    """The estimator at one point of a grid, as `routes.Route` prepares it."""

    head: list[Any]
    tail: Any
    solver: Solver | None
    planned: str
    taken: set[str]

    def predict(self, features: FoldFeatures, labels: NDArray, request: Request) -> Outputs: ...


@dataclass(frozen=True)
class Tuning:
    """A grid of settings, and the inner folds and the score that choose among them."""

    grid: dict[str, list]
    """By the estimator's full parameter names. Points come in the order of `ParameterGrid`."""
    inner: Sequence[Sequence[Fold]]
    """For each outer fold, splits of its training rows, as positions in X."""
    score: Callable[[NDArray, Outputs, Fold], Floats]
    """(labels of all rows, outputs on the inner test rows, inner fold) -> (B,). Higher is better."""
    probabilities: bool = False
    """Whether `score` reads them."""


class InnerFit(NamedTuple):
    """One training set, and every inner fold that it serves, as (outer fold's number, inner fold)."""

    train: Ints
    uses: list[tuple[int, Fold]]


def grid_points(estimator: Any, grid: Any) -> list[Any]:
    """The estimator at each point of the grid."""
    return [
        clone(estimator, safe=False).set_params(**clone(point, safe=False)) for point in ParameterGrid(grid)
    ]


def inner_fits(inner: Sequence[Sequence[Fold]], outer: Sequence[int], *, merge: bool) -> list[InnerFit]:
    """The fits that tuning these outer folds takes. With `merge`, a recurring training set is fitted once."""
    fits: dict[object, InnerFit] = {}
    for number in outer:
        for fold in inner[number]:
            key = fold[0].tobytes() if merge else len(fits)
            fits.setdefault(key, InnerFit(fold[0], [])).uses.append((number, fold))
    return list(fits.values())


def first_best(scores: Floats) -> Ints:
    """The winning grid point for each label vector, from scores (inner folds, points, B).

    Undefined scores are left out of the mean, and means that differ only by rounding are tied.
    """
    defined = np.count_nonzero(~np.isnan(scores), axis=0)
    means = np.where(defined, np.nansum(scores, axis=0) / np.maximum(defined, 1), -np.inf)
    return np.isclose(means, means.max(axis=0), rtol=1e-12, atol=0).argmax(axis=0)


def at_chosen_points(
    routes: Sequence[GridPoint], chosen: Ints, features: FoldFeatures, labels: NDArray, request: Request
) -> Outputs:
    """Each label vector's outputs at its own grid point."""
    positions = {point: np.flatnonzero(chosen == point) for point in np.unique(chosen)}
    blocks = [routes[point].predict(features, labels[at], request) for point, at in positions.items()]
    return in_order(blocks, list(positions.values()))
