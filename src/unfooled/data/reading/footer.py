"""Find the summary rows and footnotes under a table."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.data.reading.cells import Cells, Kind, cleaned, is_mark, is_number
from unfooled.data.reading.table import Reading, Row, quoted

ROWS_SEEN = 40
STATISTICS: dict[str, Callable[[NDArray[np.float64]], Any]] = {
    r"(grand |sub)?totals?|sum|summe|gesamt": np.sum,
    r"mean|average|avg|mittelwert|moyenne": np.mean,
    r"median|50%": np.median,
    r"min(imum)?": np.min,
    r"max(imum)?": np.max,
    r"standard deviation|s\.?d|std?\.? ?(dev)?": partial(np.std, ddof=1),
    r"var(iance)?": partial(np.var, ddof=1),
    r"standard error|sem?": lambda values: np.std(values, ddof=1) / np.sqrt(len(values)),
    r"count|n": len,
    r"range": np.ptp,
    r"25%": partial(np.quantile, q=0.25),
    r"75%": partial(np.quantile, q=0.75),
}
FOOTNOTE = re.compile(r"[#*\u2020]|```|(notes?|sources?)\b\s*:|\(\d+ rows?", re.I)


def footer_length(tail: Sequence[Row], cells: Cells, reading: Reading) -> int:
    """How many of the last rows are not data. `tail` holds their text."""
    if reading.options.skip_footer is not None:
        return min(reading.options.skip_footer, len(cells.lines))
    numeric = cells.numeric()
    block: list[list[str]] = []
    for row in reversed(list(tail)[1:]):
        texts = [cleaned(cell) for cell in row.cells]
        if not _statistic(texts) and not _is_footnote(texts, numeric, apart=True):
            break
        block.insert(0, texts)
    while block and not _starts_footer(block, cells, numeric, reading):
        del block[0]
    if block:
        start = reading.place(cells.lines[-len(block)])
        labels = ", ".join(quoted(next(filter(None, row), "")) for row in block[:6])
        guess = f"The foot of the table, from {start} on, was skipped as summaries or notes ({labels})"
        reading.note(guess, "read.skip_footer")
    return len(block)


def _words(row: list[str]) -> list[int]:
    return [
        column
        for column, cell in enumerate(row)
        if not is_mark(cell) and (not is_number(cell) or (column == 0 and cell in ("25%", "50%", "75%")))
    ]


def _statistic(row: list[str]) -> Callable[[NDArray[np.float64]], Any] | None:
    """The statistic that a row's only word names."""
    words = {row[column].rstrip(":.") for column in _words(row)}
    if len(words) != 1:
        return None
    label = words.pop()
    return next((function for name, function in STATISTICS.items() if re.fullmatch(name, label, re.I)), None)


def _is_footnote(row: list[str], numeric: NDArray[np.bool_], *, apart: bool) -> bool:
    filled = [column for column, cell in enumerate(row) if cell]
    if not filled or len(numeric) == 1 or any(map(is_number, row)):
        return False
    first = filled[0]
    if FOOTNOTE.match(row[first]) and (len(filled) == 1 or len(row) != len(numeric)):
        return True
    return len(filled) == 1 and not is_mark(row[first]) and (apart or (first == 0 and bool(numeric[0])))


def _starts_footer(
    block: list[list[str]], cells: Cells, numeric: NDArray[np.bool_], reading: Reading
) -> bool:
    """Whether the first row of a block is no data. A model may be called `mean`, or a patient `Max`."""
    row = block[0]
    above = len(cells.lines) - len(block)
    steps = np.diff(cells.lines)
    apart = bool(steps[above - 1] > np.median(steps))
    if _statistic(row) is None:
        return _is_footnote(row, numeric, apart=apart)
    column = _words(row)[0]
    if column >= len(numeric) or numeric[column]:
        return True
    body = cells.only(slice(above))
    if cells.text([column])[0].to_pylist().count(row[column]) > 1:
        return False
    complete = (body.kinds == Kind.WORD).all(axis=0)
    if apart or complete.sum() > len(_words(row)):
        return True
    if any(_adds_up(later, cells.numbers[above + place], body) for place, later in enumerate(block)):
        return True
    if len(row[column]) < 3:
        return False
    raise reading.error(
        f"{quoted(row[column])} may be a summary or a row of data. Set {reading.key('read.skip_footer')} "
        f"to {len(block)} to skip from here on, or to 0 to keep every row.",
        cells.lines[above],
    )


def _adds_up(row: list[str], stated: NDArray[np.float64], body: Cells) -> bool:
    """Whether most of a row's numbers are its statistic of the rows above, to the digits shown."""
    statistic = _statistic(row)
    agreed = []
    for column in np.flatnonzero(np.isfinite(stated))[:50]:
        values = body.numbers[np.isfinite(body.numbers[:, column]), column]
        if statistic is not None and len(values) > 1:
            digits = re.search(r"[.,](\d+)$", row[column])
            rounding = 0.51 * 10.0 ** -min(len(digits[1]) if digits else 0, 12)
            with np.errstate(all="ignore"):
                agreed.append(np.isclose(statistic(values), stated[column], rtol=1e-6, atol=rounding))
    return sum(agreed) > len(agreed) / 2
