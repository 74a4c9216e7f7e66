"""Rows that are all but copies, as after augmenting with noise. They cannot be tied as exact ones are."""

import numpy as np

from unfooled.checks.scans._table import STRUCTURE, Scanned
from unfooled.checks.scans.findings import Finding
from unfooled.features.profile import FEW_LEVELS
from unfooled.records.base import Gate
from unfooled.stats.association import standardised

GATE: Gate = "independent_repeats"
CLOSE = 0.1


def scan(table: Scanned) -> list[Finding]:
    columns = table.unit_columns
    # Ranks would stretch the noise that was added to tied values.
    points = standardised(columns.values[columns.measured & (columns.levels > FEW_LEVELS)])
    found = table.neighbours(points) if len(points) >= 3 else None
    if found is None:
        return [
            Finding("not_applicable", "Finding near copies takes 3 continuous features and 18 units a class.")
        ]
    distances, agreement = found[0].distances + 1e-9, found[1]
    count = distances.shape[1]
    close = distances[:, 0] < CLOSE * distances[:, -1]
    # Rows on a line or a sheet come close by chance. Their dimension shows in how the distances grow.
    growth = np.median(np.log2(distances[:, -1] / distances[:, count // 2 - 1]))
    chance = 1 - (1 - CLOSE ** (1 / max(growth, 0.01))) ** (count - 1)
    if close.mean() < 0.1 + 3 * chance:
        return [Finding("pass", "Few rows lie closer to another than chance allows.")]
    summary = f"{close.mean():.0%} of rows are nearly copies of another row"
    advice = (
        "If rows were augmented or measured twice, keep the originals alone, or add a column that names the "
        "original and declare it as the `group`."
    )
    near, far = agreement[close, 0].mean(), agreement[close, count // 2 :].mean()
    if near < 0.8 or near - far < 0.05 or table.timed:
        return [Finding("warn", f"{summary}.", None, advice)]
    summary += ", with the same label. A model could score by recalling the copy."
    return [Finding("fail", summary, None, advice, causes=STRUCTURE)]
