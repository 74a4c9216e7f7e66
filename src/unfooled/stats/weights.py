"""The interval on a gain: its quantiles when the sealed units are weighted at random (Rubin 1981).

A holdout that happens to hold no hard case would give too narrow an interval. So each limit is taken with
a few *phantom* rows added, which stand for what the holdout was too small to meet.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from unfooled.stats.intervals import critical_t
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Floats, Ints, Outputs, joined
from unfooled.stats.resampling import rescored
from unfooled.stats.sample import Sample
from unfooled.stats.segments import codes, segment_means

LUCK_ALLOWANCE = 1.25
"""Small cells flatter a ranking that has some signal more than they do a random one."""


class Phantoms(NamedTuple):
    """Rows that count against one of two models."""

    y: NDArray
    ours: Outputs
    theirs: Outputs
    cell: Ints
    weight: float
    """Of each, on average, in units."""
    amounts: Floats | None = None
    """The real rows' labels as amounts that can be averaged, where `y` is neither that nor classes."""


Haunting = Callable[[Sample, Sample], Phantoms]
"""From two models' samples to the phantoms that count against the first."""


class Margins(NamedTuple):
    """How far the interval reaches below and above the gain."""

    below: float
    above: float


def effective_units(unit: Ints) -> float:
    """How many equal units would tell as much as these (Kish 1965).

    >>> effective_units(np.array([0, 1, 2, 2, 2, 2]))
    2.0
    """
    sizes = np.bincount(unit)
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def _shape(unit: Ints, alpha: float) -> float:
    """The Gamma shape of a unit's weight. Below 1 it widens the interval as Student's t would."""
    units, effective = int(unit.max()) + 1, max(2.0, effective_units(unit))
    widening = (critical_t(alpha, effective - 1) / ndtri(1 - alpha / 2)) ** 2 * effective / (effective - 1)
    return max(0.05, 1 / widening - 1 / units)


def _rows_that_move_together(y: NDArray, unit: Ints, classes: int) -> float:
    """A phantom counts for this many rows: 1 where labels are independent, a whole unit where it has one."""
    lines = (y == np.arange(classes)[:, None] if classes else y[None]).astype(float)
    lines -= lines.mean(axis=1, keepdims=True)
    totals = segment_means(lines, unit) * np.bincount(unit)
    return max(1.0, float(np.sum(totals**2) / max(np.sum(lines**2), 1e-300)))


def _whole_cells(unit: Ints, cell: Ints) -> bool:
    """Whether no cell is shared between units, as with blocks of time."""
    return codes(cell, unit).max() == codes(cell).max()


def _in_order_of_content(unit: Ints, ours: Sample, theirs: Sample) -> Ints:
    """Units numbered by what they hold, so that sorting the table does not change their weights."""
    held = np.stack([theirs.outputs.scores[0, :, 0], ours.outputs.scores[0, :, 0], ours.y[0]])
    return np.argsort(np.lexsort(segment_means(held, unit).round(9)))[unit]


def _extended(sample: Sample, phantoms: Phantoms, outputs: Outputs) -> Sample:
    return replace(
        sample,
        y=np.hstack([sample.y, phantoms.y[None].astype(sample.y.dtype)]),
        outputs=joined([sample.outputs, outputs], axis=1),
        cell=np.concatenate([sample.cell, phantoms.cell]),
        _ranked={},
    )


def luck(metric: Metric, sample: Sample, weights: Callable[[Ints], Floats] | None = None) -> float:
    """How far these outputs, dealt at random inside each cell, score above a tie.

    For average precision that grows as cells shrink.
    """
    if not (metric.compares_rows and metric.rewards_luck):
        return 0.0
    rng, rows = np.random.default_rng(0), sample.y.shape[1]
    count = int(np.clip(1_000_000 // rows, 4, 100 if metric.vectorised else 40))
    by_cell = np.lexsort((sample.y[0], sample.outputs.scores[0, :, 0], sample.cell))
    sources = np.empty((count, rows), dtype=np.intp)
    sources[:, by_cell] = by_cell[np.argsort(sample.cell[by_cell] + rng.random((count, rows)), axis=1)]
    weight = None if weights is None else weights(np.arange(count))

    def mean_score(sources: Ints) -> float:
        outputs = joined([sample.outputs.rows(source) for source in sources], axis=0)
        block = replace(sample, y=np.tile(sample.y, (count, 1)), outputs=outputs, weights=weight, _ranked={})
        return float(np.mean(np.nan_to_num(metric(block))))

    return mean_score(sources) - mean_score(np.zeros_like(sources))


@dataclass(frozen=True)
class Weighting:
    """Two models' outputs on the same rows, and how sure the gain of the first is."""

    metric: Metric
    candidate: Sample
    baseline: Sample
    haunt: Haunting
    alpha: float

    @property
    def gain(self) -> float:
        return float(self.metric(self.candidate)[0] - self.metric(self.baseline)[0])

    @property
    def _count(self) -> int:
        """Fewer weightings where each is dear."""
        most = 2000 if self.metric.vectorised else 400
        return int(np.clip(10_000_000 // self.candidate.y.shape[1], 400, most))

    def _lower_limit(self, ours: Sample, theirs: Sample, unit: Ints) -> float:
        phantoms, shape = self.haunt(ours, theirs), _shape(unit, self.alpha)
        labels = ours.y[0] if phantoms.amounts is None else phantoms.amounts
        # A pair weighs the product of its rows. Where both always lie in one unit, each takes the root.
        paired = self.metric.averages_over == "pairs" and _whole_cells(unit, ours.cell)
        heft = _rows_that_move_together(labels, unit, ours.classes)

        def weights(numbers: Ints) -> Floats:
            rng = np.random.default_rng([3, numbers[0]])
            real = rng.gamma(shape, 1 / shape, (len(numbers), unit.max() + 1))[:, unit]
            real = np.sqrt(real) if paired else real
            unseen = heft * rng.gamma(phantoms.weight, size=(len(numbers), len(phantoms.y)))
            drawn = np.hstack([real, unseen])
            return drawn * (len(unit) / drawn.sum(axis=1, keepdims=True))

        pair = [_extended(ours, phantoms, phantoms.ours), _extended(theirs, phantoms, phantoms.theirs)]
        scores = rescored(self.metric, pair, weights, self._count)
        gains = (scores[0] - scores[1])[np.isfinite(scores).all(axis=0)]
        if 2 * len(gains) < self._count:
            return np.nan
        lucky, unlucky = (luck(self.metric, each, weights) for each in pair)
        return float(np.quantile(gains, self.alpha / 2)) - LUCK_ALLOWANCE * max(0.0, lucky - unlucky)

    def margins(self, unit: Ints) -> Margins:
        """NaN where the metric is undefined under most weightings."""
        unit = _in_order_of_content(unit, self.candidate, self.baseline)
        lower = self._lower_limit(self.candidate, self.baseline, unit)
        upper = -self._lower_limit(self.baseline, self.candidate, unit)
        return Margins(*np.maximum(0, [self.gain - lower, upper - self.gain]))

    def crossed_margins(self, group: Ints, period: Ints, both: Ints) -> Margins:
        """With groups that run through periods: the two variances, less the part that they share."""
        by_group, by_period, shared = (np.square(self.margins(unit)) for unit in (group, period, both))
        return Margins(*np.sqrt(np.maximum(by_group + by_period - shared, np.maximum(by_group, by_period))))
