"""Does the plan set a key that has no effect?"""

from collections.abc import Iterator
from typing import Any

from unfooled.plan.model import BASELINE, Plan
from unfooled.records.base import Check, Finder

finding = Finder("unused_key", "comparability")
_NEED_A_TABLE = [
    *("holdout", "baseline", "candidates", "replicates", "shuffles", "controls", "acknowledge"),
    *("report.importance", "decision.minimum_power", "decision.expected_gain"),
    *("decision.prior_odds", "decision.prior_probability"),
]


def _idle_beside_a_table(plan: Plan, best: str | None) -> Iterator[tuple[list[str], str]]:
    if plan.holdout.declared:
        yield ["holdout.seed", "holdout.new_rows"], "the plan names the sealed rows itself"
    elif plan.table.forward:
        yield ["holdout.seed", "holdout.new_rows"], "the latest rows are the sealed ones"
    if ":" not in (plan.decision.metric or ""):
        yield ["decision.direction"], "scikit-learn's scorers are all higher for better"
    fitted = [name for name, entry in plan.analyses.items() if entry.model not in (None, "constant")]
    if not set(fitted) - {BASELINE} or (best and best not in fitted):
        yield ["report.importance"], "the best candidate is not a `model` with features to permute"


def _idle(plan: Plan, best: str | None) -> Iterator[tuple[list[str], str]]:
    """Keys that would have no effect in this plan, and why."""
    if plan.data:
        yield from _idle_beside_a_table(plan, best)
    elif plan.runs:
        yield (
            _NEED_A_TABLE,
            "imported `runs` are not split, fitted, scanned or shuffled, and have no forecast",
        )
    else:
        rule = [f"decision.{key}" for key in type(plan.decision).model_fields if key != "require"]
        keys = dict.fromkeys([*_NEED_A_TABLE, *rule, "report.metrics"])
        yield list(keys), "the plan has neither `data` nor `runs`"


def _idle_in_entries(plan: Plan) -> Iterator[tuple[str, str]]:
    for name, entry in plan.analyses.items():
        place = name if name == BASELINE else f"candidates.{name}"
        if entry.frame and (entry.model or entry.command):
            yield f"{place}.frame", "it applies to a `procedure` or a `score`"
        for key in ("params", "tune", "features"):
            if entry.model == "constant" and getattr(entry, key):
                yield f"{place}.{key}", "`constant` has no settings and no features"


def _is_set(values: dict[str, Any], key: str) -> bool:
    section, _, name = key.partition(".")
    return name in values.get(section, {}) if name else section in values


def unused_keys(plan: Plan, best: str | None = None) -> list[Check]:
    """`best` is the best candidate, once there is one."""
    values = plan.model_dump(exclude_defaults=True)
    unused = [(key, why) for keys, why in _idle(plan, best) for key in keys if _is_set(values, key)]
    return [
        finding("warn", f"`{key}` has no effect: {why}.", f"Remove `{key}` from the plan.", subject=key)
        for key, why in [*unused, *_idle_in_entries(plan)]
    ]
