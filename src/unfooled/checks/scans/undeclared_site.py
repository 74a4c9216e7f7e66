"""Sites or batches that shift both the features and the label: a model can score by telling them apart.

A real category, such as a build or a subtype, can give the same table. So a failure needs more: a column that
is named like a site or a place, or clumps of rows that do not even overlap. The rest warns, and narrows the
verdict's scope.
"""

import re

import numpy as np
from scipy import special

from unfooled.checks.scans._keys import Key
from unfooled.checks.scans._table import STRUCTURE, Scanned
from unfooled.checks.scans.findings import Finding, by_urgency, literal, scalar
from unfooled.data.thresholds import (
    APART,
    CHANCE,
    CLEAR,
    ENOUGH,
    EXACT,
    FEW,
    HANDFUL,
    MARKED,
    NEARLY,
    REPEATED,
)
from unfooled.features.profile import words
from unfooled.records.base import Gate, Status
from unfooled.stats import association
from unfooled.stats.neighbours import clumps, sampled
from unfooled.stats.outputs import Floats, Ints

GATE: Gate = "correctness"
KIND = re.compile(r"(^| )(type|category|class|status|level|grade|stage|gender|sex|species)$")
"""Names that say outright that a column is a fact about a row."""


def _signal(scores: Floats, label: Floats) -> float:
    """Mean squared correlation of a feature with the label, as a multiple of what chance gives."""
    chance = (scores**2).sum() * (label**2).sum() / label.shape[1]
    return float(((scores @ label.T) ** 2).sum() / max(chance, association.TINY))


def _accounts_for_signal(scores: Floats, label: Floats, codes: Ints) -> bool:
    """Whether the levels shift the features, and the features say nothing of the label within a level."""
    if len(scores) < HANDFUL or association.clustering(scores, codes).p_value >= CHANCE:
        return False
    within = _signal(association.centred_within(scores, codes), association.centred_within(label, codes))
    nothing = special.chdtrc(len(scores), len(scores) * within) >= CHANCE
    return bool(nothing and within < _signal(scores, label))


def _only_signal(table: Scanned, key: Key, scores: Floats) -> bool:
    return _accounts_for_signal(scores[:, key.rows], table.label[:, key.rows], key.codes)


def _status(table: Scanned, key: Key, scores: Floats) -> Status:
    differs = key.label.p_value < CHANCE
    if key.hint == "site":
        visible = key.column in table.columns.names or table.shifts(key).sum() >= MARKED
        return "fail" if differs and visible else "warn"
    if KIND.search(words(key.column)):
        return "pass"
    # A column that nearly gives the label, or that the label gives, is a proxy.
    if not differs or key.label.icc >= NEARLY or key.sizes.mean() < FEW or len(key.sizes) > ENOUGH:
        return "pass"
    by_class = association.cross_tables(table.strata[None, table.rows[key.rows]], key.codes)
    if association.error_reduction(by_class)[0] >= NEARLY:
        return "pass"
    if _only_signal(table, key, scores):
        return "fail" if key.hint == "place" else "warn"
    return "warn" if key.hint == "place" and key.label.icc >= MARKED else "pass"


def _finding(table: Scanned, key: Key, status: Status) -> Finding:
    name = literal(key.column)
    if key.hint not in ("site", "place"):
        seen = "The features and the label differ between them, yet within one no feature follows the label."
    elif key.label.p_value < CHANCE:
        seen = f"The label differs between them (intraclass correlation {key.label.icc:.2f})."
    else:
        seen = "The label differs little between them, but the result may not carry over to other sites."
    summary = f"Rows may come from several sites or batches. {key.description}. {seen}"
    scope = f"It covers the values of {name} that this table has, and may rest on telling them apart."
    advice, line = f"If {name} names sites", f"site: {scalar(key.column)}" if key.pattern is None else None
    if table.site is not None:
        status, line = "warn", None
        advice = "A plan has one site. To allow for both, declare a column that joins the two."
    elif key.label.icc >= EXACT and len(key.sizes) > HANDFUL and table.data.group is None:
        advice, line = f"{advice}, each with one label", key.group_line
    elif line is None:
        advice += ", put the prefix in a column of its own and declare that as the `site`."
    if status == "fail":
        summary += " A model could score by telling them apart."
    return Finding(status, summary, key.column, advice, line, scope=scope)


def _scattered(scores: Floats, codes: Ints) -> bool:
    """Whether the levels differ in unrelated ways, as sites do. Grades of one trait lie along a line."""
    centres = association.level_sums(scores, codes) / np.sqrt(np.bincount(codes))
    spans = np.linalg.svd(centres, compute_uv=False)
    return bool(len(spans) > 2 and spans[1] >= CLEAR * spans[0])


def _clumped(scores: Floats, label: Floats) -> Finding | None:
    """Sites show as clumps of rows, each with a mixture of labels, whether or not a column names them."""
    rows = sampled(label.shape[1], 600)
    scores, label = scores[:, rows], label[:, rows]
    if len(scores) < HANDFUL or len(rows) < ENOUGH:
        return None
    codes, gap = clumps(scores, FEW)
    alike = association.clustering(label, codes)
    mixed = alike.p_value < CHANCE and alike.icc < NEARLY
    if gap < APART or not mixed or not _accounts_for_signal(scores, label, codes):
        return None
    summary = (
        f"Rows fall into {codes.max() + 1} separate clumps, as sites, batches or subtypes do. The label"
        " differs between them, yet within one no feature follows it. A model could score by telling them"
        " apart."
    )
    advice = (
        "If the rows come from several sites or batches, add a column for that and declare it as the `site`."
    )
    scope = (
        "The gain may rest on telling a few clumps of rows apart, so it says nothing of a new site or batch."
    )
    status: Status = "fail" if _scattered(scores, codes) else "warn"
    return Finding(status, summary, None, advice, causes=STRUCTURE, scope=scope)


def scan(table: Scanned) -> list[Finding]:
    columns = table.unit_columns
    # A value that many rows share, such as a count of 0, would make a clump of its own.
    commonest = association.level_counts(columns.codes[columns.measured]).max(axis=1, initial=0)
    fluid = np.flatnonzero(commonest < REPEATED * len(table.rows))
    scores = table.scores[fluid[sampled(len(fluid), 200)]]
    keys = [key for key in table.keys if key.repeated >= REPEATED and key.hint != "subject"]
    findings = [
        _finding(table, key, status)
        for key in sorted(keys, key=lambda key: (key.hint != "site", key.hint != "place", -key.label.icc))
        if (status := _status(table, key, scores)) != "pass"
    ]
    # Of the columns that no name points to, the one that sets most of the label is enough.
    unnamed = [
        f for f in findings if f.column not in {key.column for key in keys if key.hint in ("site", "place")}
    ]
    findings = [f for f in findings if f not in unnamed[1:]]
    failed = any(finding.status == "fail" for finding in findings)
    clumped = None if failed or table.timed else _clumped(scores, table.label)
    if clumped:
        # The column that accounts for the label is the name of the clumps.
        named = (
            key for key in keys if _only_signal(table, key, scores) and _status(table, key, scores) != "pass"
        )
        key = max(named, key=lambda key: key.label.icc, default=None)
        findings = [f for f in findings if key is None or f.column != key.column]
        findings.insert(0, _finding(table, key, clumped.status) if key else clumped)
    # The default baseline knows a confound, so telling its levels apart is no gain.
    findings = [f for f in findings if f.column not in table.data.confounds]
    return by_urgency(findings, "Nothing looks like an undeclared site or batch.")
