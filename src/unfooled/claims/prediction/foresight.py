"""With time, where hindsight could earn the score: does the model foresee the label?"""

import numpy as np

from unfooled.claims.prediction.evidence import CandidateEvidence
from unfooled.design import Design
from unfooled.records.base import Check, Finder
from unfooled.records.entries import Estimate
from unfooled.stats.hindsight import beyond_trend, foresight
from unfooled.stats.holdout import TIME_BLOCKS
from unfooled.stats.intervals import critical_t
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.sample import Sample
from unfooled.stats.segments import codes, quantile_bins

finding = Finder("foresight", "honest_selection")
FORESIGHT_BLOCKS = 2 * TIME_BLOCKS
"""The test looks far into a tail, where few degrees of freedom cost much power."""
_COMPARING = ("pairs", "classes")
"""Metrics that set the rows of one class against those of another."""


def _estimate(by_block: Floats) -> Estimate:
    blocks = len(by_block)
    return Estimate(gain=by_block.mean(), error=by_block.std(ddof=1) / np.sqrt(blocks), df=blocks - 1)


def _columns(sample: Sample, design: Design) -> tuple[Floats, Floats]:
    """(n, k) scores, and the labels that they should follow."""
    lines, scores = zip(*design.target.leak_pairs(sample, hard=False), strict=True)
    return np.nan_to_num(np.vstack(scores).T.astype(float)), np.vstack(lines).T.astype(float)


def untrended(metric: Metric, sample: Sample, design: Design, block: Ints) -> Estimate | None:
    """Any two series that drift together predict each other. None where `foreseen` is the stricter test."""
    if design.clock is None or metric.averages_over in _COMPARING:
        return None
    return _estimate(beyond_trend(*_columns(sample, design), design.clock.step, block))


def foreseen(
    metric: Metric, sample: Sample, design: Design, fit: Ints, stretch: Ints, block: Ints
) -> Estimate | None:
    """None where the metric needs no such test.

    `fit` marks the rows that one fitted model predicted, `stretch` those over which the label's level may be
    taken as steady, and `block` those whose sums pass for independent.
    """
    if design.clock is None or metric.averages_over not in _COMPARING or not block.any():
        return None
    scores, lines = _columns(sample, design)
    # Long stretches tell more, unless the label drifts.
    cells = [codes(design.stratum, fit), codes(design.stratum, fit, stretch)]
    found = [_estimate(foresight(scores, lines, cell, design.clock.step, block)) for cell in cells]
    return max(found, key=lambda each: each.gain / max(each.error, 1e-300))


def foresight_checks(evidence: CandidateEvidence) -> list[Check]:
    """The same test as at confirmation, on the first replicate. It spares the holdout a hopeless look."""
    exploration, folding = evidence.exploration, evidence.exploration.folding()
    tested = exploration.design.rows(folding.tested)
    if tested.clock is None or not evidence.samples:
        return []
    block = quantile_bins(tested.clock.step, FORESIGHT_BLOCKS)
    found = foreseen(
        exploration.metric, evidence.samples[0], tested, folding.fold[folding.tested], block, block
    )
    if found is None:
        return []
    if found.gain > critical_t(exploration.plan.decision.alpha, found.df) * found.error:
        return [finding("pass", "Its high scores come before high labels.", subject=evidence.name)]
    summary = (
        "Its gain may be hindsight: in any stretch of a series that wanders, low points are followed by"
        " rises."
    )
    return [finding("fail", summary, "Collect a longer series, or better features.", subject=evidence.name)]
