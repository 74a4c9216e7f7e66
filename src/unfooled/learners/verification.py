"""Holding a fast path to the real estimator."""

from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.pipeline import make_pipeline

from unfooled.learners.folds import Cache, FoldFeatures, Pair, Unseeded
from unfooled.learners.refits import Request, fit, refit
from unfooled.learners.routes import Route
from unfooled.learners.solvers.contract import EXACT, IN_DISTRIBUTION
from unfooled.stats.outputs import Bools, Floats, Outputs

SINGLE_PRECISION = 1e-3
"""The least tolerance when scikit-learn works in 32-bit floats."""
TYPICAL = 5e-3
"""However far one row may stray, the root mean square over the rows stays below this."""
MOST_MOVED = 0.2
"""The share of rows in which a vote may fall the other way."""
NEGLIGIBLE = 0.02
"""Grown trees may always differ from real ones by this share of the outputs' range."""
LEFT_OUT = 20
"""One training row in this many, to see how far chance alone moves grown trees."""


def _undecided(scores: Floats, margin: float) -> Bools:
    """Rows whose class could change within the margin: a decision at 0, a probability at 1/2, or a tie."""
    if scores.shape[-1] == 1:
        return np.minimum(abs(scores[..., 0]), abs(scores[..., 0] - 0.5)) <= margin
    ranked = np.sort(scores, axis=-1)
    return ranked[..., -1] - ranked[..., -2] <= 2 * margin


def _moved_votes(ours: Floats, real: Floats, margin: float) -> Bools:
    """Rows whose scores differ by whole votes, as an SVM's do when two classes are all but tied."""
    gaps = ours - real
    votes = gaps.round()
    return (votes.any(axis=-1) & (votes.sum(axis=-1) == 0) & (abs(gaps - votes) <= margin).all(axis=-1))[0]


def _difference(ours: Outputs, real: Outputs, tolerance: float, classification: bool) -> str | None:
    size = float(abs(real.scores).max())
    scale = max(1.0, size) if classification else np.ptp(real.scores) + 1e-6 * size
    margin = tolerance * scale
    if ours.scores.shape == real.scores.shape and real.probabilities is None:
        moved = _moved_votes(ours.scores, real.scores, margin)
        if 0 < moved.mean() <= MOST_MOVED:
            ours, real = ours.rows(np.flatnonzero(~moved)), real.rows(np.flatnonzero(~moved))
    for name, mine, theirs in (
        ("scores", ours.scores, real.scores),
        ("probabilities", ours.probabilities, real.probabilities),
    ):
        if mine is None and theirs is None:
            continue
        if mine is None or theirs is None or mine.shape != theirs.shape:
            return f"{name} of another shape than a real fit's"
        gaps = abs(mine - theirs)
        if not (gaps.max() <= margin and np.sqrt(np.mean(gaps**2)) <= TYPICAL * scale):
            return f"{name} up to {gaps.max():.2g} away from a real fit's"
    if classification:
        changed = np.count_nonzero((ours.predictions != real.predictions) & ~_undecided(real.scores, margin))
        if changed:
            return f"another class than a real fit for {changed} of {real.predictions.size} rows"
    return None


def _solver_mismatch(
    route: Route, block: Outputs, pair: Pair, labels: NDArray, request: Request, tolerance: float
) -> str | None:
    kinds = pair.train.dtypes if isinstance(pair.train, pd.DataFrame) else [pair.train.dtype]
    if any(kind == np.float32 for kind in kinds):
        tolerance = max(tolerance, SINGLE_PRECISION)
    for at in range(len(labels)):
        real = refit(route.estimator, pair, labels[[at]], request)
        if found := _difference(block.vector(at), real, tolerance, request.classes is not None):
            return found
    return None


def _distance(first: Outputs, second: Outputs) -> float:
    return float(np.sqrt(np.mean((first.scores - second.scores) ** 2)))


def _disturbed(route: Route, features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
    """The solver's outputs with a few training rows left out, and rows and columns in the opposite order."""
    train, test = map(np.asarray, features.after(route.head, route.head_name).pair)
    rows = np.flatnonzero(np.arange(len(train)) % LEFT_OUT)[::-1]
    other = FoldFeatures(lambda: Pair(train[rows, ::-1], test[:, ::-1]), Cache(0))
    tail = Route(route.tail, classification=request.classes is not None)
    return tail.predict(other, labels[:, rows], request)


def _grower_mismatch(
    route: Route, block: Outputs, features: FoldFeatures, labels: NDArray, request: Request
) -> str | None:
    """Grown trees must be about as near to the real ones as they are to their own after a slight change."""
    real = refit(route.estimator, features.pair, labels, request)
    if block.scores.shape != real.scores.shape or (block.probabilities is None) != (
        real.probabilities is None
    ):
        return "outputs of another shape than a real fit's"
    span = np.ptp(labels) if request.classes is None else max(1.0, abs(real.scores).max())
    distance = _distance(block, real)
    if distance <= NEGLIGIBLE * span + EXACT * abs(real.scores).max():
        return None
    chance = _distance(block, _disturbed(route, features, labels, request))
    leeway = 1.5 + 30 / block.scores.shape[1]  # a few test rows measure both distances roughly
    if distance <= leeway * chance + NEGLIGIBLE * span:
        return None
    return f"scores {distance:.2g} away from a real fit's, where chance explains {chance:.2g}"


def _same_features(ours: Any, real: Any) -> bool:
    if ours.shape != real.shape:
        return False
    first, second = (
        np.asarray(part.tocsr().data if sparse.issparse(part) else part) for part in (ours, real)
    )
    if first.shape == second.shape and first.dtype.kind == second.dtype.kind == "f":
        return np.allclose(first, second, rtol=EXACT, atol=EXACT, equal_nan=True)
    return pd.DataFrame(first).equals(pd.DataFrame(second))


def _head_mismatch(route: Route, features: FoldFeatures, labels: NDArray, request: Request) -> str | None:
    """The last step is really fitted, and may be random, so what it is fed is checked instead."""
    try:
        shared = features.after(route.head, route.head_name).kept()
    except Unseeded:
        return None
    train, test = deepcopy(features.pair)
    real = fit(make_pipeline(*route.head), train, labels, request.classes)
    for _, step in real.steps:
        test = step.transform(test)
    return None if _same_features(shared.test, test) else "other features than a real fit"


def mismatch(route: Route, features: FoldFeatures, labels: NDArray, request: Request) -> str | None:
    """What sets a route apart from real fits to training labels (B, n), if anything does."""
    if route.solver:
        block = route.predict(features, labels, request)
        if route.uses_solver and route.solver.tolerance == IN_DISTRIBUTION:
            if not route.solver.points:
                return _grower_mismatch(route, block, features, labels, request)
            # Chance may change the point that a search picks, so each point is held to its own real fit.
            searched = features.after(route.head, route.head_name)
            found = (mismatch(point, searched, labels, request) for point in route.solver.points)
            return next(filter(None, found), None)
        if route.uses_solver:
            return _solver_mismatch(route, block, features.pair, labels, request, route.solver.tolerance)
    return _head_mismatch(route, features, labels[0], request) if route.head else None
