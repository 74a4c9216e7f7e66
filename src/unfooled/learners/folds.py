"""A fold's features, and whatever is worked out from them without the labels."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.utils import check_random_state

from unfooled.stats.outputs import Fold, rows_of

T = TypeVar("T")
KEPT_BYTES = 800 * 2**20
"""Label-free results beyond this are worked out again for each block."""


class Pair(NamedTuple):
    """The features of a fold's training rows and of its test rows."""

    train: Any
    test: Any


class Unsuited(Exception):
    """These features rule a solver out, so the real estimator is fitted."""


class Unseeded(Exception):
    """A step drew unseeded random numbers, so its result cannot be shared."""


def _bytes(value: Any) -> int:
    if isinstance(value, pd.DataFrame):
        return 8 * value.size
    if sparse.issparse(value):
        return 12 * value.nnz
    if isinstance(value, tuple | list):
        return sum(map(_bytes, value))
    return getattr(value, "nbytes", 0)


class Cache:
    """Results kept between blocks, first come first kept, since every block asks in the same order."""

    def __init__(self, room: int) -> None:
        self.room = room
        self.results: dict[Hashable, Any] = {}

    def offer(self, key: Hashable, value: Any) -> None:
        size = _bytes(value)
        if size <= self.room:
            self.results[key] = value
            self.room -= size


def _random_state() -> bytes:
    _, key, position, *_ = check_random_state(None).get_state()
    return key.tobytes() + position.to_bytes(2)


def transformed(steps: Sequence[Any], pair: Pair) -> Pair:
    """The features after label-free `steps`, which are fitted to the training rows and may work in place."""
    train, test = pair
    for step in map(clone, steps):
        train = step.fit_transform(train)
        test = step.transform(test)
    return Pair(train, test)


def _reproducibly_transformed(steps: Sequence[Any], pair: Pair) -> Pair:
    before = _random_state()
    result = transformed(steps, pair)
    if _random_state() != before:
        raise Unseeded
    return result


class FoldFeatures:
    """One fold's features, made only if something asks for them.

    The object lives for one block of label vectors. What `shared` works out goes into the cache, under
    `key`, and serves the later blocks.
    """

    def __init__(
        self, make: Callable[[], Pair], cache: Cache, key: tuple = (), rows: Fold | None = None
    ) -> None:
        self.rows = rows
        """The places of its rows in the table, if known."""
        self._make = make
        self._cache = cache
        self._key = key
        self._results: dict[Hashable, Any] = {}
        self._next: FoldFeatures | None = None

    @cached_property
    def pair(self) -> Pair:
        return self._make()

    @classmethod
    def of(cls, X: Any, fold: Fold, cache: Cache, key: tuple = ()) -> "FoldFeatures":
        return cls(lambda: Pair(rows_of(X, fold[0]), rows_of(X, fold[1])), cache, key, fold)

    def shared(self, compute: Callable[..., T], *settings: Hashable, **hints: Any) -> T:
        """`compute(pair, *settings)`, worked out once for all blocks and grid points.

        `hints` are passed on too, but may change only how fast it is.
        """
        key = (*self._key, compute, *settings)
        if key in self._cache.results:
            result = self._cache.results[key]
        elif key in self._results:
            result = self._results[key]
        else:
            try:
                result = compute(self.pair, *settings, **hints)
            except (Unsuited, Unseeded) as refusal:
                result = type(refusal)
            self._results[key] = result
            self._cache.offer(key, result)
        if result is Unsuited or result is Unseeded:
            raise result
        return result

    def kept(self) -> Pair:
        """The features themselves, kept between blocks. Nothing may alter them."""
        return self.shared(Pair._make)

    def after(self, steps: Sequence[Any], name: str) -> "FoldFeatures":
        """The features that come out of label-free `steps`, which `name` tells from any others."""
        if not steps:
            return self
        if self._next is None or self._next._key[-1] != name:
            make = self._make  # fresh rows, since a step may work in place
            key = (*self._key, name)
            self._next = FoldFeatures(
                lambda: _reproducibly_transformed(steps, make()), self._cache, key, self.rows
            )
        return self._next

    def inner(self, fold: Fold, name: Hashable | None) -> "FoldFeatures":
        """A split of the training rows. Without a name it does not recur, and nothing of it is kept."""
        train = self.kept().train
        return FoldFeatures.of(train, fold, Cache(0) if name is None else self._cache, (*self._key, name))


def dense(pair: Pair) -> Pair:
    """Finite floats, which solvers need. On anything else the real estimator has its say."""
    arrays = [np.asarray(part) for part in pair]
    if any(part.ndim != 2 or part.dtype.kind not in "fiub" or not part.size for part in arrays):
        raise Unsuited
    if not all(np.isfinite(part).all() for part in arrays):
        raise Unsuited
    return Pair(*(part.astype(np.float64, copy=False) for part in arrays))
