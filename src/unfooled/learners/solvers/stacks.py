"""Feature matrices in a stack: one that serves every label vector, or one for each."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unfooled.learners.folds import Pair, dense
from unfooled.stats.outputs import Bools, Floats, Ints

EPSILON = float(np.finfo(np.float64).eps)
_WELL_CONDITIONED = 1e-7
"""Above this ratio of eigenvalues, a Gram matrix keeps nine digits. Below it, the slower SVD is used."""


def times(rows: NDArray, matrices: NDArray) -> Floats:
    """(B, W, a) by (1 or B, a, b). A single matrix takes the whole block in one product."""
    product = rows.reshape(len(matrices), -1, rows.shape[-1]) @ matrices
    return product.reshape(*rows.shape[:2], matrices.shape[-1])


def part_of(array: Floats, vectors: slice | np.ndarray) -> Floats:
    return array if len(array) == 1 else array[vectors]


def all_but_intercept(squares: Floats) -> Bools:
    return np.arange(squares.shape[1]) > 0


class Basis(NamedTuple):
    """Rows in principal coordinates, of which there are never more than training rows.

    Coordinate 0 is the intercept, all ones. Coordinates that the training rows do not span are zero.
    """

    train: Floats
    """(S, 1 + r, n), with orthogonal coordinates."""
    test: Floats
    """(S, 1 + r, m)."""
    squares: Floats
    """(S, 1 + r): each coordinate's sum of squares over the training rows."""

    def part(self, vectors: slice | np.ndarray) -> "Basis":
        return Basis(*(part_of(array, vectors) for array in self))

    def placed(self, labels: NDArray, weights: Floats | None) -> tuple[NDArray, Floats]:
        """Labels and weights for the rows of `values`."""
        return labels, np.broadcast_to(1.0, labels.shape) if weights is None else weights

    def values(self, coefficients: Floats) -> Floats:
        """(B, W, 1 + r) to (B, W, n), on the training rows."""
        return times(coefficients, self.train)

    def sums(self, errors: Floats) -> Floats:
        """The transpose of `values`."""
        return times(errors, self.train.mT)

    def penalised(self, coefficients: Floats) -> Floats:
        """The slope of half the squared length of the coefficients."""
        return coefficients * all_but_intercept(self.squares)

    def predicted(self, coefficients: Floats) -> Floats:
        return times(coefficients, self.test)


def basis_of_products(among: Floats, across: Floats) -> tuple[Basis, Ints]:
    """From the centred training rows' products with each other (S, n, n) and with the test rows (S, n, m).

    Only clear directions are kept, and they are counted.
    """
    count, rows, _ = among.shape
    squares, axes = np.linalg.eigh(among)
    clear = squares > _WELL_CONDITIONED * squares[:, -1:]
    axes = axes.mT * clear[..., None]
    lengths = np.sqrt(np.where(clear, squares, 1))[..., None]
    train, test = np.ones((count, 1 + rows, rows)), np.ones((count, 1 + rows, across.shape[-1]))
    train[:, 1:] = axes * lengths
    test[:, 1:] = axes @ across / lengths
    squares = np.column_stack([np.full(count, float(rows)), abs(squares) * clear])
    return Basis(train, test, squares), clear.sum(axis=1)


def _resolve_faint(train: Floats, test: Floats, squares: Floats) -> None:
    """In place, for coordinates from a Gram matrix. The clear ones stand, and the SVD redoes the others."""
    count = np.count_nonzero(squares <= _WELL_CONDITIONED * squares[-1])
    faint, clear = slice(count), slice(count, None)
    leaked = train[faint] @ train[clear].T / squares[clear]
    left, lengths, right = np.linalg.svd(train[faint] - leaked @ train[clear], full_matrices=False)
    lengths *= lengths > max(train.shape) * EPSILON * np.sqrt(squares[-1])
    train[faint] = lengths[:, None] * right
    test[faint] = (lengths > 0)[:, None] * (left.T @ (test[faint] - leaked @ test[clear]))
    squares[faint] = lengths**2


