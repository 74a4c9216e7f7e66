"""Columns that hold more than numbers: categories, labels, dates, or numbers with a fault."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from unfooled.data.reading.cells import Cells, Kind, is_mark, parse
from unfooled.data.reading.dates import AmbiguousDate, clock_times, is_date, parse_dates
from unfooled.data.reading.table import Reading, quoted
from unfooled.errors import UserError, listing

BOOLEANS = dict.fromkeys(("true", "wahr", "vrai", "verdadero"), "True")
BOOLEANS |= dict.fromkeys(("false", "falsch", "faux", "falso"), "False")
FEW = 10
"""As many distinct numbers as a set of categories plausibly holds."""
NEARLY_A_NUMBER = re.compile(
    r"[<>\u2264\u2265~(]=? ?-?[\d.,]+\)?|-?[\d.,]+ ?[-*%]|[\d.,]*\d[.,]\d+ ?[^\W\d]+"
)
WITH_UNIT = re.compile(r"(-?)([$\u20ac\xa3\xa5]?) ?([-+]?[\d.,]*\d)( ?[%\u20ac]| [^\W\d]\S*|)")

Values: TypeAlias = pa.Array | NDArray[Any]


@dataclass(frozen=True)
class Column:
    """A column as its distinct texts. Each list or array but `codes` has one item for each."""

    name: str
    texts: list[str]
    codes: NDArray[np.intp]
    """Each row's text, or one past the last where the cell is missing."""
    counts: NDArray[np.intp]
    numbers: NDArray[np.float64]
    kinds: NDArray[np.uint8]
    lines: NDArray[np.int64]
    """Where each text first stands."""

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each row's value, from one for each text."""
        gap = np.array(["NaT" if values.dtype.kind == "M" else "nan"], values.dtype)
        return np.append(values, gap)[self.codes]

    def as_text(self, texts: list[str] | list[str | None]) -> pa.Array:
        return pa.array([*texts, None], pa.large_string()).take(self.codes)


def distinct(name: str, text: pa.Array, cells: Cells, place: int) -> Column:
    numbers, kinds = cells.numbers[:, place], cells.kinds[:, place]
    present = np.flatnonzero(kinds != Kind.MISSING)
    encoded = text.take(present).dictionary_encode()
    indices = encoded.indices.to_numpy()
    codes = np.full(len(text), len(encoded.dictionary))
    codes[present] = indices
    first = present[np.unique(indices, return_index=True)[1]]
    texts = encoded.dictionary.to_pylist()
    return Column(name, texts, codes, np.bincount(indices), numbers[first], kinds[first], cells.lines[first])


