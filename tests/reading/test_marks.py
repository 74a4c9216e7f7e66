import csv

import pandas as pd
import pytest

from unfooled.data.reading import Expected, tidy_frame
from unfooled.errors import UserError
from unfooled.plan.table import ReadOptions

REGIONS = pd.DataFrame({"x": [1.5, 2.5, 3.5, 4.5], "y": ["EU", "NA", "APAC", "NA"]})


def labels(table):
    return table.frame["y"].fillna("gap").tolist()


@pytest.mark.parametrize("quoting", [csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", [",", " ", ";"])
def test_a_quoted_mark_is_a_value(read, quoting, delimiter):
    text = REGIONS.to_csv(index=False, quoting=quoting, sep=delimiter)
    assert labels(read(text, labels=["y"])) == labels(read(text)) == REGIONS["y"].tolist()
    assert labels(read(text, labels=["y"], missing=["NA"])) == ["EU", "gap", "APAC", "gap"]


def test_stored_text_is_a_value_and_a_null_is_a_gap(read):
    frame = REGIONS.assign(y=["Europe", "NA", None, "N/A"])
    for table in (read(frame.to_parquet(), labels=["y"]), tidy_frame(frame, "p", Expected(labels=["y"]))):
        assert labels(table) == ["Europe", "NA", "gap", "N/A"]


def test_r_quotes_the_value_and_leaves_the_gap_bare(read):
    text = '"","x","y"\n"1",NA,"EU"\n"2",2,"NA"\n"3",3,NA\n"4",4,"AS"\n'
    assert labels(read(text, labels=["y"])) == ["EU", "NA", "gap", "AS"]


@pytest.mark.parametrize(
    "text", ['"x","y"\n"1","yes"\n"2","NA"\n"3","no"\n', 'x,y\n"NA","yes"\n2,"NA"\n3,"no"\n']
)
def test_quotes_that_stand_around_gaps_too_show_nothing(read, text):
    assert labels(read(text, labels=["y"])) == ["yes", "gap", "no"]


@pytest.mark.parametrize("role", ["labels", "identifiers"])
def test_a_bare_na_among_codes_is_asked_about(read, role):
    text, plan = REGIONS.to_csv(index=False), {role: ["y"]}
    with pytest.raises(UserError, match=r"line 3: .*`not_missing: \[NA\]` under `data.read`.*`data.missing`"):
        read(text, **plan)
    assert labels(read(text, not_missing=["NA"], **plan)) == REGIONS["y"].tolist()
    assert labels(read(text, missing=["NA"], **plan)) == ["EU", "gap", "APAC", "gap"]


def test_a_bare_mark_among_other_words_is_a_gap_with_a_note(read):
    text = "x,y\nN/A,Europe\n2,N/A\n3,Asia\n"
    table = read(text, labels=["y"])
    assert labels(table) == ["Europe", "gap", "Asia"]
    assert "`not_missing: [N/A]`" in table.notes[0]
    kept = read(text, labels=["y"], not_missing=["N/A"])
    assert labels(kept) == ["Europe", "N/A", "Asia"]
    assert kept.frame["x"].isna().tolist() == [True, False, False]


def test_unused_switches_stay_out_of_a_frozen_plan():
    assert not {"not_missing", "ignore_weights"} & set(ReadOptions().model_dump())
    assert ReadOptions(not_missing="NA").model_dump()["not_missing"] == ["NA"]
