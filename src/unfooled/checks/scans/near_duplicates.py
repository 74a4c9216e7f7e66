"""Rows that are all but copies, as after augmenting with noise. They cannot be tied as exact ones are."""

import numpy as np

from unfooled.checks.scans._table import STRUCTURE, Scanned
from unfooled.checks.scans.findings import Finding
from unfooled.data.thresholds import EXACT, FEW, MARKED, NEARLY
from unfooled.records.base import Gate
from unfooled.stats.association import standardised

GATE: Gate = "independent_repeats"
CAUSES = (*STRUCTURE, "interpolated_rows")


def scan(table: Scanned) -> list[Finding]:
    columns = table.unit_columns
    # Ranks would stretch the noise that was added to tied values.
    points = standardised(columns.values[columns.measured & (columns.levels > FEW)])
    found = table.neighbours(points) if len(points) > 2 else None
    if found is None:
        return [
            Finding("not_applicable", "Finding near copies takes 3 continuous features and 18 units a class.")
        ]
    distances, agreement = found[0].distances + 1e-9, found[1]
    count = distances.shape[1]
    close = distances[:, 0] < MARKED * distances[:, -1]
    # Rows on a line or a sheet come close by chance. Their dimension shows in how the distances grow.
    growth = np.median(np.log2(distances[:, -1] / distances[:, count // 2 - 1]))
    chance = 1 - (1 - MARKED ** (1 / max(growth, 1e-9))) ** (count - 1)
    if close.mean() < MARKED + 2 * chance:
        return [Finding("pass", "Few rows lie closer to another than chance allows.")]
    summary = f"{close.mean():.0%} of rows are nearly copies of another row"
    advice = (
        "If rows were augmented or measured twice, keep the originals alone, or add a column that names the "
        "original and declare it as the `group`."
    )
    near, far = agreement[close, 0].mean(), agreement[close, count // 2 :].mean()
    # Like rows have like amounts in any smooth table. Only a copy has the very same.
    same = near >= (NEARLY if table.classes else EXACT)
    inflation = close.mean() * (near - far)
    if not same or inflation < MARKED or table.timed:
        return [Finding("warn", f"{summary}.", None, advice, causes=CAUSES)]
    summary += ", with the same label. A model could score by recalling the copy."
    scope = "It covers near copies of this table's rows, and says little of new ones."
    return [Finding("fail", summary, None, advice, causes=CAUSES, scope=scope)]
