"""Does the number of rows in a group give its label away?"""

from collections.abc import Iterator

import numpy as np

from unfooled.checks.split import Splitting
from unfooled.records.base import Check, Finder
from unfooled.stats.ranks import spearman
from unfooled.stats.segments import segment_means

finding = Finder("group_size", "comparability")


def check(seen: Splitting) -> Iterator[Check]:
    design = seen.explored
    if seen.plan.table.group is None or design.units < 6:
        return
    labels = design.target.lines(design.y)
    sizes = np.bincount(design.unit)[None]
    r = np.abs(spearman(segment_means(labels, design.unit), sizes, np.arange(design.units)[None])).max()
    if r >= max(0.3, 3 / np.sqrt(design.units)):
        yield finding(
            "warn",
            f"A group's number of rows goes with its label (rank correlation {r:.2f}). Scores count rows, so "
            "they lean towards the large groups, and anything that reveals a group's size reveals its label.",
            "Keep the same number of rows for each group, or average each group into one row.",
        )
    else:
        yield finding("pass", "A group's number of rows does not go with its label.")
