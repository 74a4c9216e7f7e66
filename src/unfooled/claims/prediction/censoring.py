"""Metrics at the horizon give all rows one chance of being followed, which is wrong where features set it.

A model could then earn its score by knowing who is censored. The C-index needs no such chance.
"""

import numpy as np
from scipy import special

from unfooled.claims.prediction.evidence import CandidateEvidence
from unfooled.plan.table import AT_THE_HORIZON
from unfooled.records.base import Check, Finder
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.ranks import midranks
from unfooled.stats.sample import Sample
from unfooled.stats.segments import codes
from unfooled.stats.survival import log_rank_scores, signed, structured, times

finding = Finder("censoring", "comparability")
LEVEL = 0.002
HARMLESS = 0.1
"""Fewer censored rows than this share of the events can hardly move a score."""
LEAST_FOLLOWED = 0.02


def _losses(y: Floats, horizon: float) -> Floats:
    """Labels whose event is being censored before the horizon."""
    return signed(np.minimum(times(y), horizon), (y < 0) & (times(y) < horizon))


def _normal_scores(risks: Floats) -> Floats:
    return special.ndtri(midranks(risks[None])[0] / (len(risks) + 1))


def _squared_z(losses: Floats, risks: Floats, unit: Ints) -> float:
    """Of the log-rank test for a trend of censoring along the risks."""
    totals = np.bincount(codes(unit), log_rank_scores(losses) * _normal_scores(risks))
    return float(totals.sum() ** 2 / max(totals @ totals, 1e-12))


def censoring_checks(evidence: CandidateEvidence) -> list[Check]:
    """Each fold is tested by itself, since a model of noise leans another way in each."""
    exploration, folding = evidence.exploration, evidence.exploration.folding()
    horizon = exploration.target.horizon
    if horizon is None or exploration.metric.name not in AT_THE_HORIZON or not evidence.samples:
        return []
    y, risks = evidence.samples[0].y[0], evidence.samples[0].outputs.predictions[0]
    losses, part, unit = (
        _losses(y, horizon),
        folding.part[folding.tested],
        exploration.design.unit[folding.tested],
    )
    tests = [
        _squared_z(losses[part == each], risks[part == each], unit[part == each]) for each in np.unique(part)
    ]
    matters = np.sum(losses > 0) >= HARMLESS * np.sum((y > 0) & (times(y) <= horizon))
    if not matters or special.chdtrc(len(tests), sum(tests)) > LEVEL:
        summary = "Its risks say little of who is censored before the horizon."
        return [finding("pass", summary, subject=evidence.name)]
    summary = (
        f"Its risks go with who is censored before the horizon, which can raise `{exploration.metric.name}`"
        " for a model that knows nothing of the event."
    )
    remedy = "Set `metric: c_index` under `decision`, or a horizon that nearly every row is followed to."
    return [finding("fail", summary, remedy, subject=evidence.name)]


def censoring_bias(metric: Metric, candidate: Sample, baseline: Sample, horizon: float | None) -> float:
    """How much of the gain goes when each row's chance of being followed may depend on both models' risks."""
    if horizon is None or metric.name not in AT_THE_HORIZON:
        return 0.0
    from unfooled.learners.cox import CoxRegression

    losses = _losses(candidate.y[0], horizon)
    X = np.column_stack([_normal_scores(each.outputs.predictions[0]) for each in (candidate, baseline)])
    known = np.flatnonzero(losses < 0)
    just_before = np.nextafter(times(losses[known]), -np.inf)
    followed = 1 - CoxRegression().fit(X, structured(losses)).predict_risk(X[known], just_before)
    weights = 1 / np.maximum(followed[None], LEAST_FOLLOWED)
    ours, theirs = (
        metric(each) - metric(each.rows(known).weighted(weights)) for each in (candidate, baseline)
    )
    return float((ours - theirs)[0])
