"""What kind of metric a scorer is, found by trying it on made-up predictions."""

import warnings
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.errors import AnalysisError
from unfooled.metrics.replay import CODED, Replayed, replaying
from unfooled.stats.metrics import attempt
from unfooled.stats.outputs import Floats
from unfooled.stats.sample import Sample
from unfooled.targets.contract import Target
from unfooled.usercode import guarded

ROWS = 120


def _same(first: Any, second: Any) -> bool:
    return bool(np.allclose(first, second, rtol=1e-9, atol=1e-12, equal_nan=True))


class Guesses:
    """Made-up labels, which follow `like` if it is given, and guesses at them."""

    def __init__(self, target: Target, like: NDArray | None) -> None:
        self.target = target
        places = np.random.default_rng(0).permutation(ROWS) / ROWS
        self.y, self.perfect, blind = target.made_up(places, like)
        shares = zip((0.3, 0.1, 0.0), blind, strict=True)
        self.noisy = [share * self.perfect + (1 - share) * each for share, each in shares]
        """From a fair guess to a blind one, with no ties."""

    def sample(self, guess: Floats, positive: int = 1) -> Sample:
        target = replace(self.target, positive=positive)
        return target.sample(self.y[None], target.guessed(guess), np.zeros(len(self.y), np.intp))

    @cached_property
    def extremes(self) -> list[Floats]:
        """The lowest label for every row, and the highest."""
        return [np.tile(self.perfect[row], (len(self.y), 1)) for row in (self.y.argmin(), self.y.argmax())]

    def scores(self, formula: Replayed, guesses: list[Floats], positive: int = 1) -> Floats:
        return np.array([attempt(formula, self.sample(guess, positive)) for guess in guesses])

    def needs(self, formula: Replayed) -> Any:
        replay = replaying(self.sample(self.noisy[0]).outputs, formula.labels, 1)
        y = formula.shown(self.y)
        with suppress(AnalysisError), guarded(), warnings.catch_warnings(action="ignore"):
            formula.scorer(replay, np.arange(len(y)), y.copy())
        return replay.needs

    def _responds(self, formula: Replayed) -> bool:
        scores = self.scores(formula, [self.perfect, *self.noisy])
        scores = scores[np.isfinite(scores)]
        return not _same(scores, scores[:1])

    def with_labels(self, formula: Replayed) -> Replayed:
        """Two classes arrive as `y == positive`, unless the scorer is written for their own labels."""
        if formula.labels is None or len(formula.labels) != 2:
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
        if len(self.target.names) != 2:
            return False
        return not _same(self.scores(formula, self.noisy, 0), self.scores(formula, self.noisy, 1))

    def sign(self, formula: Replayed, positive: int) -> int | None:
        """1 if no bad guess scores above a perfect one, -1 if none scores below; else None."""
        slanted = [(self.perfect + extreme) / 2 for extreme in self.extremes if formula.labels is None]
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
