"""Binary and multinomial logistic regression with an L2 penalty, run to convergence.

Each problem is rescaled by its Hessian at the intercept-only model. That Hessian is diagonal in principal
coordinates, and shuffled labels leave the solution near it, so a few steps suffice. On a wide table the
estimator's default `tol` stops far from there, and its own steps are followed instead.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import helmert
from sklearn.linear_model import LogisticRegression

from unfooled.learners.folds import FoldFeatures, Pair, dense
from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import indicators, pieces, row_weights
from unfooled.learners.solvers.descent import minimise
from unfooled.learners.solvers.early_stop import follow
from unfooled.learners.solvers.methods import Coordinates, Method, is_positive, plain_weights, rotation_free
from unfooled.learners.solvers.stacks import all_but_intercept
from unfooled.learners.solvers.wide import Spanned, spanned
from unfooled.stats.outputs import Bools, Floats, Ints

TOLERANCE = 1e-3
CONVERGED = 1e-8
STOPPED_EARLY = 5e-2
"""The tolerance where `tol` is above `CONVERGED`. On wide or unscaled tables such a fit stops further off."""
LAST_STEP, ROUGH_LAST_STEP = 1e-5, 1e-3
"""The root mean square change of the decision values at which a fit ends: converged, or stopped early."""
ROWS_A_COLUMN = 4
"""With fewer, a table is wide."""
_UNDERSTOOD = (
    *("C", "alpha", "penalty", "l1_ratio", "class_weight"),
    *("solver", "tol", "max_iter", "random_state", "n_jobs"),
)


def _binary_errors(values: Floats, signs: NDArray, weighted_signs: Floats) -> Floats:
    """Weighted probability less label, in place. Single precision is ample here, and several times faster."""
    odds = values.astype(np.float32)
    odds *= signs
    with np.errstate(over="ignore"):
        np.exp(odds, out=odds)
    odds += 1
    values[:] = odds
    return np.divide(weighted_signs, values, out=values)


def _multinomial_errors(values: Floats, members: NDArray, weights: Floats) -> Floats:
    values -= values.max(axis=1, keepdims=True)
    values[:] = np.exp(values.astype(np.float32))
    values /= values.sum(axis=1, keepdims=True)
    values -= members
    return np.multiply(values, weights, out=values)


def _at_the_priors(priors: Floats) -> tuple[Floats, Floats, Floats]:
    """The intercepts (B, W), and the axes (B, W, K - 1) and curvatures (B, K - 1) of the loss there."""
    count, classes = priors.shape
    if classes == 2:
        return np.diff(np.log(priors)), np.ones((count, 1, 1)), priors.prod(axis=1, keepdims=True)
    contrasts = helmert(classes)  # adding a constant to every class changes nothing, so that axis is dropped
    hessian = priors[:, :, None] * (np.eye(classes) - priors[:, None, :])
    curvatures, axes = np.linalg.eigh(contrasts @ hessian @ contrasts.T)
    return np.log(priors), contrasts.T @ axes, curvatures


def _coefficients(
    basis: Coordinates,
    labels: NDArray,
    weights: Floats | None,
    classes: int,
    strength: float,
    last_step: float,
) -> Floats:
    """(B, W, 1 + r)."""
    labels, weights = basis.placed(labels, weights)
    count, rows = labels.shape
    weights = weights[:, None]
    penalty = strength * all_but_intercept(basis.squares)
    members = indicators(labels, classes)
    masses = np.stack([(weights[:, 0] * members[:, code]).sum(axis=1) for code in range(classes)], axis=1)
    total = masses.sum(axis=1, keepdims=True)
    priors = masses / total
    intercepts, axes, curvatures = _at_the_priors(priors)
    if classes == 2:
        first_errors = priors[:, 1:, None] - members[:, 1:]
        targets: NDArray = 2 * labels[:, None].astype(np.float32) - 1
        factors = -weights * targets
    else:
        first_errors = priors[..., None] - members
        targets = members
        factors = weights
    first_errors *= weights
    errors = _binary_errors if classes == 2 else _multinomial_errors
    hessian = (curvatures * total / rows)[..., None] * basis.squares[:, None] + penalty
    size = hessian[:, :, 0].mean(axis=1)[:, None, None]
    scales = np.sqrt(size / hessian)
    origin = np.zeros((*intercepts.shape, len(penalty)))
    origin[..., 0] = intercepts

    def unscaled(point: Floats, vectors: Ints) -> Floats:
        moves = point.reshape(len(point), classes - 1, -1) * scales[vectors]
        return origin[vectors] + (moves if classes == 2 else axes[vectors] @ moves)

    def scaled(slope: Floats, vectors: Ints) -> Floats:
        along = slope if classes == 2 else axes[vectors].mT @ slope
        return (along * scales[vectors] / size[vectors]).reshape(len(slope), -1)

    def gradient_of(vectors: Ints) -> Callable[[Floats], Floats]:
        some = slice(None) if len(vectors) == count else vectors
        part, known = basis.part(some), (targets[some], factors[some])

        def gradient(point: Floats) -> Floats:
            coefficients = unscaled(point, vectors)
            loss = part.sums(errors(part.values(coefficients), *known))
            return scaled(loss + strength * part.penalised(coefficients), vectors)

        return gradient

    everyone = np.arange(count)
    slope = scaled(basis.sums(first_errors), everyone)
    return unscaled(minimise(gradient_of, slope, last_step), everyone)


def _decide(model: Any, strength: float, basis: Coordinates, labels: NDArray, request: Request) -> Floats:
    classes = request.class_count
    last_step = LAST_STEP if model.tol <= CONVERGED else ROUGH_LAST_STEP
    coefficients = []
    for piece in pieces(len(labels), (labels.shape[1] + 4 * basis.squares.shape[1]) * (classes - 1), 32):
        weights = row_weights(model.class_weight, labels[piece], request)
        coefficients.append(
            _coefficients(basis.part(piece), labels[piece], weights, classes, strength, last_step)
        )
    return basis.predicted(np.concatenate(coefficients))


def _stopped_early(
    model: Any, strength: float, wide: Spanned, labels: NDArray, vectors: Ints, request: Request
) -> Floats:
    """(B, W, 1 + r): where scikit-learn's `lbfgs` stops, for these of the label vectors."""
    classes, labels = request.class_count, labels[vectors]
    members = indicators(labels, classes) if classes > 2 else labels[:, None] > 0
    weights = row_weights(model.class_weight, labels, request)
    weights = np.ones(labels.shape) if weights is None else weights
    totals, lines = weights.sum(axis=1), members.shape[1]

    def objective(points: Floats, at: Ints) -> tuple[Floats, Floats]:
        basis, coefficients = wide.basis.part(vectors[at]), points.reshape(len(at), lines, -1)
        values = basis.values(coefficients)
        top = np.maximum(values, 0) if classes == 2 else values.max(axis=1, keepdims=True)
        odds = np.exp(values - top)
        all_odds = odds + np.exp(-top) if classes == 2 else odds.sum(axis=1, keepdims=True)
        losses = (np.log(all_odds) + top)[:, 0] - (members[at] * values).sum(axis=1)
        pull = strength * basis.penalised(coefficients).reshape(points.shape)
        slopes = basis.sums((odds / all_odds - members[at]) * weights[at, None]).reshape(points.shape)
        value = np.vecdot(losses, weights[at]) + np.vecdot(pull, points) / 2
        return value / totals[at], (slopes + pull) / totals[at, None]

    def is_flat(slopes: Floats, at: Ints) -> Bools:
        return wide.is_flat(slopes.reshape(len(at), lines, -1), vectors[at], model.tol)

    shape = (len(labels), lines * wide.basis.squares.shape[1])
    return follow(objective, is_flat, shape, model.max_iter).reshape(len(labels), lines, -1)


