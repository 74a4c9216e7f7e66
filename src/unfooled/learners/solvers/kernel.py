"""Support vector machines: the kernel is worked out once, and compiled code fits each label vector to it."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from unfooled.learners.folds import FoldFeatures, Pair, Unsuited, dense
from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import Solver, is_valid, pieces, row_weights, with_duplicates_tied
from unfooled.learners.solvers.methods import is_positive, plain_weights
from unfooled.stats.outputs import Floats, Outputs

MOST_ROWS = 9_000
"""A kernel grows with the square of the training rows."""
TOLERANCE = 1e-2
"""libsvm stops at `tol`, 1e-3 by default, and rounding in the kernel can change where."""
RESOLUTION = 2e-6
"""The finest `tol` that 32-bit residuals can meet, as a share of the largest target."""
FAINTEST = 1e-3
"""Where `C` lets the rows move a decision by less than this share of the target, rounding would decide."""
ROUNDS, STEPS_A_ROW = 200, 10
"""Between rounds the residuals are worked out afresh, so that rounding cannot build up."""
_UNDERSTOOD = (
    *("C", "kernel", "gamma", "degree", "coef0", "epsilon", "class_weight"),
    *("tol", "shrinking", "cache_size", "random_state"),
)


class _Kernels(NamedTuple):
    train: NDArray[np.float32]
    """(n, n padded to whole lanes). libsvm too keeps it in single precision."""
    diagonal: NDArray[np.float32]
    test: Floats


def _kernels(pair: Pair, kernel: str, gamma: str | float, degree: int, coef0: float) -> _Kernels:
    from unfooled.learners.compiled.lanes import LANES

    rows = pair.train.shape[0]
    if rows * max(rows, pair.test.shape[0]) > MOST_ROWS**2:
        raise Unsuited
    train, test = map(np.ascontiguousarray, dense(pair))
    if isinstance(gamma, str):
        variance = train.var() if gamma == "scale" else 1.0
        gamma = 1 / (train.shape[1] * variance) if variance else 1.0
    settings = {"metric": kernel, "filter_params": True, "gamma": gamma, "degree": degree, "coef0": coef0}
    among = np.zeros((rows, rows + -rows % LANES), np.float32)
    with np.errstate(over="ignore"):
        for run in pieces(rows, rows, 500):
            among[run, :rows] = pairwise_kernels(train[run], train, **settings)
    if not np.isfinite(among).all():
        raise Unsuited
    diagonal = np.pad(among.diagonal(), (0, -rows % LANES))
    return _Kernels(among, diagonal, pairwise_kernels(test, train, **settings))


def _decisions(kernels: _Kernels, y: Floats, lower: Floats, upper: Floats, model: Any) -> Floats:
    """(B, m) from targets and the weights' bounds (B, n). NaN where the fit cannot be vouched for."""
    from unfooled.learners.compiled.smo import optimise

    rows, padded = kernels.train.shape
    y, lower, upper = (
        np.pad(np.ascontiguousarray(each), ((0, 0), (0, padded - rows))) for each in (y, lower, upper)
    )
    epsilon = float(model.epsilon) if type(model) is SVR else 0.0
    tolerances = np.maximum(model.tol, RESOLUTION * abs(y).max(axis=1))
    residuals, offsets = y.astype(np.float32), np.empty((2, padded), np.float32)
    weights, intercepts = np.zeros(y.shape), np.full(len(y), np.nan)
    for _ in range(ROUNDS):
        problems = (kernels.train, kernels.diagonal, lower, upper, epsilon, tolerances)
        optimise(*problems, STEPS_A_ROW * max(rows, 1000), offsets, residuals, weights, intercepts)
        unfinished = np.flatnonzero(np.isnan(intercepts))
        if not len(unfinished):
            break
        for at in unfinished:
            residuals[at] = y[at] - np.einsum("i,ij->j", weights[at, :rows], kernels.train)
    too_faint = (upper - lower).sum(axis=1) * kernels.diagonal.max() < FAINTEST * abs(y).max(axis=1)
    intercepts[np.isinf(intercepts) | too_faint] = np.nan
    return weights[:, :rows] @ kernels.test.T + intercepts[:, None]


def _regression(kernels: _Kernels, labels: Floats, model: Any, *, scaled: bool) -> Floats:
    centre, spread = labels.mean(axis=1, keepdims=True), labels.std(axis=1, keepdims=True)
    scale = np.where(spread > 0, spread, 1) if scaled else 1
    bound = np.full(labels.shape, float(model.C))
    return centre + scale * _decisions(kernels, (labels - centre) / scale, -bound, bound, model)


def _contests(kernels: _Kernels, labels: NDArray, model: Any, request: Request) -> Floats:
    """(B, pairs of classes, m), positive for the later class. Other classes' rows are bound to 0."""
    weights = row_weights(model.class_weight, labels, request)
    costs = float(model.C) * (1 if weights is None else weights)
    values = []
    for earlier, later in combinations(range(request.class_count), 2):
        above, below = labels == later, labels == earlier
        values.append(_decisions(kernels, 2.0 * above - 1, -costs * below, costs * above, model))
    return np.stack(values, axis=1)


def _by_votes(contests: Floats, request: Request) -> Outputs:
    """scikit-learn's scores are the votes, with the summed decisions squeezed in to break ties."""
    votes = np.zeros((len(contests), contests.shape[2], request.class_count))
    margins = votes.copy()
    for at, (earlier, later) in enumerate(combinations(range(request.class_count), 2)):
        votes[..., later] += contests[:, at] >= 0
        votes[..., earlier] += contests[:, at] < 0
        margins[..., later] += contests[:, at]
        margins[..., earlier] -= contests[:, at]
    scores = votes + margins / (3 * (abs(margins) + 1))
    scores[np.isnan(contests).any(axis=(1, 2))] = np.nan
    return request.outputs(votes.argmax(axis=-1), scores)


def _standardises_target(model: Any) -> bool:
    return (
        type(model) is TransformedTargetRegressor
        and only_sets(model, "regressor", "transformer", "check_inverse")
        and type(model.transformer) is StandardScaler
        and only_sets(model.transformer)
    )


def solver(steps: list[Any]) -> Solver | None:
    scaled = _standardises_target(steps[0])
    model = steps[0].regressor if scaled else steps[0]
    if type(model) not in {SVC, SVR} or not only_sets(model, *_UNDERSTOOD) or not is_valid(model):
        return None
    if model.kernel not in {"rbf", "linear", "poly"} or model.tol > 1e-3:
        return None
    if not (is_positive(model.C) and plain_weights(model.class_weight)):
        return None

    def solve(features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        kernels = features.shared(_kernels, model.kernel, model.gamma, model.degree, model.coef0)
        runs = [labels[run] for run in pieces(len(labels), labels.shape[1], 64)]
        if request.classes is None:
            values = np.concatenate([_regression(kernels, run, model, scaled=scaled) for run in runs])
            return request.of_values(with_duplicates_tied(values, features))
        contests = np.concatenate([_contests(kernels, run, model, request) for run in runs])
        contests = with_duplicates_tied(contests, features)
        if request.class_count > 2:
            return _by_votes(contests, request)
        return request.outputs(contests[:, 0] >= 0, contests.mT)

    return Solver("shared kernel", solve, TOLERANCE)
