"""Scores on shuffled labels, made a block at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from unfooled.stats.outputs import Floats

Progress = Callable[[int], None]
LABELS_AT_ONCE = 1_000_000
REFITS_AT_ONCE = 10


@dataclass(frozen=True)
class Null:
    """A candidate's scores on a span of shuffles, higher for better. Number 0 is the real labels."""

    scores: Floats
    leaks: Floats
    """(series, shuffles): each series averages 0, or less, for an honest candidate."""
    enough: bool
    """Whether the labels have enough distinct arrangements for a test."""
    conclusive: bool = True
    """Whether the lack of an alarm means that there is no leak."""


def blocks(span: tuple[int, int], size: int, progress: Progress | None) -> Iterator[tuple[int, int]]:
    first, last = span
    for start in range(first, last + 1, size):
        stop = min(last, start + size - 1)
        yield start, stop
        if progress:
            progress(stop - start + 1)
