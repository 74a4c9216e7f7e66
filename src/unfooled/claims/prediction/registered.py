"""The registered test: a blind selection, and at the one look a shuffle test on all the rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from unfooled.candidates.contract import Setup
from unfooled.claims.prediction.evidence import CandidateEvidence
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.safeguards import measure_safeguards
from unfooled.claims.prediction.selection import frozen_plan
from unfooled.claims.prediction.simplicity import bars, handicaps
from unfooled.design.shuffles import shuffle_p_value
from unfooled.plan.model import BASELINE
from unfooled.records.base import Check, Finder, blocking, finite
from unfooled.records.candidates import CandidateRecord
from unfooled.records.entries import Measurement, ShuffleTest
from unfooled.records.evidence import Family, Selected
from unfooled.stats.outputs import Outputs
from unfooled.verdict.candidates import family_key, with_outcome

arrangements = Finder("arrangements", "confirmation")
_READY = "Its code passed on shuffled and planted labels. It has no score until the one look."


def family(gathered: list[CandidateEvidence]) -> list[CandidateEvidence]:
    """The candidates that the test is adjusted over. `gathered` starts with the baseline."""
    select = gathered[0].exploration.plan.decision.select
    return [
        each
        for each in gathered[1:]
        if not blocking(each.checks) and each.samples and each.null and select in ("best", each.name)
    ]


def _record(evidence: CandidateEvidence, *, tested: bool) -> CandidateRecord:
    record = CandidateRecord(
        name=evidence.name,
        kind=evidence.exploration.plan.compared[evidence.name].kind,
        outcome="blocked",
        settings=evidence.screen.settings,
        sensitivity=evidence.screen.sensitivity,
        traceback=evidence.failure.traceback if evidence.failure else None,
    )
    record = with_outcome(record, evidence.checks, baseline=evidence.name == BASELINE)
    if record.outcome != "retained":
        return record
    left_out = record.reason if not evidence.samples else "`decision.select` leaves it out of the test."
    return record.model_copy(update={"reason": _READY if tested else left_out})


def _testable(tested: list[CandidateEvidence]) -> list[Check]:
    nulls = [each.null for each in tested if each.null]
    if not all(null.enough for null in nulls):
        summary = "The labels have fewer than 20 distinct arrangements, so no p-value could reach 0.05."
        return [arrangements("fail", summary, "Collect more units, or shuffle within coarser levels.")]
    if not all(np.isfinite(null.scores).all() for null in nulls):
        return [arrangements("fail", "The metric is undefined on some shuffles.", "Use another metric.")]
    return [arrangements("pass", "The labels can be shuffled in enough ways for a test.")] if nulls else []


def select(gathered: list[CandidateEvidence], versions: dict[str, str], rule_code: str) -> Selected:
    """The frozen plan is the whole family with its shuffles, and goes by the name of its first candidate."""
    baseline, *others = gathered
    exploration, tested = baseline.exploration, family(gathered)
    plan, split = exploration.plan, exploration.split
    frozen = Family(
        members={each.name: frozen_plan(exploration, each.name, versions, rule_code) for each in tested},
        settings=[plan.replicates.seeds[0], plan.replicates.folds, plan.shuffles.count],
    )
    names = list(frozen.members)
    return Selected(
        checks=[*split.checks, *baseline.checks, *_testable(tested)],
        candidate_checks=[check for other in others for check in other.checks],
        metric=exploration.metric.name,
        seeds=plan.replicates.seeds[:1],
        summary=split.summary,
        lineage=split.lineage,
        baseline=_record(baseline, tested=False),
        candidates=[_record(other, tested=other.name in names) for other in others],
        best=next(iter(names), None),
        eligible=bool(names),
        frozen=dict.fromkeys(names[:1], family_key(frozen, names)),
        family=frozen,
        blind=True,
    )


def unblinded(exploration: Exploration, sealed: pd.DataFrame) -> Exploration:
    return replace(exploration, frame=sealed)


def cross_validate(real: Exploration, name: str, *, fast: bool) -> Outputs:
    """Out-of-fold outputs on the real labels, by the shuffles' own code and folds."""
    setup = Setup(
        real.problem(name), real.folding(), real.plan.replicates.seeds[0], fast=fast, probabilities=True
    )
    return real.candidate(name).bind(setup).predict(real.design.y[None])


def measure(real: Exploration, tested: list[CandidateEvidence], outputs: dict[str, Outputs]) -> Measurement:
    """Score every candidate against the best of each shuffle. This is the one look."""
    metric, folding = real.metric, real.folding()
    samples = {
        name: real.bare_problem.out_of_fold(real.design.y[None], each, folding)
        for name, each in outputs.items()
    }
    scores = {name: float(metric(sample)[0]) for name, sample in samples.items()}
    bar, handicap = bars(tested), handicaps(tested)
    best = max(tested, key=lambda each: np.nan_to_num(scores[each.name] - handicap[each.name], nan=-np.inf))
    test = ShuffleTest(
        best=best.name,
        shuffles=len(bar[best.name]),
        scores={each.name: finite(metric.sign * scores[each.name]) for each in tested},
        p_values={each.name: shuffle_p_value(scores[each.name], bar[each.name]) for each in tested},
    )
    scored = [(samples[best.name], folding.tested)]
    return Measurement(
        score=test.scores[best.name],
        baseline_score=finite(metric.sign * scores[BASELINE]),
        gain=finite(scores[best.name] - scores[BASELINE]),
        estimate=None,
        shuffle_test=test,
        rows=len(real.frame),
        units=real.design.units,
        safeguards=measure_safeguards(real, real.frame, scored, best.screen.predict_seconds),
    )
