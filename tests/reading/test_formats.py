import datetime
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from unfooled import limits
from unfooled.data.reading import Expected, tidy_frame
from unfooled.errors import UserError

ROLES = {"identifiers": ["id", "code"], "labels": ["y"], "dates": ["day"], "missing": ["-200"]}
FRAME = pd.DataFrame(
    {
        "id": [7, 8, 9],
        "code": ["007", "07", None],
        "day": pd.to_datetime(["2024-01-02", "2024-03-04 10:30", None], format="ISO8601"),
        "clock": [datetime.time(18), datetime.time(7, 5), datetime.time(0)],
        "x": [0.1234567890123, -200, 1.234],
        "flag": [True, False, True],
        "y": ["None", "Mild", "None"],
    }
)


def saved(frame, form):
    stream = io.BytesIO()
    getattr(frame, f"to_{form}")(stream, index=False)
    return stream.getvalue()


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("form", ["csv", "excel", "parquet"])
def test_every_format_gives_one_frame(read, form):
    frame = read(saved(FRAME, form), **ROLES).frame.reset_index(drop=True)
    expected = FRAME.assign(
        id=["7", "8", "9"],
        day=FRAME["day"].dt.as_unit("us"),
        clock=["18:00:00", "07:05:00", "00:00:00"],
        x=[0.1234567890123, np.nan, 1.234],
        flag=["True", "False", "True"],
    )
    pd.testing.assert_frame_equal(frame, expected, check_exact=True)
    prepared = tidy_frame(FRAME, "prepare", Expected(**ROLES)).frame
    pd.testing.assert_frame_equal(prepared.reset_index(drop=True), expected, check_exact=True)


def test_parquet_keeps_long_identifiers_and_short_floats(read):
    frame = pd.DataFrame({"id": pd.array([2**60 + 1, None]), "x": np.float32([0.1, np.inf]), "y": [1, 0]})
    frame = read(saved(frame, "parquet"), identifiers=["id"]).frame
    assert frame.iloc[0].tolist() == [str(2**60 + 1), 0.1, 1]
    assert frame.iloc[1].isna().tolist() == [True, True, False]


def test_the_sheet_with_the_table_is_found(read):
    book = workbook(
        notes={"A1": "Read me", "A2": "by post"},
        codes={"A1": "code", "B1": "meaning", "A2": 1, "B2": "ill"},
        trial={"B2": "Trial 7", "B4": "x", "C4": "y", "B5": 1.234, "C5": "2,5", "B6": 2, "C6": "3"},
    )
    table = read(book, labels=["y"])
    assert table.frame.to_dict("index") == {5: {"x": 1.234, "y": 2.5}, 6: {"x": 2, "y": 3}}
    assert "Sheet `trial`" in table.notes[0]
    assert read(book, sheet="codes").frame.columns.tolist() == ["code", "meaning"]
    with pytest.raises(UserError, match="Did you mean `trial`"):
        read(book, sheet="trail")


LONG = [7 * 10**18 + step for step in (0, 1, 1, 2)]


@pytest.mark.parametrize("labels", [[], ["user"]])
@pytest.mark.parametrize(
    ("form", "dtype"),
    [
        *(("csv", dtype) for dtype in ("Int64", "str")),
        *(("parquet", dtype) for dtype in ("Int64", "UInt64", "object", "category", "str")),
        *(("frame", dtype) for dtype in ("Int64", "int64[pyarrow]", "object", "category", "str")),
        ("excel", "str"),
    ],
)
def test_long_whole_numbers_never_merge(read, form, dtype, labels):
    frame = pd.DataFrame({"user": pd.Series([*LONG, None], dtype=object).astype(dtype), "x": range(5)})
    if form == "frame":
        table = tidy_frame(frame, "prepare", Expected(labels=labels))
    else:
        table = read(saved(frame, form), labels=labels)
    assert table.frame["user"].dropna().tolist() == list(map(str, LONG))
    assert table.frame["x"].tolist() == [0, 1, 2, 3, 4]


