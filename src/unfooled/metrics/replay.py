"""Scoring stored outputs with a function that takes one set of rows at a time."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.errors import AnalysisError, UserError
from unfooled.stats.outputs import Floats, Ints, Outputs
from unfooled.stats.sample import Sample
from unfooled.usercode import guarded

CODED = np.arange(2)
"""Two classes as `y == positive`."""


def replaying(outputs: Outputs, labels: NDArray | None, positive: int) -> Any:
    """A fitted estimator, as far as a scorer can tell, that hands back stored outputs.

    Its `needs` says which of them was last asked for.
    """
    from sklearn.dummy import DummyClassifier, DummyRegressor

    replay = DummyRegressor() if labels is None else DummyClassifier()
    replay.needs = "predictions"
    replay.positive = positive

    def predict(rows: Ints) -> NDArray:
        predictions = outputs.predictions[0, rows]
        return predictions if labels is None else labels[predictions]

    def predict_proba(rows: Ints) -> Floats:
        replay.needs = "probabilities"
        return (outputs.scores if outputs.probabilities is None else outputs.probabilities)[0, rows]

    def decision_function(rows: Ints) -> Floats:
        replay.needs = "scores"
        scores = outputs.scores[0, rows]
        return scores[:, 0] if scores.shape[1] == 1 else scores

    replay.predict = predict
    if labels is not None:
        replay.classes_ = labels
        replay.predict_proba, replay.decision_function = predict_proba, decision_function
    return replay


def _classes_swapped(sample: Sample) -> Sample:
    old = sample.outputs
    probabilities = None if old.probabilities is None else old.probabilities[..., ::-1]
    outputs = Outputs(1 - old.predictions, -old.scores, probabilities)
    return replace(sample, y=1 - sample.y, outputs=outputs, positive=1 - sample.positive, _ranked={})


def _whole(weights: Floats) -> Ints:
    """Whole counts with the same running total, since a scorer can only be given rows."""
    return np.diff(np.round(np.cumsum(weights)), prepend=0).astype(np.intp)


@dataclass(frozen=True)
class Replayed:
    """A metric's formula, made of a scikit-learn scorer: `scorer(estimator, X, y)`."""

    name: str
    scorer: Callable
    labels: NDArray | None
    """What the scorer knows the classes by."""
    coded: bool = False
    """Whether the positive one of two classes is put second."""
    in_cells: bool = False
    """Whether to score each cell and weigh it by its pairs of unlike labels, rather than pool all rows."""
    chance: float | None = None
    """The score of a cell whose outputs are all equal, where the scorer's own would mislead."""

    def shown(self, y: NDArray) -> NDArray:
        return y if self.labels is None else self.labels[y]

    def __call__(self, sample: Sample) -> Floats:
        if self.coded and sample.positive == 0:
            sample = _classes_swapped(sample)
        everyone = np.arange(sample.y.shape[1])
        if sample.weights is None:
            draws = [(index, everyone) for index in range(len(sample.y))]
        else:
            draws = [
                (at % len(sample.y), np.repeat(everyone, _whole(row)))
                for at, row in enumerate(sample.weights)
            ]
        if not self.in_cells:
            return np.array([self._score(sample, index, rows) for index, rows in draws])
        known: dict[tuple[int, bytes], tuple[float, int]] = {}  # a jackknife changes few cells at a time
        scores = []
        for index, rows in draws:
            cells = []
            for part in (rows[sample.cell[rows] == cell] for cell in np.unique(sample.cell[rows])):
                if (key := (index, part.tobytes())) not in known:
                    known[key] = self._cell(sample, index, part)
                cells.append(known[key])
            defined = [(score, pairs) for score, pairs in cells if np.isfinite(score)]
            pairs = sum(count for _, count in defined)
            scores.append(sum(score * count for score, count in defined) / pairs if pairs else np.nan)
        return np.array(scores)

    def _cell(self, sample: Sample, index: int, rows: Ints) -> tuple[float, int]:
        counts = np.unique(sample.y[index, rows], return_counts=True)[1]
        if len(counts) < max(2, sample.classes):
            return np.nan, 0
        pairs = int(len(rows) ** 2 - counts @ counts)
        scores = (sample.outputs.scores if sample.classes else sample.outputs.predictions)[index, rows]
        if self.chance is not None and (scores == scores[0]).all():
            return self.chance, pairs
        return self._score(sample, index, rows), pairs

    def _score(self, sample: Sample, index: int, rows: Ints) -> float:
        replay = replaying(sample.outputs.vector(index), self.labels, sample.positive)
        try:
            with guarded(), warnings.catch_warnings(action="ignore"):
                return float(self.scorer(replay, rows, self.shown(sample.y[index, rows])))
        except AnalysisError as error:
            if ":" in self.name:
                raise UserError(f"{error.trace}The metric `{self.name}` failed. Mend it.") from None
            return np.nan
