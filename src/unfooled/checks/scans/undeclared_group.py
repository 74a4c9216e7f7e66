"""Repeated measures of subjects that the plan does not name: a model can score by recognising them."""

import numpy as np

from unfooled.checks.scans._keys import Key
from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, by_urgency
from unfooled.records.base import Gate, Status

GATE: Gate = "independent_repeats"
TRUST = ("subject", "prefix", "id", "none")


def _shift(table: Scanned, key: Key) -> float:
    """The mean share of variance that the key sets, less the one feature that may merely recode it."""
    shares = np.sort(table.shifts(key))
    return float(shares[: max(len(shares) - 1, 1)].mean()) if len(shares) else 0.0


def _unnamed(table: Scanned, key: Key) -> Status:
    """Categories such as postcodes also predict, but their levels are uneven and their labels vary."""
    sizes, label = key.sizes, key.label
    if label.p_value >= 1e-4 or label.icc < 0.1 or key.repeated < 0.5 or sizes.max() > 0.2 * sizes.sum():
        return "pass"
    even = sizes.std() <= 0.5 * sizes.mean()
    constant = label.icc >= 0.95 and (even or key.amounts is None)
    if _shift(table, key) < 0.1:
        # With no trace in the features, only the key itself can be memorised.
        listed = key.amounts is None or np.count_nonzero(np.diff(key.codes)) < len(sizes)
        return (
            "fail"
            if constant and listed and len(sizes) >= 20 and key.column in table.columns.names
            else "pass"
        )
    return "fail" if constant or (label.icc >= 0.5 and even and len(sizes) >= 15) else "warn"


def _status(table: Scanned, key: Key) -> Status:
    if len(key.sizes) < (4 if key.hint == "subject" else 6):
        return "pass"
    clustered = table.clusters(key) and key.repeated >= 0.2
    if key.hint == "subject":
        return "fail" if clustered else "warn"
    if key.hint == "id":
        if key.sizes.max() > max(0.2 * key.sizes.sum(), 1.5 * key.sizes.mean()):
            return "pass"
        return "fail" if clustered and (key.label.icc >= 0.1 or key.sizes.mean() <= 20) else "warn"
    if len(key.sizes) <= len(table.classes):
        return "pass"
    if key.hint == "none":
        return _unnamed(table, key)
    if clustered and key.label.icc >= 0.1:
        return "fail"
    return "warn" if key.repeated >= 0.2 and _shift(table, key) >= 0.05 else "pass"


def _holds_whole_groups(table: Scanned, key: Key) -> bool:
    pairs = table.unit * (key.every_row.max() + 2) + key.every_row + 1
    return len(np.unique(pairs)) == len(table.rows)


def scan(table: Scanned) -> list[Finding]:
    keys = [key for key in table.keys if key.hint in TRUST]
    keys.sort(key=lambda key: (TRUST.index(key.hint), -round(key.label.icc, 1), len(key.sizes)))
    findings: dict[str, Finding] = {}
    for key in keys:
        status = _status(table, key)
        # A key that cuts across the declared groups cannot replace them.
        if status == "pass" or (table.unit_kind == "group" and not _holds_whole_groups(table, key)):
            continue
        if key.column in findings and (findings[key.column].status == "fail" or status == "warn"):
            continue
        if key.label.p_value >= 0.001:
            label = "the label is no more alike within one than chance allows"
        elif key.label.icc > 0.9999:
            label = "the label never changes within one"
        else:
            label = f"the label is alike within one (intraclass correlation {key.label.icc:.2f})"
        lead = "Rows look like repeated measures." if status == "fail" else "Rows may be repeated measures."
        summary = f"{lead} {key.description}, and {label}. A model could score by recognising which it is."
        gaps = ", fill in the missing ones" if key.every_row.min() < 0 else ""
        findings[key.column] = Finding(
            status, summary, key.column, f"If these are subjects{gaps}", key.group_line
        )
    return by_urgency(list(findings.values()), "No column looks like an undeclared subject.")
