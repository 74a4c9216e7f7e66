"""Text cells in bulk, each sorted into a kind and parsed if it is a number."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, time
from enum import IntEnum
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

BATCH = 250_000
EXACT = 2**53
"""From here on, neighbouring whole numbers share a float."""
MISSING = frozenset(
    [
        *("", ".", "?", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "<NA>", "\\N"),
        *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
    ]
)
"""Missing in any column."""
NO_NUMBER = "(?i:none|null|nil|missing|n[.]?/?a[.]?|[-+]?(nan|inf|infinity)|-+|[`'*_\u2013\u2014])"
"""Missing among numbers, dates or booleans, but a value among words."""
_NUMBER = re.compile(r"[-+\u2212]?[.,]?\d[\d.,' \xa0]*([eE][-+]?\d+)?%?")
_SPACES = " \t\r\n\0\x1a"
_ODD_SPACES = str.maketrans("\0\x1a\xa0\u202f\u2009", " " * 5, "\ufeff\u200b")


class Kind(IntEnum):
    """What a cell holds. Every kind from `WHOLE` on is a number."""

    MISSING = 0
    STATED = 1
    """A mark that was written as text. It becomes one of its two neighbours once its column is known."""
    NO_NUMBER = 2
    WORD = 3
    WHOLE = 4
    POINT = 5
    """Shows that the decimal mark is a point: `1.5`, `1,234.5`, `1,234,567`."""
    COMMA = 6
    POINT_OR_THOUSANDS = 7
    """`1.234`, parsed as a fraction until the decimal mark is known."""
    COMMA_OR_THOUSANDS = 8


_PLAIN = "[-+\u2212]?" + r"(\d+\{0}?\d*|\{0}\d+)([eE][-+]?\d+)?"


def _grouped(decimal: str, separators: str) -> str:
    groups = "|".join(rf"([{separator}]\d{{3}})+" for separator in separators)
    return "[-+\u2212]?" + rf"[1-9]\d{{0,2}}({groups})(\{decimal}\d*)?"


_SPELLINGS = (
    (_PLAIN.format("."), ".", ""),
    (_PLAIN.format(","), ",", ""),
    (_grouped(".", ", '"), ".", ", '"),
    (_grouped(",", ". '"), ",", ". '"),
)


def spelled(value: object) -> str:
    """A stored value as text that parses back to it exactly."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else repr(float(value))
    if isinstance(value, datetime) and value.tzinfo is None and value.time() == time():
        return value.date().isoformat()
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def cleaned(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_ODD_SPACES).strip()


def is_number(text: str) -> bool:
    """Whether a cell looks like a number in any convention."""
    return _NUMBER.fullmatch(text) is not None


def is_mark(text: str) -> bool:
    """Whether a cell would be missing in a column of numbers."""
    return text in MISSING or re.fullmatch(NO_NUMBER, text) is not None


