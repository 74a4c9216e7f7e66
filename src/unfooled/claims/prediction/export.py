"""What a paper needs from the explored rows: predictions, the model, its features and its learning curve."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cloudpickle
import numpy as np
import pandas as pd

from unfooled.candidates.contract import Setup
from unfooled.claims.prediction.evidence import CandidateEvidence
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.replicates import centre
from unfooled.design.folds import Folding
from unfooled.features.sparse import SparseFeatures
from unfooled.files import replacing
from unfooled.paper.features import feature_rows, intercept_of, ranked_features
from unfooled.paper.importance import FittedFold
from unfooled.paper.learning import SHARES, smaller_folding, training_size
from unfooled.paper.levels import named_levels
from unfooled.paper.omissions import Omissions
from unfooled.records.files import FEATURES, MODEL, PREDICTION_COLUMNS
from unfooled.records.paper import Explanation, Feature, LearningPoint
from unfooled.spreadsheet import write_csv
from unfooled.stats.outputs import Floats, Ints, joined
from unfooled.stats.sample import Sample
from unfooled.targets.contract import Target
from unfooled.usercode import guarded

if TYPE_CHECKING:
    from unfooled.paper.terms import Reading

SHOWN = 30
MOST_COEFFICIENTS = 12
"""Of one feature, in `audit.json`."""
MOST_REPLICATES = 5
CURVE_CELLS = 10_000_000
"""A learning curve takes fewer replicates of a table that is large beside this."""
Attach = Callable[[str, Callable[[Path], None]], None]


def prediction_rows(
    exploration: Exploration, frame: pd.DataFrame, samples: dict[str, Sample], **shared: Any
) -> Iterator[list[Any]]:
    """A header, then a row for each candidate and each row of `frame`. `shared` gives the other columns."""
    identifier = exploration.plan.table.id
    shared |= {"line": frame.index, "id": frame[identifier].to_numpy() if identifier else None}
    for place, (name, sample) in enumerate(samples.items()):
        columns: dict[str, Any] = dict.fromkeys(PREDICTION_COLUMNS) | shared | {"candidate": name}
        columns |= exploration.target.prediction_columns(sample)
        if place == 0:
            yield list(columns)
        cells = (np.broadcast_to(column, len(frame)).tolist() for column in columns.values())
        yield from map(list, zip(*cells, strict=True))


def out_of_fold_rows(gathered: list[CandidateEvidence]) -> Iterator[list[Any]]:
    """The first replicate's outputs."""
    exploration = gathered[0].exploration
    folding = exploration.folding()
    rows = folding.tested
    return prediction_rows(
        exploration,
        exploration.frame.iloc[rows],
        {evidence.name: evidence.samples[0] for evidence in gathered},
        stage="exploration",
        unit=exploration.design.unit[rows] + 1,
        seed=gathered[0].runs[0].seed,
        fold=folding.fold[rows] + 1,
    )


def fitted_model(exploration: Exploration, name: str) -> Any | None:
    """The estimator fitted on every exploration row: the one that a confirmation scores."""
    candidate, design = exploration.candidate(name), exploration.design
    rows = exploration.final_rows
    folding = Folding(design, [(rows, rows[:1]), *exploration.folding().folds])
    setup = Setup(exploration.problem(name), folding, exploration.plan.replicates.seeds[0], only=0)
    return candidate.bind(setup).fitted(design.y)


def save_model(model: Any, path: Path) -> None:
    with guarded():
        content = cloudpickle.dumps(model)
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def _fold_models(exploration: Exploration, name: str, seed: int) -> Iterator[Any]:
    candidate, problem = exploration.candidate(name), exploration.problem(name)
    folding, model_seed = exploration.folding(seed), exploration.plan.replicates.model_seed(seed)
    for number in range(len(folding.folds)):
        yield candidate.bind(Setup(problem, folding, model_seed, only=number)).fitted(problem.design.y)


def _scorer(exploration: Exploration, X: pd.DataFrame, model: Any, test: Ints) -> FittedFold:
    from unfooled.learners.engine import outputs_of
    from unfooled.paper.wide import narrow_form

    X = X.take(test)
    model, inputs = narrow_form(model, X) or (model, None)
    problem, cell = exploration.bare_problem, exploration.folding().cell
    target, wanted = problem.target, problem.metric.needs == "probabilities"

    def score(copies: Any, places: Ints) -> Floats:
        with guarded():
            outputs = outputs_of(
                model, copies, classes=target.classes, probabilities=wanted, horizon=target.horizon
            )
        rows, starts = test[places], range(0, len(copies), len(places))
        each = joined([outputs.rows(slice(start, start + len(places))) for start in starts], axis=0)
        return problem.metric(
            problem.sample(np.tile(problem.design.y[rows], (len(starts), 1)), each, cell[rows])
        )

    return FittedFold(X, score, inputs)


