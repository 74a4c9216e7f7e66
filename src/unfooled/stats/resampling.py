"""The jackknife and the bootstrap over units, on stored predictions."""

from collections.abc import Callable, Sequence

import numpy as np

from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.sample import Sample

WEIGHTS_AT_ONCE = 2_000_000
BOOTSTRAPS = 200


def rescored(
    metric: Metric, samples: Sequence[Sample], weights: Callable[[Ints], Floats], count: int
) -> Floats:
    """(samples, count) scores under the row weights of resamples 0 to count - 1."""
    step = max(1, WEIGHTS_AT_ONCE // samples[0].y.shape[1])
    blocks = (weights(np.arange(start, min(count, start + step))) for start in range(0, count, step))
    return np.hstack([[metric(sample.weighted(block)) for sample in samples] for block in blocks])


def jackknife_error(metric: Metric, candidate: Sample, baseline: Sample, unit: Ints) -> float:
    """The standard error of the gain: sqrt((G - 1) / G * sum of squared deviations without each unit).

    Past about 4,500 rows, units are left out in at least 200 interleaved sets, so that the cost stays linear.
    """
    count = min(int(unit.max()) + 1, max(200, 20_000_000 // len(unit)))
    part = unit % count
    scores = rescored(metric, [candidate, baseline], lambda out: (part != out[:, None]).astype(float), count)
    return float(np.sqrt((count - 1) * np.var(scores[0] - scores[1])))


def optimism(metric: Metric, candidates: Sequence[Sample], unit: Ints, seed: int) -> float:
    """How much of the winner's score is owed to winning (Tsamardinos et al. 2018).

    Each bootstrap of the units picks a winner in bag, which is scored out of bag. The result is how far that
    falls short of the overall winner's out-of-bag score.
    """
    if len(candidates) < 2:
        return 0.0
    units = int(unit.max()) + 1

    def bag(numbers: Ints) -> Floats:
        draws = [np.random.default_rng([seed, 2, number]).integers(units, size=units) for number in numbers]
        return np.array([np.bincount(draw, minlength=units)[unit] for draw in draws], dtype=float)

    inside = rescored(metric, candidates, bag, BOOTSTRAPS)
    outside = rescored(metric, candidates, lambda numbers: (bag(numbers) == 0).astype(float), BOOTSTRAPS)
    return shortfall(inside, outside, int(np.argmax([metric(sample)[0] for sample in candidates])))


def shortfall(inside: Floats, outside: Floats, winner: int) -> float:
    """From (candidates, bootstraps) scores in and out of bag."""
    usable = np.flatnonzero(np.isfinite(inside + outside).all(axis=0))
    if not len(usable):
        return 0.0
    return max(0.0, float(np.mean(outside[winner, usable] - outside[inside.argmax(axis=0)[usable], usable])))
