"""Estimators on a time to event: what each is taught, and how its probabilities are read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_regressor

from unfooled.learners.libraries import library, steps_of
from unfooled.stats.outputs import Floats
from unfooled.stats.survival import log_rank_scores, structured

_REGRESSION_LIBRARIES = {"sklearn", "xgboost", "lightgbm", "catboost"}


def taught(estimator: Any, labels: Floats) -> NDArray:
    """A stock regressor knows nothing of censoring, so it learns the log-rank scores (Therneau et al. 1990).

    Any other estimator gets the structured array.
    """
    model = steps_of(estimator)[-1]
    if library(type(model)) not in _REGRESSION_LIBRARIES or not is_regressor(model):
        return structured(labels)
    if getattr(model, "objective", None) == "survival:cox":  # XGBoost codes censoring as we do
        return labels.copy()
    return log_rank_scores(labels)


def chances_by(model: Any, X: Any, horizon: float) -> Floats | None:
    """The probability of the event by the horizon, from a model that has one."""
    if hasattr(model, "predict_risk"):
        return np.asarray(model.predict_risk(X, horizon), dtype=float)
    if not hasattr(model, "predict_survival_function") or not getattr(model, "fit_baseline_model", True):
        return None
    curves = model.predict_survival_function(X)
    return np.array(
        [1 - curve(min(horizon, curve.x[-1])) if horizon >= curve.x[0] else 0.0 for curve in curves]
    )
