"""Keeping each row's nearest rows while blocks of products go by, and measuring exact distances to them."""

import numpy as np
from numpy.typing import NDArray

from unfooled.learners.compiled.compiling import inner, loop
from unfooled.learners.compiled.lanes import LANES, first_largest, lane, larger, load, spread


@inner
def _offer(squares: NDArray, rows: NDArray, reach: NDArray, own: int, other: int, square: float) -> None:
    """Put `other` in its place in the sorted list of `own`, whose last entry drops out."""
    at = squares.shape[1] - 1
    while at > 0 and squares[own, at - 1] > square:
        squares[own, at], rows[own, at] = squares[own, at - 1], rows[own, at - 1]
        at -= 1
    squares[own, at], rows[own, at] = square, other
    reach[own] = squares[own, squares.shape[1] - 1]


@loop
def note_block(
    products: NDArray, top: int, left: int, norms: NDArray, squares: NDArray, rows: NDArray, reach: NDArray
) -> None:
    """Offer each pair in a block of the upper triangle to both of its rows.

    `squares` and `rows` (n, kept) are each row's nearest so far, and `reach` is the last of its `squares`.
    """
    first = left // LANES
    for at in range(len(products)):
        own, line = top + at, products[at]
        for eight in range(len(line) // LANES):
            distances = load(norms, first + eight) + norms[own] - 2 * load(line, eight)
            margins = larger(load(reach, first + eight), spread(reach[own])) - distances
            if not lane(margins, first_largest(margins)) > 0:
                continue
            for slot in range(LANES):
                other, square = left + eight * LANES + slot, lane(distances, slot)
                if other > own and square < reach[own]:
                    _offer(squares, rows, reach, own, other, square)
                if other > own and square < reach[other]:
                    _offer(squares, rows, reach, other, own, square)


@loop
def measure(test: NDArray, train: NDArray, candidates: NDArray, squares: NDArray) -> None:
    """Squared distances from each test row to its candidates. A candidate of -1 is infinitely far."""
    for row in range(len(test)):
        for at in range(candidates.shape[1]):
            other = candidates[row, at]
            total = np.inf if other < 0 else 0.0
            for column in range(0 if other < 0 else test.shape[1]):
                gap = test[row, column] - train[other, column]
                total += gap * gap
            squares[row, at] = total
