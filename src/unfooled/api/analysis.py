"""The `analysis` argument, as something that can be run."""

from dataclasses import replace
from typing import Any

import pandas as pd
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.metrics import get_scorer_names

from unfooled.api.inputs import read_features
from unfooled.candidates.contract import Candidate, Problem
from unfooled.candidates.model import Model, seeded
from unfooled.candidates.planned import planned_candidate
from unfooled.candidates.procedure import Procedure
from unfooled.candidates.score import Score
from unfooled.candidates.scorers import find_metric
from unfooled.data.metric_names import known_sign
from unfooled.errors import UserError, listing
from unfooled.plan.candidates import CandidatePlan
from unfooled.plan.decision import SIGNS, Direction
from unfooled.stats.metrics import METRICS
from unfooled.usercode import load


def implied_task(analysis: Any, metric: str | None, task: str | None) -> bool | None:
    """Whether it is a classification, if the arguments tell without the labels."""
    if task not in (None, "classification", "regression"):
        raise UserError(f"`task` is `{task}`; it must be `classification` or `regression`.")
    if task is not None:
        return task == "classification"
    tagged = hasattr(analysis, "__sklearn_tags__") and not isinstance(analysis, type)
    if tagged and (is_classifier(analysis) or is_regressor(analysis)):
        return bool(is_classifier(analysis))
    return METRICS[metric].task != "regression" if metric in METRICS else None


def make_analysis(
    analysis: Any, kind: str, problem: Problem, metric: str | None, direction: Direction | None
) -> tuple[Candidate, Problem]:
    """Code gets `X` as it was given. A model given by name gets it as a plan would read it."""
    kinds = ("model", "procedure", "score")
    if kind not in kinds:
        raise UserError(f"`kind` is `{kind}`; the choices are {listing(kinds)}.")
    frame, classification = isinstance(problem.X, pd.DataFrame), problem.classes is not None
    if kind == "score" and (callable(analysis) or isinstance(analysis, str)):
        score = Score(
            load(analysis) if isinstance(analysis, str) else analysis, metric or problem.metric.name, frame
        )
        return replace(score, sign=_score_sign(score, problem, direction)), problem
    if isinstance(analysis, str):
        entry = CandidatePlan.model_validate({kind: analysis, "frame": frame})
        if kind == "model":
            problem = replace(problem, X=read_features(problem.X))
        return planned_candidate(entry, classification, problem.metric), problem
    if kind == "model" and isinstance(analysis, type):
        return Model(lambda seed: seeded(analysis(), seed)), problem
    if kind == "model" and hasattr(analysis, "fit"):
        return Model(lambda seed: seeded(clone(analysis, safe=False), seed)), problem
    if not callable(analysis):
        wanted = "an estimator or a function" if kind == "model" else "a function"
        raise UserError(f"With kind `{kind}`, the analysis must be {wanted}.")
    return Model(analysis) if kind == "model" else Procedure(analysis, frame), problem


def _score_sign(score: Score, problem: Problem, direction: Direction | None) -> int:
    """1 if a higher value of what the function returns is better, and -1 if a lower one is."""
    if direction:
        return SIGNS[direction]
    if ":" in score.metric:
        values = None if problem.names else problem.design.y
        return find_metric(score.metric, "metric", problem.classes, problem.positive, values=values).sign
    if score.metric in get_scorer_names() and not score.metric.startswith("neg_"):
        return 1
    [value] = score.scores(problem, problem.design.y[None])
    if sign := known_sign(score.metric, value, value):
        return sign
    raise UserError(
        f"Is a higher or a lower `{score.metric}` better? It returned {value:.3g}. "
        "Give `direction` (or `--direction`) as `higher` or `lower`."
    )
