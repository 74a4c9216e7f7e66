"""Targets and tables that were changed, and still resemble their originals."""

import numpy as np
import pandas as pd

from unfooled import limits
from unfooled.stats.neighbours import sampled
from unfooled.stats.ranks import correlation

FEWEST_ROWS = 40
MOST_ROWS = 2_000
MOST_COLUMNS = 256
SAME_TARGET = 0.95


def _follows(column: pd.Series, other: pd.Series) -> bool:
    """Whether `column` orders the rows as `other` does, once any classes in it are put in the best order."""
    wanted = other.rank()
    classes = column.nunique() <= min(limits.CLASSES, len(column) / 10)
    ranks = wanted.groupby(column).transform("mean").rank() if classes else column.rank()
    found = correlation(ranks.to_numpy(), wanted.to_numpy())
    attainable = correlation(np.sort(ranks), np.sort(wanted))
    return bool(abs(found) >= SAME_TARGET * attainable > 0)


def recodes(first: pd.Series, second: pd.Series) -> bool:
    """Whether one target is the other renamed, merged, rescaled or cut into classes.

    >>> dose = pd.Series(np.arange(40.0))
    >>> recodes(dose, (dose < 10).map({True: "low", False: "high"})), recodes(dose, dose % 2)
    (True, False)
    """
    both = (first.notna() & second.notna()).to_numpy()
    if both.sum() < 2:
        return False
    first, second = (column[both].reset_index(drop=True) for column in (first, second))
    return _follows(first, second) or _follows(second, first)


def holds_rows(other: pd.DataFrame, table: pd.DataFrame) -> bool:
    """Whether another table has many of this one's rows, even rounded, reordered or under other names.

    An unrelated row is three times closer to one row than to any other with a chance of 1 in 9 at most.
    """
    from scipy.spatial import KDTree

    ours, theirs = (frame.select_dtypes("number").iloc[:, :MOST_COLUMNS] for frame in (table, other))
    ours = ours.iloc[sampled(len(ours), MOST_ROWS)]
    shared = ours.columns.intersection(theirs.columns)
    pairs = {name: name for name in ours[shared].nunique().nlargest(8).index}
    if len(pairs) < 2 and theirs.shape[1]:
        varied = ours.nunique().nlargest(8).index
        overlaps = {name: theirs.isin(ours[name].dropna().to_numpy()).mean() for name in varied}
        pairs = {name: overlap.idxmax() for name, overlap in overlaps.items() if overlap.max() > 0.25}
    points, others = ours[list(pairs)].dropna(), theirs[list(pairs.values())].dropna().drop_duplicates()
    if len(pairs) < 2 or min(len(points), len(others)) < FEWEST_ROWS / 2:
        return False
    scale = points.std().replace(0, 1).to_numpy()
    first, second = KDTree(others.to_numpy() / scale).query(points.to_numpy() / scale, k=2)[0].T
    crowded = points.duplicated().mean() > 0.1  # Then any table of the kind has the same values.
    return bool(not crowded and np.mean(second > 3 * first) > 0.4)
