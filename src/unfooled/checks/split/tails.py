"""What a regression's interval cannot cover."""

from collections.abc import Iterator

from unfooled.checks.split import Splitting
from unfooled.records.base import Check, Finder

finding = Finder("tails", "confirmation")


def check(seen: Splitting) -> Iterator[Check]:
    """No sample can bound a mean of errors that have no bound, so the verdict's scope says where it stops."""
    if not seen.explored.target.counted and not seen.plan.registered:
        yield finding(
            "pass",
            "The interval allows for errors as large as any in this table, and somewhat larger.",
            scope="It does not cover rare errors far larger than any in this table.",
        )
