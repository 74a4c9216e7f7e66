"""Neighbouring rows that are alike, and the contiguous blocks that then become the units."""

from dataclasses import dataclass

import numpy as np

from unfooled.data.ties import copies_in, runs_in
from unfooled.features.profile import TIME_NAME, WIDE, Profile
from unfooled.stats import association
from unfooled.stats.outputs import Floats, Ints
from unfooled.targets.contract import Target

BLOCKS = 12
"""The fewest blocks that hold each class, however long the memory."""
MEMORIES_A_BLOCK = 4
"""So that few rows lie near enough to a block's edge to have a look-alike beyond it."""


@dataclass(frozen=True)
class Order:
    """How much each row resembles the next: lag-1 autocorrelations, or 0 where the label shows none."""

    label: float
    features: float
    """Of the features less their class means, so that sorting by label leaves none."""
    noticeable: bool
    strong: bool
    memory: int = 1
    """The distance at which rows have lost nine tenths of the likeness that could reveal a label."""


def _likeness(label: Floats, features: Floats, lag: int) -> float:
    """A neighbour gives a label away only as far as both its features and its label are alike."""
    return max(0, association.autocorrelation(label, lag)[0]) * association.autocorrelation(features, lag)[0]


def serial_order(table: Profile, label: Floats, classes: Ints, site: Ints | None, rows: Ints) -> Order:
    """The likeness of consecutive `rows`, less what sorting by a feature or a factorial layout gives."""
    count = len(rows)
    label = label[:, rows] if site is None else association.centred_within(label, site)[:, rows]
    if count < 20 or association.autocorrelation(label)[0] < 3 / np.sqrt(count):
        return Order(0.0, 0.0, False, False)
    codes, levels = table.codes[table.measured][:, rows], table.levels[table.measured]
    rises, falls = (codes[:, 1:] > codes[:, :-1]).sum(axis=1), (codes[:, 1:] < codes[:, :-1]).sum(axis=1)
    sorting = (np.minimum(rises, falls) <= 0.1 * (rises + falls)) & (rises + falls > 0)
    clock = table.named(TIME_NAME, table.measured & (len(table.names) < WIDE))[table.measured]
    few = levels <= BLOCKS
    largest = association.level_counts(codes[few])[:, 1:].max(axis=1)
    factor = few.copy()
    factor[few] = largest * levels[few] <= 1.5 * count
    free = ~(sorting | factor)

    strata = classes if site is None else association.renumbered(classes * (site.max() + 1) + site)
    scores = association.centred_within(table.scores[free], strata)[:, rows]
    keys = np.flatnonzero(sorting & ~clock)[:3]
    along = table.scores[keys][:, rows]
    along = np.vstack([along, label]) if len(label) == 1 else along
    if len(along):
        scores = association.detrended(scores, association.centred_within(along, strata[rows]))
    r_label = association.autocorrelation(association.detrended(label, along[: len(keys)]))[0]
    r_features, error = association.autocorrelation(scores)
    r_fluid = association.autocorrelation(scores[(~few & (rises + falls > count / 2))[free]])[0]
    # Likeness that outlasts the label's own, as at a site with both classes, does not reveal the label.
    lag = 2
    while lag < count // 4 and association.autocorrelation(label, lag)[0] > 0.1 * r_label:
        lag *= 2
    next_row, lasting = (np.clip(association.lagged_products(scores, step), 0, 0.999) for step in (1, lag))
    passing = (
        float(np.mean((next_row - lasting) / (1 - np.minimum(lasting, next_row)))) if len(scores) else 0.0
    )
    noticeable = r_label >= 3 / np.sqrt(count) and r_features >= max(0.1, 3.5 * error) and passing >= 0.1
    strong = noticeable and r_label >= 0.3 and r_fluid >= 0.4
    # Nor does mild likeness matter beside classes that differ by more than it.
    if noticeable and not strong and site is None and len(label) > 1:
        noticeable = r_features > association.explained_shares(table.scores[free], classes).mean()
    memory = 2
    while (
        noticeable
        and memory < count // 4
        and _likeness(label, scores, memory) > 0.1 * _likeness(label, scores, 1)
    ):
        memory *= 2
    return Order(r_label, r_features, bool(noticeable), bool(strong), memory)


def order_blocks(table: Profile, y: np.ndarray, target: Target, site: Ints | None = None) -> Ints | None:
    """Contiguous blocks as unit codes where consecutive rows resemble each other, else None.

    Blocks are as short as that likeness allows. Exact copies share a block, so these units
    can stand in for those of `copies_in`. Likeness that a declared `site` explains does not count.
    """
    copies = copies_in(table)
    originals = np.arange(len(y)) if copies is None else np.unique(copies, return_index=True)[1][copies]
    rows, original = np.unique(originals, return_inverse=True)
    if (runs := runs_in(table.take(rows), y[rows])) is not None:
        return runs[original]
    label = target.label_scores(y[rows])
    strata = target.strata(y[rows])
    sites = None if site is None else association.renumbered(site[rows])
    order = serial_order(table.take(rows), label, strata, sites, np.arange(len(rows)))
    if not order.noticeable:
        return None
    classes, place = target.class_of(y[rows]), np.arange(len(rows))
    length = max(1, min(MEMORIES_A_BLOCK * order.memory, len(rows) // (2 * BLOCKS)))
    while length > 2 and any(
        len(np.unique(place[classes == code] // length)) < BLOCKS for code in np.unique(classes)
    ):
        length = length * 3 // 4
    return (place // length)[original]
