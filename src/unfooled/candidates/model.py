"""An estimator that unfooled itself fits and predicts with, fold by fold."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from unfooled.candidates.contract import Candidate, Predictor, Setup
from unfooled.errors import AnalysisError
from unfooled.learners.cox_penalty import SelfTunedCox
from unfooled.learners.engine import CrossFit, Tuning
from unfooled.learners.penalty import SelfTuned
from unfooled.learners.preprocessing import is_preprocessed
from unfooled.learners.sparse_front import for_sparse, with_usual_penalty
from unfooled.stats.outputs import Floats, Fold, Outputs
from unfooled.stats.segments import codes
from unfooled.usercode import guarded


def require_finite(outputs: Outputs) -> Outputs:
    if np.isnan(outputs.scores).any() or not np.isfinite(outputs.predictions).all():
        raise AnalysisError(
            "Some of its predictions are NaN or infinite. Look for missing values or overflow."
        )
    return outputs


def seeded(estimator: Any, seed: int) -> Any:
    """Give this seed to every step that takes one and has none. CatBoost lists only the settings given."""
    params = estimator.get_params() if hasattr(estimator, "get_params") else {}
    unset = {key: seed for key, value in params.items() if key.endswith("random_state") and value is None}
    for part in [estimator, *params.values()]:
        if hasattr(part, "set_params") and "random_seed" in inspect.signature(type(part)).parameters:
            given = part.get_params()
            if given.get("random_seed") is None and given.get("random_state") is None:
                part.set_params(random_seed=seed)
    return estimator.set_params(**unset) if unset else estimator


def _inner(setup: Setup) -> list[list[Fold]]:
    return setup.folding.inner if setup.only is None else [setup.folding.inner[setup.only]]


def _tuning(setup: Setup, grid: dict[str, list]) -> Tuning:
    problem, design = setup.problem, setup.folding.design
    cell = codes(design.stratum, design.block)

    def score(labels: NDArray, outputs: Outputs, fold: Fold) -> Floats:
        return problem.metric(problem.sample(labels.take(fold[1], axis=1), outputs, cell[fold[1]]))

    return Tuning(grid, _inner(setup), score, problem.metric.needs == "probabilities")


class _Bound(Predictor):
    def __init__(self, setup: Setup, engine: CrossFit) -> None:
        super().__init__(setup)
        self._engine = engine
        self.library_only = engine.library_only
        self._note_route()

    def _note_route(self) -> None:
        self.path = self._engine.path
        self.solver = self._engine.solver
        self.batched = self._engine.batched
        self.exact = self._engine.exact
        self.stands_in = self._engine.stands_in

    def predict(self, labels: NDArray, *, scores: bool = True) -> Outputs:
        with guarded():
            outputs = self._engine.predict(labels, scores=scores)
        self._note_route()
        return require_finite(outputs)

    def verify(self, labels: NDArray, folds: int | None = None) -> str | None:
        with guarded():
            mismatch = self._engine.verify(labels, folds)
        self._note_route()
        return mismatch

    def fitted(self, labels: NDArray) -> Any:
        with guarded():
            return self._engine.fitted(labels, 0)


@dataclass(frozen=True)
class Model(Candidate):
    """An estimator, with any grid of settings to tune on inner folds."""

    refits = True

    build: Callable[[int], Any]
    """From a seed to an unfitted estimator."""
    grid: dict[str, list] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    tunes_itself: bool = False
    """Whether it is the built-in linear model, with its penalty left to unfooled."""
    reduces: bool = False
    """Whether it is a built-in model that gets the leading components of sparse features."""

    def _estimator(self, seed: int, X: Any) -> Any:
        estimator = self.build(seed)
        if not (issparse(X) and is_preprocessed(estimator)):
            return estimator
        estimator = for_sparse(estimator, X, reduced=self.reduces)
        return with_usual_penalty(estimator, X.shape[1]) if self.tunes_itself else estimator

    def bind(self, setup: Setup) -> Predictor:
        problem = setup.problem
        with guarded():
            tuned = SelfTuned if problem.target.horizon is None else SelfTunedCox
            kind = (
                partial(tuned, inner=_inner(setup))
                if self.tunes_itself and not issparse(problem.features.X)
                else CrossFit
            )
            engine = kind(
                self._estimator(setup.seed, problem.features.X),
                problem.features.X,
                setup.folds,
                classes=problem.target.classes,
                probabilities=setup.probabilities or problem.metric.needs == "probabilities",
                tuning=_tuning(setup, self.grid) if self.grid else None,
                fast=setup.fast,
                horizon=problem.target.horizon,
            )
        return _Bound(setup, engine)
