"""Univariate selection by F score, which ranks columns as their squared correlation with the labels does."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest, SelectPercentile, f_classif, f_regression

from unfooled.learners.folds import FoldFeatures, Pair, Unsuited, dense
from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request, fit
from unfooled.learners.solvers.contract import class_counts, indicators, pieces
from unfooled.learners.solvers.stacks import Stack, times
from unfooled.stats.outputs import Bools, Floats, Ints

_TIED = 1e-8
"""Between scores this close, rounding decides, so scikit-learn's own selector is asked."""


def understood(step: Any, *, classification: bool) -> bool:
    return (
        type(step) in {SelectKBest, SelectPercentile}
        and step.score_func is (f_classif if classification else f_regression)
        and only_sets(step, "score_func", "k", "percentile")
    )


def _columns(pair: Pair) -> tuple[Stack, bool]:
    """The columns, and whether all lie near enough to 0 that rounding cannot sway their F scores."""
    train = dense(pair).train
    stack = Stack.of(pair)
    squares = stack.squares[0]
    sums_exactly = np.frexp(train[0])[0] * 2**10 % 1 == 0
    reliable = np.where(squares > 0, len(train) * train.mean(axis=0) ** 2 < 1e5 * squares, sums_exactly)
    return stack, bool(reliable.all())


def _kept(pair: Pair, selector: Any) -> int:
    """How many columns the selector keeps when no scores tie."""
    ranking = clone(selector).set_params(score_func=lambda X, y: np.arange(float(X.shape[1])))
    return int(ranking.fit(dense(pair).train[:2], [0, 1]).get_support().sum())


def _explained(stack: Stack, labels: NDArray, request: Request) -> Floats:
    """(B, p): the share of each column's variance that the labels explain, and 0 for a constant column."""
    if request.classes is None:
        centred = labels - labels.mean(axis=1, keepdims=True)
        rows, sizes = centred[:, None], np.vecdot(centred, centred)[:, None]
    elif request.class_count == 2:
        rows = labels[:, None].astype(np.float64)
        sizes = class_counts(labels, 2).prod(axis=1, keepdims=True, dtype=np.float64) / labels.shape[1]
    else:
        rows = indicators(labels, request.class_count).astype(np.float64)
        sizes = rows.sum(axis=-1)
    sums = times(rows, stack.train.mT)
    between = np.einsum("bk,bkp,bkp->bp", 1 / np.where(sizes, sizes, 1), sums, sums)
    return between / np.where(stack.squares, stack.squares, 1)


def _best(explained: Floats, count: int) -> tuple[Ints, Bools]:
    """The best columns of each vector, and whether they are clear of the next best."""
    others = explained.shape[1] - count
    if not others:
        return np.tile(np.arange(count), (len(explained), 1)), np.ones(len(explained), dtype=bool)
    order = np.argpartition(explained, others - 1, axis=1)[:, others - 1 :]
    top = np.take_along_axis(explained, order, axis=1)
    last = top[:, 1:].min(axis=1)
    clear = (last - top[:, 0] > _TIED * last + 1e-14) & (top.max(axis=1) < 1 - _TIED)
    return np.sort(order[:, 1:], axis=1), clear


def selected(
    selector: Any, features: FoldFeatures, labels: NDArray, request: Request
) -> Iterator[tuple[slice, Stack, Bools]]:
    """For runs of label vectors: each one's chosen columns, and whether those are all that it chose."""
    stack, reliable = features.shared(_columns)
    count = features.shared(_kept, selector)
    if not count:
        raise Unsuited
    chosen = np.empty((len(labels), count), dtype=np.intp)
    clear = np.empty(len(labels), dtype=bool)
    for run in pieces(len(labels), sum(stack.train.shape[1:]), 32):
        chosen[run], clear[run] = _best(_explained(stack, labels[run], request), count)
    sound = np.ones(len(labels), dtype=bool)
    for index in np.flatnonzero(~clear | (not reliable)):
        fitted = fit(selector, features.kept().train, labels[index], request.classes)
        support = fitted.get_support(indices=True)
        if len(support) == count:
            chosen[index] = support
        else:
            sound[index] = False
    for run in pieces(len(labels), count * labels.shape[1] // 8):
        at = chosen[run]
        yield run, Stack(stack.train[0][at], stack.test[0][at], stack.squares[0][at]), sound[run]
