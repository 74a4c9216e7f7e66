"""In a forecast, are earlier labels known, and how old are they?"""

from collections.abc import Iterator

from unfooled.checks.split import Splitting
from unfooled.records.base import Check, Finder

finding = Finder("horizon", "comparability")
later = Finder("groups_in_time", "comparability")
_DECLARE = (
    "Say how many time steps pass until a row's label is known, as in `horizon: 1` under `data`. "
    "Use 0 if earlier labels will never be known."
)


def _known_after(steps: int) -> str:
    return f"each label is known {steps} time {'step' if steps == 1 else 'steps'} later"


def check(seen: Splitting) -> Iterator[Check]:
    data, steps = seen.plan.table, seen.horizon
    if steps is None:
        if data.time:
            yield later(
                "warn",
                "The seal holds whole groups from the same times as the explored ones, so `data.time` decides"
                " nothing.",
                "For a claim about later times, seal the latest rows with `holdout: {after: DATE}`.",
                scope="It is about these same times: a model may score by recognising the date.",
            )
        return
    if seen.explored.crossed:
        summary = "Sealed rows are of other groups than the explored ones, and later. The rest are left out."
        yield later("pass", summary, scope="It is about the period that follows the explored rows.")
    unknown = "It assumes that earlier labels are not known, so it was not compared with repeating them."
    if data.horizon is not None:
        stated = _known_after(steps) if steps else "earlier labels are never known"
        yield finding("pass", f"The plan says that {stated}.", scope=None if steps else unknown)
    elif seen.follower:
        summary = f"`{seen.follower}` follows earlier labels, so it is assumed that {_known_after(steps)}."
        yield finding("warn", summary, _DECLARE)
    elif steps:
        yield finding(
            "warn", f"The plan gives no horizon, so it is assumed that {_known_after(steps)}.", _DECLARE
        )
    else:
        summary = "Some feature moves with the label itself, so earlier labels are assumed not to be known."
        yield finding("pass", summary, _DECLARE, scope=unknown)
