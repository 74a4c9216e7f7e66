"""Tiny models of a target with classes, and whether one is more perfect than a real predictor would be."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Rebuild
from unfooled.data.thresholds import CHANCE, CLEAR, ENOUGH, EXACT, FEW, HANDFUL, MARKED, MOST, NEARLY
from unfooled.stats import association
from unfooled.stats.neighbours import sampled
from unfooled.stats.outputs import Bools, Ints
from unfooled.stats.tiny_models import (
    cover,
    cut_guesses,
    errors_removed,
    forward_order,
    logistic_margins,
    one_sided_rules,
    weights_of,
)

MOST_COLUMNS = 60


@dataclass(frozen=True)
class Model:
    columns: list[int]
    how: str
    removed: float
    """The share of the errors in guessing the label that it removes."""
    crisp: bool
    """Whether it reads categories, as a recoded label would have, rather than cutting a measurement."""
    one_sided: bool = False
    """Whether it is right every time that it names one of the classes."""


def _real(table: Scanned, tables: Ints) -> Bools:
    return association.dependence_p_values(tables, table.weight) * len(table.columns.names) < CHANCE


def _by_levels(table: Scanned, found: Ints, codes: Ints, how: str) -> Iterator[Model]:
    tables = association.cross_tables(codes, table.strata)
    real, removed = _real(table, tables), association.error_reduction(tables)
    for at in np.flatnonzero(real):
        yield Model([found[at]], how, removed[at], crisp=True)


def _by_cuts(table: Scanned, found: Ints) -> Iterator[Model]:
    for at in found:
        known = table.columns.codes[at] >= 0
        classes = table.strata[known]
        guesses = cut_guesses(table.columns.values[at, known], classes)
        if _real(table, association.cross_tables(guesses[None], classes))[0]:
            yield Model([at], "cut at a fixed value", errors_removed(guesses, classes), crisp=False)


def _by_any_of(table: Scanned, found: Ints, *, crisp: bool) -> Iterator[Model]:
    """Each of a few conditions occurs in one class only, and together they make up that class."""
    values = table.columns.values[found]
    if crisp:
        values = np.where(table.columns.levels[found, None] == 2, values, np.abs(np.sign(values)))
    exceptions = int((1 - EXACT) * np.bincount(table.strata).min() / HANDFUL)
    for marked in (table.strata == 0, table.strata == 1):
        rules = one_sided_rules(values, marked, exceptions)
        beyond_chance = np.log(CHANCE / len(table.columns.names)) / np.log(marked.mean()) / table.weight
        chosen = cover(rules, marked, FEW if crisp else HANDFUL, beyond_chance)
        columns = list(dict.fromkeys(found[rule % len(found)] for rule in chosen))
        if len(columns) > 1 or (columns and crisp):
            removed = errors_removed(rules[chosen].max(axis=0), marked.astype(np.intp))
            yield Model(columns, "with values that only one class has", removed, crisp, one_sided=True)


def _by_total(table: Scanned, found: Ints) -> Iterator[Model]:
    """Classes that are ranges of a total score, as with the items of a questionnaire."""
    rows = sampled(len(table.y), 5_000)
    values, classes = table.columns.values[found][:, rows], association.renumbered(table.strata[rows])
    grade = (association.level_sums(values[:1], classes)[0] / np.bincount(classes))[classes]
    order = forward_order(values, grade)
    for count in range(2, len(order) + 1):
        items = values[order[:count]]
        total = np.sign(weights_of(items, grade)) @ items
        removed = errors_removed(cut_guesses(total, classes), classes)
        yield Model(list(found[order[:count]]), "added up", removed, crisp=False)


def _strongest(table: Scanned, usable: Bools) -> Ints:
    """The usable columns that differ most between the classes, strongest first."""
    found = np.flatnonzero(usable)
    shares = association.explained_shares(association.standardised(table.columns.ranks[found]), table.strata)
    return found[np.argsort(-shares, kind="stable")[:MOST_COLUMNS]]


def _single(table: Scanned, ranked: Ints) -> list[Model]:
    columns = table.columns
    discrete, counts = table.discrete, ranked[columns.levels[ranked] > 2]
    zero = np.where(columns.codes[counts] < 0, -1, columns.values[counts] == 0)
    return [
        *_by_levels(table, discrete, columns.codes[discrete], "alone"),
        *_by_levels(table, counts, zero, "by being zero or not"),
        *_by_cuts(table, counts),
    ]


def _joint(table: Scanned, found: Ints) -> Iterator[Model]:
    columns = table.columns
    if len(found) and table.strata.max() == 1:
        yield from _by_any_of(table, found, crisp=True)
        yield from _by_any_of(table, found, crisp=False)
    items = found[columns.whole[found] & (columns.known[found] == len(table.y))]
    if len(items) > 1:
        yield from _by_total(table, items)


def _alone(model: Model, rivals: list[Model]) -> bool:
    """In an easy table many columns do well and the best is nearly perfect. A leak stands alone."""
    return not any(other.removed >= MOST and other.columns[0] not in model.columns for other in rivals)


def _large(table: Scanned) -> bool:
    """In a small or wide table, honest measurements can part the classes."""
    smallest = np.bincount(table.strata).min() * table.weight
    return bool(smallest >= ENOUGH and len(table.columns.names) < len(table.y))


def _suspicious(table: Scanned, model: Model, rivals: list[Model]) -> bool:
    alone, large, single = _alone(model, rivals), _large(table), len(model.columns) == 1
    if model.removed >= EXACT:
        return large or (alone and single) or (model.crisp and (alone or single))
    if model.crisp and alone:
        return model.removed >= (MOST if model.one_sided and large and single else NEARLY)
    return False


def _boundary(table: Scanned, found: Ints) -> Iterator[Rebuild]:
    """Two classes that a line parts in the thick of the rows. Real kinds thin out where they meet.

    It only warns, since a simulation without noise looks the same.
    """
    rows = sampled(len(table.y), 2_000)
    values, classes = association.standardised(table.columns.values[found][:, rows]), table.strata[rows]
    order = forward_order(values, classes.astype(float))[:HANDFUL]
    for count in range(2, len(order) + 1):
        margins = logistic_margins(values[order[:count]], classes)
        removed = errors_removed(margins > 0, classes)
        if removed >= EXACT**2 and np.mean(np.abs(margins) < CLEAR * margins.std()) >= MARKED:
            yield _rebuild(Model(list(found[order[:count]]), "weighted and cut", removed, False), fails=False)
            return


def _parts_of_the_label(table: Scanned) -> Iterator[Rebuild]:
    """Columns that the class fixes. With few rows, a real trait may simply not have met its exception."""
    tables = association.cross_tables(table.columns.codes[table.discrete], table.strata)
    fixed = association.error_reduction(tables.transpose(0, 2, 1)) >= EXACT
    rarer = tables.sum(axis=(1, 2)) - tables.sum(axis=2).max(axis=1)
    for at in np.flatnonzero(fixed & _real(table, tables) & (rarer >= FEW)):
        seen = "can be read off the label, so it spells a part of it"
        yield Rebuild([table.discrete[at]], seen, fails=rarer[at] >= ENOUGH)


def _rebuild(model: Model, *, fails: bool) -> Rebuild:
    verb = "removes" if len(model.columns) == 1 else "remove"
    how = model.how if model.how == "alone" else f"({model.how})"
    return Rebuild(
        model.columns, f"{how} {verb} {model.removed:.0%} of the errors in guessing the label", fails
    )


def rebuilt_classes(table: Scanned) -> Iterator[Rebuild]:
    columns = table.columns
    ordered = table.well_filled & ((columns.kinds == "f") | (columns.levels == 2))
    ranked = _strongest(table, ordered)
    singles = sorted(_single(table, ranked), key=lambda model: -model.removed)
    close = [model for model in singles if model.removed >= NEARLY]
    outstanding = {model.columns[0] for model in close}
    rivals = [model for model in singles if model.columns[0] not in outstanding]
    failed: set[int] = set()
    leaking = any(_suspicious(table, model, rivals) for model in close)
    for model in close:
        fails = _suspicious(table, model, rivals) or (leaking and _alone(model, rivals))
        failed |= set(model.columns) if fails else set()
        yield _rebuild(model, fails=fails)
    yield from _parts_of_the_label(table)
    for _ in range(HANDFUL):
        joint = list(_joint(table, ranked[~np.isin(ranked, list(failed))]))
        found = next((model for model in joint if _suspicious(table, model, singles)), None)
        if found is None:
            break
        failed |= set(found.columns)
        yield _rebuild(found, fails=True)
    for model in joint:
        if model.crisp and model.removed >= CLEAR and _alone(model, singles):
            yield _rebuild(model, fails=False)
    if not failed and table.strata.max() == 1 and _large(table):
        yield from _boundary(table, ranked)
