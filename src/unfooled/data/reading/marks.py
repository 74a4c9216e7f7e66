"""Tell where a mark for missing values is a value: `NA` is also North America and Namibia."""

import re

import numpy as np
import pyarrow as pa

from unfooled.data.reading.cells import MISSING, Cells, Kind, among
from unfooled.data.reading.table import Reading
from unfooled.errors import listing

WORD_MARKS = ("NA", "N/A", "n/a", "NULL")
"""The marks that quotes, or a type of text, turn into values."""
CODE = re.compile(r"(?!YES|TRUE|FALSE)[A-Z]{2,5}")


def settle_marks(cells: Cells, headings: list[str], reading: Reading) -> None:
    """Correct the kinds in place. Only a column of words can hold a mark as a value."""
    expected, asked = reading.expected, reading.options.not_missing
    gaps, stated = cells.kinds == Kind.MISSING, cells.kinds == Kind.STATED
    cells.kinds[stated] = Kind.MISSING
    worded = cells.count(Kind.WORD) > cells.numbered().sum(axis=0)
    # A writer that quotes `NA` among numbers does so for every gap.
    if reading.quoting != "declared" and stated[:, ~worded & cells.numbered().any(axis=0)].any():
        stated[:] = False
    worded |= (reading.quoting == "declared") & stated.any(axis=0)
    if asked:
        worded |= (cells.kinds == Kind.WORD).any(axis=0)
    places = np.flatnonzero(worded & (cells.kinds == Kind.MISSING).any(axis=0)).tolist()
    kept = []
    for place, text in zip(places, cells.text(places), strict=True):
        name, kinds = headings[place], cells.kinds[:, place]
        coded = _are_codes(text.filter(kinds == Kind.WORD))
        values = among(text, set(asked) & MISSING)
        if coded or reading.quoting != "all":
            values |= stated[:, place]
        listed = among(text, {"", *expected.missing})
        if (values & ~listed).any():
            kinds[values & ~listed] = Kind.NO_NUMBER
            kept.append(name)
        lost = among(text, WORD_MARKS) & ~values & ~listed
        if lost.any() and (name in expected.labels or name in expected.identifiers):
            first = int(np.argmax(lost))
            mark = text[first].as_py()
            switch = f"`not_missing: [{', '.join([*asked, mark])}]` under {reading.key('read')}"
            # A file that quotes its words has shown what a bare mark means.
            if coded and mark == "NA" and not (reading.quoting and gaps[first, place]):
                raise reading.error(
                    f"`NA`, under `{name}`, may be a gap or a code like the other values. If it is a code, "
                    f"put {switch}. If it is a gap, list it under {reading.key('missing')}.",
                    cells.lines[first],
                )
            reading.notes.append(
                f"`{mark}` was read as missing in `{name}`, first on {reading.place(cells.lines[first])}. "
                f"If it is a value, put {switch}."
            )
    if kept := [name for name in kept if name not in expected.labels]:  # labels get a note of their own
        reading.notes.append(
            f"A mark such as `NA` is a value in {listing(kept, 3)}, unless listed under "
            f"{reading.key('missing')}."
        )


def _are_codes(words: pa.Array) -> bool:
    """Whether most of the distinct words are a few capitals, as `NA` is."""
    distinct = words.unique()[:1000].to_pylist()
    return sum(CODE.fullmatch(word) is not None for word in distinct) > len(distinct) / 2
