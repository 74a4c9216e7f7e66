"""The Cox model for a block of label vectors. They share the columns, and each has its own risk sets."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from unfooled.learners.cox import CoxRegression, chance_of_event, cox_coefficients
from unfooled.learners.folds import FoldFeatures, Pair
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import Solver, pieces, with_duplicates_tied
from unfooled.learners.solvers.methods import is_positive
from unfooled.learners.solvers.penalised import SPARSE_BLOCK, SPARSE_TOLERANCE, Centred
from unfooled.learners.solvers.stacks import shared_basis
from unfooled.stats.outputs import Floats, Outputs
from unfooled.stats.survival import RiskSets, times

NAME = "Cox block solver"


def _columns(pair: Pair) -> tuple[Centred, Any]:
    """The training rows and the test rows: in principal coordinates, unless they are sparse."""
    if sparse.issparse(pair.train):
        return Centred.of(pair.train).in_single_precision(), pair.test
    basis = shared_basis(pair)
    squares = basis.squares[0, 1:]
    return Centred(basis.train[0, 1:].T, np.zeros(len(squares)), squares), basis.test[0, 1:].T


def _log_baseline(labels: Floats, fitted: Floats, horizon: float) -> Floats:
    sets = RiskSets(labels)
    return np.where(times(sets.y) <= horizon, sets.log_baseline(fitted), -np.inf).max(axis=1)


def _solve(alpha: float, features: FoldFeatures, labels: Floats, request: Request) -> Outputs:
    assert request.horizon is not None
    columns, test = features.shared(_columns)
    tolerance = SPARSE_TOLERANCE * np.sqrt(labels.shape[1]) if sparse.issparse(test) else 1e-5
    risks, baselines = [], []
    for piece in pieces(len(labels), 4 * labels.shape[1], SPARSE_BLOCK if sparse.issparse(test) else 16):
        coefficients = cox_coefficients(columns, labels[piece], alpha, tolerance)
        risks.append(columns.values(coefficients, test)[:, 0])
        if request.probabilities:
            baselines.append(
                _log_baseline(labels[piece], columns.values(coefficients)[:, 0], request.horizon)
            )
    found = np.concatenate(risks)
    found = found if sparse.issparse(test) else with_duplicates_tied(found, features)
    chances = chance_of_event(np.concatenate(baselines)[:, None] + found) if baselines else None
    return request.of_risks(found, chances)


def solver(steps: list[Any]) -> Solver | None:
    [*before, model] = steps
    if before or type(model) is not CoxRegression or not is_positive(model.alpha):
        return None
    return Solver(NAME, partial(_solve, model.alpha), tolerance=1e-3)