def _decide_wide(model: Any, strength: float, wide: Spanned, labels: NDArray, request: Request) -> Floats:
    runs = pieces(len(labels), 4 * labels.shape[1] * (request.class_count - 1), 32)
    vectors = np.arange(len(labels))
    found = [_stopped_early(model, strength, wide, labels, vectors[run], request) for run in runs]
    return wide.basis.predicted(np.concatenate(found))


def _following_lbfgs(
    converging: Method, decide_wide: Callable[[Spanned, NDArray, Request], Floats]
) -> Method:
    def on_features(features: FoldFeatures, labels: NDArray, request: Request) -> Floats:
        rows, columns = features.shared(_shape)
        if rows < ROWS_A_COLUMN * columns and (wide := spanned(features)):
            return decide_wide(wide, labels, request)
        return converging.on_features(features, labels, request)

    return replace(converging, on_features=on_features, on_spanned=decide_wide)


def _shape(pair: Pair) -> tuple[int, int]:
    return dense(pair).train.shape


def _strength(model: Any) -> float | None:
    """The L2 penalty's, which scikit-learn spells `1 / C` before version 1.10 and `alpha` from then on."""
    settings = model.get_params()
    if settings.get("penalty", "l2") not in {"l2", "deprecated"} or model.l1_ratio:
        return None
    alpha, C = settings.get("alpha", 1.0), settings.get("C", "deprecated")
    if C == "deprecated":
        return alpha if is_positive(alpha) else None
    return 1 / C if is_positive(C) and alpha == 1 else None


def method(model: Any) -> Method | None:
    """A looser `tol` or a lower `max_iter` than the default asks for an early stop, which is really run."""
    if (
        type(model) is LogisticRegression
        and only_sets(model, *_UNDERSTOOD)
        and (strength := _strength(model))
        and model.solver in {"auto", "lbfgs", "newton-cg", "newton-cholesky"}
        and plain_weights(model.class_weight)
        and model.tol <= 1e-4
        and model.max_iter >= 100
    ):
        decide = partial(_decide, model, strength)
        tolerance = TOLERANCE if model.tol <= CONVERGED else STOPPED_EARLY
        found = rotation_free(
            "logistic", decide, penalty=strength, has_probabilities=True, tolerance=tolerance
        )
        if model.tol > CONVERGED and model.solver in {"auto", "lbfgs"}:
            return _following_lbfgs(found, partial(_decide_wide, model, strength))
        return found
    return None
