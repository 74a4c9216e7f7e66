"""Probes: change something that an honest fold cannot see, and watch its outputs."""

from dataclasses import dataclass, replace

import numpy as np

from unfooled.candidates.contract import Candidate, Setup
from unfooled.checks.probes.features import Reordered, probe_features, probe_order
from unfooled.checks.probes.labels import probe_labels
from unfooled.checks.probes.namespace import probe_namespace
from unfooled.checks.probes.prober import NOISE, REAL, Attempt, Prober, Unsteady, change
from unfooled.design.shuffles import Shuffler

__all__ = ["NOISE", "REAL", "Probes", "probe"]

FEATURE_ATTEMPTS = 2
COARSE = 3
"""Outputs with few values, such as class labels, move less readily, and get this many times the attempts."""


@dataclass(frozen=True)
class Probes:
    """The largest change of output under each probe. 0: only noise. None: not run."""

    rerun: float
    labels: float | None = None
    features: float | None = None
    obstacle: str | None = None
    """What the candidate raised, if it could not take a probe's input."""
    doubtful: bool = False
    """Whether a random generator that the folds share could explain `labels`."""
    variable: str | None = None
    """A global through which the test labels reach it."""
    order: Reordered | None = None


def _probe_steady(prober: Prober, setup: Setup, setups: list[Setup], effort: int, *, labels: bool) -> Probes:
    moved = probe_labels(prober, setup, effort) if labels else None
    clean = moved is not None and not moved.change
    features = probe_features(prober, setups, FEATURE_ATTEMPTS * effort)
    return Probes(
        rerun=0.0,
        labels=None if moved is None else moved.change,
        features=features,
        doubtful=moved is not None and moved.doubtful,
        variable=probe_namespace(prober, setup) if clean else None,
        order=probe_order(prober, setups) if features == 0 and not setup.problem.design.timed else None,
        obstacle=prober.obstacle,
    )


def probe(candidate: Candidate, setup: Setup, *, folds: int, labels: bool) -> Probes:
    """Probe the features of the first `folds` folds and, with `labels`, the test labels of all of them.

    Unseeded code is probed with Python's and NumPy's global generators held still, if that steadies it.
    """
    setups = [replace(setup, only=number) for number in range(min(folds, len(setup.folding.folds)))]
    whole = setup if labels else setups[0]
    predictor, problem = candidate.bind(whole), setup.problem
    vectors = Shuffler(setup.folding, setup.seed).labels(0, 0 if predictor.library_only else 1)
    before = predictor.predict(vectors)
    rerun = change(problem, before, candidate.bind(whole).predict(vectors))
    floor = NOISE if rerun > REAL else max(NOISE, 10 * rerun)
    prober = Prober(candidate, REAL if predictor.library_only else floor)
    effort = COARSE if len(np.unique(before.scores)) <= 12 else 1
    try:
        if predictor.library_only:
            return Probes(rerun, features=probe_features(prober, setups, 1), obstacle=prober.obstacle)
        if rerun > REAL and prober.largest(Attempt(whole, vectors[-1]), [Attempt(whole, vectors[-1])]):
            return Probes(rerun)
        return replace(_probe_steady(prober, setup, setups, effort, labels=labels), rerun=rerun)
    except Unsteady as unsteady:
        return Probes(max(rerun, unsteady.change))
