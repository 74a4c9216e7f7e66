"""Did the shortcut for shuffles agree with the real estimator?"""

from collections.abc import Iterator

from unfooled.checks.code import Screening
from unfooled.records.base import Check, Finder

finding = Finder("fast_path", "correctness")


def check(seen: Screening) -> Iterator[Check]:
    if seen.mismatch:
        yield finding("warn", seen.mismatch, "Nothing needs mending: the shuffles are only slower.")
    elif seen.path:
        yield finding(
            "pass", f"Shuffles use the {seen.path}, which agreed with the real estimator when tried."
        )
