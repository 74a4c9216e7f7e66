"""Does the candidate find the real effects that the plan names as `controls`?"""

import math
from collections.abc import Iterator

from unfooled.checks.code import Screening
from unfooled.records.base import Check, Finder

finding = Finder("control", "correctness")
ONE_SIDED_Z = 2.326
"""At 1%: cross-validated correlations vary more than plain ones."""


def check(seen: Screening) -> Iterator[Check]:
    for column, effect in seen.effects.items():
        if effect is None:
            yield finding(
                "not_applicable", f"`{column}` does not vary, or there is nothing to predict it with."
            )
        elif effect[0] * math.sqrt(effect[1]) > ONE_SIDED_Z:
            yield finding(
                "pass", f"It predicts the known effect `{column}` (rank correlation {effect[0]:.2f})."
            )
        else:
            yield finding(
                "fail",
                f"It does not find the known effect `{column}` (rank correlation {effect[0]:.2f}).",
                "Check that features and rows were joined rightly, and that there are enough rows.",
            )
