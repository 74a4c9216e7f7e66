"""Picking the winner among saved predictions, on the explored rows."""

from typing import Any

import numpy as np

from unfooled.checks import run_checks
from unfooled.checks.candidate import Results
from unfooled.claims.prediction.evidence import defined
from unfooled.claims.prediction.forecast import expected_size
from unfooled.claims.prediction.safeguards import mean_score
from unfooled.claims.replicates import spread_of
from unfooled.claims.saved.scored import Scored
from unfooled.plan.model import BASELINE, Plan
from unfooled.records.base import Check, finite
from unfooled.records.candidates import CandidateRecord, Replicate
from unfooled.records.evidence import Forecast
from unfooled.stats.intervals import error_floor
from unfooled.stats.resampling import optimism
from unfooled.stats.seeds import stacked
from unfooled.verdict.candidates import choose, with_outcome


def unscored(plan: Plan, name: str) -> CandidateRecord:
    settings: dict[str, Any] = {"columns": plan.saved[name]} if name in plan.saved else {"model": "constant"}
    return CandidateRecord(name=name, kind=plan.compared[name].kind, outcome="blocked", settings=settings)


def _example_error(scored: Scored, name: str) -> float | None:
    size, error = scored.design.size, finite(scored.compare(name).example_error)
    return error if error is None else max(error, error_floor(scored.exploration.metric, size, size))


def _record(scored: Scored, name: str) -> CandidateRecord:
    exploration, comparison = scored.exploration, scored.compare(name)
    plan, record = exploration.plan, unscored(exploration.plan, name)
    if not np.isfinite(comparison.gain):
        return record
    scores = exploration.metric.sign * comparison.scores[0]
    seeds = [
        Replicate(seed=s, score=score) for s, score in zip(plan.saved.get(name, []), scores, strict=False)
    ]
    metrics = {each: exploration.find_metric(each, "report.metrics") for each in plan.report.metrics}
    measured: dict[str, Any] = {
        "score": scored.score(name),
        "replicates": seeds,
        "metrics": {each: mean_score(metric, scored.samples[name]) for each, metric in metrics.items()},
    }
    if name != BASELINE:
        gain, error = comparison.gain, _example_error(scored, name)
        margin = error and comparison.margin(error, plan.decision.alpha)
        covered = "the examples and the seeds" if len(seeds) > 1 else "the examples, for one trained model"
        interval = (gain - margin, gain + margin) if margin else None
        measured |= {"gain": gain, "spread": spread_of(seeds, interval, f"The interval covers {covered}.")}
    return record.model_copy(update=measured)


def _forecast(scored: Scored, best: CandidateRecord, rivals: list[str]) -> Forecast:
    exploration, gain = scored.exploration, best.gain or 0.0
    count = max(len(scored.samples[name]) for name in rivals)
    samples = [stacked(scored.samples[name], count) for name in rivals]
    luck = optimism(exploration.metric, samples, np.tile(scored.design.unit, count), 0)
    held, error, comparison = (
        expected_size(exploration),
        _example_error(scored, best.name),
        scored.compare(best.name),
    )
    planned = None
    if error:
        planned = comparison.margin(error * np.sqrt(scored.design.units / max(1, held.units)), 0.05) / 1.96
    assert best.spread
    return Forecast(
        apparent_gain=gain,
        shrunk_gain=gain - luck,
        lower=best.spread.lower,
        upper=best.spread.upper,
        exploration_error=error,
        planned_error=planned,
        df=max(1, held.units - 1),
        units=held.units,
        sized=True,
    )


def _twin(scored: Scored, name: str) -> str | None:
    order = [BASELINE, *scored.exploration.plan.saved]
    own = scored.samples[name][0].outputs.scores
    earlier = order[: order.index(name)]
    return next(
        (each for each in earlier if np.array_equal(scored.samples[each][0].outputs.scores, own)), None
    )


def explored(scored: Scored) -> dict[str, Any]:
    """The fields of `Selected` that rest on scores."""
    decision = scored.exploration.plan.decision
    baseline, *records = (_record(scored, name) for name in scored.exploration.plan.compared)
    checks: list[Check] = []
    for record in records:
        if record.gain is None:
            summary = f"`{scored.exploration.metric.name}` is undefined on the explored rows."
            checks.append(defined("fail", summary, "Use another metric.", subject=record.name))
        else:
            results = Results(record, decision, scored.safeguards(record.name), _twin(scored, record.name))
            checks += run_checks("candidate", results, record.name)
    candidates = [with_outcome(record, checks) for record in records]
    best, eligible = choose(candidates, checks, decision)
    rivals = [
        each.name for each in records if each.gain is not None and decision.select in ("best", each.name)
    ]
    return {
        "candidate_checks": checks,
        "baseline": with_outcome(baseline, [], baseline=True),
        "candidates": candidates,
        "best": best,
        "eligible": eligible,
        "forecast": next((_forecast(scored, each, rivals) for each in records if each.name == best), None),
    }
