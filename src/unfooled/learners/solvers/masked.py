"""Inner folds that move with the labels, as row masks on one shared matrix.

A fold's own scaling is the same as a penalty weighted by its column variances, and its own imputation
adds a multiple of each column's gaps. So tall data is never copied or factorised for a label vector.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unfooled.learners.folds import Pair
from unfooled.learners.solvers.imputing import by_column, centres
from unfooled.learners.solvers.stacks import Stack, times
from unfooled.stats.outputs import Floats, Fold, Ints

_CONSTANT = 1e-12
"""A column with less of its whole variance than this inside a fold is constant there."""
_PRODUCTS_A_ROW = 20
"""About what iterating costs, in products of a row with the coefficients."""


class AllRows(NamedTuple):
    """All the rows that a search is given, centred, with gaps at 0."""

    columns: Floats
    """(p, n)."""
    gappy: Ints
    gaps: Floats
    """(g, n): 1 where a column of `gappy` has no value."""
    axes: Floats
    """(1 + p, 1 + p): the intercept, then the principal axes as rows."""
    rotated: Floats
    """(1 + p, n)."""
    squares: Floats
    """(1, 1 + p)."""


def all_rows_of(pair: Pair, scales: bool) -> AllRows:
    columns, gappy = by_column(pair)
    gaps = np.isnan(columns[gappy])
    columns[gappy] = np.where(gaps, centres(columns[gappy], "mean"), columns[gappy])
    stack = Stack.centring(columns[None], np.empty((1, len(columns), 0)))
    columns = (stack.standardised() if scales else stack).train[0]
    axes, rows = np.eye(1 + len(columns)), columns.shape[1]
    squares, principal = np.linalg.eigh(columns @ columns.T)
    axes[1:, 1:] = principal.T
    rotated = np.vstack([np.ones(rows), axes[1:, 1:] @ columns])
    return AllRows(columns, gappy, gaps.astype(np.float64), axes, rotated, np.r_[rows, abs(squares)][None])


def _among_all(values: NDArray | float, train: Ints, rows: int) -> NDArray:
    """(B, rows): the values at each vector's training rows, and 0 at the others."""
    placed = np.zeros(len(train) * rows, np.asarray(values).dtype)
    placed[train + rows * np.arange(len(train))[:, None]] = values
    return placed.reshape(-1, rows)


@dataclass(frozen=True)
class Masked:
    """Stands in for a `Basis`, though its coordinates are only nearly orthogonal."""

    whole: AllRows
    train: Ints
    test: Ints
    mask: Floats
    """(B, n): 1 at the training rows."""
    fills: Floats
    """(B, 1, g): what each vector's fold imputes."""
    variances: Floats
    """(B, 1, 1 + p): the weight of the penalty on each column."""

    @classmethod
    def of(cls, whole: AllRows, fold: Fold, strategy: str, *, scales: bool) -> "Masked":
        train, test = fold
        mask = _among_all(1.0, train, whole.columns.shape[1])
        rows, missing, sums = train.shape[1], mask @ whole.gaps.T, mask @ whole.columns.T
        if strategy == "median":
            holed = np.where(whole.gaps, np.nan, whole.columns[whole.gappy])
            fills = np.stack([centres(holed[:, some], strategy)[:, 0] for some in train])
        else:
            fills = sums[:, whole.gappy] / np.maximum(rows - missing, 1)
        variances = np.ones(sums.shape)
        if scales:
            squares = mask @ np.square(whole.columns.T)
            sums[:, whole.gappy] += missing * fills
            squares[:, whole.gappy] += missing * fills**2
            variances = squares / rows - (sums / rows) ** 2
            variances[variances < _CONSTANT] = 1
        return cls(whole, train, test, mask, fills[:, None], np.pad(variances, ((0, 0), (1, 0)))[:, None])

    @property
    def squares(self) -> Floats:
        return self.whole.squares

    def part(self, vectors: slice | np.ndarray) -> "Masked":
        names = ("train", "test", "mask", "fills", "variances")
        return replace(self, **{name: getattr(self, name)[vectors] for name in names})

    def placed(self, labels: NDArray, weights: Floats | None) -> tuple[NDArray, Floats]:
        """The training rows' labels and weights among all rows. The others weigh nothing."""
        rows = self.mask.shape[1]
        all_weights = self.mask if weights is None else _among_all(weights, self.train, rows)
        return _among_all(labels, self.train, rows), all_weights

    def values(self, coefficients: Floats) -> Floats:
        whole = self.whole
        values = times(coefficients, whole.rotated[None])
        if len(whole.gappy):
            imputed = times(coefficients, whole.axes[None, :, 1 + whole.gappy]) * self.fills
            values += times(imputed, whole.gaps[None])
        return values

    def sums(self, errors: Floats) -> Floats:
        whole = self.whole
        sums = times(errors, whole.rotated.T[None])
        if len(whole.gappy):
            sums += times(times(errors, whole.gaps.T[None]) * self.fills, whole.axes.T[None, 1 + whole.gappy])
        return sums

    def penalised(self, coefficients: Floats) -> Floats:
        axes = self.whole.axes[None]
        return times(times(coefficients, axes) * self.variances, axes.mT)

    @cached_property
    def products(self) -> Floats | None:
        """(B, 1 + p, 1 + p): each fold's sums of products of the columns, or None where they would be costly.

        Unshuffled stratified folds differ only in a few rows at their edges, and the rest is summed once.
        """
        whole = self.whole
        counts = self.mask.sum(axis=0)
        moving = np.flatnonzero((counts > 0) & (counts < len(self.train)))
        if len(whole.gappy) or len(moving) * len(whole.axes) > _PRODUCTS_A_ROW * len(counts):
            return None
        columns = np.vstack([np.ones(len(counts)), whole.columns])
        steady, edges = columns[:, counts == len(self.train)], columns[:, moving].T
        pairs = (edges[:, :, None] * edges[:, None, :]).reshape(len(moving), len(columns) ** 2)
        taken = self.mask[:, moving] @ pairs
        return taken.reshape(-1, len(columns), len(columns)) + steady @ steady.T

    def predicted(self, coefficients: Floats) -> Floats:
        return np.take_along_axis(self.values(coefficients), self.test[:, None], axis=-1)
