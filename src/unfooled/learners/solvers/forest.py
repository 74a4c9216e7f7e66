"""Forests and extra trees: the columns are ranked once, and compiled code grows each label vector's trees.

The trees follow scikit-learn's rules but not its random numbers, so they are as another seed's would be.
"""

import math
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

from unfooled.learners.folds import FoldFeatures, Pair, Unsuited, dense
from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import (
    IN_DISTRIBUTION,
    Solver,
    indicators,
    is_valid,
    pieces,
    row_weights,
)
from unfooled.learners.solvers.methods import plain_weights
from unfooled.stats.outputs import Floats, Outputs

MOST_ROWS = 2**24
"""Ranks must be exact as 32-bit floats."""
_EXTRA = {ExtraTreesClassifier, ExtraTreesRegressor}
_FORESTS = {RandomForestClassifier, RandomForestRegressor, *_EXTRA}
_ENTROPY = {"entropy", "log_loss"}
_UNDERSTOOD = (
    *("n_estimators", "bootstrap", "max_samples", "random_state", "n_jobs", "criterion", "max_features"),
    *("max_depth", "min_samples_split", "min_samples_leaf", "class_weight"),
)


class _Columns(NamedTuple):
    """By column, in single precision as scikit-learn's trees have them."""

    values: NDArray[np.float32]
    ranks: NDArray[np.uint32]
    tests: NDArray[np.float32]


def _columns(pair: Pair) -> _Columns:
    with np.errstate(over="ignore"):
        values, tests = (part.T.astype(np.float32, order="C") for part in dense(pair))
    if values.shape[1] > MOST_ROWS or np.isinf(values).any() or np.isinf(tests).any():
        raise Unsuited
    ranks = np.empty(values.shape, np.uint32)
    np.put_along_axis(ranks, values.argsort(axis=1, kind="stable"), np.arange(values.shape[1]), axis=1)
    return _Columns(values, ranks, tests)


def _tried(setting: str | float | None, columns: int) -> int:
    """scikit-learn's reading of `max_features`."""
    if isinstance(setting, str):
        return max(1, int(math.sqrt(columns) if setting == "sqrt" else math.log2(columns)))
    if isinstance(setting, Integral):
        return int(setting)
    return columns if setting is None else max(1, int(setting * columns))


def _rows(setting: float, rows: int) -> int:
    return int(setting) if isinstance(setting, Integral) else math.ceil(setting * rows)


def _samples(model: Any, weights: Floats, trees: int, first: int) -> NDArray[np.float32]:
    """(trees, n): the weight of each row in each tree, from tree number `first` on."""
    if not model.bootstrap:
        return np.tile(weights.astype(np.float32), (trees, 1))
    draws = len(weights) if model.max_samples is None else model.max_samples
    if not isinstance(draws, Integral):
        draws = max(1, int(draws * weights.sum()))
    rng = np.random.default_rng([model.random_state, first])
    return rng.multinomial(int(draws), weights / weights.sum(), trees).astype(np.float32)


def _balanced(samples: NDArray, labels: NDArray, classes: int) -> NDArray[np.float32]:
    """The classes weigh the same in each tree's sample."""
    masses = samples @ indicators(labels[None], classes)[0].T
    return np.ascontiguousarray(samples / np.maximum(masses, 1)[:, labels], np.float32)


def _leaf_means(model: Any, columns: _Columns, labels: NDArray, request: Request) -> Floats:
    """(B, m, lines), averaged over the trees. Two classes need only one line, unless split by entropy."""
    from unfooled.learners.compiled.forest import Rules, add_trees, room_for

    width, rows = columns.values.shape
    least_leaf, entropy = _rows(model.min_samples_leaf, rows), model.criterion in _ENTROPY
    rules = Rules(
        columns=min(width, _tried(model.max_features, width)),
        depth=int(model.max_depth or rows),
        least_split=max(_rows(model.min_samples_split, rows), 2 * least_leaf),
        least_leaf=least_leaf,
        entropy=entropy,
        random_cuts=type(model) in _EXTRA,
    )
    lines = request.class_count if request.class_count > 2 or entropy else 1
    sums = np.zeros((len(labels), columns.tests.shape[1], lines))
    room = room_for(width, rows, *sums.shape[1:])
    by_sample = model.class_weight == "balanced_subsample"
    weights = None if by_sample else row_weights(model.class_weight, labels, request)
    seeds = np.random.SeedSequence(model.random_state).generate_state(model.n_estimators, np.uint64)
    for run in pieces(len(seeds), rows, 8):
        unweighted = _samples(model, np.ones(rows), len(seeds[run]), run.start)
        for at, vector in enumerate(labels):
            if by_sample:
                samples = _balanced(unweighted, vector, request.class_count)
            elif weights is None:
                samples = unweighted
            else:
                samples = _samples(model, weights[at], len(unweighted), run.start)
            add_trees(*columns, vector.astype(np.float32), samples, seeds[run], rules, room, sums[at])
    return sums / len(seeds)


def solver(steps: list[Any]) -> Solver | None:
    model = steps[0]
    if type(model) not in _FORESTS or not only_sets(model, *_UNDERSTOOD) or not is_valid(model):
        return None
    if not isinstance(model.random_state, Integral) or (model.max_samples and not model.bootstrap):
        return None
    if model.criterion not in {"gini", "squared_error", *_ENTROPY}:
        return None
    if not (plain_weights(model.class_weight) or model.class_weight == "balanced_subsample"):
        return None

    def solve(features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        columns = features.shared(_columns)
        if request.classes is None:
            centre, spread = np.median(labels, axis=1, keepdims=True), np.ptp(labels, axis=1, keepdims=True)
            scale = 2.0 ** np.frexp(spread)[1]  # so that any target fits single precision
            means = _leaf_means(model, columns, (labels - centre) / scale, request)
            return request.of_values(centre + scale * means[..., 0])
        shares = _leaf_means(model, columns, labels, request)
        if shares.shape[-1] == 1:
            shares = np.concatenate([1 - shares, shares], axis=-1)
        return request.of_probabilities(shares)

    return Solver("compiled forest grower", solve, IN_DISTRIBUTION, batched=False)
