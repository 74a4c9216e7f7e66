"""Consecutive rows that are alike in both label and features: random folds put neighbours on both sides."""

import numpy as np

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, literal, literals, scalar
from unfooled.data.thresholds import ENOUGH, EXACT, MOST, NEARLY
from unfooled.records.base import Gate
from unfooled.stats import association
from unfooled.stats.neighbours import row_hashes

GATE: Gate = "independent_repeats"
CAUSES = ("undeclared_group", "undeclared_time")
SCOPE = "It covers rows from among those of this table, and not a later period."


def _sorted_by_label(table: Scanned) -> bool:
    """Whether the end of the file lacks a class, or has no other. Sealing it could then decide nothing."""
    if not table.classes:
        steps = np.diff(table.y)
        return bool((steps >= 0).all() or (steps <= 0).all())
    early, late = np.array_split(table.strata, [len(table.y) * 3 // 4])
    return set(early.tolist()) != set(late.tolist())


def _calendar(table: Scanned) -> list[str]:
    """Columns such as month and day, if together they date each row and the label drifts down the file."""
    columns = table.columns
    found = table.clocks(columns) & columns.whole
    if not found.any() or len(np.unique(row_hashes(columns.values[found]))) < EXACT * len(table.y):
        return []
    in_order = (np.diff(columns.values[found]) >= 0).all(axis=1).any()
    drifts = len(table.rows) >= ENOUGH and association.autocorrelation(table.label)[0] >= MOST
    return [columns.names[at] for at in np.flatnonzero(found)] if in_order and drifts else []


def scan(table: Scanned) -> list[Finding]:
    if table.timed:
        return [Finding("not_applicable", "The plan declares the order of the rows.")]
    listed, grouped = np.arange(len(table.rows)), table.unit_kind == "group"
    order, blocked = table.order(listed, table.sites), table.unit_kind == "block of rows"
    calendar = [] if grouped else _calendar(table)
    if not (order.noticeable or blocked or calendar):
        return [Finding("pass", "Consecutive rows are no more alike than their labels explain.")]
    summary = f"Consecutive {'groups' if grouped else 'rows'} resemble each other"
    if order.noticeable:
        summary += f" (autocorrelation {order.label:.2f} in the label, {order.features:.2f} in the features)"
    summary += ", as in a time series or repeated measures."
    if grouped:
        advice = "If neighbouring groups share a source, declare it as the `site`."
        return [Finding("warn", summary, None, advice)]
    site = next((key for key in table.keys if key.hint == "site" and len(key.rows) == len(listed)), None)
    if site and table.site is None and not calendar and not table.order(listed, site.codes).noticeable:
        summary += f" {literal(site.column)} accounts for most of that."
        return [Finding("warn", summary, None, "If its values are sites", f"site: {scalar(site.column)}")]
    advice, line = "If runs of rows are subjects, declare their column as the `group`.", None
    if not _sorted_by_label(table):
        advice, line = f"{advice} If the rows are in time order", "ordered: true"
    # Blocks keep runs of like rows together. They cannot help where each row all but repeats the last.
    smooth = order.strong and (order.features >= NEARLY or not blocked)
    if (line or not blocked) and (smooth or calendar):
        summary += f" The file follows {literals(calendar)}." if calendar else ""
        summary += " A model could score by recalling a row's neighbours."
        return [Finding("fail", summary, None, advice, line, causes=CAUSES, scope=SCOPE)]
    if blocked:
        summary += " Blocks of consecutive rows were therefore kept together in every split."
    return [Finding("warn", summary, None, advice, line, causes=CAUSES, scope=SCOPE if line else None)]
