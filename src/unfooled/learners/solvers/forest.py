"""Forests: the trees' seeds and bootstrap samples ignore the labels, and scikit-learn grows each tree."""

from copy import copy
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

from unfooled.learners.folds import FoldFeatures, Pair, dense
from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import Solver
from unfooled.stats.outputs import Outputs

_FORESTS = {RandomForestClassifier, RandomForestRegressor, ExtraTreesClassifier, ExtraTreesRegressor}
_UNDERSTOOD = (
    *("n_estimators", "bootstrap", "max_samples", "random_state", "n_jobs", "criterion", "max_features"),
    *("max_depth", "max_leaf_nodes", "min_samples_split", "min_samples_leaf", "min_impurity_decrease"),
    *("min_weight_fraction_leaf", "ccp_alpha"),
)


def _single_precision(pair: Pair) -> Pair:
    """Splitting reads one column at a time, so the training rows are stored by column."""
    train, test = dense(pair)
    return Pair(train.astype(np.float32, order="F"), test.astype(np.float32, order="C"))


def _tree_samples(pair: Pair, model: Any) -> tuple[Any, list[int], NDArray[np.uint16]]:
    """An unfitted tree, each tree's seed, and how often each tree's sample holds each row (trees, n).

    They are read from a forest of stumps, which is what constant labels grow.
    """
    rows = pair.train.shape[0]
    stumps = clone(model).set_params(n_jobs=None).fit(dense(pair).train, np.ones(rows))
    seeds = [tree.random_state for tree in stumps.estimators_]
    draws = [np.bincount(sample, minlength=rows) for sample in stumps.estimators_samples_]
    return clone(stumps.estimators_[0]), seeds, np.array(draws, np.uint16)


def solver(steps: list[Any]) -> Solver | None:
    model = steps[0]
    if type(model) not in _FORESTS or not only_sets(model, *_UNDERSTOOD):
        return None
    if not isinstance(model.random_state, Integral) or model.criterion == "poisson":
        return None

    def solve(features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        train, test = features.shared(_single_precision)
        template, seeds, draws = features.shared(_tree_samples, model)
        tree = copy(template)
        tree.random_state = np.random.RandomState()  # reseeding one is far cheaper than making one a tree
        totals = np.zeros((len(labels), len(test), max(1, request.class_count)))
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for seed, counts in zip(seeds, draws, strict=True):
                weights = counts.astype(np.float64) if model.bootstrap else None
                for total, vector in zip(totals, labels, strict=True):
                    tree.random_state.seed(seed)
                    tree.fit(train, vector, sample_weight=weights, check_input=False)
                    total += tree.tree_.predict(test)
        totals /= len(seeds)
        if request.classes is None:
            return request.of_values(totals[..., 0])
        return request.of_probabilities(totals)

    return Solver("shared forest samples", solve, batched=False)
