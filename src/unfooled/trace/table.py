"""A table as a run saw it, and comparisons between tables."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

MISSING = -1.2345e30
NEAR = 20
"""How many columns are tried in the search for one that has no name."""


@dataclass(eq=False)
class Table:
    """The numbers of an array, series or data frame at one moment. Text is a checksum."""

    digest: str
    values: np.ndarray
    names: list[str]
    flat: bool

    def __len__(self) -> int:
        return len(self.values)

    @property
    def width(self) -> int:
        return self.values.shape[1]

    @property
    def vector(self) -> np.ndarray:
        return self.values[:, -1]

    @cached_property
    def rows(self) -> Counter[bytes]:
        return Counter(row_keys(self.values))

    def reorders(self, source: "Table") -> bool:
        """Whether these are columns of the source, with the rows in another order."""
        if len(self) != len(source) or column_keys(self.values) <= column_keys(source.values):
            return False
        return column_keys(np.sort(self.values, axis=0)) <= column_keys(np.sort(source.values, axis=0))

    def lines_up_with(self, other: "Table") -> bool:
        """Whether both have a column of many values in common, row for row."""
        varied = self.values[:, [len(np.unique(column)) > 10 for column in self.values.T]]
        return len(self) == len(other) and bool(column_keys(varied) & column_keys(other.values))

    def repeats_rows_of(self, source: "Table") -> int:
        """If these rows were all drawn from the source, how many were drawn more than once."""
        return (self.rows - source.rows).total() if self.rows.keys() <= source.rows.keys() else 0

    def is_resample_of(self, source: "Table") -> bool:
        """Rounding or filling also makes rows alike, but leaves the rows of a varied table distinct."""
        return self.repeats_rows_of(source) > len(self) / 20 and len(source.rows) > len(source) / 2

    def within(self, other: "Table") -> bool:
        """Whether the other table has each of these rows, as many times."""
        return self.rows <= other.rows


def row_keys(values: np.ndarray) -> list[bytes]:
    with np.errstate(over="ignore"):
        return [row.tobytes() for row in values.astype(np.float32)]


def column_keys(values: np.ndarray) -> set[bytes]:
    return set(row_keys(values.T))


def alike(a: np.ndarray, b: np.ndarray) -> bool:
    return a.shape == b.shape and np.allclose(a, b, rtol=1e-6, atol=1e-9)


def following(values: np.ndarray, label: np.ndarray) -> np.ndarray:
    """For each column, whether it is the label in another form: renamed, rescaled or cut into classes.

    >>> following(np.array([[5, 1], [7, 1], [5, 2], [7, 2], [5, 2]]), np.array([0, 1, 0, 1, 0])).tolist()
    [True, False]
    """
    order = np.argsort(label, kind="stable")
    rises = np.diff(values[order], axis=0)
    tied = np.diff(label[order]) == 0
    follows = (rises[tied] == 0).all(axis=0) & (rises != 0).any(axis=0)
    if tied.mean() < 0.5:
        follows &= (rises >= 0).all(axis=0) | (rises <= 0).all(axis=0)
    return follows


def cut_into(values: np.ndarray, label: np.ndarray) -> np.ndarray:
    """For each column, whether the label's classes are ranges of it.

    >>> cut_into(np.array([[3, 1], [8, 2], [4, 3], [7, 4]]), np.array([0, 1, 0, 1])).tolist()
    [True, False]
    """
    found = np.zeros(values.shape[1], dtype=bool)
    for place, column in enumerate(values.T):
        ordered = label[np.lexsort((label, column))]
        if np.count_nonzero(np.diff(ordered)) < len(np.unique(label)):
            found[place] = following(label[:, None], column)[0]
    return found


def positions(part: Table, whole: Table) -> dict[int, int]:
    """Where rows of a part lie in the table that it was cut from. Rows with a copy outside are left out."""
    pairs = []
    for column in range(part.width):
        if part.names and part.names[column] and part.names[column] in whole.names:
            choices = [whole.names.index(part.names[column])]
        else:
            choices = sorted(range(whole.width), key=lambda other: abs(other - column))[:NEAR]
            if column < NEAR < whole.width:
                choices += np.flatnonzero((whole.values == part.values[0, column]).any(axis=0))[
                    :NEAR
                ].tolist()
        holds = (other for other in choices if np.isin(part.values[:, column], whole.values[:, other]).all())
        if (found := next(holds, None)) is not None:
            pairs.append((column, found))
    if not pairs:
        return {}
    own = row_keys(part.values[:, [column for column, _ in pairs]])
    places: dict[bytes, list[int]] = {}
    for row, key in enumerate(row_keys(whole.values[:, [other for _, other in pairs]])):
        places.setdefault(key, []).append(row)
    certain = {key for key, count in Counter(own).items() if len(places.get(key, ())) == count}
    return {row: places[key].pop(0) for row, key in enumerate(own) if key in certain}