def test_plain_int64_columns_keep_their_digits_and_large_amounts_stay_numbers(read):
    frame = pd.DataFrame({"user": LONG, "below": np.negative(LONG), "mass": np.arange(1, 5) * 10**18})
    for form in ("csv", "parquet"):
        found = read(saved(frame, form)).frame
        assert found.astype({"user": int, "below": int}).to_dict("list") == frame.to_dict("list")
        assert found["mass"].dtype == float


def test_a_prepared_frames_index_and_names():
    frame = pd.DataFrame([[1, 2], [3, 4]], index=pd.Index(["a", "b"], name="id"))
    assert tidy_frame(frame, "p").frame.to_dict("list") == {"id": ["a", "b"], "0": [1, 3], "1": [2, 4]}
    assert tidy_frame(frame.rename_axis(None), "p").row_names == "row_names"
    assert tidy_frame(frame.set_axis([5, 3]), "p").frame.columns.tolist() == ["0", "1"]
    assert frame.to_numpy().tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame(), "no rows"),
        (pd.DataFrame({"x": [[1, 2]]}), "row 1: `x` holds several values"),
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), "2 columns are called `1`"),
        (pd.DataFrame({"x": [1.5, 2.5, "oops"]}), "row 3: `x` holds numbers, but also `oops`"),
    ],
)
def test_bad_prepared_frames_are_refused(frame, message):
    with pytest.raises(UserError, match=message):
        tidy_frame(frame, "prepare")


@pytest.mark.parametrize("form", ["csv", "excel", "parquet"])
@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [("ROWS", 2, "rows"), ("COLUMNS", 6, "columns"), ("CELLS", 20, "cells"), ("TABLE_BYTES", 99, "bytes")],
)
def test_limits(read, monkeypatch, form, limit, value, unit):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(UserError, match=f"more than {value} {unit}"):
        read(saved(FRAME, form))


@pytest.mark.parametrize(
    ("block", "repeats", "message"), [(b"1,2\n", 10, "2,000,000 rows"), (b"0000", 40, "line is longer")]
)
def test_gzip_bombs_are_refused_before_their_end(read, block, repeats, message):
    with pytest.raises(UserError, match=message):
        read(gzip.compress(block * 2**18) * repeats + b"never reached")


@pytest.mark.parametrize("before", [0, 2**19, 2**20 - 1])
def test_the_limit_on_a_line_is_exact(read, monkeypatch, before):
    monkeypatch.setattr("unfooled.data.reading.size.LINE_BYTES", 2**20 + 5)
    start = b"k" * before + b"k\n"
    assert len(read(start + b"x" * (2**20 + 5) + b"\ny\n", header=True).frame) == 2
    with pytest.raises(UserError, match="line is longer"):
        read(start + b"x" * (2**20 + 6) + b"\ny\n")


def test_too_many_cells_are_refused_before_parsing(read, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 100)
    text = b"a,b\n" + b"1,2\n" * 50
    assert read(text).frame.size == 100
    with pytest.raises(UserError, match="more than 100 cells"):
        read(text + b"\x81,\x81\n")


def test_a_gzip_bomb_of_long_lines_is_refused(read, monkeypatch):
    monkeypatch.setattr("unfooled.data.reading.size.BOMB_BYTES", 2**20)
    with pytest.raises(UserError, match="500 times its size"):
        read(gzip.compress(b"0" * 2**20 + b"\n") * 1000)


def test_workbook_bombs_are_refused(read, monkeypatch):
    with pytest.raises(UserError, match="reaches row 1,000,000 and column 100"):
        read(workbook(data={"A1": "x", "CV1000000": 1}))
    stream = io.BytesIO(saved(FRAME, "excel"))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2**21)
    monkeypatch.setattr(limits, "TABLE_BYTES", 2**20)
    with pytest.raises(UserError, match="bytes when unpacked"):
        read(stream.getvalue())


@pytest.mark.parametrize("form", ["excel", "parquet"])
def test_a_file_cut_short_is_refused(read, form):
    with pytest.raises(UserError, match="damaged"):
        read(saved(FRAME, form)[:-40])
