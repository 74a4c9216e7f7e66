import gzip

import pytest

from unfooled.errors import UserError

PLAIN = "id,dose,age,group\na,1.5,30,café\nb,2.25,41,tea\nc,-3,52,café\nd,0.5,29,tea\n"
VALUES = {
    "id": list("abcd"),
    "dose": [1.5, 2.25, -3, 0.5],
    "age": [30, 41, 52, 29],
    "group": ["café", "tea"] * 2,
}
HEAD, BODY = PLAIN.split("\n", 1)
SAVED = {
    "semicolons and decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "aligned with spaces": PLAIN.replace(",", "   "),
    "stray spaces": PLAIN.replace(",", " , "),
    "padded with NUL": PLAIN.replace("age", "age\0 ").replace("tea", "tea\0"),
    "quoted": "".join('"' + line.replace(",", '", "') + '"\n' for line in PLAIN.splitlines()),
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "doubled line ends": PLAIN.replace("\n", "\r\r\n"),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "Windows-1252": PLAIN.encode("cp1252"),
    "UTF-16": PLAIN.replace(",", "\t").encode("utf-16"),
    "decomposed accents": PLAIN.replace("é", "e\u0301"),
    "typographic minus": PLAIN.replace("-", "\u2212"),
    "gzip": gzip.compress(PLAIN.encode()),
    "title": "Trial 7, final,,\n,,,\n" + PLAIN,
    "comments": "# Exported: 2024-01-31\n# a, b, c, d\n" + PLAIN,
    "separator hint": "sep=;\n" + PLAIN.replace(",", ";"),
    "grouped headings": "Details,Values,,\n" + PLAIN,
    "units": f"{HEAD}\n,mg,years,\n{BODY}",
    "dashes for units": f"{HEAD}\n,-,-,\n{BODY}",
    "empty rows and columns": PLAIN.replace("\n", ",,\n,,,,,\n"),
    "delimiter after the data only": HEAD + "\n" + BODY.replace("\n", ",\n"),
    "repeated header": PLAIN.replace("\nc,", f"\n{HEAD}\nc,"),
    "descriptions": f"{HEAD}\nWho it was,What was given,1 for each year,The arm\n{BODY}",
    "descriptions and types": f"{HEAD}\nWho,Amount given,Years lived,Arm\nkey,float,int,text\n{BODY}",
    "repeated header, padded": PLAIN.replace("\nc,", f"\n{HEAD}\nc,").replace(",age,", ", age ,"),
    "files joined, marks and units too": PLAIN.replace("\nb,", f"\n\ufeff{HEAD}\nb,").replace(
        "group\n", "group\n,mg,years,\n"
    ),
    "a title over each header": "North,,,\n" + PLAIN.replace("\nc,", f"\n,,,\nSouth,,,\n{HEAD}\nc,"),
    "summaries": PLAIN + "Total,1.25,152,\nMean,0.31,38,\n",
    "footnotes": PLAIN + "\nCollected in spring\nSource: the ward, by post\n",
    "code fence": f"```csv\n{PLAIN}```\n",
}


@pytest.mark.parametrize("labels", [[], ["group"]])
@pytest.mark.parametrize("form", SAVED)
def test_ways_of_saving_give_one_frame(read, form, labels):
    assert read(SAVED[form], labels=labels).frame.to_dict("list") == VALUES


@pytest.mark.parametrize("text", ["\u22121", "5 µg", "±", "é", "€", "日本", "Ж", "\u2019", "°"])
def test_valid_utf8_is_never_taken_for_windows_text(read, text):
    assert read("k,x\n" + f"a{text},1.5\n" * 30).frame["k"].iloc[0] == f"a{text}"


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "shift_jis", "utf-16-le", "utf-8-sig"])
def test_a_named_encoding_is_used(read, encoding):
    assert read("k,x\nщи,1\n".encode(encoding), encoding=encoding).frame["k"].tolist() == ["щи"]


