"""Sites or batches that shift both the features and the label: a model can score by telling them apart."""

import numpy as np

from unfooled.checks.scans._keys import Key
from unfooled.checks.scans._table import STRUCTURE, Scanned
from unfooled.checks.scans.findings import Finding, by_urgency, scalar
from unfooled.features.profile import FEW_LEVELS
from unfooled.records.base import Gate, Status
from unfooled.stats import association
from unfooled.stats.neighbours import clumps, sampled
from unfooled.stats.outputs import Floats, Ints

GATE: Gate = "correctness"
MOST_SITES = 30


def _signal(scores: Floats, label: Floats) -> float:
    """Mean squared correlation of a feature with the label, as a multiple of what chance gives."""
    chance = (scores**2).sum() * (label**2).sum() / label.shape[1]
    return float(((scores @ label.T) ** 2).sum() / max(chance, association.TINY))


def _accounts_for_signal(scores: Floats, label: Floats, codes: Ints) -> bool:
    """Whether the levels shift most features, and the features say nothing of the label within a level."""
    if len(scores) < 5 or np.median(association.explained_shares(scores, codes)) < 0.05:
        return False
    pooled = _signal(scores, label)
    within = _signal(association.centred_within(scores, codes), association.centred_within(label, codes))
    return pooled >= 2 and within <= min(1 + 4 * np.sqrt(2 / len(scores)), 1 + 0.4 * (pooled - 1))


def _status(table: Scanned, key: Key, scores: Floats) -> Status:
    clustered = table.clusters(key)
    if key.hint == "site":
        shifts = table.shifts(key) if clustered else np.empty(0)
        in_features = key.column in table.columns.names and key.label.icc >= 0.1
        return "fail" if (len(shifts) and shifts.mean() >= 0.02) or (clustered and in_features) else "warn"
    # A column that nearly gives the label, or that the label gives, is a proxy.
    if not clustered or key.label.icc > 0.7 or len(key.sizes) > MOST_SITES or key.sizes.mean() < 10:
        return "pass"
    by_class = association.cross_tables(table.strata[None, table.rows[key.rows]], key.codes)
    if association.error_reduction(by_class)[0] > 0.85:
        return "pass"
    return (
        "fail" if _accounts_for_signal(scores[:, key.rows], table.label[:, key.rows], key.codes) else "pass"
    )


def _finding(table: Scanned, key: Key, status: Status) -> Finding:
    if key.hint != "site":
        seen = "Most features and the label differ between them, yet within one no feature follows the label."
    elif key.label.p_value < 0.001:
        seen = f"The label differs between them (intraclass correlation {key.label.icc:.2f})."
    else:
        seen = "The label differs little between them, but the result may not carry over to other sites."
    summary = f"Rows may come from several sites or batches. {key.description}. {seen}"
    if table.site is not None:
        advice = "A plan has one site. To allow for both, declare a column that joins the two."
        return Finding("warn", summary, key.column, advice)
    if status == "fail":
        summary += " A model could score by telling them apart."
    if key.pattern is not None:
        advice = "If these are sites, put the prefix in a column of its own and declare that as the `site`."
        return Finding(status, summary, key.column, advice)
    if key.label.icc >= 0.95 and len(key.sizes) >= 6 and table.data.group is None:
        return Finding(status, summary, key.column, "If these are sites, each with one label", key.group_line)
    return Finding(status, summary, key.column, "If these are sites", f"site: {scalar(key.column)}")


def _unrecorded(scores: Floats, label: Floats) -> list[Finding]:
    """Sites that no column names show as clumps of rows, each with a mixture of labels."""
    rows = sampled(label.shape[1], 600)
    scores, label = scores[:, rows], label[:, rows]
    if len(scores) < 5 or len(rows) < 60 or np.median(np.abs(np.corrcoef(scores[:20]))) < 0.1:
        return []
    codes, gap = clumps(scores, 12)
    alike = association.clustering(label, codes)
    # Slices of one continuous trait lie along a line, and can look 4 SDs apart.
    spans = np.linalg.svd(
        association.level_sums(scores, codes) / np.sqrt(np.bincount(codes)), compute_uv=False
    )
    separate = gap >= (3.3 if len(spans) > 2 and spans[1] >= 0.5 * spans[0] else 5)
    if (
        not separate
        or alike.p_value >= 0.001
        or alike.icc > 0.65
        or not _accounts_for_signal(scores, label, codes)
    ):
        return []
    summary = (
        f"Rows fall into {codes.max() + 1} separate clumps, as sites or batches do. The label differs "
        "between them, yet within one no feature follows it. A model could score by telling them apart."
    )
    advice = (
        "If the rows come from several sites or batches, add a column for that and declare it as the `site`."
    )
    return [Finding("fail", summary, None, advice, causes=STRUCTURE)]


def scan(table: Scanned) -> list[Finding]:
    columns = table.unit_columns
    fluid = np.flatnonzero(columns.levels[columns.measured] > FEW_LEVELS)
    scores = table.scores[fluid[sampled(len(fluid), 200)]]
    findings = [
        _finding(table, key, status)
        for key in sorted(table.keys, key=lambda key: (key.hint != "site", -key.label.icc))
        if key.repeated >= 0.2 and key.hint != "subject" and (status := _status(table, key, scores)) != "pass"
    ]
    if not table.timed and not any(finding.status == "fail" for finding in findings):
        findings += _unrecorded(scores, table.label)
    return by_urgency(findings, "Nothing looks like an undeclared site or batch.")
