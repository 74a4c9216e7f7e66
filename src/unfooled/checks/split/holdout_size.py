"""Is the holdout large enough for an interval?"""

from collections.abc import Iterator

from unfooled.checks.split import Splitting
from unfooled.records.base import Check, Finder
from unfooled.stats.holdout import FEWEST_UNITS

finding = Finder("holdout_size", "confirmation")


def check(seen: Splitting) -> Iterator[Check]:
    held, target = seen.held, seen.explored.target
    fewest = target.fewest_sealed
    more = "Collect more units. Before anything is explored, `holdout: none` also helps."
    if seen.plan.registered:
        return
    if seen.unknown_labels:
        yield finding(
            "fail",
            f"{seen.unknown_labels} sealed rows have a label that no exploration row has.",
            "Spell the labels alike on both sides, or merge or remove the rare class.",
        )
    elif held.units < FEWEST_UNITS:
        yield finding(
            "fail", f"The holdout has {held.units} units, and an interval needs {FEWEST_UNITS}.", more
        )
    elif (held.per_class < fewest).any():
        name, count = target.counted[held.per_class.argmin()], held.per_class.min()
        rare = "with an event" if seen.plan.table.event else f"of class `{name}`"
        yield finding("fail", f"The holdout has {count} units {rare}, and needs {fewest}.", more)
    elif seen.explored.crossed and seen.held_steps < FEWEST_UNITS:
        yield finding(
            "fail",
            f"The holdout's window holds {seen.held_steps} distinct times, and a claim about later times"
            f" needs {FEWEST_UNITS}.",
            "If the claim is about new groups at these same times, remove `data.time` before the first run.",
        )
    elif seen.unit == "block of rows" and held.units < seen.held_rows:
        yield finding(
            "warn",
            f"Neighbouring rows are alike, so the holdout's {seen.held_rows:,} rows count as {held.units:,}"
            " blocks.",
            "If runs of rows are subjects, declare the `group`. If the rows are in time order, set"
            " `ordered`.",
        )
    else:
        yield finding("pass", f"The holdout has {held.units} independent units.")
