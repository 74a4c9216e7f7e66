"""A counter among the features. Where rows were listed by label, it predicts the label.

A column that names each row once is no feature unless the plan asks for it, but a counter may restart.
"""

import numpy as np

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, by_urgency, literal
from unfooled.data.thresholds import CLEAR, FEW, MOST
from unfooled.features.profile import TIME_NAME
from unfooled.records.base import Gate
from unfooled.stats.outputs import Bools

GATE: Gate = "correctness"


def _counters(table: Scanned) -> Bools:
    """Whole numbers that rise with the line of the file, and may restart.

    Short runs of one length are the levels of a design, and a group's or series' counter is its clock.
    """
    columns = table.columns
    found = columns.whole & (columns.levels > FEW) & (table.data.group is None) & (not table.timed)
    found[found] = (np.diff(columns.values[found]) == np.diff(table.lines)).mean(axis=1) > MOST
    for at in np.flatnonzero(found):
        values = columns.values[at][columns.codes[at] >= 0]
        thirds = np.histogram(values, 3)[0]
        found[at] = thirds[-1] < MOST * thirds[0] or columns.levels[at] > 2 * FEW
    return found & ~columns.named(TIME_NAME, found)


def scan(table: Scanned) -> list[Finding]:
    columns, findings = table.columns, []
    for at in np.flatnonzero(columns.index | table.unit_columns.index | _counters(table)):
        name, (strength, measure) = columns.names[at], table.following(at)
        if strength >= CLEAR:
            summary = (
                f"{literal(name)} looks like a row number or a counter, and it predicts the label"
                f" ({measure})."
            )
            scope = f"It holds only for rows that are numbered in {literal(name)} as these were."
            advice = "If a counter measures nothing"
            findings.append(
                Finding(
                    "fail", summary, name, advice, exclude=(name,), causes=("undeclared_group",), scope=scope
                )
            )
    return by_urgency(findings, "No row number or counter predicts the label.")
