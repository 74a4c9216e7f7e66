"""Refuse input past the limits before it is loaded."""

from typing import IO

import numpy as np

from unfooled import limits
from unfooled.data.reading.table import Reading

CHUNK = 2**20
LINE_BYTES = 2**25
BOMB_BYTES = 2**28
BOMB_RATIO = 500
MARGIN = 1_000
"""Lines that a file may spend on its title, header and foot."""


def check_size(reading: Reading, *, rows: int = 0, columns: int = 0, cells: int = 0, size: int = 0) -> None:
    for count, limit, unit in (
        (size, limits.TABLE_BYTES, "bytes when unpacked"),
        (rows, limits.ROWS, "rows"),
        (columns, limits.COLUMNS, "columns"),
        (max(cells, rows * columns), limits.CELLS, "cells"),
    ):
        if count > limit:
            raise reading.error(
                f"the table has more than {limit:,} {unit}, which is the limit. Save a smaller part of it."
            )


def check_text_size(stream: IO[bytes], packed: IO[bytes], reading: Reading) -> None:
    """Count bytes, line ends and likely delimiters in constant memory. `stream` unpacks `packed`."""
    marks = b"\n\r,;\t| "
    counts = np.zeros(len(marks), dtype=np.int64)
    size = unbroken = 0
    while chunk := stream.read(CHUNK):
        octets = np.frombuffer(chunk, dtype=np.uint8)
        found = [np.count_nonzero(octets == mark) for mark in marks]
        counts += found
        size += len(chunk)
        ends = [at for mark in b"\n\r" for at in (chunk.find(mark), chunk.rfind(mark)) if at >= 0]
        if unbroken + min(ends, default=len(chunk)) > LINE_BYTES:
            raise reading.error(
                f"a line is longer than {LINE_BYTES:,} bytes, which is the limit. Save the table as Parquet."
            )
        unbroken = len(chunk) - 1 - max(ends) if ends else unbroken + len(chunk)
        if size > max(BOMB_BYTES, BOMB_RATIO * packed.tell()):
            raise reading.error(f"the file unpacks to over {BOMB_RATIO} times its size. Unpack it first.")
        lines = int(counts[0] or counts[1])
        cells = int(counts[2:].max()) + lines
        header = cells // max(lines, 1)
        check_size(reading, rows=lines - MARGIN, cells=cells - header, size=size)
