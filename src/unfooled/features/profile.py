"""A table's features as arrays, and what their names and values suggest."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from unfooled.stats import association
from unfooled.stats.outputs import Bools, Floats, Ints
from unfooled.stats.ranks import level_codes, midranks

WIDE = 500
"""From this many columns on, some column looks like a key or an index by chance."""
FEW_LEVELS = 10
NUMBERING = "id|ids|uid|uuid|identifier|no|nr|num|number|code|name|key|idx"
INDEX_NAME = re.compile(
    r"(^| )(id|uid|identifier)$|^(id .*|unnamed.*|x?|index|idx|row ?(names?|number)?|no)$"
)
TIME_NAME = re.compile(r"(^| )(time|timestamp|date|datetime|year|yr|quarter|month|week|day|hour|period)$|^t$")


def words(name: str) -> str:
    """A column's name as lower-case words: `MouseID_2` gives `mouse id`."""
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+", name)).lower()


@dataclass
class Profile:
    """A frame as arrays with one line a column. Text is replaced by codes, and dates by seconds."""

    names: list[str]
    kinds: np.ndarray
    """NumPy's letter for each column: `f` for numbers, `M` for dates, `O` for text."""
    values: Floats

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Profile":
        kinds = np.array([dtype.kind if dtype.kind in "MO" else "f" for dtype in frame.dtypes], dtype="U1")
        values = np.empty(frame.shape[::-1])
        values[kinds == "f"] = frame.iloc[:, kinds == "f"].to_numpy(dtype=float).T
        for at in np.flatnonzero(kinds != "f"):
            column: pd.Series = frame.iloc[:, int(at)]
            if kinds[at] == "M":
                values[at] = (column - column.min()).dt.total_seconds()
            else:
                codes = pd.factorize(column, sort=True)[0]
                values[at] = np.where(codes < 0, np.nan, codes)
        values[np.isinf(values)] = np.nan
        return cls(frame.columns.tolist(), kinds, values)

    def take(self, rows: Ints) -> "Profile":
        whole = len(rows) == self.values.shape[1]
        return self if whole else Profile(self.names, self.kinds, self.values.take(rows, axis=1))

    def named(self, pattern: re.Pattern[str], among: Bools) -> Bools:
        """Those of the columns `among` whose names, as words, match."""
        found = np.zeros(len(self.names), dtype=bool)
        found[among] = [bool(pattern.search(words(self.names[at]))) for at in np.flatnonzero(among)]
        return found

    @cached_property
    def codes(self) -> Ints:
        return level_codes(self.values)

    @cached_property
    def levels(self) -> Ints:
        return self.codes.max(axis=1, initial=-1) + 1

    @cached_property
    def known(self) -> Ints:
        return (self.codes >= 0).sum(axis=1)

    @cached_property
    def ranks(self) -> Floats:
        return midranks(self.values)

    @cached_property
    def whole(self) -> Bools:
        """Columns of whole numbers."""
        return (self.kinds == "f") & ~(np.floor(self.values) < self.values).any(axis=1)

    @cached_property
    def index(self) -> Bools:
        """Columns that number the rows: distinct whole numbers, so named, evenly stepped or dense."""
        rows = self.values.shape[1]
        distinct = self.whole & (self.levels >= 0.98 * rows)
        found = self.named(INDEX_NAME, distinct)
        if rows >= 20:
            values = self.values[distinct]
            steps = np.diff(values, axis=1)
            sizes = np.sort(np.abs(steps), axis=1)
            monotone = ~(steps < 0).any(axis=1) | ~(steps > 0).any(axis=1)
            even = monotone & (sizes[:, rows // 2] <= np.maximum(2 * sizes[:, rows // 50], 2))
            dense = np.nanmax(values, axis=1) - np.nanmin(values, axis=1) < 2 * rows
            found[distinct] |= even | (dense & (len(self.names) < WIDE))
        return found

    @cached_property
    def measured(self) -> Bools:
        """Numeric columns that vary, less those that number rows or subjects."""
        varied = (self.kinds == "f") & (self.levels > 1) & ~self.index
        return varied & ~self.named(re.compile(r"(^| )(id|subject)$"), varied & self.whole)

    @cached_property
    def scores(self) -> Floats:
        """The measured columns as standardised ranks."""
        return association.standardised(self.ranks[self.measured])
