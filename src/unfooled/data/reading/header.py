"""Find the header among the first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from unfooled.data.reading.cells import cleaned, is_mark, is_number
from unfooled.data.reading.table import Reading, Row, quoted

COLUMNS_SEEN = 300


@dataclass(frozen=True)
class Header:
    """The names of the columns, and the rows that come before the data."""

    names: list[str]
    titles: Sequence[Row] = ()
    """What was skipped above the names."""
    rows: Sequence[Row] = ()
    """The names as written, and the rows of units or descriptions under them."""


class _FirstRows:
    """The first rows, of which the later half shows what data looks like."""

    def __init__(self, rows: list[Row], reading: Reading) -> None:
        self.rows = [[cleaned(cell) for cell in row.cells[:COLUMNS_SEEN]] for row in rows]
        self.missing = reading.expected.missing
        later = self.rows[len(rows) // 2 :]
        filled = Counter(column for row in later for column in self.filled(row))
        numbers = Counter(column for row in later for column, cell in enumerate(row) if is_number(cell))
        self.used = {column for column, count in filled.items() if count > len(later) / 2} or set(filled)
        self.numeric = {column for column, count in numbers.items() if count > filled[column] / 2}

    def filled(self, row: list[str]) -> set[int]:
        return {column for column, cell in enumerate(row) if not is_mark(cell) and cell not in self.missing}

    def coverage(self, row: list[str]) -> float:
        """The share of the columns that a row fills. Row names have no heading, so they do not count."""
        columns = self.used - {min(self.used)} if len(self.used) > 1 else self.used
        return sum(column < len(row) and bool(row[column]) for column in columns) / max(len(columns), 1)

    def is_data(self, row: list[str]) -> bool:
        cells = [row[column] for column in self.filled(row) & self.numeric]
        return self.coverage(row) > 0.5 and sum(map(is_number, cells)) > len(cells) / 2

    def heads_categories(self, place: int) -> bool:
        """Whether each column of a few repeated words holds another word in this row."""
        row, below = self.rows[place], self.rows[place + 1 :]
        foreign = []
        for column in self.filled(row) - self.numeric:
            levels = {cell for later in below for cell in later[column : column + 1]}
            if 1 < len(levels) <= len(below) / 10:
                foreign.append(row[column] not in levels)
        return bool(foreign) and all(foreign)

    def is_units(self, row: list[str]) -> bool:
        filled = self.filled(row)
        worded = bool(self.numeric) and (bool(filled) or "-" in row)
        return worded and filled <= self.numeric and not any(re.match(r"\W*\d", cell) for cell in row)

    def is_description(self, place: int) -> bool:
        """Whether a row has words of its own over the numbers. `failed` in each cell is still data."""
        row = self.rows[place]
        below = [later for later in self.rows[place + 1 :] if later != row]
        filled = self.filled(row)
        words = [row[column] for column in filled & self.numeric]
        varied = len(set(words)) > 1 or (" " in "".join(words) and self.heads_categories(place))
        return (
            varied
            and len(words) > len(self.numeric) / 2
            and all(re.search(r"[^\W\d]", cell) and not is_number(cell) for cell in words)
            and any(re.match(r"\W*[^\W\d]", cell) for cell in words)
            and not any(later[column : column + 1] == [row[column]] for column in filled for later in below)
        )


def find_header(rows: list[Row], reading: Reading) -> Header:
    top = _FirstRows(rows, reading)
    options = reading.options
    start = 0 if options.skip_rows is not None else _table_start(rows, top, reading)
    if start:
        _note_titles(rows, start, top, reading)
    width = Counter(len(row.cells) for row in rows[start:]).most_common(1)[0][0]
    if not (_is_header(rows, start, top, reading) if options.header is None else options.header):
        guess = f"There is no header, so the columns are called `column_1` to `column_{width}`"
        reading.note(guess, "read.header")
        return Header([f"column_{place}" for place in range(1, width + 1)], rows[:start])
    names = [cleaned(cell) for cell in rows[start].cells]
    if _lacks_row_name_heading(names, rows[start + 1 :]):
        names.insert(0, "")
    body = start + 1
    while body + 1 < len(rows) and rows[body].cells != rows[start].cells:
        if not (top.is_description(body) or (body == start + 1 and top.is_units(top.rows[body]))):
            break
        reading.notes.append(
            f"The words on {reading.place(rows[body].line)} were skipped as units or descriptions."
        )
        body += 1
    return Header(names, rows[:start], rows[start:body])


def _note_titles(rows: list[Row], start: int, top: _FirstRows, reading: Reading) -> None:
    header, key = reading.place(rows[start].line), reading.key("read.skip_rows")
    data = [row for row, cells in zip(rows[:start], top.rows, strict=False) if top.is_data(cells)]
    if len(data) > 1:
        raise reading.error(
            f"this looks like the header, but {len(data)} rows of data lie above it. Move it to the top, "
            f"or set {key} to {rows[start].line - 1} to leave them out.",
            rows[start].line,
        )
    if data:
        reading.notes.append(
            f"A row of data, on {reading.place(data[0].line)}, lies above the header on {header} and was "
            "skipped. To use it, move it below the header."
        )
    if len(data) < start:
        title = quoted(" ".join(rows[0].cells))
        reading.note(f"What stands above {header} was skipped as a title, from {title} on", "read.skip_rows")


def _plan_names(rows: list[Row], place: int, reading: Reading) -> int:
    """How many of the plan's names head a column in this row, rather than recur in it as values."""
    named = {name.casefold() for name in reading.expected.named}
    return sum(
        not any(row.cells[column : column + 1] == [cell] for row in rows[place + 1 :])
        for column, cell in enumerate(rows[place].cells)
        if cell.strip().casefold() in named
    )


