"""Features that are a sparse matrix, with any columns of the table beside it.

The table carries the matrix as one column, whose cells point at the matrix's rows. Whatever takes, seals or
joins the table's rows then does the same to the matrix's.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from unfooled.errors import UserError
from unfooled.features.contract import Features, raised
from unfooled.features.hashes import column_totals, mix, sparse_totals, text_hashes
from unfooled.features.table import TableFeatures
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.packing import Hashes

MATRIX = "(matrix)"
SKETCHES = [f"(matrix sketch {number})" for number in range(1, 9)]
SCANNED_CELLS, FEWEST_SCANNED = 4_000_000, 200
MOST_CHANGED = 200
MOST_DENSE_CELLS = 50_000_000


@dataclass(frozen=True, eq=False)
class Block:
    """A sparse matrix with named columns."""

    X: sparse.csr_array
    names: list[str]

    def only(self, names: Sequence[str]) -> "Block":
        """Those of its columns that have one of these names."""
        wanted = set(names)
        places = [place for place, name in enumerate(self.names) if name in wanted]
        if len(places) == len(self.names):
            return self
        return Block(self.X[:, places], [self.names[place] for place in places])

    def cells(self, rows: Ints) -> NDArray:
        """What stands for these rows in the table."""
        return np.array([_Row(self, row) for row in rows.tolist()], dtype=object)

    def sketches(self, rows: Ints) -> dict[str, Floats]:
        """Weighted sums of each row, which the seal knows it by. Ledgers depend on these weights."""
        numbers = np.arange(len(SKETCHES), dtype=np.uint64)
        weights = (mix(text_hashes(self.names)[:, None] + numbers) >> np.uint64(11)) / 2.0**52 - 1
        sums = _without_gaps(self.X) @ weights
        return dict(zip(SKETCHES, sums[rows].T, strict=True))


@dataclass(frozen=True, eq=False, slots=True)
class _Row:
    block: Block
    number: int


def gathered(cells: pd.Series) -> Block:
    """The matrix of some rows of the table."""
    parts = []
    for block, run in groupby(cells, key=lambda cell: cell.block):
        rows = np.array([cell.number for cell in run])
        parts.append(block.X if np.array_equal(rows, np.arange(block.X.shape[0])) else block.X[rows])
    return Block(parts[0] if len(parts) == 1 else sparse.vstack(parts, format="csr"), block.names)


def _with_data(X: sparse.csr_array, data: NDArray) -> sparse.csr_array:
    return sparse.csr_array((data, X.indices, X.indptr), X.shape)


def _without_gaps(X: sparse.csr_array) -> sparse.csr_array:
    return _with_data(X, np.nan_to_num(X.data)) if np.isnan(X.data).any() else X


def _deviations(X: sparse.csr_array) -> Floats:
    """Each column's SD, or infinity for a constant one."""
    share = np.full(X.shape[0], 1 / X.shape[0])
    variances = share @ _with_data(X, X.data**2) - (share @ X) ** 2
    return np.sqrt(np.where(variances > 1e-12 * (share @ X) ** 2, variances, np.inf))


