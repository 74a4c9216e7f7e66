"""Tell a file's format from its first bytes, and read it."""

import gzip
import zlib
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from unfooled.data.reading.arff import is_arff, read_arff
from unfooled.data.reading.delimited import decoded, delimited_rows
from unfooled.data.reading.frames import read_parquet
from unfooled.data.reading.layout import table_from_rows
from unfooled.data.reading.size import check_size, check_text_size
from unfooled.data.reading.table import NO_OPTIONS, NO_PLAN, Expected, Reading, Table
from unfooled.data.reading.workbook import XLS, ZIP, sheet_rows
from unfooled.plan.table import ReadOptions

GZIP = b"\x1f\x8b"
PARQUET = b"PAR1"


def read_table(path: Path, options: ReadOptions = NO_OPTIONS, expected: Expected = NO_PLAN) -> Table:
    """Read delimited text or ARFF (gzipped or not), Excel or Parquet, whatever the file is called."""
    reading = Reading(str(path), options, expected)
    try:
        if not path.is_file():
            raise reading.error("there is no such file.")
        check_size(reading, size=path.stat().st_size)
        with path.open("rb") as stream:
            start = stream.peek(4)[:4]
            reading.typed = start in (PARQUET, ZIP, XLS)
            if start == PARQUET:
                return read_parquet(stream, reading)
            if reading.typed:
                return table_from_rows(sheet_rows(stream, reading), reading)
            unpacked = cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if start.startswith(GZIP) else stream
            check_text_size(unpacked, stream, reading)
            return _read_text(unpacked, reading)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise reading.error(f"the file is damaged or cut short ({error}). Save it again.") from None
    except MemoryError:
        raise reading.error("the table does not fit in memory. Allow more, or save a smaller part.") from None
    except PermissionError:
        raise reading.error("the file may not be read. Close it in other programs, or allow it.") from None
    finally:
        pa.default_memory_pool().release_unused()  # or else it holds the text's room for the rest of the job


def _read_text(stream: IO[bytes], reading: Reading) -> Table:
    with decoded(stream, reading) as text:
        arff = is_arff(text)
        text.seek(0)
        return read_arff(text, reading) if arff else table_from_rows(delimited_rows(text, reading), reading)
