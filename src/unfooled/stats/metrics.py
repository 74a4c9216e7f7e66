"""scikit-learn's common scorers, for a whole block of label vectors or resamples at once.

Each pools the rows of all folds, except that ranking metrics compare rows inside a cell only. A score that
is undefined, such as the AUC of one class, is NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from unfooled.errors import UserError
from unfooled.stats.outputs import Floats
from unfooled.stats.sample import Sample


@dataclass(frozen=True)
class Metric:
    """A score of outputs against labels, with what intervals and baselines need to know of it."""

    name: str
    formula: Callable[[Sample], Floats]
    task: str
    """The targets that it suits: `binary`, `classes`, `regression`, `any`, or a kind's own word."""
    needs: Literal["predictions", "scores", "probabilities"] = "predictions"
    best: float | None = 1.0
    one_sided: bool = False
    """Whether it depends on which class is positive."""
    averages_over: Literal["pairs", "classes", "units"] | None = None
    """What the smallest step of the score is a share of; it sets the floor under a standard error."""
    centre: Callable | None = None
    """The best constant, where it has a closed form: `centre(labels, axis)`. For classes, `np.mean` stands
    for their shares."""
    sign: int = 1
    """-1 where the formula gives a loss."""
    rewards_luck: bool = False
    """Whether a random ranking may score higher than a tie, on average. With AUC it cannot."""
    vectorised: bool = True
    """False where the formula is called once for each label vector or resample."""

    @property
    def compares_rows(self) -> bool:
        """Whether it ranks rows inside cells, so that the level of the outputs does not matter."""
        return self.averages_over == "pairs"

    def __call__(self, sample: Sample) -> Floats:
        """Scores that are higher for better. Times `sign`, they are the formula's own."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.sign * self.formula(sample)


def attempt(formula: Callable[[Sample], Floats], sample: Sample) -> float:
    """The score of outputs that unfooled made up, which a metric has every right to refuse."""
    try:
        return float(formula(sample)[0])
    except UserError:
        return np.nan


def _auc_of(sample: Sample, code: int) -> Floats:
    """Mann-Whitney's count of rightly ordered pairs over all pairs, both summed over the cells."""
    ordered = pairs = sample.total(sample.y == code) * 0
    for ranked in sample.ranked(code):
        members = ranked.sort(sample.y) == code
        weights = None if sample.weights is None else ranked.sort(sample.weights)
        mass = members.astype(float) if weights is None else weights * members
        inside = mass.sum(axis=-1)
        everyone = members.shape[-1] if weights is None else weights.sum(axis=-1)
        ordered = ordered + (np.vecdot(mass, ranked.midranks(weights)) - inside**2 / 2).sum(axis=-1)
        pairs = pairs + (inside * (everyone - inside)).sum(axis=-1)
    return ordered / pairs


def _auc(sample: Sample, *, weighted: bool = False) -> Floats:
    if sample.classes == 2:
        return _auc_of(sample, 1)
    each = np.stack([_auc_of(sample, code) for code in range(sample.classes)], axis=1)
    return _average(each, sample.confusion[1] if weighted else np.isfinite(each))


def _average_precision(sample: Sample) -> Floats:
    """The mean, over positive rows, of the precision in their cell at their score."""
    precision = positives = sample.total(sample.y == sample.positive) * 0
    for ranked in sample.ranked(sample.positive):
        members = ranked.sort(sample.y) == sample.positive
        weights = np.ones(members.shape) if sample.weights is None else ranked.sort(sample.weights)
        mass = weights * members
        found = mass.sum(axis=-1, keepdims=True) - ranked.around(mass)[0]
        called = weights.sum(axis=-1, keepdims=True) - ranked.around(weights)[0]
        precision = precision + (mass * _share(found, called)).sum(axis=(1, 2))
        positives = positives + mass.sum(axis=(1, 2))
    return precision / positives


def _share(part: Floats, whole: Floats) -> Floats:
    return np.where(whole > 0, part / whole, 0.0)


def _average(values: Floats, weights: np.ndarray) -> Floats:
    return (np.where(weights > 0, values, 0) * weights).sum(axis=1) / weights.sum(axis=1)


_RATES: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "precision": lambda hits, actual, predicted: _share(hits, predicted),
    "recall": lambda hits, actual, predicted: _share(hits, actual),
    "f1": lambda hits, actual, predicted: _share(2 * hits, actual + predicted),
    "jaccard": lambda hits, actual, predicted: _share(hits, actual + predicted - hits),
}


