"""Arrays and data frames as plain numbers, and altered copies of them."""

from __future__ import annotations

import hashlib
import zlib
from typing import Any

import numpy as np

FEWEST_ROWS = 8
MOST_SPARSE_CELLS = 20_000_000
_TEXTS: dict[int, str] = {}


def is_table(value: Any) -> bool:
    library = type(value).__module__.partition(".")[0]
    if isinstance(value, type) or library not in ("numpy", "pandas", "scipy"):
        return False
    shape: Any = getattr(value, "shape", ())
    if library == "scipy" and (not hasattr(value, "toarray") or np.prod(shape) > MOST_SPARSE_CELLS):
        return False
    return len(shape) in (1, 2) and shape[0] >= FEWEST_ROWS and 0 not in shape


def _code(text: str) -> int:
    """A checksum that fits a single-precision number, moved on if another text has it."""
    code = zlib.crc32(text.encode("utf-8", "replace")) % 2**24
    while _TEXTS.setdefault(code, text) != text:
        code += 1
    return code


def numbers(values: Any) -> Any:
    """The values as floats. Text becomes a checksum."""
    try:
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        cells = np.asarray(values, dtype=object)
        if cells.ndim == 2:
            return np.column_stack([numbers(column) for column in cells.T])
        texts = [str(cell) for cell in cells]
        codes = {text: _code(text) for text in sorted(set(texts))}
        return np.array([np.nan if text in ("nan", "None", "<NA>") else codes[text] for text in texts], float)


def describe(table: Any) -> dict[str, Any]:
    """A table in built-in types, with a digest of its content."""
    flat = len(table.shape) == 1
    names = []
    if hasattr(table, "columns"):
        names = [name if isinstance(name, str) else "" for name in table.columns]
    elif isinstance(getattr(table, "name", None), str):
        names = [table.name]
    values = numbers(table.toarray() if hasattr(table, "toarray") else table).reshape(table.shape[0], -1)
    content = values.tobytes()
    digest = hashlib.sha1(content + repr((table.shape, names)).encode()).hexdigest()
    return {"digest": digest, "shape": values.shape, "flat": flat, "names": names, "content": content}


def altered(table: Any, columns: list[int], order: list[int]) -> Any:
    """A copy in which row i of these columns holds what row `order[i]` held."""
    copy = table.copy()
    if hasattr(table, "columns"):
        for column in columns:
            copy[table.columns[column]] = table.iloc[order, column].values
    elif hasattr(table, "iloc"):
        copy = table.iloc[order].copy()
        copy.index = table.index
    elif table.ndim == 1:
        copy = table[order]
    else:
        copy[:, columns] = table[order][:, columns]
    return copy


def as_array(value: Any) -> Any:
    return np.array(value, dtype=object) if isinstance(value, list) else value
