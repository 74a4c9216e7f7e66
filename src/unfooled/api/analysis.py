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
from unfooled.data.metric_names import known_sign
from unfooled.errors import UserError, listing
from unfooled.metrics import find_metric
from unfooled.plan.candidates import CandidatePlan
from unfooled.plan.decision import SIGNS, Direction
from unfooled.stats.metrics import METRICS
from unfooled.targets import kinds
from unfooled.usercode import load


def implied_task(analysis: Any, metric: str | None, task: str | None) -> str | None:
    """The task, if the arguments tell it without the labels."""
    if task is not None:
        if task not in kinds():
            raise UserError(f"`task` is `{task}`; it must be {' or '.join(f'`{name}`' for name in kinds())}.")
        return task
    tagged = hasattr(analysis, "__sklearn_tags__") and not isinstance(analysis, type)
    if tagged and (is_classifier(analysis) or is_regressor(analysis)):
        return "classification" if is_classifier(analysis) else "regression"
    suited = METRICS[metric].task if metric in METRICS else None
    return next((name for name, kind in kinds().items() if suited in kind.metric_tasks), None)


def make_candidate(
    analysis: Any, kind: str, problem: Problem, metric: str | None, direction: Direction | None
) -> tuple[Candidate, Problem]:
    """Code gets `X` as it was given. A model given by name gets it as a plan would read it."""
    choices = ("model", "procedure", "score")
    if kind not in choices:
        raise UserError(f"`kind` is `{kind}`; the choices are {listing(choices)}.")
    frame = isinstance(problem.features.X, pd.DataFrame)
    if kind == "score" and (callable(analysis) or isinstance(analysis, str)):
        score = Score(
            load(analysis) if isinstance(analysis, str) else analysis, metric or problem.metric.name, frame
        )
        return replace(score, sign=_score_sign(score, problem, direction)), problem
    if isinstance(analysis, str):
        planned = CandidatePlan.model_validate({kind: analysis, "frame": frame})
        if kind == "model":
            problem = replace(problem, features=read_features(problem.features))
        return planned_candidate(planned, problem.target, problem.metric), problem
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
        return find_metric(score.metric, "metric", problem.target, y=problem.design.y).sign
    if score.metric in get_scorer_names() and not score.metric.startswith("neg_"):
        return 1
    [value] = score.scores(problem, problem.design.y[None])
    if sign := known_sign(score.metric, value, value):
        return sign
    raise UserError(
        f"Is a higher or a lower `{score.metric}` better? It returned {value:.3g}. "
        "Give `direction` (or `--direction`) as `higher` or `lower`."
    )