def _plan_has_no_header(reading: Reading) -> bool:
    return any(re.fullmatch(r"column_\d+", name) for name in reading.expected.named)


def _table_start(rows: list[Row], top: _FirstRows, reading: Reading) -> int:
    """The header's place, or else that of the first row of data."""
    coverage = [top.coverage(row) for row in top.rows]
    wide = [place for place, share in enumerate(coverage) if share > 0.5 or _is_short_header(rows, place)]
    if not wide:
        return 0
    data = next((place for place in wide if top.is_data(top.rows[place])), None)
    above = wide[:20] if data is None else [place for place in wide if place <= data]
    if reading.options.header is False:
        return wide[0] if data is None else data
    named = {place: _plan_names(rows, place, reading) for place in range(above[-1] + 1)}
    best = max(named, key=lambda place: (named[place], place in wide))
    if named[best] and (best in wide or len(top.filled(top.rows[best])) > 1):
        return best
    if data is None:
        return wide[0]
    if data == wide[0] and (late := _header_among_data(rows, data, top, reading)):
        return late
    headings = [place for place in above[:-1] if not top.is_units(top.rows[place])] or above[:-1]
    whole = [place for place in headings if not rows[place].cells[0].startswith("# ")] or headings
    return max(whole, key=lambda place: (coverage[place], len(rows[place].cells) > 1), default=data)


def _header_among_data(rows: list[Row], data: int, top: _FirstRows, reading: Reading) -> int | None:
    """A header that sorting or pasting has pushed below the first row of data."""
    if _plan_has_no_header(reading):
        return None
    for place in range(data + 1, len(rows) - 1):
        if top.coverage(top.rows[place]) < 1 or top.is_data(top.rows[place]):
            continue
        if _plan_names(rows, place, reading):
            return place
        if top.is_description(place) and not (reading.options.header or _is_header(rows, data, top, reading)):
            return place
    return None


def _is_short_header(rows: list[Row], place: int) -> bool:
    return place == 0 and _lacks_row_name_heading(list(rows[0].cells), rows[1:])


def _lacks_row_name_heading(names: list[str], body: list[Row]) -> bool:
    """R's `write.table` leaves the header one field short."""
    return (
        len(names) > 1
        and all(len(row.cells) == len(names) + 1 for row in body)
        and any(row.cells[-1].strip() for row in body)
        and len({row.cells[0] for row in body}) == len(body)
    )


def _is_header(rows: list[Row], start: int, top: _FirstRows, reading: Reading) -> bool:
    if _plan_names(rows, start, reading):
        return True
    if _plan_has_no_header(reading):
        return False
    row = top.rows[start]
    if not top.is_data(row) or any(not is_number(row[column]) for column in top.filled(row) & top.numeric):
        return True
    if top.heads_categories(start):
        return True
    # Names that count up evenly, such as years.
    counted = [int(cell) for cell in row if re.fullmatch("[0-9]{1,9}", cell)]
    steps = {after - before for before, after in pairwise(counted)}
    return len(counted) == sum(map(is_number, row)) > 2 and len(steps) == 1 and min(steps) > 0
