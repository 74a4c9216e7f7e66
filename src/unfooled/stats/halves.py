"""The standard error of any statistic, from random halves of the units.

A half varies around the whole as the whole does around the truth. Unlike the jackknife this serves for
medians, and unlike the bootstrap it repeats no row.
"""

from collections.abc import Callable

import numpy as np

from unfooled.stats.outputs import Floats, Ints

HALVES = 400
FEWEST_DEFINED = 0.9


def half_sample_errors(
    statistic: Callable[[Ints], Floats], whole: Floats, unit: Ints, stratum: Ints
) -> Floats:
    """`statistic` takes row positions, and `stratum` has a code a unit. NaN where it is often undefined."""
    rng, squares = np.random.default_rng(5), []
    for _ in range(HALVES):
        order = np.lexsort((rng.random(len(stratum)), rng.permutation(stratum.max() + 1)[stratum]))
        squares.append((statistic(np.flatnonzero(np.isin(unit, order[rng.integers(2) :: 2]))) - whole) ** 2)
    defined = np.isfinite(squares)
    errors = np.sqrt(np.where(defined, squares, 0).sum(axis=0) / np.maximum(1, defined.sum(axis=0)))
    return np.where((defined.mean(axis=0) >= FEWEST_DEFINED) & (errors > 0), errors, np.nan)
