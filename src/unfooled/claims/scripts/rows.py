"""Some rows of a table's file, in its own format, so that a script reads them as it would read the whole."""

import gzip
from bisect import bisect_right
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from unfooled.data.reading.delimited import decoded
from unfooled.data.reading.formats import GZIP, PARQUET
from unfooled.data.reading.table import NO_PLAN, Reading
from unfooled.data.reading.workbook import XLS, ZIP, sheet_rows
from unfooled.plan.table import ReadOptions


def _text(source: Path, reading: Reading, keeps: Callable[[int], bool], out: Path, opener: Any) -> None:
    with opener(source, "rb") as stream, decoded(stream, reading) as text:
        # The reader names this codec for UTF-8 with or without a mark, and it would always write one.
        encoding = "utf-8" if text.encoding == "utf_8_sig" else text.encoding
        with opener(out, "wt", encoding=encoding) as written:
            written.writelines(line for number, line in enumerate(text, 1) if keeps(number))


def _sheet(source: Path, reading: Reading, keeps: Callable[[int], bool], out: Path) -> None:
    """The other sheets are left out."""
    with source.open("rb") as stream:
        rows = [row.cells for row in sheet_rows(stream, reading) if keeps(row.line)]
    with out.open("wb") as written:
        name, start = reading.options.sheet or "Sheet1", reading.options.skip_rows or 0
        pd.DataFrame(rows).to_excel(written, sheet_name=name, startrow=start, header=False, index=False)


def write_rows(source: Path, options: ReadOptions, starts: list[int], kept: set[int], out: Path) -> None:
    """`starts` are the lines on which the table's rows start. Whatever lies above the first is kept too."""

    def keeps(line: int) -> bool:
        return line < starts[0] or starts[bisect_right(starts, line) - 1] in kept

    reading = Reading(str(source), options, NO_PLAN)
    with source.open("rb") as stream:
        start = stream.read(4)
    if start == PARQUET:
        pd.read_parquet(source).iloc[[line - 1 for line in sorted(kept)]].to_parquet(out)
    elif start in (ZIP, XLS):
        _sheet(source, reading, keeps, out)
    else:
        _text(source, reading, keeps, out, gzip.open if start.startswith(GZIP) else open)
