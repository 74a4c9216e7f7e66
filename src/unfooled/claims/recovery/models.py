"""Model recovery: simulate from each model, fit them all, and count how often the true one wins."""

import copy
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from unfooled.claims.recovery.draws import broken, estimates_of, judged_parameters
from unfooled.claims.recovery.ranges import true_values
from unfooled.errors import AnalysisError
from unfooled.files import digest
from unfooled.plan.decision import SIGNS
from unfooled.plan.recovery import RecoveryRule
from unfooled.records.evidence import Drawn
from unfooled.records.recovery import RecoveredModel, Recovery
from unfooled.stats.recovery import judge_share, winning_shares, worst
from unfooled.usercode import guarded


class Model(NamedTuple):
    simulate: Callable
    fit: Callable
    ranges: Mapping[str, Any]
    settings: Mapping[str, Any]


def _criterion(fitted: Any, name: str, key: str) -> float:
    if not hasattr(fitted, "keys") or key not in fitted:
        raise AnalysisError(
            f"The fit of `{name}` returned no `{key}`. Return a dict that has it, or name another"
            " `criterion`."
        )
    with guarded():
        value = float(fitted[key])
    if not np.isfinite(value):
        raise AnalysisError(f"The fit of `{name}` returned a `{key}` that is NaN or infinite.")
    return value


def _from_one(true: str, models: Mapping[str, Model], rule: RecoveryRule, span: tuple[int, int]) -> Drawn:
    model, trouble = models[true], None
    truths, criteria = [], []
    estimates: list[dict[str, list[float]] | None] = []
    for number in range(span[0], span[1] + 1):
        rng = np.random.default_rng([rule.seed, number, int(digest(true), 16)])
        truths.append(true_values(model.ranges, rng))
        with guarded():
            data = model.simulate(dict(truths[-1]), rng, **model.settings)
        found: dict[str, float] = {}
        estimates.append(None)
        for name, rival in models.items():
            try:
                with guarded():
                    fitted = rival.fit(copy.deepcopy(data))
                found[name] = _criterion(fitted, name, rule.criterion)
            except AnalysisError as error:
                trouble = trouble or error.trace or error.message
                continue
            with suppress(AnalysisError):  # A fit need not return its parameters.
                estimates[-1] = estimates_of(fitted, list(model.ranges)) if name == true else estimates[-1]
        criteria.append(found)
    return Drawn(truth=truths, estimates=estimates, criteria=criteria, traceback=trouble)


def draw_models(models: Mapping[str, Model], rule: RecoveryRule, span: tuple[int, int]) -> Drawn:
    """A data set from each model for each number, seeded by the number and the model's name."""
    return Drawn(models={name: _from_one(name, models, rule, span) for name in models})


def _judged(
    true: str, ranges: Mapping[str, Any], rule: RecoveryRule, parts: Sequence[Drawn], names: list[str]
) -> RecoveredModel:
    rows = [[found.get(name, np.nan) for name in names] for part in parts for found in part.criteria]
    shares = winning_shares(SIGNS[rule.direction] * np.array(rows))
    wins = dict(zip(names, shares.mean(axis=0).tolist(), strict=True))
    status, lower, upper = judge_share(wins[true], len(rows), rule.minimum_share)
    return RecoveredModel(
        name=true,
        status=status,
        wins=wins,
        lower=lower,
        upper=upper,
        undecided=int(np.sum(~shares.any(axis=1))),
        parameters=judged_parameters(list(ranges), rule, parts),
    )


def _said(model: RecoveredModel, names: list[str]) -> str:
    rival = max((name for name in names if name != model.name), key=model.wins.__getitem__)
    return (
        f"On its own data `{model.name}` wins {model.wins[model.name]:.0%} of the time ({model.lower:.0%} to"
        f" {model.upper:.0%}), and `{rival}` {model.wins[rival]:.0%}."
    )


def judge_models(
    name: str, ranges: Mapping[str, Mapping[str, Any]], rule: RecoveryRule, batches: Sequence[Drawn]
) -> Recovery:
    """`ranges` has each model's. A data set on which any fit failed has no winner."""
    names, parts = list(ranges), [part for batch in batches for part in batch.models.values()]
    failed = sum(len(names) - len(found) for part in parts for found in part.criteria)
    trace = next((each.traceback for each in [*batches, *parts] if each.traceback), None)
    common: dict[str, Any] = {"name": name, "draws": rule.draws, "failed_fits": failed, "traceback": trace}
    if reason := broken(batches):
        return Recovery(status="fail", reason=reason, parameters=[], **common)
    models = [
        _judged(true, ranges[true], rule, [batch.models[true] for batch in batches], names) for true in names
    ]
    status = worst([model.status for model in models])
    reason = " ".join(_said(model, names) for model in models if model.status == status)
    reason += f" Each must be shown to win at least {rule.minimum_share:.0%}."
    if undecided := sum(model.undecided for model in models):
        reason += (
            f" {undecided} data sets have no winner, since a fit failed:"
            f" {str(trace).strip().splitlines()[-1]}"
        )
    return Recovery(status=status, reason=reason, parameters=[], models=models, **common)