def _rate(sample: Sample, *, rate: str, average: str) -> Floats:
    hits, actual, predicted = sample.confusion
    if average == "_micro":
        return _RATES[rate](hits.sum(axis=1), actual.sum(axis=1), predicted.sum(axis=1))
    each = _RATES[rate](hits, actual, predicted)
    if average:
        return _average(each, actual + predicted > 0 if average == "_macro" else actual)
    return np.where(actual[:, sample.positive] > 0, each[:, sample.positive], np.nan)


def _balanced_accuracy(sample: Sample) -> Floats:
    hits, actual, _ = sample.confusion
    return _average(hits / actual, actual > 0)


def _matthews(sample: Sample) -> Floats:
    hits, actual, predicted = sample.confusion
    rows = actual.sum(axis=1)
    spread = (rows**2 - np.vecdot(actual, actual)) * (rows**2 - np.vecdot(predicted, predicted))
    return _share(hits.sum(axis=1) * rows - np.vecdot(actual, predicted), np.sqrt(spread))


def _given_to_truth(sample: Sample) -> Floats:
    assert sample.outputs.probabilities is not None
    return np.take_along_axis(sample.outputs.probabilities, sample.y[..., None].astype(np.intp), -1)[..., 0]


def _log_loss(sample: Sample) -> Floats:
    tiny = np.finfo(float).eps
    return sample.mean(np.log(np.clip(_given_to_truth(sample), tiny, 1 - tiny)))


def _brier(sample: Sample) -> Floats:
    assert sample.outputs.probabilities is not None
    squares = (sample.outputs.probabilities**2).sum(axis=-1) - 2 * _given_to_truth(sample) + 1
    return -sample.mean(squares) / (2 if sample.classes == 2 else 1)


def _errors(sample: Sample) -> Floats:
    return sample.y - sample.outputs.predictions


def _variance(sample: Sample, values: Floats) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    return sample.mean(centred**2) - sample.mean(centred) ** 2


def _explained(sample: Sample, *, centred: bool) -> Floats:
    unexplained = _variance(sample, _errors(sample)) if centred else sample.mean(_errors(sample) ** 2)
    total = _variance(sample, sample.y)
    return np.where(total > 1e-12 * sample.y.var(axis=1), 1 - unexplained / total, np.nan)


def _loss(name: str, formula: Callable[[Sample], Floats], centre: Callable) -> Metric:
    return Metric(name, lambda sample: -formula(sample), "regression", best=0.0, centre=centre)


METRICS = {
    metric.name: metric
    for metric in [
        Metric("roc_auc", _auc, "binary", "scores", averages_over="pairs"),
        Metric("roc_auc_ovr", _auc, "classes", "scores", averages_over="pairs"),
        Metric(
            "roc_auc_ovr_weighted", partial(_auc, weighted=True), "classes", "scores", averages_over="pairs"
        ),
        Metric(
            "average_precision",
            _average_precision,
            "binary",
            "scores",
            one_sided=True,
            averages_over="pairs",
            rewards_luck=True,
        ),
        Metric(
            "accuracy",
            lambda s: s.mean(s.y == s.outputs.predictions),
            "classes",
            averages_over="units",
            centre=np.mean,
        ),
        Metric("balanced_accuracy", _balanced_accuracy, "classes", averages_over="classes"),
        Metric("matthews_corrcoef", _matthews, "classes", averages_over="classes"),
        *(
            Metric(
                rate + average,
                partial(_rate, rate=rate, average=average),
                "classes" if average else "binary",
                one_sided=not average,
                averages_over="units" if average in ("_micro", "_weighted") else "classes",
            )
            for rate in _RATES
            for average in ("", "_micro", "_macro", "_weighted")
        ),
        Metric("neg_log_loss", _log_loss, "classes", "probabilities", best=0.0, centre=np.mean),
        Metric("neg_brier_score", _brier, "classes", "probabilities", best=0.0, centre=np.mean),
        Metric("r2", partial(_explained, centred=False), "regression", centre=np.mean),
        Metric("explained_variance", partial(_explained, centred=True), "regression", centre=np.mean),
        _loss("neg_mean_squared_error", lambda s: s.mean(_errors(s) ** 2), np.mean),
        _loss("neg_root_mean_squared_error", lambda s: np.sqrt(s.mean(_errors(s) ** 2)), np.mean),
        _loss("neg_mean_absolute_error", lambda s: s.mean(np.abs(_errors(s))), np.median),
    ]
}
