"""XGBoost and LightGBM, as recipes for the boosting grower.

Handing either library its own binned data saves a tenth of a fit, since nearly all of it is growing trees.
"""

import sys
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from numpy.typing import NDArray
from scipy.special import expit

from unfooled.learners.folds import FoldFeatures
from unfooled.learners.refits import Request
from unfooled.learners.solvers.boosting import MOST_BINS, NAME, Recipe, boosted, outputs
from unfooled.learners.solvers.contract import IN_DISTRIBUTION, Solver
from unfooled.stats.outputs import Outputs

_IDLE = {"n_jobs", "verbose", "verbosity", "importance_type", "eval_metric", "metric", "validate_parameters"}
"""Settings that change no prediction."""
_XGBOOST = {
    "n_estimators": 100,
    "learning_rate": 0.3,
    "max_depth": 6,
    "min_child_weight": 1,
    "gamma": 0,
    "reg_lambda": 1,
    "max_bin": 256,
    "subsample": 1,
    "colsample_bytree": 1,
    "scale_pos_weight": 1,
    "random_state": 0,
}
_LIGHTGBM = {
    "n_estimators": 100,
    "learning_rate": 0.1,
    "max_depth": -1,
    "num_leaves": 31,
    "min_child_samples": 20,
    "min_child_weight": 1e-3,
    "min_split_gain": 0,
    "reg_lambda": 0,
    "max_bin": 255,
    "subsample": 1,
    "subsample_freq": 0,
    "colsample_bytree": 1,
    "random_state": 0,
}


def _numbers(model: Any, defaults: dict[str, Any], **choices: tuple) -> dict[str, Any] | None:
    """The settings in `defaults`, if each of the others is among its `choices` or is left alone."""
    untouched, numbers = type(model)().get_params(), dict(defaults)
    for name, value in model.get_params().items():
        if name in _IDLE or value is None or value is untouched.get(name):
            continue
        if name in defaults and isinstance(value, Real):
            numbers[name] = value
        elif not isinstance(value, str | Real) or value not in choices.get(name, [untouched.get(name)]):
            return None
    whole = ("n_estimators", "max_depth", "max_bin", "random_state", "num_leaves", "min_child_samples")
    if not all(isinstance(numbers.get(name, 0), Integral) for name in whole):
        return None
    signed = all(value >= 0 for name, value in numbers.items() if name != "max_depth")
    shares = all(0 < numbers[name] <= 1 for name in ("subsample", "colsample_bytree"))
    return numbers if signed and shares and 2 <= numbers["max_bin"] <= MOST_BINS + 1 else None


def _recipe(numbers: dict[str, Any], **rest: Any) -> Recipe:
    return Recipe(
        rounds=numbers["n_estimators"],
        rate=numbers["learning_rate"],
        depth=numbers["max_depth"] if numbers["max_depth"] > 0 else None,
        l2=numbers["reg_lambda"],
        bins=min(numbers["max_bin"], MOST_BINS),
        least_hessian=max(numbers["min_child_weight"], 1e-6),
        column_share=numbers["colsample_bytree"],
        seed=numbers["random_state"],
        **rest,
    )


def _xgboost(model: Any, *, classification: bool) -> Recipe | None:
    objectives = ("binary:logistic", "multi:softprob") if classification else ("reg:squarederror",)
    choices = {"tree_method": ("hist", "auto"), "booster": ("gbtree",), "device": ("cpu",), "reg_alpha": (0,)}
    numbers = _numbers(model, _XGBOOST, objective=objectives, **choices)
    if numbers is None or not numbers["scale_pos_weight"]:
        return None
    if not classification and numbers["scale_pos_weight"] != 1:
        return None
    return _recipe(
        numbers,
        leaves=None,
        least_rows=1,
        least_gain=max(numbers["gamma"], 1e-6),
        row_share=numbers["subsample"],
        positive_weight=numbers["scale_pos_weight"],
    )


def _lightgbm(model: Any, *, classification: bool) -> Recipe | None:
    objectives = ("binary", "multiclass") if classification else ("regression",)
    weights = ("balanced",) if classification else ()
    numbers = _numbers(model, _LIGHTGBM, objective=objectives, class_weight=weights)
    if numbers is None or numbers["subsample_freq"] > 1:
        return None
    return _recipe(
        numbers,
        leaves=numbers["num_leaves"],
        least_rows=max(1, numbers["min_child_samples"]),
        rows_by_hessian=True,
        least_gain=numbers["min_split_gain"],
        row_share=numbers["subsample"] if numbers["subsample_freq"] else 1,
        rounds_columns=True,
        class_weight=model.class_weight,
    )


def _is(model: Any, library: str, name: str) -> bool:
    """Exactly that class, of a library that the user has imported."""
    return type(model) is getattr(sys.modules.get(library), name, None)


def solver(steps: list[Any], *, classification: bool) -> Solver | None:
    model, task = steps[0], "Classifier" if classification else "Regressor"
    is_xgboost = _is(model, "xgboost", f"XGB{task}")
    if len(steps) > 1 or not (is_xgboost or _is(model, "lightgbm", f"LGBM{task}")):
        return None
    recipe = (_xgboost if is_xgboost else _lightgbm)(model, classification=classification)
    if recipe is None:
        return None

    def solve(features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        classes, fitting = request.class_count, recipe
        if classes > 2:  # both shorten their steps, since the classes' trees are added at once
            fitting = replace(fitting, damping=2 if is_xgboost else classes / (classes - 1))
        if not is_xgboost:  # its bins hold three rows or more
            fitting = replace(fitting, bins=min(recipe.bins, max(2, labels.shape[1] // 3)))
        block = outputs(boosted(fitting, features, labels, request), request)
        if classes == 2 and not hasattr(model, "decision_function"):
            return request.outputs(block.predictions, expit(block.scores), block.probabilities)
        return block

    return Solver(NAME, solve, IN_DISTRIBUTION, batched=False)
