import gzip

import pytest

from unfooled.errors import UserError

HEAD = (
    "% by hand\n@RELATION r\n@attribute 'body mass' real % kg\n@attribute doors {2,4,more}\n"
    "@ATTRIBUTE y{'a, b',\"5% o'er\", NA} % the class, 'y'\n\n@data\n"
)
VALUES = {"body mass": [1.5, 0, 3], "doors": ["2", "more", "4"], "y": ["a, b", "5% o'er", "NA"]}
WRITTEN = {
    "plain": "1.5,2,'a, b'\n% skipped\n0, more, \"5% o'er\"\n3,4,NA\n",
    "escapes and mixed quotes": "1.5,\"2\",'a, b'\n0,'more','5\\% o\\'er'\n3,4,'NA'\n",
    "comments": "1.5,2,'a, b' % it's, first\n0,more,\"5% o'er\"%x\n3,4,NA % 1,2\n",
    "weights of one": "1.5,2,'a, b',{1}\n0,more,\"5% o'er\", {1.0} % c\n3,4,NA {1}\n",
    "tabs": "1.5\t2\t'a, b'\n0 more \"5% o'er\"\n3\t4\tNA\n",
    "sparse": '{0 1.5}\n{1 more, 2 "5% o\'er"}, {1}\n{0 3,1 4,2 NA}\n',
}


@pytest.mark.parametrize("form", WRITTEN)
def test_ways_of_writing_give_one_frame(read, form):
    text = HEAD + WRITTEN[form]
    for content in (text, gzip.compress(text.encode())):
        assert read(content, labels=["y"]).frame.to_dict("list") == VALUES


def test_only_a_bare_question_mark_is_a_gap_among_declared_values(read):
    frame = read("@relation r\n@attribute x real\n@attribute y {'?',NULL}\n@data\n?,'?'\n1,?\n2,NULL\n").frame
    assert frame.fillna({"x": -1, "y": "gap"}).to_numpy().tolist() == [[-1, "?"], [1, "gap"], [2, "NULL"]]


@pytest.mark.parametrize("form", ["plain", "sparse"])
def test_weights_are_dropped_only_when_asked(read, form):
    text = HEAD + WRITTEN[form].replace("\n", ", {5}\n", 1)
    with pytest.raises(UserError, match=r"line 8: .*weight `5`.*`data.read.ignore_weights`"):
        read(text)
    assert read(text, ignore_weights=True).frame.to_dict("list") == VALUES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "7,1,2,NA\n8,1,4,NA\n", "line 8: 3 attributes are declared, but this row has 4"),
        (HEAD + "1,2\n", "has 2 values"),
        *((HEAD + row, "line 8: a sparse row") for row in ("{3 1}", "{0 1, 0 2}", "{0}", "{0 12")),
        ("@relation r\n@attribute s string\n@data\n{}\n", "every string"),
        ("@relation r\n@attribute s {5%,9%}\n@data\n5%\n", "line 2: .*quotes around"),
        ("@relation r\n@attribute bag relational\n@data\n", "a table in each cell"),
    ],
)
def test_what_cannot_be_read_is_refused(read, text, message):
    with pytest.raises(UserError, match=message):
        read(text)