def _by_weight(
    names: list[str], target: Target, final: "Reading | None"
) -> tuple[list[Feature], Feature | None, int]:
    """Sparse features are not permuted, so they are ranked by the model's own account, if it has one."""
    if final is None or final.weights is None:
        return [], None, 0
    return ranked_features(names, target, final, [], [], 0), intercept_of(final, target), 0


def features_of(exploration: Exploration, name: str, model: Any) -> tuple[list[Feature], Feature | None, int]:
    """Every feature, the most important first; the intercept; and the number of folds that could select.

    Only for a model that leaves features out are the folds of further replicates fitted.
    """
    from unfooled.paper.terms import read_model

    features, target = exploration.problem(name).features, exploration.target
    if isinstance(features, SparseFeatures):
        return _by_weight(features.columns, target, read_model(model, features.columns, target.width))
    X = features.X
    first, *others = exploration.plan.replicates.seeds[:MOST_REPLICATES]
    names, models = list(X.columns), list(_fold_models(exploration, name, first))
    final, *in_folds = (read_model(each, names, target.width) for each in [model, *models])
    selects = any(reading and len(reading.used) < len(names) for reading in in_folds)
    if selects and not exploration.design.forward and not exploration.plan.registered:
        for seed in others:
            in_folds += [
                read_model(each, names, target.width) for each in _fold_models(exploration, name, seed)
            ]
    readings = [reading for reading in in_folds if reading] if all(in_folds) else []
    tests = (test for _, test in exploration.folding().folds)
    folds = [_scorer(exploration, X, each, test) for each, test in zip(models, tests, strict=True)]
    ranked = ranked_features(names, target, final, readings, folds, first)
    return ranked, intercept_of(final, target) if final else None, len(readings)


def leading(exploration: Exploration, features: list[Feature]) -> list[Feature]:
    """The first few, for `audit.json`: without the coefficients of categories that few units have."""
    shown = []
    for feature in features[:SHOWN]:
        named: set[str | None] = {None}
        if any(each.level for each in feature.coefficients):
            named |= set(named_levels(exploration.frame[feature.name], exploration.design.unit, SHOWN))
        kept = [each for each in feature.coefficients if each.level in named][:MOST_COEFFICIENTS]
        shown.append(feature.model_copy(update={"coefficients": kept}))
    return shown


def learning_curve(
    exploration: Exploration, name: str, whole: list[float], *, fast: bool
) -> list[LearningPoint]:
    """Cross-validation again with smaller training folds. `whole` are the scores with full ones."""
    plan, candidate = exploration.plan, exploration.candidate(name)
    problem, seeds = exploration.problem(name), plan.replicates.seeds[:MOST_REPLICATES]
    seeds = seeds[: max(1, CURVE_CELLS // max(1, math.prod(problem.features.shape)))]

    def point(folding: Folding, scores: list[float]) -> LearningPoint:
        rows, units = training_size(folding)
        middle = centre(scores, plan.decision)
        return LearningPoint(rows=rows, units=units, score=middle, lowest=min(scores), highest=max(scores))

    points = []
    for share in SHARES:
        drawn = ((seed, smaller_folding(exploration.folding(seed), share, seed)) for seed in seeds)
        setups = [
            Setup(problem, each, plan.replicates.model_seed(seed), fast=fast) for seed, each in drawn if each
        ]
        scores = [candidate.bind(setup).real_run()[0] for setup in setups]
        if scores and np.isfinite(scores).all():
            points.append(point(setups[0].folding, scores))
    return [*points, point(exploration.folding(), whole)] if points else []


def explain(
    exploration: Exploration, name: str, scores: list[float], attach: Attach, *, fast: bool, unasked: bool
) -> Explanation:
    """Save the model, and say what it relies on and how it learns. `unasked` is the default of `report`."""
    plan, omissions = exploration.plan, Omissions()
    found: dict[str, Any] = {}

    def wanted(setting: bool | None) -> bool:
        return unasked if setting is None else setting

    if plan.compared[name].model and exploration.features(name) and (unasked or plan.report.importance):
        with omissions.noting("The features' importance"):
            model = fitted_model(exploration, name)
            with omissions.noting(f"`{MODEL}`"):
                attach(MODEL, partial(save_model, model))
                found["saved"] = unasked
            if wanted(plan.report.importance):
                features, intercept, fits = features_of(exploration, name, model)
                rows = feature_rows(name, [*features, *filter(None, [intercept])])
                attach(FEATURES, lambda path: write_csv(path, rows))
                selects = any(each.selected is not None and each.selected < 1 for each in features)
                found |= {"features": leading(exploration, features), "feature_count": len(features)}
                found |= {"fits": fits, "selects": selects}
    if wanted(plan.report.learning_curve):
        with omissions.noting("The learning curve"):
            found["learning_curve"] = learning_curve(exploration, name, scores, fast=fast)
    return Explanation(candidate=name, omitted=omissions.notes, **found)
