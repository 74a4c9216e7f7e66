"""An Excel sheet to rows of cells."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from unfooled.data.reading.cells import spelled
from unfooled.data.reading.size import CHUNK, MARGIN, check_size
from unfooled.data.reading.table import Reading, Row
from unfooled.errors import UserError, suggestion

ZIP = b"PK\x03\x04"
XLS = b"\xd0\xcf\x11\xe0"
FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)??r=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>/]*>""")
SPARSE_AREA = 20_000_000


def sheet_rows(stream: IO[bytes], reading: Reading) -> Iterator[Row]:
    with _refusing_damage(reading):
        if stream.read(4) == ZIP:
            _check_archive(stream, reading)
        stream.seek(0)
        # Older releases of calamine lack the argument that newer ones ask for.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            sheet = _choose_sheet(CalamineWorkbook.from_filelike(stream), reading)
        for line, values in enumerate(sheet.iter_rows() if sheet.height else [], 1):
            if line > (reading.options.skip_rows or 0):
                yield Row(line, [spelled(value) for value in values])


@contextmanager
def _refusing_damage(reading: Reading) -> Iterator[None]:
    try:
        yield
    except (UserError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in calamine's Rust is no `Exception`
        raise reading.error(
            f"the workbook is damaged or has a password ({error}). Save it again as `.xlsx` or CSV."
        ) from None


def _check_archive(stream: IO[bytes], reading: Reading) -> None:
    with zipfile.ZipFile(stream) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise reading.error(
                "this archive is not an `.xlsx` workbook. Unpack it, or save it as `.xlsx` or CSV."
            )
        check_size(reading, size=sum(member.file_size for member in archive.infolist()))
        for member in archive.infolist():
            if member.filename.endswith(".xml"):
                with archive.open(member) as part:
                    _check_extent(part, reading)


def _check_extent(part: IO[bytes], reading: Reading) -> None:
    """A sheet is loaded as a full rectangle, so one far cell can cost gigabytes."""
    height = width = filled = rows = cells = 0
    rest = b""
    while chunk := part.read(CHUNK):
        rows += chunk.count(b"<row")
        cells += chunk.count(b"</c>")
        text, _, rest = (rest[-1000:] + chunk).rpartition(b">")
        if found := FILLED_CELL.findall(text + b">"):
            letters, numbers = zip(*found, strict=True)
            filled += len(found)
            height = max(height, *map(int, set(numbers)))
            width = max(width, *map(_column_number, set(letters)))
        check_size(reading, rows=max(height, rows) - MARGIN, columns=width, cells=cells - MARGIN)
    if height * width > max(SPARSE_AREA, 100 * filled):
        raise reading.error(
            f"a sheet is nearly empty but reaches row {height:,} and column {width:,}. "
            "Delete the stray cells, or save the table as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters.upper())))


def _choose_sheet(book: CalamineWorkbook, reading: Reading) -> CalamineSheet:
    if asked := reading.options.sheet:
        if asked not in book.sheet_names:
            raise reading.error(f"there is no sheet `{asked}`. {suggestion(asked, book.sheet_names)}")
        return book.get_sheet_by_name(asked)
    names = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if not names:
        raise reading.error(f"no sheet is visible. Name one in {reading.key('read.sheet')}.")
    sheet = max(map(book.get_sheet_by_name, names), key=lambda sheet: _likeness_to_table(sheet, reading))
    if len(names) > 1:
        key = reading.key("read.sheet")
        reading.notes.append(f"Sheet `{sheet.name}` was read, of {len(names)}; {key} chooses another.")
    return sheet


def _likeness_to_table(sheet: CalamineSheet, reading: Reading) -> tuple[bool, int]:
    """Whether a sheet is a table, and the most names from the plan that one row of it holds."""
    if not sheet.height:
        return False, -1
    top = ({spelled(value).strip() for value in row} for row in islice(sheet.iter_rows(), 50))
    return min(sheet.height, sheet.width) > 1, max(len(row & reading.expected.named) for row in top)
