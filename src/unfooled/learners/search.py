"""A user's `GridSearchCV`, when every grid point has a solver."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import is_classifier
from sklearn.model_selection import GridSearchCV

from unfooled.learners.design import Design, Unsuited
from unfooled.learners.refits import Request
from unfooled.learners.solvers import imputing, inner_folds
from unfooled.learners.solvers.contract import Solver, class_counts, pieces
from unfooled.learners.solvers.linear import method_of
from unfooled.learners.solvers.masked import Masked, frame_of
from unfooled.learners.solvers.methods import Coordinates, Method
from unfooled.learners.solvers.ranking import Trial, check_suits, metric_of, winners
from unfooled.learners.solvers.stacks import shared_basis, stacked
from unfooled.learners.tuning import at_chosen_points, grid_points
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Floats, Fold, Ints, Outputs, joined

if TYPE_CHECKING:
    from unfooled.learners.routes import Route


@dataclass(frozen=True)
class _Search:
    routes: list["Route"]
    splitter: Any
    metric: Metric
    linear: list["_Linear"]
    """One for each route if they are all of that kind, and otherwise none."""

    def __call__(self, design: Design, labels: NDArray, request: Request) -> Outputs:
        check_suits(self.metric, request.classes)
        try:
            chosen = self._choose(
                design, labels, Request(request.classes, self.metric.needs == "probabilities")
            )
            outputs = at_chosen_points(self.routes, np.maximum(chosen, 0), design, labels, request)
        except MemoryError:
            raise
        except Exception as error:  # the real search knows what `error_score` makes of a failed fit
            raise Unsuited from error
        if any(route.taken - {route.planned} for route in self.routes):
            raise Unsuited
        outputs.scores[chosen < 0] = np.nan
        return outputs

    def _choose(self, design: Design, labels: NDArray, request: Request) -> Ints:
        runs = pieces(len(labels), labels.shape[1] * len(self.routes) // 16)
        return np.concatenate(
            [
                winners(self.metric, self._trials(design, labels[run], request), request.class_count)
                for run in runs
            ]
        )

    def _trials(self, design: Design, labels: NDArray, request: Request) -> list[Trial]:
        if type(self.splitter) in inner_folds.FIXED:
            return [
                (
                    labels[:, test],
                    self._on(design.inner((train, test), (self.splitter, at)), labels[:, train], request),
                )
                for at, (train, test) in enumerate(self.splitter.split(labels.T))
            ]
        trials = []
        for train, test in inner_folds.stratified_folds(self.splitter, labels, request.class_count):
            known = np.take_along_axis(labels, train, axis=1)
            if self.linear and class_counts(known, request.class_count).all():
                parts = self._stacked(design, (train, test), known, request)
            else:
                parts = [
                    self._on(design.inner(fold, None), vector[None], request)
                    for fold, vector in zip(zip(train, test, strict=True), known, strict=True)
                ]
            blocks = [joined(point, axis=0) for point in zip(*parts, strict=True)]
            trials.append((np.take_along_axis(labels, test, axis=1), blocks))
        return trials

    def _on(self, design: Design, labels: NDArray, request: Request) -> list[Outputs]:
        return [route.predict(design, labels, request) for route in self.routes]

    def _stacked(self, design: Design, fold: Fold, known: NDArray, request: Request) -> list[list[Outputs]]:
        """Every vector has training rows of its own, and a run of them is solved together."""
        columns, gappy = design.shared(imputing.by_column)
        tall = 3 * len(columns) <= known.shape[1]
        heads = {point.head for point in self.linear}
        if len(gappy) and not all(head.strategy for head in heads):
            raise Unsuited
        if len(columns) > columns.shape[1] and heads == {imputing.Head(None, scales=False)}:
            columns = design.shared(shared_basis).train[0, 1:]  # every inner fold lies in the rows' span
        penalty = min(point.method.penalty for point in self.linear)

        def coordinates(head: imputing.Head, train: Ints, test: Ints) -> Coordinates:
            if tall:
                frame = design.shared(frame_of, head.scales)
                return Masked.of(frame, (train, test), head.strategy or "mean", scales=head.scales)
            runs = pieces(len(train), columns.size)
            stacks = (imputing.stack_of(head, columns, gappy, (train[run], test[run])) for run in runs)
            return stacked([stack.basis(penalty) for stack in stacks])

        parts = []
        for run in pieces(len(known), columns.shape[1] * (1 if tall else min(columns.shape)) // 8):
            bases = {head: coordinates(head, fold[0][run], fold[1][run]) for head in heads}
            parts.append(
                [
                    method.outputs(decide(bases[head], known[run], request), request)
                    for head, method, decide in self.linear
                ]
            )
        return parts


class _Linear(NamedTuple):
    """A grid point that is ridge or logistic, behind at most an imputer and a scaler."""

    head: imputing.Head
    method: Method
    decide: Callable[[Coordinates, NDArray, Request], Floats]


def _linear(routes: list["Route"]) -> list[_Linear]:
    points = []
    for route in routes:
        head, method = imputing.simple_head(route.head), method_of(route.tail)
        if head is None or method is None or method.on_basis is None:
            return []
        points.append(_Linear(head, method, method.on_basis))
    return points


def solver(steps: list[Any], route_of: Callable[[Any], "Route"]) -> Solver | None:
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
    return Solver(
        f"grid search over the {names}",
        _Search(routes, splitter, metric, _linear(routes)),
        tolerance,
        all(found.batched for found in solvers),
    )
