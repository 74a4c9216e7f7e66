"""Dividing numbered work, shuffles or draws, into jobs."""

import re
from pathlib import Path

MOST_JOBS = 40


def batches(finished: list[Path], last: int, size: int) -> list[tuple[int, int]]:
    """Spans that cover the numbers 0 to `last`. Finished ones are kept, whatever size they were made at.

    >>> batches([Path("0-39.json")], 99, 50)
    [(0, 39), (40, 89), (90, 99)]
    """
    named = (re.fullmatch(r"(\d+)-(\d+)", path.stem) for path in finished)
    done = dict(sorted((int(span[1]), int(span[2])) for span in named if span and int(span[2]) <= last))
    spans, first = [], 0
    while first <= last:
        stop = done.get(first)
        if stop is None:
            stop = min([first + size - 1, last, *(start - 1 for start in done if start > first)])
        spans.append((first, stop))
        first = stop + 1
    return spans
