"""A feature that is filled in for one class and hardly ever for the rest: its gaps give the label away."""

import numpy as np

from unfooled.checks.scans._rebuilt_numbers import cuts_the_target
from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, by_urgency, literal
from unfooled.data.thresholds import CHANCE, EXACT, FEW, HANDFUL, MARKED, MOST
from unfooled.records.base import Gate, Status
from unfooled.stats import association

GATE: Gate = "correctness"


def _status(inside: float, outside: float) -> Status:
    """From how often a feature is filled in one class, and in the rest.

    Sicker people get more tests, so rates may differ. They do not fall to nothing unless the label decides.
    """
    low, high = sorted([inside, outside])
    only_filled_for_one = high >= MARKED and low <= (1 - EXACT) * high
    if high - low < MOST:
        return "fail" if only_filled_for_one else "pass"
    only_missing_for_one = 1 - high <= (1 - EXACT) * (1 - low)
    return "fail" if high >= HANDFUL * low or only_missing_for_one else "warn"


def scan(table: Scanned) -> list[Finding]:
    table = table.parts[0]
    columns, rows = table.columns, len(table.y)
    found = np.flatnonzero((columns.known > 0) & (columns.known < rows))
    if not len(found):
        return [Finding("pass", "No feature is missing for only some of the rows.")]
    filled = (columns.codes[found] >= 0).astype(np.intp)
    tables = association.cross_tables(filled, table.strata)
    counts, sizes = tables[:, 1], np.bincount(table.strata)[None]
    inside = counts / sizes
    outside = (counts.sum(axis=1, keepdims=True) - counts) / np.maximum(rows - sizes, 1)
    gaps = np.abs(inside - outside) * (sizes >= FEW)
    real = association.dependence_p_values(tables, table.weight) * len(found) < CHANCE
    findings = []
    for at in sorted(np.flatnonzero(real & gaps.any(axis=1)), key=lambda at: -gaps[at].max()):
        worst, name = np.lexsort((inside[at], gaps[at].round(9)))[-1], columns.names[found[at]]
        status, where = _status(inside[at, worst], outside[at, worst]), "one range of the target"
        if table.classes:
            where = f"class {literal(table.classes[int(table.y[(table.strata == worst).argmax()])])}"
        elif cuts_the_target(table, filled[at]):
            status = "fail"
        else:
            # A gap may mean "has none", and cheap houses have no fireplace.
            status = "warn" if gaps[at, worst] >= MOST else "pass"
        if status != "pass":
            summary = (
                f"{literal(name)} is filled in for {inside[at, worst]:.0%} of the rows in {where} and "
                f"{outside[at, worst]:.0%} of the rest. A model could read the label from the gaps."
            )
            advice = "If the label decided whether a feature was recorded"
            scope = f"It holds only where the gaps in {literal(name)} arise before the target is known."
            findings.append(Finding(status, summary, name, advice, exclude=(name,), scope=scope))
    return by_urgency(findings, "Missing values say little about the label.")
