"""What a candidate predicts, for a block of label vectors at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Fold = tuple[Ints, Ints]
"""Row positions: (train, test)."""


@dataclass(frozen=True)
class Outputs:
    """Predictions for B label vectors on n rows. Classes are coded 0 to K - 1, in sorted order."""

    predictions: NDArray
    """(B, n): class codes, or a regression's values."""
    scores: Floats
    """(B, n, W): what scikit-learn's AUC scorers would rank.

    Two classes: W = 1, the decision function, else the probability, of class 1. More classes: W = K, the
    probabilities, else the decision function. Regression: W = 1, the predictions.
    """
    probabilities: Floats | None = None
    """(B, n, K), when asked for and the candidate has them."""

    def _map(self, index: tuple) -> "Outputs":
        probabilities = None if self.probabilities is None else self.probabilities[index]
        return Outputs(self.predictions[index], self.scores[index], probabilities)

    def rows(self, rows: Ints | slice) -> "Outputs":
        return self._map((slice(None), rows))

    def vector(self, index: int) -> "Outputs":
        """The block of one that belongs to label vector `index`."""
        return self._map((slice(index, index + 1),))


def joined(parts: Sequence[Outputs], axis: int) -> Outputs:
    """Outputs end to end: along label vectors (axis 0) or along rows (axis 1)."""
    probabilities = [part.probabilities for part in parts if part.probabilities is not None]
    return Outputs(
        np.concatenate([part.predictions for part in parts], axis),
        np.concatenate([part.scores for part in parts], axis),
        np.concatenate(probabilities, axis) if len(probabilities) == len(parts) else None,
    )


def tested_rows(folds: Sequence[Fold]) -> Ints:
    """The order of the rows in out-of-fold outputs: each fold's test rows in turn."""
    return np.concatenate([test for _, test in folds])


def rows_of(X: Any, rows: Ints) -> Any:
    """A copy of some rows of an array, a DataFrame or a sparse matrix."""
    if not hasattr(X, "take"):
        return X.tocsr()[rows]
    return X.take(rows, axis=0)
