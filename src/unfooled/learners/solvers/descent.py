"""Many smooth convex problems at once, each with its own steps and its own end."""

from collections.abc import Callable

import numpy as np

from unfooled.stats.outputs import Floats, Ints

MEMORY = 6
MOST_STEPS = 500
_SETTLED = 1e-7
"""The share of a linear system's residual that may be left."""
_OVERSHOOT = 0.8
"""A step stands unless the slope at its end is uphill by more than this share of the slope at its start."""


def direction_from(slope: Floats, history: list[tuple[Floats, Floats, Floats]], scale: Floats) -> Floats:
    """The two-loop recursion (Nocedal 1980). An entry whose inverse curvature is 0 has no effect."""
    direction = -slope
    shares = []
    for step, change, inverse in reversed(history):
        shares.append((inverse * np.vecdot(step, direction))[:, None])
        direction -= shares[-1] * change
    direction *= scale[:, None]
    for step, change, inverse in history:
        direction += (shares.pop() - (inverse * np.vecdot(change, direction))[:, None]) * step
    return direction


def minimise(
    gradient_of: Callable[[Ints], Callable[[Floats], Floats]], slope: Floats, tolerance: float
) -> Floats:
    """The minimum of each problem (B, d) by L-BFGS, or NaN where it was not reached.

    `gradient_of(problems)` is the gradient function of just those problems, and `slope` is its value at
    the origin. The Hessian should be near the identity there. A problem ends when its next step is shorter
    than `tolerance`. Steps are judged by slopes alone, so the objective is never evaluated.
    """
    found = np.full(slope.shape, np.nan)
    problems = np.arange(len(slope))
    gradient = gradient_of(problems)
    point = np.zeros(slope.shape)
    history: list[tuple[Floats, Floats, Floats]] = []
    running = np.ones(len(slope), dtype=bool)
    scale = np.ones(len(slope))
    step = -slope
    stands = running.copy()
    for _ in range(MOST_STEPS):
        ended = running & stands & (np.vecdot(step, step) < tolerance**2)
        found[problems[ended]] = (point + step)[ended]
        running &= ~ended
        if not running.any():
            break
        step[~running] = 0
        if 2 * np.count_nonzero(running) <= len(running):
            problems, scale = problems[running], scale[running]
            point, slope, step = point[running], slope[running], step[running]
            history = [(a[running], b[running], c[running]) for a, b, c in history]
            gradient, running = gradient_of(problems), running[running]
        change = gradient(point + step) - slope
        descent, curvature = -np.vecdot(step, slope), np.vecdot(step, change)
        stands = curvature <= (1 + _OVERSHOOT) * descent
        informative = stands & (curvature > 0)
        inverse = np.divide(1, curvature, out=np.zeros(len(step)), where=informative)
        history = [*history[1 - MEMORY :], (step, change, inverse)]
        np.divide(curvature, np.vecdot(change, change), out=scale, where=informative)
        point, slope = point + stands[:, None] * step, slope + stands[:, None] * change
        shorter = step[~stands] * (descent[~stands] / curvature[~stands])[:, None]
        step = direction_from(slope, history, scale)
        step[~stands] = shorter
    return found


def conjugate_gradients(apply: Callable[[Floats], Floats], target: Floats) -> Floats:
    """Solve one positive definite system for each row of (B, W, r). Each stops moving once it has settled."""
    found, residual, direction = np.zeros(target.shape), target.copy(), target
    size = np.vecdot(target, target)[..., None]
    goal = _SETTLED**2 * size
    for _ in range(MOST_STEPS):
        running = size > goal
        if not running.any():
            break
        image = apply(direction)
        curvature = np.vecdot(direction, image)[..., None]
        step = np.divide(size, curvature, out=np.zeros(size.shape), where=running)
        found += step * direction
        residual -= step * image
        size, before = np.vecdot(residual, residual)[..., None], size
        direction = residual + np.divide(size, before, out=np.zeros(size.shape), where=running) * direction
    return np.where(size > goal, np.nan, found)