def _matches(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(texts, f"^({pattern})$").to_numpy(zero_copy_only=False)


def among(texts: pa.Array, marks: Iterable[str]) -> NDArray[np.bool_]:
    return pc.is_in(texts, pa.array(marks, texts.type)).to_numpy(zero_copy_only=False)


def _clean_all(texts: pa.Array) -> pa.Array:
    foreign = pc.invert(pc.string_is_ascii(texts))
    if foreign.true_count:
        mended = [cleaned(text) for text in texts.filter(foreign).to_pylist()]
        texts = pc.replace_with_mask(texts, foreign, pa.array(mended, texts.type))
    return pc.ascii_trim(texts, _SPACES)


def _only_number_marks(texts: pa.Array) -> bool:
    """Of such cells, Arrow reads just those that are plain numbers, so they need no pattern."""
    content = texts.buffers()[2]
    return (
        bool(content)
        and not texts.null_count
        and not content.to_pybytes().translate(None, b"0123456789.-+eE")
    )


def parse(texts: pa.Array, missing: Iterable[str] = ()) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
    """Each cell's number, or NaN, and its kind."""
    if _only_number_marks(texts):
        with suppress(pa.ArrowInvalid):  # then some cell, such as a date or an empty one, is no number
            return np.array(texts.cast(pa.float64())), _evidence(texts, ".", "")
    numbers = np.full(len(texts), np.nan)
    kinds = np.full(len(texts), Kind.WORD, dtype=np.uint8)
    rest, where = texts, np.arange(len(texts))
    for pattern, decimal, thousands in _SPELLINGS:
        hit = _matches(rest, pattern)
        if not hit.any():
            continue
        found = rest if hit.all() else rest.filter(hit)
        kinds[where[hit]] = _evidence(found, decimal, thousands)
        if thousands:
            found = pc.replace_substring_regex(found, f"[{thousands}]", "")
        if decimal == ",":
            found = pc.replace_substring(found, ",", ".")
        if pc.string_is_ascii(found).false_count:
            found = pc.replace_substring(found, "\u2212", "-")
        numbers[where[hit]] = found.cast(pa.float64()).to_numpy()
        rest, where = rest.filter(~hit), where[~hit]
    kinds[where[_matches(rest, NO_NUMBER)]] = Kind.NO_NUMBER
    kinds[where[among(rest, [*MISSING, *missing])]] = Kind.MISSING
    return numbers, kinds


def _parse_batch(texts: pa.Array, missing: Sequence[str]) -> tuple[NDArray[np.float64], NDArray[np.uint8]]:
    """Counts and categories repeat so much that it pays to parse each value once."""
    if len(texts[:2000].unique()) > 500:
        return parse(texts, missing)
    encoded = texts.dictionary_encode()
    numbers, kinds = parse(encoded.dictionary, missing)
    codes = encoded.indices.to_numpy()
    return numbers[codes], kinds[codes]


def _evidence(found: pa.Array, decimal: str, thousands: str) -> NDArray[np.uint8]:
    """What numbers of one spelling show of the decimal mark."""
    sure = Kind.POINT if decimal == "." else Kind.COMMA
    unsure = Kind.POINT_OR_THOUSANDS if decimal == "." else Kind.COMMA_OR_THOUSANDS
    if thousands:
        return np.where(_matches(found, r"[^.,]*"), Kind.WHOLE, sure).astype(np.uint8)
    position = pc.find_substring(found, decimal).to_numpy()
    kinds = np.where(position < 0, Kind.WHOLE, sure).astype(np.uint8)
    three_decimals = (position > 0) & (pc.binary_length(found).to_numpy() - position == 4)
    doubtful = _matches(found.filter(three_decimals), r"\D?[1-9]\d{0,2}\D\d{3}")
    kinds[np.flatnonzero(three_decimals)[doubtful]] = unsure
    return kinds


@dataclass(frozen=True)
class Cells:
    """A rectangle of cells. The text stays in row-major batches, and few columns ever need it."""

    batches: list[pa.Array]
    numbers: NDArray[np.float64]
    kinds: NDArray[np.uint8]
    lines: NDArray[np.int64]
    """Each row's line, or row, in the file."""
    stored: NDArray[np.intp]
    """Each row's place in the batches."""
    spelled_out: NDArray[np.intp]
    """The columns that the batches hold, in order. The others were stored as numbers."""

    @classmethod
    def of(cls, texts: Iterable[pa.Array], width: int, missing: Sequence[str]) -> Self:
        batches = [_clean_all(batch) for batch in texts]
        size = sum(map(len, batches))
        numbers, kinds = np.empty(size), np.empty(size, dtype=np.uint8)
        start = 0
        for batch in batches:
            span = slice(start, start + len(batch))
            numbers[span], kinds[span] = _parse_batch(batch, missing)
            start = span.stop
        rows = np.arange(size // width)
        shape = (len(rows), width)
        return cls(batches, numbers.reshape(shape), kinds.reshape(shape), rows + 1, rows, np.arange(width))

    def only(self, rows: slice | NDArray[np.bool_]) -> Self:
        by_row = ("numbers", "kinds", "lines", "stored")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_row})

    def count(self, kind: Kind) -> NDArray[np.intp]:
        """How many cells of each column are of this kind."""
        return (self.kinds == np.uint8(kind)).sum(axis=0)

    def numbered(self) -> NDArray[np.bool_]:
        """The cells that hold numbers."""
        return self.kinds >= np.uint8(Kind.WHOLE)

    def numeric(self) -> NDArray[np.bool_]:
        """The columns with more numbers than words."""
        return self.numbered().sum(axis=0) > self.count(Kind.WORD)

    def blank(self, where: NDArray[np.bool_], kind: Kind) -> None:
        """Take the numbers out of some cells."""
        self.numbers[where] = np.nan
        self.kinds[where] = kind

    def text(self, columns: Sequence[int]) -> list[pa.Array]:
        if not columns:
            return []
        wanted = np.searchsorted(self.spelled_out, columns)
        parts = []
        for batch in self.batches:
            row_starts = np.arange(0, len(batch), len(self.spelled_out))
            parts.append(batch.take(np.add.outer(row_starts, wanted).ravel()))
        picked = pa.concat_arrays(parts)
        return [picked.take(self.stored * len(wanted) + place) for place in range(len(wanted))]
