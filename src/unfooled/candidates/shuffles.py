"""Running an analysis on shuffled labels, a block at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from unfooled.candidates.contract import Predictor, Problem
from unfooled.candidates.score import Score
from unfooled.stats.design import Design
from unfooled.stats.folds import Folding
from unfooled.stats.leak import CEILING_MARGIN, ceiling, leak_statistic
from unfooled.stats.outputs import Floats
from unfooled.stats.shuffles import Shuffler

Progress = Callable[[int], None]
LABELS_AT_ONCE = 1_000_000
REFITS_AT_ONCE = 10


@dataclass(frozen=True)
class Null:
    scores: Floats
    leaks: Floats
    """(series, shuffles): each series averages 0, or less, for an honest analysis."""
    enough: bool
    conclusive: bool = True


def _blocks(first: int, last: int, size: int, progress: Progress | None) -> Iterator[tuple[int, int]]:
    for start in range(first, last + 1, size):
        stop = min(last, start + size - 1)
        yield start, stop
        if progress:
            progress(stop - start + 1)


def shuffle_predictor(
    predictor: Predictor,
    problem: Problem,
    folding: Folding,
    seed: int,
    span: tuple[int, int],
    *,
    leak: bool = True,
    progress: Progress | None = None,
) -> Null:
    """Shuffles `span[0]` to `span[1]`, where number 0 is the real labels."""
    design, shuffler = problem.design, Shuffler(folding, seed)
    width = len(design.y) * (design.classes if design.classes > 2 else 1)
    size = max(32, LABELS_AT_ONCE // width) if predictor.batched else REFITS_AT_ONCE
    series = [] if not leak else [False, True] if design.classes else [False]
    scores, leaks = [], []
    for start, stop in _blocks(*span, min(size, max(1, 8 * LABELS_AT_ONCE // width)), progress):
        labels = shuffler.labels(start, stop)
        outputs = predictor.predict(labels, scores=leak or problem.metric.needs != "predictions")
        sample = problem.out_of_fold(labels, outputs, folding)
        scores.append(problem.metric(sample))
        found = [leak_statistic(sample, folding, shuffler.exchanges, hard=hard) for hard in series]
        leaks.append(np.reshape(found, (len(series), len(labels))))
    return Null(np.concatenate(scores), np.hstack(leaks), shuffler.enough)


def shuffle_score(
    score: Score, problem: Problem, seed: int, span: tuple[int, int], progress: Progress | None = None
) -> Null:
    """The function makes its own folds, so labels move across the whole table, groups staying whole."""
    design = problem.design
    plain = Design.of(design.y, design.classes, unit=None if design.forward else design.unit)
    shuffler = Shuffler(Folding(plain, []), seed)
    scores, excess, conclusive = [], [], False
    for start, stop in _blocks(*span, REFITS_AT_ONCE, progress):
        labels = shuffler.labels(start, stop)
        scores.append(score.scores(problem, labels))
        if limit := ceiling(score.metric, labels, design.classes):
            excess.append(scores[-1] - limit[0] - CEILING_MARGIN)
    if limit := ceiling(score.metric, design.y[None], design.classes):
        conclusive = limit[1]
    leaks = np.concatenate(excess)[None] if excess else np.zeros((0, span[1] - span[0] + 1))
    sign = problem.metric.sign if score.metric == problem.metric.name else 1
    return Null(sign * np.concatenate(scores), leaks, shuffler.enough, conclusive)
