"""Labels and column names that a library would refuse.

XGBoost takes only the labels 0, 1, ..., scikit-learn takes no fractions as classes, and both XGBoost and
LightGBM refuse some column names.
"""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.compose import ColumnTransformer

from unfooled.learners.libraries import library

_REFUSED = {"xgboost": r"\[\]<", "lightgbm": r'\[\]{}":,\s'}
_BLIND_TO_NAMES = {"sklearn", "imblearn", "numpy", *_REFUSED}


def _translator() -> type:
    """A class made in a function is pickled whole, so a saved model loads without unfooled."""

    class Translator:
        """A fitted `model` that takes the table's own column names and predicts its own labels."""

        def __init__(self, model: Any, columns: dict[str, str], classes: NDArray | None) -> None:
            self.model = model
            self.columns = columns
            self.classes = classes

        def _renamed(self, X: Any) -> Any:
            return X.rename(columns=self.columns) if self.columns else X

        def predict(self, X: Any) -> NDArray:
            predicted = self.model.predict(self._renamed(X))
            return predicted if self.classes is None else self.classes[np.asarray(predicted, dtype=int)]

        @property
        def classes_(self) -> NDArray:
            return self.model.classes_ if self.classes is None else self.classes

        def __getattr__(self, name: str) -> Any:
            if name not in ("predict_proba", "decision_function"):
                raise AttributeError(f"There is no `{name}` here. The fitted estimator is under `model`.")
            method = getattr(self.model, name)
            return lambda X: method(self._renamed(X))

    return Translator


_Translator = _translator()


def _makers(part: Any) -> set[str]:
    return {library(kind) for kind in type(part).__mro__}


def _safe_names(parts: list[Any], X: Any) -> dict[str, str]:
    """New names for the columns that would be refused, unless some step may look columns up by name."""
    refused = "".join(_REFUSED.get(maker, "") for part in parts for maker in _makers(part))
    by_name = any(
        isinstance(part, ColumnTransformer) or library(part) not in _BLIND_TO_NAMES for part in parts
    )
    if not refused or by_name or not isinstance(X, pd.DataFrame):
        return {}
    pattern = re.compile(f"[{refused}]")
    odd = [name for name in X.columns if isinstance(name, str) and pattern.search(name)]
    return {name: pattern.sub(lambda found: f"%{ord(found[0]):02X}", name) for name in odd}


def has_fractions(classes: NDArray | None) -> bool:
    return classes is not None and classes.dtype.kind == "f" and bool((classes % 1).any())


def fit_translating(model: Any, X: Any, y: NDArray, classes: NDArray | None = None) -> Any:
    """Fit `model` and return it, behind a translator if it cannot take `X` and `y` as they are."""
    settings = model.get_params().values() if hasattr(model, "get_params") else []
    parts = [part for part in [model, *settings] if hasattr(part, "fit") or callable(part)]
    columns, hidden = _safe_names(parts, X), None
    if has_fractions(classes) or any("xgboost" in _makers(part) and is_classifier(part) for part in parts):
        seen, coded = np.unique(y, return_inverse=True)
        if y.dtype.kind not in "iu" or (coded != y).any():
            hidden, y = seen, coded
    model.fit(X.rename(columns=columns) if columns else X, y)
    return _Translator(model, columns, hidden) if columns or hidden is not None else model
