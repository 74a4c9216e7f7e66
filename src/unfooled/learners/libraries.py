"""Which objects are scikit-learn's own, and which of those never look at the labels."""

from types import FunctionType
from typing import Any

import numpy as np
from sklearn import decomposition, impute, preprocessing
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import VarianceThreshold
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline

from unfooled.learners.cox import CoxRegression

_PLAIN = (type(None), str, int, float, slice, range, np.generic, np.dtype, np.random.RandomState)
_LABEL_FREE = {
    VarianceThreshold,
    decomposition.FactorAnalysis,
    decomposition.FastICA,
    decomposition.KernelPCA,
    decomposition.NMF,
    decomposition.PCA,
    decomposition.TruncatedSVD,
    impute.KNNImputer,
    impute.MissingIndicator,
    impute.SimpleImputer,
    preprocessing.Binarizer,
    preprocessing.FunctionTransformer,
    preprocessing.KBinsDiscretizer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.Normalizer,
    preprocessing.OneHotEncoder,
    preprocessing.OrdinalEncoder,
    preprocessing.PolynomialFeatures,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.SplineTransformer,
    preprocessing.StandardScaler,
}


def library(value: Any) -> str:
    return str(getattr(value, "__module__", "")).partition(".")[0]


def is_library_only(value: Any) -> bool:
    """Whether this is plain data or an exact class of scikit-learn's or ours, all the way down.

    A frozen estimator is not: it may have been fitted on the test rows.
    """
    if isinstance(value, _PLAIN):
        return True
    if isinstance(value, np.ndarray):
        return value.dtype != object or is_library_only(value.tolist())
    if isinstance(value, dict):
        return is_library_only(list(value.values()))
    if isinstance(value, list | tuple | set):
        return all(map(is_library_only, value))
    if callable(value) and vars(np).get(getattr(value, "__name__", "")) is value:
        return True
    if isinstance(value, type | FunctionType):
        return library(value) in {"sklearn", "numpy"} or value in (int, float, bool, str, object)
    if library(type(value)) == "pandas":
        return hasattr(value, "to_numpy") and is_library_only(value.to_numpy())
    if type(value) is CoxRegression:
        return is_library_only(value.get_params())
    if library(type(value)) != "sklearn" or isinstance(value, FrozenEstimator):
        return False
    return is_library_only(value.get_params(deep=False) if isinstance(value, BaseEstimator) else vars(value))


def steps_of(estimator: Any) -> list[Any]:
    """The steps that really run, with nested stock pipelines laid end to end."""
    if type(estimator) is Pipeline:
        return [inner for _, step in estimator.steps for inner in steps_of(step)]
    return [] if estimator is None or isinstance(estimator, str) else [estimator]


def is_label_free(step: Any) -> bool:
    """Whether this is a stock transformer whose result cannot depend on the labels."""
    if type(step) is ColumnTransformer:
        parts = [*(part for _, part, _ in step.transformers), step.remainder]
    elif type(step) is FeatureUnion:
        parts = [part for _, part in step.transformer_list]
    else:
        return type(step) in _LABEL_FREE and is_library_only(step)
    return is_library_only(step) and all(is_label_free(inner) for part in parts for inner in steps_of(part))


def only_sets(estimator: BaseEstimator, *understood: str) -> bool:
    """Whether a stock estimator's other settings are its defaults, so that a new setting is really run."""
    defaults = type(estimator)().get_params(deep=False)
    return all(
        name in understood or (type(value) is type(defaults[name]) and value == defaults[name])
        for name, value in estimator.get_params(deep=False).items()
    )
