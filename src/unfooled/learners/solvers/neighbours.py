"""Nearest neighbours: they are found once, and every label vector votes through them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from unfooled.learners.folds import FoldFeatures, Pair
from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request
from unfooled.learners.solvers import neighbour_graph
from unfooled.learners.solvers.contract import Solver
from unfooled.stats.outputs import Floats, Fold, Ints, Outputs

_UNDERSTOOD = ("n_neighbors", "weights", "algorithm", "leaf_size", "p", "metric", "metric_params", "n_jobs")
MANY_PAIRS = 10**7
"""Of training and test rows. From here on, one search of all the rows serves every fold."""
FEWEST_COLUMNS = 8
"""With fewer, scikit-learn's tree is quicker."""
MOST_NEIGHBOURS = 50


def _suits_graph(pair: Pair, search: Any, fold: Fold) -> bool:
    (rows, width), tests = pair.train.shape, len(fold[1])
    if rows * tests < MANY_PAIRS or 12 * tests < rows or width < FEWEST_COLUMNS:
        return False
    if search.effective_metric_ != "euclidean" or search.n_neighbors > min(MOST_NEIGHBOURS, rows // 4):
        return False
    if not all(isinstance(part, np.ndarray) and part.dtype == np.float64 for part in pair):
        return False
    if not np.isfinite(pair.test).all() or np.bincount(np.concatenate(fold)).max() > 1:
        return False
    tried = search.kneighbors(pair.test[:: 1 + tests // 30], search.n_neighbors + 1)[0]
    return np.isclose(tried[:, -1], tried[:, -2], rtol=1e-7).mean() < 0.25


def _neighbours(pair: Pair, model: Any, fold: Fold | None) -> tuple[Floats, Ints]:
    """Distances and training rows, as `kneighbors` gives them."""
    search = clone(model).fit(pair.train, np.zeros(pair.train.shape[0]))
    if fold is None or not _suits_graph(pair, search, fold):
        return search.kneighbors(pair.test)
    found = neighbour_graph.nearest(pair, fold, model.n_neighbors)
    distances, neighbours, settled = np.sqrt(found.squares), found.neighbours, found.settled
    if not settled.all():
        distances[~settled], neighbours[~settled] = search.kneighbors(pair.test[~settled])
    return distances, neighbours


def _vote_weights(pair: Pair, model: Any, fold: Fold | None) -> sparse.csr_array:
    """(test rows, training rows): the weight of each neighbour's vote."""
    rows = pair.train.shape[0]
    distances, neighbours = _neighbours(pair, model, fold)
    weights: Floats = np.ones(distances.shape)
    if model.weights == "distance":
        touching = distances == 0
        inverse = 1 / np.where(touching, 1, distances)
        weights = np.where(touching.any(axis=1, keepdims=True), touching, inverse)
    starts = np.arange(0, weights.size + 1, model.n_neighbors)
    return sparse.csr_array((weights.ravel(), neighbours.ravel(), starts), shape=(len(weights), rows))


def solver(steps: list[Any]) -> Solver | None:
    model = steps[0]
    if type(model) not in {KNeighborsClassifier, KNeighborsRegressor} or not only_sets(model, *_UNDERSTOOD):
        return None
    if callable(model.weights) or model.metric == "precomputed":
        return None

    def solve(features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        weights = features.shared(_vote_weights, model, fold=features.rows)
        totals = weights @ np.ones(weights.shape[1])
        by_row = np.ascontiguousarray(labels.T)
        if request.classes is None:
            return request.of_values((weights @ by_row).T / totals)
        shares = np.empty((request.class_count, len(labels), len(totals)))
        for code, share in enumerate(shares):
            np.divide((weights @ (by_row == code)).T, totals, out=share)
        return request.of_probabilities(np.moveaxis(shares, 0, -1))

    return Solver("nearest-neighbour block solver", solve)
