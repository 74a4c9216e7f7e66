"""Is any unit on both sides of the seal?"""

from collections.abc import Iterator

from unfooled.checks.split import Splitting
from unfooled.records.base import Check, Finder

finding = Finder("separation", "independent_repeats")


def check(seen: Splitting) -> Iterator[Check]:
    if seen.plan.registered:
        return
    if seen.straddling:
        yield finding(
            "fail",
            f"{seen.straddling} groups have rows both in exploration and in the declared holdout, so a model "
            "could score well by recognising them.",
            "Put each group wholly on one side, or remove `holdout` from the plan and let it be dealt.",
        )
    elif seen.interleaved:
        yield finding(
            "fail",
            "Some exploration rows are as late as sealed ones, so a model would be tested on its own past.",
            "Seal the latest rows: use `holdout: {after: DATE}`, or a fraction.",
        )
    elif seen.copies:
        yield finding("warn", f"{seen.copies} sealed rows are copies of exploration rows, and are left out.")
    else:
        yield finding("pass", "No unit is both in exploration and in the holdout.")
