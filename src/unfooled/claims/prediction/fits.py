"""The jobs that run a candidate on the exploration rows: screen, replicate and shuffle."""

import time
from dataclasses import replace

import numpy as np

from unfooled.candidates.contract import Candidate, Setup
from unfooled.checks import screening
from unfooled.checks.probes.files import probe_files
from unfooled.claims.prediction.exploration import Exploration
from unfooled.plan.model import BASELINE
from unfooled.records.base import finite
from unfooled.records.evidence import Predicted, Replicated, Screen, Shuffled
from unfooled.stats.outputs import Outputs
from unfooled.stats.packing import pack_outputs
from unfooled.usercode import guarded


def _setup(exploration: Exploration, name: str, *, fast: bool) -> Setup:
    seed = exploration.plan.replicates.seeds[0]
    return Setup(exploration.problem(name), exploration.folding(), seed, fast=fast)


def _predict_seconds(candidate: Candidate, setup: Setup) -> float:
    """The time to predict one fold. Where fitting cannot be told apart from that, the time of both."""
    predictor, y = candidate.bind(replace(setup, only=0, fast=False)), setup.problem.design.y
    estimator, test = predictor.fitted(y), setup.problem.features.take(setup.folding.folds[0][1]).X
    start = time.perf_counter()
    with guarded():
        if estimator is None:
            predictor.predict(y[None])
        else:
            estimator.predict(test)
    return time.perf_counter() - start


def screen(exploration: Exploration, name: str) -> Screen:
    plan = exploration.plan
    summary = exploration.split.summary
    setup = _setup(exploration, name, fast=True)

    def load_and_run() -> Outputs | None:
        return exploration.candidate(name).bind(replace(setup, only=0)).real_outputs()

    rows = summary.rows + summary.unlabelled_rows
    reads = probe_files(plan, plan.compared[name], load_and_run, exploration.frame, rows)
    candidate = exploration.candidate(name)
    if not candidate.uses_features:
        return Screen(
            settings=candidate.settings,
            library_only=True,
            predict_seconds=0.0,
            sign=setup.problem.metric.sign,
        )
    if plan.registered and candidate.bind(setup).stands_in:
        setup = replace(setup, fast=False)  # the score that it reports comes from the shuffles' own code
    baseline = name == BASELINE
    controls = {} if baseline else {each.target: exploration.frame[each.target] for each in plan.controls}
    found = screening.screen(
        candidate, candidate.bind(setup), name=name, baseline=baseline, controls=controls, reads=reads
    )
    if plan.decision.timed and candidate.predicts:
        return found.model_copy(update={"predict_seconds": _predict_seconds(candidate, setup)})
    return found


def replicate(exploration: Exploration, name: str, seeds: list[int], *, fast: bool) -> Replicated:
    """The scores are the real estimator's. On a large table, a solver that gives the same may run."""
    candidate, problem = exploration.candidate(name), exploration.problem(name)
    runs = []
    fast = fast and len(exploration.frame) > screening.LARGE
    for seed in seeds:
        model_seed = exploration.plan.replicates.model_seed(seed)
        setup = Setup(problem, exploration.folding(seed), model_seed, fast=fast, probabilities=True)
        predictor = candidate.bind(setup)
        if predictor.stands_in:
            predictor = candidate.bind(replace(setup, fast=False))
        score, outputs = predictor.real_run()
        runs.append(Predicted(seed=seed, score=finite(score), outputs=outputs and pack_outputs(outputs)))
    return Replicated(runs=runs)


def _steady(values: np.ndarray) -> list:
    """Eleven digits: the rest depend on how many shuffles shared a matrix product."""
    return [finite(float(f"{value:.11g}")) for value in values]


def shuffle(exploration: Exploration, name: str, span: tuple[int, int], *, fast: bool) -> Shuffled:
    predictor = exploration.candidate(name).bind(_setup(exploration, name, fast=fast))
    null = predictor.null(span)
    return Shuffled(
        scores=_steady(null.scores),
        leaks=null.leaks.round(10).tolist(),
        path=predictor.path,
        enough=null.enough,
        conclusive=null.conclusive,
    )
