"""How one estimator is run: which steps are shared, and what solves the rest."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_classifier
from sklearn.pipeline import Pipeline, make_pipeline

from unfooled.learners import search
from unfooled.learners.folds import FoldFeatures, Unseeded, Unsuited
from unfooled.learners.libraries import is_label_free, is_library_only, steps_of
from unfooled.learners.refits import Request, refit
from unfooled.learners.solvers import (
    boosting,
    boosting_libraries,
    compressed,
    cox,
    forest,
    kernel,
    linear,
    neighbours,
)
from unfooled.learners.solvers.contract import Solver, class_counts, in_order, vectors_of
from unfooled.learners.survival import taught
from unfooled.learners.translation import has_fractions
from unfooled.stats.outputs import Outputs

PLAIN = "plain refits"
SHARED = "shared preprocessing"
_SOLVERS = (cox.solver, linear.solver, neighbours.solver, kernel.solver, forest.solver, boosting.solver)


def _solver(steps: list[Any], classification: bool, sparse: bool) -> Solver | None:
    model = steps[-1]
    if not is_library_only(steps):
        return boosting_libraries.solver(steps, classification=classification)
    if not (isinstance(model, BaseEstimator) and is_classifier(model) == classification):
        return None
    for find in (compressed.solver, *_SOLVERS) if sparse else _SOLVERS:
        if found := find(steps):
            return found
    return search.solver(steps, partial(Route, classification=classification))


def _ends_in_a_step(estimator: Any) -> bool:
    if type(estimator) is Pipeline:
        return bool(estimator.steps) and _ends_in_a_step(estimator.steps[-1][1])
    return bool(steps_of(estimator))


class Route:
    """An estimator as a label-free head and a tail, with the tail's solver if it has one."""

    def __init__(
        self, estimator: Any, *, classification: bool, fast: bool = True, sparse: bool = False
    ) -> None:
        self.estimator = estimator
        self.head: list[Any] = []
        self.tail = estimator
        self.solver: Solver | None = None
        if fast and _ends_in_a_step(estimator):
            steps = steps_of(estimator)
            self.head = list(takewhile(is_label_free, steps[:-1]))
            rest = steps[len(self.head) :]
            self.solver = _solver(rest, classification, sparse)
            if self.head:
                self.tail = make_pipeline(*rest) if len(rest) > 1 else rest[0]
        self.head_name = joblib.hash(self.head)
        self._refit_path = SHARED if self.head else PLAIN
        self.planned = self.solver.name if self.solver else self._refit_path
        self.taken: set[str] = set()

    @property
    def uses_solver(self) -> bool:
        """False once the solver has been tried and has declined every time."""
        return self.solver is not None and (not self.taken or self.solver.name in self.taken)

    def predict(self, features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        """Outputs on the test rows, from training labels (B, n)."""
        try:
            outputs, path = self._after_head(features.after(self.head, self.head_name), labels, request)
        except Unseeded:
            outputs, path = refit(self.estimator, features.kept(), labels, request), PLAIN
        self.taken.add(path)
        return outputs

    def _after_head(self, features: FoldFeatures, labels: NDArray, request: Request) -> tuple[Outputs, str]:
        if self.solver:
            with suppress(Unsuited):
                return self._solved(self.solver, features, labels, request), self.solver.name
        return refit(self.tail, features.kept(), labels, request), self._refit_path

    def _solved(self, solver: Solver, features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        """The solver's outputs, with real fits for vectors that lack a class or that it declines."""
        if request.classes is None:
            solved = np.isfinite(labels).all(axis=1)
        else:
            solved = class_counts(labels, request.class_count).all(axis=1) & (request.class_count > 1)
        parts, positions = [], []
        if solved.any():
            classes = np.arange(request.class_count) if has_fractions(request.classes) else request.classes
            asked, known = Request(classes, request.probabilities), labels if solved.all() else labels[solved]
            if solver.name == cox.NAME:
                asked = replace(asked, horizon=request.horizon)
            elif request.horizon is not None:
                known = taught(self.tail, known)
            block = solver.solve(features, known, asked)
            sound = ~np.isnan(block.scores[:, 0, 0])
            block = request.outputs(block.predictions, block.scores, block.probabilities)
            solved[solved] = sound
            parts.append(block if sound.all() else vectors_of(block, np.flatnonzero(sound)))
            positions.append(np.flatnonzero(solved))
        if not solved.all():
            parts.append(refit(self.tail, features.kept(), labels[~solved], request))
            positions.append(np.flatnonzero(~solved))
        return in_order(parts, positions)
