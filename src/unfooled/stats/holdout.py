"""How many units to seal, and which."""

import numpy as np
from numpy.typing import NDArray

from unfooled.stats.outputs import Bools, Ints
from unfooled.stats.segments import quantile_bins

FEWEST_UNITS = 6
TIME_BLOCKS = 10


def default_fraction(units: int) -> float:
    """Half of a small study, since confirming takes as many units as finding. A large one can spare less."""
    return float(np.clip(300 / max(1, units), 0.25, 0.5))


def latest_window(moment: NDArray, fraction: float | None) -> Bools:
    """Seal the last rows in time. Rows of one moment stay together."""
    ordered = np.sort(moment)
    start = min(len(moment) - 1, round(len(moment) * (1 - (fraction or default_fraction(len(moment))))))
    return moment >= ordered[start] if ordered[start] > ordered[0] else moment > ordered[0]


def exploration_blocks(moment: NDArray, folds: int) -> Ints:
    """Contiguous time blocks: up to five for each period of the forward folds."""
    return quantile_bins(moment, (folds + 1) * int(np.clip(len(moment) // (8 * (folds + 1)), 1, 5)))


def holdout_blocks(steps: int, errors: NDArray, horizon: int = 1, most: int = TIME_BLOCKS) -> int:
    """How many blocks of a window of time steps can pass for independent, given each step's error in order.

    A block must outlast the horizon, and the errors' memory: (1 + r) / (1 - r) steps at a lag-1
    autocorrelation of r.
    """
    centred = errors - errors.mean()
    r = np.clip(centred[1:] @ centred[:-1] / max(centred @ centred, 1e-300), 0, 0.9999)
    length = 1.5 * (1 + r) / (1 - r) if r > 1 / np.sqrt(len(errors)) else 1
    return int(min(most, steps / max(length, 2 * horizon - 1)))


def next_rows(sealed: Bools, read: dict[str, Bools]) -> tuple[Bools, list[str]]:
    """The rows for the next look: those never read; else the last opening's, with all that read them."""
    read = {key: rows & sealed for key, rows in read.items() if (rows & sealed).any()}
    fresh = sealed & ~np.any(list(read.values()), axis=0) if read else sealed
    if fresh.any() or not read:
        return fresh, []
    last = list(read.values())[-1]
    return last, [key for key, rows in read.items() if (rows & last).any()]
