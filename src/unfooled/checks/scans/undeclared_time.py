"""A date along which the label drifts: random folds let a model see the future."""

import re

import numpy as np
from scipy import special

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, by_urgency, literal, scalar
from unfooled.data.thresholds import CHANCE, CLEAR, ENOUGH, FEW
from unfooled.records.base import Gate
from unfooled.stats import association
from unfooled.stats.outputs import Floats

GATE: Gate = "independent_repeats"
BIRTH = re.compile("birth|born|dob")
MOST_COLUMNS = 10


def _within_series(table: Scanned) -> list[Floats]:
    """The label, then less its one and two strongest categories: series that share dates hide drift."""
    labels = [table.label]
    ways = [key.codes for key in table.keys if key.amounts is None and len(key.codes) == len(table.rows)]
    ways = [codes for codes in ways if len(codes) >= FEW * (codes.max() + 1)][:ENOUGH]
    for _ in range(2):
        labels += sorted((association.centred_within(labels[-1], codes) for codes in ways), key=np.var)[:1]
    return labels


def _finding(table: Scanned, name: str, times: Floats, date: bool, labels: list[Floats]) -> Finding | None:
    # Ties are broken at random, or the file's own order would pass for time.
    known = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times)))
    sequence = known[np.argsort(times[known], kind="stable")]
    if len(sequence) <= FEW:
        return None
    order = table.order(sequence, table.sites)
    likeness = max(
        association.autocorrelation(association.standardised(label[:, sequence]))[0] for label in labels
    )
    drifts = date and likeness >= max(CLEAR, -special.ndtri(CHANCE) / np.sqrt(len(sequence)))
    if drifts or order.noticeable:
        summary = (
            f"Rows that are close in {literal(name)} resemble each other (autocorrelation {likeness:.2f} "
            "in the label). A model could score by seeing the future."
        )
    elif date:
        summary = f"{literal(name)} holds dates. Little drift shows along them, but the split ignores time."
    else:
        return None
    # Declared groups decide the split, so declaring time as well would not change it.
    fails = (drifts or order.noticeable if date else order.strong) and table.unit_kind != "group"
    gaps = ", fill in the missing dates" if len(known) < len(times) else ""
    advice, line = f"If the claim is about later rows{gaps}", f"time: {scalar(name)}"
    scope = f"It covers the span of {literal(name)} that this table has, and not a later period."
    causes = ("undeclared_group",)
    return Finding(
        "fail" if fails and not gaps else "warn", summary, name, advice, line, causes=causes, scope=scope
    )


def scan(table: Scanned) -> list[Finding]:
    if table.timed:
        return [Finding("not_applicable", "The plan declares the order of the rows.")]
    findings = []
    for columns in (table.columns, table.other_columns):
        dates = (columns.kinds == "M") & (columns.levels > 1)
        usable = dates | (table.clocks(columns) & (columns.levels > FEW))
        usable &= ~columns.named(BIRTH, usable)
        finest_first = sorted(np.flatnonzero(usable), key=lambda at: (not dates[at], -columns.levels[at]))
        labels = _within_series(table) if dates.any() else [table.label]
        for at in finest_first[:MOST_COLUMNS]:
            if found := _finding(table, columns.names[at], columns.values[at, table.rows], dates[at], labels):
                findings.append(found)
    failures = [finding for finding in findings if finding.status == "fail"]
    return by_urgency(failures or findings[:1], "No column looks like an undeclared time.")
