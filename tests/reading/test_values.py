import numpy as np
import pandas as pd
import pytest

from unfooled.data.reading import parse_moment
from unfooled.errors import UserError
from unfooled.plan.table import ReadOptions

MEASURES = [f"{value}.5" for value in range(20)]
is_x = "x".__eq__


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1e3", "+2", ".5", "-3."], [1000, 2, 0.5, -3]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1.234", "1.234,5"], [1234, 1234.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["4\xa0371,544", "2 841,120"], [4371.544, 2841.12]),
        (["1'234.5", "7"], [1234.5, 7]),
        (["8.2%", "57%"], [0.082, 0.57]),
        (["$1,200", "-$35"], [1200, -35]),
        (["1,5 kg", "12 kg"], [1.5, 12]),
        (["1", "NA", "", "?", "None", "-", "inf", "1e999", "#DIV/0!", "`"], [1] + [None] * 9),
    ],
)
def test_spellings_of_numbers(column, cells, numbers):
    assert column(cells, ";") == numbers


def test_a_comma_before_three_digits_needs_evidence(column, read):
    with pytest.raises(UserError, match=r"line 2.*`1,234`.*`data.read.decimal`"):
        column(["1,234", "17"])
    assert column(["1,234"], decimal=",") == [1.234]
    assert column(["1,234"], thousands=",") == [1234]
    assert read("x;z\n1,234;0,5\n").frame["x"].tolist() == [1.234]
    assert read('x,z\n"1,234",0.5\n').frame["x"].tolist() == [1234]
    assert read('x,z\n1.234,"1,2"\n').frame["x"].tolist() == [1.234]


def test_a_missing_number_matches_any_spelling_but_no_identifier(column):
    assert column(["-200", "-200,0", "-2e2", "3,5", "lost"], missing=["-200", "lost"]) == [None] * 3 + [
        3.5,
        None,
    ]
    assert column(["999", "1"], missing=["999"], identifiers=["x"]) == ["999", "1"]


@pytest.mark.parametrize(
    "cells",
    [
        [*MEASURES, "oops"],
        [*MEASURES, "1,5"],
        [*MEASURES, *["<0.1"] * 40],
        [*MEASURES, *["ND"] * 40],
        [*MEASURES, *(f"about {cell}" for cell in MEASURES)],
        ["0", "1"] * 10 + ["l"],
        ["0.81", "0.79", "0.80", "failed", "failed"],
    ],
)
def test_a_stray_word_among_numbers_is_refused(column, cells):
    with pytest.raises(
        UserError, match=r"line \d+: `x` holds numbers, but also `.*missing.*categorical.*exclude"
    ):
        column(cells)
    assert column(cells, categorical=is_x) == column(cells, unused=is_x) == cells


def test_a_run_tables_remedy_names_only_its_own_keys(column):
    with pytest.raises(UserError, match=r"line 22: .*`oops`.*`runs.missing`\.$"):
        column([*MEASURES, "oops"], section="runs")


@pytest.mark.parametrize(
    "cells",
    [
        [str(113800 + n) for n in range(30)] + [f"PC {17590 + n}" for n in range(10)],
        ["0", "1", "2", "3+"] * 5,
        ["red", "blue", "7", "green"],
        ["None", "mild", "severe"],
        ["+", "-"],
        ["AA", "Aa", "aa"],
        ["1.2.3", "1.10.0"],
    ],
)
def test_text_stays_as_it_is(column, cells):
    assert column(cells) == cells


def test_identifiers_and_categories_keep_their_spelling(column):
    assert column([" 007", "07", "7", "1e3"], identifiers=["x"]) == ["007", "07", "7", "1e3"]
    assert column(["250", "250.0"], categorical=is_x) == ["250", "250.0"]
    assert column(["7.0", "", "8.0"], identifiers=["x"]) == ["7", None, "8"]


def test_labels(column):
    assert column(["Yes", "yes ", "yes", "NO", "yes.", ""], labels=["x"]) == [*["yes"] * 3, "NO", "yes", None]
    assert column(["None", "mild", "null", "NaN"], labels=["x"]) == ["None", "mild", "null", None]
    assert column(["1", "0.0"], labels=["x"]) == [1, 0]
    assert column(["1", "2", "other"], labels=["x"]) == ["1", "2", "other"]
    assert column(["Aa", "aa"], labels=["x"], categorical=is_x) == ["Aa", "aa"]
    assert column([*MEASURES, "None"], labels=["x"])[-2:] == [19.5, None]


@pytest.mark.parametrize("cells", [["None", "1", "2"], [*MEASURES, "oops"]])
def test_labels_that_are_nearly_numbers_are_refused(column, cells):
    with pytest.raises(UserError, match=r"holds numbers, but also `(None|oops)`"):
        column(cells, labels=["x"])


