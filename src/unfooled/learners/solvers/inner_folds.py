"""A search's own splitter, whose stratified folds move with the labels."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import model_selection as splitters

from unfooled.learners.folds import Unsuited
from unfooled.learners.solvers.contract import indicators
from unfooled.stats.outputs import Fold

FIXED = {splitters.KFold, splitters.RepeatedKFold, splitters.ShuffleSplit, splitters.TimeSeriesSplit}
STRATIFIED = {splitters.StratifiedKFold, splitters.RepeatedStratifiedKFold, splitters.StratifiedShuffleSplit}


def splitter_of(cv: Any, *, classification: bool) -> Any | None:
    """What `cv` stands for, if it is understood and splits the same way every time."""
    if cv is None or isinstance(cv, Integral):
        return (splitters.StratifiedKFold if classification else splitters.KFold)(5 if cv is None else cv)
    if type(cv) not in FIXED and not (classification and type(cv) in STRATIFIED):
        return None
    draws = hasattr(cv, "random_state") and getattr(cv, "shuffle", True)
    return None if draws and not isinstance(cv.random_state, Integral) else cv


def stratified_folds(splitter: Any, labels: NDArray, classes: int) -> list[Fold]:
    """Each inner fold as positions (B, rows). Its size does not depend on the labels."""
    count, rows = labels.shape
    if type(splitter) is not splitters.StratifiedKFold or splitter.shuffle:
        each = [list(splitter.split(vector, vector)) for vector in labels]
        return [
            (np.stack([a for a, _ in fold]), np.stack([b for _, b in fold]))
            for fold in zip(*each, strict=True)
        ]
    # Classes line up by first appearance and are dealt round the folds, which each then take a run of rows.
    members, folds = indicators(labels, classes), splitter.n_splits
    if members.sum(axis=-1).max(axis=1).min() < folds:
        raise Unsuited
    first_row = np.take_along_axis(members.argmax(axis=-1), labels, axis=1)
    order = first_row.astype(np.min_scalar_type(rows)).argsort(axis=1, kind="stable")
    dealt = np.sort(np.take_along_axis(first_row, order, axis=1) * folds + np.arange(rows) % folds) % folds
    fold_of = np.empty(labels.shape, dtype=np.intp)
    np.put_along_axis(fold_of, order, dealt, axis=1)
    positions = np.broadcast_to(np.arange(rows), labels.shape)
    tested = (fold_of == fold for fold in range(folds))
    return [(positions[~test].reshape(count, -1), positions[test].reshape(count, -1)) for test in tested]
