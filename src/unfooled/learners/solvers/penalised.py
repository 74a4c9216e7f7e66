"""Any linear model with an L2 penalty, for a block of label vectors, on dense or sparse columns."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unfooled.learners.solvers.descent import minimise
from unfooled.stats.outputs import Floats, Ints

SPARSE_BLOCK = 50
"""Label vectors that share each pass over a sparse matrix."""
Errors = Callable[[Floats], Floats]
"""From (B, n) linear predictors to the slope of the loss along each."""


class Centred(NamedTuple):
    """Columns less their training means. The means are taken off each product, so zeros stay zeros."""

    X: Any
    means: Floats
    squares: Floats
    """Each centred column's sum of squares."""

    @classmethod
    def of(cls, X: Any) -> "Centred":
        """Of a sparse matrix with no repeated entries."""
        rows, columns = X.shape
        X = X.tocsr()
        means = np.bincount(X.indices, X.data, columns) / rows
        return cls(X, means, np.maximum(np.bincount(X.indices, X.data**2, columns) - rows * means**2, 0))

    def values(self, coefficients: Floats, X: Any = None) -> Floats:
        """(B, p) to (B, n), on the training rows or on others."""
        X = self.X if X is None else X
        return np.subtract((X @ coefficients.T).T, (coefficients @ self.means)[:, None], order="C")

    def sums(self, errors: Floats) -> Floats:
        """The transpose of `values`."""
        return np.subtract((self.X.T @ errors.T).T, errors.sum(axis=1)[:, None] * self.means, order="C")


def penalised_fit(
    columns: Centred,
    labels: NDArray,
    errors_of: Callable[[NDArray], Errors],
    *,
    curvature: Floats,
    penalty: float,
    tolerance: float,
    level: Floats | None = None,
) -> tuple[Floats, Floats]:
    """(B, p) coefficients and (B,) intercepts, NaN where no minimum was reached.

    `curvature` is about that of the loss of one row. With `level`, the best intercept of a model without
    columns, there is an intercept, which is not penalised.
    """
    rows = labels.shape[1]
    diagonal = curvature[:, None] * np.append(columns.squares, rows)
    diagonal[:, :-1] += penalty
    scales = np.divide(1, np.sqrt(diagonal), out=np.zeros(diagonal.shape), where=diagonal > 0)
    if level is None:
        level, scales[:, -1] = np.zeros(len(labels)), 0

    def gradient_of(problems: Ints) -> Callable[[Floats], Floats]:
        errors, scale, start = errors_of(labels[problems]), scales[problems], level[problems, None]

        def gradient(point: Floats) -> Floats:
            terms = scale * point
            slopes = errors(columns.values(terms[:, :-1]) + start + terms[:, -1:])
            return scale * np.column_stack(
                [columns.sums(slopes) + penalty * terms[:, :-1], slopes.sum(axis=1)]
            )

        return gradient

    slope = gradient_of(np.arange(len(labels)))(np.zeros(scales.shape))
    terms = scales * minimise(gradient_of, slope, tolerance)
    return terms[:, :-1], level + terms[:, -1]
