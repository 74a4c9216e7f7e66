"""What exploration expects of the best candidate: its shrunk gain and the holdout's standard error."""

from functools import partial

import numpy as np

from unfooled.candidates.constant import constant_outputs
from unfooled.claims.prediction.evidence import CandidateEvidence
from unfooled.claims.prediction.exploration import Exploration
from unfooled.data import structure
from unfooled.records.base import finite
from unfooled.records.evidence import Forecast
from unfooled.stats.holdout import holdout_blocks
from unfooled.stats.intervals import Size, critical_t, error_floor, t_interval
from unfooled.stats.power import FLOOR_ALLOWANCE
from unfooled.stats.resampling import jackknife_error, optimism
from unfooled.stats.sample import Sample


def expected_size(exploration: Exploration, units: int | None = None) -> Size:
    """The holdout's size. A declared holdout's class counts are guessed, so that its labels have no say."""
    split, explored = exploration.split, exploration.design.size
    units = split.summary.holdout_units if units is None else units
    if exploration.plan.holdout.declared:
        return Size(units, np.round(explored.per_class * units / explored.units))
    return Size(units, np.minimum(units, split.holdout_class_units))


def _independent_blocks(exploration: Exploration, sample: Sample) -> int:
    summary, tested = exploration.split.summary, exploration.folding().tested
    order = np.argsort(structure.moments(exploration.frame, exploration.plan.table)[tested], kind="stable")
    errors = exploration.target.errors(sample)
    return min(summary.holdout_units, holdout_blocks(summary.holdout_rows, errors[order].astype(float)))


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
    held = expected_size(
        exploration, _independent_blocks(exploration, best.samples[0]) if design.forward else None
    )
    known = partial(
        Forecast, apparent_gain=gain, shrunk_gain=shrunk, units=held.units, sized=True, forward=design.forward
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
        df=held.degrees_of_freedom(metric),
    )


def within_reach(exploration: Exploration) -> str:
    """Whether even a perfect model could be accepted on a holdout of this size. Needs no fit."""
    metric, problem, decision = exploration.metric, exploration.bare_problem, exploration.plan.decision
    held, y = expected_size(exploration), exploration.design.y[None]
    if any(check.id == "holdout_size" and check.status == "fail" for check in exploration.split.checks):
        return "`accept` is out of reach: the holdout is too small."
    everyone = np.arange(y.shape[1])
    constant = problem.sample(y, constant_outputs(problem, y, everyone, everyone), exploration.design.stratum)
    room = (np.inf if metric.best is None else metric.best - metric(constant)[0]) - decision.minimum_gain
    floor = error_floor(metric, held, exploration.design.size)
    margin = FLOOR_ALLOWANCE * critical_t(decision.alpha, held.degrees_of_freedom(metric)) * floor
    if margin >= room:
        return (
            "`accept` is out of reach: on this holdout even a perfect model could not clear the minimum gain."
        )
    least = f", for a gain of at least {decision.minimum_gain + margin:.2g}" if margin else ""
    return f"`accept` is within reach{least}."
