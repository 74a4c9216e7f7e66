"""Copies of rows. They never fail, because the split has already tied the exact ones together."""

import numpy as np

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, literal
from unfooled.data.thresholds import EXACT, FEW, HANDFUL, MARKED, MOST
from unfooled.data.ties import copies_among
from unfooled.records.base import Gate
from unfooled.stats import association
from unfooled.stats.neighbours import distinct_without_each
from unfooled.stats.outputs import Bools, Ints

GATE: Gate = "independent_repeats"


def _repeats(codes: Ints) -> Bools:
    """Rows that an earlier row equals."""
    later = np.ones(len(codes), dtype=bool)
    later[np.unique(codes, return_index=True)[1]] = False
    return later


def _exact(table: Scanned, codes: Ints) -> Finding:
    repeats = _repeats(codes)
    seen = f"{repeats.sum():,} of the {len(codes):,} exploration rows {'are' if repeats.sum() > 1 else 'is'}"
    seen += " the same as an earlier row."
    if len(np.unique(codes * (table.unit.max() + 1) + table.unit)) > (~repeats).sum():
        summary = f"{seen} Some lie in different units, so a model may be tested on a row that it has seen."
        advice = "If they are one observation entered twice, remove the copies."
    else:
        summary, advice = (
            f"{seen} Copies were tied into one unit, so they stay on one side of every split.",
            None,
        )
        shares = association.level_sums(repeats[None].astype(float), table.strata)[0] / np.bincount(
            table.strata
        )
        if table.classes and shares.max() >= max(MARKED, HANDFUL * shares.min()):
            advice = "They crowd in one class. If the table was oversampled, use the original instead."
    if repeats.sum() < max(HANDFUL, (1 - EXACT) * len(codes)):
        return Finding("pass", summary)
    return Finding("warn", summary, None, advice)


def _but_for_one_column(table: Scanned) -> list[Finding]:
    """One specimen that was measured under several conditions, such as one mix at several ages."""
    columns, rows = table.unit_columns, len(table.rows)
    measured = np.count_nonzero(columns.measured & (columns.levels > FEW))
    if measured < HANDFUL or np.sort(columns.levels)[-2] > MOST * rows or len(columns.names) > rows:
        return []
    at = int(distinct_without_each(columns.values).argmin())
    codes = copies_among(columns, np.arange(len(columns.names)) != at)
    if codes is None or _repeats(codes).mean() < MARKED:
        return []
    name = literal(columns.names[at])
    summary = (
        f"{_repeats(codes).mean():.0%} of the rows equal another in every feature but {name}, as when one "
        "specimen is measured several times."
    )
    advice = "For a claim about new specimens, add a column that names them and declare it as the `group`."
    scope = f"It covers these specimens at other values of {name}, and not new ones."
    return [Finding("warn", summary, columns.names[at], advice, scope=scope)]


def scan(table: Scanned) -> list[Finding]:
    codes = table.copies
    findings = [] if table.timed else _but_for_one_column(table)
    if codes is not None and _repeats(codes).any():
        findings.append(_exact(table, codes))
    return findings or [Finding("pass", "No rows are exact copies, beyond what chance gives.")]
