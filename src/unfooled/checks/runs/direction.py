"""Is a higher score better, or a lower one, and who says so?"""

from collections.abc import Iterator

from unfooled.checks.direction import direction
from unfooled.checks.runs import Imported
from unfooled.records.base import Check


def check(seen: Imported) -> Iterator[Check]:
    table = seen.table
    if seen.name == seen.plan.baseline:
        yield direction(
            table.metric, table.sign, "going by its name" if table.assumed else "as the plan states"
        )
