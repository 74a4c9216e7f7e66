"""Who was studied: counts by class, and the table that sets the two cohorts side by side."""

from collections.abc import Iterator
from math import sqrt

import numpy as np
import pandas as pd

from unfooled.design import Design
from unfooled.paper.levels import FEWEST_UNITS, has_levels, named_levels
from unfooled.records.base import finite
from unfooled.records.paper import Characteristic, Headcount, Summary
from unfooled.stats.outputs import Bools, Floats, Ints

MOST_LEVELS = 8


def headcount(design: Design) -> Headcount:
    classes = design.target.summary(design.y)["classes"]
    class_units = dict(zip(classes, design.size.per_class.tolist(), strict=True))
    return Headcount(rows=len(design.y), units=design.units, classes=classes, class_units=class_units)


def _of_a_level(inside: Bools, known: Bools) -> Summary:
    return Summary(known=int(known.sum()), missing=int((~known).sum()), count=int(inside.sum()))


def _of_numbers(values: Floats, unit: Ints) -> Summary:
    known = np.isfinite(values)
    counts = {"known": int(known.sum()), "missing": int((~known).sum())}
    if len(np.unique(unit[known])) < FEWEST_UNITS:
        return Summary(**counts)
    low, median, high = np.quantile(values[known], [0.25, 0.5, 0.75])
    mean, sd = finite(values[known].mean()), finite(values[known].std(ddof=1))
    return Summary(**counts, mean=mean, sd=sd, lower_quartile=low, median=median, upper_quartile=high)


def _moments(summary: Summary | None) -> tuple[float, float] | None:
    if summary and summary.count is not None and summary.known:
        share = summary.count / summary.known
        return share, share * (1 - share)
    if summary and summary.mean is not None and summary.sd is not None:
        return summary.mean, summary.sd**2
    return None


def _line(column: str, level: str | None, summaries: list[Summary]) -> Characteristic:
    """The standardised difference is the difference of the means over the root of the mean variance."""
    fitted, scored = summaries if len(summaries) == 2 else (None, summaries[0])
    before, after, difference = _moments(fitted), _moments(scored), None
    if before and after and before[1] + after[1] > 0:
        difference = finite((after[0] - before[0]) / sqrt((before[1] + after[1]) / 2))
    return Characteristic(column=column, level=level, fitted=fitted, scored=scored, difference=difference)


def characteristics(frame: pd.DataFrame, unit: Ints, scored: Bools) -> Iterator[Characteristic]:
    """Each column but dates, in the `scored` rows and in any others."""
    cohorts = [rows for rows in (~scored, scored) if rows.any()]
    for name, column in frame.select_dtypes(exclude="datetime").items():
        if has_levels(column):
            known = column.notna().to_numpy()
            for level, inside in named_levels(column, unit, MOST_LEVELS).items():
                yield _line(str(name), level, [_of_a_level(inside[rows], known[rows]) for rows in cohorts])
        else:
            values = column.to_numpy(dtype=float)
            yield _line(str(name), None, [_of_numbers(values[rows], unit[rows]) for rows in cohorts])
