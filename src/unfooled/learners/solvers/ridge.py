"""Ridge and ordinary least squares. In principal coordinates each coefficient is one division."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LinearRegression, Ridge, RidgeClassifier

from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import indicators, pieces, row_weights
from unfooled.learners.solvers.descent import conjugate_gradients
from unfooled.learners.solvers.masked import Masked
from unfooled.learners.solvers.methods import Coordinates, Method, is_positive, plain_weights, rotation_free
from unfooled.learners.solvers.stacks import Basis, all_but_intercept, times
from unfooled.stats.outputs import Floats


def _targets(labels: NDArray, request: Request) -> Floats:
    """(B, W, n): a regression's values, or -1 and 1 for each class against the rest."""
    if request.classes is None:
        return labels[:, None, :]
    members = labels[:, None, :] if request.class_count == 2 else indicators(labels, request.class_count)
    targets = members.astype(np.float64)
    targets *= 2
    targets -= 1
    return targets


def _ridge(model: Any, basis: Coordinates, labels: NDArray, request: Request) -> Floats:
    penalty = model.alpha * all_but_intercept(basis.squares)
    weights = row_weights(getattr(model, "class_weight", None), labels, request)
    if isinstance(basis, Masked) and weights is None and basis.products is not None:
        return basis.predicted(_direct(basis, basis.products, labels, model.alpha, request))
    coefficients = []
    for piece in pieces(len(labels), labels.shape[1], 16):
        part = basis.part(piece)
        weight = None if weights is None else weights[piece]
        if isinstance(part, Masked):
            placed, weight = part.placed(labels[piece], weight)
            coefficients.append(_masked(part, _targets(placed, request), weight[:, None], model.alpha))
        elif weight is None:
            sums = part.sums(_targets(labels[piece], request))
            coefficients.append(sums / (part.squares + penalty)[:, None])
        else:
            coefficients.append(_weighted(part, _targets(labels[piece], request), weight, penalty))
    return basis.predicted(np.concatenate(coefficients))


def _direct(basis: Masked, products: Floats, labels: NDArray, alpha: float, request: Request) -> Floats:
    """Each fold's own normal equations, in the columns themselves."""
    axes = basis.whole.axes[None]
    placed, mask = basis.placed(labels, None)
    moments = times(basis.sums(_targets(placed, request) * mask[:, None]), axes)
    penalised = products + alpha * basis.variances * np.eye(products.shape[1])
    return times(np.linalg.solve(penalised, moments.mT).mT, axes.mT)


def _masked(basis: Masked, targets: Floats, weights: Floats, alpha: float) -> Floats:
    """The normal equations are nearly diagonal, so a few steps solve them."""
    diagonal = weights.mean(axis=-1, keepdims=True) * basis.squares + alpha * all_but_intercept(basis.squares)
    scales = diagonal**-0.5

    def apply(point: Floats) -> Floats:
        coefficients = scales * point
        loss = basis.sums(weights * basis.values(coefficients))
        return scales * (loss + alpha * basis.penalised(coefficients))

    return scales * conjugate_gradients(apply, scales * basis.sums(weights * targets))


def _weighted(basis: Basis, targets: Floats, weights: Floats, penalty: Floats) -> Floats:
    """Class weights move with the labels, so each vector has normal equations of its own."""
    trains = np.broadcast_to(basis.train, (len(weights), *basis.train.shape[1:]))
    scaled = (train * np.sqrt(weight) for train, weight in zip(trains, weights, strict=True))
    moments = basis.sums(targets * weights[:, None])
    grams = (train @ train.T + np.diag(penalty) for train in scaled)
    return np.stack([np.linalg.solve(gram, moment.T).T for gram, moment in zip(grams, moments, strict=True)])


def _least_squares(model: Any, basis: Coordinates, labels: NDArray, request: Request) -> Floats:
    """The shortest solution. scikit-learn's versions cut the rank differently, so near calls are declined."""
    squares = basis.squares
    coefficients = basis.sums(_targets(labels, request)) / np.where(squares, squares, 1)[:, None]
    faint = squares[:, 1:] < (2 * model.tol) ** 2 * squares[:, 1:].max(axis=1, keepdims=True)
    doubtful = (faint & (squares[:, 1:] > 0)).any(axis=1)
    return np.where(doubtful[:, None, None], np.nan, basis.predicted(coefficients))


def method(model: Any) -> Method | None:
    if type(model) is LinearRegression and only_sets(model, "copy_X", "n_jobs"):
        return rotation_free("least-squares", partial(_least_squares, model))
    if (
        type(model) in {Ridge, RidgeClassifier}
        and only_sets(model, "alpha", "class_weight", "copy_X", "solver", "random_state", "tol", "max_iter")
        and model.solver in {"auto", "cholesky", "svd"}
        and is_positive(model.alpha)
        and plain_weights(getattr(model, "class_weight", None))
    ):
        return rotation_free("ridge", partial(_ridge, model), penalty=model.alpha)
    return None
