"""Support vector machines: the kernel is worked out once, and scikit-learn fits each label vector to it."""

from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from unfooled.learners.folds import FoldFeatures, Pair, Unsuited, dense
from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request, read_outputs
from unfooled.learners.solvers.contract import Solver, with_duplicates_tied
from unfooled.stats.outputs import Outputs, joined

MOST_ROWS = 4_500
"""A kernel grows with the square of the training rows."""
TOLERANCE = 1e-2
"""libsvm stops at `tol`, 1e-3 by default, and rounding in the kernel can change where."""
_UNDERSTOOD = (
    *("C", "kernel", "gamma", "degree", "coef0", "epsilon", "class_weight"),
    *("tol", "shrinking", "cache_size", "random_state"),
)


def _kernels(pair: Pair, kernel: str, gamma: str | float, degree: int, coef0: float) -> Pair:
    if pair.train.shape[0] > MOST_ROWS or pair.test.shape[0] > 4 * MOST_ROWS:
        raise Unsuited
    train, test = map(np.ascontiguousarray, dense(pair))
    if isinstance(gamma, str):
        variance = train.var() if gamma == "scale" else 1.0
        gamma = 1 / (train.shape[1] * variance) if variance else 1.0
    settings = {"metric": kernel, "filter_params": True, "gamma": gamma, "degree": degree, "coef0": coef0}
    return Pair(pairwise_kernels(train, **settings), pairwise_kernels(test, train, **settings))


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
    if type(model) not in {SVC, SVR} or not only_sets(model, *_UNDERSTOOD):
        return None
    if model.kernel not in {"rbf", "linear", "poly"} or model.tol > 1e-3:
        return None
    template = clone(model).set_params(kernel="precomputed", gamma=1.0)

    def solve(features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        train, test = features.shared(_kernels, model.kernel, model.gamma, model.degree, model.coef0)
        targets = request.targets(labels)
        scaler = StandardScaler(with_mean=scaled, with_std=scaled)
        if request.classes is None:
            targets = scaler.fit_transform(targets.T).T
        with config_context(assume_finite=True):
            fits = (copy(template).fit(train, vector) for vector in targets)
            if request.class_count > 2:
                return joined([read_outputs(fitted, test, request) for fitted in fits], axis=0)
            weights, intercepts = np.zeros(labels.shape), np.empty((len(labels), 1))
            for index, fitted in enumerate(fits):
                weights[index, fitted.support_], intercepts[index] = fitted.dual_coef_[0], fitted.intercept_
        values = with_duplicates_tied(weights @ test.T + intercepts, features)
        if request.classes is None:
            return request.of_values(scaler.inverse_transform(values.T).T)
        return request.outputs(values >= 0, values[..., None])

    return Solver("shared kernel", solve, TOLERANCE, batched=False)
