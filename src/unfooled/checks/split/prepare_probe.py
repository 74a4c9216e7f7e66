"""Does `data.prepare`, which sees the sealed labels, use them?"""

from collections.abc import Iterator

from unfooled.checks.split import Splitting
from unfooled.records.base import Check, Finder

finding = Finder("prepare_probe", "correctness")

_INSIDE = (
    "Take that step out of `prepare`. Put it in a `Pipeline` that `build(seed)` returns, where it runs inside"
    ' each fold, and add `candidates: {mine: "FILE.py:build"}` to the plan.'
)


def check(seen: Splitting) -> Iterator[Check]:
    probe, name = seen.prepare, f"`{seen.plan.table.prepare}`"
    if probe is None:
        return
    effects = {
        "columns": f"keeps other columns ({probe.detail})",
        "values": f"gives other values in {probe.detail}",
        "rows": "keeps other rows",
    }
    unproved = f"It holds only if {name} made no use of the labels"
    if probe.moved in effects:
        summary = (
            f"With the labels shuffled, {name} {effects[probe.moved]}. So it uses the labels, the sealed ones"
            " too."
        )
        yield finding("fail", summary, _INSIDE)
    elif probe.moved == "nothing":
        yield finding("pass", f"With the labels shuffled, {name} gives the same features.")
    elif probe.moved == "rows by class":
        summary = f"{name} keeps some rows of each class. It cannot be told whether it picks them fairly."
        yield finding(
            "warn",
            summary,
            "Pick rows by class alone, or at random.",
            scope=f"{unproved} beyond keeping rows by class.",
        )
    else:
        summary = f"{name} could not be tried on shuffled labels: {probe.detail}."
        remedy = "Keep the labels in a CSV file, as a column with the target's name."
        yield finding("warn", summary, remedy, scope=f"{unproved}, which could not be tested.")
