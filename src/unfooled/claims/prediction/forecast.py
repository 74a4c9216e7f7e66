"""What exploration expects of the best candidate: its shrunk gain and the holdout's standard error."""

from functools import partial

import numpy as np

from unfooled.claims.prediction.evidence import CandidateEvidence
from unfooled.claims.prediction.exploration import Exploration
from unfooled.records.base import finite
from unfooled.records.evidence import Forecast
from unfooled.stats.holdout import TIME_BLOCKS, holdout_blocks
from unfooled.stats.intervals import Size, error_floor, t_interval
from unfooled.stats.resampling import jackknife_error, optimism
from unfooled.stats.sample import Sample
from unfooled.stats.segments import segment_means
from unfooled.stats.weights import luck


def expected_size(exploration: Exploration, units: int | None = None) -> Size:
    """The holdout's size. A declared holdout's class counts are guessed, so that its labels have no say."""
    split, explored = exploration.split, exploration.design.size
    units = split.summary.holdout_units if units is None else units
    if exploration.plan.holdout.declared:
        return Size(units, np.round(explored.per_class * units / explored.units))
    return Size(units, np.minimum(units, split.holdout_class_units))


def independent_blocks(exploration: Exploration, sample: Sample, most: int = TIME_BLOCKS) -> int:
    """Of the holdout's window, going by how long the errors of this out-of-fold sample persist."""
    clock = exploration.design.clock
    assert clock
    step = np.unique(clock.step[exploration.folding().tested], return_inverse=True)[1]
    errors = segment_means(exploration.target.errors(sample), step)
    return holdout_blocks(exploration.split.holdout_steps, errors, clock.horizon, most)


def forecast_gain(
    best: CandidateEvidence, baseline: CandidateEvidence, compared: list[CandidateEvidence], gain: float
) -> Forecast:
    """`compared` are all that the best was chosen among, itself included."""
    exploration = best.exploration
    metric, design, plan = exploration.metric, exploration.design, exploration.plan
    tested = design.rows(exploration.folding().tested)
    shrunk = gain - optimism(
        metric, [each.samples[0] for each in compared], tested.unit, plan.replicates.seeds[0]
    )
    error = finite(jackknife_error(metric, best.samples[0], baseline.samples[0], tested.unit))
    shrunk -= max(0.0, luck(metric, best.samples[0]) - luck(metric, baseline.samples[0]))
    blocks = independent_blocks(exploration, best.samples[0]) if design.clock else None
    held = expected_size(exploration, blocks if design.forward else None)
    known = partial(
        Forecast, apparent_gain=gain, shrunk_gain=shrunk, units=held.units, sized=True, blocks=blocks
    )
    if error is None:
        return known(lower=None, upper=None)
    explored = exploration.design.size
    ratio = tested.units / max(1, held.units)
    if design.forward:
        ratio = len(tested.y) / max(1, exploration.split.summary.holdout_rows)
    own = max(error, error_floor(metric, explored, explored))
    lower, upper = t_interval(gain, own, explored.degrees_of_freedom(metric), plan.decision.alpha)
    return known(
        lower=lower - (gain - shrunk),
        upper=upper if metric.best is None else min(upper, max(gain, metric.best - baseline.scores.mean())),
        exploration_error=own,
        planned_error=max(error * np.sqrt(ratio), error_floor(metric, held, explored)),
        df=max(1, held.units - 1),
    )