class WordReader:
    """Gives each such column its type, and gathers the guesses so that each is noted once."""

    def __init__(self, reading: Reading, numberless: NDArray[np.int64]) -> None:
        self.reading = reading
        self.numberless = numberless
        """The lines with no number at all, in a table with several columns of numbers."""
        self.guesses: dict[str, list[str]] = defaultdict(list)

    def notes(self) -> list[str]:
        return [guess.replace("{}", listing(names, 3), 1) for guess, names in self.guesses.items()]

    def read(self, column: Column) -> Values:
        expected, name = self.reading.expected, column.name
        if name in expected.dates:
            return self._moments(column)
        if name in expected.identifiers:
            return column.as_text(_without_point_zero(column.texts))
        if (booleans := _booleans(column)) is not None:
            return column.as_text(booleans)
        if expected.categorical(name):
            return column.as_text(_without_point_zero(column.texts))
        if name in expected.labels:
            return self._labels(column)
        for attempt in (self._dates, self._amounts):
            if (values := attempt(column)) is not None:
                return values
        if not expected.ignores(name):
            self._check_categories(column)
        return column.as_text(clock_times(column.texts) or column.texts)

    def _guess(self, column: Column, sentence: str) -> None:
        if not self.reading.expected.ignores(column.name):
            self.guesses[sentence].append(column.name)

    def _check_categories(self, column: Column) -> None:
        if _is_numeric(column):
            raise self._stray(column)
        if column.counts[column.kinds >= Kind.WHOLE].sum() > column.counts.sum() / 2:
            self._guess(column, "Numbers and words are mixed in {}, and were read as categories.")
        if len(column.texts) <= 1000 and len(set(map(_folded, column.texts))) < len(column.texts):
            self._guess(column, "Some values in {} differ only in case or spacing, and were kept apart.")

    def _stray(self, column: Column, kind: Kind = Kind.WORD) -> UserError:
        place, key = int(np.argmax(column.kinds == kind)), self.reading.key
        if column.lines[place] in self.numberless:
            return self.reading.error(
                f"this row is not data: it has no numbers, and {quoted(column.texts[place])} stands under "
                f"`{column.name}`. Delete the row, or list a mark for gaps under {key('missing')}.",
                column.lines[place],
            )
        keys = ["categorical"] if column.name in self.reading.expected.labels else ["categorical", "exclude"]
        return self.reading.error(
            f"`{column.name}` holds numbers, but also {quoted(column.texts[place])}. Correct the cell or "
            f"list the value under {key('missing')}{self.reading.or_list_under(*keys)}.",
            column.lines[place],
        )

    def _labels(self, column: Column) -> Values:
        numbers = column.kinds >= Kind.WHOLE
        if not (column.kinds == Kind.WORD).any() and numbers.any():
            if numbers.sum() <= FEW and not (column.numbers[numbers] % 1).any() and _has_none(column):
                raise self._stray(column, Kind.NO_NUMBER)
            return column.spread(column.numbers)
        if numbers.sum() > FEW and _is_numeric(column):
            raise self._stray(column)
        if len(column.texts) > FEW and (amounts := self._amounts(column)) is not None:
            return amounts
        spellings: dict[str, list[str]] = defaultdict(list)
        for place in np.argsort(-column.counts, kind="stable"):
            spellings[_folded(column.texts[place])].append(column.texts[place])
        if merged := [" = ".join(texts) for texts in spellings.values() if len(texts) > 1]:
            self._guess(column, f"In {{}}, spellings were merged into the commonest: {listing(merged)}.")
        if marks := [text for text in column.texts if is_mark(text)]:
            missing = self.reading.key("missing")
            self._guess(column, f"In {{}}, {listing(marks)} is a class unless listed under {missing}.")
        return column.as_text([spellings[_folded(text)][0] for text in column.texts])

    def _moments(self, column: Column) -> Values:
        words = column.kinds == Kind.WORD
        if not words.any():
            return column.spread(column.numbers)
        try:
            moments = self._parse_dates(column)
        except AmbiguousDate as error:
            place = error.args[0]
            raise self.reading.error(
                f"in {quoted(column.texts[place])}, under `{column.name}`, the day or the month may come "
                f"first. Set {self.reading.key('read.day_first')} to `true` or `false`.",
                column.lines[place],
            ) from None
        unread = np.isnat(moments) & (column.kinds != Kind.NO_NUMBER)
        if unread.any():
            place = int(np.argmax(unread & words if (unread & words).any() else unread))
            raise self.reading.error(
                f"`{column.name}` must hold dates or numbers, but has {quoted(column.texts[place])}. "
                f"Write dates as in `2024-01-31`, or list the value under {self.reading.key('missing')}.",
                column.lines[place],
            )
        return column.spread(moments)

    def _parse_dates(self, column: Column) -> NDArray[np.datetime64]:
        moments, day_first = parse_dates(column.texts, self.reading.options.day_first)
        if day_first is not None and not np.isnat(moments[column.kinds != Kind.NO_NUMBER]).any():
            self._guess(column, f"Dates in {{}} have the {'day' if day_first else 'month'} first.")
        return moments

    def _dates(self, column: Column) -> Values | None:
        if not all(is_date(text) or is_mark(text) for text in column.texts):
            return None
        try:
            moments = self._parse_dates(column)
        except AmbiguousDate:
            key = self.reading.key("read.day_first")
            self._guess(
                column, f"Dates in {{}} stay text, as the day or the month may come first; set {key}."
            )
            return None
        return None if np.isnat(moments[column.kinds != Kind.NO_NUMBER]).any() else column.spread(moments)

    def _amounts(self, column: Column) -> Values | None:
        """Numbers that all carry one unit. A percentage is a fraction, as a spreadsheet stores it."""
        units, bare = set(), []
        for text, kind in zip(column.texts, column.kinds, strict=True):
            match = WITH_UNIT.fullmatch(text)
            if match:
                units.add(match[2] + match[4].strip())
            if len(units) > 1 or (not match and kind != Kind.NO_NUMBER):
                return None
            bare.append(match[1] + match[3] if match else "")
        numbers, kinds = parse(pa.array(bare, pa.large_string()))
        seen = set(kinds)
        comma = Kind.COMMA in seen or self.reading.options.decimal == ","
        if Kind.WORD in seen or (comma and Kind.POINT in seen) or not any(units):
            return None
        grouped = kinds == (Kind.POINT_OR_THOUSANDS if comma else Kind.COMMA_OR_THOUSANDS)
        mark_is_known = comma or Kind.POINT in seen or self.reading.options.decimal or "$" in units
        if grouped.any() and not mark_is_known:
            return None
        numbers[grouped] = np.rint(numbers[grouped] * 1000)
        if units == {"%"}:
            self._guess(column, "Percentages in {} were read as fractions, so `50%` is 0.5.")
            return column.spread(np.array([_hundredth(number) for number in numbers.tolist()]))
        self._guess(column, f"Values in {{}} were read as numbers, without {quoted(units.pop())}.")
        return column.spread(numbers)


def _hundredth(number: float) -> float:
    """Move the decimal point, which division would do with a rounding error."""
    return number / 100 if "e" in repr(number) or "n" in repr(number) else float(f"{number!r}e-2")


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def _has_none(column: Column) -> bool:
    return any(text.lower() in ("none", "nil") for text in column.texts)


def _without_point_zero(texts: list[str]) -> list[str]:
    """Undo what pandas does to whole numbers in a column with gaps."""
    return [text[:-2] for text in texts] if all(re.fullmatch(r"-?\d+\.0", text) for text in texts) else texts


def _booleans(column: Column) -> list[str | None] | None:
    if not all(text.lower() in BOOLEANS or is_mark(text) for text in column.texts):
        return None
    values = [BOOLEANS.get(text.lower()) for text in column.texts]
    return values if any(values) else None


def _is_numeric(column: Column) -> bool:
    """Whether the words are faults in a column of numbers, rather than its codes or categories."""
    numbers, words = column.kinds >= Kind.WHOLE, column.kinds == Kind.WORD
    near = words & np.array([NEARLY_A_NUMBER.fullmatch(text) is not None for text in column.texts])
    if near.sum() <= FEW and not numbers.any():
        return False
    numbers, others = numbers | near, words & ~near
    fractions = column.kinds > Kind.WHOLE
    if fractions.sum() > FEW / 2 and column.counts[fractions].sum() > column.counts.sum() / 4:
        return True
    numbered, worded = column.counts[numbers].sum(), column.counts[others].sum()
    if numbered <= worded and numbers.sum() <= max(others.sum(), 2):
        return False
    if fractions.any():
        return True
    total = column.counts.sum()
    codes = others.sum() > 5 and worded > total / 10
    repeated = column.counts[words].min() >= max(2, total / 20)
    return not codes and not (repeated and numbers.sum() <= FEW and numbered >= 3 * numbers.sum())
