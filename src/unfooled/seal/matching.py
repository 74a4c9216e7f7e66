"""Finding today's rows in one seal: by their values, by other seals, by their place or by their ids."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from unfooled.features.hashes import total
from unfooled.records.entries import Seal
from unfooled.seal.identity import Rows, lookup, ordered_total, rank_sketch
from unfooled.stats.outputs import Bools, Ints
from unfooled.stats.packing import Hashes, unpack_hashes

SKETCH_AGREEMENT = 50
"""Of a sketch's 64 bits. Unrelated columns agree on this many, or this few, once in 100,000."""
MIXED_LABELS = 20
"""Labels that change this often from row to row would not all stay put if the rows were mixed up."""


def _filled(position: Ints, offered: Ints) -> Ints:
    """Give unmatched rows the offered places, where no other row has taken them."""
    return np.where((position < 0) & ~np.isin(offered, position), offered, position)


def _gapless(identifiers: pd.Series) -> bool:
    """Whether they count the rows off, as ids do that were made again after sorting or filtering."""
    numbers = pd.to_numeric(identifiers.astype(str).str.extract(r"(\d+)(?:\.0)?$")[0]).astype(float)
    from_the_start = numbers.min() % 100 <= 1
    return bool(from_the_start and numbers.is_unique and numbers.max() - numbers.min() == len(numbers) - 1)


