"""The linear models, alone or after univariate selection."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier

from unfooled.learners.folds import FoldFeatures
from unfooled.learners.refits import Request
from unfooled.learners.solvers import lda, logistic, ridge, selection
from unfooled.learners.solvers.contract import Solver, with_duplicates_tied
from unfooled.learners.solvers.imputing import standardises
from unfooled.learners.solvers.methods import Method
from unfooled.stats.outputs import Floats, Outputs


def method_of(model: Any) -> Method | None:
    return ridge.method(model) or logistic.method(model) or lda.method(model)


def _ties_restored(decisions: Floats, columns: Floats) -> Floats:
    """Test rows that agree on the chosen columns (B, p, m) get one decision value, whatever the rounding."""
    first = decisions[:, 0]
    gaps = np.diff(np.sort(first, axis=1), axis=1)
    near = (gaps > 0) & (gaps < 1e-12 * abs(first).max(axis=1, keepdims=True))
    for index in np.flatnonzero(near.any(axis=1) | (decisions.shape[1] > 1) & (gaps == 0).any(axis=1)):
        _, firsts, copies = np.unique(columns[index], axis=1, return_index=True, return_inverse=True)
        decisions[index] = decisions[index][:, firsts[copies.ravel()]]
    return decisions


def solver(steps: list[Any]) -> Solver | None:
    *before, model = steps
    method = method_of(model)
    if method is None:
        return None

    def alone(features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        decisions = method.on_features(features, labels, request)
        return method.outputs(with_duplicates_tied(decisions, features), request)

    def after_selection(features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        parts = []
        for run, chosen, sound in selection.selected(before[0], features, labels, request):
            stack = chosen.standardised() if len(before) > 1 else chosen
            decisions = _ties_restored(method.on_stack(stack, labels[run], request), stack.test)
            decisions[~sound] = np.nan
            parts.append(decisions)
        return method.outputs(np.concatenate(parts), request)

    if not before:
        return Solver(f"{method.name} block solver", alone, method.tolerance)
    selects = selection.understood(before[0], classification=is_classifier(model))
    if selects and all(map(standardises, before[1:])):
        return Solver(f"selection and {method.name} block solver", after_selection, method.tolerance)
    return None
