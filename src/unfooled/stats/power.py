"""Power before the opening, and what a positive result is then worth."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from unfooled.errors import UserError
from unfooled.stats.intervals import critical_t

PHANTOM_ALLOWANCE = 1.1
"""The confirmation's phantom rows widen its interval by about a tenth."""


def accept_chance(excess: float, error: float, critical: float, doubt: float = 0.0) -> float:
    """The chance that the interval clears the minimum, when the gain exceeds it by `excess` +/- `doubt`."""
    spread = math.hypot(error, doubt)
    return float(ndtr((excess - PHANTOM_ALLOWANCE * critical * error) / spread)) if spread > 0 else 0.0


def units_needed(excess: float, error: float, units: int, alpha: float, power: float = 0.8) -> int | None:
    """Holdout units for this power, when `units` of them give this standard error. None if none would do."""
    if excess <= 1e-12 * error or error <= 0:
        return None
    spread = error * math.sqrt(units)
    needed = max(
        2, math.ceil((spread * (PHANTOM_ALLOWANCE * ndtri(1 - alpha / 2) + ndtri(power)) / excess) ** 2)
    )
    while accept_chance(excess, spread / math.sqrt(needed), critical_t(alpha, needed - 1)) < power - 1e-9:
        needed += 1  # Student's t asks for a few more than the normal does
    return needed


def ppv(power: ArrayLike, alpha: ArrayLike, prior_odds: ArrayLike) -> Any:
    """The share of positive results that are true: power R / (power R + alpha) (Ioannidis 2005).

    Arguments broadcast. Where no positive result can occur, the share is 0.

    >>> round(ppv(power=0.3, alpha=0.05, prior_odds=0.25), 3)
    0.6
    """
    values = {"power": power, "alpha": alpha, "prior_odds": prior_odds}
    chance, level, odds = arrays = [np.asarray(value, dtype=float) for value in values.values()]
    for name, array, top in zip(values, arrays, (1, 1, np.finfo(float).max), strict=True):
        if not np.all((array >= 0) & (array <= top)):
            raise UserError(
                f"`{name}` must be {'from 0 to 1' if top == 1 else 'a finite number, 0 or more'}."
            )
    true = chance * odds
    share = true / np.where(true + level > 0, true + level, 1)
    return share if share.ndim else float(share)


def outcome_table(power: float, alpha: float, prior_odds: float | None = None) -> list[list[float]]:
    """Rows: the claim is true, false. Columns: the test is positive, negative.

    Without a prior each row sums to 1; with one the whole table does.
    """
    true, false = (1.0, 1.0) if prior_odds is None else (prior_odds / (1 + prior_odds), 1 / (1 + prior_odds))
    return [[true * power, true * (1 - power)], [false * alpha, false * (1 - alpha)]]
