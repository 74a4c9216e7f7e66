"""Earlier labels: which row holds the last known one, and whether a feature carries it."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.segments import codes

LONGEST_LAG = 60
FALSE_LINKS = 0.001
"""The chance of finding a link between some feature and the label, at some lag, where there is none."""


def last_known(step: Ints, series: Ints, horizon: int) -> Ints:
    """For each row, the latest row of its series that is at least `horizon` steps older; -1 for none.

    >>> last_known(np.array([0, 1, 3, 0, 1]), np.array([0, 0, 0, 1, 1]), 1).tolist()
    [-1, 0, 1, -1, 3]
    """
    key = series * (int(step.max()) + horizon + 2) + step
    order = np.argsort(key, kind="stable")
    place = np.searchsorted(key[order], key - horizon, side="right") - 1
    return np.where((place >= 0) & (series[order[place]] == series), order[place], -1)


class Horizon(NamedTuple):
    """How old the last known label is taken to be. With 0 steps, earlier labels are not known at all."""

    steps: int
    follower: int | None = None
    """The feature that follows the label by that many steps, if one does."""


def likely_horizon(features: Floats, label: Floats, step: Ints, series: Ints) -> Horizon:
    """What the (n, p) features show of it. Changes are compared, since drifting levels are alike at any lag.

    A feature whose changes go best with the label's earlier changes was made from earlier labels, so those
    are known. Failing that, a feature that moves with the label measures the present, which is no forecast.
    """
    before = last_known(step, series, 1)
    moves = np.nan_to_num(features - features[before]).T * (before >= 0)
    change = (label - label[before]) * (before >= 0)
    lags = range(1, min(LONGEST_LAG, int(step.max()) // 4) + 1)
    rows = [np.arange(len(step)), *(last_known(step, series, lag) for lag in lags)]
    earlier = np.stack([np.where(row >= 0, change[row], 0) for row in rows])
    spread = np.outer(np.linalg.norm(earlier, axis=1), np.linalg.norm(moves, axis=1))
    likeness = np.abs(earlier @ moves.T) / np.maximum(spread, 1e-300)
    # Changes of a series without memory are correlated themselves, which makes chance 1.5 times as variable.
    pairs = len(np.unique(codes(series, step)))
    chance = min(0.9, -ndtri(FALSE_LINKS / 2 / max(1, likeness.size)) * np.sqrt(1.5 / pairs))
    strongest = likeness.max(axis=0)
    followers = np.flatnonzero((strongest > chance) & (strongest > likeness[0]))
    if len(followers):
        # A rolling mean follows at many lags about equally, and the shortest of those counts.
        delays = 1 + np.argmax(likeness[1:, followers] > 0.6 * strongest[followers], axis=0)
        return Horizon(int(delays.min()), int(followers[delays.argmin()]))
    return Horizon(0 if (strongest > chance).any() else 1)
