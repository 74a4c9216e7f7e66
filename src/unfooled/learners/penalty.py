"""A linear model that tunes its own penalty, at little more than the cost of one fit.

Ridge regression on the label has a closed form for every penalty at once, so it is cross-validated on the
inner folds. A logistic model takes the penalty that stands for the same prior on the effects.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from unfooled.learners.engine import CrossFit
from unfooled.learners.folds import Unsuited
from unfooled.learners.routes import Route
from unfooled.learners.solvers.contract import indicators
from unfooled.learners.solvers.stacks import shared_basis
from unfooled.stats.outputs import Floats, Fold, Ints

PENALTIES = 10 ** np.arange(6, -1.1, -0.5)
"""Ridge's `alpha`, or 1 / C, on standardised features. The strongest comes first, and wins a tie."""
STRONGEST = 3
"""In mean eigenvalues of the features. Past this, more penalty only flattens the predictions."""


class _InnerFold(NamedTuple):
    """What ridge needs of an inner fold, apart from the labels."""

    centre: Floats
    axes: Floats
    squares: Floats
    """The principal axes of its training rows, and the sum of squares along each."""
    test_products: Floats
    """The test rows' products along those axes."""


def _left_out(rows: Floats, train: Ints) -> Ints:
    counts = np.bincount(train, minlength=len(rows))
    return np.flatnonzero(counts == 0)


def _inner_fold(rows: Floats, whole: Floats, train: Ints, test: Ints) -> _InnerFold:
    """Sums over the training rows are those over all rows, `whole`, less those over the few left out."""
    out = _left_out(rows, train)
    others = rows[out]
    centre, products = -others.sum(axis=0) / len(train), others.T @ others
    squares, axes = np.linalg.eigh(whole - products - len(train) * np.outer(centre, centre))
    if not np.array_equal(out, test):
        others = rows[test]
        products = others.T @ others
    across = np.outer(others.sum(axis=0), centre)
    products += len(test) * np.outer(centre, centre) - across - across.T
    return _InnerFold(centre, axes, np.maximum(squares, 0), axes.T @ products @ axes)


class _Prepared(NamedTuple):
    rows: Floats
    """(n, r): an outer fold's training rows, in principal coordinates, which sum to 0."""
    folds: list[_InnerFold]
    mean_square: float
    """Of the coordinates' sums of squares."""


def _squared_errors(lines: Floats, rows: Floats, whole: Floats, fold: Fold, inner: _InnerFold) -> Floats:
    """(lines, penalties): ridge's summed squared error on the fold's test rows. `whole` is lines @ rows."""
    train, test = fold
    out = _left_out(rows, train)
    level = (lines.sum(axis=1) - lines[:, out].sum(axis=1))[:, None] / len(train)
    others = (lines[:, out] - level) @ rows[out]
    fitted = (whole - others) @ inner.axes
    unknown = lines[:, test] - level
    if not np.array_equal(out, test):
        others = unknown @ rows[test]
    tested = (others - unknown.sum(axis=1, keepdims=True) * inner.centre) @ inner.axes
    errors = []
    for penalty in PENALTIES:
        slopes = fitted / (inner.squares + penalty)
        errors.append(np.vecdot(slopes, slopes @ inner.test_products - 2 * tested))
    return np.vecdot(unknown, unknown)[:, None] + np.stack(errors, axis=1)


def _with_penalty(pipeline: Pipeline, penalty: float) -> Pipeline:
    model = clone(pipeline["model"])
    has_c = model.get_params().get("C", "deprecated") != "deprecated"
    model.set_params(**{"C": 1 / penalty} if has_c else {"alpha": penalty})
    return Pipeline([pipeline.steps[0], ("model", model)])


class SelfTuned(CrossFit):
    """The built-in `linear`. Its grid points are made as label vectors ask for them."""

    def __init__(self, *args: Any, inner: Sequence[Sequence[Fold]], **options: Any) -> None:
        super().__init__(*args, **options)
        self._inner = inner
        self._front = Route(self._runnable[0], classification=self._request.classes is not None)
        self._place: dict[float, int] = {1.0: 0}

    def verify(self, labels: NDArray, folds: int | None = None) -> str | None:
        self._choices(self._compact(labels), range(len(self._folds))[:folds])
        return super().verify(labels, folds)

    def _point(self, penalty: float) -> int:
        if penalty not in self._place:
            self._place[penalty] = len(self._routes)
            self._points = [*self._points, _with_penalty(self._points[0], penalty)]
            self._runnable = [*self._runnable, _with_penalty(self._runnable[0], penalty)]
            self._routes.append(self._route(self._runnable[-1]))
        return self._place[penalty]

    def _choices(self, labels: NDArray, outer: Sequence[int]) -> list[Ints]:
        return [np.array([self._point(each) for each in self._penalties(labels, n)]) for n in outer]

    def _lines(self, labels: NDArray) -> Floats:
        """(B, W, n): the values, or each class against the rest."""
        classes = self._request.class_count if self._request.classes is not None else 0
        return (indicators(labels, classes) if classes > 2 else labels[:, None]).astype(float)

    def _penalties(self, labels: NDArray, number: int) -> list[float]:
        """Each label vector's penalty in one outer fold, from that fold's training rows alone."""
        train = self._folds[number][0]
        order = np.argsort(train)
        folds = [
            (
                order[np.searchsorted(train, fit, sorter=order)],
                order[np.searchsorted(train, test, sorter=order)],
            )
            for fit, test in self._inner[number]
            if len(fit) and len(test)
        ]
        try:
            rows, prepared, mean_square = self._prepared(number, folds)
        except Unsuited:
            folds = []
        if not folds:
            return [1.0] * len(labels)
        lines = self._lines(labels.take(train, axis=1))
        flat = lines.reshape(-1, len(train))
        flat = flat - flat.mean(axis=1, keepdims=True)
        whole = flat @ rows
        errors = sum(_squared_errors(flat, rows, whole, *pair) for pair in zip(folds, prepared, strict=True))
        errors = np.reshape(errors, (*lines.shape[:2], -1)).mean(axis=1)
        errors /= sum(len(test) for _, test in folds)
        too_strong = max(1.0, STRONGEST * mean_square) < PENALTIES
        errors[:, too_strong] = np.inf
        # Of penalties that do as well to within one row's error, the strongest is the steadiest.
        best = (errors <= errors.min(axis=1, keepdims=True) * (1 + 1 / len(train))).argmax(axis=1)
        if self._request.classes is not None:
            # A slope in log odds is the slope in probability over the variance that is left.
            matching = PENALTIES[best] * np.maximum(errors[np.arange(len(best)), best], 1e-6)
            best = np.abs(np.log(PENALTIES / matching[:, None])).argmin(axis=1)
        return PENALTIES[best].tolist()

    def _prepared(self, number: int, folds: list[Fold]) -> _Prepared:
        key = ("inner folds", number)
        if key not in self._cache.results:
            features = self._features_of(self._folds[number]).after(self._front.head, self._front.head_name)
            basis = features.shared(shared_basis)
            rows, squares = basis.train[0, 1:].T, basis.squares[0, 1:]
            inner = [_inner_fold(rows, np.diag(squares), *fold) for fold in folds]
            prepared = _Prepared(rows, inner, float(squares.mean()))
            self._cache.offer(key, prepared)
            return prepared
        return self._cache.results[key]
