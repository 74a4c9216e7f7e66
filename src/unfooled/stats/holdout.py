"""How many units to seal, and which."""

import numpy as np
from numpy.typing import NDArray

from unfooled.stats.design import Design
from unfooled.stats.folds import stratified_order
from unfooled.stats.outputs import Bools, Ints
from unfooled.stats.segments import quantile_bins

FEWEST_UNITS = 6
TIME_BLOCKS = 10


def default_fraction(units: int) -> float:
    return float(np.clip(20 / max(1, units), 0.25, 0.40))


def fewest_per_class(classes: int) -> int:
    return 3 if classes == 2 else 2


def random_holdout(design: Design, fraction: float | None, seed: int | list[int]) -> Bools:
    """Seal a stratified share of the units. The default share is raised for rare classes, to 40% of them."""
    rng = np.random.default_rng(seed)
    order = stratified_order(design, rng)
    label = design.unit_labels()[order]
    sizes = np.bincount(label)
    quotas = np.diff(np.round(np.cumsum(sizes) * (fraction or default_fraction(design.units))), prepend=0)
    if fraction is None and design.classes:
        quotas = np.maximum(quotas, np.minimum(6 if design.classes == 2 else 3, 0.4 * sizes // 1))
        quotas = np.minimum(quotas, np.maximum(0, sizes - 2))
    sealed = np.zeros(design.units, dtype=bool)
    for value, quota in enumerate(quotas.astype(int)):
        spaced = (np.arange(quota) + rng.random()) * sizes[value] / max(1, quota)
        sealed[order[label == value][spaced.astype(int)]] = True
    return sealed[design.unit]


def latest_window(moment: NDArray, fraction: float | None) -> Bools:
    """Seal the last rows in time. Rows of one moment stay together."""
    ordered = np.sort(moment)
    start = min(len(moment) - 1, round(len(moment) * (1 - (fraction or default_fraction(len(moment))))))
    return moment >= ordered[start] if ordered[start] > ordered[0] else moment > ordered[0]


def exploration_blocks(moment: NDArray, folds: int) -> Ints:
    """Contiguous time blocks: up to five for each period of the forward folds."""
    return quantile_bins(moment, (folds + 1) * int(np.clip(len(moment) // (8 * (folds + 1)), 1, 5)))


def holdout_blocks(rows: int, errors: NDArray) -> int:
    """How many blocks of a window can pass for independent, given a model's errors in time order.

    A block must be longer than the errors' memory, (1 + r) / (1 - r) rows at a lag-1 autocorrelation of r.
    """
    centred = errors - errors.mean()
    r = np.clip(centred[1:] @ centred[:-1] / max(centred @ centred, 1e-300), 0, 0.9999)
    return int(min(TIME_BLOCKS, rows * (1 - r) / (1 + r) / 1.5))


def next_rows(sealed: Bools, read: dict[str, Bools]) -> tuple[Bools, list[str]]:
    """The rows for the next look: those never read; else the last opening's, with all that read them."""
    read = {key: rows & sealed for key, rows in read.items() if (rows & sealed).any()}
    fresh = sealed & ~np.any(list(read.values()), axis=0) if read else sealed
    if fresh.any() or not read:
        return fresh, []
    last = list(read.values())[-1]
    return last, [key for key, rows in read.items() if (rows & last).any()]
