"""A user's own cross-validation: `predict(X, y, folds, seed)`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.candidates.contract import Candidate, Predictor, Setup
from unfooled.candidates.returned import call_on_copies, interpret
from unfooled.design.folds import Folding
from unfooled.errors import AnalysisError
from unfooled.stats.outputs import Fold, Outputs, joined, tested_rows


def _fold_lists(folding: Folding) -> list[list[Fold]]:
    """The folds. Where they leave rows untested, also the folds and one more that tests those rows."""
    folds, untested = list(folding.folds), np.flatnonzero(folding.fold == len(folding.folds))
    return [folds, [*folds, (np.unique(folding.tested), untested)]] if len(untested) else [folds]


class _Bound(Predictor):
    def __init__(self, procedure: "Procedure", setup: Setup) -> None:
        super().__init__(setup)
        self._procedure = procedure
        problem = setup.problem
        self._X = problem.features.frame() if procedure.frame else problem.features.array()
        self._fold_lists = _fold_lists(setup.folding)
        self._target = problem.target.for_procedure(coded=procedure.coded)

    def _call(self, labels: NDArray, folds: list[Fold]) -> Outputs:
        target, procedure, setup = self._target, self._procedure, self.setup
        y = target.shown(labels)
        copies = [(train.copy(), test.copy()) for train, test in folds]
        returned = call_on_copies(procedure.function, self._X, y, copies, setup.seed, column=target.column)
        return interpret(returned, len(labels), tested_rows(setup.folds), target)

    def _run(self, labels: NDArray) -> Outputs:
        """`cross_val_predict` refuses forward folds, which never test the first block; so try a partition."""
        if len(self._fold_lists) > 1:
            try:
                return self._call(labels, self._fold_lists[0])
            except AnalysisError:
                del self._fold_lists[0]
        return self._call(labels, self._fold_lists[0])

    def predict(self, labels: NDArray, *, scores: bool = True) -> Outputs:
        return joined([self._run(vector) for vector in labels], axis=0)


@dataclass(frozen=True)
class Procedure(Candidate):
    """A function that is given every row and the folds, and predicts each fold's test rows."""

    sees_test_labels = True

    function: Callable
    frame: bool = False
    coded: bool = False
    """Whether classes arrive as 0, 1, ..., with 1 the positive one of two, rather than as they were given."""
    settings: dict[str, Any] = field(default_factory=dict)

    def bind(self, setup: Setup) -> Predictor:
        return _Bound(self, setup)
