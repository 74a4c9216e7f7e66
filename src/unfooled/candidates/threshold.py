"""A baseline that calls each class at the threshold that suits the metric.

At one half, a weak model of a rare class never calls it. Anything that does would then gain in F1.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.candidates.contract import Candidate, Predictor, Problem, Setup
from unfooled.design.folds import Folding
from unfooled.stats.outputs import Floats, Outputs, joined

_SHARES = np.linspace(0, 1, 41)


def _log_chances(outputs: Outputs) -> Floats:
    assert outputs.probabilities is not None
    return np.log(np.maximum(outputs.probabilities[0], 1e-300))


def best_offsets(problem: Problem, y: NDArray, chances: Floats) -> Floats:
    """What to add to each class's (n, K) log probability, found for one class at a time."""
    classes = chances.shape[1]
    offsets = np.zeros(classes)
    for code in [1] if classes == 2 else [*range(classes), *range(classes)]:
        others = np.where(np.arange(classes) == code, -np.inf, chances + offsets)
        needed = others.max(axis=1) - chances[:, code]
        trials = np.concatenate([[offsets[code], needed.min() - 1], np.quantile(needed, _SHARES) + 1e-9])
        called = np.where(trials[:, None] > needed, code, others.argmax(axis=1))
        outputs = Outputs(called, np.zeros((*called.shape, 0)))
        sample = problem.target.sample(np.tile(y, (len(trials), 1)), outputs, np.zeros(len(y), np.intp))
        offsets[code] = trials[np.nan_to_num(problem.metric(sample), nan=-np.inf).argmax()]
    return offsets


class _Bound(Predictor):
    library_only = True

    def __init__(self, setup: Setup, model: Candidate) -> None:
        super().__init__(setup)
        folds = [(train, np.concatenate([train, test])) for train, test in setup.folding.folds]
        on_both = Folding(setup.folding.design, folds)
        self._model = model.bind(replace(setup, folding=on_both, probabilities=True, fast=False))

    def _called(self, y: NDArray) -> Outputs:
        outputs, parts, start = self._model.predict(y[None]), [], 0
        for train, test in self.setup.folds:
            fitted = outputs.rows(slice(start, start + len(train)))
            tested = outputs.rows(slice(start + len(train), start + len(train) + len(test)))
            offsets = best_offsets(self.setup.problem, y[train], _log_chances(fitted))
            parts.append(replace(tested, predictions=(_log_chances(tested) + offsets).argmax(axis=1)[None]))
            start += len(train) + len(test)
        return joined(parts, axis=1)

    def predict(self, labels: NDArray, *, scores: bool = True) -> Outputs:
        return joined([self._called(y) for y in labels], axis=0)


@dataclass(frozen=True)
class AtBestThreshold(Candidate):
    """A built-in model whose thresholds are chosen on its own training rows."""

    refits = True

    model: Candidate
    settings: dict[str, Any]

    def bind(self, setup: Setup) -> Predictor:
        return _Bound(setup, self.model)
