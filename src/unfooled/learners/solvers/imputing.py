"""scikit-learn's imputer and scaler, for inner folds that differ from one label vector to the next."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from unfooled.learners.folds import Pair, Unsuited
from unfooled.learners.libraries import only_sets
from unfooled.learners.solvers.stacks import Stack
from unfooled.stats.outputs import Floats, Fold


def standardises(step: Any) -> bool:
    """Centring or not makes no difference to a model with an intercept."""
    return type(step) is StandardScaler and only_sets(step, "copy", "with_mean")


def _imputes(step: Any) -> bool:
    return (
        type(step) is SimpleImputer
        and only_sets(step, "strategy", "copy", "keep_empty_features", "missing_values")
        and step.strategy in {"mean", "median"}
        and isinstance(step.missing_values, float)
        and np.isnan(step.missing_values)
    )


class Head(NamedTuple):
    """The label-free steps in front of a linear model: at most an imputer and then a scaler."""

    strategy: str | None
    """The imputer's, if there is one."""
    scales: bool


def simple_head(steps: list[Any]) -> Head | None:
    strategy = None
    if steps and _imputes(steps[0]):
        strategy = steps[0].strategy
        steps = steps[1:]
    return Head(strategy, scales=bool(steps)) if all(map(standardises, steps)) else None


def by_column(pair: Pair) -> tuple[Floats, NDArray]:
    """The training rows as (p, n), and the columns that have gaps."""
    train = np.asarray(pair.train)
    if train.ndim != 2 or train.dtype.kind not in "fiub" or np.isinf(train).any():
        raise Unsuited
    columns = np.array(train.T, dtype=np.float64, order="C")
    return columns, np.flatnonzero(np.isnan(columns).any(axis=1))


def centres(values: Floats, strategy: str) -> Floats:
    """Means or medians along the last axis, passing over gaps. An empty column gets 0."""
    present = np.count_nonzero(~np.isnan(values), axis=-1, keepdims=True)
    if strategy == "mean":
        return np.nansum(values, axis=-1, keepdims=True) / np.maximum(present, 1)
    middle = np.concatenate([(present - 1) // 2, present // 2], axis=-1)
    return np.nan_to_num(np.take_along_axis(np.sort(values), middle, axis=-1).mean(axis=-1, keepdims=True))


def stack_of(head: Head, columns: Floats, gappy: NDArray, fold: Fold) -> Stack:
    """What the head makes of each label vector's own inner fold."""
    train, test = (columns.take(rows, axis=1).swapaxes(0, 1) for rows in fold)
    if head.strategy and len(gappy):
        fills = centres(train[:, gappy], head.strategy)
        for part in (train, test):
            part[:, gappy] = np.where(np.isnan(part[:, gappy]), fills, part[:, gappy])
    stack = Stack.centring(train, test)
    return stack.standardised() if head.scales else stack
