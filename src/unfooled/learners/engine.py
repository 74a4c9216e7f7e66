"""Out-of-fold outputs of one estimator on fixed folds, for block after block of label vectors."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator

from unfooled.learners.folds import KEPT_BYTES, Cache, FoldFeatures
from unfooled.learners.libraries import is_library_only
from unfooled.learners.preprocessing import cap_neighbours, is_preprocessed, on_arrays
from unfooled.learners.refits import Request, fit, read_outputs
from unfooled.learners.routes import Route
from unfooled.learners.solvers.contract import EXACT, IN_DISTRIBUTION
from unfooled.learners.tuning import Tuning, at_chosen_points, first_best, grid_points, inner_fits
from unfooled.learners.verification import mismatch
from unfooled.stats.outputs import Fold, Ints, Outputs, joined, rows_of, tested_rows

__all__ = ["CrossFit", "Tuning", "outputs_of"]
VERIFIED_ROWS = 1_000
"""At most this many of a fold's test rows are compared with real fits."""


def outputs_of(
    fitted: Any, X_test: Any, *, classes: np.ndarray | None, probabilities: bool, horizon: float | None = None
) -> Outputs:
    """A block of one, from a real fitted estimator."""
    return read_outputs(fitted, X_test, Request(classes, probabilities, horizon=horizon))


class CrossFit:
    """One estimator on fixed folds: give it label vectors, and it returns their out-of-fold outputs.

    Everything that ignores the labels is worked out once, when first needed. Labels are codes into the
    sorted `classes`, or floats when `classes` is None: with a `horizon`, times to an event. Unless `fast`,
    every fit is a real one.
    """

    def __init__(
        self,
        estimator: Any,
        X: pd.DataFrame | np.ndarray,
        folds: Sequence[Fold],
        *,
        classes: np.ndarray | None,
        probabilities: bool = False,
        tuning: Tuning | None = None,
        fast: bool = True,
        horizon: float | None = None,
    ) -> None:
        self._X = X
        self._folds = folds
        self._request = Request(classes, probabilities, horizon=horizon)
        self._tuning = tuning
        points = grid_points(estimator, tuning.grid) if tuning else [estimator]
        inner = [fold for splits in tuning.inner for fold in splits] if tuning else []
        fewest = min(len(train) for train, _ in [*folds, *inner])
        self._points = [cap_neighbours(point, fewest) for point in points]
        self.library_only = is_library_only(self._points)
        """Whether every step is an exact scikit-learn class that holds no user code."""
        self._runnable = self._points
        self._features = X
        if isinstance(X, pd.DataFrame) and is_preprocessed(estimator):
            self._runnable, self._features = on_arrays(self._points, X)
        self._plan(fast=fast)

    def _route(self, point: Any) -> Route:
        return Route(
            point, classification=self._request.classes is not None, fast=self._fast, sparse=issparse(self._X)
        )

    def _plan(self, *, fast: bool) -> None:
        self._fast = fast
        self._routes = list(map(self._route, self._runnable))
        self._cache = Cache(KEPT_BYTES)
        solvers = [route.solver for route in self._routes if route.solver]
        self.batched = any(solver.batched for solver in solvers)
        self.exact = all(solver.tolerance <= EXACT for solver in solvers)
        self.stands_in = any(solver.tolerance == IN_DISTRIBUTION for solver in solvers)

    @property
    def path(self) -> str:
        """How the outputs so far were made, in a few words."""
        taken = {path for route in self._routes for path in route.taken}
        return " and ".join(sorted(taken or {route.planned for route in self._routes}))

    @property
    def solver(self) -> str | None:
        """The block solvers among those paths, if any."""
        names = {route.planned for route in self._routes if route.uses_solver}
        return " and ".join(sorted(names)) or None

    def predict(self, labels: NDArray, *, scores: bool = True) -> Outputs:
        """Outputs for labels (B, n), rows in `tested_rows` order. Scores not asked for have no columns."""
        labels = self._compact(labels)
        request = replace(self._request, scores=scores)
        numbers = range(len(self._folds))
        parts = []
        for number, chosen in zip(numbers, self._choices(labels, numbers), strict=True):
            features = self._features_of(self._folds[number])
            known = labels.take(self._folds[number][0], axis=1)
            parts.append(at_chosen_points(self._routes, chosen, features, known, request))
        return joined(parts, axis=1)

    def verify(self, labels: NDArray, folds: int | None = None) -> str | None:
        """Check a few label vectors on the first `folds` folds, at every grid point, against real fits.

        On a mismatch, switch to plain refits and say what differed.
        """
        labels = self._compact(labels)
        for fold in self._folds[:folds]:
            features = self._features_of((fold[0], fold[1][:: math.ceil(len(fold[1]) / VERIFIED_ROWS)]))
            for route in self._routes:
                if found := mismatch(route, features, labels.take(fold[0], axis=1), self._request):
                    self._plan(fast=False)
                    return f"The {route.planned} gave {found}, so the estimator is refitted every time."
        return None

    def fitted(self, labels: NDArray, fold: int) -> BaseEstimator:
        """The real estimator, tuned and fitted on one fold's training rows, for labels (n,)."""
        labels = self._compact(labels)
        [[point]] = self._choices(labels[None], [fold])
        train = self._folds[fold][0]
        X, request = rows_of(self._X, train), self._request
        return fit(self._points[point], X, labels[train], request.classes, request.horizon)

    def _compact(self, labels: NDArray) -> NDArray:
        classes = self._request.classes
        kind = np.float64 if classes is None else np.min_scalar_type(len(classes))
        return np.asarray(labels, dtype=kind)

    def _features_of(self, fold: Fold) -> FoldFeatures:
        return FoldFeatures.of(self._features, fold, self._cache, (fold[0].tobytes(), fold[1].tobytes()))

    def _choices(self, labels: NDArray, outer: Sequence[int]) -> list[Ints]:
        """For each of these outer folds, each label vector's grid point."""
        if self._tuning is None or len(self._routes) == 1:
            return [np.zeros(len(labels), dtype=np.intp) for _ in outer]
        request = replace(self._request, probabilities=self._tuning.probabilities)
        scores: dict[int, list] = {number: [] for number in outer}
        # User code may treat its test rows as a batch, so it gets each inner fold on its own.
        for train, uses in inner_fits(self._tuning.inner, outer, merge=self.library_only):
            features = self._features_of((train, tested_rows([fold for _, fold in uses])))
            known = labels.take(train, axis=1)
            edges = np.cumsum([0, *(len(fold[1]) for _, fold in uses)])
            table = np.empty((len(uses), len(self._routes), len(labels)))
            for point, route in enumerate(self._routes):
                block = route.predict(features, known, request)
                for use, (_, fold) in enumerate(uses):
                    tested = block.rows(slice(edges[use], edges[use + 1]))
                    table[use, point] = self._tuning.score(labels, tested, fold)
            for (number, _), row in zip(uses, table, strict=True):
                scores[number].append(row)
        shape = (-1, len(self._routes), len(labels))
        return [first_best(np.reshape(scores[number], shape)) for number in outer]