def test_each_guess_is_noted_and_a_plain_file_has_none(read):
    saved = "Trial\n" + SAVED["semicolons and decimal commas"] + "Total;1,25;152;\n"
    notes = " ".join(read(saved.encode("cp1252")).notes)
    for word in ("cp1252", "semicolons", "read.skip_rows", "read.decimal", "read.skip_footer"):
        assert word in notes
    assert read(PLAIN).notes == []


def test_the_index_counts_lines_of_the_file(read):
    assert read('Title\n\nk,x\n"two\nlines",1\n\nb,2\n').frame.index.tolist() == [4, 7]


def test_options_override_the_layout(read):
    table = read("p:q\nk:x\na:1\nb:2\nc:3\n", delimiter=":", skip_rows=1, skip_footer=1)
    assert table.frame.to_dict("list") == {"k": ["a", "b"], "x": [1, 2]}
    assert read("5,9\n1,2\n3,4\n", header=True).frame.columns.tolist() == ["5", "9"]
    assert read("a,b\nc,d\n", header=False).frame["column_1"].tolist() == ["a", "c"]


def test_no_header_loses_no_row(read):
    assert read(BODY).frame["column_2"].tolist() == VALUES["dose"]
    assert len(read("x,s,e\nb,y,p\nx,y,e\n", labels=["column_3"]).frame) == 3


@pytest.mark.parametrize(
    ("header", "labels"),
    [("0,1,2,y", []), ("2019,2020,2021,y", []), ("7,3,12,y", ["y"]), ("7,3,12,5", ["5"])],
)
def test_names_made_of_digits(read, header, labels):
    table = read(header + "\n.5,1,4,a\n.7,2,2,b\n.1,3,9,a\n", labels=labels)
    assert table.frame.columns.tolist() == header.split(",")


def test_a_heading_over_categories_shows_a_header_of_numbers(read):
    assert read("7,3,call\n" + "1,2,A\n4,5,P\n" * 15).frame.columns.tolist() == ["7", "3", "call"]


def test_the_plans_names_find_the_header_but_a_value_does_not(read):
    assert read("a,b,c,d\n" + PLAIN, labels=["group"]).frame.to_dict("list") == VALUES
    assert len(read("Cancer,k\ncancer,p\nnormal,q\n", labels=["cancer"]).frame) == 2


@pytest.mark.parametrize("header", ['"","x","y"', "Unnamed: 0,x,y", '"x","y"'])
def test_row_names(read, header):
    table = read(header + "\n1,5,a\n2,6,b\n3,7,a\n")
    assert table.row_names == "row_names"
    assert table.frame.to_dict("list") == {"row_names": list("123"), "x": [5, 6, 7], "y": list("aba")}


def test_an_index_saved_twice_is_no_feature(read):
    assert read(",Unnamed: 0,x,y\n0,0,5,a\n1,1,6,b\n").frame.columns.tolist() == ["row_names", "x", "y"]


@pytest.mark.parametrize("labels", [[], ["group"]])
def test_data_above_the_header(read, labels):
    table = read("z,9.5,70,tea\n" + PLAIN, labels=labels)
    assert table.frame.to_dict("list") == VALUES
    assert "A row of data, on line 1, lies above the header on line 2" in table.notes[0]
    with pytest.raises(UserError, match=r"line 5: .*4 rows of data lie above.*skip_rows` to 4"):
        read(BODY + PLAIN, labels=labels)
    assert read(BODY + PLAIN, labels=labels, skip_rows=4).frame.to_dict("list") == VALUES


@pytest.mark.parametrize("row", ["ID,DOSE,AGE,GROUP", ",Second batch,,", "id,age,dose,group"])
def test_a_row_of_words_among_the_data_is_named_as_a_row(read, row):
    with pytest.raises(UserError, match=r"line 4: this row is not data.*Delete the row"):
        read(PLAIN.replace("\nc,", f"\n{row}\nc,"))


