"""A metric from its name: a vectorised one, any other of scikit-learn's, or the user's own."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.errors import UserError, suggestion
from unfooled.metrics.behaviour import Guesses
from unfooled.metrics.replay import Replayed
from unfooled.plan.decision import SIGNS, Direction
from unfooled.stats.metrics import METRICS, Metric
from unfooled.targets.contract import Target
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


def _users_scorer(name: str, target: Target) -> Callable:
    from sklearn.metrics import log_loss

    function, classes = load(name), len(target.names)
    if type(function).__module__ == "sklearn.metrics._scorer":
        return function
    if not callable(function):
        raise UserError(f"The metric `{name}` is no function. Name one that takes `(y_true, y_pred)`.")
    second = "".join(list(inspect.signature(function).parameters)[1:2])
    wants_chances = classes and ("score" in second or "prob" in second or function is log_loss)

    def scorer(replay: Any, rows: NDArray, truth: NDArray) -> float:
        if not wants_chances:
            return function(truth if classes else target.shown(truth), replay.predict(rows))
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


def _measured(formula: Replayed, guesses: Guesses, direction: Direction | None) -> Metric:
    positive = guesses.target.positive_code
    formula = guesses.with_labels(formula)
    sign = SIGNS[direction] if direction else guesses.sign(formula, positive)
    if sign is None:
        formula(guesses.sample(guesses.noisy[0], positive))  # a plain bug shows its traceback
        raise UserError(
            f"Is a higher or a lower `{formula.name}` better? Perfect predictions give it neither its highest"
            " value nor its lowest. Add `direction: higher` or `direction: lower` under `decision`."
        )
    in_cells = guesses.with_cells(formula, positive)
    return Metric(
        formula.name,
        in_cells,
        "any",
        guesses.needs(formula),
        best=None,
        one_sided=guesses.one_sided(formula),
        averages_over="pairs" if in_cells.in_cells else None,
        sign=sign,
        rewards_luck=True,
        vectorised=False,
    )


def find_metric(
    name: str | None,
    key: str,
    target: Target,
    *,
    direction: Direction | None = None,
    y: NDArray | None = None,
) -> Metric:
    """`key` is where the name was given, for messages.

    A metric of the user's own has its `direction` measured unless it is given, on labels like `y`.
    """
    name = name or target.default_metric
    built_in = METRICS | target.own_metrics
    if name in built_in:
        metric = built_in[name]
    elif ":" in name:
        formula = Replayed(name, _users_scorer(name, target), target.classes)
        metric = _measured(formula, Guesses(target, y), direction)
    else:
        formula = Replayed(name, _scikit_learns_scorer(name, key), target.classes)
        metric = _measured(formula, Guesses(target, y), "higher")
        if name in _FOR_REGRESSION:
            metric = replace(metric, task="regression", centre=_FOR_REGRESSION[name])
        else:
            metric = replace(metric, task="classes", best=1.0 if metric.compares_rows else None)
    if not target.suits(metric):
        kin = (other for other in (f"{name}_macro", f"{name}_ovr") if other in built_in)
        instead = next((other for other in kin if target.suits(built_in[other])), target.default_metric)
        raise UserError(f"`{key}`: `{name}` does not suit {target}. Use `{instead}`, for one.")
    if metric.one_sided and target.positive is None:
        raise UserError(f"`{name}` depends on which class is positive. Add `positive: LABEL` under `data`.")
    return metric
