"""What a paper reports of a time to event beside its scores: calibration, and intervals on the curves."""

import numpy as np

from unfooled.paper.intervals import effective_units, jackknife_limits, jackknife_weights
from unfooled.records.diagnostics import Diagnostics
from unfooled.records.paper import Band, Curves
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.sample import Sample
from unfooled.stats.segments import codes
from unfooled.stats.survival import RiskSets, by_horizon, kaplan_meier, signed, times
from unfooled.targets.survival.diagnostics import calibration_bins, risk_groups

MOST_STEPS = 50


def _chances(sample: Sample) -> Floats:
    assert sample.outputs.probabilities is not None
    return sample.outputs.probabilities[..., 1]


def observed_over_expected(sample: Sample, horizon: float) -> Floats:
    """The Kaplan-Meier risk by the horizon over the mean predicted one; ideally 1."""
    case, weights = by_horizon(sample.y, horizon, sample.weights)
    reached = (weights * ~case).sum(axis=1) > 0
    return np.where(reached, (case * weights).sum(axis=1) / sample.total(_chances(sample)), np.nan)


def _newton_step(sets: RiskSets, x: Floats, slope: float, weights: Floats) -> Floats:
    risks = weights * np.exp(slope * x - np.max(slope * x))
    total = np.maximum(sets.at_risk(risks), 1e-300)
    mean, events = sets.at_risk(risks * x) / total, weights * sets.event
    return np.vecdot(events, x - mean) / np.vecdot(events, sets.at_risk(risks * x**2) / total - mean**2)


def hazard_slope(sample: Sample, horizon: float) -> Floats:
    """The coefficient of the predicted log hazard in a Cox model of follow-up to the horizon; ideally 1.

    A resample takes one step from the whole fit.
    """
    time = times(sample.y)
    sets = RiskSets(signed(np.minimum(time, horizon), (sample.y > 0) & (time <= horizon)))
    x = sets.sort(np.log(-np.log1p(-np.clip(_chances(sample), 1e-8, 1 - 1e-8))))
    weights = np.ones(x.shape) if sample.weights is None else sets.sort(sample.weights)
    slope = 0.0
    for _ in range(MOST_STEPS if np.ptp(x) > 1e-9 else 0):
        step = _newton_step(sets, (x - x.mean()) / x.std(), slope, np.ones(x.shape))[0]
        slope += float(np.clip(step, -1, 1))
        if abs(step) < 1e-8:
            return (slope + _newton_step(sets, (x - x.mean()) / x.std(), slope, weights)) / x.std()
    return np.full(len(weights), np.nan)


def _limits(y: Floats, at: Floats, unit: Ints, alpha: float) -> list[list[float | None]]:
    """The lower and the upper limits of the Kaplan-Meier curve, by the jackknife over units."""
    unit = codes(unit)
    left_out = np.vstack([kaplan_meier(y, at, weights) for weights in jackknife_weights(unit)])
    limits = [
        jackknife_limits(value, others, (0, 1), effective_units(unit), alpha)
        for value, others in zip(kaplan_meier(y, at)[0], left_out.T, strict=True)
    ]
    return [[limit and round(limit, 4) for limit in side] for side in zip(*limits, strict=True)]


def with_intervals(plain: Diagnostics, sample: Sample, unit: Ints, alpha: float) -> Curves:
    assert plain.horizon is not None
    y, group, groups, bands = sample.y[0], risk_groups(sample), [], []
    for code, curve in enumerate(plain.survival):
        lower, upper = _limits(y[group == code], np.array(curve.x), unit[group == code], alpha)
        groups.append(curve.model_copy(update={"lower": lower, "upper": upper}))
    for line in plain.calibration:
        bins = calibration_bins(y, _chances(sample)[0], plain.horizon)
        free = [_limits(y[rows], np.array([plain.horizon]), unit[rows], alpha) for rows in bins]
        upper, lower = (
            [None if end is None else round(1 - end, 4) for [end] in side] for side in zip(*free, strict=True)
        )
        bands.append(Band(**dict(line), lower=lower, upper=upper))
    return Curves(**dict(plain) | {"survival": groups, "calibration": bands})