def test_booleans(column):
    assert column(["TRUE", "false", "None", "WAHR"]) == ["True", "False", None, "True"]


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"],
)
@pytest.mark.parametrize("clock", ["", " %H:%M", " %I:%M:%S %p"])
def test_spellings_of_dates(column, spelling, clock):
    moments = pd.to_datetime(["2024-01-02 00:30", "2023-12-31 15:04"])
    cells = list(moments.strftime(spelling + clock))
    assert column(cells, dates=["x"]) == column(cells) == list(moments if clock else moments.normalize())


@pytest.mark.parametrize("case", [str.lower, str.upper])
@pytest.mark.parametrize("spelling", ["%d%b%Y", "%d%b%y"])
@pytest.mark.parametrize("clock", ["", ":%H:%M:%S", " %H:%M:%S.%f"])
def test_dates_from_stata_and_sas(column, case, spelling, clock):
    moments = pd.to_datetime(["2020-01-10 10:00", "2019-12-01 23:04"])
    cells = list(map(case, moments.strftime(spelling + clock)))
    assert column(cells, dates=["x"]) == column(cells) == list(moments if clock else moments.normalize())


def test_time_zones_become_utc(column):
    cells = ["2024-01-01T12:00:00Z", "2024-01-01 17:30:00+05:30", "2024-01-01T07:00:00.000-0500"]
    assert column([*cells, "2024-01-01 14:00:00+02"]) == [pd.Timestamp("2024-01-01 12:00")] * 4


def test_day_or_month_first_is_never_guessed(column):
    cells = ["01/01/2024", "01/02/2024"]
    with pytest.raises(UserError, match=r"line 3.*`01/02/2024`.*`data.read.day_first`"):
        column(cells, dates=["x"])
    assert column(cells) == cells
    assert column(cells, dates=["x"], day_first=True)[1] == pd.Timestamp("2024-02-01")
    assert column(cells, day_first=False)[1] == pd.Timestamp("2024-01-02")


@pytest.mark.parametrize(
    "cells", [["2024-01-31", "soon"], ["2024-02-30"], ["13/01/2024", "01/13/2024"], ["3", "a"]]
)
def test_a_time_column_must_be_readable(column, cells):
    with pytest.raises(UserError, match="must hold dates or numbers"):
        column(cells, dates=["x"])


def test_years_months_and_times_of_day(column):
    assert column(["2019", "2020"], dates=["x"]) == [2019, 2020]
    assert column(["2019-03", "Apr 2019"], dates=["x"]) == list(pd.to_datetime(["2019-03-01", "2019-04-01"]))
    assert column(["18.00.00", "7:05:00", "09:30"]) == ["18:00:00", "07:05:00", "09:30:00"]


def test_parse_moment():
    dates, years = pd.Series(pd.to_datetime(["2024-01-01"]), name="t"), pd.Series([2019.0], name="t")
    assert parse_moment("2024-02-01", dates, ReadOptions()) == pd.Timestamp("2024-02-01")
    assert parse_moment("01/02/2024", dates, ReadOptions(day_first=True)) == pd.Timestamp("2024-02-01")
    assert parse_moment("2019", years, ReadOptions()) == 2019
    for text, like, message in [
        ("01/02/2024", dates, "day_first"),
        ("2024", dates, "holds dates"),
        ("2024-02", dates, "holds dates"),
        ("2024-02-01", years, "holds numbers"),
        ("nan", years, "holds numbers"),
    ]:
        with pytest.raises(UserError, match=message):
            parse_moment(text, like, ReadOptions())


def test_one_finding_points_out_every_sentinel(read):
    text = "a,b,c\n" + "1.5,20,3\n2.5,-200,4\n-9999,-200,5\n3.5,31,6\n"
    (finding,) = read(text).warnings
    assert (finding.id, finding.gate, finding.status, finding.subject) == (
        "sentinel",
        "correctness",
        "warn",
        None,
    )
    assert "`missing: [-9999, -200]`" in finding.remedy
    assert read(text, unused="a".__eq__).warnings[0].subject == "b"
    assert read(text, missing=["-9999", "-200"]).warnings == []


def test_ordinary_numbers_raise_no_sentinel(read):
    random = np.random.default_rng(0)
    draws = [
        random.integers(0, 100, (60, 300)),
        random.integers(-9, 10, (60, 300)),
        random.normal(0, 90, (60, 300)).round(),
        random.lognormal(3, 2, (60, 300)).round(),
        random.poisson(0.2, (60, 300)) * random.integers(1, 1000, (60, 300)),
    ]
    assert read(pd.DataFrame(np.hstack(draws)).add_prefix("x").to_csv(index=False)).warnings == []
