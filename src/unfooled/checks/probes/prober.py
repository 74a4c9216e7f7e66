"""Running a candidate twice, and telling a real change of its outputs from noise."""

import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from unfooled.candidates.contract import Candidate, Problem, Setup
from unfooled.errors import AnalysisError
from unfooled.features.contract import Features
from unfooled.stats.outputs import Floats, Ints, Outputs
from unfooled.stats.ranks import correlation

NOISE = 1e-8
"""Changes up to here are rounding."""
REAL = 1e-4
"""Changes above here cannot be single-precision noise."""
REPEATS = 3


class Unsteady(Exception):
    """The same inputs gave other outputs."""

    def __init__(self, change: float) -> None:
        self.change = change


@dataclass(frozen=True)
class Attempt:
    """One call of the candidate, and the test rows to watch."""

    setup: Setup
    labels: NDArray
    watched: Ints | slice = field(default_factory=lambda: slice(None))

    @property
    def test(self) -> Ints:
        return self.setup.folds[0][1]

    def on_features(self, features: Features) -> Self:
        return replace(
            self, setup=replace(self.setup, problem=replace(self.setup.problem, features=features))
        )


def change(problem: Problem, before: Outputs, after: Outputs) -> float:
    """The largest change of an output, on the target's own scale."""
    scores = np.nan_to_num(before.scores, posinf=0, neginf=0)
    scale = problem.target.output_scale(problem.design.y, scores)
    with np.errstate(invalid="ignore"):
        moved = float(np.nan_to_num(np.abs(after.scores - before.scores)).max() / (scale or 1.0))
    same_cut = (before.probabilities is None) == (after.probabilities is None)
    return moved or float(same_cut and (before.predictions != after.predictions).any())


def toward(labels: NDArray, movement: Floats) -> float:
    """The correlation between some rows' labels and a (rows, columns) movement of their outputs."""
    targets = labels[:, None] == np.arange(movement.shape[1]) if movement.shape[1] > 1 else labels[:, None]
    return float(correlation(targets.T.astype(float), np.nan_to_num(movement.T)).mean())


@contextmanager
def _seeded_globally(seed: int) -> Iterator[None]:
    """Code that names no seed mostly draws on these two generators."""
    states = np.random.get_state(), random.getstate()  # noqa: NPY002
    np.random.seed(seed % 2**32)  # noqa: NPY002
    random.seed(int(seed))
    try:
        yield
    finally:
        np.random.set_state(states[0])  # noqa: NPY002
        random.setstate(states[1])


@dataclass
class Prober:
    """Runs a candidate on changed inputs, and keeps track of its own noise."""

    candidate: Candidate
    floor: float = NOISE
    """Changes up to here are the candidate's own noise."""
    obstacle: str | None = None
    """What the candidate raised when it last refused an attempt."""

    def outputs(self, attempt: Attempt) -> Outputs:
        with _seeded_globally(attempt.setup.seed):
            return self.candidate.bind(attempt.setup).predict(attempt.labels[None]).rows(attempt.watched)

    def _confirm(self, *seen: tuple[Attempt, Outputs]) -> None:
        """Unseeded code can give the same class labels twice by luck, so a change must be repeatable."""
        for attempt, outputs in seen * REPEATS:
            noise = change(attempt.setup.problem, outputs, self.outputs(attempt))
            if noise > REAL:
                raise Unsteady(noise)
            self.floor = max(self.floor, 10 * noise)

    def largest(self, before: Attempt, afters: Iterable[Attempt]) -> float | None:
        """The largest change from one attempt to the others, 0 if it is noise; None if none of them ran."""
        changes: list[float] = []
        first = self.tried(before)
        for after in afters if first else []:
            if first and (second := self.tried(after)):
                moved = change(before.setup.problem, first, second)
                if moved > max([self.floor, *changes]):
                    self._confirm((before, first), (after, second))
                changes.append(moved if moved > self.floor else 0.0)
                if changes[-1] > REAL:
                    break
        return max(changes, default=None)

    def tried(self, attempt: Attempt) -> Outputs | None:
        try:
            return self.outputs(attempt)
        except AnalysisError as error:
            self.obstacle = error.message
            return None
