"""The very steps that SciPy's L-BFGS-B takes without bounds, for many problems at once.

scikit-learn's default logistic regression stops well short of the optimum on a wide table, so only the same
path leads to the same fit. See Byrd and others (1995), and Moré and Thuente (1994) for the line search.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from unfooled.learners.solvers.descent import direction_from
from unfooled.stats.outputs import Bools, Floats, Ints

MEMORY = 10
MOST_TRIALS = 20
_DECREASE, _FLATTENING = 1e-3, 0.9
_STALLED = 64 * float(np.finfo(float).eps)
Objective = Callable[[Floats, Ints], tuple[Floats, Floats]]
"""(points, which problems they are of) -> values and gradients."""


class _Trial(NamedTuple):
    """A point on each problem's line."""

    step: Floats
    value: Floats
    slope: Floats

    def tilted(self, by: Floats) -> "_Trial":
        return _Trial(self.step, self.value - self.step * by, self.slope - by)


def _either(mask: Bools, chosen: _Trial, other: _Trial) -> _Trial:
    return _Trial(*(np.where(mask, *pair) for pair in zip(chosen, other, strict=True)))


def _cubic(start: _Trial, end: _Trial) -> tuple[Floats, Bools]:
    """The minimum of the cubic through two trials, as a share of the way, and whether it has one."""
    theta = 3 * (start.value - end.value) / (end.step - start.step) + start.slope + end.slope
    gamma = np.sign(end.step - start.step) * np.sqrt(np.maximum(theta**2 - start.slope * end.slope, 0))
    return (gamma - start.slope + theta) / (2 * gamma - start.slope + end.slope), gamma != 0


def _next_step(best: _Trial, far: _Trial, new: _Trial, bracketed: Bools) -> Floats:
    """Moré and Thuente's four cases, in their order."""
    way = new.step - best.step
    share, has_minimum = _cubic(best, new)
    cubic, secant = best.step + share * way, new.step - new.slope / (new.slope - best.slope) * way
    quadratic = best.step + best.slope / ((best.value - new.value) / way + best.slope) / 2 * way
    higher = np.where(abs(cubic - best.step) < abs(quadratic - best.step), cubic, (cubic + quadratic) / 2)
    crossed = np.where(abs(cubic - new.step) > abs(secant - new.step), cubic, secant)
    furthest = np.where(bracketed, far.step, new.step + 4 * way)
    onward = np.where(has_minimum & (share > 1), cubic, furthest)
    nearer = abs(onward - new.step) < abs(secant - new.step)
    inside = np.where(nearer, onward, secant) - new.step
    inside = new.step + np.sign(inside) * np.minimum(abs(inside), 0.66 * abs(far.step - new.step))
    # The first trial has no least step. Later ones go at least a tenth further again than the last.
    least = np.where(best.step > 0, new.step + 1.1 * way, 0)
    flatter = np.where(bracketed, inside, np.clip(np.where(nearer, secant, onward), least, furthest))
    steeper = np.where(bracketed, new.step + _cubic(new, far)[0] * (far.step - new.step), furthest)
    cases = [new.value > best.value, new.slope * best.slope < 0, abs(new.slope) < abs(best.slope)]
    return np.select(cases, [higher, crossed, flatter], steeper)


def _line_search(
    objective: Callable[[Floats, Ints], tuple[Floats, Floats]],
    origin: _Trial,
    step: Floats,
    direction: Floats,
) -> tuple[Floats, Floats, Floats]:
    """Each problem's step, and its value and gradient there. The value is NaN where the search fails."""
    value, gradient = np.empty(len(step)), np.empty(direction.shape)
    best = far = origin
    bracketed, turned = np.zeros((2, len(step)), dtype=bool)
    searching, wanted = np.ones(len(step), dtype=bool), _DECREASE * origin.slope
    widths = [np.full(len(step), np.inf)] * 2
    for _ in range(MOST_TRIALS):
        at = np.flatnonzero(searching)
        value[at], gradient[at] = objective(step[at, None] * direction[at], at)
        new = _Trial(step, value.copy(), np.vecdot(gradient, direction))
        lower = new.value <= origin.value + step * wanted
        searching &= ~(lower & (abs(new.slope) <= -_FLATTENING * origin.slope))
        if not searching.any():
            break
        turned |= lower & (new.slope >= 0)
        tilt = np.where(~turned & ~lower & (new.value <= best.value), wanted, 0)
        old_best, old_far, tried = (each.tilted(tilt) for each in (best, far, new))
        with np.errstate(all="ignore"):
            proposed = _next_step(old_best, old_far, tried, bracketed)
        higher, crossed = tried.value > old_best.value, tried.slope * old_best.slope < 0
        best, far = _either(higher, best, new), _either(higher, new, _either(crossed, best, far))
        bracketed |= higher | crossed
        width = np.where(bracketed, abs(far.step - best.step), np.inf)
        proposed = np.where(bracketed & (width >= 0.66 * widths[0]), (best.step + far.step) / 2, proposed)
        widths = [widths[1], width]
        step = np.where(searching, proposed, step)
    return step, np.where(searching, np.nan, value), gradient


def follow(
    objective: Objective, is_flat: Callable[[Floats, Ints], Bools], shape: tuple[int, int], most_steps: int
) -> Floats:
    """Where each problem (B, d) stops, starting from the origin. NaN where a line search fails."""
    found, problems, point = np.full(shape, np.nan), np.arange(shape[0]), np.zeros(shape)
    value, gradient = objective(point, problems)
    history: list[tuple[Floats, Floats, Floats]] = []
    scale, stalled = np.ones(len(point)), np.zeros(len(point), dtype=bool)

    def along(moves: Floats, at: Ints) -> tuple[Floats, Floats]:
        return objective(point[at] + moves, problems[at])

    for taken in range(most_steps + 1):
        ended = stalled | is_flat(gradient, problems) | (taken == most_steps)
        failed = np.isnan(value)
        found[problems[ended & ~failed]] = point[ended & ~failed]
        going = ~(ended | failed)
        if not going.any():
            break
        if not going.all():
            problems, point, scale = problems[going], point[going], scale[going]
            value, gradient = value[going], gradient[going]
            history = [(a[going], b[going], c[going]) for a, b, c in history]
        direction = direction_from(gradient, history, scale)
        first = np.ones(len(point)) if history else 1 / np.linalg.norm(direction, axis=1)
        origin = _Trial(np.zeros(len(point)), value, np.vecdot(gradient, direction))
        step, value, after = _line_search(along, origin, first, direction)
        move, change = step[:, None] * direction, after - gradient
        curvature = np.vecdot(move, change)
        history = [*history[1 - MEMORY :], (move, change, 1 / curvature)]
        point, gradient, scale = point + move, after, curvature / np.vecdot(change, change)
        stalled = origin.value - value <= _STALLED * np.maximum(origin.value, 1)
    return found
