"""What kind of metric a scorer is, found by trying it on made-up predictions."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.candidates.replay import CODED, Replayed, attempt, replaying
from unfooled.errors import AnalysisError
from unfooled.stats.outputs import Floats, Outputs
from unfooled.stats.sample import Sample
from unfooled.usercode import guarded

ROWS = 120


def _same(first: Any, second: Any) -> bool:
    return bool(np.allclose(first, second, rtol=1e-9, atol=1e-12, equal_nan=True))


@dataclass
class Trial:
    """Labels, and guesses at them. A guess is (n, K) probabilities, or a regression's (n, 1) values."""

    y: NDArray
    classes: int

    @classmethod
    def of(cls, classes: int, values: Floats | None) -> "Trial":
        """Classes are of unequal size. A regression's labels follow `values`, if there are any."""
        places = np.random.default_rng(0).permutation(ROWS) / ROWS
        if classes:
            return cls(np.concatenate([np.arange(classes), (places**2 * classes).astype(int)]), classes)
        return cls(np.exp(6 * places - 2) if values is None else np.quantile(values, places), 0)

    @cached_property
    def perfect(self) -> Floats:
        if not self.classes:
            return self.y[:, None]
        return 0.999 * np.eye(self.classes)[self.y] + 0.001 / self.classes

    @cached_property
    def extremes(self) -> list[Floats]:
        """The lowest label for every row, and the highest."""
        return [np.tile(self.perfect[row], (len(self.y), 1)) for row in (self.y.argmin(), self.y.argmax())]

    @cached_property
    def noisy(self) -> list[Floats]:
        """From a fair guess to a blind one, with no ties."""
        rng, count = np.random.default_rng(1), len(self.y)
        if self.classes:
            blind = rng.dirichlet(np.ones(self.classes), (3, count))
        else:
            blind = rng.uniform(self.y.min(), self.y.max(), (3, count, 1))
        shares = (0.3, 0.1, 0.0)
        return [share * self.perfect + (1 - share) * each for share, each in zip(shares, blind, strict=True)]

    def sample(self, guess: Floats, positive: int = 1) -> Sample:
        if self.classes:
            scores = np.diff(guess) if self.classes == 2 else guess
            outputs = Outputs(guess.argmax(axis=1)[None], scores[None], guess[None])
        else:
            outputs = Outputs(guess.T, guess[None])
        return Sample(self.y[None], outputs, np.zeros(len(self.y), np.intp), self.classes, positive)

    def scores(self, formula: Replayed, guesses: list[Floats], positive: int = 1) -> Floats:
        return np.array([attempt(formula, self.sample(guess, positive)) for guess in guesses])

    def needs(self, formula: Replayed) -> Any:
        replay = replaying(self.sample(self.noisy[0]).outputs, formula.labels, 1)
        y = self.y if formula.labels is None else formula.labels[self.y]
        with suppress(AnalysisError), guarded(), warnings.catch_warnings(action="ignore"):
            formula.scorer(replay, np.arange(len(y)), y.copy())
        return replay.needs

    def _responds(self, formula: Replayed) -> bool:
        scores = self.scores(formula, [self.perfect, *self.noisy])
        scores = scores[np.isfinite(scores)]
        return not _same(scores, scores[:1])

    def with_labels(self, formula: Replayed) -> Replayed:
        """Two classes arrive as `y == positive`, unless the scorer is written for their own labels."""
        if self.classes != 2 or formula.labels is None:
            return formula
        coded = replace(formula, labels=CODED, coded=True)
        if isinstance(formula.labels[0], str):
            renamed = replace(formula, labels=np.array(["#0", "#1"], dtype=object))
            by_name = not _same(self.scores(formula, self.noisy), self.scores(renamed, self.noisy))
        else:
            # A nudge defeats `y == 2`, but hardly moves `y - chance`.
            nudged = replace(formula, labels=formula.labels + 1e-9 * ~np.isin(formula.labels, CODED))
            change = np.abs(self.scores(formula, self.noisy) - self.scores(nudged, self.noisy))
            by_name = bool((change > 1e-5).any()) or not self._responds(coded)
        return formula if by_name and self._responds(formula) else coded

    def one_sided(self, formula: Replayed) -> bool:
        """Whether the score depends on which of two classes is positive."""
        return self.classes == 2 and not _same(*(self.scores(formula, self.noisy, each) for each in (0, 1)))

    def sign(self, formula: Replayed, positive: int) -> int | None:
        """1 if no bad guess scores above a perfect one, -1 if none scores below; else None."""
        slanted = [(self.perfect + extreme) / 2 for extreme in self.extremes if not self.classes]
        guesses = [self.perfect, *self.noisy, *self.extremes, *slanted]
        perfect, *others = self.scores(formula, guesses, positive)
        signs = {
            np.sign(perfect - other) for other in others if np.isfinite(other) and not _same(perfect, other)
        }
        return int(signs.pop()) if signs in ({1}, {-1}) else None

    def with_cells(self, formula: Replayed, positive: int) -> Replayed:
        """A metric that ignores the level and scale of the outputs compares rows, so it is taken in cells."""
        scores = self.scores(formula, self.noisy, positive)
        for extreme in self.extremes:
            moved = [(guess + 2 * extreme) / 3 for guess in self.noisy]
            if not _same(scores, self.scores(formula, moved, positive)):
                return formula
        if _same(scores, scores[0]):
            return formula
        # A correlation is undefined for a constant, and a concordance may count each tie as a miss.
        mirrored = [self.extremes[0] + self.extremes[1] - guess for guess in self.noisy]
        chances = (scores + self.scores(formula, mirrored, positive)) / 2
        fixed = np.isfinite(chances[0]) and _same(chances, chances[0])
        return replace(formula, in_cells=True, chance=round(chances[0], 12) if fixed else None)
