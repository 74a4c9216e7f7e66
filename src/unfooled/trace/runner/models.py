"""What a model takes, and how it was set."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

LIBRARIES = {"numpy", "sklearn", "imblearn", "xgboost", "lightgbm", "catboost", "statsmodels"}


def taken(model: Any, X: Any) -> Any:
    """The columns that a model takes, if it starts with a ColumnTransformer that drops the others."""
    first = getattr(model, "estimator", model)
    while getattr(first, "steps", None):
        first = first.steps[0][1]
    if not hasattr(first, "transformers") or not hasattr(X, "columns"):
        return X
    listed, kept = set(), set()
    for _, transformer, columns in first.transformers:
        columns = columns(X) if callable(columns) else columns
        if isinstance(columns, slice):
            return X
        columns = np.atleast_1d(columns)
        names = set(X.columns[columns] if columns.dtype.kind in "bi" else columns)
        listed |= names
        if transformer != "drop":
            kept |= names
    if first.remainder != "drop":
        kept |= set(X.columns) - listed
    return X.loc[:, X.columns.isin(kept)]


def has_own_code(model: Any) -> bool:
    """Whether any part of a model is a function or an estimator of the user's."""
    parts = [model, *(model.get_params().values() if hasattr(model, "get_params") else [])]
    codes = [part for part in parts if hasattr(part, "fit") or inspect.isroutine(part)]
    return any(str(getattr(part, "__module__", "")).partition(".")[0] not in LIBRARIES for part in codes)


def blanked(X: Any, width: int, columns: list[int], names: list[str]) -> Any:
    """A copy in which these columns hold one value, or `X` itself if it lacks them."""
    if hasattr(X, "columns") and any(names):
        return X.assign(**dict.fromkeys(names, 0)) if set(names) <= set(X.columns) else X
    if np.shape(X)[1:] != (width,):
        return X
    copy = X.copy()
    getattr(copy, "iloc", copy)[:, columns] = 0
    return copy


def stopped_on(model: Any, options: dict[str, Any]) -> Any:
    """The features on which a booster stopped early, if it did."""
    watched = options.get("eval_set")
    best = getattr(model, "best_iteration_", None) or isinstance(getattr(model, "best_score", None), float)
    if not watched or not best:
        return None
    last = watched[-1] if isinstance(watched, list) else watched
    return last[0] if isinstance(last, tuple) else None


def settings_of(model: Any) -> str:
    """The plain settings of an estimator, as text that is alike in two runs."""
    values = model.get_params() if hasattr(model, "get_params") else {}
    return repr({name: v for name, v in values.items() if isinstance(v, (str, int, float, np.number))})


def first_fold(model: Any, X: Any, y: Any, cv: Any, groups: Any) -> Any:
    """The rows that a cross-validation tests first; none if `cv` can be gone through only once."""
    from sklearn.base import is_classifier
    from sklearn.model_selection import check_cv

    if cv is None or isinstance(cv, (int, list)) or hasattr(cv, "split"):
        return next(iter(check_cv(cv, y, classifier=is_classifier(model)).split(X, y, groups)))[1]
    return []


def fold_scores(result: Any) -> Any:
    """The test scores in what `cross_val_score` or `cross_validate` returns; of several, the first."""
    if isinstance(result, dict):
        return next(values for name, values in result.items() if name.startswith("test_"))
    return result


def without_rows(table: Any, rows: list[int]) -> Any:
    kept = np.delete(np.arange(np.shape(table)[0]), rows)
    return table.iloc[kept] if hasattr(table, "iloc") else np.asarray(table)[kept]


def behind(step: Any, model: Any) -> Any:
    """A pipeline that fits a transformer or a sampler with the model, on the same rows."""
    if hasattr(step, "fit_resample"):
        from imblearn.pipeline import make_pipeline  # type: ignore[import-untyped]
    else:
        from sklearn.pipeline import make_pipeline
    return make_pipeline(step, model)