def test_a_row_that_only_resembles_the_units_is_kept(read):
    assert len(read("x,z\n-,-\n1,2\n-,-\n3,4\n5,6\n7,8\n").frame) == 5


def test_a_failed_first_run_is_no_description(read):
    with pytest.raises(UserError, match="line 2"):
        read("model,auc,loss\nm,failed,timed out\n" + "m,.8,.3\n" * 5)


@pytest.mark.parametrize("delimiter", [",", " ", "\t"])
@pytest.mark.parametrize("escape", ['\\"', '""'])
def test_quotes_inside_cells(read, delimiter, escape):
    cells = ['say "hi", then', '5"', '"', 'a", b', 'two "x"\nand "y" lines', "plain"]
    rows = [f'"{cell.replace(chr(34), escape)}"{delimiter}1{delimiter}"k"' for cell in cells]
    assert read("\n".join([delimiter.join("abc"), *rows])).frame["a"].tolist() == cells


def test_a_backslash_may_end_a_quoted_cell(read):
    assert read('a,b\n"C:\\runs\\","x"\n"D:\\",y\n').frame["a"].tolist() == ["C:\\runs\\", "D:\\"]


def test_one_column(read):
    assert read("score\n0,81\n0,79\n0,8\n").frame["score"].tolist() == [0.81, 0.79, 0.8]
    assert read("score\n0.81\n0.79\n").frame["score"].tolist() == [0.81, 0.79]


def test_repeated_names_are_refused_unless_unused(read):
    with pytest.raises(UserError, match="2 columns are called `x`"):
        read("x,x,y\n1,2,3\n")
    assert read("x,x,y\n1,2,3\n", unused="x".__eq__).frame.columns.tolist() == ["x", "y"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("pool,seed,auc\nmean,1,.8\nmax,1,.7\nmean,2,.6\nmax,2,.7\n", 4),
        ("name,sex,age\nAda,f,30\nBo,m,20\nMax,m,30\n", 3),
        ("run,seed,auc\nr1,1,.8\nr2,2,.7\nr3,,\n", 3),
        ("run,auc\nr1,.8\nr2,.7\nr3,.3\nmean,.6\nsd,.26\n", 3),
        ("seed,auc\n1,.8\n2,.7\nAverage,.75\n", 2),
    ],
)
def test_only_true_summaries_leave_the_foot(read, text, rows):
    assert len(read(text).frame) == rows


def test_a_last_row_that_may_be_either_is_refused(read):
    text = "model,auc\nforest,.81\nlinear,.77\nmean,.50\n"
    with pytest.raises(UserError, match=r"line 4.*`runs.read.skip_footer`"):
        read(text, section="runs")
    assert len(read(text, skip_footer=0).frame) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (HEAD, "no rows"),
        (PLAIN.replace("41", "41,9"), "line 3: the table has 4 columns, but this row has 5"),
        (PLAIN[:-8], "line 5: the table has 4 columns, but this row has 2"),
        (PLAIN.replace("tea", '"tea', 1), "line 3: a cell opens"),
        (PLAIN.replace("tea", '"tea'), "line 3: a cell opens"),
        (gzip.compress(PLAIN.encode())[:-12], "cut short"),
        ("<!DOCTYPE html>\n<p>a,b</p>\n", "not a table"),
        ("version https://git-lfs.github.com/spec/v1\nsize 3\n", "not a table"),
    ],
)
def test_broken_files_are_refused(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_a_missing_file_and_bad_options_are_refused(read, tmp_path):
    with pytest.raises(UserError, match="no such file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(UserError, match="not an encoding"):
        read(PLAIN, encoding="klingon")
    with pytest.raises(UserError, match="not text in `utf-8`"):
        read(PLAIN.encode("cp1252"), encoding="utf-8")
    with pytest.raises(UserError, match="one character"):
        read(PLAIN, delimiter="::")
