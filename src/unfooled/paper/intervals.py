"""Intervals on a metric that respect the units, and stay inside the metric's range."""

from collections.abc import Callable, Iterator
from math import exp, inf, sqrt

import numpy as np

from unfooled.stats.intervals import critical_t
from unfooled.stats.outputs import Floats, Ints

WEIGHTS_AT_ONCE = 1_000_000
WEIGHTS_IN_ALL = 5_000_000
FEWEST_SETS = 50
BOOTSTRAPS = 400
Limits = tuple[float, float] | tuple[None, None]
NO_LIMITS = (None, None)


def _blocks(weights: Callable[[Ints], Floats], count: int, rows: int) -> Iterator[Floats]:
    step = max(1, WEIGHTS_AT_ONCE // rows)
    for start in range(0, count, step):
        yield weights(np.arange(start, min(count, start + step)))


def jackknife_weights(unit: Ints) -> Iterator[Floats]:
    """Row weights that leave out each unit in turn; past about 2,000 rows, random sets of units."""
    units = int(unit.max()) + 1
    sets = min(units, max(FEWEST_SETS, WEIGHTS_IN_ALL // len(unit)))
    part = np.random.default_rng(0).permutation(units)[unit] % sets
    return _blocks(lambda left_out: (part != left_out[:, None]).astype(float), sets, len(unit))


def bootstrap_weights(unit: Ints) -> Iterator[Floats]:
    """How often each row is drawn, when whole units are drawn with replacement."""
    units, rng = int(unit.max()) + 1, np.random.default_rng(0)

    def drawn(numbers: Ints) -> Floats:
        return rng.multinomial(units, np.full(units, 1 / units), len(numbers))[:, unit].astype(float)

    return _blocks(drawn, BOOTSTRAPS, len(unit))


def effective_units(unit: Ints) -> float:
    """The number of equal units that these rows are worth: (sum of sizes)² / sum of squared sizes."""
    sizes = np.bincount(unit).astype(float)
    return float(sizes.sum() ** 2 / (sizes**2).sum()) if len(unit) else 0.0


def wilson(share: float, count: float, critical: float) -> tuple[float, float]:
    """
    >>> [round(limit, 3) for limit in wilson(1.0, 20, 1.96)]
    [0.839, 1.0]
    """
    pull = critical**2 / count
    middle, half = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return max(0.0, min(share, (middle - half) / (1 + pull))), min(
        1.0, max(share, (middle + half) / (1 + pull))
    )


def jackknife_limits(
    value: float,
    left_out: Floats,
    bounds: tuple[float, float],
    units: float,
    alpha: float,
    floor: float = 0.0,
) -> Limits:
    """From the values without each unit. The metric rests on `units` of them; `floor` is the least error.

    Between two bounds this is Wilson's interval, at the sample size that would give a share the jackknife's
    error; on a bound, where that error is 0, at `units`. With one bound it is a t interval on the logarithm
    of the distance from it, and with none a plain t interval.
    """
    if units < 2 or not np.isfinite(left_out).all():
        return NO_LIMITS
    low, high = bounds
    error = sqrt((len(left_out) - 1) * np.var(left_out))
    critical = critical_t(alpha, min(units, len(left_out)) - 1)
    varies, error = error > 1e-9 * abs(value), max(error, floor)
    if high - low < inf:
        share = (value - low) / (high - low)
        if min(share, 1 - share) < 1e-12:
            count = units
        elif varies:
            count = share * (1 - share) * ((high - low) / error) ** 2
        else:
            return NO_LIMITS
        lower, upper = wilson(share, count, critical)
        return low + (high - low) * lower, low + (high - low) * upper
    if not varies or value in bounds:
        return NO_LIMITS
    if bounds == (-inf, inf):
        return value - critical * error, value + critical * error
    bound = low if high == inf else high
    factor = exp(min(50, critical * error / abs(value - bound)))
    ends = bound + (value - bound) / factor, bound + (value - bound) * factor
    return min(ends), max(ends)


def percentile_limits(value: float, drawn: Floats, units: float, alpha: float) -> Limits:
    """For a metric whose range is unknown: these limits are values that it really took."""
    defined = drawn[np.isfinite(drawn)]
    if units < 2 or len(defined) < (1 - alpha) * len(drawn) or np.ptp(defined) == 0:
        return NO_LIMITS
    lower, upper = np.quantile(defined, [alpha / 2, 1 - alpha / 2])
    return min(value, float(lower)), max(value, float(upper))
