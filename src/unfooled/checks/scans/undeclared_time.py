"""A date along which label and features drift: random folds let a model see the future."""

import re

import numpy as np

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, by_urgency, literal, scalar
from unfooled.features.profile import FEW_LEVELS, TIME_NAME
from unfooled.records.base import Gate
from unfooled.stats.outputs import Floats

GATE: Gate = "independent_repeats"
BIRTH = re.compile("birth|born|dob")
MOST_COLUMNS = 10


def _findings(table: Scanned, name: str, times: Floats, date: bool) -> list[Finding]:
    # Ties are broken at random, or the file's own order would pass for time.
    known = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times)))
    order = table.order(known[np.argsort(times[known], kind="stable")], table.sites)
    if not date and not order.noticeable:
        return []
    if order.noticeable:
        summary = (
            f"Rows that are close in {literal(name)} resemble each other (autocorrelation {order.label:.2f} "
            f"in the label, {order.features:.2f} in the features). A model could score by seeing the future."
        )
    else:
        summary = f"{literal(name)} holds dates. No drift shows along them, but the split ignores time."
    # Declared groups decide the split, so declaring time as well would not change it.
    fails = (order.noticeable if date else order.strong) and table.unit_kind != "group"
    advice = "If the claim is about later rows"
    line = f"time: {scalar(name)}"
    return [Finding("fail" if fails else "warn", summary, name, advice, line, causes=("undeclared_group",))]


def scan(table: Scanned) -> list[Finding]:
    if table.timed:
        return [Finding("not_applicable", "The plan declares the order of the rows.")]
    findings = []
    for columns in (table.columns, table.other_columns):
        dates = (columns.kinds == "M") & (columns.levels > 1)
        clocks = columns.named(TIME_NAME, (columns.kinds == "f") & (columns.levels > FEW_LEVELS))
        usable = (dates | clocks) & ~columns.named(BIRTH, dates | clocks)
        finest_first = sorted(np.flatnonzero(usable), key=lambda at: (not dates[at], -columns.levels[at]))
        for at in finest_first[:MOST_COLUMNS]:
            findings += _findings(table, columns.names[at], columns.values[at, table.rows], dates[at])
    return by_urgency(findings, "No column looks like an undeclared time.")
