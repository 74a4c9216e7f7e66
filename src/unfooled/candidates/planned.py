"""From a plan's candidate to one that can be run."""

import inspect
import math
from collections.abc import Callable
from typing import Any

from unfooled.candidates.command import Command
from unfooled.candidates.constant import Constant
from unfooled.candidates.contract import Candidate
from unfooled.candidates.procedure import Procedure
from unfooled.candidates.score import Score
from unfooled.data.metric_names import known_sign
from unfooled.errors import AnalysisError, UserError, suggestion
from unfooled.plan.candidates import CandidatePlan
from unfooled.stats.metrics import Metric
from unfooled.targets.contract import Target
from unfooled.usercode import guarded, load

_LINEAR = ("linear", "logistic", "ridge", "cox")


def _bare(planned: CandidatePlan, target: Target) -> tuple[Callable[[int], Any], bool]:
    """A maker of the estimator from a seed, and whether unfooled's preprocessing goes in front of it."""
    from unfooled.learners.catalog import builtin

    source = planned.source
    if ":" not in source and "." not in source:
        return lambda seed: builtin(
            source, target.classes is not None, survival=target.horizon is not None
        ), True
    made = load(source if ":" in source else ":".join(source.rsplit(".", 1)))
    if not isinstance(made, type):
        return made, False
    # Some classes cannot be made without their parameters.
    return (
        lambda seed: made() if hasattr(made, "set_params") and _optional(made) else made(**planned.params),
        True,
    )


def _optional(kind: type) -> bool:
    parameters = inspect.signature(kind).parameters.values()
    return all(p.default is not p.empty or p.kind in (p.VAR_KEYWORD, p.VAR_POSITIONAL) for p in parameters)


def _plain(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if isinstance(value, str | int | float | None) else " ".join(str(value).split())[:200]


def _model(planned: CandidatePlan, target: Target, metric: Metric, sparse: bool) -> Candidate:
    from unfooled.candidates.model import Model, seeded
    from unfooled.learners.catalog import setting_name
    from unfooled.learners.preprocessing import with_preprocessing
    from unfooled.learners.sparse_front import COMPONENTS

    make, wrapped = _bare(planned, target)
    with guarded():
        example = make(0)
    if not (hasattr(example, "fit") and hasattr(example, "predict")):
        raise AnalysisError(
            f"`{planned.source}` gave {type(example).__name__}, which has no `fit` and `predict`."
        )
    known = example.get_params() if hasattr(example, "get_params") else dict(planned.params)
    params = {setting_name(example, name): _typed_keys(value) for name, value in planned.params.items()}
    grid = {
        setting_name(example, name): list(map(_typed_keys, values)) for name, values in planned.tune.items()
    }
    for name in [*params, *grid]:
        if name not in known and type(example).__module__.startswith(("sklearn.", "unfooled.")):
            raise UserError(f"{type(example).__name__} has no parameter `{name}`. {suggestion(name, known)}")
    tunes_itself = planned.model == "linear" and not (planned.params or planned.tune)
    if tunes_itself and metric.name == "balanced_accuracy":
        params = {"class_weight": "balanced"}

    def build(seed: int) -> Any:
        estimator = make(seed)
        if params and hasattr(estimator, "set_params"):
            estimator.set_params(**params)
        return with_preprocessing(seeded(estimator, seed)) if wrapped else estimator

    shown = {name: _plain(value) for name, value in (known | params).items() if name not in grid}
    shown = {
        name: value
        for name, value in shown.items()
        if not name.endswith("random_state") and " at 0x" not in str(value)
    }
    settings: dict[str, Any] = {
        "model": planned.source,
        "class": type(example).__name__,
        "params": shown,
        "tune": planned.tune,
    }
    if tunes_itself:
        settings["params"] = {name: value for name, value in shown.items() if name not in ("C", "alpha")}
        settings["penalty"] = "set to the number of features" if sparse else "tuned on inner folds"
    reduces = planned.library_only and "." not in planned.source and planned.source not in _LINEAR
    if sparse and reduces:
        settings["components"] = COMPONENTS
    prefix = "model__" if wrapped else ""
    return Model(
        build, {prefix + name: values for name, values in grid.items()}, settings, tunes_itself, reduces
    )


def _typed_keys(value: Any) -> Any:
    """A plan's keys are text, but `class_weight: {0: 1, 1: 5}` means numbers."""
    if not isinstance(value, dict):
        return value
    return {int(key) if key.removeprefix("-").isdigit() else key: item for key, item in value.items()}


def planned_candidate(
    planned: CandidatePlan, target: Target, metric: Metric, *, sparse: bool = False
) -> Candidate:
    settings: dict[str, Any] = {planned.kind: planned.source}
    if planned.command:
        return Command(planned.command, settings)
    if planned.procedure:
        return Procedure(load(planned.procedure), planned.frame, coded=True, settings=settings)
    if planned.score:
        returns = planned.metric or metric.name
        sign = metric.sign if returns == metric.name else known_sign(returns, 0, 1) or 1
        return Score(load(planned.score), returns, planned.frame, settings | {"metric": returns}, sign)
    return Constant() if planned.model == "constant" else _model(planned, target, metric, sparse)
