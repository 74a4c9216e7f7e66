"""The one look at the sealed labels: the gain over the strongest honest baseline, and its interval."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from unfooled.candidates.constant import constant_outputs
from unfooled.candidates.contract import Problem
from unfooled.candidates.persistence import persistent_outputs
from unfooled.claims.prediction.censoring import censoring_bias
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.forecast import independent_blocks
from unfooled.claims.prediction.foresight import FORESIGHT_BLOCKS, foreseen, untrended
from unfooled.claims.prediction.holdout import together
from unfooled.claims.prediction.safeguards import measure_safeguards
from unfooled.data import structure
from unfooled.design import Design
from unfooled.plan.model import BASELINE
from unfooled.records.base import finite
from unfooled.records.entries import Estimate, Measurement
from unfooled.stats.holdout import FEWEST_UNITS
from unfooled.stats.intervals import critical_t
from unfooled.stats.outputs import Ints, Outputs
from unfooled.stats.sample import Sample
from unfooled.stats.segments import codes, quantile_bins
from unfooled.stats.weights import Margins, Phantoms, Weighting, effective_units


@dataclass
class Look:
    """The sealed rows with their labels, and what exploration knew of the nominee."""

    exploration: Exploration
    sealed: pd.DataFrame
    explored: Sample
    """The nominee's out-of-fold sample."""
    alpha: float

    @cached_property
    def period(self) -> Ints | None:
        """With time, each sealed row's block."""
        if self.exploration.design.clock is None:
            return None
        blocks = max(1, independent_blocks(self.exploration, self.explored))
        return quantile_bins(structure.steps(self.sealed, self.exploration.plan.table), blocks)

    @cached_property
    def problem(self) -> Problem:
        """Of the exploration rows followed by the sealed ones."""
        unit = np.array(self.exploration.split.holdout_units)
        if self.exploration.design.forward and self.period is not None:
            unit = self.period
        return replace(self.exploration.bare_problem, design=together(self.exploration, self.sealed, unit)[1])

    @property
    def rows(self) -> Ints:
        return len(self.exploration.frame) + np.arange(len(self.sealed))

    @cached_property
    def held(self) -> Design:
        return self.problem.design.rows(self.rows)

    def sample(self, outputs: Outputs) -> Sample:
        return self.problem.sample(self.held.y[None], outputs, codes(self.held.stratum, self.held.block))

    def rivals(self, candidate: Outputs) -> dict[str, Sample]:
        """Rules without features that the plan's baseline could not know, by their words."""
        exploration, problem, rows = self.exploration, self.problem, self.rows
        labels, explored = problem.design.y[None], np.arange(len(exploration.frame))
        found = {}
        if not problem.metric.compares_rows:
            # A stale baseline, or one that knows nothing of the sites, loses to whatever tracks the level.
            if self.held.clock or not np.isin(self.held.site, exploration.design.site).all():
                found["the holdout's own typical label"] = constant_outputs(problem, labels, rows, rows)
            elif exploration.pooled_sites and exploration.plan.compared[BASELINE].model != "constant":
                found["each site's typical label"] = constant_outputs(problem, labels, explored, rows)
        if exploration.persists:
            # A sealed group's rows from before the window are not at hand, so its first rows count as ties.
            found["the last known label"] = persistent_outputs(problem, labels, explored, rows, candidate)
        return {words: self.sample(outputs) for words, outputs in found.items()}

    @property
    def too_few(self) -> str | None:
        size, fewest = self.held.size, self.exploration.target.fewest_sealed
        units = size.units if self.period is None else min(size.units, int(self.period.max()) + 1)
        if units < FEWEST_UNITS:
            return f"The holdout has {units} independent units, and an interval needs {FEWEST_UNITS}."
        if (size.per_class < fewest).any():
            rare = self.exploration.target.having(int(size.per_class.argmin()))
            return f"The holdout has {size.per_class.min()} units {rare}, and an interval needs {fewest}."
        return None

    def estimate(self, candidate: Sample, baseline: Sample) -> Estimate | None:
        def haunt(ours: Sample, theirs: Sample) -> Phantoms:
            return self.exploration.target.phantoms(
                ours, theirs, [self.explored] if ours is candidate else []
            )

        weighting, unit = (
            Weighting(self.problem.metric, candidate, baseline, haunt, self.alpha),
            self.held.unit,
        )
        if self.too_few or finite(weighting.gain) is None:
            return None
        if self.held.crossed and self.period is not None:
            margins = weighting.crossed_margins(unit, self.period, codes(unit, self.period))
        else:
            margins = weighting.margins(unit)
        if not np.isfinite(margins).all() or max(margins) <= 1e-12 * abs(weighting.gain):
            return None
        bias = censoring_bias(self.problem.metric, candidate, baseline, self.exploration.target.horizon)
        margins = Margins(margins.below + max(0.0, bias), margins.above + max(0.0, -bias))
        df = max(1.0, effective_units(unit) - 1)
        below, above = np.array(margins) / critical_t(self.alpha, df)
        return Estimate(gain=weighting.gain, error=below, error_above=above, df=df)

    def foresight(self, candidate: Sample) -> Estimate | None:
        if self.period is None or self.too_few:
            return None
        steps = structure.steps(self.sealed, self.exploration.plan.table)
        block = quantile_bins(steps, independent_blocks(self.exploration, self.explored, FORESIGHT_BLOCKS))
        return foreseen(self.problem.metric, candidate, self.held, np.zeros_like(block), self.period, block)

    def untrended(self, candidate: Sample) -> Estimate | None:
        if self.period is None or self.too_few:
            return None
        return untrended(self.problem.metric, candidate, self.held, self.period)

    def measure(self, outputs: tuple[Outputs, Outputs], seconds: float | None) -> Measurement:
        """A default baseline gives way to a stronger rival. Beside a named one, both must be beaten."""
        plan, metric = self.exploration.plan, self.problem.metric
        candidate, baseline = map(self.sample, outputs)
        rivals = self.rivals(outputs[0])
        strength = {words: np.nan_to_num(metric(each)[0], nan=-np.inf) for words, each in rivals.items()}
        reference = max(strength, key=strength.__getitem__, default=None)
        named = plan.baseline is not None and plan.baseline.model != "constant"
        over_rival, replaced = None, False
        if reference and named:
            over_rival = self.estimate(candidate, rivals[reference])
        elif reference and (
            self.exploration.persistent_baseline or strength[reference] > metric(baseline)[0]
        ):
            baseline, replaced = rivals[reference], True
        estimate = self.estimate(candidate, baseline)
        if reference and named and over_rival is None:
            estimate = None
        score, baseline_score = (finite(metric.sign * metric(each)[0]) for each in (candidate, baseline))
        doubt = self.too_few or "The gain is undefined, or does not vary at all, so it has no interval."
        scored = [(candidate, np.arange(len(self.sealed)))]
        return Measurement(
            score=score,
            baseline_score=baseline_score,
            gain=None if score is None or baseline_score is None else metric.sign * (score - baseline_score),
            estimate=estimate,
            doubt=None if estimate else doubt,
            over_constant=over_rival,
            reference=reference if replaced or over_rival else None,
            foresight=self.foresight(candidate),
            untrended=self.untrended(candidate),
            rows=len(self.sealed),
            units=self.held.units,
            safeguards=measure_safeguards(self.exploration, self.sealed, scored, seconds),
        )
