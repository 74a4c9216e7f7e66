"""Delimited text to rows of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Literal

from unfooled import limits
from unfooled.data.reading.marks import WORD_MARKS
from unfooled.data.reading.table import Reading, Row, Unsplit
from unfooled.errors import UserError
from unfooled.plan.encoding import USUAL, find_encoding

DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
SPELLED = {"\\t": "\t", "tab": "\t", "space": " "}
LONG_LINE = 400
ONE_COLUMN = "\x1f"
QUOTED_MARK = re.compile("|".join(f'"{mark}"' for mark in WORD_MARKS))
NOT_A_TABLE = re.compile(
    r"""\s*(<[?!]|<html|<table|\{\s*["\n]|\[\s*[\[{]|%PDF|version https://git-lfs)""", re.I
)


def decoded(stream: IO[bytes], reading: Reading) -> io.TextIOWrapper:
    asked = reading.options.encoding
    remedy = f"Save it as CSV in UTF-8, Excel or Parquet, or correct {reading.key('read.encoding')}."
    stream.seek(0)
    try:
        choices = [codecs.lookup(asked).name.removesuffix("-sig")] if asked else USUAL
    except (LookupError, ValueError):
        raise reading.error(f"`{asked}` is not an encoding. {remedy}") from None
    encoding = find_encoding(stream.read(), choices)
    if encoding is None:
        raise reading.error(f"this is not text in {f'`{asked}`' if asked else 'a usual encoding'}. {remedy}")
    if not asked and encoding != "utf_8_sig":
        reading.note(f"The text was decoded as `{encoding}`", "read.encoding")
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding)


def delimited_rows(text: IO[str], reading: Reading) -> Iterator[Row]:
    skipped = reading.options.skip_rows or 0
    lines = islice(text, min(skipped, limits.ROWS), None)
    sample = _sample(lines)
    start = "".join(line[:1000] for line in sample)
    if NOT_A_TABLE.match(start) or len(re.findall(r"[\0-\x08\x0e-\x19]", start)) > 4 + len(start) / 50:
        raise reading.error("this is not a table. Save it as CSV in UTF-8, Excel, Parquet or ARFF.")
    if asked := reading.options.delimiter:
        reading.delimiter = SPELLED.get(asked, asked)
        if len(reading.delimiter) != 1 or reading.delimiter in '"\r\n':
            raise reading.error(
                f"{reading.key('read.delimiter')} must be one character, such as `;`, or `tab`."
            )
    else:
        reading.delimiter = _guess_delimiter(sample, reading)
        if reading.delimiter not in (",", ONE_COLUMN):
            reading.notes.append(f"Cells are separated by {DELIMITERS[reading.delimiter]}.")
    reading.quoting = _quoting("".join(sample[1:]), reading.delimiter)
    return _split(chain(sample, lines), reading.delimiter, reading, skipped)


def _quoting(text: str, delimiter: str) -> Literal["words", "all"] | None:
    """Which cells the writer quotes, beyond those that need it."""
    start = rf"(?m)(?:^|{re.escape(delimiter)}) *"
    if not re.search(start + r'"[\w/.]+"(?!")', text):
        return None
    return "words" if re.search(start + r"-?\.?\d", re.sub('"[^"]*"', "_", text)) else "all"


def _sample(lines: Iterator[str]) -> list[str]:
    sample: list[str] = []
    size = filled = 0
    for line in lines:
        sample.append(line)
        size += len(line)
        filled += bool(line.strip()) and not line.startswith("#")
        if filled >= 100 or (filled >= 8 and size > 2**20):
            break
    return sample


def _split(source: Iterable[str], delimiter: str, reading: Reading, line: int = 0) -> Iterator[Row]:
    lines = iter(source)
    separator = None if delimiter == " " else delimiter
    for text in lines:
        line += 1
        if delimiter == " ":
            text = text.strip() + "\n"
        if '"' not in text:
            text = text.rstrip("\n")
            if separator and len(text) > LONG_LINE:
                yield Row(line, Unsplit(text, separator))
            else:
                yield Row(line, text.split(separator, limits.COLUMNS + 1))
            continue
        try:
            row, length = _quoted_row(text, lines, delimiter, line)
        except csv.Error:
            raise reading.error(
                'a cell opens with `"` and does not close, or is too long. Close the quote or remove it.',
                line,
            ) from None
        yield row
        line += length - 1


def _quoted_row(first: str, rest: Iterator[str], delimiter: str, line: int) -> tuple[Row, int]:
    """A row with quotes, and the number of lines that it takes."""
    taken = [_doubled_quotes(first, delimiter)]

    def lines() -> Iterator[str]:
        yield taken[0]
        for text in rest:
            taken.append(_doubled_quotes('"' + text, delimiter)[1:])
            yield taken[-1]

    # Only a cell that runs over lines can swallow other rows, so only there is quoting strict.
    strict = taken[0].count('"') % 2 == 1
    cells = next(csv.reader(lines(), delimiter=delimiter, skipinitialspace=True, strict=strict))
    emptied, marks = QUOTED_MARK.subn('""', "".join(taken))
    if not marks:
        return Row(line, cells), len(taken)
    others = next(csv.reader(io.StringIO(emptied), delimiter=delimiter, skipinitialspace=True))
    stated = [
        place for place, cell in enumerate(cells) if cell in WORD_MARKS and others[place : place + 1] == [""]
    ]
    return Row(line, cells, stated), len(taken)


def _doubled_quotes(text: str, delimiter: str) -> str:
    """Turn R's backslash before a quote into the usual two quotes, where only that makes the line sound."""
    if '\\"' not in text:
        return text
    mark = re.escape(delimiter)
    padding = "" if delimiter == " " else " *"
    cell = rf'(?> *"(?:[^"]|"")*+"{padding}|[^"{mark}]*)'
    for ending in ("", '"'):  # the last cell may run on into the next line
        for spelling in (text, text.replace('\\"', '""')):
            if re.fullmatch(rf"{cell}(?:{mark}{cell})*+", spelling.rstrip("\n") + ending):
                return spelling
    return text


def _guess_delimiter(sample: list[str], reading: Reading) -> str:
    """The delimiter that gives the most rows one width. Spaces, which any text holds, come last."""
    lines = [line for line in sample if line.strip() and not line.startswith("#")]
    if lines and not re.search(r"[,;\t|]", lines[0]) and _one_number_each(lines[1:]):
        return ONE_COLUMN
    shares = {delimiter: _regular_share(lines, delimiter, reading) for delimiter in DELIMITERS}
    spaces = shares.pop(" ")
    best = max(shares, key=shares.__getitem__)
    if shares[best] < 0.5 and spaces > max(0.7, shares[best]):
        return " "
    return best if shares[best] else ONE_COLUMN


def _one_number_each(lines: list[str]) -> bool:
    """Whether these are one column of fractions with decimal commas, rather than two of whole numbers."""
    return (
        all(re.fullmatch(r"-?\d+(,\d+)?\s*", line) for line in lines)
        and len(lines) > 1
        and any(re.match(r"-?0,\d\d|\d+\s*$", line) for line in lines)
    )


def _regular_share(lines: list[str], delimiter: str, reading: Reading) -> float:
    widths: Counter[int] = Counter()
    try:
        for row in _split(lines, delimiter, reading):
            widths[len(row.cells)] += 1
    except UserError:  # a quote stays open: the delimiter is wrong, or the sample ends inside a cell
        widths[1] += 1
    return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)
