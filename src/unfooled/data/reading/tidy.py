"""A rectangle of cells to a typed frame. Every format ends here."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from unfooled.data.reading.cells import EXACT, Cells, Kind, cleaned, parse
from unfooled.data.reading.decimals import settle_decimals
from unfooled.data.reading.marks import settle_marks
from unfooled.data.reading.names import settle_names
from unfooled.data.reading.sentinels import find_sentinels
from unfooled.data.reading.size import check_size
from unfooled.data.reading.table import Reading, Table
from unfooled.data.reading.words import Values, WordReader, distinct
from unfooled.errors import listing

TEXT = pd.StringDtype("pyarrow", na_value=np.nan)
LONG_NUMBER = re.compile(r"\+?(-?\d+)([.,]0*)?")


def tidy(headings: list[str], cells: Cells, reading: Reading) -> Table:
    settle_marks(cells, headings, reading)
    filled = cells.kinds != Kind.MISSING
    rows, empty = filled.any(axis=1), ~filled.any(axis=0)
    if not rows.any():
        raise reading.error("the table has no rows with values.")
    if not rows.all():
        reading.notes.append(f"Rows with nothing but missing values were skipped: {np.sum(~rows):,}.")
        cells = cells.only(rows)
    names, row_names = settle_names(headings, empty, lambda place: _is_key(cells, place), reading)
    check_size(reading, rows=len(cells.lines), columns=len(names))
    if row_names and row_names not in reading.expected.named:
        reading.expected = replace(reading.expected, identifiers=[*reading.expected.identifiers, row_names])
    settle_decimals(cells, names, reading)
    _blank_missing_numbers(cells, names, reading)
    _keep_long_numbers_apart(cells, names, reading)
    others = _read_words(cells, names, reading)
    plain = [place for place, name in names.items() if name not in others]
    numbers = cells.numbers if len(plain) == len(headings) else cells.numbers[:, plain]
    plain_names = [names[place] for place in plain]
    marks = cells.count(Kind.NO_NUMBER)
    if marked := [names[place] for place in plain if marks[place]]:
        reading.notes.append(
            f"Marks such as `None`, `-` or `inf` were read as missing in {listing(marked, 3)}."
        )
    index = pd.Index(cells.lines)
    parts = [
        pd.DataFrame(numbers, index=index, columns=plain_names, copy=False),
        pd.DataFrame({name: _array(values) for name, values in others.items()}, index=index),
    ]
    frame = pd.concat(parts, axis=1)[list(names.values())] if others else parts[0]
    return Table(frame, reading.notes, find_sentinels(numbers, plain_names, reading), row_names)


def _is_key(cells: Cells, place: int) -> bool:
    """Whether a column names each row, with words or whole numbers."""
    kinds = cells.kinds[:, place]
    if not ((kinds == Kind.WORD).all() or (kinds == Kind.WHOLE).all()):
        return False
    return len(cells.text([place])[0].unique()) == len(kinds)


def _blank_missing_numbers(cells: Cells, names: dict[int, str], reading: Reading) -> None:
    cells.blank(np.isinf(cells.numbers), Kind.NO_NUMBER)
    marks, _ = parse(pa.array([cleaned(mark) for mark in reading.expected.missing], pa.large_string()))
    identifiers = [place for place, name in names.items() if name in reading.expected.identifiers]
    for mark in marks[~np.isnan(marks)]:
        hit = cells.numbers == mark
        hit[:, identifiers] = False
        cells.blank(hit, Kind.MISSING)


def _keep_long_numbers_apart(cells: Cells, names: dict[int, str], reading: Reading) -> None:
    """Make identifiers of whole numbers that differ only in digits that a float cannot hold."""
    expected = reading.expected
    largest = np.maximum(np.fmax.reduce(cells.numbers), -np.fmin.reduce(cells.numbers))
    places = [
        place
        for place in cells.spelled_out[largest[cells.spelled_out] >= EXACT].tolist()
        if place in names and names[place] not in expected.dates and not expected.wants_text(names[place])
    ]
    merging = []
    for place, text in zip(places, cells.text(places), strict=True):
        long = text.filter(np.abs(cells.numbers[:, place]) >= EXACT).unique().to_pylist()
        whole = {match[1] for match in map(LONG_NUMBER.fullmatch, long) if match}
        if len(set(map(float, whole))) < len(whole):
            merging.append(names[place])
    if merging:
        reading.expected = replace(expected, identifiers=[*expected.identifiers, *merging])
        reading.notes.append(
            f"Whole numbers in {listing(merging, 3)} were read as text, to keep all their digits."
        )


def _read_words(cells: Cells, names: dict[int, str], reading: Reading) -> dict[str, Values]:
    expected = reading.expected
    words, marks = cells.count(Kind.WORD), cells.count(Kind.NO_NUMBER)
    places = [
        place
        for place in cells.spelled_out.tolist()
        if (name := names.get(place)) is not None
        and (words[place] or expected.wants_text(name) or (name in expected.labels and marks[place]))
    ]
    if counted := [name for place, name in names.items() if name in expected.dates and not words[place]]:
        reading.notes.append(f"Time in {listing(counted)} is counted in plain numbers, not dates.")
    numbered = cells.numbered()
    several_columns = numbered.any(axis=0).sum() > 1
    reader = WordReader(reading, cells.lines[~numbered.any(axis=1) & several_columns])
    read = {
        names[place]: reader.read(distinct(names[place], text, cells, place))
        for place, text in zip(places, cells.text(places), strict=True)
    }
    reading.notes += reader.notes()
    return read


def _array(values: Values) -> object:
    return values if isinstance(values, np.ndarray) else TEXT.__from_arrow__(values)  # type: ignore[attr-defined]
