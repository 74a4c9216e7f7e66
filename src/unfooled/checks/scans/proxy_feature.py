"""A feature that restates the target, or was derived from it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, by_urgency, literal
from unfooled.features.profile import FEW_LEVELS
from unfooled.records.base import Gate, Status
from unfooled.stats import association
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.ranks import midranks

GATE: Gate = "correctness"
Seen = Iterator[tuple[int, Status, str]]


def _discrete(table: Scanned, found: Ints) -> Seen:
    tables = association.cross_tables(table.columns.codes[found], table.strata)
    rows = tables.sum(axis=(1, 2))
    real = association.dependence_p_values(tables, table.weight) * len(table.columns.names) < 0.001
    real &= rows >= len(table.y) / 2
    gives = association.error_reduction(tables)
    given = association.error_reduction(tables.transpose(0, 2, 1))
    varied = rows - tables.sum(axis=2).max(axis=1) >= np.maximum(10, 0.1 * rows)
    for at in np.flatnonzero(real):
        if gives[at] >= 0.85:
            yield found[at], "fail", f"alone removes {gives[at]:.0%} of the errors in guessing the label"
        elif table.classes and given[at] >= 0.98 and varied[at]:
            yield found[at], "fail", "can be read off the label, so it spells a part of it"
        elif gives[at] >= 0.7:
            yield found[at], "warn", f"alone removes {gives[at]:.0%} of the errors in guessing the label"


def _bands(table: Scanned, found: Ints) -> Seen:
    """Levels that cut a regression's target into ranges. A large true effect leaves a gap between them."""
    order = np.argsort(table.y)
    codes, steps = table.columns.codes[found][:, order], np.diff(table.y[order])
    changes = codes[:, 1:] != codes[:, :-1]
    touching = (changes * steps).max(axis=1, initial=0) <= 0.25 * table.y.std()
    outside_commonest = len(order) - association.level_counts(codes).max(axis=1)
    varied = outside_commonest >= max(10 / table.weight, 0.1 * len(order))
    for at in found[(changes.sum(axis=1) < table.columns.levels[found]) & touching & varied]:
        yield at, "fail", "cuts the target into ranges"


def _weakest_pair(values: Floats, classes: Ints) -> float:
    """The lowest AUC between classes that are next to each other on this feature."""
    parts = [values[(classes == code) & ~np.isnan(values)] for code in range(classes.max() + 1)]
    if min(map(len, parts)) == 0:
        return 0.5
    aucs = []
    for low, high in pairwise(sorted(parts, key=np.median)):
        ranks = midranks(np.concatenate([low, high])[None])
        aucs.append(association.class_aucs(ranks, np.repeat([0, 1], [len(low), len(high)]))[0, 1])
    return float(min(aucs))


def _separating(table: Scanned, found: Ints) -> Seen:
    columns = table.columns
    smallest = np.bincount(table.strata).min() * table.weight
    # In a small or wide table an honest feature can part the classes.
    decisive = smallest >= 50 and len(columns.names) < len(table.y)
    best = association.class_aucs(columns.ranks[found], table.strata).max(axis=1)
    for at in found[(best >= 0.95) & (smallest >= 10)]:
        if (auc := _weakest_pair(columns.values[at], table.strata)) >= 0.95:
            status: Status = "fail" if decisive and auc >= 0.999 else "warn"
            yield at, status, f"alone parts the classes (AUC {auc:.3f})"


def _correlated(table: Scanned, found: Ints) -> Seen:
    target = association.rank_scores(table.y[None].astype(float))[0]
    rhos = np.abs(association.correlations(table.columns.ranks[found], target))
    units = table.columns.known[found] * table.weight
    for at in np.flatnonzero((rhos >= 0.9) & (units >= 20)):
        status: Status = "fail" if rhos[at] >= (0.99 if units[at] >= 50 else 0.9999) else "warn"
        yield found[at], status, f"alone follows the target (rank correlation {rhos[at]:.3f})"


def scan(table: Scanned) -> list[Finding]:
    columns, rows = table.columns, len(table.y)
    most = min(max(FEW_LEVELS, 2 * len(table.classes)), rows * table.weight / 5)
    discrete = np.flatnonzero((columns.levels > 1) & (columns.levels <= most) & (columns.kinds != "M"))
    numeric = np.flatnonzero((columns.kinds == "f") & (columns.known >= rows / 2) & ~columns.index)
    seen = [*_discrete(table, discrete)]
    if table.classes:
        seen += _separating(table, numeric)
    else:
        seen += [*_bands(table, discrete), *_correlated(table, numeric)]
    failed = {columns.names[at]: text for at, status, text in reversed(seen) if status == "fail"}
    strong = {columns.names[at]: text for at, _, text in seen if columns.names[at] not in failed}
    advice = "If such a feature is derived from the target, or unknown when a prediction is needed"
    findings = []
    for name, text in reversed(failed.items()):
        summary = f"{literal(name)} {text}. It may be the target under another name."
        findings.append(Finding("fail", summary, name, advice, exclude=True))
    if strong:
        name, text = next(iter(strong.items()))
        more = f", and {len(strong) - 1} more features come close on their own" if len(strong) > 1 else ""
        advice = "Check that such features are measured without knowledge of the target."
        findings.append(Finding("warn", f"{literal(name)} {text}{more}.", name, advice))
    return by_urgency(findings, "No single feature gives the target away.")
