"""Old rows that were added to the table again, rounded or in other units, beside their originals."""

import numpy as np
import pandas as pd

from unfooled.seal.lookalikes import FEWEST_ROWS, MOST_ROWS
from unfooled.stats.neighbours import sampled
from unfooled.stats.outputs import Floats, Ints

DECIMALS = np.arange(-6, 7)
CHANCE = 0.01
COMMON = 10
"""A value that more old rows than this share says nothing of which row it is."""
FEWEST_RESCALED = 6
"""A line for each column can be made to pass through a few rows of any kind."""


class _Old:
    """The old rows, with each column in its SDs."""

    def __init__(self, rows: Floats) -> None:
        from scipy.spatial import KDTree

        self.rows, self.scale = rows, rows.std(axis=0)
        self.tree = KDTree(rows / self.scale)
        steps = [np.diff(np.unique(column)).min() for column in rows.T]
        self.resolution = float(np.min(steps / self.scale))
        first, second = self.tree.query(rows[sampled(len(rows), MOST_ROWS)] / self.scale, k=[2, 3])[0].T
        self.leads = second / first

    def nearest(self, new: Floats) -> tuple[Ints, Floats]:
        """Each row's nearest old row, and its lead: how many times further off the next one is."""
        distances, found = self.tree.query(new / self.scale, k=2)
        return found[:, 0], distances[:, 1] / np.maximum(distances[:, 0], self.resolution / 2)

    def bar(self, tries: int = 1) -> float:
        """A lead that none of so many fresh rows will reach.

        Leads have a Pareto tail, whose index is the rows' dimension. In case it is heavier than it seems,
        the bar is never below the square of the largest lead among the old rows.
        """
        by_tail = (10 * tries / CHANCE) ** np.log(self.leads).mean()
        return max(by_tail, max(3.0, self.leads.max()) ** 2)

    def in_its_units(self, new: Floats) -> Floats:
        """Each column moved and stretched to fit the old rows that the new ones most resemble."""
        from scipy.stats import siegelslopes

        spread = np.where(new.std(axis=0) > 0, new.std(axis=0), 1)
        fitted = (new - new.mean(axis=0)) / spread * self.scale + self.rows.mean(axis=0)
        for _ in range(10):
            found, lead = self.nearest(fitted)
            surest = np.argsort(-lead)[: np.clip(len(new) // 3, FEWEST_RESCALED, 100)]
            for place in np.flatnonzero(np.ptp(new[surest], axis=0) > 0):
                slope, offset = siegelslopes(self.rows[found[surest], place], new[surest, place])
                fitted[:, place] = offset + slope * new[:, place]
        return fitted


def _last_digit(values: Floats) -> Floats:
    """What one in the last digit of each value is worth.

    >>> _last_digit(np.array([1200, 0.25, 0, 1 / 3])).tolist()
    [100.0, 0.01, 1.0, 1e-06]
    """
    worth = np.full(values.shape, 10.0 ** -DECIMALS[-1])
    for decimals in DECIMALS[::-1]:
        worth[np.isclose(values.round(decimals), values, rtol=1e-12, atol=0)] = 10.0**-decimals
    return np.where(values == 0, 1.0, worth)


def _rounded(old: Floats, new: Floats) -> bool:
    """Whether a row with fewer digits than chance would give is an old row cut to those digits."""
    theirs, ours = np.sort(_last_digit(old), axis=0), _last_digit(new)
    finer = np.column_stack(list(map(np.searchsorted, theirs.T, ours.T)))
    chance = np.prod((len(old) - finer + 1) / (len(old) + 1), axis=1)
    coarse = np.flatnonzero(chance * len(new) < CHANCE)[:MOST_ROWS]
    return any((np.abs(old - new[row]) < ours[row]).all(axis=1).any() for row in coarse)


def _share_values(old: Floats, new: Floats) -> bool:
    """Whether a new row shares far more uncommon values with an old one than any two old ones do."""

    def cells(rows: Floats) -> pd.DataFrame:
        return pd.DataFrame(rows).melt(ignore_index=False).dropna().rename_axis("row").reset_index()

    known = cells(old)
    known = known[known.groupby(["variable", "value"])["row"].transform("size") <= COMMON]
    among_old, with_new = (each.merge(known, on=["variable", "value"]) for each in (known, cells(new)))
    among_old = among_old[among_old.row_x < among_old.row_y]
    usual, most = (
        each.groupby(["row_x", "row_y"]).size().to_numpy().max(initial=0) for each in (among_old, with_new)
    )
    return bool(most >= usual + 3)


def _proportions(rows: Floats) -> Floats:
    """Of each column to the next. Scaling a whole row leaves them as they were."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(np.abs(rows / np.roll(rows, 1, axis=1)))
    return np.where(np.isfinite(logs), logs.round(5), np.nan)


def has_copies(old: Floats, new: Floats) -> bool:
    """Whether some new row is an old one, changed. Exact copies are no matter: they join their originals."""
    old, new = (rows[np.isfinite(rows).all(axis=1)] for rows in (old, new))
    repeated = pd.DataFrame(np.vstack([old, new])).duplicated().to_numpy()
    old, new = old[~repeated[: len(old)]], new[~repeated[len(old) :]]
    if len(old) < FEWEST_ROWS or not len(new):
        return False
    old, new = (rows[:, np.ptp(old, axis=0) > 0] for rows in (old, new))
    if old.shape[1] < 2:
        return False
    if _rounded(old, new) or _share_values(old, new) or _share_values(_proportions(old), _proportions(new)):
        return True
    known, some = _Old(old), new[sampled(len(new), MOST_ROWS)]
    if known.nearest(some)[1].max() > known.bar(len(some)):
        return True
    if len(some) < FEWEST_RESCALED:
        return False
    found, lead = known.nearest(known.in_its_units(some))
    return len(set(found[lead > known.bar()])) >= FEWEST_RESCALED
