"""ROC, calibration and decision curves, coarse enough to hold no row."""

import numpy as np

from unfooled.paper.intervals import effective_units, jackknife_limits
from unfooled.records.diagnostics import Curve
from unfooled.records.paper import Band, Curves
from unfooled.stats.outputs import Bools, Floats, Ints
from unfooled.stats.sample import Sample
from unfooled.stats.segments import codes, deciles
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


def _banded(curve: Curve, events: Bools, chances: Floats, unit: Ints, alpha: float) -> Band:
    bins = deciles(chances)
    limits = [_share_limits(events[bins == each], unit[bins == each], alpha) for each in np.unique(bins)]
    return Band(**dict(curve), lower=[low for low, _ in limits], upper=[high for _, high in limits])


def curves_of(name: str, sample: Sample, target: Target, unit: Ints, alpha: float) -> Curves:
    plain, labels = target.diagnostics(name, sample), list(map(as_text, target.names))
    bands, benefits = [], []
    for curve in plain.calibration:
        assert sample.outputs.probabilities is not None
        code = labels.index(curve.label)
        events, chances = sample.y[0] == code, sample.outputs.probabilities[0, :, code]
        bands.append(_banded(curve, events, chances, unit, alpha))
        if len(labels) == 2:
            benefit = net_benefit(events, chances).round(4).tolist()
            benefits.append(Curve(label=curve.label, x=THRESHOLDS.tolist(), y=benefit))
    return Curves(**dict(plain) | {"calibration": bands, "net_benefit": benefits})
