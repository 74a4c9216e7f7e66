"""With time, where hindsight could earn the score: does the model foresee the label?"""

import numpy as np

from unfooled.claims.prediction.evidence import CandidateEvidence
from unfooled.design import Design
from unfooled.records.base import Check, Finder
from unfooled.records.entries import Estimate
from unfooled.stats.hindsight import foresight
from unfooled.stats.holdout import TIME_BLOCKS
from unfooled.stats.intervals import critical_t
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Ints
from unfooled.stats.sample import Sample
from unfooled.stats.segments import codes, quantile_bins

finding = Finder("foresight", "honest_selection")


def foreseen(metric: Metric, sample: Sample, design: Design, fit: Ints, block: Ints) -> Estimate | None:
    """`fit` marks the rows that one fitted model predicted. None where the metric needs no such test."""
    if design.clock is None or metric.averages_over not in ("pairs", "classes") or not block.any():
        return None
    pairs = design.target.leak_pairs(sample, hard=False)
    lines, scores = (np.vstack(side).T.astype(float) for side in zip(*pairs, strict=True))
    found = []
    # Long stretches tell more, unless the label drifts.
    for cell in (codes(design.stratum, fit), codes(design.stratum, fit, block)):
        sums = foresight(np.nan_to_num(scores), lines, cell, design.clock.step, block)
        found.append(
            Estimate(gain=sums.mean(), error=sums.std(ddof=1) / np.sqrt(len(sums)), df=len(sums) - 1)
        )
    return max(found, key=lambda each: each.gain / max(each.error, 1e-300))


def foresight_checks(evidence: CandidateEvidence) -> list[Check]:
    """The same test as at confirmation, on the first replicate. It spares the holdout a hopeless look."""
    exploration, folding = evidence.exploration, evidence.exploration.folding()
    tested = exploration.design.rows(folding.tested)
    if tested.clock is None or not evidence.samples:
        return []
    block = quantile_bins(tested.clock.step, 2 * TIME_BLOCKS)
    found = foreseen(exploration.metric, evidence.samples[0], tested, folding.fold[folding.tested], block)
    if found is None:
        return []
    if found.gain > critical_t(exploration.plan.decision.alpha, found.df) * found.error:
        return [finding("pass", "Its high scores come before high labels.", subject=evidence.name)]
    summary = (
        "Its gain may be hindsight: in any stretch of a series that wanders, low points are followed by"
        " rises."
    )
    return [finding("fail", summary, "Collect a longer series, or better features.", subject=evidence.name)]
