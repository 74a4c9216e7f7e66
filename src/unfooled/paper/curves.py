"""ROC, calibration and decision curves, coarse enough to hold no row."""

import numpy as np

from unfooled.paper.intervals import effective_units, jackknife_limits
from unfooled.paper.survival import with_intervals
from unfooled.records.diagnostics import Curve
from unfooled.records.paper import Band, Curves
from unfooled.stats.outputs import Bools, Floats, Ints
from unfooled.stats.sample import Sample
from unfooled.stats.segments import codes, segment_means
from unfooled.targets.contract import Target
from unfooled.targets.spelling import as_text

THRESHOLDS = np.arange(1, 100) / 100


def net_benefit(events: Bools, chances: Floats) -> Floats:
    """At each threshold t, (true positives - false positives * t / (1 - t)) / rows."""
    true, false = (
        rows.sum() - np.searchsorted(np.sort(chances[rows]), THRESHOLDS) for rows in (events, ~events)
    )
    return (true - false * THRESHOLDS / (1 - THRESHOLDS)) / len(events)


def _share_limits(events: Bools, unit: Ints, alpha: float) -> list[float | None]:
    unit = codes(unit)
    with np.errstate(invalid="ignore"):
        left_out = (events.sum() - np.bincount(unit, events)) / (len(unit) - np.bincount(unit))
    limits = jackknife_limits(events.mean(), left_out, (0, 1), effective_units(unit), alpha)
    return [limit and round(limit, 4) for limit in limits]


def calibration_band(label: str, events: Bools, chances: Floats, unit: Ints, alpha: float) -> Band:
    """The bins are those of scikit-learn's `calibration_curve` by quantiles: ten, or one for ten rows."""
    count = int(np.clip(len(chances) // 10, 1, 10))
    edges = np.percentile(chances, np.linspace(0, 1, count + 1) * 100)[1:-1]
    bins = np.unique(np.searchsorted(edges, chances), return_inverse=True)[1]
    predicted, observed = segment_means(np.stack([chances, events]), bins).round(4).tolist()
    limits = [_share_limits(events[bins == each], unit[bins == each], alpha) for each in np.unique(bins)]
    lower, upper = map(list, zip(*limits, strict=True))
    return Band(label=label, x=predicted, y=observed, lower=lower, upper=upper)


def curves_of(name: str, sample: Sample, target: Target, unit: Ints, alpha: float) -> Curves:
    plain, labels = target.diagnostics(name, sample), list(map(as_text, target.names))
    if plain.survival:
        return with_intervals(plain, sample, unit, alpha)
    bands, benefits = [], []
    for curve in plain.calibration:
        assert sample.outputs.probabilities is not None
        code = labels.index(curve.label)
        events, chances = sample.y[0] == code, sample.outputs.probabilities[0, :, code]
        bands.append(calibration_band(curve.label, events, chances, unit, alpha))
        if len(labels) == 2:
            benefit = net_benefit(events, chances).round(4).tolist()
            benefits.append(Curve(label=curve.label, x=THRESHOLDS.tolist(), y=benefit))
    return Curves(**dict(plain) | {"calibration": bands, "net_benefit": benefits})
