"""Effects that a function of the user's works out from the table."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.claims.effects.family import Family
from unfooled.design import Design
from unfooled.errors import AnalysisError, listing
from unfooled.stats.effects import Estimates
from unfooled.stats.halves import HALVES, half_sample_errors
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.segments import codes, first_rows, merged
from unfooled.stats.weights import effective_units
from unfooled.usercode import guarded

MATCHED = 4
"""Strata of no more units than this are matched sets, which a half must take whole."""


def called(function: Callable, table: pd.DataFrame) -> dict[str, float]:
    """The function gets a copy, so it may change it."""
    with guarded():
        found = function(table.reset_index(drop=True).copy())
    wanted = "Return a dict with one number for each name, such as `{'gap': 0.3}`."
    if not hasattr(found, "items") or isinstance(found, pd.DataFrame) or not len(found):
        raise AnalysisError(f"It returned {type(found).__name__}, with no named estimates. {wanted}")
    try:
        return {str(name): np.nan if value is None else float(value) for name, value in found.items()}
    except (TypeError, ValueError):
        raise AnalysisError(f"Some of its estimates are not single numbers. {wanted}") from None


@dataclass
class Own(Family):
    """`frame` is the table that the function is given."""

    function: Callable
    centres: Floats
    scales: Floats

    @property
    def shuffled(self) -> Design:
        return self.design

    def labelled(self, y: NDArray) -> pd.DataFrame:
        target = self.design.target
        shown = pd.Series(target.shown(y), self.frame.index).astype(self.frame[target.column].dtype)
        return self.frame.assign(**{target.column: shown})

    def of_table(self, table: pd.DataFrame, *, whole: bool = True) -> Floats:
        """Infinite estimates are NaN, and so are those that it leaves out of a part of the table."""
        found = called(self.function, table)
        if whole and (absent := [name for name in self.names if name not in found]):
            raise AnalysisError(
                f"It returned {listing(absent, most=3)} for some labels and not for others. Return every name"
                " each time, with NaN where there is no estimate. The choice among them is made for you."
            )
        values = np.array([found.get(name, np.nan) for name in self.names])
        return np.where(np.isfinite(values), values, np.nan)

    def statistics(self, labels: NDArray) -> Floats:
        return (np.array([self.of_table(self.labelled(y)) for y in labels]) - self.centres) / self.scales

    def values(self) -> Floats:
        return self.of_table(self.labelled(self.design.y))

    def _of_rows(self, rows: Ints) -> Floats:
        try:
            return self.of_table(self.labelled(self.design.y).iloc[rows], whole=False)
        except AnalysisError:  # A half may lack a level that it needs.
            return np.full(len(self.names), np.nan)

    def estimates(self) -> Estimates:
        """The degrees of freedom are those of the rarest class, which may bring nearly all the variance."""
        design, values = self.design, self.values()
        matched = design.units <= MATCHED * len(np.unique(design.stratum))
        unit = merged(design.unit, design.stratum) if matched else design.unit
        stratum = codes(design.target.unit_strata(design.y, unit)) if design.target.names else None
        sites = np.zeros(unit.max() + 1, dtype=np.intp) if matched else design.stratum[first_rows(unit)]
        errors = half_sample_errors(
            self._of_rows, values, unit, codes(sites) if stratum is None else codes(sites, stratum)
        )
        counts = design.target.class_units(design.y, unit)
        units = (counts.min() if len(counts) else (unit.max() + 1) / 3) * effective_units(unit) / len(sites)
        df = np.full(len(values), 1 / (1 / max(1, units - 1) + 1 / HALVES))
        return Estimates(values, errors, errors, df, np.zeros_like(df), np.zeros_like(df))
