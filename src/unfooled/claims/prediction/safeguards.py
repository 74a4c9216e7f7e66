"""Measuring the plan's safeguards, on out-of-fold or on sealed rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.safeguards import judged_safeguard, levels_of
from unfooled.plan.decision import TIMED
from unfooled.records.audit import SafeguardResult
from unfooled.records.base import finite
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Ints
from unfooled.stats.sample import Sample


def mean_score(metric: Metric, samples: Sequence[Sample]) -> float | None:
    if metric.needs == "probabilities" and any(sample.outputs.probabilities is None for sample in samples):
        return None
    return finite(np.mean([metric(sample)[0] for sample in samples]))


def measure_safeguards(
    exploration: Exploration,
    frame: pd.DataFrame,
    scored: Sequence[tuple[Sample, Ints]],
    seconds: float | None,
) -> list[SafeguardResult]:
    """`scored` holds each replicate's sample, with the positions of its rows in `frame`."""
    results = []
    for guard in exploration.plan.decision.safeguards:
        if guard.metric == TIMED:
            results.append(judged_safeguard(guard, None, seconds))
            continue
        metric = exploration.find_metric(guard.metric, "decision.safeguards")
        for level, rows in levels_of(guard, frame):
            parts = [sample.rows(np.flatnonzero(np.isin(at, rows))) for sample, at in scored]
            results.append(
                judged_safeguard(guard, level, mean_score(metric, parts) if parts[0].y.size else None)
            )
    return results
