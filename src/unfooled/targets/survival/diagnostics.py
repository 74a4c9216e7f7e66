"""Kaplan-Meier curves by predicted risk, and calibration at the horizon."""

import numpy as np

from unfooled.records.diagnostics import Curve, Diagnostics, RiskGroup
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.sample import Sample
from unfooled.stats.segments import quantile_bins
from unfooled.stats.survival import kaplan_meier, times

STEPS = 40
"""A curve is read at evenly spaced times, so that it shows no row's own."""
FEWEST_AT_RISK = 5
FEWEST_IN_A_GROUP = 10
EVENTS_A_BIN = 15
_NAMES = {1: ["All rows"], 2: ["Lower risk", "Higher risk"], 3: ["Low risk", "Middle risk", "High risk"]}


def risk_groups(sample: Sample) -> Ints:
    """Thirds of the predicted risk, or fewer groups where rows or distinct risks are few."""
    risks = sample.outputs.scores[0, :, 0]
    return quantile_bins(risks, int(np.clip(len(risks) // FEWEST_IN_A_GROUP, 1, 3)))


def _curves(sample: Sample) -> list[RiskGroup]:
    """Each ends where fewer than five of its rows are still followed."""
    y, group = sample.y[0], risk_groups(sample)
    last = np.sort(times(y))[-FEWEST_AT_RISK:][0]
    grid, curves = np.linspace(0, float(f"{last:.2g}"), STEPS + 1), []
    for code, label in enumerate(_NAMES[int(group.max()) + 1]):
        own = y[group == code]
        at_risk = len(own) - np.searchsorted(np.sort(times(own)), grid)
        shown = at_risk >= min(FEWEST_AT_RISK, len(own))
        curves.append(
            RiskGroup(
                label=label,
                x=[float(f"{time:.6g}") for time in grid[shown]],
                y=kaplan_meier(own, grid[shown])[0].round(4).tolist(),
                at_risk=at_risk[shown].tolist(),
                events=int(np.sum(own > 0)),
            )
        )
    return curves


def calibration_bins(y: Floats, chances: Floats, horizon: float) -> list[Ints]:
    """The rows of up to ten bins of like predictions. A bin that nobody outlasts has no observed risk."""
    events = int(np.sum((y > 0) & (times(y) <= horizon)))
    count = np.clip(min(events // EVENTS_A_BIN, len(y) // FEWEST_IN_A_GROUP), 2, 10)
    bins = quantile_bins(chances, int(count))
    parts = (np.flatnonzero(bins == code) for code in range(bins.max() + 1))
    return [rows for rows in parts if times(y[rows]).max() >= horizon or y[rows][times(y[rows]).argmax()] > 0]


def _calibration(sample: Sample, horizon: float) -> list[Curve]:
    if sample.outputs.probabilities is None:
        return []
    y, chances = sample.y[0], sample.outputs.probabilities[0, :, 1]
    bins = calibration_bins(y, chances, horizon)
    predicted = [round(chances[rows].mean(), 4) for rows in bins]
    observed = [round(1 - kaplan_meier(y[rows], np.array([horizon])).item(), 4) for rows in bins]
    return [Curve(label="event", x=predicted, y=observed)] if bins else []


def diagnose(candidate: str, sample: Sample, horizon: float) -> Diagnostics:
    return Diagnostics(
        candidate=candidate,
        horizon=horizon,
        survival=_curves(sample),
        calibration=_calibration(sample, horizon),
    )
