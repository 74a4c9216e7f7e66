"""The exploration rows, and what several scans need of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from unfooled.checks.scans._keys import Key, find_keys
from unfooled.data.order import Order, serial_order
from unfooled.data.ties import copies_in
from unfooled.features.contract import Features
from unfooled.features.profile import INDEX_NAME, Profile
from unfooled.plan.table import Data
from unfooled.stats import association
from unfooled.stats.neighbours import Neighbours, nearest, row_hashes, sampled
from unfooled.stats.outputs import Floats, Ints
from unfooled.targets.contract import Target
from unfooled.targets.spelling import as_text

STRUCTURE = ("undeclared_group", "undeclared_time", "row_order")
"""The scans that can name the reason why rows resemble each other."""


@dataclass
class Scanned:
    """Exploration rows in file order. Declared group, site and time columns are in neither frame."""

    features: Features
    others: pd.DataFrame
    """Excluded columns, row names and the `id` column: never proxies, but they may reveal structure."""
    y: np.ndarray
    target: Target
    unit: Ints
    unit_kind: str
    """`row`, `group`, `distinct row`, `block of rows` or `time block`."""
    site: Ints | None
    data: Data

    @property
    def classes(self) -> list[str]:
        return list(map(as_text, self.target.names))

    @property
    def timed(self) -> bool:
        return self.data.time is not None or self.data.ordered

    @cached_property
    def columns(self) -> Profile:
        """The features, on every row."""
        return self.features.profile()

    @cached_property
    def other_columns(self) -> Profile:
        return Profile.of(self.others)

    @cached_property
    def strata(self) -> Ints:
        """Each row's class, or decile."""
        return self.target.strata(self.y)

    @cached_property
    def weight(self) -> float:
        """The share of a row that counts as an independent sight of the label."""
        if len(self.rows) == len(self.y):
            return 1.0
        return len(np.unique(self.unit * (self.strata.max() + 1) + self.strata)) / len(self.y)

    @cached_property
    def copies(self) -> Ints | None:
        return self.unit if self.unit_kind == "distinct row" else copies_in(self.columns)

    @cached_property
    def rows(self) -> Ints:
        """One row of each group or set of copies. What follows is on these rows alone."""
        sets = self.unit if self.unit_kind in ("group", "distinct row") else None
        if self.unit_kind == "block of rows":
            sets = self.copies
        if sets is None:
            return np.arange(len(self.y))
        # A group's row is drawn at random, since first rows may all be one visit or one condition.
        order = np.arange(len(sets))
        if self.unit_kind == "group":
            np.random.default_rng(0).shuffle(order)
        return np.sort(order[np.unique(sets[order], return_index=True)[1]])

    @cached_property
    def unit_columns(self) -> Profile:
        return self.columns.take(self.rows)

    @cached_property
    def sites(self) -> Ints | None:
        return None if self.site is None else association.renumbered(self.site[self.rows])

    def within_sites(self, values: Floats) -> Floats:
        return values if self.sites is None else association.centred_within(values, self.sites)

    @cached_property
    def label(self) -> Floats:
        return self.within_sites(self.target.label_scores(self.y[self.rows]))

    @cached_property
    def scores(self) -> Floats:
        return self.within_sites(self.unit_columns.scores)

    @cached_property
    def keys(self) -> list[Key]:
        frames = [(self.features.frame(), self.columns), (self.others, self.other_columns)]
        return [key for frame, columns in frames for key in find_keys(frame, columns, self.rows, self.label)]

    @cached_property
    def identifier(self) -> str | None:
        """A column that names each row once."""
        for columns in (self.other_columns, self.columns):
            once = columns.levels == len(self.y)
            found = once & (columns.index | columns.named(INDEX_NAME, once & (columns.kinds == "O")))
            if found.any():
                return columns.names[found.argmax()]
        return None

    def order(self, sequence: Ints, sites: Ints | None) -> Order:
        """How alike consecutive rows are, within sites, when `rows` are put in this sequence."""
        return serial_order(self.unit_columns, self.label, self.strata[self.rows], sites, sequence)

    def clusters(self, key: Key) -> bool:
        """Whether the label differs by the key. Sealing blocks of one class unbalances large levels."""
        large = self.unit_kind == "block of rows" and len(key.sizes) < 2 * len(np.unique(self.unit))
        return key.label.p_value < 0.001 and (not large or key.label.icc >= 0.4)

    def shifts(self, key: Key) -> Floats:
        """For each measured feature but the key itself, the share of its variance that the key sets."""
        columns = self.unit_columns
        used = sampled(len(self.scores), 200)
        used = used[[columns.names[at] != key.column for at in np.flatnonzero(columns.measured)[used]]]
        scores = self.scores[used][:, key.rows]
        if key.amounts is not None:
            scores = association.detrended(scores, key.amounts[None])
        return association.explained_shares(scores, key.codes)

    def neighbours(self, points: Floats) -> tuple[Neighbours, Floats] | None:
        """Each distinct point's neighbours in other units, and their agreement in label; None if too few."""
        distinct = np.sort(np.unique(row_hashes(points[sampled(len(points), 2_000)]), return_index=True)[1])
        distinct = distinct[sampled(len(distinct), 200_000)]
        unit = self.unit[self.rows][distinct]
        sizes = np.unique(self.strata[self.rows][distinct], return_counts=True)[1]
        count = min(20, int(np.median(sizes)) // 3 if self.classes else len(distinct) // 6)
        if count < 6 or len(unit) - np.unique(unit, return_counts=True)[1].max() < count:
            return None
        found = nearest(points[:, distinct], unit, count)
        return found, found.agreement(self.label[:, distinct])
