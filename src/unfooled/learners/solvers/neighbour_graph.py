"""Exact nearest neighbours on many rows, from one search that serves every fold and replicate.

Folds scale the same rows a little differently. So each row's few dozen nearest are found once, and a fold
measures only those. A bound proves that no other row can be nearer. Where it cannot, or where distances tie,
the row is left to scikit-learn.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unfooled.learners.folds import Pair
from unfooled.stats.outputs import Bools, Floats, Fold, Ints

BLOCK = 512
TIED = 1e-9
"""Squared distances this near, as a share of the rows' squared lengths, may be ordered by rounding."""


class _Graph(NamedTuple):
    """Rows are known by their place in the table."""

    places: Ints
    """The row of `points` at each place, or -1."""
    points: NDArray[np.float32]
    nearest: NDArray[np.int32]
    """(points, kept): places."""
    reach: Floats
    """No other point is nearer than this."""


class Found(NamedTuple):
    squares: Floats
    neighbours: Ints
    settled: Bools


_latest: list[_Graph] = []
"""The last graph made, of whichever table. One that does not fit proves nothing, and is replaced."""


def _graph(pair: Pair, places: Ints, kept: int) -> _Graph:
    from unfooled.learners.compiled.neighbours import note_block

    count, width = len(places), pair.train.shape[1]
    points, centre = np.zeros((count + -count % BLOCK, width), np.float32), pair.train.mean(axis=0)
    np.subtract(pair.train, centre, out=points[: len(pair.train)], casting="same_kind")
    np.subtract(pair.test, centre, out=points[len(pair.train) : count], casting="same_kind")
    norms = np.vecdot(points, points)
    norms[count:] = np.inf
    squares, rows = np.full((len(points), kept), np.inf, np.float32), np.zeros((len(points), kept), np.int32)
    reach, products = squares[:, -1].copy(), np.empty((BLOCK, BLOCK), np.float32)
    for top in range(0, count, BLOCK):
        for left in range(top, count, BLOCK):
            np.matmul(points[top : top + BLOCK], points[left : left + BLOCK].T, out=products)
            note_block(products, top, left, norms, squares, rows, reach)
    rounding = (width + 4) * float(np.finfo(np.float32).eps)
    least = (reach[:count].astype(float) - 3 * rounding * norms[:count]) / (1 + 2 * rounding)
    position = np.full(places.max() + 1, -1)
    position[places] = np.arange(count)
    sure = np.sqrt(np.where(np.isfinite(least), np.maximum(least, 0), 0))
    return _Graph(position, points[:count], places[rows[:count]].astype(np.int32), sure)


def _others_beyond(graph: _Graph, pair: Pair, fold: Fold) -> Floats:
    """For each test row, a distance within which every training row is on its list.

    The fold's columns are close to the graph's, shifted and scaled. Any slopes give a true bound.
    """
    some = slice(None, None, max(1, len(fold[0]) // 2000))
    ours, theirs = pair.train[some], graph.points[graph.places[fold[0][some]]].astype(float)
    spread = theirs.var(axis=0)
    products = ((theirs - theirs.mean(axis=0)) * ours).mean(axis=0)
    slopes = np.divide(products, spread, out=np.ones(len(spread)), where=spread > 0)
    shifts = ours.mean(axis=0) - slopes * theirs.mean(axis=0)

    def misfits(values: Floats, places: Ints) -> Floats:
        lengths = np.empty(len(places))
        for start in range(0, len(places), BLOCK):
            run = slice(start, start + BLOCK)
            rest = graph.points[graph.places[places[run]]] * slopes + shifts - values[run]
            lengths[run] = np.vecdot(rest, rest)
        return np.sqrt(lengths)

    reach = abs(slopes).min() * graph.reach[graph.places[fold[1]]]
    return np.maximum(reach - misfits(pair.test, fold[1]) - misfits(pair.train, fold[0]).max(), 0)


def _from_graph(graph: _Graph, pair: Pair, fold: Fold, count: int) -> Found:
    from unfooled.learners.compiled.neighbours import measure

    in_training = np.full(len(graph.places), -1)
    in_training[fold[0]] = np.arange(len(fold[0]))
    candidates = in_training[graph.nearest[graph.places[fold[1]]]]
    squares = np.empty(candidates.shape)
    measure(pair.test, pair.train, candidates, squares)
    order = squares.argsort(axis=1)[:, : count + 1]
    squares, candidates = (np.take_along_axis(each, order, axis=1) for each in (squares, candidates))
    next_out = np.minimum(squares[:, -1], _others_beyond(graph, pair, fold) ** 2)
    noise = TIED * (np.vecdot(pair.test, pair.test) + squares[:, -2])
    settled = (squares[:, -2] + noise < next_out) & (squares[:, 0] > noise)
    return Found(squares[:, :-1], candidates[:, :-1], settled)


def _covers(graph: _Graph, places: Ints, width: int, kept: int) -> bool:
    if (graph.points.shape[1], graph.nearest.shape[1]) != (width, kept) or places.max() >= len(graph.places):
        return False
    return bool((graph.places[places] >= 0).all())


def nearest(pair: Pair, fold: Fold, count: int) -> Found:
    """The `count` nearest training rows of each test row, where they are settled. Rows must not repeat."""
    pair = Pair(*map(np.ascontiguousarray, pair))
    places, kept = np.concatenate(fold), max(32, 2 * count + 16)
    for graph in _latest:
        if _covers(graph, places, pair.train.shape[1], kept):
            found = _from_graph(graph, pair, fold, count)
            if found.settled.mean() > 0.5:
                return found
    _latest[:] = [_graph(pair, places, kept)]
    return _from_graph(_latest[0], pair, fold, count)