@dataclass(frozen=True)
class Stack:
    """Columns centred on their training means, with constant columns at zero."""

    train: Floats
    """(S, p, n)."""
    test: Floats
    """(S, p, m)."""
    squares: Floats
    """(S, p)."""

    @classmethod
    def centring(cls, train: Floats, test: Floats) -> "Stack":
        """Takes over both arrays."""
        rows = train.shape[-1]
        means = np.einsum("spn->sp", train) / rows
        train -= means[..., None]
        test -= means[..., None]
        squares = np.einsum("spn,spn->sp", train, train)
        constant = squares <= rows * (rows * EPSILON * means) ** 2
        train[constant] = test[constant] = squares[constant] = 0
        return cls(train, test, squares)

    @classmethod
    def of(cls, pair: Pair) -> "Stack":
        return cls.centring(*(part.T.copy()[None] for part in dense(pair)))

    @property
    def nbytes(self) -> int:
        return self.train.nbytes + self.test.nbytes

    def standardised(self) -> "Stack":
        """Unit variance. Takes over this stack's arrays."""
        rows = self.train.shape[-1]
        varies = self.squares > 0
        factors = np.sqrt(rows / np.where(varies, self.squares, rows))[..., None]
        for array in (self.train, self.test):
            array *= factors
        return Stack(self.train, self.test, np.where(varies, float(rows), 0.0))

    @cached_property
    def _by_gram(self) -> tuple[Basis, Bools]:
        """The basis from the smaller Gram matrix, and which matrices have directions too faint for that."""
        count, columns, rows = self.train.shape
        rank = np.minimum(np.count_nonzero(self.squares, axis=1), rows - 1)
        if columns > rows:
            basis, found = basis_of_products(self.train.mT @ self.train, self.train.mT @ self.test)
            return basis, found < rank
        squares, axes = np.linalg.eigh(self.train @ self.train.mT)
        clear = squares > _WELL_CONDITIONED * squares[:, -1:]
        faint = clear.sum(axis=1) < rank
        kept = clear | faint[:, None]
        axes = axes.mT * kept[..., None]
        train, test = (np.empty((count, 1 + columns, part.shape[-1])) for part in (self.train, self.test))
        train[:, 0] = test[:, 0] = 1
        np.matmul(axes, self.train, out=train[:, 1:])
        np.matmul(axes, self.test, out=test[:, 1:])
        return Basis(train, test, np.column_stack([np.full(count, float(rows)), abs(squares) * kept])), faint

    def basis(self, penalty: float = 0) -> Basis:
        """Fit for a ridge penalty of at least `penalty`, which drowns the rounding in faint directions."""
        basis, faint = self._by_gram
        _, columns, rows = self.train.shape
        if columns <= rows:
            faint = faint & (penalty <= _WELL_CONDITIONED * basis.squares[:, -1])
        if not faint.any():
            return basis
        train, test, squares = (array.copy() for array in basis)
        for index in np.flatnonzero(faint):
            if columns <= rows:
                _resolve_faint(train[index, 1:], test[index, 1:], squares[index, 1:])
                continue
            left, lengths, right = np.linalg.svd(self.train[index], full_matrices=False)
            lengths *= lengths > max(columns, rows) * EPSILON * lengths[0]
            train[index, 1:] = lengths[:, None] * right
            test[index, 1:] = (lengths > 0)[:, None] * (left.T @ self.test[index])
            squares[index, 1:] = lengths**2
        return Basis(train, test, squares)


def shared_basis(pair: Pair) -> Basis:
    return Stack.of(pair).basis()


def stacked(bases: list[Basis]) -> Basis:
    return bases[0] if len(bases) == 1 else Basis(*map(np.concatenate, zip(*bases, strict=True)))
