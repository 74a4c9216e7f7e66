"""Does the plan set a key that has no effect?"""

from collections.abc import Iterable, Iterator
from typing import Any

from unfooled.plan.model import BASELINE, Plan
from unfooled.records.base import Check, Finder

finding = Finder("unused_key", "comparability")
Idle = tuple[list[str], str]
"""Keys that would have no effect, and why."""
NEED_A_TABLE = [
    *("holdout", "baseline", "candidates", "replicates", "shuffles", "controls", "acknowledge"),
    *("report.importance", "report.learning_curve", "report.subgroups", "report.subjects"),
    *("decision.minimum_power", "decision.expected_gain"),
    *("decision.prior_odds", "decision.prior_probability"),
]


def _idle_in_candidates(plan: Plan) -> Iterator[tuple[str, str]]:
    for name, planned in plan.compared.items():
        place = name if name == BASELINE else f"candidates.{name}"
        if planned.frame and (planned.model or planned.command):
            yield f"{place}.frame", "it applies to a `procedure` or a `score`"
        for key in ("params", "tune", "features"):
            if planned.model == "constant" and getattr(planned, key):
                yield f"{place}.{key}", "`constant` has no settings and no features"


def _is_set(values: dict[str, Any], key: str) -> bool:
    section, _, name = key.partition(".")
    return name in values.get(section, {}) if name else section in values


def unused_keys(plan: Plan, idle: Iterable[Idle]) -> list[Check]:
    values = plan.model_dump(exclude_defaults=True)
    unused = [(key, why) for keys, why in idle for key in keys if _is_set(values, key)]
    return [
        finding("warn", f"`{key}` has no effect: {why}.", f"Remove `{key}` from the plan.", subject=key)
        for key, why in [*unused, *_idle_in_candidates(plan)]
    ]
