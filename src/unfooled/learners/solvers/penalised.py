"""Any linear model with an L2 penalty, for a block of label vectors, on dense or sparse columns."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from unfooled.learners.solvers.descent import minimise
from unfooled.stats.outputs import Floats, Ints

SPARSE_BLOCK = 32
"""Linear predictors that share each pass over a sparse matrix."""

SPARSE_TOLERANCE = 1e-4
"""Times the root of the number of rows, it settles predictions to about four digits."""

Errors = Callable[[Floats], Floats]
"""From (B, W, n) linear predictors to the slope of the loss along each."""


def _times(X: Any, lines: Floats) -> Floats:
    """Each line of (B, W, a) by the (b, a) matrix."""
    product = X @ lines.reshape(-1, lines.shape[2]).T.astype(X.dtype, copy=False)
    return np.ascontiguousarray(product.T, dtype=float).reshape(*lines.shape[:2], -1)


class Centred(NamedTuple):
    """Columns less their training means. The means are taken off each product, so zeros stay zeros."""

    X: Any
    means: Floats
    squares: Floats
    """Each centred column's sum of squares."""

    @classmethod
    def of(cls, X: Any) -> "Centred":
        X = sparse.csr_array(X, dtype=float)
        ones = np.ones(X.shape[0])
        means = ones @ X / len(ones)
        squares = ones @ sparse.csr_array((X.data**2, X.indices, X.indptr), X.shape)
        return cls(X, means, np.maximum(squares - len(ones) * means**2, 0))

    def in_single_precision(self) -> "Centred":
        """Products then take half the time, and are good to about five digits."""
        X = self.X
        return self._replace(X=sparse.csr_array((X.data.astype(np.float32), X.indices, X.indptr), X.shape))

    def values(self, coefficients: Floats, X: Any = None) -> Floats:
        """(B, W, p) to (B, W, n), on the training rows or on others."""
        return _times(self.X if X is None else X, coefficients) - (coefficients @ self.means)[..., None]

    def sums(self, errors: Floats) -> Floats:
        """The transpose of `values`."""
        return _times(self.X.T, errors) - errors.sum(axis=2, keepdims=True) * self.means


def penalised_fit(
    columns: Centred,
    errors_of: Callable[[Ints], Errors],
    curvature: Floats,
    penalty: float,
    tolerance: float,
    level: Floats | None = None,
) -> tuple[Floats, Floats]:
    """(B, W, p) coefficients and (B, W) intercepts, NaN where no minimum was reached.

    `errors_of(problems)` is for just those of the B problems, and `curvature` is about that of each one's
    loss on one row. With `level`, the best intercepts without any column, there are unpenalised intercepts.
    """
    diagonal = curvature[:, None, None] * np.append(columns.squares, columns.X.shape[0])
    diagonal[..., :-1] += penalty
    scales = np.divide(1, np.sqrt(diagonal), out=np.zeros(diagonal.shape), where=diagonal > 0)
    if level is None:
        level = np.zeros((len(curvature), 1))
        scales[..., -1] = 0
    count, width = level.shape

    def gradient_of(problems: Ints) -> Callable[[Floats], Floats]:
        errors, scale, start = errors_of(problems), scales[problems], level[problems, :, None]

        def gradient(point: Floats) -> Floats:
            terms = scale * point.reshape(len(point), width, -1)
            slopes = errors(columns.values(terms[..., :-1]) + start + terms[..., -1:])
            parts = [columns.sums(slopes) + penalty * terms[..., :-1], slopes.sum(axis=2, keepdims=True)]
            return (scale * np.concatenate(parts, axis=2)).reshape(len(point), -1)

        return gradient

    slope = gradient_of(np.arange(count))(np.zeros((count, width * scales.shape[2])))
    terms = scales * minimise(gradient_of, slope, tolerance).reshape(count, width, -1)
    return terms[..., :-1], level + terms[..., -1]
