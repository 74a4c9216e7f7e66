"""Hashes of a table's values. Ledgers depend on them, so they must never change."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from unfooled.stats.packing import Hashes

_KEPT_BITS = 16
"""Of a fraction's mantissa: about five digits, which any ordinary re-saving keeps."""


def mix(values: Hashes) -> Hashes:
    """SplitMix64's finaliser."""
    with np.errstate(over="ignore"):
        values = values + np.uint64(0x9E3779B97F4A7C15)
        values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
        values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def _numbers(values: np.ndarray) -> Hashes:
    mantissa, exponent = np.frexp(values)
    rounded = np.ldexp(np.round(mantissa * 2**_KEPT_BITS), exponent - _KEPT_BITS)
    exact = np.where(values == np.round(values), values, rounded) + 0.0
    return mix(np.where(np.isnan(values), np.inf, exact).view(np.uint64))


def text_hashes(texts: Sequence[str]) -> Hashes:
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, dtype="<u8")


def value_hashes(column: pd.Series, *, verbatim: bool = False) -> Hashes:
    """A number hashes alike whether it was read as a number or as text, unless it is an identifier."""
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp(0)).dt.total_seconds().round()
    if column.dtype.kind == "f" and not verbatim:
        return _numbers(column.to_numpy())
    position, texts = pd.factorize(column, use_na_sentinel=False)
    if verbatim:
        return text_hashes([str(text).removesuffix(".0") for text in texts])[position]
    numbers = pd.to_numeric(pd.Series(texts), errors="coerce").to_numpy(dtype=float)
    words = text_hashes([str(text).casefold() for text in texts])
    return np.where(np.isnan(numbers) & ~pd.isna(texts), words, _numbers(numbers))[position]


def total(hashes: Hashes) -> str:
    """A digest that ignores order."""
    return f"{int(mix(hashes).sum()):016x}"


def column_totals(frame: pd.DataFrame, keys: Hashes) -> dict[str, str]:
    """A digest of each column's values, each tied to its row's key."""
    numeric = frame.select_dtypes("number")
    values, step = numeric.to_numpy(), max(1, 1_000_000 // max(1, len(frame)))
    parts = (_numbers(values[:, start : start + step]) for start in range(0, values.shape[1], step))
    sums = (int(value) for part in parts for value in mix(part ^ keys[:, None]).sum(axis=0))
    totals = {name: f"{value:016x}" for name, value in zip(numeric.columns, sums, strict=True)}
    return totals | {
        name: total(value_hashes(frame[name]) ^ keys) for name in frame.columns if name not in totals
    }


def sparse_totals(X: Any, keys: Hashes) -> list[str]:
    """The same for each column of a CSR matrix, from its stored values."""
    sums, step = np.zeros(X.shape[1], dtype=np.uint64), max(1, 200_000 * X.shape[0] // max(1, X.nnz))
    for start in range(0, X.shape[0], step):
        edges = X.indptr[start : start + step + 1]
        stored, rows = slice(edges[0], edges[-1]), np.repeat(keys[start : start + step], np.diff(edges))
        np.add.at(sums, X.indices[stored], mix(_numbers(X.data[stored]) ^ rows))
    return [f"{value:016x}" for value in sums.tolist()]
