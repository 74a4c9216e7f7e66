"""Labels beside the outputs that are scored against them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from unfooled.stats.outputs import Floats, Ints, Outputs
from unfooled.stats.ranks import Ranked
from unfooled.stats.segments import buckets


@dataclass(frozen=True)
class Sample:
    """B label vectors with their outputs, or one label vector under R sets of row weights.

    A ranking metric also takes R outputs of one label vector, each under its own weights.
    """

    y: NDArray
    """(B, n)."""
    outputs: Outputs
    cell: Ints
    """Rows whose scores may be compared with each other."""
    classes: int
    positive: int = 1
    weights: Floats | None = None
    """(R, n): how many times each row counts in each resample."""
    _ranked: dict[int, list[Ranked]] = field(default_factory=dict, repr=False)

    def weighted(self, weights: Floats) -> Self:
        return replace(self, weights=weights)

    def rows(self, rows: Ints) -> Self:
        return replace(
            self, y=self.y[:, rows], outputs=self.outputs.rows(rows), cell=self.cell[rows], _ranked={}
        )

    def total(self, values: NDArray) -> Floats:
        if self.weights is not None:
            return self.weights @ values[0]
        return values.sum(axis=1, dtype=np.int32 if values.dtype == bool else float).astype(float)

    def mean(self, values: NDArray) -> Floats:
        return self.total(values) / (values.shape[1] if self.weights is None else self.weights.sum(axis=1))

    @cached_property
    def confusion(self) -> tuple[Floats, Floats, Floats]:
        """(B, K) counts of each class's rows: rightly predicted, actual and predicted."""
        counts = []
        for code in range(self.classes):
            actual, predicted = self.y == code, self.outputs.predictions == code
            counts.append([self.total(actual & predicted), self.total(actual), self.total(predicted)])
        hits, actual, predicted = np.array(counts).transpose(1, 2, 0)
        return hits, actual, predicted

    def scores_of(self, code: int) -> Floats:
        """(B, n): higher where a row looks more like this class."""
        scores = self.outputs.scores
        if self.classes > 2:
            return scores[..., code]
        return scores[..., 0] if code else -scores[..., 0]

    def ranked(self, code: int) -> list[Ranked]:
        """Each bucket of cells, sorted by the score of one class. AUC and the leak test share the sort."""
        if code not in self._ranked:
            self._ranked[code] = [Ranked(self.scores_of(code), bucket) for bucket in buckets(self.cell)]
        return self._ranked[code]
