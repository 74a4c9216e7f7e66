"""Screening one candidate before the costly work: its shortcut, its probes and its positive controls."""

from dataclasses import replace

import numpy as np
import pandas as pd

from unfooled.candidates.contract import Candidate, Predictor, Setup
from unfooled.checks import run_checks
from unfooled.checks.code import Screening
from unfooled.checks.probes import Probes, probe
from unfooled.checks.probes.controls import known_effect, plant
from unfooled.checks.probes.files import Reads
from unfooled.design.shuffles import Shuffler
from unfooled.records.evidence import Screen

TINY = 30
LARGE = 5_000
"""Past this many rows, stock estimators are probed on a sample, and replicates may use a verified solver."""


def _sampled(setup: Setup) -> Setup:
    """Evenly spaced rows of each class, about `LARGE` in all."""
    problem, design = setup.problem, setup.problem.design
    class_of = design.target.class_of(design.y)
    classes = [np.flatnonzero(class_of == code) for code in np.unique(class_of)]
    rows = np.sort(np.concatenate([each[:: 1 + len(each) * len(classes) // LARGE] for each in classes]))
    problem = replace(problem, features=problem.features.take(rows), design=design.rows(rows))
    return replace(setup, problem=problem, folding=problem.folding(len(setup.folding.folds), setup.seed))


def screen(
    candidate: Candidate,
    predictor: Predictor,
    *,
    name: str | None = None,
    baseline: bool = False,
    controls: dict[str, pd.Series] | None = None,
    reads: Reads | None = None,
) -> Screen:
    """`predictor` is the candidate on the first replicate's folds. `controls` are known effects to find."""
    setup, controls = predictor.setup, controls or {}
    problem = setup.problem
    rows, width = problem.features.shape
    settings = candidate.settings | {"features": width}
    if not candidate.predicts:
        rerun = abs(predictor.real_run()[0] - predictor.real_run()[0])
        seen = Screening(candidate, Probes(rerun), effects=dict.fromkeys(controls), reads=reads)
        return Screen(checks=run_checks("code", seen, name), settings=settings, sign=predictor.sign)
    mismatch = predictor.verify(Shuffler(setup.folding, setup.seed).labels(0, 2), folds=1)
    setup = replace(setup, fast=setup.fast and mismatch is None)
    probed = _sampled(setup) if predictor.library_only and rows > LARGE else setup
    probes = probe(
        candidate, probed, folds=1 if predictor.library_only else 5, labels=candidate.sees_test_labels
    )
    planted = plant(candidate, probed, predictor if probed is setup else candidate.bind(probed))
    seen = Screening(
        candidate,
        probes,
        library_only=predictor.library_only,
        baseline=baseline,
        wide=width > rows,
        tiny=problem.design.units < TINY,
        planted=planted,
        effects={column: known_effect(candidate, setup, values) for column, values in controls.items()},
        path=predictor.solver,
        mismatch=mismatch,
        reads=reads,
    )
    return Screen(
        checks=run_checks("code", seen, name),
        settings=settings,
        sensitivity=planted.curve if planted else [],
        library_only=predictor.library_only,
        fast=setup.fast,
        sign=predictor.sign,
    )
