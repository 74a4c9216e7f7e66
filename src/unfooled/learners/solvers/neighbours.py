"""Nearest neighbours: scikit-learn finds them once, and every label vector votes through them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from unfooled.learners.folds import FoldFeatures, Pair
from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import Solver
from unfooled.stats.outputs import Outputs

_UNDERSTOOD = ("n_neighbors", "weights", "algorithm", "leaf_size", "p", "metric", "metric_params", "n_jobs")


def _vote_weights(pair: Pair, model: Any) -> sparse.csr_array:
    """(test rows, training rows): the weight of each neighbour's vote."""
    rows = pair.train.shape[0]
    distances, neighbours = clone(model).fit(pair.train, np.zeros(rows)).kneighbors(pair.test)
    weights = np.ones(distances.shape)
    if model.weights == "distance":
        touching = distances == 0
        inverse = 1 / np.where(touching, 1, distances)
        weights = np.where(touching.any(axis=1, keepdims=True), touching, inverse)
    starts = np.arange(0, weights.size + 1, weights.shape[1])
    return sparse.csr_array((weights.ravel(), neighbours.ravel(), starts), shape=(len(weights), rows))


def solver(steps: list[Any]) -> Solver | None:
    model = steps[0]
    if type(model) not in {KNeighborsClassifier, KNeighborsRegressor} or not only_sets(model, *_UNDERSTOOD):
        return None
    if callable(model.weights) or model.metric == "precomputed":
        return None

    def solve(features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        weights = features.shared(_vote_weights, model)
        totals = weights @ np.ones(weights.shape[1])
        by_row = np.ascontiguousarray(labels.T)
        if request.classes is None:
            return request.of_values((weights @ by_row).T / totals)
        shares = np.empty((request.class_count, len(labels), len(totals)))
        for code, share in enumerate(shares):
            np.divide((weights @ (by_row == code)).T, totals, out=share)
        return request.of_probabilities(np.moveaxis(shares, 0, -1))

    return Solver("nearest-neighbour block solver", solve)
