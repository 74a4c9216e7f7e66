"""A gain between two models that were each trained under several seeds, on the same examples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unfooled.records.entries import Estimate
from unfooled.stats.intervals import critical_t
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Floats, Ints, joined
from unfooled.stats.resampling import jackknife_error
from unfooled.stats.sample import Sample
from unfooled.stats.weights import Haunting, Weighting, effective_units

FINEST_ALPHA = 0.01
"""Further out, random weights are too few to place a limit, and it is scaled by Student's t."""


def stacked(samples: Sequence[Sample], count: int) -> Sample:
    """The rows `count` times over, with each seed's outputs in turn. Scores compare inside one seed only."""
    first = samples[0]
    return replace(
        first,
        y=np.tile(first.y, count),
        outputs=joined([samples[place % len(samples)].outputs for place in range(count)], axis=1),
        cell=np.concatenate([first.cell + place * (first.cell.max() + 1) for place in range(count)]),
        _ranked={},
    )


@dataclass(frozen=True)
class SeedComparison:
    """The gain is between the mean scores over seeds. Its variance is the examples' plus the seeds'."""

    metric: Metric
    ours: Sequence[Sample]
    theirs: Sequence[Sample]
    unit: Ints

    @cached_property
    def scores(self) -> list[Floats]:
        return [np.array([self.metric(each)[0] for each in side]) for side in (self.ours, self.theirs)]

    @property
    def gain(self) -> float:
        return float(self.scores[0].mean() - self.scores[1].mean())

    @cached_property
    def _stacked(self) -> tuple[Sample, Sample, Ints]:
        count = max(len(self.ours), len(self.theirs))
        return stacked(self.ours, count), stacked(self.theirs, count), np.tile(self.unit, count)

    @property
    def _df(self) -> float:
        return max(1.0, effective_units(self.unit) - 1)

    @property
    def _seed_variances(self) -> list[tuple[float, float]]:
        """With their degrees of freedom. Seeds are taken as unpaired."""
        return [(each.var(ddof=1) / len(each), len(each) - 1.0) for each in self.scores if len(each) > 1]

    @property
    def example_error(self) -> float:
        """By the jackknife, which is quick but trusts a small sample too far."""
        return jackknife_error(self.metric, *self._stacked)

    def margin(self, example_error: float, alpha: float) -> float:
        """Each source keeps its own Student's t, since a few seeds that happen to agree prove little."""
        parts = [(example_error**2, self._df)]
        if seeds := [part for part in self._seed_variances if part[0] > 0]:
            total = sum(variance for variance, _ in seeds)
            parts.append((total, total**2 / sum(variance**2 / df for variance, df in seeds)))
        return float(np.sqrt(sum(variance * critical_t(alpha, df) ** 2 for variance, df in parts)))

    def estimate(self, haunt: Haunting, alpha: float, tried: int = 1) -> Estimate | None:
        """Its interval at `alpha` holds for the best of `tried` candidates. None if there is none."""
        ours, theirs, unit = self._stacked
        level = max(alpha / tried, FINEST_ALPHA)
        errors = np.array(Weighting(self.metric, ours, theirs, haunt, level).margins(unit))
        errors /= critical_t(level, self._df)
        if not np.isfinite([self.gain, *errors]).all() or errors.max() <= 1e-12 * abs(self.gain):
            return None
        below, above = (self.margin(each, alpha / tried) / critical_t(alpha, self._df) for each in errors)
        return Estimate(gain=self.gain, error=below, error_above=above, df=self._df)
