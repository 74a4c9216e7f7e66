"""A user's `GridSearchCV`, when every grid point has a solver."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.model_selection import GridSearchCV

from unfooled.learners.folds import FoldFeatures, Unsuited
from unfooled.learners.refits import Request
from unfooled.learners.solvers import imputing, inner_folds, wide
from unfooled.learners.solvers.contract import Solver, class_counts, pieces
from unfooled.learners.solvers.linear import method_of
from unfooled.learners.solvers.masked import Masked, all_rows_of
from unfooled.learners.solvers.methods import Coordinates, Decide, Method
from unfooled.learners.solvers.ranking import InnerOutputs, check_suits, metric_of, winners
from unfooled.learners.solvers.stacks import shared_basis, stacked
from unfooled.learners.tuning import GridPoint, at_chosen_points, grid_points
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Floats, Fold, Ints, Outputs, joined


@dataclass(frozen=True)
class _Search:
    """Chooses each label vector's grid point as `GridSearchCV` would, and predicts with it."""

    routes: list[GridPoint]
    splitter: Any
    metric: Metric
    linear: list["_Linear"]
    """One for each route if they are all of that kind, and otherwise none."""

    def __call__(self, features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        check_suits(self.metric, request.classes)
        try:
            chosen = self._choose(features, labels, request.classes)
            outputs = at_chosen_points(self.routes, np.maximum(chosen, 0), features, labels, request)
        except MemoryError:
            raise
        except Exception as error:  # the real search knows what `error_score` makes of a failed fit
            raise Unsuited from error
        if any(route.taken - {route.planned} for route in self.routes):
            raise Unsuited
        outputs.scores[chosen < 0] = np.nan
        return outputs

    def _choose(self, features: FoldFeatures, labels: NDArray, classes: NDArray | None) -> Ints:
        request = Request(classes, self.metric.needs == "probabilities")
        chosen = []
        for run in pieces(len(labels), labels.shape[1] * len(self.routes) // 16):
            inner = self._inner_outputs(features, labels[run], request)
            chosen.append(winners(self.metric, inner, request.class_count))
        return np.concatenate(chosen)

    def _inner_outputs(self, features: FoldFeatures, labels: NDArray, request: Request) -> list[InnerOutputs]:
        inner = []
        if type(self.splitter) in inner_folds.FIXED:
            for at, (train, test) in enumerate(self.splitter.split(labels.T)):
                fold = features.inner((train, test), (self.splitter, at))
                inner.append((labels[:, test], self._on(fold, labels[:, train], request)))
            return inner
        for train, test in inner_folds.stratified_folds(self.splitter, labels, request.class_count):
            known = np.take_along_axis(labels, train, axis=1)
            if self.linear and class_counts(known, request.class_count).all():
                parts = self._stacked(features, (train, test), known, request)
            else:
                parts = [
                    self._on(features.inner((train[at], test[at]), None), known[[at]], request)
                    for at in range(len(known))
                ]
            blocks = [joined(point, axis=0) for point in zip(*parts, strict=True)]
            inner.append((np.take_along_axis(labels, test, axis=1), blocks))
        return inner

    def _on(self, features: FoldFeatures, labels: NDArray, request: Request) -> list[Outputs]:
        return [route.predict(features, labels, request) for route in self.routes]

    def _stacked(
        self, features: FoldFeatures, fold: Fold, known: NDArray, request: Request
    ) -> list[list[Outputs]]:
        """Every vector has training rows of its own, and a run of them is solved together."""
        columns, gappy = features.shared(imputing.by_column)
        tall = 3 * len(columns) <= known.shape[1]
        heads = {point.head for point in self.linear}
        if len(gappy) and not all(head.strategy for head in heads):
            raise Unsuited
        if len(columns) > columns.shape[1] and heads == {imputing.Head(None, scales=False)}:
            columns = features.shared(shared_basis).train[0, 1:]  # every inner fold lies in the rows' span
        penalty = min(point.method.penalty for point in self.linear)

        def coordinates(head: imputing.Head, train: Ints, test: Ints) -> Coordinates | wide.Spanned:
            weighs = head.scales and len(columns) > columns.shape[1] and not len(gappy)
            if weighs and (found := wide.standardised_folds(features.shared(wide.centred), (train, test))):
                return found
            if tall:
                whole = features.shared(all_rows_of, head.scales)
                return Masked.of(whole, (train, test), head.strategy or "mean", scales=head.scales)
            runs = pieces(len(train), columns.size)
            stacks = (imputing.stack_of(head, columns, gappy, (train[run], test[run])) for run in runs)
            return stacked([stack.basis(penalty) for stack in stacks])

        parts = []
        for run in pieces(len(known), columns.shape[1] * (1 if tall else min(columns.shape)) // 8):
            bases = {head: coordinates(head, fold[0][run], fold[1][run]) for head in heads}
            outputs = []
            for point in self.linear:
                decisions = point.decisions(bases[point.head], known[run], request)
                outputs.append(point.method.outputs(decisions, request))
            parts.append(outputs)
        return parts


class _Linear(NamedTuple):
    """A grid point that is ridge or logistic, behind at most an imputer and a scaler."""

    head: imputing.Head
    method: Method
    decide: Decide

    def decisions(self, coordinates: Coordinates | wide.Spanned, labels: NDArray, request: Request) -> Floats:
        if not isinstance(coordinates, wide.Spanned):
            return self.decide(coordinates, labels, request)
        if self.method.on_spanned:
            return self.method.on_spanned(coordinates, labels, request)
        return self.decide(coordinates.basis, labels, request)


def _linear(routes: list[GridPoint]) -> list[_Linear]:
    points = []
    for route in routes:
        head, method = imputing.simple_head(route.head), method_of(route.tail)
        if head is None or method is None or method.on_basis is None:
            return []
        points.append(_Linear(head, method, method.on_basis))
    return points


def solver(steps: list[Any], route_of: Callable[[Any], GridPoint]) -> Solver | None:
    search = steps[0]
    if type(search) is not GridSearchCV or search.refit is not True:
        return None
    classification = is_classifier(search)
    splitter = inner_folds.splitter_of(search.cv, classification=classification)
    metric = metric_of(search.scoring, classification=classification)
    if splitter is None or metric is None:
        return None
    routes = [route_of(point) for point in grid_points(search.estimator, search.param_grid)]
    solvers = [route.solver for route in routes if route.solver]
    if not routes or len(solvers) < len(routes):
        return None
    names = " and ".join(dict.fromkeys(found.name for found in solvers))
    tolerance = max(found.tolerance for found in solvers)
    batched = all(found.batched for found in solvers)
    solve = _Search(routes, splitter, metric, _linear(routes))
    return Solver(f"grid search over the {names}", solve, tolerance, batched, routes)
