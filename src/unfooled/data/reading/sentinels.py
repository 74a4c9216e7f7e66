"""Point out numbers that probably stand for missing values."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from unfooled.data.reading.table import Reading
from unfooled.errors import listing
from unfooled.records.base import Check

NINES = [10.0**digits - 1 for digits in range(2, 10)]
LOW = [
    -value for value in (*NINES, 9, 99.9, 99.99, 999.9, 999.25, 9999.9, 777, 888, 8888, 100, 200, 1000, 32768)
]
HIGH = [*NINES, 999.9, 9999.9]


def _sentinel(column: NDArray[np.float64], value: float) -> bool:
    """Whether a column's extreme value repeats, far from all the others."""
    others = column[~np.isnan(column) & (column != value)]
    count = np.count_nonzero(column == value)
    if not len(others):
        return False
    spread, gap = np.ptp(others), np.abs(others - value).min()
    if value <= -999 and value != -1000:
        return bool(gap > spread or others.min() >= 0)
    if value < 0:
        return bool(count > 1 and spread > 0 and (gap > spread or others.min() >= 0))
    repeats_far_out = count > 2 and gap > 2 * spread
    very_far_out = value >= 999 and gap > 10 * spread and others.min() > 0
    return bool(spread > 0 and (repeats_far_out or very_far_out))


def find_sentinels(numbers: NDArray[np.float64], names: Sequence[str], reading: Reading) -> list[Check]:
    found: dict[str, None] = {}
    values: set[float] = set()
    for extremes, usual in ((np.fmin.reduce(numbers), LOW), (np.fmax.reduce(numbers), HIGH)):
        for place in map(int, np.flatnonzero(np.isin(extremes, usual))):
            if not reading.expected.ignores(names[place]) and _sentinel(numbers[:, place], extremes[place]):
                found[names[place]] = None
                values.add(extremes[place])
    if not found:
        return []
    marks = [f"{value:.10g}" for value in sorted(values)]
    line = ", ".join([*(repr(mark) for mark in reading.expected.missing), *marks])
    return [
        Check(
            id="sentinel",
            gate="correctness",
            status="warn",
            subject=next(iter(found)) if len(found) == 1 else None,
            summary=f"{listing(marks)} may stand for a missing value in {listing(found)}. It lies far from "
            "the other values, and is now treated as a measurement.",
            remedy=f"If it means missing wherever it occurs, put `missing: [{line}]` under "
            f"`{reading.expected.section}`.",
        )
    ]
