"""Features that are columns of a table."""

from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.features.contract import Features, as_numbers, raised, sorted_columns
from unfooled.stats.outputs import Floats, Ints


class TableFeatures(Features):
    """Named columns of numbers, text and dates."""

    X: pd.DataFrame

    def without(self, name: object) -> Self:
        return replace(self, X=self.X.drop(columns=[name], errors="ignore"))

    def dates_as_days(self) -> Self:
        dates = self.X.select_dtypes("datetime")
        days = {name: (dates[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in dates.columns}
        return replace(self, X=self.X.assign(**days))

    def array(self) -> Floats:
        return as_numbers(self.X)

    def shifted(self, steps: NDArray) -> Self:
        X, numbers = self.X, self.X.select_dtypes("number")
        values = raised(numbers.to_numpy(dtype=float, na_value=np.nan), steps[:, : numbers.shape[1]])
        moved = pd.DataFrame(values, X.index, numbers.columns)
        if kinds := {name: kind for name, kind in numbers.dtypes.items() if kind != np.float64}:
            moved = moved.astype(kinds)  # which takes the table apart column by column, even for none
        return replace(self, X=pd.concat([moved, X.drop(columns=numbers.columns)], axis=1)[X.columns])

    def rearranged(self, source: Ints) -> Self:
        """The index stays in place."""
        return replace(self, X=self.X.take(source).set_axis(self.X.index))

    def replaceable(self, rows: Ints, train: Ints) -> Ints:
        """A level that vanished would change the columns of `get_dummies`."""
        for _, column in self.X.select_dtypes(exclude="number").items():
            rows = rows[column.iloc[rows].isin(column.iloc[train]).to_numpy()]
        return rows

    def sorted_by(self, ranks: Ints) -> Self:
        return replace(self, X=sorted_columns(self.X, ranks))
