"""Ranks inside cells, for many score vectors or many resamples at once."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unfooled.stats.outputs import Floats, Ints


class Ranked:
    """Scores (B, n), sorted inside each cell of one bucket. Results have the shape (B, cells, size)."""

    def __init__(self, scores: NDArray, bucket: Ints) -> None:
        values = scores.take(bucket, axis=1)
        self._flat = values.argsort(axis=-1)
        self._flat += np.arange(0, values.size, bucket.shape[1]).reshape(*values.shape[:2], 1)
        self._bucket = bucket
        ordered = values.take(self._flat)
        self._rises = ordered[..., 1:] != ordered[..., :-1]

    def sort(self, values: NDArray) -> NDArray:
        """Other values of the same rows, in this order. With one score vector, any number of vectors."""
        if len(self._flat) == 1:
            return values.take(self._bucket.take(self._flat[0]), axis=1)
        return values.take(self._bucket, axis=1).take(self._flat)

    @cached_property
    def _runs(self) -> tuple[Ints, Ints]:
        """For each place, where its run of equal scores starts and stops."""
        size = self._bucket.shape[1]
        if self._rises.all():
            place = np.arange(size).reshape(1, 1, size)
            return place, place + 1
        opens = np.ones(self._flat.shape, dtype=bool)
        opens[..., 1:] = self._rises
        at = np.flatnonzero(opens)
        lengths, start = np.diff(at, append=opens.size), at % size
        return (
            np.repeat(start, lengths).reshape(opens.shape),
            np.repeat(start + lengths, lengths).reshape(opens.shape),
        )

    def around(self, weights: NDArray | None) -> tuple[NDArray, NDArray]:
        """The weight that scores below each place, and that scores no higher. `weights` are in this order."""
        if weights is None:
            return self._runs
        running = np.zeros((*weights.shape[:2], weights.shape[2] + 1))
        np.cumsum(weights, axis=-1, out=running[..., 1:])
        if self._rises.all():
            return running[..., :-1], running[..., 1:]
        start, stop = self._runs
        return np.take_along_axis(running, start, -1), np.take_along_axis(running, stop, -1)

    def midranks(self, weights: NDArray | None = None) -> Floats:
        below, through = self.around(weights)
        return (below + through) / 2

    def levels(self) -> Ints:
        """The distinct scores of a cell, numbered from 0."""
        levels = np.zeros(self._flat.shape, dtype=np.intp)
        np.cumsum(self._rises, axis=-1, out=levels[..., 1:])
        return levels

    def unsort(self, values: NDArray) -> NDArray:
        """Values in this order, put back in that of the bucket."""
        restored = np.empty(self._flat.shape, dtype=values.dtype)
        restored.ravel()[self._flat] = values
        return restored


def _by_line(values: Floats, statistic: Callable[[Ranked], NDArray], missing: float) -> NDArray:
    """A statistic of order for each line of (p, n) values, which are finite or NaN."""
    found = np.empty(values.shape, dtype=type(missing))
    step = max(1, 2**20 // max(values.shape[1], 1))
    for start in range(0, len(values) if values.size else 0, step):
        block = np.fmin(values[start : start + step], np.inf)  # gaps sort last, and faster than as NaN
        ranked = Ranked(block, np.arange(values.shape[1])[None])
        found[start : start + step] = ranked.unsort(statistic(ranked))[:, 0]
    found[np.isnan(values)] = missing
    return found


def level_codes(values: Floats) -> Ints:
    """Each line's distinct values numbered from 0 in rising order; -1 where missing."""
    return _by_line(values, Ranked.levels, -1)


def midranks(values: Floats) -> Floats:
    """Each line's ranks from 1, shared between ties; NaN where missing."""
    return _by_line(values, lambda ranked: ranked.midranks() + 0.5, np.nan)


def correlation(first: NDArray, second: NDArray) -> Floats:
    """Pearson's r along the last axis; 0 where either side is constant."""
    a = first - first.mean(axis=-1, keepdims=True)
    b = second - second.mean(axis=-1, keepdims=True)
    scale = np.sqrt(np.vecdot(a, a) * np.vecdot(b, b))
    return np.divide(np.vecdot(a, b), scale, out=np.zeros(scale.shape), where=scale > 0)


def spearman(first: NDArray, second: NDArray, bucket: Ints) -> Floats:
    """Rank correlation of (B, n) values inside each cell of a bucket: (B, cells)."""
    one, other = Ranked(first, bucket), Ranked(second, bucket)
    return correlation(one.unsort(one.midranks()), other.unsort(other.midranks()))
