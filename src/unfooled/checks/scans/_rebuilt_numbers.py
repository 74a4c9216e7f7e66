"""Tiny models of a numeric target, and whether one is more perfect than a real predictor would be."""

from collections.abc import Iterator

import numpy as np

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Rebuild
from unfooled.data.thresholds import CLEAR, ENOUGH, EXACT, FEW, FORMULA, HANDFUL, MARKED, MOST, NEARLY
from unfooled.stats import association
from unfooled.stats.neighbours import sampled
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.tiny_models import Formula, FormulaSearch, cut_guesses, errors_removed


def _allowed(table: Scanned, target: Floats, explained: float) -> float:
    """The error under which a model is too good. In a slow series the last value is that good, honestly."""
    if not table.timed and table.unit_kind != "block of rows":
        return 1 - explained
    persistence = float(np.diff(association.standardised(target)).var())
    return min(1 - explained, max(MOST * persistence, association.TINY))


def cuts_the_target(table: Scanned, codes: Ints) -> bool:
    """Whether the levels are ranges of the target that touch. A large true effect leaves a gap."""
    y, levels = table.y[codes >= 0], association.renumbered(codes[codes >= 0])
    if (len(y) - np.bincount(levels).max()) * table.weight < FEW:
        return False
    guesses = cut_guesses(y, levels)
    if errors_removed(guesses, levels) < EXACT:
        return False
    order = np.argsort(y, kind="stable")
    steps = np.diff(y[order])
    gaps = steps[np.diff(guesses[order]) != 0]
    return bool(gaps.min() <= max(CLEAR * y.std(), np.median(steps[steps > 0])))


def _bands(table: Scanned) -> Iterator[Rebuild]:
    codes = table.columns.codes[table.discrete]
    removed = association.error_reduction(association.cross_tables(codes, table.strata).transpose(0, 2, 1))
    for at in table.discrete[np.argsort(-removed, kind="stable")[:ENOUGH]]:
        if cuts_the_target(table, table.columns.codes[at]):
            yield Rebuild([at], "cuts the target into ranges", fails=True)


def _followers(table: Scanned, found: Ints) -> Iterator[Rebuild]:
    target = association.rank_scores(table.y[None].astype(float))[0]
    rhos = np.abs(association.correlations(table.columns.ranks[found], target))
    units = table.columns.known[found] * table.weight
    for at in sorted(np.flatnonzero((rhos**2 >= NEARLY) & (units >= 2 * FEW)), key=lambda at: -rhos[at]):
        fails = 1 - rhos[at] ** 2 <= _allowed(table, target, EXACT if units[at] >= ENOUGH else FORMULA)
        yield Rebuild([found[at]], f"alone follows the target (rank correlation {rhos[at]:.3f})", fails)


def _plain_total(search: FormulaSearch, formulas: list[Formula], allowed: float) -> Formula | None:
    """A sum has no weights to fit, so it counts even if a small part of it is not in the table."""
    parts = (
        [line for line, weight in zip(f.lines, f.weights, strict=True) if round(abs(weight)) == 1]
        for f in formulas
    )
    fits = [search.fitted(list(lines)) for lines in dict.fromkeys(map(tuple, parts)) if len(lines) > 1]
    totals = [search.judged(fit.lines, np.sign(fit.weights)) for fit in fits]
    best = min(totals, key=lambda total: total.unexplained, default=None)
    return best if best and best.unexplained <= min(allowed, MOST * formulas[0].unexplained) else None


def _formula(table: Scanned, found: Ints, *, logarithms: bool) -> Rebuild | None:
    rows = sampled(len(table.y), 2_000)
    values, target = table.columns.values[found][:, rows], table.y[rows].astype(float)
    if logarithms:
        positive = (values > 0).sum(axis=1) > MOST * len(rows)
        found, values = found[positive], values[positive][:, target > 0]
        values, target = np.log(np.where(values > 0, values, np.nan)), np.log(target[target > 0])
    if len(target) < max(2 * FEW, MOST * len(rows)) or not len(found):
        return None
    search = FormulaSearch(values, target, slips=MARKED)
    if not (formulas := search.growing()):
        return None
    best = search.shortest(formulas)
    allowed = _allowed(table, table.y, EXACT)
    half_step = np.diff(np.unique(target)).min(initial=np.inf) / 2
    rounded = best.unexplained <= allowed and best.unexplained * search.spread(target) <= 2 * half_step**2
    exact = rounded or best.unexplained <= _allowed(table, table.y, FORMULA)
    if not exact:
        total = None if logarithms else _plain_total(search, formulas, allowed)
        if total is None and (logarithms or best.unexplained > allowed or len(best.lines) == 1):
            return None
        best, exact = total or best, total is not None
    sizes = np.sort(np.abs(best.weights))
    kinds = 1 + np.count_nonzero(np.diff(sizes) > np.sqrt(best.unexplained + association.TINY) * sizes[-1])
    how = "a product or ratio" if logarithms else "a sum" if kinds == 1 else "a weighted sum"
    share = f"{max(1 - best.unexplained, 0):.2%} of its variance"
    columns = list(found[best.lines])
    if len(columns) == 1:
        return Rebuild(columns, f"alone follows the target ({share})", fails=True)
    # Many unlike weights are a simulation without noise, not a column that somebody worked out.
    seen = f"rebuild the target as {how} ({share})"
    return Rebuild(
        columns, seen, fails=bool(exact and kinds <= HANDFUL), culprits=None if kinds == 1 else columns[:1]
    )


def rebuilt_numbers(table: Scanned) -> Iterator[Rebuild]:
    numeric = np.flatnonzero(table.well_filled & (table.columns.kinds == "f"))
    yield from _followers(table, numeric)
    yield from _bands(table)
    left = numeric[np.nanmax(np.abs(table.columns.values[numeric]), axis=1, initial=0) < 1e100]
    for _ in range(HANDFUL):
        found = _formula(table, left, logarithms=False)
        if found is None or not found.fails:
            found = _formula(table, left, logarithms=True) or found
        if found:
            yield found
        if found is None or not found.fails:
            return
        left = left[~np.isin(left, found.culprits or found.columns)]
