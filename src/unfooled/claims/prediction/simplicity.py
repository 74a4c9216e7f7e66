"""The simpler model, unless another clearly leads. In a small study a flexible one often wins by luck."""

import numpy as np

from unfooled.claims.prediction.evidence import CandidateEvidence
from unfooled.records.candidates import CandidateRecord
from unfooled.stats.outputs import Floats
from unfooled.stats.resampling import jackknife_error

LINEAR = ("linear", "logistic", "ridge", "lda")


def _is_linear(evidence: CandidateEvidence) -> bool:
    return evidence.exploration.plan.compared[evidence.name].model in LINEAR


def handicaps(compared: list[CandidateEvidence]) -> dict[str, float]:
    """Beside a linear model, any other must lead by one SD of its own shuffled scores."""
    nulls = {each.name: each.null.scores[1:] for each in compared if each.null}
    linear = [each.name for each in compared if _is_linear(each) and each.name in nulls]
    return {name: float(null.std()) if linear and name not in linear else 0.0 for name, null in nulls.items()}


def bars(compared: list[CandidateEvidence]) -> dict[str, Floats]:
    """For each candidate and each shuffle, the score that would make it that shuffle's winner."""
    handicap = {name: np.nan_to_num(value) for name, value in handicaps(compared).items()}
    scores = [each.null.scores[1:] - handicap[each.name] for each in compared if each.null]
    return {name: np.max(scores, axis=0) + value for name, value in handicap.items()}


def simplest_as_good(best: str, compared: list[CandidateEvidence], rivals: list[CandidateRecord]) -> str:
    """The best linear rival, unless `best` leads it by more than a standard error."""
    evidence, gains = {each.name: each for each in compared}, {each.name: each.gain or 0 for each in rivals}
    linear = [name for name in gains if _is_linear(evidence[name])]
    if best in linear or not linear:
        return best
    simple, exploration = max(linear, key=gains.__getitem__), evidence[best].exploration
    unit = exploration.design.rows(exploration.folding().tested).unit
    error = jackknife_error(exploration.metric, evidence[best].samples[0], evidence[simple].samples[0], unit)
    return simple if gains[best] - gains[simple] <= error else best
