"""Rows of cells to a rectangle under a header."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from unfooled.data.reading.cells import BATCH, Cells, Kind, is_number
from unfooled.data.reading.footer import ROWS_SEEN, footer_length
from unfooled.data.reading.header import Header, find_header
from unfooled.data.reading.size import MARGIN, check_size
from unfooled.data.reading.table import Reading, Row, Table, Unsplit
from unfooled.data.reading.tidy import tidy
from unfooled.errors import UserError

PADDING = ' \t\0\xa0\ufeff"'
"""Joining files with `cat` leaves a byte-order mark before a quote, which then stays in the cell."""


def table_from_rows(source: Iterable[Row], reading: Reading) -> Table:
    rows = (row for row in source if any(cell.strip(" \t\0\x1a\xa0") for cell in row.cells))
    top = _first_rows(rows, reading)
    header = find_header(top, reading)
    return table_under(header, chain(top[len(header.titles) + len(header.rows) :], rows), reading)


def table_under(header: Header, rows: Iterable[Row], reading: Reading) -> Table:
    body = _Body(header.names, reading)
    batches = body.batches(_without_repeats(rows, header, reading))
    cells = Cells.of(batches, len(header.names), reading.expected.missing)
    np.put(cells.kinds, body.stated, Kind.STATED)
    if not body.lines:
        raise reading.error("the table has a header but no rows.")
    cells = replace(cells, lines=np.array(body.lines))
    kept = len(body.lines) - footer_length(body.tail, cells, reading)
    if kept and body.ragged and body.ragged[0].line <= body.lines[kept - 1]:
        raise body.ragged_error()
    return tidy(header.names, cells.only(slice(kept)), reading)


def _first_rows(rows: Iterator[Row], reading: Reading) -> list[Row]:
    top: list[Row] = []
    size = counted = 0
    for row in rows:
        check_size(reading, columns=len(row.cells))
        top.append(row._replace(cells=row.cells[:]))
        size += len(row.cells)
        counted += not row.cells[0].startswith("#")
        if counted >= 120 or len(top) >= MARGIN or (counted >= 20 and size > BATCH):
            break
    if not top:
        raise reading.error("the file is empty.")
    return top


def _without_repeats(rows: Iterable[Row], header: Header, reading: Reading) -> Iterator[Row]:
    """Leave out comments, and the header where it recurs. Under a title, each repeat may have one too."""
    repeats = [_bare(row) for row in header.rows]
    due = repeats[:1]
    skipped: list[Row] = []
    titles: list[Row] = []
    for row in rows:
        if any(row.cells[0].strip(PADDING) == repeat[0] and _bare(row) == repeat for repeat in due):
            skipped += [*titles, row]
            titles = []
            due = repeats  # units recur only right under the names
        elif len(row.cells) < len(header.names) and row.cells[0].startswith("# "):
            skipped.append(row)
        elif header.titles and len(titles) < ROWS_SEEN and _is_title(row, header):
            titles.append(row)
        else:
            yield from titles
            yield row
            titles = []
            due = repeats[:1]
    yield from titles
    if skipped:
        reading.notes.append(
            f"Comments, titles or repeats of the header were skipped: {len(skipped):,}, "
            f"the first on {reading.place(skipped[0].line)}."
        )


def _bare(row: Row) -> tuple[str, ...]:
    cells = [cell.strip(PADDING) for cell in row.cells]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return tuple(cells)


def _is_title(row: Row, header: Header) -> bool:
    return len(header.names) > 2 and not any(row.cells[1:]) and not is_number(row.cells[0])


def _joined(rows: list[Sequence[str]]) -> pa.Array:
    """The rows' cells, end to end."""
    parts = [pa.array([], pa.large_string())]
    for unsplit, run in groupby(rows, lambda cells: isinstance(cells, Unsplit)):
        if unsplit:
            lines = cast(list[Unsplit], list(run))
            texts = pa.array([line.text for line in lines], pa.large_string())
            parts.append(pc.split_pattern(texts, lines[0].delimiter).flatten())
        else:
            parts.append(pa.array(list(chain.from_iterable(run)), pa.large_string()))
    return parts[-1] if len(parts) <= 2 else pa.concat_arrays(parts)


class _Body:
    """The rows under a header, cut to its width. Ragged rows are held back, as they may be footnotes."""

    def __init__(self, names: list[str], reading: Reading) -> None:
        self.names = names
        self.reading = reading
        self.needed = max((place for place, name in enumerate(names, 1) if name), default=len(names))
        self.lines: list[int] = []
        self.stated: list[int] = []
        """Places in the rectangle, counted along its rows."""
        self.ragged: list[Row] = []
        self.tail: deque[Row] = deque(maxlen=ROWS_SEEN)

    def batches(self, rows: Iterable[Row]) -> Iterator[pa.Array]:
        width = len(self.names)
        batch: list[Sequence[str]] = []
        for row in rows:
            batch.append(row.cells if len(row.cells) == width else self._fitted(row))
            if row.stated:
                self.stated += [len(self.lines) * width + place for place in row.stated if place < width]
            self.lines.append(row.line)
            self.tail.append(row)
            if len(batch) * width >= BATCH:
                check_size(self.reading, rows=len(self.lines) - ROWS_SEEN, columns=width)
                yield _joined(batch)
                batch = []
        yield _joined(batch)

    def _fitted(self, row: Row) -> list[str]:
        width = len(self.names)
        if len(row.cells) < self.needed or "".join(row.cells[width:]).strip():
            self.ragged.append(row)
            if len(self.ragged) > ROWS_SEEN + (self.reading.options.skip_footer or 0):
                raise self.ragged_error()
        return [*row.cells[:width], *[""] * (width - len(row.cells))]

    def ragged_error(self) -> UserError:
        line, cells, _ = self.ragged[0]
        key = self.reading.key
        return self.reading.error(
            f"the table has {len(self.names):,} columns, but this row has {len(cells):,}. Mend the row, or "
            f"set {key('read.delimiter')}, {key('read.skip_rows')} or {key('read.skip_footer')}.",
            line,
        )
