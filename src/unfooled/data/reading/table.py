"""What the reader is told, what it returns, and the state of one reading."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

import pandas as pd

from unfooled import limits
from unfooled.errors import UserError
from unfooled.plan.table import ReadOptions
from unfooled.records.base import Check


def _never(name: str) -> bool:
    return False


@dataclass(frozen=True)
class Expected:
    """What the plan says of the columns. Names that the table lacks are ignored."""

    missing: Sequence[str] = ()
    """More missing marks. A number matches however it is spelled, but never an identifier."""
    identifiers: Collection[str] = ()
    """Always text, so that `007` is not `07`."""
    labels: Collection[str] = ()
    """Numbers if all are; else text, with spellings that differ only in case merged."""
    dates: Collection[str] = ()
    """Must be dates or numbers."""
    categorical: Callable[[str], bool] = _never
    """Text as spelled, even where it looks like numbers."""
    unused: Callable[[str], bool] = _never
    """Never a cause for refusal or warning."""
    section: str = "data"
    """The section of the plan that remedies name."""

    @cached_property
    def named(self) -> frozenset[str]:
        return frozenset([*self.identifiers, *self.labels, *self.dates])

    def ignores(self, name: str) -> bool:
        return name not in self.named and self.unused(name)

    def wants_text(self, name: str) -> bool:
        return name not in self.dates and (name in self.identifiers or self.categorical(name))


@dataclass(frozen=True)
class Table:
    """A table as read, with what the reader guessed and noticed."""

    frame: pd.DataFrame
    """Columns of float64, `str` or naive datetime64, indexed by the line or sheet row in the file."""
    notes: list[str]
    """Each guess, in a sentence."""
    warnings: list[Check]
    row_names: str | None
    """The column that holds R's row names or a saved pandas index."""


class Unsplit(Sequence[str]):
    """The cells of a long line without quotes. Arrow splits many such lines far faster than Python can."""

    def __init__(self, text: str, delimiter: str) -> None:
        self.text = text
        self.delimiter = delimiter
        self._count = text.count(delimiter) + 1
        self._first = text[: text.find(delimiter)] if self._count > 1 else text

    @cached_property
    def _cells(self) -> list[str]:
        return self.text.split(self.delimiter, limits.COLUMNS + 1)

    def __len__(self) -> int:
        return min(self._count, limits.COLUMNS + 2)

    def __getitem__(self, place: Any) -> Any:
        return self._first if place == 0 else self._cells[place]

    def __iter__(self) -> Iterator[str]:
        yield self._first
        yield from self._cells[1:]


class Row(NamedTuple):
    """One record's cells as text, with the line or sheet row on which it starts."""

    line: int
    cells: Sequence[str]
    stated: Sequence[int] = ()
    """The places of marks such as `NA` that were written as text: in quotes, or as a declared level."""


NO_OPTIONS = ReadOptions()
NO_PLAN = Expected()


@dataclass
class Reading:
    """One table being read: the settings, and the guesses so far."""

    origin: str
    options: ReadOptions
    expected: Expected
    typed: bool = False
    """Whether the source stores numbers as numbers. It then has rows rather than lines."""
    delimiter: str | None = None
    quoting: Literal["words", "all", "declared"] | None = None
    """How the source sets text apart from marks, if it does. Quotes around all cells say little."""
    notes: list[str] = field(default_factory=list)

    def key(self, name: str) -> str:
        return f"`{self.expected.section}.{name}`"

    def note(self, guess: str, key: str) -> None:
        self.notes.append(f"{guess}; {self.key(key)} overrides this.")

    def or_list_under(self, *keys: str) -> str:
        """The end of a remedy. Only `data` has keys that list columns."""
        if self.expected.section != "data":
            return ""
        return f", or list the column under {' or '.join(map(self.key, keys))}"

    def place(self, line: int) -> str:
        return f"{'row' if self.typed else 'line'} {line}"

    def error(self, message: str, line: int | None = None) -> UserError:
        where = "" if line is None else f", {self.place(line)}"
        return UserError(f"`{self.origin}`{where}: {message}")


def quoted(text: str) -> str:
    """A cell, short enough for a message."""
    flat = " ".join(text[:200].replace("`", "'").split())
    return f"`{flat if len(flat) <= 40 else flat[:37] + '...'}`"
