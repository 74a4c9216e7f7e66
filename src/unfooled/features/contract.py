"""All that depends on how features are stored."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.features.hashes import column_totals
from unfooled.features.profile import Profile
from unfooled.stats.outputs import Floats, Ints, rows_of
from unfooled.stats.packing import Hashes


def raised(values: NDArray, steps: NDArray) -> NDArray:
    """Each number raised by `steps` of its column's SD. Counts stay whole, and are never lowered."""
    with np.errstate(invalid="ignore"):
        rise = steps * np.nan_to_num(pd.DataFrame(values, copy=False).std().to_numpy(dtype=float))
        whole = ~(np.floor(values) < values).any(axis=0)
    np.ceil(rise, out=rise, where=whole)
    return values + rise.astype(values.dtype, copy=False)


@dataclass(frozen=True)
class Features:
    """The features of some rows. This is a dense array; another source overrides what differs."""

    X: Any
    """As estimators are given them."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.X.shape

    def __len__(self) -> int:
        return self.shape[0]

    def take(self, rows: Ints) -> Self:
        return replace(self, X=rows_of(self.X, rows))

    def without(self, name: object) -> Self:
        """Less the column of this name, if there is one."""
        return self

    def dates_as_days(self) -> Self:
        return self

    # Views

    def frame(self) -> pd.DataFrame:
        """As a table indexed from 0, for users' code that asks for one."""
        return pd.DataFrame(self.X).reset_index(drop=True)

    def array(self) -> Any:
        """As users' functions get them by default."""
        return self.X

    def dense(self) -> Floats:
        """Numbers that effects can be planted in. A source too large for that gives a summary."""
        return as_numbers(self.frame().infer_objects())

    def scanned(self) -> "Features":
        """What the scans look at. A source too large for that gives its fullest columns."""
        return self

    def telling(self, lines: Floats) -> "Features":
        """The same, but such a source gives the columns that go most with these (lines, n) labels."""
        return self

    def profile(self) -> Profile:
        return Profile.of(self.scanned().frame())

    def digests(self, keys: Hashes) -> dict[str, str]:
        """A digest of each column's values, each tied to its row's key."""
        return column_totals(self.frame(), keys)

    # Changes that the probes and the controls make

    @property
    def changeable(self) -> int:
        """How many columns `shifted` and `sorted_by` change, and so take."""
        return self.shape[1]

    def shifted(self, steps: NDArray) -> Self:
        """With each number raised by `steps` of its column's SD."""
        return replace(self, X=raised(self.X, steps)) if self.X.dtype.kind in "fi" else self

    def rearranged(self, source: Ints) -> Self:
        """With each row's features taken from row `source`."""
        return self.take(source)

    def replaceable(self, rows: Ints, train: Ints) -> Ints:
        """Those of the rows that hold no category which the training rows lack."""
        return rows

    def sorted_by(self, ranks: Ints) -> Self:
        """With each column's own values put in the order of its column of `ranks`."""
        return replace(self, X=sorted_columns(self.frame(), ranks).to_numpy())


def sorted_columns(frame: pd.DataFrame, ranks: Ints) -> pd.DataFrame:
    columns = [
        frame.iloc[:, place].sort_values().iloc[order].set_axis(frame.index)
        for place, order in enumerate(ranks.T)
    ]
    return pd.concat(columns, axis=1)


def as_numbers(frame: pd.DataFrame) -> Floats:
    """Text columns become one indicator a level, in their place. Missing numbers stay NaN."""
    if all(dtype.kind in "fiub" for dtype in frame.dtypes):
        return frame.to_numpy(dtype=float)
    columns = (each if each.dtype.kind in "fiub" else pd.get_dummies(each) for _, each in frame.items())
    return np.column_stack([column.to_numpy(dtype=float) for column in columns])
