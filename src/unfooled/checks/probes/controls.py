"""Positive controls: effects that are known to be there, which a working candidate must find."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.candidates.contract import Candidate, Predictor, Problem, Setup
from unfooled.checks.probes.planting import as_labels, components
from unfooled.design.folds import Folding
from unfooled.errors import AnalysisError
from unfooled.features.contract import Features
from unfooled.records.candidates import Sensitivity
from unfooled.stats.outputs import Floats, Outputs
from unfooled.stats.ranks import correlation, spearman
from unfooled.stats.segments import buckets, codes

NOISES = [0.5] * 10 + [1.0, 2.0, 4.0] * 3
"""The SD of the noise in each plant. The first ten decide; the rest draw the sensitivity curve."""
FAIL, WARN = 0.2, 0.5


@dataclass(frozen=True)
class Planted:
    """How much of some planted effects a candidate found."""

    ratio: float
    """The median, over the strong plants, of the correlation recovered over the correlation planted."""
    curve: list[Sensitivity]
    unmoved: bool
    """Whether the outputs were the same whatever the training labels."""
    blatant: float | None = None
    """After a low ratio: the correlation recovered when the label is written into every feature."""
    idle_folds: int = 0
    """Folds that gave one value throughout, while others with no more to train on did not."""
    miscut: bool = False
    """Whether decision values put nearly every row in one of two equal classes, and the metric minds."""
    reversed_rule: bool = False
    """Whether outputs that ignore the labels run clearly against the real ones."""


def _predict_planted(predictor: Predictor, folding: Folding, latent: Floats) -> tuple[NDArray, Outputs]:
    """Code may count on the real class balance, as oversampling the rarer class does."""
    with suppress(AnalysisError):
        labels = np.stack([as_labels(folding, row, equal=True) for row in latent])
        return labels, predictor.predict(labels)
    labels = np.stack([as_labels(folding, row, equal=False) for row in latent])
    return labels, predictor.predict(labels)


def _agreement(folding: Folding, labels: NDArray, values: NDArray) -> Floats:
    """The mean rank correlation, inside folds, of (B, n) labels and (B, tested rows) values."""
    cells = buckets(codes(folding.part[folding.tested]))
    labels = folding.design.target.ordinal(labels)
    each = [spearman(labels[:, folding.tested], values, cell) for cell in cells]
    return np.hstack(each).mean(axis=1) if each else correlation(labels[:, folding.tested], values)


def _ordinal(outputs: Outputs) -> NDArray:
    return outputs.scores[..., 0] if outputs.scores.shape[2] == 1 else outputs.predictions


def _telling_tables(features: Features, latent: Floats, rng: np.random.Generator) -> Iterator[Features]:
    """The latent value added to every number; then each column's own values, text too, sorted along it."""
    rank, falling = np.argsort(np.argsort(latent)), rng.random(features.changeable) < 0.5
    ranks = np.where(falling, len(rank) - 1 - rank[:, None], rank[:, None])
    yield features.shifted(16 * ranks / len(rank))
    yield features.sorted_by(ranks)


def _blatant(candidate: Candidate, setup: Setup, rng: np.random.Generator) -> float | None:
    """A candidate that uses a few columns, or trees on a wide table, can miss components but not this."""
    problem, folding = setup.problem, setup.folding
    found = []
    latent = rng.standard_normal(len(problem.design.y))
    for features in _telling_tables(problem.features, latent, rng):
        with suppress(AnalysisError):
            predictor = candidate.bind(replace(setup, problem=replace(problem, features=features)))
            labels, outputs = _predict_planted(predictor, folding, latent[None])
            best = _agreement(folding, labels, latent[None, folding.tested])[0]
            found.append(float(_agreement(folding, labels, _ordinal(outputs))[0] / max(best, 0.1)))
            if found[-1] >= WARN:
                break
    return max(found, default=None)


def _idle_folds(folding: Folding, outputs: Outputs) -> int:
    """An early fold in time may have too few rows to learn from, so sizes are compared."""
    fold, sizes = folding.fold[folding.tested], np.array([len(train) for train, _ in folding.folds])
    parts = (outputs.scores[:, fold == number] for number in range(len(sizes)))
    idle = np.array([(part == part[0, 0]).all() for part in parts])
    return 0 if idle.all() else int(np.sum(idle & (sizes >= 0.9 * sizes[~idle].min())))


def _miscut(problem: Problem, labels: NDArray, outputs: Outputs) -> bool:
    cut = len(problem.target.names) == 2 and problem.metric.needs == "predictions"
    lopsided = abs(outputs.predictions.mean() - labels.mean()) > 0.35
    return bool(cut and outputs.probabilities is None and lopsided)


def plant(candidate: Candidate, setup: Setup, predictor: Predictor) -> Planted | None:
    """Keep the real features and folds, and plant labels that follow the leading components.

    None if the features do not vary.
    """
    problem, folding = setup.problem, setup.folding
    rng = np.random.default_rng([setup.seed, 4])
    axes = components(problem.features, rng)
    if not axes.any():
        return None
    signals = rng.choice([-1.0, 1.0], (len(NOISES), axes.shape[1])) @ axes.T
    signals /= signals.std(axis=1, keepdims=True)
    latent = signals + np.array(NOISES)[:, None] * rng.standard_normal(signals.shape)
    labels, outputs = _predict_planted(predictor, folding, latent)
    recovered = _agreement(folding, labels, _ordinal(outputs))
    planted = _agreement(folding, labels, signals[:, folding.tested])
    curve = [
        Sensitivity(planted=np.median(planted[at]), recovered=np.median(recovered[at]))
        for at in (np.equal(NOISES, noise) for noise in sorted(set(NOISES), reverse=True))
    ]
    strong = np.equal(NOISES, NOISES[0])
    ratio = float(np.median(recovered[strong] / np.maximum(planted[strong], 0.1)))
    if (outputs.scores == outputs.scores[0]).all():
        real = _agreement(folding, problem.design.y[None], _ordinal(outputs)[:1])[0]
        return Planted(ratio, curve, unmoved=True, reversed_rule=bool(real * problem.design.units**0.5 < -3))
    return Planted(
        ratio,
        curve,
        unmoved=False,
        blatant=_blatant(candidate, setup, rng) if ratio < WARN else None,
        idle_folds=_idle_folds(folding, outputs),
        miscut=_miscut(problem, labels, outputs),
    )


def known_effect(candidate: Candidate, setup: Setup, column: pd.Series) -> tuple[float, int] | None:
    """How well the candidate predicts another column: a rank correlation, and the units behind it.

    None if the column does not vary, or no other feature is left.
    """
    problem, rows = setup.problem, np.flatnonzero(column.notna())
    features = problem.features.take(rows).without(column.name)
    if 0 in features.shape or column.nunique() < 2:
        return None
    target, y = problem.target.control(column.iloc[rows])
    design = replace(problem.design.rows(rows), y=y, target=target)
    problem = replace(problem, features=features, design=design)
    folding, labels = problem.folding(len(setup.folding.folds), setup.seed), problem.design.y[None]
    outputs = candidate.bind(replace(setup, problem=problem, folding=folding)).predict(labels)
    return float(_agreement(folding, labels, _ordinal(outputs))[0]), design.units