@dataclass
class Match:
    """Today's table set against one seal. A position is a row's place in the seal, or -1."""

    rows: Rows
    seal: Seal
    files: str
    """The digest of today's files."""
    aliases: list[Hashes]
    """Hashes that other seals know today's rows by."""
    same_ids: bool
    """Whether the user has recorded that the ids still name the same rows."""

    @cached_property
    def prints(self) -> Hashes:
        return unpack_hashes(self.seal.fingerprint.rows)

    @cached_property
    def _located(self) -> list[str]:
        return [name for name in self.rows.locate(self.seal.fingerprint) if name]

    @property
    def columns(self) -> list[str]:
        """Today's names of the fingerprint's columns; none unless all are still there."""
        return self._located if len(self._located) == len(self.seal.fingerprint.columns) else []

    @cached_property
    def _labels(self) -> Hashes:
        """Today's values of the seal's target, which may have been renamed."""
        return self.rows.values(self.seal.target if self.seal.target in self.rows.frame else self.rows.target)

    @cached_property
    def alike(self) -> bool:
        """Whether this looks like the sealed table rewritten, even if no row is recognised."""
        seal, shared = self.seal, len(self._located) / max(1, len(self.seal.fingerprint.columns))
        if self.rows.target == seal.target and (shared > 0 or seal.tally == total(self._labels)):
            return True
        return shared >= 0.5 or seal.labels == ordered_total(self._labels[: len(self.prints)])

    @property
    def _nowhere(self) -> Ints:
        return np.full(len(self.rows.frame), -1)

    @cached_property
    def _by_values(self) -> Ints:
        return lookup(self.rows.fingerprints(self.columns), self.prints) if self.columns else self._nowhere

    @cached_property
    def _twins(self) -> Bools:
        """Rows that share their values with another row, now or when they were sealed."""
        if not self.columns:
            return np.zeros(len(self.rows.frame), dtype=bool)
        had_twin = lookup(self.rows.fingerprints(self.columns, copy=1), self.prints) >= 0
        return self.rows.twins(self.columns) | had_twin

    @cached_property
    def _by_own_values(self) -> Ints:
        return np.where(self._twins, -1, self._by_values)

    @property
    def _by_other_seals(self) -> Ints:
        position = self._nowhere
        for packed, alias in product(self.seal.row_hashes, self.aliases):
            position = _filled(position, np.where(alias > 0, lookup(alias, unpack_hashes(packed)), -1))
        return position

    def _contradicted(self, offered: Ints) -> bool:
        sure = self._by_own_values >= 0
        return bool((offered[sure] != self._by_own_values[sure]).any())

    def _labels_in_order(self, offered: Ints) -> Hashes | None:
        """Today's labels in the seal's order, if they are all there and as they were."""
        found = offered >= 0
        labels = self._labels[found][np.argsort(offered[found])]
        return labels if ordered_total(labels) == self.seal.labels else None

    @property
    def _by_place(self) -> Ints:
        """The first rows are the seal's if the files are the same, or their values still run in its order."""
        count, place = len(self.prints), np.arange(len(self.rows.frame))
        offered = np.where(place < count, place, -1)
        if len(place) < count or self._contradicted(offered):
            return self._nowhere
        if self.seal.files == self.files and self._labels_in_order(offered) is not None:
            return offered
        if not self.columns:
            return self._nowhere
        values = self.rows.combined(self.columns)[:count]
        sealed = lookup(self.rows.fingerprints(self.columns, first=count), self.prints)
        in_order = sealed.min() >= 0 and np.array_equal(values[sealed], values)
        return offered if in_order else self._nowhere

    @cached_property
    def offered_by_ids(self) -> Ints:
        name, recorded = self.rows.id, self.seal.identifier
        if name is None or recorded is None:
            return self._nowhere
        return lookup(self.rows.identifiers(name), unpack_hashes(recorded.rows))

    def _sketch_agrees(self, found: Bools) -> bool:
        """Whether some column still ranks the ids as one did at the sealing, however it was rescaled."""
        keys = self.rows.identifiers(str(self.rows.id))[found]
        today = rank_sketch(self.rows.frame.loc[found, self.rows.numeric_columns()], keys)
        differing = np.bitwise_count(today[:, None] ^ unpack_hashes(self.seal.sketch))
        return bool((np.maximum(differing, 64 - differing) >= SKETCH_AGREEMENT).any())

    @property
    def _ids_hold(self) -> bool:
        """Ids that were made again name other rows, so something else must bear them out."""
        offered = self.offered_by_ids
        if not (offered >= 0).any() or self._contradicted(
            np.where(offered < 0, self._by_own_values, offered)
        ):
            return False
        if ((offered >= 0) & (self._by_own_values >= 0)).any():
            return True
        labels = self._labels_in_order(offered)
        if labels is not None and np.count_nonzero(labels[1:] != labels[:-1]) >= MIXED_LABELS:
            return True
        ranked_alike = self._sketch_agrees(offered >= 0) if self.seal.sketch else self.alike
        return ranked_alike and (labels is not None or not _gapless(self.rows.frame[self.rows.id]))

    @property
    def _twins_hold(self) -> bool:
        """Twins are counted off by their labels, which places them only while those are as they were."""
        if self.seal.twins is None:
            return self.seal.tally == total(self._labels)
        return self.seal.twins == self.rows.twins_total(self.columns, self._twins)

    @cached_property
    def position(self) -> Ints:
        position = _filled(self.offered_by_ids if self.same_ids else self._nowhere, self._by_own_values)
        if (position < 0).any():
            position = _filled(position, self._by_other_seals)
        if (position < 0).any() and self._ids_hold:
            position = _filled(position, self.offered_by_ids)
        if (position < 0).any():
            position = _filled(position, self._by_place)
        if self._twins[position < 0].any() and (self.rows.copies_tied or self._twins_hold):
            position = _filled(position, self._by_values)
        return position

    @property
    def known(self) -> Bools:
        return self.position >= 0

    @property
    def mistakable(self) -> Bools:
        """Unmatched rows with the very values of a sealed row, which they may well be."""
        if not self.columns or self.rows.copies_tied:
            return np.zeros(len(self.rows.frame), dtype=bool)
        unclaimed = np.delete(self.prints, self.position[self.known])
        values = self.rows.combined(self.columns)
        rivals = np.isin(self.rows.fingerprints(self.columns), unclaimed)
        return ~self.known & np.isin(values, values[rivals])

    @property
    def sides(self) -> np.ndarray:
        """Each of today's rows' side in the seal; empty for a row that it lacks."""
        return np.array([*self.seal.sides, ""])[self.position]

    @property
    def gone(self) -> np.ndarray:
        """The sides of the seal's rows that today's table lacks."""
        return np.delete(np.array(list(self.seal.sides)), self.position[self.known])

    def carried(self, packed: str) -> Hashes:
        """Hashes that the seal holds for its rows, for today's rows; 0 for the unmatched."""
        return np.where(self.known, unpack_hashes(packed)[self.position], np.uint64(0))
