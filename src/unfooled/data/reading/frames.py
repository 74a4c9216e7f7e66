"""Tables whose columns already have types: Parquet, and the frame that `prepare` returns."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from unfooled.data.reading.cells import BATCH, EXACT, Cells, Kind, among, cleaned, spelled
from unfooled.data.reading.marks import WORD_MARKS
from unfooled.data.reading.names import UNNAMED
from unfooled.data.reading.size import check_size
from unfooled.data.reading.table import NO_OPTIONS, NO_PLAN, Expected, Reading, Table
from unfooled.data.reading.tidy import tidy
from unfooled.errors import UserError
from unfooled.plan.table import ReadOptions


def tidy_frame(
    frame: pd.DataFrame, origin: str, expected: Expected = NO_PLAN, options: ReadOptions = NO_OPTIONS
) -> Table:
    """Clean a frame as a file would be. Its rows are numbered from 1."""
    return _tidy(frame, Reading(origin, options, expected, typed=True))


def read_parquet(stream: IO[bytes], reading: Reading) -> Table:
    frame = _load_parquet(stream, reading)
    pa.default_memory_pool().release_unused()
    return _tidy(frame, reading)


def _load_parquet(stream: IO[bytes], reading: Reading) -> pd.DataFrame:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(stream, pre_buffer=False)
        about = file.metadata
        size = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        check_size(reading, rows=about.num_rows, columns=about.num_columns, size=size)
        # Each column holds a buffer while it is read, so a wide table is read in parts.
        schema = file.schema_arrow
        parts = (schema.names[start : start + 2000] for start in range(0, len(schema), 2000))
        columns = [column for names in parts for column in file.read(names, use_threads=False).columns]
        table = pa.Table.from_arrays(columns, schema=schema)
        table.validate(full=True)
        wants_text = any(map(reading.expected.wants_text, table.column_names))
        exact = wants_text or any(map(_has_long_numbers, columns))
        return table.to_pandas(integer_object_nulls=exact, use_threads=False)
    except (UserError, MemoryError):
        raise
    except Exception as error:  # damaged metadata fails in pandas in many ways
        raise reading.error(f"the Parquet file is damaged or cut short ({error}). Save it again.") from None


def _has_long_numbers(column: pa.ChunkedArray) -> bool:
    """Whether pandas would round a column's whole numbers, to make room for its gaps."""
    if not pa.types.is_integer(column.type) or not column.null_count:
        return False
    return any(abs(end or 0) >= EXACT for end in pc.min_max(column).as_py().values())


def _tidy(frame: pd.DataFrame, reading: Reading) -> Table:
    check_size(reading, rows=len(frame), columns=frame.shape[1])
    if frame.empty:
        raise reading.error("the table has no rows or no columns.")
    frame, headings = _with_index(frame)
    expected = reading.expected
    # Numbers stay as they are stored, unless their spelling matters.
    stored = np.array([dtype.kind in "iuf" for dtype in frame.dtypes])
    stored &= [not (expected.wants_text(name) or UNNAMED.fullmatch(name)) for name in headings]
    numbers = np.empty(frame.shape)
    _copy_numbers(frame, np.flatnonzero(stored), numbers)
    whole = np.flatnonzero(stored & [dtype.kind in "iu" for dtype in frame.dtypes])
    stored[[place for place in whole if (np.abs(numbers[:, place]) >= EXACT).any()]] = False
    kinds = np.where(np.isnan(numbers), np.uint8(Kind.MISSING), np.uint8(Kind.WHOLE))
    others = np.flatnonzero(~stored)
    batches = []
    if len(others):
        columns = [_text(frame.iloc[:, place], headings[place], reading) for place in map(int, others)]
        parsed = Cells.of(_row_major(columns), len(others), expected.missing)
        numbers[:, others] = parsed.numbers
        kinds[:, others] = parsed.kinds
        batches = parsed.batches
        for place, text in zip(others, columns, strict=True):
            kinds[among(text, WORD_MARKS), place] = Kind.STATED
    rows = np.arange(len(frame))
    return tidy(headings, Cells(batches, numbers, kinds, rows + 1, rows, others), reading)


def _heading(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return "_".join(filter(None, (cleaned(spelled(part)) for part in parts if part is not None)))


def _with_index(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Make columns of the index, unless it only numbers the rows or repeats a column."""
    headings = [_heading(label) for label in frame.columns]
    levels = []
    for level in map(frame.index.get_level_values, range(frame.index.nlevels)):
        redundant = level.dtype.kind in "iu" if level.name is None else _heading(level.name) in headings
        if not redundant:
            levels.append(level)
    if not levels:
        return frame, headings
    parts = [pd.DataFrame(dict(enumerate(levels))), frame.reset_index(drop=True)]
    return pd.concat(parts, axis=1, ignore_index=True), [_heading(level.name) for level in levels] + headings


def _copy_numbers(frame: pd.DataFrame, places: NDArray[np.intp], numbers: NDArray[np.float64]) -> None:
    single = np.array([str(dtype).lower() in ("float32", "float[pyarrow]") for dtype in frame.dtypes])
    for block in np.array_split(places, 1 + len(places) * len(frame) // (8 * BATCH)):
        numbers[:, block] = frame.iloc[:, block].to_numpy(dtype=np.float64, na_value=np.nan)
        if len(narrow := block[single[block]]):
            # A text file would hold 0.1, which is not what the float32 nearest to it widens to.
            digits = pa.array(numbers[:, narrow].astype(np.float32).ravel()).cast(pa.large_string())
            numbers[:, narrow] = digits.cast(pa.float64()).to_numpy().reshape(len(frame), -1)


def _text(column: pd.Series, name: str, reading: Reading) -> pa.Array:
    if isinstance(column.dtype, pd.StringDtype):
        return pa.table([column], [name])[0].cast(pa.large_string()).fill_null("").combine_chunks()
    values = column.to_numpy() if column.dtype == np.float32 else column.astype(object).to_numpy()
    texts = []
    for row, (value, absent) in enumerate(zip(values, column.isna().to_numpy(), strict=True), 1):
        if isinstance(value, list | tuple | dict | set | np.ndarray) and not reading.expected.ignores(name):
            raise reading.error(
                f"`{name}` holds several values in one cell. Give each a column of its own"
                f"{reading.or_list_under('exclude')}.",
                row,
            )
        texts.append("" if absent else spelled(value).encode(errors="replace"))
    return pa.array(texts, pa.large_string())


def _row_major(columns: list[pa.Array]) -> Iterator[pa.Array]:
    height, joined = len(columns[0]), pa.concat_arrays(columns)
    starts = np.arange(len(columns)) * height
    step = max(1, BATCH // len(columns))
    for first in range(0, height, step):
        yield joined.take((np.arange(first, min(first + step, height))[:, None] + starts).ravel())
