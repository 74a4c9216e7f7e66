"""The imputing, encoding and scaling that go in front of built-in models and class paths."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from unfooled.stats.outputs import Floats

MOST_LEVELS = 32
"""Indicator columns for one text column. The rarest levels share the last."""
_FRONT = "impute_encode_scale"


def _front(text: Any, *, gaps: bool = True) -> BaseEstimator:
    steps = [("impute", SimpleImputer(keep_empty_features=True)), ("scale", StandardScaler(copy=False))]
    numbers = Pipeline(steps if gaps else steps[1:])
    encoder = OneHotEncoder(handle_unknown="ignore", max_categories=MOST_LEVELS, sparse_output=False)
    # The numbers are the remainder, because scikit-learn looks up named columns in quadratic time.
    return ColumnTransformer([("text", encoder, text)], remainder=numbers) if text else numbers


def with_preprocessing(estimator: BaseEstimator) -> Pipeline:
    """Numbers are imputed and standardised. Text becomes indicators, unscaled so rare levels stay small."""
    front = _front(make_column_selector(dtype_exclude="number"))
    return Pipeline([(_FRONT, front), ("model", estimator)])


def is_preprocessed(estimator: Any) -> bool:
    return type(estimator) is Pipeline and list(estimator.named_steps) == [_FRONT, "model"]


def cap_neighbours(estimator: Any, rows: int) -> Any:
    """Behind this preprocessing, kNN asks for no more neighbours than there are training rows."""
    if is_preprocessed(estimator) and type(estimator["model"]) in (KNeighborsClassifier, KNeighborsRegressor):
        wanted = estimator["model"].n_neighbors
        if isinstance(wanted, int) and wanted > rows:
            return clone(estimator).set_params(model__n_neighbors=rows)
    return estimator


def on_arrays(estimators: list[Pipeline], X: pd.DataFrame) -> tuple[list[Pipeline], Floats]:
    """The same models, for the same table as one array with text as sorted codes.

    scikit-learn inspects a DataFrame column by column at every fit, which on a wide table costs far more
    than the fit.
    """
    is_text = np.array([dtype.kind not in "fiu" for dtype in X.dtypes])
    values = np.empty(X.shape)
    values[:, ~is_text] = X.loc[:, ~is_text].to_numpy(dtype=float, na_value=np.nan)
    text = np.flatnonzero(is_text).tolist()
    for position in text:
        codes = pd.factorize(X.iloc[:, position], sort=True)[0]
        values[:, position] = np.where(codes < 0, np.nan, codes)
    front = _front(text, gaps=bool(np.isnan(values).any()))
    return [Pipeline([(_FRONT, front), each.steps[-1]]) for each in estimators], values
