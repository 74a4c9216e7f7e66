"""The grid point that `GridSearchCV` would choose, down to how rounding breaks its ties."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer

from unfooled.learners.folds import Unsuited
from unfooled.stats.metrics import METRICS, Metric
from unfooled.stats.outputs import Floats, Ints, Outputs
from unfooled.stats.sample import Sample

InnerOutputs = tuple[NDArray, list[Outputs]]
"""One inner fold: its test labels (B, m), and each grid point's outputs."""


class _Replay(ClassifierMixin, BaseEstimator):
    """Hands one label vector's outputs, passed as X, to a scikit-learn scorer."""

    def __init__(self, classes: int) -> None:
        self.classes = classes
        self.classes_ = np.arange(classes)

    def predict(self, outputs: Outputs) -> NDArray:
        return outputs.predictions[0]

    def decision_function(self, outputs: Outputs) -> Floats:
        return outputs.scores[0, :, 0]

    def predict_proba(self, outputs: Outputs) -> Floats | None:
        return None if outputs.probabilities is None else outputs.probabilities[0]


def metric_of(scoring: Any, *, classification: bool) -> Metric | None:
    name = ("accuracy" if classification else "r2") if scoring is None else scoring
    metric = METRICS.get(name) if isinstance(name, str) else None
    if metric is None or (metric.task == "regression") == classification:
        return None
    return None if metric.needs == "scores" and metric.task != "binary" else metric


def check_suits(metric: Metric, classes: np.ndarray | None) -> None:
    """scikit-learn's binary scorers take the label 1 as positive."""
    if classes is None or metric.task != "binary":
        return
    if len(classes) != 2 or (metric.one_sided and classes[1] != 1):
        raise Unsuited


def winners(metric: Metric, inner: Sequence[InnerOutputs], classes: int) -> Ints:
    """For each label vector, the first point with the best mean score, or -1 if any score is undefined."""
    vectors, points = len(inner[0][0]), len(inner[0][1])
    table = np.empty((vectors, points, len(inner)))
    sound = np.ones(vectors, dtype=bool)
    for fold, (y, blocks) in enumerate(inner):
        for point, block in enumerate(blocks):
            table[:, point, fold] = metric(Sample(y, block, np.zeros(y.shape[1], np.intp), classes))
            sound &= ~np.isnan(block.scores[:, 0, 0])
        for code in range(classes):
            sound &= (y == code).any(axis=1)
    sound &= np.isfinite(table).all(axis=(1, 2))
    means = table.mean(axis=2)
    if metric.name != "accuracy":  # a count over a count is the same to the last bit
        leading = np.isclose(means, means.max(axis=1, keepdims=True), rtol=1e-12, atol=1e-14)
        leading &= (sound & (leading.sum(axis=1) > 1))[:, None]
        scorer, replay = get_scorer(metric.name), _Replay(classes)
        for vector, point in np.argwhere(leading):
            scores = [scorer(replay, blocks[point].vector(vector), y[vector]) for y, blocks in inner]
            means[vector, point] = np.mean(scores)
    return np.where(sound, means.argmax(axis=1), -1)
