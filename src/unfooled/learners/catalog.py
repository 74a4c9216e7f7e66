"""The built-in models by name."""

import importlib

from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor

from unfooled.discovery import module_names
from unfooled.errors import UserError, suggestion
from unfooled.learners import models


def builtin_names() -> list[str]:
    return module_names(models.__name__)


def builtin(name: str, classification: bool, *, survival: bool = False) -> BaseEstimator:
    """The bare estimator that `name` stands for in this task. For survival a regressor will do."""
    name = "linear" if survival and name == "cox" else name
    if name not in builtin_names():
        raise UserError(
            f"There is no built-in model `{name}`. {suggestion(name, ['constant', *builtin_names()])}"
        )
    module = importlib.import_module(f"{models.__name__}.{name}")
    build = getattr(module, "classifier" if classification else "regressor", None)
    build = getattr(module, "survival", build) if survival else build
    if build is None:
        task = "classification" if classification else "survival" if survival else "regression"
        raise UserError(f"The model `{name}` does not suit {task}. Use `linear`, or set `data.task`.")
    return build()


def setting_name(estimator: BaseEstimator, name: str) -> str:
    """What `set_params` calls a setting: the regression `svm` keeps `C` under `regressor__C`."""
    wrapped = isinstance(estimator, TransformedTargetRegressor)
    return f"regressor__{name}" if wrapped and f"regressor__{name}" in estimator.get_params() else name
