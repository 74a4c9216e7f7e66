"""The exploration rows, and what several scans need of them."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from unfooled.checks.scans._keys import Key, find_keys
from unfooled.data.order import Order, serial_order
from unfooled.data.thresholds import CHANCE, FEW, HANDFUL, MOST
from unfooled.data.ties import copies_in
from unfooled.features.contract import Features
from unfooled.features.profile import INDEX_NAME, TIME_NAME, Profile
from unfooled.plan.table import Data
from unfooled.stats import association
from unfooled.stats.neighbours import Neighbours, nearest, row_hashes, sampled
from unfooled.stats.outputs import Bools, Floats, Ints
from unfooled.targets.contract import Target
from unfooled.targets.spelling import as_text

STRUCTURE = ("undeclared_group", "undeclared_time", "row_order")
"""The scans that can name the reason why rows resemble each other."""
RATE = re.compile(r"(^| )per ")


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
    def _scanned(self) -> Features:
        return self.features.scanned()

    @cached_property
    def columns(self) -> Profile:
        """The features, on every row."""
        return self._scanned.profile()

    @cached_property
    def parts(self) -> list["Scanned"]:
        """The table with each part of the label in the label's place, and the features that could tell it."""
        found = []
        for target, y, rows in self.target.parts(self.y):
            features = self.features if len(rows) == len(self.y) else self.features.take(rows)
            features = features.telling(target.label_scores(y))
            if target is self.target and features is self.features:
                return [self]
            site = None if self.site is None else self.site[rows]
            unit, others = association.renumbered(self.unit[rows]), self.others.take(rows)
            found.append(
                replace(self, features=features, others=others, y=y, target=target, unit=unit, site=site)
            )
        return found

    @cached_property
    def other_columns(self) -> Profile:
        return Profile.of(self.others)

    @cached_property
    def strata(self) -> Ints:
        """Each row's class, or decile."""
        return self.target.strata(self.y)

    @property
    def lines(self) -> Ints:
        """Each row's line in the file."""
        return self.others.index.to_numpy()

    @cached_property
    def copies(self) -> Ints | None:
        return self.unit if self.unit_kind == "distinct row" else copies_in(self.columns)

    @cached_property
    def sets(self) -> Ints | None:
        """Each row's group or set of copies. Blocks are no such sets: a fault shows in each of their rows."""
        if self.unit_kind == "block of rows":
            return self.copies
        return self.unit if self.unit_kind in ("group", "distinct row") else None

    @cached_property
    def weight(self) -> float:
        """The share of a row that counts as an independent sight of the label."""
        if self.sets is None:
            return 1.0
        return len(np.unique(self.sets * (self.strata.max() + 1) + self.strata)) / len(self.y)

    @cached_property
    def well_filled(self) -> Bools:
        """The features that vary, and that most rows have."""
        return (self.columns.known >= MOST * len(self.y)) & (self.columns.levels > 1)

    @cached_property
    def discrete(self) -> Ints:
        """The places of the features that are categories, with several rows in each."""
        columns = self.columns
        few = np.maximum(np.where(columns.kinds == "O", 2 * FEW, FEW), 2 * len(self.classes))
        most = np.minimum(few, len(self.y) * self.weight / HANDFUL)
        return np.flatnonzero(self.well_filled & (columns.levels <= most) & (columns.kinds != "M"))

    def following(self, at: int | np.integer) -> tuple[float, str]:
        """How closely the label follows a feature, from 0 to 1 and in words; 0 if chance could do that."""
        ranks = self.columns.ranks[at]
        if self.classes:
            marks = (self.strata == code for code in range(self.strata.max() + 1))
            tests = [association.rank_test(ranks, marked, self.weight) for marked in marks]
            strength = max((abs(2 * t.auc - 1) for t in tests if t.p_value < CHANCE), default=0.0)
            return strength, f"AUC {(1 + strength) / 2:.2f}"
        rho = abs(association.correlations(ranks[None], self.target.label_scores(self.y)[0])[0])
        real = 2 * special.ndtr(-rho * np.sqrt(self.columns.known[at] * self.weight)) < CHANCE
        return rho if real else 0.0, f"rank correlation {rho:.2f}"

    @staticmethod
    def clocks(columns: Profile) -> Bools:
        """Numbers that are named like a time. `T7` and `week_3` are measurements, and so is a rate."""
        found = columns.named(TIME_NAME, (columns.kinds == "f") & (columns.levels > 1))
        found[found] = [not columns.names[at][-1].isdigit() for at in np.flatnonzero(found)]
        return found & ~columns.named(RATE, found)

    @cached_property
    def rows(self) -> Ints:
        """One row of each group or set of copies. What follows is on these rows alone."""
        if self.sets is None:
            return np.arange(len(self.y))
        # A group's row is drawn at random, since first rows may all be one visit or one condition.
        order = np.arange(len(self.sets))
        if self.unit_kind == "group":
            np.random.default_rng(0).shuffle(order)
        return np.sort(order[np.unique(self.sets[order], return_index=True)[1]])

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
        frames = [(self._scanned.frame(), self.columns), (self.others, self.other_columns)]
        blocks = self.unit_kind == "block of rows"
        return [key for each in frames for key in find_keys(*each, self.rows, self.label, blocks=blocks)]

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
        count = min(2 * FEW, int(np.median(sizes)) // 3 if self.classes else len(distinct) // 6)
        if count <= HANDFUL or len(unit) - np.unique(unit, return_counts=True)[1].max() < count:
            return None
        found = nearest(points[:, distinct], unit, count)
        return found, found.agreement(self.label[:, distinct])
