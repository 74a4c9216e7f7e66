"""Repeated measures of subjects that the plan does not name: a model can score by recognising them."""

import numpy as np

from unfooled.checks.scans._keys import Key
from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, by_urgency, literal
from unfooled.data.thresholds import CHANCE, CLEAR, EXACT, FEW, HANDFUL, MARKED, MOST, REPEATED
from unfooled.records.base import Gate, Status

GATE: Gate = "independent_repeats"
TRUST = ("subject", "prefix", "id", "none", "place")


def _shift(table: Scanned, key: Key) -> float:
    """The mean share of variance that the key sets, less the one feature that may merely recode it."""
    shares = np.sort(table.shifts(key))
    return float(shares[: max(len(shares) - 1, 1)].mean()) if len(shares) else 0.0


def _unnamed(table: Scanned, key: Key) -> Status:
    """Categories such as postcodes also predict, but nobody gave each the same number of rows."""
    sizes, label, text = key.sizes, key.label, key.amounts is None
    if label.p_value * len(table.keys) >= CHANCE or label.icc < MARKED or key.repeated < MOST or key.lopsided:
        return "pass"
    if key.listed and key.even and len(sizes) > FEW and (text or label.icc >= MOST):
        return "fail"
    shift, many = _shift(table, key), len(sizes) >= 2 * FEW
    if label.icc >= EXACT and shift >= MARKED and (text or key.even or many):
        return "fail"
    if label.icc >= EXACT and text and table.data.matrix and len(sizes) >= FEW:
        return "fail"  # Among thousands of features, a subject's trace may be too thin for any one to show.
    if label.icc >= EXACT and many and (text or key.listed) and key.column in table.columns.names:
        return "fail"  # With no trace in the other features, the key itself can still be memorised.
    if shift < MARKED:
        return "pass"
    designed = sizes.var() <= sizes.mean() or shift >= MOST
    if label.icc >= MOST and key.even and len(sizes) > FEW and designed:
        return "fail"
    return "warn" if text else "pass"


def _status(table: Scanned, key: Key) -> Status:
    alike = key.label.p_value < CHANCE
    if key.hint == "subject" and len(key.sizes) > 2:
        if key.repeated < REPEATED:
            return "warn" if key.repeated >= 1 - EXACT else "pass"
        return "fail" if alike or len(key.sizes) >= FEW else "warn"
    if len(key.sizes) <= HANDFUL:
        return "pass"
    if key.hint == "id":
        if key.lopsided or key.repeated < REPEATED:
            return "pass"
        in_panel = key.listed and key.even and len(key.sizes) > FEW
        return "fail" if in_panel or (alike and key.label.icc >= CLEAR) else "warn"
    if len(key.sizes) <= len(table.classes):
        return "pass"
    if key.hint != "prefix":
        return _unnamed(table, key)
    if key.repeated < REPEATED:
        return "pass"
    if alike and key.label.icc >= MARKED:
        return "fail"
    return "warn" if _shift(table, key) >= MARKED else "pass"


def _holds_whole_groups(table: Scanned, key: Key) -> bool:
    pairs = table.unit * (key.every_row.max() + 2) + key.every_row + 1
    return len(np.unique(pairs)) == len(table.rows)


def _finding(key: Key, status: Status) -> Finding:
    if key.label.p_value >= CHANCE:
        label = "the label is no more alike within one than chance allows"
    elif np.isclose(key.label.icc, 1):
        label = "the label never changes within one"
    else:
        label = f"the label is alike within one (intraclass correlation {key.label.icc:.2f})"
    lead = "Rows look like repeated measures." if status == "fail" else "Rows may be repeated measures."
    summary = f"{lead} {key.description}, and {label}. A model could score by recognising which it is."
    gaps = ", fill in the missing ones" if key.every_row.min() < 0 else ""
    advice = f"If {literal(key.column)} names subjects{gaps}"
    scope = f"It covers the values of {literal(key.column)} that this table has, and not new ones."
    return Finding(status, summary, key.column, advice, key.group_line, scope=scope)


def _same_levels(one: Key, other: Key) -> bool:
    return len(one.sizes) == len(other.sizes) == np.unique([one.every_row, other.every_row], axis=1).shape[1]


def scan(table: Scanned) -> list[Finding]:
    keys = [key for key in table.keys if key.hint in TRUST]
    keys.sort(key=lambda key: (TRUST.index(key.hint), -round(key.label.icc, 1), len(key.sizes)))
    findings: dict[str, Finding] = {}
    for key in keys:
        status = _status(table, key)
        # A key that cuts across the declared groups cannot replace them.
        if status == "pass" or (table.unit_kind == "group" and not _holds_whole_groups(table, key)):
            continue
        # A whole column is a plainer remedy than a pattern that finds the same subjects.
        whole = (other for other in keys if key.pattern and not other.pattern and _same_levels(key, other))
        key = next(whole, key)
        if key.column not in findings or (findings[key.column].status, status) == ("warn", "fail"):
            findings[key.column] = _finding(key, status)
    return by_urgency(list(findings.values()), "No column looks like an undeclared subject.")
