"""A row number among the features. In a file that was sorted by label, it predicts the label."""

import numpy as np

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, by_urgency, literal
from unfooled.records.base import Gate
from unfooled.stats import association

GATE: Gate = "correctness"


def scan(table: Scanned) -> list[Finding]:
    found = np.flatnonzero(table.columns.index | table.unit_columns.index)
    ranks = table.columns.ranks[found]
    units = len(table.y) * table.weight
    if table.classes:
        measure, limit = "AUC", 0.65
        sizes = np.bincount(table.strata) * table.weight
        aucs = association.class_aucs(ranks, table.strata)
        clear = (aucs - 0.5) * np.sqrt(12 * sizes * (units - sizes) / (units + 1)) >= 3
        strengths = np.where(clear, aucs, 0).max(axis=1)
    else:
        measure, limit = "rank correlation", 0.3
        rhos = np.abs(association.correlations(ranks, table.target.label_scores(table.y)[0]))
        strengths = np.where(rhos * np.sqrt(units - 1) >= 3, rhos, 0)
    findings = []
    for at, strength in zip(found, strengths, strict=True):
        name, fails = table.columns.names[at], strength >= limit
        effect = f"it predicts the label ({measure} {strength:.2f})" if fails else "it is used as a feature"
        summary = f"{literal(name)} looks like a row number or an identifier, and {effect}."
        findings.append(
            Finding("fail" if fails else "warn", summary, name, "If it measures nothing", exclude=True)
        )
    return by_urgency(findings, "No feature looks like a row number.")
