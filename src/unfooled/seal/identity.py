"""Recognising rows and columns again after a table is re-saved, reordered or extended."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from unfooled.features.hashes import column_totals, mix, total, value_hashes
from unfooled.records.entries import Identity
from unfooled.stats.outputs import Bools, Ints
from unfooled.stats.packing import Hashes, pack_hashes

_MOST_COLUMNS = 256


def ordered_total(hashes: Hashes) -> str:
    return total(hashes ^ mix(np.arange(len(hashes), dtype=np.uint64)))


def rank_sketch(numbers: pd.DataFrame, keys: Hashes) -> Hashes:
    """64 bits a column on how it ranks the keys. Most survive rounding, rescaling and dropping some rows.

    Bit j says whether the rows whose key has bit j set rank above the others.
    """
    ranks = numbers.rank()
    centred = (ranks - ranks.mean()).fillna(0).to_numpy()
    places = np.arange(64, dtype=np.uint64)
    above = np.stack([((keys >> place) & np.uint64(1)) @ centred > 0 for place in places], axis=1)
    return (above.astype(np.uint64) << places).sum(axis=1)


def lookup(hashes: Hashes, known: Hashes) -> Ints:
    """The position of each hash among the known ones, or -1."""
    if not len(known):
        return np.full(len(hashes), -1)
    order = np.argsort(known)
    nearest = order[np.minimum(np.searchsorted(known, hashes, sorter=order), len(known) - 1)]
    return np.where(known[nearest] == hashes, nearest, -1)


@dataclass
class Rows:
    """The ways in which one table's rows can be named."""

    frame: pd.DataFrame
    target: str
    id: str | None
    roles: dict[str, str]
    """Columns that are not plain features."""
    copies_tied: bool = False
    """Whether rows with equal values are kept on one side, so that it is no matter which is which."""
    _hashes: dict[str, Hashes] = field(default_factory=dict)

    def values(self, name: str) -> Hashes:
        if name not in self._hashes:
            self._hashes[name] = value_hashes(self.frame[name])
        return self._hashes[name]

    def combined(self, columns: Sequence[str]) -> Hashes:
        hashes = np.zeros(len(self.frame), dtype=np.uint64)
        for name in columns:
            hashes = mix(hashes ^ self.values(name))
        return hashes

    def fingerprints(
        self, columns: Sequence[str], copy: int | None = None, first: int | None = None
    ) -> Hashes:
        """A hash of each row's values and its number among its twins, or `copy`; of all rows, or the `first`.

        Twins are counted off in the order of their labels, so that file order has no say.
        """
        alike = self.combined(columns)[:first]
        order = np.lexsort((self.values(self.target)[:first], alike))
        numbers = np.empty(len(alike), dtype=np.uint64)
        numbers[order] = np.arange(len(alike)) - np.searchsorted(alike[order], alike[order])
        return mix(alike + (numbers if copy is None else np.uint64(copy)))

    def twins(self, columns: Sequence[str]) -> Bools:
        """Rows that another row equals in these columns."""
        return pd.Series(self.combined(columns)).duplicated(keep=False).to_numpy()

    def twins_total(self, columns: Sequence[str], twins: Bools) -> str:
        return total((self.fingerprints(columns) ^ self.values(self.target))[twins])

    def identifiers(self, column: str) -> Hashes:
        return value_hashes(self.frame[column], verbatim=True)

    def identity(self, columns: list[str], hashes: Hashes) -> Identity:
        contents = [total(self.values(name)) for name in columns]
        return Identity(columns=columns, contents=contents, rows=pack_hashes(hashes))

    def distinct(self, columns: Sequence[str]) -> int:
        return len(pd.unique(self.combined(columns)))

    @cached_property
    def _by_content(self) -> dict[str, str]:
        return column_totals(self.frame, np.zeros(len(self.frame), dtype=np.uint64))

    def column(self, name: str, content: str | None) -> str | None:
        """Today's name of a column: the same name, else one whose values have this digest."""
        if name in self.frame:
            return name
        return next((found for found, digest in self._by_content.items() if digest == content), None)

    def locate(self, identity: Identity) -> list[str | None]:
        return list(map(self.column, identity.columns, identity.contents))

    def numeric_columns(self, among: Sequence[str] | None = None) -> list[str]:
        columns = self._usable[:_MOST_COLUMNS] if among is None else among
        return [name for name in columns if self.frame[name].dtype.kind == "f"]

    def _numbering(self, name: str) -> bool:
        column = self.frame[name]
        whole = column.dtype.kind == "f" and bool((column % 1 == 0).all())
        return whole and column.is_unique and column.max() - column.min() < 2 * len(column)

    @cached_property
    def _usable(self) -> list[str]:
        unstable = ("target", "event", "id", "holdout column", "row names")
        return sorted(
            (n for n in self.frame.columns if self.roles.get(n) not in unstable),
            key=lambda n: n in self.roles,
        )

    def fingerprint_columns(self) -> list[str]:
        """Few columns that tell the rows apart, so that editing or dropping any other costs nothing."""
        columns = sorted(
            self._usable[:_MOST_COLUMNS],
            key=lambda name: (self._numbering(name), name in self.roles, -self.distinct([name])),
        )
        count = min(8, sum(name not in self.roles and not self._numbering(name) for name in columns)) or 1
        most = self.distinct(columns)
        while self.distinct(columns[:count]) < most:
            count += 1 + count // 2
        return columns[:count]

    def spare_identifier(self) -> str | None:
        """A column that could serve as `data.id`. Its hashes are kept in case it is declared later."""
        row_names = [name for name, role in self.roles.items() if role == "row names"]
        for name in [*self._usable[:_MOST_COLUMNS], *row_names]:
            column = self.frame[name]
            discrete = column.dtype.kind == "O" or (column.dtype.kind == "f" and (column % 1 == 0).all())
            if discrete and column.is_unique and column.notna().all():
                return name
        return None
