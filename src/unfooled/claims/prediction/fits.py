"""The jobs that run a candidate on the exploration rows: screen, replicate and shuffle."""

import time
from dataclasses import replace

import numpy as np

from unfooled.candidates.constant import Constant
from unfooled.candidates.contract import Candidate, Setup
from unfooled.candidates.score import Score
from unfooled.candidates.shuffles import shuffle_predictor, shuffle_score
from unfooled.checks import run_checks
from unfooled.checks.code import Screening
from unfooled.checks.probes import Probes, probe
from unfooled.checks.probes.controls import known_effect, plant
from unfooled.checks.probes.files import probe_files
from unfooled.claims.prediction.exploration import Exploration
from unfooled.plan.model import BASELINE
from unfooled.records.base import finite
from unfooled.records.evidence import Predicted, Replicated, Screen, Shuffled
from unfooled.stats.outputs import rows_of
from unfooled.stats.packing import pack_outputs
from unfooled.stats.shuffles import Shuffler
from unfooled.usercode import guarded

TINY = 30
LARGE = 5_000
"""Past this many rows, stock estimators are probed on a sample, and replicates use the verified solver."""


def _setup(exploration: Exploration, name: str, *, fast: bool) -> Setup:
    return Setup(
        exploration.problem(name), exploration.folding(), exploration.plan.replicates.seeds[0], fast=fast
    )


def _sampled(setup: Setup) -> Setup:
    """Evenly spaced rows of each class, about `LARGE` in all."""
    problem, design = setup.problem, setup.problem.design
    classes = [np.flatnonzero(design.y == code) for code in range(design.classes)] or [
        np.arange(len(design.y))
    ]
    rows = np.sort(np.concatenate([each[:: 1 + len(each) * len(classes) // LARGE] for each in classes]))
    problem = replace(problem, X=rows_of(problem.X, rows).reset_index(drop=True), design=design.rows(rows))
    return replace(setup, problem=problem, folding=problem.folding(len(setup.folding.folds), setup.seed))


def predict_seconds(analysis: Candidate, setup: Setup) -> float:
    """The time to predict one fold. Where fitting cannot be told apart from that, the time of both."""
    predictor, y = analysis.bind(replace(setup, only=0, fast=False)), setup.problem.design.y
    estimator, test = predictor.fitted(y), rows_of(setup.problem.X, setup.folding.folds[0][1])
    start = time.perf_counter()
    with guarded():
        predictor.predict(y[None]) if estimator is None else estimator.predict(test)
    return time.perf_counter() - start


def _run_once(exploration: Exploration, name: str, setup: Setup) -> object:
    analysis, labels = exploration.candidate(name), setup.problem.design.y[None]
    if isinstance(analysis, Score):
        return analysis.scores(setup.problem, labels)
    return analysis.bind(replace(setup, only=0)).predict(labels)


def screen(exploration: Exploration, name: str) -> Screen:
    plan, setup = exploration.plan, _setup(exploration, name, fast=True)
    rows = exploration.split.summary.rows + exploration.split.summary.unlabelled_rows
    reads = probe_files(
        plan, plan.compared[name], lambda: _run_once(exploration, name, setup), exploration.frame, rows
    )
    analysis = exploration.candidate(name)
    kind, problem = plan.compared[name].kind, setup.problem
    if isinstance(analysis, Constant):
        return Screen(settings=analysis.settings, stock=True, predict_seconds=0.0)
    settings = analysis.settings | {"features": problem.X.shape[1]}
    if isinstance(analysis, Score):
        first, second = analysis.scores(problem, np.tile(problem.design.y, (2, 1)))
        seen = Screening(
            kind,
            Probes(abs(first - second)),
            effects=dict.fromkeys(c.target for c in plan.controls),
            reads=reads,
        )
        return Screen(checks=run_checks("code", seen, name), settings=settings)
    predictor = analysis.bind(setup)
    mismatch = predictor.verify(Shuffler(setup.folding, setup.seed).labels(0, 2), folds=1)
    setup = replace(setup, fast=mismatch is None)
    probed = _sampled(setup) if predictor.stock and len(problem.X) > LARGE else setup
    probes = probe(analysis, probed, folds=1 if predictor.stock else 5, labels=kind == "procedure")
    planted = plant(analysis, probed, predictor if probed is setup else analysis.bind(probed))
    controls = [] if name == BASELINE else [control.target for control in plan.controls]
    seen = Screening(
        kind,
        probes,
        stock=predictor.stock,
        baseline=name == BASELINE,
        wide=problem.X.shape[1] > len(problem.X),
        tiny=problem.design.units < TINY,
        planted=planted,
        effects={column: known_effect(analysis, setup, exploration.frame[column]) for column in controls},
        path=predictor.solver,
        mismatch=mismatch,
        reads=reads,
    )
    return Screen(
        checks=run_checks("code", seen, name),
        settings=settings,
        sensitivity=planted.curve if planted else [],
        stock=predictor.stock,
        fast=setup.fast,
        predict_seconds=predict_seconds(analysis, setup) if plan.decision.timed else None,
    )


def replicate(exploration: Exploration, name: str, seeds: list[int], *, fast: bool) -> Replicated:
    """Unless `fast`, the real estimator is fitted, so that these scores are scikit-learn's own."""
    analysis, problem = exploration.candidate(name), exploration.problem(name)
    y, runs = problem.design.y[None], []
    if isinstance(analysis, Score):
        return Replicated(runs=[Predicted(seed=seed, score=analysis.scores(problem, y)[0]) for seed in seeds])
    for seed in seeds:
        folding, model_seed = exploration.folding(seed), exploration.plan.replicates.model_seed(seed)
        outputs = analysis.bind(Setup(problem, folding, model_seed, fast=fast, probabilities=True)).predict(y)
        score = problem.metric.sign * problem.metric(problem.out_of_fold(y, outputs, folding))[0]
        runs.append(Predicted(seed=seed, score=finite(score), outputs=pack_outputs(outputs)))
    return Replicated(runs=runs)


def _steady(values: np.ndarray) -> list:
    """Eleven digits: the rest depend on how many shuffles shared a matrix product."""
    return [finite(float(f"{value:.11g}")) for value in values]


def shuffle(exploration: Exploration, name: str, span: tuple[int, int], *, fast: bool) -> Shuffled:
    analysis, setup = exploration.candidate(name), _setup(exploration, name, fast=fast)
    if isinstance(analysis, Score):
        null, path = shuffle_score(analysis, setup.problem, setup.seed, span), "plain refits"
    else:
        predictor = analysis.bind(setup)
        null, path = (
            shuffle_predictor(predictor, setup.problem, setup.folding, setup.seed, span),
            predictor.path,
        )
    return Shuffled(
        scores=_steady(null.scores),
        leaks=null.leaks.round(10).tolist(),
        path=path,
        enough=null.enough,
        conclusive=null.conclusive,
    )
