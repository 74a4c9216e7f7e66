"""What a paper needs beside the verdict: predictions, the fitted model and permutation importance."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from unfooled.candidates.contract import Setup
from unfooled.claims.prediction.evidence import CandidateEvidence
from unfooled.claims.prediction.exploration import Exploration
from unfooled.design.folds import Folding
from unfooled.files import replacing
from unfooled.records.diagnostics import Importance
from unfooled.stats.outputs import Floats, joined
from unfooled.usercode import guarded

MOST_FEATURES = 200
GROUPS = 100
MOST_ROWS = 2_000
PERMUTATIONS = 3
SHOWN = 30


def prediction_rows(gathered: list[CandidateEvidence]) -> Iterator[list[Any]]:
    """A header, then the first replicate's out-of-fold outputs, a row for each candidate and table row."""
    exploration = gathered[0].exploration
    frame = exploration.frame
    folding = exploration.folding()
    identifier = exploration.plan.table.id
    rows = folding.tested
    for evidence in gathered:
        columns = {
            "candidate": evidence.name,
            "line": frame.index[rows],
            "id": frame[identifier].to_numpy()[rows] if identifier else None,
            "seed": evidence.runs[0].seed,
            "fold": folding.fold[rows] + 1,
            **exploration.target.prediction_columns(evidence.samples[0]),
        }
        if evidence is gathered[0]:
            yield list(columns)
        cells = (np.broadcast_to(column, len(rows)).tolist() for column in columns.values())
        yield from map(list, zip(*cells, strict=True))


def fitted_model(exploration: Exploration, name: str) -> Any | None:
    """The estimator fitted on every exploration row: the one that a confirmation scores."""
    candidate, design = exploration.candidate(name), exploration.design
    rows = exploration.final_rows
    folding = Folding(design, [(rows, rows[:1]), *exploration.folding().folds])
    setup = Setup(exploration.problem(name), folding, exploration.plan.replicates.seeds[0], only=0)
    return candidate.bind(setup).fitted(design.y)


def save_model(exploration: Exploration, name: str, path: Path) -> None:
    if (model := fitted_model(exploration, name)) is not None:
        with guarded():
            content = cloudpickle.dumps(model)
        with replacing(path) as scratch:
            scratch.write_bytes(content)


def _drops(exploration: Exploration, name: str, groups: list[list[str]]) -> Floats:
    """(folds, groups): the loss of score when a group's features are permuted among a fold's test rows."""
    from unfooled.learners.engine import outputs_of

    candidate, problem = exploration.candidate(name), exploration.problem(name)
    folding, seed = exploration.folding(), exploration.plan.replicates.seeds[0]
    y, wanted = problem.design.y, problem.metric.needs == "probabilities"
    rng = np.random.default_rng([seed, 5])
    drops = []
    for number, (_, test) in enumerate(folding.folds):
        model = candidate.bind(Setup(problem, folding, seed, only=number)).fitted(y)
        test = np.sort(rng.permutation(test)[:MOST_ROWS])
        X = problem.features.take(test).X

        def score(tables: list, model: Any = model, test: np.ndarray = test) -> float:
            with guarded():
                outputs = [
                    outputs_of(model, X, classes=problem.target.classes, probabilities=wanted) for X in tables
                ]
            labels = np.tile(y[test], (len(tables), 1))
            return float(
                problem.metric(problem.sample(labels, joined(outputs, axis=0), folding.cell[test])).mean()
            )

        orders, intact = [rng.permutation(len(test)) for _ in range(PERMUTATIONS)], score([X])
        drops.append(
            [
                intact - score([X.assign(**{c: X[c].array[order] for c in group}) for order in orders])
                for group in groups
            ]
        )
    return np.array([row for row in drops if np.isfinite(row).all()] or np.zeros((1, len(groups))))


def importance(exploration: Exploration, name: str) -> list[Importance]:
    """Each feature's mean and SD over folds. A wide table is first narrowed to its most telling groups."""
    features = exploration.features(name)
    while len(features) > MOST_FEATURES:
        size = math.ceil(len(features) / GROUPS)
        groups = [features[start : start + size] for start in range(0, len(features), size)]
        best = np.argsort(-_drops(exploration, name, groups).mean(axis=0), kind="stable")
        features = [feature for at in best[: max(GROUPS // 10, GROUPS // size)] for feature in groups[at]]
    if not features:
        return []
    table = _drops(exploration, name, [[feature] for feature in features])
    found = zip(features, table.mean(axis=0), table.std(axis=0), strict=True)
    ranked = sorted(found, key=lambda each: -each[1])[:SHOWN]
    return [Importance(feature=feature, drop=drop, sd=sd) for feature, drop, sd in ranked]
