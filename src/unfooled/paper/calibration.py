"""How far predictions can be taken at face value: the slope and intercept of the truth against them."""

import numpy as np
from scipy.special import expit, logit

from unfooled.stats.outputs import Floats
from unfooled.stats.sample import Sample

NEAREST_TO_CERTAIN = 1e-8
"""Probabilities are kept this far from 0 and 1, where log odds are infinite."""
MOST_STEPS = 100


def _weights(sample: Sample) -> Floats:
    return np.ones((1, sample.y.shape[1])) if sample.weights is None else sample.weights


def _newton_step(X: Floats, events: Floats, linear: Floats, weights: Floats) -> Floats:
    """(resamples, terms): the step towards each resample's maximum likelihood."""
    chance, terms = expit(linear), X.shape[1]
    products = (X[:, :, None] * X[:, None, :]).reshape(len(X), -1)
    information = (weights @ (products * (chance * (1 - chance))[:, None])).reshape(-1, terms, terms)
    gradient = weights @ (X * (events - chance)[:, None])
    return (np.linalg.pinv(information, hermitian=True) @ gradient[..., None])[..., 0]


def _logistic(X: Floats, events: Floats, offset: Floats, weights: Floats) -> Floats:
    """The last coefficient of a logistic regression. A resample takes one step from the whole fit."""

    def loss(beta: Floats) -> float:
        return float(np.logaddexp(0, (1 - 2 * events) * (offset + X @ beta)).sum())

    beta = np.zeros(X.shape[1])
    for _ in range(MOST_STEPS):
        step = np.clip(_newton_step(X, events, offset + X @ beta, np.ones((1, len(X))))[0], -5, 5)
        while loss(beta + step) > loss(beta) and np.abs(step).max() > 1e-10:
            step /= 2
        beta += step
        if np.abs(step).max() <= 1e-9:
            return (beta + _newton_step(X, events, offset + X @ beta, weights))[:, -1]
    return np.full(len(weights), np.nan)


def _log_odds(sample: Sample) -> tuple[Floats, Floats]:
    assert sample.outputs.probabilities is not None
    chances = sample.outputs.probabilities[0, :, sample.positive]
    events = (sample.y[0] == sample.positive).astype(float)
    return logit(np.clip(chances, NEAREST_TO_CERTAIN, 1 - NEAREST_TO_CERTAIN)), events


def risk_slope(sample: Sample) -> Floats:
    """The slope of a logistic regression of the outcome on the predicted log odds; ideally 1.

    It has no finite value where the predictions are constant, or separate the classes.
    """
    (odds, events), weights = _log_odds(sample), _weights(sample)
    cases, others = odds[events == 1], odds[events == 0]
    if not (len(cases) and len(others)) or cases.min() >= others.max() or cases.max() <= others.min():
        return np.full(len(weights), np.nan)
    X = np.column_stack([np.ones(len(odds)), (odds - odds.mean()) / odds.std()])
    return _logistic(X, events, np.zeros(len(odds)), weights) / odds.std()


def risk_intercept(sample: Sample) -> Floats:
    """Calibration in the large: the intercept of that regression with its slope held at 1; ideally 0."""
    (odds, events), weights = _log_odds(sample), _weights(sample)
    if np.ptp(events) == 0:
        return np.full(len(weights), np.nan)
    return _logistic(np.ones((len(odds), 1)), events, odds, weights)


def _covariance(sample: Sample, first: Floats, second: Floats) -> Floats:
    """NaN where either does not vary."""
    varies = np.ptp(first) > 1e-12 * np.abs(first).max() and np.ptp(second) > 1e-12 * np.abs(second).max()
    first, second = first - first.mean(), second - second.mean()
    covariance = sample.mean(first * second) - sample.mean(first) * sample.mean(second)
    return covariance if varies else covariance * np.nan


def value_slope(sample: Sample) -> Floats:
    """The least-squares slope of a measurement on its prediction; ideally 1."""
    predicted = sample.outputs.predictions
    return _covariance(sample, sample.y, predicted) / _covariance(sample, predicted, predicted)


def value_intercept(sample: Sample) -> Floats:
    """The mean of truth less prediction; ideally 0."""
    return sample.mean(sample.y - sample.outputs.predictions)


def value_correlation(sample: Sample) -> Floats:
    y, predicted = sample.y, sample.outputs.predictions
    spread = np.sqrt(_covariance(sample, y, y) * _covariance(sample, predicted, predicted))
    return _covariance(sample, y, predicted) / spread
