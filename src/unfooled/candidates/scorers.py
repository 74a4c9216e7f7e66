"""A metric from its name: a vectorised one, any other of scikit-learn's, or the user's own."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.candidates.behaviour import Trial
from unfooled.candidates.replay import Replayed
from unfooled.errors import UserError, suggestion
from unfooled.plan.decision import SIGNS, Direction, default_metric
from unfooled.stats.metrics import METRICS, Metric
from unfooled.stats.outputs import Floats
from unfooled.usercode import load

_COMMON_NAMES = {
    "auc": "roc_auc",
    "mse": "neg_mean_squared_error",
    "rmse": "neg_root_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "sensitivity": "recall",
    "mcc": "matthews_corrcoef",
}
_FOR_REGRESSION: dict[str, Callable | None] = {
    "d2_absolute_error_score": np.median,
    "neg_max_error": None,
    "neg_mean_absolute_percentage_error": None,
    "neg_mean_gamma_deviance": np.mean,
    "neg_mean_poisson_deviance": np.mean,
    "neg_mean_squared_log_error": None,
    "neg_median_absolute_error": None,
    "neg_root_mean_squared_log_error": None,
}
"""scikit-learn's other scorers for regression, each with its `Metric.centre`."""


def _users_scorer(name: str, classes: int) -> Callable:
    from sklearn.metrics import log_loss

    function = load(name)
    if type(function).__module__ == "sklearn.metrics._scorer":
        return function
    if not callable(function):
        raise UserError(f"The metric `{name}` is no function. Name one that takes `(y_true, y_pred)`.")
    second = "".join(list(inspect.signature(function).parameters)[1:2])
    wants_chances = classes and ("score" in second or "prob" in second or function is log_loss)

    def scorer(replay: Any, rows: NDArray, truth: NDArray) -> float:
        if not wants_chances:
            return function(truth, replay.predict(rows))
        chances = replay.predict_proba(rows)
        return function(truth, chances[:, replay.positive] if classes == 2 else chances)

    return scorer


def _scikit_learns_scorer(name: str, key: str) -> Callable:
    from sklearn.metrics import get_scorer, get_scorer_names

    if name not in get_scorer_names():
        guess = _COMMON_NAMES.get(name.lower(), name)
        raise UserError(
            f"`{key}` is `{name}`, which is no scorer's name. {suggestion(guess, get_scorer_names())}"
        )
    return get_scorer(name)


def _measured(formula: Replayed, trial: Trial, positive: int, direction: Direction | None) -> Metric:
    formula = trial.with_labels(formula)
    sign = SIGNS[direction] if direction else trial.sign(formula, positive)
    if sign is None:
        formula(trial.sample(trial.noisy[0], positive))  # a plain bug shows its traceback
        raise UserError(
            f"Is a higher or a lower `{formula.name}` better? Perfect predictions give it neither its highest"
            " value nor its lowest. Add `direction: higher` or `direction: lower` under `decision`."
        )
    in_cells = trial.with_cells(formula, positive)
    return Metric(
        formula.name,
        in_cells,
        "any",
        trial.needs(formula),
        best=None,
        one_sided=trial.one_sided(formula),
        rests_on="pairs" if in_cells.in_cells else None,
        sign=sign,
    )


def find_metric(
    name: str | None,
    key: str,
    classes: NDArray | None,
    positive: int | None,
    *,
    direction: Direction | None = None,
    values: Floats | None = None,
) -> Metric:
    """`key` is where the name was given, for messages. `positive` is None when it is not known.

    A metric of the user's own has its `direction` measured unless it is given, in a regression on labels
    like `values`.
    """
    count = 0 if classes is None else len(classes)
    name = name or default_metric(count)
    trial, code = Trial.of(count, values), 1 if positive is None else positive
    if name in METRICS:
        metric = METRICS[name]
    elif ":" in name:
        metric = _measured(Replayed(name, _users_scorer(name, count), classes), trial, code, direction)
    else:
        metric = _measured(Replayed(name, _scikit_learns_scorer(name, key), classes), trial, code, "higher")
        if name in _FOR_REGRESSION:
            metric = replace(metric, task="regression", centre=_FOR_REGRESSION[name])
        else:
            metric = replace(metric, task="classes", best=1.0 if metric.rests_on == "pairs" else None)
    suits = {"any": True, "regression": count == 0, "classes": count > 0, "binary": count == 2}
    if not suits[metric.task]:
        task = f"{count} classes" if count else "a regression"
        kin = [other for other in (f"{name}_macro", f"{name}_ovr") if count and other in METRICS]
        raise UserError(
            f"`{key}`: `{name}` does not suit {task}. Use `{[*kin, default_metric(count)][0]}`, for one."
        )
    if metric.one_sided and positive is None:
        raise UserError(f"`{name}` depends on which class is positive. Add `positive: LABEL` under `data`.")
    return metric
