"""A basis that still knows its columns, and wide inner folds that move with the labels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unfooled.learners.folds import FoldFeatures, Pair, dense
from unfooled.learners.solvers.stacks import Basis, basis_of_products, shared_basis, times
from unfooled.stats.outputs import Bools, Floats, Fold, Ints

_CONSTANT = 1e-12
"""A column with less of its mean square than this as variance inside a fold is constant there."""
_GLANCES = (slice(32), slice(32, 256), slice(256, 1024), slice(1024, None))
"""Columns are looked at in turns, since one of the first usually shows that a slope is not yet flat."""


class Spanned(NamedTuple):
    """A basis of centred columns, with what it takes to carry a gradient back to them."""

    basis: Basis
    columns: NDArray[np.float32]
    """(rows, p). Single precision is ample for telling where to stop."""
    train: Ints | None = None
    """(B, n): each label vector's training rows, if they are not simply all."""
    scales: Floats | None = None
    """(B, p): each label vector's factors on the columns."""

    def is_flat(self, slopes: Floats, vectors: Ints, tolerance: float) -> Bools:
        """Whether slopes (B, W, 1 + r) are within the tolerance along the intercept and every column."""
        lengths = np.linalg.norm(slopes[..., 1:], axis=-1).max(axis=1)
        flat = abs(slopes[..., 0]).max(axis=1) <= tolerance
        flat &= lengths <= tolerance * np.sqrt(self.columns.shape[1])
        for columns in _GLANCES:
            if flat.any():
                flat[flat] = self._steepest(slopes[flat], vectors[flat], columns) <= tolerance
        return flat

    def _steepest(self, slopes: Floats, vectors: Ints, columns: slice) -> Floats:
        basis = self.basis.part(vectors)
        shares = slopes / np.where(basis.squares, basis.squares, np.inf)[:, None]
        shares[..., 0] = 0
        weights = basis.values(shares)
        if self.train is not None:
            placed = np.zeros((*weights.shape[:2], len(self.columns)))
            np.put_along_axis(placed, self.train[vectors, None], weights, axis=-1)
            weights = placed
        along = times(weights.astype(np.float32), self.columns[None, :, columns])
        if self.scales is not None:
            along *= self.scales[vectors, None, columns]
        return abs(along).max(axis=(1, 2), initial=0)


def _centred_rows(pair: Pair) -> NDArray[np.float32] | None:
    train = dense(pair).train
    return np.ascontiguousarray(train, np.float32) if abs(train.mean(axis=0)).max() < 1e-6 else None


def spanned(features: FoldFeatures) -> Spanned | None:
    """None unless the columns are centred already."""
    columns = features.shared(_centred_rows)
    return None if columns is None else Spanned(features.shared(shared_basis), columns)


def centred(pair: Pair) -> Floats:
    train = dense(pair).train
    return np.ascontiguousarray(train - train.mean(axis=0))


def standardised_folds(rows: Floats, fold: Fold) -> Spanned | None:
    """Each label vector's own inner fold of `centred` rows, standardised. None if one is near singular.

    No fold's columns are copied out and centred: its scaling weighs the products of all the rows.
    """
    train, test = fold
    mask = np.zeros((len(train), len(rows)))
    np.put_along_axis(mask, train, 1 / train.shape[1], axis=1)
    squares = mask @ np.square(rows)
    variances = squares - (mask @ rows) ** 2
    scales = np.where(variances > _CONSTANT * squares, variances, np.inf) ** -0.5
    products, scaled = np.empty((len(train), len(rows), len(rows))), np.empty(rows.shape)
    seen: dict[bytes, int] = {}
    for at, own in enumerate(train):
        if (first := seen.setdefault(own.tobytes(), at)) < at:
            products[at] = products[first]
        else:
            np.matmul(np.multiply(rows, scales[at], out=scaled), scaled.T, out=products[at])
    products -= mask[:, None] @ products
    products -= products @ mask[..., None]
    of_training = np.take_along_axis(products, train[..., None], axis=1)
    among, across = (np.take_along_axis(of_training, part[:, None], axis=2) for part in (train, test))
    basis, ranks = basis_of_products(among, across)
    return (
        Spanned(basis, rows.astype(np.float32), train, scales) if ranks.min() >= train.shape[1] - 1 else None
    )
