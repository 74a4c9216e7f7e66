"""Settle each column's decimal mark, and with it what `1,234` and `1.234` mean."""

import numpy as np
from numpy.typing import NDArray

from unfooled.data.reading.cells import Cells, Kind
from unfooled.data.reading.table import Reading, quoted
from unfooled.errors import listing


def settle_decimals(cells: Cells, names: dict[int, str], reading: Reading) -> None:
    """Correct `cells` in place. A column's own numbers decide; failing that, those of the others."""
    points, commas = cells.count(Kind.POINT), cells.count(Kind.COMMA)
    doubtful_points = cells.count(Kind.POINT_OR_THOUSANDS) > 0
    doubtful_commas = cells.count(Kind.COMMA_OR_THOUSANDS) > 0
    any_comma = (commas > 0) | doubtful_commas
    may_be_comma = any_comma | (not reading.typed)
    numeric = cells.numeric()
    numeric &= [at in names and not reading.expected.wants_text(names[at]) for at in range(len(numeric))]

    asked = reading.options.decimal or {",": ".", ".": ","}.get(reading.options.thousands or "")
    if asked:
        comma = may_be_comma & (asked == ",")
    else:
        undecided = points + commas == 0
        seen_point, seen_comma = points[numeric].any(), commas[numeric].any()
        if seen_point == seen_comma:
            _refuse_doubtful_commas(cells, numeric & undecided & doubtful_commas, names, reading)
        follows = (seen_comma and not seen_point) & may_be_comma
        follows &= doubtful_commas | (reading.delimiter != ",")
        comma = np.where(undecided, follows, commas > points)
        for columns, guess in (
            (comma & any_comma, "A comma marks decimals"),
            (comma & doubtful_points, "A point marks thousands"),
            (~comma & doubtful_commas, "A comma marks thousands"),
        ):
            if found := [names[at] for at in np.flatnonzero(columns & numeric).tolist()]:
                reading.note(f"{guess} in {listing(found, 3)}", "read.decimal")
    _regroup(cells, comma & ((points > 0) | doubtful_points), Kind.POINT_OR_THOUSANDS, Kind.POINT)
    _regroup(cells, ~comma & any_comma, Kind.COMMA_OR_THOUSANDS, Kind.COMMA)


def _refuse_doubtful_commas(
    cells: Cells, columns: NDArray[np.bool_], names: dict[int, str], reading: Reading
) -> None:
    for place in np.flatnonzero(columns).tolist():
        if not reading.expected.ignores(names[place]):
            row = int(np.argmax(cells.kinds[:, place] == Kind.COMMA_OR_THOUSANDS))
            cell = quoted(cells.text([place])[0][row].as_py())
            raise reading.error(
                f"the comma in {cell}, under `{names[place]}`, may mark decimals or thousands. "
                f'Set {reading.key("read.decimal")} to `","` for decimals, or to `"."` for thousands.',
                cells.lines[row],
            )


def _regroup(cells: Cells, columns: NDArray[np.bool_], grouped: Kind, foreign: Kind) -> None:
    """In these columns a mark groups thousands, so a number that has it for decimals is a word."""
    if columns.any():
        thousands = (cells.kinds == grouped) & columns
        cells.numbers[thousands] = np.rint(cells.numbers[thousands] * 1000)
        cells.blank((cells.kinds == foreign) & columns, Kind.WORD)
