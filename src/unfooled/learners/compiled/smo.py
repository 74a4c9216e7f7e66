"""Sequential minimal optimisation, choosing pairs by second-order gain (Fan, Chen and Lin 2005).

One problem covers classification and regression: find weights w that sum to 0, each within its bounds, and
minimise w'Kw / 2 - y'w + epsilon |w|. The residuals are y - Kw.
"""

import numpy as np
from numpy.typing import NDArray

from unfooled.learners.compiled.compiling import inner, loop
from unfooled.learners.compiled.lanes import LANES, first_largest, lane, larger, load, spread, store, where

FLATTEST = 1e-12
"""The curvature that is assumed between identical rows."""


@inner
def _note_freedom(
    offsets: NDArray, row: int, weight: float, least: float, most: float, epsilon: float
) -> None:
    """What to add to a residual for the slope of raising its weight, and for that of lowering it."""
    offsets[0, row] = -np.inf if weight >= most else epsilon if weight < 0 else -epsilon
    offsets[1, row] = np.inf if weight <= least else -epsilon if weight > 0 else epsilon


@loop
def optimise(
    kernel: NDArray,
    diagonal: NDArray,
    lower: NDArray,
    upper: NDArray,
    epsilon: float,
    tolerances: NDArray,
    steps: int,
    offsets: NDArray,
    all_residuals: NDArray,
    all_weights: NDArray,
    intercepts: NDArray,
) -> None:
    """Take up to `steps` steps in each problem whose intercept is NaN, and give it one if it converges.

    Rows are padded to whole lanes, with bounds of 0. `offsets` (2, rows) is working room.
    """
    eights = len(diagonal) // LANES
    raising, lowering = offsets[0], offsets[1]
    for problem in range(len(intercepts)):
        if intercepts[problem] == intercepts[problem]:
            continue
        residuals, weights = all_residuals[problem], all_weights[problem]
        least, most = lower[problem], upper[problem]
        for row in range(len(weights)):
            _note_freedom(offsets, row, weights[row], least[row], most[row], epsilon)
        rises = falls = 0
        step = 0.0
        for _ in range(steps):
            risen, fallen = kernel[rises], kernel[falls]
            best = spread(-np.inf)
            place = position = spread(0)
            for at in range(eights):
                residual = load(residuals, at) - (load(risen, at) - load(fallen, at)) * step
                store(residuals, at, residual)
                slope = residual + load(raising, at)
                place = where(slope > best, position, place)
                best = larger(slope, best)
                position += LANES
            slot = first_largest(best)
            rises, top = np.int64(lane(place, slot)) + slot, lane(best, slot)
            rises = rises if rises < len(kernel) else 0  # padding wins only after an overflow
            risen, own = kernel[rises], diagonal[rises]
            best = place = position = spread(0)
            widest = spread(-np.inf)
            for at in range(eights):
                gap = top - (load(residuals, at) + load(lowering, at))
                widest = larger(gap, widest)
                gap = larger(gap, 0)
                gain = gap * gap / larger(own + load(diagonal, at) - 2 * load(risen, at), FLATTEST)
                place = where(gain > best, position, place)
                best = larger(gain, best)
                position += LANES
            violation = lane(widest, first_largest(widest))
            if violation < tolerances[problem]:
                total, free = 0.0, 0
                for row in range(len(weights)):
                    if raising[row] == lowering[row]:
                        total += residuals[row] + raising[row]
                        free += 1
                intercepts[problem] = total / free if free else top - violation / 2
                break
            slot = first_largest(best)
            falls = np.int64(lane(place, slot)) + slot
            falls = falls if falls < len(kernel) else 0
            curvature = np.float64(own) + diagonal[falls] - 2 * risen[falls]
            step = (top - residuals[falls] - lowering[falls]) / (curvature if curvature > 0 else FLATTEST)
            # The slope changes where a weight crosses 0, so a step ends there as it does at a bound.
            ceiling = 0.0 if weights[rises] < 0 else most[rises]
            floor = 0.0 if weights[falls] > 0 else least[falls]
            headroom, depth = ceiling - weights[rises], weights[falls] - floor
            step = headroom if headroom < step else step
            step = depth if depth < step else step
            weights[rises] = ceiling if step == headroom else weights[rises] + step
            weights[falls] = floor if step == depth else weights[falls] - step
            for row in (rises, falls):
                _note_freedom(offsets, row, weights[row], least[row], most[row], epsilon)
