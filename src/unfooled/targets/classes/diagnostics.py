"""Curves and tables that describe the best candidate's out-of-fold predictions."""

import numpy as np
from numpy.typing import NDArray

from unfooled.records.diagnostics import Curve, Diagnostics
from unfooled.stats.sample import Sample
from unfooled.stats.segments import deciles, segment_means

POINTS = 100
MOST_CURVES = 10


def _curve(label: str, x: NDArray, y: NDArray) -> Curve:
    kept = np.unique(np.linspace(0, len(x) - 1, POINTS).round().astype(int))
    return Curve(label=label, x=x[kept].round(4).tolist(), y=y[kept].round(4).tolist())


def _thresholds(label: str, members: NDArray, scores: NDArray) -> tuple[Curve, Curve]:
    level = np.unique(-scores, return_inverse=True)[1]
    found, called = np.cumsum(np.bincount(level, members)), np.cumsum(np.bincount(level))
    recall, alarms = found / found[-1], (called - found) / (called[-1] - found[-1])
    return _curve(label, np.r_[0, alarms], np.r_[0, recall]), _curve(label, recall, found / called)


def diagnose(name: str, sample: Sample, classes: list[str]) -> Diagnostics:
    y, outputs = sample.y[0], sample.outputs
    count = len(classes)
    roc, precision_recall, calibration = [], [], []
    commonest = np.argsort(-np.bincount(y), kind="stable")[:MOST_CURVES]
    for code in [sample.positive] if count == 2 else commonest:
        members = y == code
        if members.any() and not members.all():
            curves = _thresholds(classes[code], members, sample.scores_of(code)[0])
            roc.append(curves[0])
            precision_recall.append(curves[1])
        if outputs.probabilities is not None:
            chances = outputs.probabilities[0, :, code]
            calibration.append(
                _curve(classes[code], *segment_means(np.stack([chances, members]), deciles(chances)))
            )
    confusion = np.bincount(y.astype(int) * count + outputs.predictions[0], minlength=count**2)
    return Diagnostics(
        candidate=name,
        roc=roc,
        precision_recall=precision_recall,
        calibration=calibration,
        confusion=confusion.reshape(count, count).tolist(),
    )
