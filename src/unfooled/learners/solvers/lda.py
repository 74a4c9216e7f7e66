"""Linear discriminant analysis, as scikit-learn's `svd` solver does it.

That solver scales each column by its spread within classes, and inverts the within-class scatter down to
a singular value of `tol`. Three ways to the same answer follow, from the fastest to the most general.
Each gives `pulls`, every test row times the inverse scatter times every class mean (B, W, m), and
`overlaps`, the same for the class means themselves (B, K, K).
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from unfooled.learners.folds import FoldFeatures, Pair
from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import class_counts, indicators, pieces
from unfooled.learners.solvers.descent import conjugate_gradients
from unfooled.learners.solvers.methods import Method
from unfooled.learners.solvers.stacks import Stack, part_of, times
from unfooled.stats.outputs import Floats

TOL = 1e-4
"""scikit-learn's default, and the only one solved here."""

Products = tuple[Floats, Floats]


@cache
def _lost_per_class() -> int:
    """Versions of scikit-learn divide the scatter by n - K or by n. The slope on four rows tells which."""
    model = LinearDiscriminantAnalysis().fit([[0.0], [2.0], [1.0], [3.0]], [0, 0, 1, 1])
    return round(2 - 2 * model.coef_.item())


class Whitened(NamedTuple):
    """Standardised columns in the principal coordinates that they span, each of length 1."""

    train: Floats
    """(r, n)."""
    test: Floats
    """(r, m)."""
    squares: Floats
    """(r,): before whitening."""
    axes: Floats | None
    """(r, p) and (p, m): the axes and the standardised test rows, for data wider than tall."""
    columns: Floats | None
    spans_test: bool
    """Whether the test rows have no part outside the training rows' span."""


def _whiten(pair: Pair) -> Whitened:
    stack = _standardised(pair)
    train, test, squares = (array[0, 1:] for array in stack.basis())
    spanned = squares > 0
    lengths = np.sqrt(squares[spanned])[:, None]
    total = np.square(stack.test).sum()
    spans_test = bool(total - np.square(test).sum() <= 1e-12 * total)
    train, test, squares = train[spanned] / lengths, test[spanned] / lengths, squares[spanned]
    if len(squares) < train.shape[1] - 1:
        return Whitened(train, test, squares, None, None, spans_test)
    return Whitened(train, test, squares, train / lengths @ stack.train[0].T, stack.test[0], spans_test)


def _standardised(pair: Pair) -> Stack:
    return Stack.of(pair).standardised()


def _contrasted(by_class: Floats) -> Floats:
    """Two classes have one decision value, the second's less the first's."""
    return np.diff(by_class, axis=1) if by_class.shape[1] == 2 else by_class


def _outside(vectors: Floats, frame: Floats) -> Floats:
    """Vectors (B, W, r) less their parts along orthonormal rows (B, J, r)."""
    return vectors - (vectors @ frame.mT) @ frame


def _sums(space: Whitened, labels: NDArray, classes: int) -> Floats:
    """Of each class but the last, which follows from the others because the columns are centred."""
    return times(indicators(labels, classes - 1).astype(np.float64), space.train.T[None])


def _tall(space: Whitened, labels: NDArray, counts: Floats) -> Products:
    """The total scatter is the identity and the classes take a low rank from it, so Woodbury inverts it."""
    roots = np.sqrt(counts)[..., None]
    sums = _sums(space, labels, counts.shape[1])
    between = np.concatenate([sums, -sums.sum(axis=1, keepdims=True)], axis=1) / roots
    shares, axes = np.linalg.eigh(between @ between.mT)
    left = 1 - shares
    uncut = left[:, -1] * space.squares.min() > (2 * TOL) ** 2 * labels.shape[1]
    left[~uncut] = np.nan
    directions = (axes / left[:, None]) @ axes.mT @ between / roots
    return times(_contrasted(directions), space.test[None]), directions @ (between / roots).mT


