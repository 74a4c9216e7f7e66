"""A family of effects on some rows, whoever defines them: its shuffles, and its test."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.candidates.shuffles import blocks
from unfooled.design import Design
from unfooled.design.folds import Folding
from unfooled.design.shuffles import Shuffler
from unfooled.records.base import finite
from unfooled.records.effects import EffectsTest
from unfooled.stats.effects import CELLS_AT_ONCE, Estimates, adjusted_p_values
from unfooled.stats.outputs import Floats, Ints

PILOT = 199
"""The shuffles that show each effect's scale. They are drawn apart from those of the test."""


@dataclass
class Family(ABC):
    frame: pd.DataFrame
    design: Design
    names: list[str]
    seed: int

    @property
    @abstractmethod
    def shuffled(self) -> Design:
        """Its `y` is what the shuffles move."""

    @abstractmethod
    def statistics(self, labels: NDArray) -> Floats:
        """(B, effects) for B arrangements of `shuffled.y`: signed, and comparable with each other."""

    @abstractmethod
    def values(self) -> Floats:
        """The estimates on the real labels."""

    @abstractmethod
    def estimates(self) -> Estimates:
        """The same with their errors, which may cost more."""

    def shuffler(self, seed: int) -> Shuffler:
        return shuffler_of(self.shuffled, seed)

    @cached_property
    def observed(self) -> Floats:
        return self.statistics(self.shuffled.y[None])[0].astype(float)

    def maxima(self, first: int, last: int, directions: Ints | None = None) -> Floats:
        """The strongest effect in each of these shuffles, which are numbered from 0."""
        shuffler, found = self.shuffler(self.seed), []
        size = max(64, CELLS_AT_ONCE // max(len(self.frame), len(self.names)))
        for start, stop in blocks((first + 1, last + 1), size, None):
            found.append(np.fmax.reduce(_along(self.statistics(shuffler.labels(start, stop)), directions), 1))
        return np.nan_to_num(np.concatenate(found)).astype(float)

    def test(self, maxima: Floats, alpha: float, directions: Ints | None = None) -> EffectsTest:
        """The intervals share alpha equally, so that they all hold together."""
        estimates = self.estimates()
        lower, upper = estimates.intervals(alpha / len(self.names))
        return EffectsTest(
            names=self.names,
            directions=[0] * len(self.names) if directions is None else directions.tolist(),
            estimates=defined(estimates.estimates),
            lower=defined(lower),
            upper=defined(upper),
            p_values=defined(adjusted_p_values(_along(self.observed.copy(), directions), maxima)),
            shuffles=len(maxima),
        )


def _along(statistics: Floats, directions: Ints | None) -> Floats:
    return np.abs(statistics, out=statistics) if directions is None else statistics * directions


def shuffler_of(design: Design, seed: int) -> Shuffler:
    """With no folds to keep, labels move among all the units of their stratum."""
    rows = np.arange(len(design.y))
    return Shuffler(Folding(replace(design, clock=None), [(rows[:0], rows)]), seed)


def defined(values: Floats) -> list[float | None]:
    return list(map(finite, values))
