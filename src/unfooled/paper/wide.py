"""Permuting a few columns of a wide table without copying the rest, for linear models and kNN.

Both see a row only through its products with some fixed lines, and a permuted column changes those products
by its own part. So a copy of the fitted model is given the products in place of the row.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import (
    ElasticNet,
    Lasso,
    LinearRegression,
    LogisticRegression,
    Ridge,
    RidgeClassifier,
)
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from unfooled.learners.preprocessing import is_preprocessed
from unfooled.paper.importance import MOST_FEATURES, Variant
from unfooled.paper.terms import terms_after
from unfooled.stats.outputs import Floats, Ints

_LINEAR = {
    *(LogisticRegression, RidgeClassifier, LinearDiscriminantAnalysis),
    *(LinearRegression, Ridge, Lasso, ElasticNet),
}
_NEIGHBOURS = {KNeighborsClassifier, KNeighborsRegressor}


class Narrow(NamedTuple):
    """A model that predicts as the fitted one does, from far fewer numbers a row."""

    model: Any
    inputs: Callable[[Ints, Sequence[Variant]], Floats]
    """(some rows' places in X, variants of them) -> the model's input for each variant, end to end."""


def _on_products(model: Any) -> tuple[Any, Floats] | None:
    """The model's stand-in, and the lines (lines, columns)."""
    if type(model) in _LINEAR:
        lines, narrow = np.atleast_2d(model.coef_), copy(model)
        narrow.coef_ = np.eye(len(lines)).reshape(*model.coef_.shape[:-1], -1)
        narrow.n_features_in_ = len(lines)
        return narrow, lines
    if type(model) in _NEIGHBOURS and model.effective_metric_ == "euclidean":
        rows = model.n_samples_fit_
        if rows < model.n_features_in_ and not model.effective_metric_params_:
            y = model.classes_[model._y] if hasattr(model, "classes_") else model._y
            narrow = clone(model).set_params(metric="precomputed", algorithm="brute")
            return narrow.fit(np.zeros((rows, rows)), y), model._fit_X
    return None


def narrow_form(fitted: Any, X: pd.DataFrame) -> Narrow | None:
    """None unless the table is wide, and the model is one of those behind unfooled's own preprocessing."""
    found = _on_products(fitted[-1]) if X.shape[1] > MOST_FEATURES and is_preprocessed(fitted) else None
    if found is None:
        return None
    model, lines = found
    values = fitted[0].transform(X.copy())
    columns_of = defaultdict(list)
    for at, term in enumerate(terms_after(fitted[0], list(X.columns))):
        columns_of[term.feature].append(at)
    products, norms, line_norms = values @ lines.T, np.vecdot(values, values), np.vecdot(lines, lines)

    def inputs_of(rows: Ints, group: list[str], order: Ints) -> Floats:
        columns = np.array([at for name in group for at in columns_of[name]], dtype=int)
        part = values[np.ix_(rows, columns)]
        own = part @ lines[:, columns].T
        moved = products[rows] + (own[order] - own)
        if type(model) in _LINEAR:
            return moved
        lengths = np.vecdot(part, part)
        squares = (norms[rows] + (lengths[order] - lengths))[:, None] + line_norms - 2 * moved
        return np.sqrt(np.maximum(squares, 0))

    return Narrow(model, lambda rows, variants: np.concatenate([inputs_of(rows, *each) for each in variants]))