def _wide(space: Whitened, labels: NDArray, counts: Floats) -> Products:
    """With centred rows Z and column weights W, the directions are W Z' (Z W Z')^-2 Z W means.

    Shuffled labels leave W near the identity, where Z W Z' is known, so each solve takes a few steps.
    """
    assert space.axes is not None and space.columns is not None
    axes, rows, lengths = space.axes[None], labels.shape[1], np.sqrt(space.squares)
    sums = _sums(space, labels, counts.shape[1])
    last = -counts[:, None, :-1] / counts[:, -1, None, None]
    means = times(sums * lengths / counts[:, :-1, None], axes)
    within = 1 - np.einsum("bk,bkp,bkp->bp", counts[:, :-1] / rows, means, means)
    within -= counts[:, -1:] / rows * np.square(last @ means)[:, 0]
    sound = within.min(axis=1) > TOL**2
    within[~sound] = 1
    weights = 1 / within[:, None]
    frame = np.linalg.qr((sums / lengths).mT).Q.mT

    def weighted(vectors: Floats) -> Floats:
        spread = times(vectors, axes)
        spread *= weights
        return spread

    def apply(vectors: Floats) -> Floats:
        return _outside(times(weighted(vectors), axes.mT), frame)

    once = conjugate_gradients(apply, _outside(times(means * weights, axes.mT), frame))
    in_rows = _outside(once / lengths, np.linalg.qr(sums.mT).Q.mT)
    directions = weighted(conjugate_gradients(apply, _outside(in_rows / lengths, frame)))
    pulls, overlaps = times(directions, space.columns[None]), directions @ means.mT
    overlaps[~sound] = np.nan
    every = np.concatenate([np.broadcast_to(np.eye(last.shape[-1]), overlaps.shape), last], axis=1)
    return _contrasted(every) @ pulls, every @ overlaps @ every.mT


def _general(stack: Stack, vectors: slice, labels: NDArray, counts: Floats) -> Products:
    """One eigendecomposition for each label vector."""
    train, test, squares = (part_of(array, vectors) for array in (stack.train, stack.test, stack.squares))
    columns, rows = train.shape[1:]
    members = indicators(labels, counts.shape[1]).astype(np.float64)
    means = times(members, train.mT) / counts[..., None]
    within = squares - np.einsum("bk,bkp,bkp->bp", counts, means, means)
    sound = (within >= TOL**2 * squares).all(axis=1)
    spread = np.sqrt(np.where(within > 0, within, 1) / rows)[..., None]
    residuals = (train - means.mT @ members) / spread
    wide = columns > rows
    values, axes = np.linalg.eigh(residuals.mT @ residuals if wide else residuals @ residuals.mT)
    values[values <= TOL**2 * (rows - _lost_per_class() * counts.shape[1])] = np.inf
    whitening = (residuals @ axes / values[:, None] if wide else axes / np.sqrt(values)[:, None]) / spread
    directions = means @ whitening @ whitening.mT
    directions[~sound] = np.nan
    return times(_contrasted(directions), test), directions @ means.mT


def _decide(parts: list[Products], labels: NDArray, counts: Floats) -> Floats:
    classes, rows = counts.shape[1], labels.shape[1]
    pulls, overlaps = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    sound = ~np.isnan(overlaps).any(axis=(1, 2)) & (rows > classes)
    if classes > 2:  # scikit-learn also drops directions along which the class means barely differ
        roots = np.sqrt(counts)
        values = np.linalg.eigvalsh(np.nan_to_num(overlaps + overlaps.mT) * roots[:, None] * roots[..., None])
        sound &= ~((values > 1e-13 * values[:, -1:]) & (values < 2 * TOL**2 * values[:, -1:])).any(axis=1)
    freedom = np.where(sound, rows - _lost_per_class() * classes, np.nan)[:, None]
    intercepts = np.log(counts / rows) - freedom * np.diagonal(overlaps, axis1=1, axis2=2) / 2
    pulls *= freedom[..., None]
    pulls += _contrasted(intercepts)[..., None]
    return pulls


def _on_stack(stack: Stack, labels: NDArray, request: Request) -> Floats:
    counts = class_counts(labels, request.class_count).astype(np.float64)
    runs = pieces(len(labels), stack.train[0].size)
    return _decide([_general(stack, run, labels[run], counts[run]) for run in runs], labels, counts)


def _on_features(features: FoldFeatures, labels: NDArray, request: Request) -> Floats:
    space, classes = features.shared(_whiten), request.class_count
    rank, rows = space.train.shape
    well_conditioned = rank and space.squares.min() > (2 * TOL) ** 2 * rows and rows > classes
    if well_conditioned and space.axes is not None:
        products, runs = _wide, pieces(len(labels), space.axes.shape[1] * (classes - 1), 48)
    elif well_conditioned and space.spans_test and rank <= rows - classes:
        products, runs = _tall, pieces(len(labels), rows * classes, 16)
    else:
        return _on_stack(features.shared(_standardised), labels, request)
    counts = class_counts(labels, classes).astype(np.float64)
    return _decide([products(space, labels[run], counts[run]) for run in runs], labels, counts)


def method(model: Any) -> Method | None:
    if type(model) is not LinearDiscriminantAnalysis or not only_sets(model, "store_covariance"):
        return None
    return Method("LDA", _on_features, _on_stack, has_probabilities=True) if model.tol == TOL else None
