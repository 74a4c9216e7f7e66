"""Is the holdout large enough for an interval?"""

from collections.abc import Iterator

from unfooled.checks.split import Splitting
from unfooled.records.base import Check, Finder
from unfooled.stats.holdout import FEWEST_UNITS

finding = Finder("holdout_size", "confirmation")


def check(seen: Splitting) -> Iterator[Check]:
    held, target = seen.held, seen.explored.target
    fewest = target.fewest_sealed
    share = held.units / (held.units + seen.explored.units)
    more = "Collect more units. Before anything is explored, a larger `holdout.fraction` also helps."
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
        name, count = target.names[held.per_class.argmin()], held.per_class.min()
        yield finding("fail", f"The holdout has {count} units of class `{name}`, and needs {fewest}.", more)
    elif seen.plan.holdout.fraction and 0.45 <= share <= 0.55 and not seen.explored.forward:
        yield finding(
            "warn",
            "With half of the units sealed, exploration is too small to foresee rare large errors, "
            "and wrong accepts can exceed 5%.",
            "Seal 40% or less.",
        )
    else:
        yield finding("pass", f"The holdout has {held.units} independent units.")
