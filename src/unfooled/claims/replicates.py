"""Summing up the replicates of a comparison, whoever ran them."""

import numpy as np

from unfooled.plan.decision import Decision
from unfooled.records.candidates import Replicate, Spread
from unfooled.stats.outputs import Floats


def centre(values: Floats | list[float], decision: Decision) -> float:
    return float(np.median(values) if decision.center == "median" else np.mean(values))


def spread_of(gains: list[Replicate], interval: tuple[float, float] | None, varies: str) -> Spread:
    values = np.array([replicate.gain for replicate in gains if replicate.gain is not None])
    return Spread(
        agreement=float(np.mean(values > 0)) if len(values) else None,
        reversals=[r.seed for r in gains if r.gain is not None and r.gain <= 0 and r.seed is not None],
        sd=float(values.std(ddof=1)) if len(values) > 1 else None,
        minimum=min(values, default=None),
        maximum=max(values, default=None),
        lower=interval[0] if interval else None,
        upper=interval[1] if interval else None,
        varies=varies,
    )
