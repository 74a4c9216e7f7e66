"""Weka's ARFF, dense or sparse, to a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO

from unfooled.data.reading.cells import MISSING, is_number
from unfooled.data.reading.header import Header
from unfooled.data.reading.layout import table_under
from unfooled.data.reading.size import check_size
from unfooled.data.reading.table import Reading, Row, Table, quoted
from unfooled.plan.table import ReadOptions

QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
# A quote opens a value only at its start, so that a bare `O'Neil` stays whole.
OPENED = rf"(?<![^\s,{{])(?:{QUOTED})"
BEFORE_COMMENT = re.compile(rf"(?:{OPENED}|[^%])*+")
ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(\S.*)", re.I)
UP_TO_COMMA = re.compile(rf"(?:^|,)((?:{OPENED}|[^,])*+)")
UP_TO_SPACE = re.compile(rf"{QUOTED}|[^\s,]+")
WEIGHT = re.compile(r"(?<=[\s,}])\{\s*([-+.\deE]+)\s*\}$")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True)
class Attribute:
    """A column as the file declares it."""

    name: str
    levels: list[str]
    """A nominal attribute's values."""
    zero: str | None
    """What a sparse row means by leaving the attribute out. A string or a date has no such value."""


def _statements(text: IO[str]) -> Iterator[tuple[int, str]]:
    for line, content in enumerate(text, 1):
        if "%" in content:
            content = BEFORE_COMMENT.findall(content)[0]
        if statement := content.strip():
            yield line, statement


def is_arff(text: IO[str]) -> bool:
    return next(_statements(text), (0, ""))[1].lower().startswith("@relation")


def read_arff(text: IO[str], reading: Reading) -> Table:
    statements = _statements(text)
    attributes: list[Attribute] = []
    for line, statement in statements:
        if statement.lower().startswith("@data"):
            break
        if statement.lower().startswith("@attribute"):
            attributes.append(_attribute(statement, line, reading))
            check_size(reading, columns=len(attributes))
    if not attributes:
        raise reading.error("this ARFF file has no `@attribute` lines. Save it again.")
    plan, asked = reading.expected, reading.options
    worded = {each.name for each in attributes if not all(map(is_number, each.levels))} - plan.named
    reading.expected = replace(plan, categorical=lambda name: name in worded or plan.categorical(name))
    reading.options = ReadOptions(
        skip_footer=0, decimal=".", day_first=asked.day_first, not_missing=asked.not_missing
    )
    reading.quoting = "declared"
    rows = (
        _row(_without_weight(statement, line, asked, reading), line, attributes, reading)
        for line, statement in statements
    )
    return table_under(Header([each.name for each in attributes]), rows, reading)


def _attribute(statement: str, line: int, reading: Reading) -> Attribute:
    match = ATTRIBUTE.fullmatch(statement)
    if not match or match[2].startswith("{") != ("}" in match[2]):
        raise reading.error("write this as `@attribute NAME TYPE`, with quotes around any `%`.", line)
    name, kind = _value(match[1]).strip(), match[2].lower()
    if kind.startswith("relational"):
        raise reading.error(f"{quoted(name)} holds a table in each cell. Save the data as flat CSV.", line)
    if kind.startswith("{"):
        levels = _tokens(match[2][1:].rpartition("}")[0])
        return Attribute(name, [_value(level) for level in levels], levels[0])
    return Attribute(name, [], None if kind.startswith(("string", "date")) else "0")


def _tokens(statement: str) -> list[str]:
    """Values as written. Commas separate them, or else spaces and tabs."""
    tokens = UP_TO_COMMA.findall(statement) if re.search("['\"]", statement) else statement.split(",")
    return tokens if len(tokens) > 1 else UP_TO_SPACE.findall(statement) or [""]


def _value(token: str) -> str:
    token = token.strip()
    if not token.startswith(("'", '"')) or not re.fullmatch(QUOTED, token):
        return token
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), token[1:-1])


def _without_weight(statement: str, line: int, asked: ReadOptions, reading: Reading) -> str:
    weight = WEIGHT.search(statement) if statement.endswith("}") else None
    if weight is None:
        return statement
    if not asked.ignore_weights and not re.fullmatch(r"1(\.0*)?", weight[1]):
        raise reading.error(
            f"this row has the weight {quoted(weight[1])}, but an audit counts every row once. "
            f"To read the rows without their weights, set {reading.key('read.ignore_weights')} to `true`.",
            line,
        )
    return statement[: weight.start()].rstrip().removesuffix(",").rstrip()


def _row(statement: str, line: int, attributes: list[Attribute], reading: Reading) -> Row:
    tokens = _filled_in(statement, line, attributes, reading) if statement[:1] == "{" else _tokens(statement)
    if len(tokens) < len(attributes) or "".join(tokens[len(attributes) :]).strip():
        raise reading.error(
            f"{len(attributes):,} attributes are declared, but this row has {len(tokens):,} values. "
            "Mend the row, and put quotes around any value with a comma or `%`.",
            line,
        )
    cells = [_value(token) for token in tokens[: len(attributes)]]
    stated = [
        place
        for place, cell in enumerate(cells)
        if cell in MISSING
        and tokens[place].strip() != "?"
        and (cell in attributes[place].levels or attributes[place].zero is None)
    ]
    return Row(line, cells, stated)


def _filled_in(statement: str, line: int, attributes: list[Attribute], reading: Reading) -> list[str]:
    """A sparse row, such as `{1 X, 3 Y}`, with the values that it leaves out."""
    pairs = UP_TO_SPACE.findall(statement[1:-1])
    given = dict(zip(pairs[::2], pairs[1::2], strict=False))
    repeated_or_odd = 2 * len(given) != len(pairs)
    tokens = [given.pop(str(place), each.zero) for place, each in enumerate(attributes)]
    if given or repeated_or_odd or None in tokens or not statement.endswith("}"):
        raise reading.error(
            f"a sparse row is written as `{{0 X, 3 Y}}`, with each place once, below {len(attributes):,}, "
            "and with every string and date given. Mend the row, or save the table as CSV.",
            line,
        )
    return [str(token) for token in tokens]
