"""Ridge and logistic regression on sparse features, which are only ever multiplied."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier

from unfooled.learners.folds import FoldFeatures, Pair, Unsuited
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import Solver, indicators, row_weights
from unfooled.learners.solvers.linear import method_of
from unfooled.learners.solvers.methods import Method
from unfooled.learners.solvers.penalised import SPARSE_BLOCK, SPARSE_TOLERANCE, Centred, Errors, penalised_fit
from unfooled.stats.outputs import Floats, Outputs

TOLERANCE = 5e-3
"""scikit-learn's own solvers for sparse features are iterative too."""


def centred_columns(pair: Pair) -> tuple[Centred, Any]:
    """The training rows and the test rows."""
    columns = Centred.of(pair.train)
    if not np.isfinite(columns.squares).all():
        raise Unsuited
    return columns.in_single_precision(), pair.test


def _chances(values: Floats) -> Floats:
    return expit(values) if values.shape[1] == 1 else softmax(values, axis=1)


def _decisions(
    model: Any, penalty: float, features: FoldFeatures, labels: NDArray, request: Request
) -> Floats:
    """(B, W, m), with one line for two classes or a measurement."""
    columns, test = features.shared(centred_columns)
    count, logistic = request.class_count, type(model) is LogisticRegression
    lines = (indicators(labels, count) if count > 2 else labels[:, None]).astype(float)
    if count and not logistic:
        lines = 2 * lines - 1
    weights = row_weights(getattr(model, "class_weight", None), labels, request)
    weights = np.ones(labels.shape)[:, None] if weights is None else weights[:, None]
    means = (weights * lines).sum(axis=2) / weights.sum(axis=2)
    if logistic:
        level = logit(means) if count == 2 else np.log(means)
        curvature, scale = (means * (1 - means)).mean(axis=1), 1.0
    else:
        level, curvature, scale = means, np.ones(len(labels)), float(lines[0].std()) or 1.0

    def errors_of(problems: NDArray) -> Errors:
        own, weight = lines[problems], weights[problems]
        return lambda values: weight * ((_chances(values) if logistic else values) - own)

    tolerance = SPARSE_TOLERANCE * np.sqrt(labels.shape[1]) * scale
    coefficients, intercepts = penalised_fit(columns, errors_of, curvature, penalty, tolerance, level)
    return columns.values(coefficients, test) + intercepts[..., None]


def _solve(model: Any, method: Method, features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
    size = max(1, SPARSE_BLOCK // (request.class_count if request.class_count > 2 else 1))
    blocks = (labels[start : start + size] for start in range(0, len(labels), size))
    decisions = [_decisions(model, method.penalty, features, block, request) for block in blocks]
    return method.outputs(np.concatenate(decisions), request)


def solver(steps: list[Any]) -> Solver | None:
    [*before, model] = steps
    if before or type(model) not in (LogisticRegression, Ridge, RidgeClassifier):
        return None
    method = method_of(model)
    if method is None:
        return None
    tolerance = max(TOLERANCE, method.tolerance)
    return Solver(f"sparse {method.name} block solver", partial(_solve, model, method), tolerance)
