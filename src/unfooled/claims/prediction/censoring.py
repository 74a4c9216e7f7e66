"""With a metric at the horizon: could a model earn its score by knowing who is censored?"""

import numpy as np

from unfooled.claims.prediction.evidence import CandidateEvidence
from unfooled.plan.table import AT_THE_HORIZON
from unfooled.records.base import Check, Finder
from unfooled.stats.association import rank_scores
from unfooled.stats.segments import segment_means
from unfooled.stats.survival import log_rank_scores, signed, times

finding = Finder("censoring", "comparability")
SUSPICIOUS = 2.6
"""A z score that chance exceeds once in a hundred."""
HARMLESS = 0.05
"""Fewer censored rows than this share of the events can hardly move a score."""


def censoring_checks(evidence: CandidateEvidence) -> list[Check]:
    """Those metrics weigh all rows by one chance of being followed. The C-index needs no such chance."""
    exploration = evidence.exploration
    horizon = exploration.target.horizon
    if horizon is None or exploration.metric.name not in AT_THE_HORIZON or not evidence.samples:
        return []
    sample, tested = evidence.samples[0], exploration.folding().tested
    y, time = sample.y[0], times(sample.y[0])
    lost = (y < 0) & (time < horizon)
    scores = log_rank_scores(signed(np.minimum(time, horizon), lost))
    unit = exploration.design.rows(tested).unit
    totals = segment_means(scores * rank_scores(sample.outputs.predictions)[0], unit) * np.bincount(unit)
    z = abs(totals.sum()) / max(np.sqrt(totals @ totals), 1e-12)
    if z < SUSPICIOUS or lost.sum() < HARMLESS * np.sum((y > 0) & (time <= horizon)):
        summary = "Its risks say little of who is censored before the horizon."
        return [finding("pass", summary, subject=evidence.name)]
    summary = (
        f"Its risks go with who is censored before the horizon (z = {z:.1f}), which can raise"
        f" `{exploration.metric.name}` for a model that knows nothing of the event."
    )
    remedy = "Set `metric: c_index` under `decision`, or a horizon that nearly every row is followed to."
    return [finding("fail", summary, remedy, subject=evidence.name)]