@dataclass(frozen=True)
class SparseFeatures(Features):
    """`X` has the matrix's columns, and then the table's as numbers."""

    X: sparse.csr_array
    names: list[str]
    """Of the matrix's columns."""
    table: pd.DataFrame

    @classmethod
    def of(cls, block: Block, table: pd.DataFrame) -> Self:
        X = _with_data(block.X, block.X.data.astype(float, copy=False))
        if table.shape[1]:
            numbers = TableFeatures(table).dates_as_days().array()
            X = sparse.hstack([X, sparse.csr_array(numbers)], format="csr")
        return cls(X, block.names, table.reset_index(drop=True))

    @property
    def columns(self) -> list[str]:
        """A name for each column of `X`."""
        names = list(self.names)
        for name, column in self.table.items():
            text = column.dtype.kind == "O"
            names += [f"{name}: {level}" for level in pd.get_dummies(column)] if text else [str(name)]
        return names

    def take(self, rows: Ints) -> Self:
        return replace(self, X=self.X[rows], table=self.table.take(rows).reset_index(drop=True))

    def without(self, name: object) -> Self:
        if name not in self.table:
            return self
        return self.of(Block(self.X[:, : len(self.names)], self.names), self.table.drop(columns=[name]))

    def _dense(self, places: Ints) -> TableFeatures:
        places = np.sort(places)
        numbers = pd.DataFrame(self.X[:, places].toarray(), columns=[self.names[at] for at in places])
        return TableFeatures(pd.concat([self.table, numbers], axis=1))

    def frame(self) -> pd.DataFrame:
        if len(self) * len(self.names) > MOST_DENSE_CELLS:
            raise UserError(
                f"A `command`, `frame: true` or `effects` needs a dense table, and {len(self):,} rows of"
                f" {len(self.names):,} features are too many. Name fewer `features`, or make the candidate"
                " a `model` or a `procedure` without `frame`, which get the sparse matrix."
            )
        return self._dense(np.arange(len(self.names))).X

    @cached_property
    def _fullest_first(self) -> Ints:
        filled = np.ones(len(self), dtype=np.float32) @ _with_data(self.X, self.X.data != 0)
        return np.argsort(-filled[: len(self.names)], kind="stable")

    @property
    def _room(self) -> int:
        return max(FEWEST_SCANNED, SCANNED_CELLS // len(self))

    def scanned(self) -> TableFeatures:
        return self._dense(self._fullest_first[: self._room])

    def telling(self, lines: Floats) -> TableFeatures:
        """A column can give a label away by its values, or just by where it is not zero."""
        lines, X = lines - lines.mean(axis=1, keepdims=True), _without_gaps(self.X)
        forms = (X, _with_data(X, (X.data != 0).astype(np.float32)))
        strength = np.max([np.abs(lines @ each).max(axis=0) / _deviations(each) for each in forms], axis=0)
        return self._dense(np.argsort(-strength[: len(self.names)], kind="stable")[: self._room])

    @cached_property
    def _components(self) -> Floats:
        X = _without_gaps(self.X)
        scales = _deviations(X)[:, None] ** -2
        basis = np.random.default_rng(0).standard_normal((len(self), min(6, *X.shape)))
        for _ in range(3):
            basis = X @ (scales * (X.T @ (basis - basis.mean(axis=0))))
            basis, lengths = np.linalg.qr(basis - basis.mean(axis=0))
        return basis[:, np.abs(np.diag(lengths)) > 1e-9 * np.abs(lengths).max()]

    def dense(self) -> Floats:
        """The leading components of the standardised columns."""
        return self._components if self._components.size else np.zeros((len(self), 1))

    def digests(self, keys: Hashes) -> dict[str, str]:
        return dict(zip(self.names, sparse_totals(self.X, keys), strict=False)) | column_totals(
            self.table, keys
        )

    @property
    def changeable(self) -> int:
        return min(MOST_CHANGED, len(self.names))

    def _changed(self, change: Callable[[Floats], Floats]) -> Self:
        """With the fullest columns changed."""
        places = self._fullest_first[: self.changeable]
        values = self.X[:, places].toarray()
        steps = sparse.csr_array(np.nan_to_num(change(values) - values))
        spread = sparse.csr_array(
            (steps.data, places.astype(steps.indices.dtype)[steps.indices], steps.indptr), self.shape
        )
        return replace(self, X=self.X + spread.sorted_indices())

    def shifted(self, steps: NDArray) -> Self:
        return self._changed(lambda values: raised(values, steps))

    def sorted_by(self, ranks: Ints) -> Self:
        return self._changed(lambda values: np.take_along_axis(np.sort(values, axis=0), ranks, axis=0))


def named_features(frame: pd.DataFrame, names: Sequence[str]) -> TableFeatures | SparseFeatures:
    """These features of the frame's rows, whether they are its own columns or its matrix's."""
    own = [name for name in names if name in frame]
    if len(own) == len(names):
        return TableFeatures(frame[own])
    return SparseFeatures.of(gathered(frame[MATRIX]).only(names), frame[own])
