"""The forecast that nothing changes: each row gets the last label that was known by then."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.candidates.constant import constant_outputs
from unfooled.candidates.contract import Candidate, Predictor, Problem, Setup
from unfooled.stats.lags import last_known
from unfooled.stats.outputs import Ints, Outputs, joined


def persistent_outputs(
    problem: Problem, labels: NDArray, train: Ints, test: Ints, otherwise: Outputs | None = None
) -> Outputs:
    """For a block of one. A row with no earlier label gets `otherwise`, or the best constant."""
    design = problem.design
    assert design.clock
    source = last_known(design.clock.step, design.series, design.clock.horizon)
    taught = train[source[train] >= 0]
    y = labels[0]
    carried = problem.target.carried(y[source[test]], y[source[taught]], y[taught])
    otherwise = otherwise or constant_outputs(problem, labels, train, test)
    if otherwise.probabilities is not None and carried.probabilities is not None:
        otherwise = problem.target.guessed(otherwise.probabilities[0])  # scores on one scale
    both = joined([otherwise, carried], axis=1)
    return both.rows(np.arange(len(test)) + len(test) * (source[test] >= 0))


class _Bound(Predictor):
    path = "closed form"
    library_only = True

    def predict(self, labels: NDArray, *, scores: bool = True) -> Outputs:
        problem, folds = self.setup.problem, self.setup.folds
        vectors = [[persistent_outputs(problem, y[None], *fold) for fold in folds] for y in labels]
        return joined([joined(parts, axis=1) for parts in vectors], axis=0)


@dataclass(frozen=True)
class Persistence(Candidate):
    """The default baseline of a forecast, where it beats the constant."""

    uses_features = False
    settings: dict[str, Any] = field(default_factory=lambda: {"model": "persistence"})

    def bind(self, setup: Setup) -> Predictor:
        return _Bound(setup)
