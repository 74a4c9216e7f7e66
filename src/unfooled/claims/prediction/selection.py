"""From every candidate's evidence to outcomes, the best candidate and its frozen plan."""

import numpy as np

from unfooled.checks import run_checks
from unfooled.checks.candidate import Results
from unfooled.checks.direction import direction
from unfooled.claims.prediction.censoring import censoring_checks
from unfooled.claims.prediction.evidence import CandidateEvidence
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.forecast import forecast_gain
from unfooled.claims.prediction.foresight import foresight_checks
from unfooled.claims.prediction.safeguards import mean_score, measure_safeguards
from unfooled.claims.prediction.simplicity import bars, simplest_as_good
from unfooled.claims.replicates import centre
from unfooled.files import digest
from unfooled.plan.model import BASELINE, Plan
from unfooled.records.base import Check, blocking
from unfooled.records.candidates import CandidateRecord, Replicate, Shuffles
from unfooled.records.evidence import Selected, Split
from unfooled.stats.outputs import Floats
from unfooled.verdict.candidates import choose, rivals, with_outcome


def unexplored(plan: Plan, split: Split) -> Selected:
    """The selection when the table was blocked before any fit."""
    baseline, *candidates = (
        with_outcome(CandidateRecord(name=name, kind=planned.kind, outcome="blocked"), [], comparable=False)
        for name, planned in plan.compared.items()
    )
    return Selected(
        checks=split.checks,
        metric=plan.decision.metric,
        seeds=plan.replicates.seeds,
        summary=split.summary,
        lineage=split.lineage,
        baseline=baseline,
        candidates=candidates,
    )


def _negated(null: Shuffles) -> Shuffles:
    edges, counts = [-edge for edge in reversed(null.edges)], null.counts[::-1]
    return null.model_copy(
        update={"observed": -null.observed, "mean": -null.mean, "edges": edges, "counts": counts}
    )


def _as_a_loss(record: CandidateRecord) -> CandidateRecord:
    """Scores are compared with higher for better, and shown with their natural sign."""
    replicates = [each.model_copy(update={"score": -each.score}) for each in record.replicates]
    score, null = record.score and -record.score, record.shuffles and _negated(record.shuffles)
    return record.model_copy(update={"score": score, "replicates": replicates, "shuffles": null})


def _record(
    evidence: CandidateEvidence, baseline: CandidateEvidence | None, bar: Floats | None
) -> CandidateRecord:
    """`baseline` is None where there is no gain to give."""
    exploration, screen = evidence.exploration, evidence.screen
    plan = exploration.plan
    record = CandidateRecord(
        name=evidence.name,
        kind=plan.compared[evidence.name].kind,
        outcome="blocked",
        settings=screen.settings,
        sensitivity=screen.sensitivity,
        traceback=evidence.failure.traceback if evidence.failure else None,
    )
    if evidence.failure or not np.isfinite(evidence.scores).all():
        return record
    secondary = plan.report.metrics if evidence.samples else []
    measured = {
        "score": centre(evidence.scores, plan.decision),
        "replicates": [
            Replicate(seed=r.seed, score=s) for r, s in zip(evidence.runs, evidence.scores, strict=True)
        ],
        "shuffles": evidence.shuffles(bar),
        "metrics": {
            name: mean_score(exploration.find_metric(name, "report.metrics"), evidence.samples)
            for name in secondary
        },
    }
    if baseline and evidence.samples:
        measured["replicates"], measured["spread"] = evidence.against(baseline)
        measured["gain"] = centre(evidence.scores - baseline.scores, plan.decision)
    record = record.model_copy(update=measured)
    return _as_a_loss(record) if screen.sign < 0 else record


def _direction(exploration: Exploration) -> list[Check]:
    metric, stated = exploration.metric, exploration.plan.decision.direction
    how = "as the plan states" if stated else "going by how it scores perfect predictions"
    return [direction(metric.name, metric.sign, how)] if ":" in metric.name else []


def _results_checks(
    evidence: CandidateEvidence, record: CandidateRecord, earlier: list[CandidateEvidence]
) -> list[Check]:
    exploration = evidence.exploration
    tested = [exploration.folding(run.seed).tested for run in evidence.runs]
    scored = list(zip(evidence.samples, tested, strict=False))
    seconds = evidence.screen.predict_seconds
    twins = (
        other.name
        for other in earlier
        if scored and np.array_equal(other.samples[0].outputs.scores, evidence.samples[0].outputs.scores)
    )
    results = Results(
        record,
        exploration.plan.decision,
        measure_safeguards(exploration, exploration.frame, scored, seconds) if scored else [],
        next(twins, None),
        exploration.design.clock is not None,
        shuffled=True,
    )
    return [
        *run_checks("candidate", results, evidence.name),
        *foresight_checks(evidence),
        *censoring_checks(evidence),
    ]


def frozen_plan(exploration: Exploration, name: str, versions: dict[str, str], rule_code: str) -> str:
    """What a confirmation confirms. Wording, approvers and unfooled's version are no part of it."""
    plan, contents = exploration.plan, exploration.split.contents
    metric = exploration.metric.name if exploration.metric.sign > 0 else f"-{exploration.metric.name}"
    return digest(
        [plan.table.target, contents[""], sorted(plan.shuffles.within)],
        [metric, rule_code, plan.decision.minimum_gain, plan.decision.alpha],
        [
            [versions[each], sorted(contents[column] for column in exploration.features(each))]
            for each in (name, BASELINE)
        ],
    )


def select(gathered: list[CandidateEvidence], versions: dict[str, str], rule_code: str) -> Selected:
    """`gathered` starts with the baseline. `rule_code` digests the safeguards and any custom metric."""
    baseline, *others = gathered
    exploration = baseline.exploration
    plan, split = exploration.plan, exploration.split
    checks = [check for other in others for check in other.checks]
    reference = None if blocking(baseline.checks) else baseline
    sound = [other for other in others if not blocking(other.checks)]
    compared = [other for other in sound if other.samples]
    bar = bars(compared)
    records = {other.name: _record(other, reference, bar.get(other.name)) for other in others}
    for place, evidence in enumerate(sound if reference else []):
        earlier = [other for other in [baseline, *sound[:place]] if other.samples]
        checks += _results_checks(evidence, records[evidence.name], earlier)
    candidates = [with_outcome(record, checks, comparable=bool(reference)) for record in records.values()]
    best, eligible = choose(candidates, checks, plan.decision)
    forecast = None
    best = best and simplest_as_good(best, compared, rivals(candidates, checks, plan.decision))
    if best is not None:
        [winner] = chosen = [each for each in compared if each.name == best]
        forecast = forecast_gain(
            winner, baseline, compared if plan.decision.select == "best" else chosen, records[best].gain or 0
        )
        if (spread := records[best].spread) and spread.lower is not None:  # One gain has one interval.
            forecast = forecast.model_copy(update={"lower": spread.lower, "upper": spread.upper})
    return Selected(
        checks=[*split.checks, *_direction(exploration), *baseline.checks],
        candidate_checks=checks,
        metric=exploration.metric.name,
        seeds=plan.replicates.seeds,
        summary=split.summary,
        lineage=split.lineage,
        baseline=with_outcome(_record(baseline, None, None), baseline.checks, baseline=True),
        candidates=candidates,
        best=best,
        eligible=eligible,
        forecast=forecast,
        frozen={
            each.name: frozen_plan(exploration, each.name, versions, rule_code)
            for each in compared
            if reference
        },
    )
