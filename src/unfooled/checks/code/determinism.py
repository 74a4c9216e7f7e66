"""Does a rerun with the same seed give the same outputs?"""

from collections.abc import Iterator

from unfooled.checks.code import Screening
from unfooled.checks.probes import REAL
from unfooled.records.base import Check, Finder

finding = Finder("determinism", "correctness")


def check(seen: Screening) -> Iterator[Check]:
    if seen.probes.rerun <= REAL:
        yield finding("pass", "A rerun with the same seed gives the same outputs.")
        return
    yield finding(
        "warn",
        f"A rerun with the same seed moved the outputs by {seen.probes.rerun:.2g}. The code is unseeded, or "
        "keeps something from one call to the next, so its results cannot be reproduced.",
        "Pass the `seed` that the code is given to every random step, as in `random_state=seed`.",
    )
