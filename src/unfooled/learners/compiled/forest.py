"""Growing the trees of a forest (Breiman 2001; Geurts, Ernst and Wehenkel 2006) on columns ranked once.

A node is put in order without comparing its values, and eight columns are searched at once. Only nodes that
a test row reaches are grown. Each node has random numbers of its own, so no test row affects another.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from unfooled.learners.compiled.compiling import inner, loop
from unfooled.learners.compiled.lanes import (
    LANES,
    Lanes,
    lane,
    larger,
    load,
    log,
    ones_in,
    spread,
    store,
    where,
)

TIED = 1e-7
"""As in scikit-learn, no cut runs between values this close."""
_NODE = np.dtype(
    [(name, np.int64) for name in ("start", "stop", "first_asked", "last_asked", "depth")]
    + [("seed", uint64)]
)


class Rules(NamedTuple):
    columns: int
    """How many a node tries."""
    depth: int
    least_split: int
    least_leaf: int
    entropy: bool
    random_cuts: bool


class Room(NamedTuple):
    """Working arrays, since the compiled code allocates none."""

    rows: NDArray
    asked: NDArray
    """The training rows and the test rows, arranged so that each node has a run of them."""
    pending: NDArray
    columns: NDArray
    swaps: NDArray
    means: NDArray
    targets: NDArray
    weights: NDArray
    """Of the node's rows."""
    places: NDArray
    keys: NDArray
    bits: NDArray
    before: NDArray
    cells: NDArray
    """(n, 3, lanes): the node's values, weights and targets, in the order of each lane's column."""
    gains: NDArray
    shares: NDArray


def room_for(columns: int, rows: int, tests: int, lines: int) -> Room:
    words = rows // 64 + 1
    return Room(
        rows=np.zeros(rows + 1, np.uint32),
        asked=np.arange(tests, dtype=np.uint32),
        pending=np.zeros(tests + 2, _NODE),
        columns=np.arange(columns, dtype=np.uint32),
        swaps=np.zeros(columns, np.uint32),
        means=np.zeros(lines),
        targets=np.zeros(rows, np.float32),
        weights=np.zeros(rows, np.float32),
        places=np.zeros(rows + LANES, np.uint32),
        keys=np.zeros(rows + LANES, np.float32),
        bits=np.zeros(words, uint64),
        before=np.zeros(words, uint64),
        cells=np.zeros((rows, 3, LANES), np.float32),
        gains=np.zeros((rows, LANES), np.float32),
        shares=np.zeros(LANES, np.float32),
    )


@inner
def _mixed(seed: Any) -> Any:
    """The next seed, by SplitMix64's finaliser (Steele, Lea and Flood 2014)."""
    seed += uint64(0x9E3779B97F4A7C15)
    seed = (seed ^ (seed >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    seed = (seed ^ (seed >> uint64(27))) * uint64(0x94D049BB133111EB)
    return seed ^ (seed >> uint64(31))


@inner
def _place_by_rank(ranks: NDArray, rows: NDArray, places: NDArray, bits: NDArray, before: NDArray) -> None:
    """Each row sets the bit of its rank, and its place is the number of bits below that one."""
    for at in range(len(rows)):
        rank = ranks[rows[at]]
        places[at] = rank
        bits[rank >> uint64(6)] |= uint64(1) << (rank & uint64(63))
    total = uint64(0)
    for word in range(len(bits)):
        before[word] = total
        total += ones_in(bits[word])
    for at in range(len(rows)):
        word = places[at] >> uint64(6)
        below = (uint64(1) << (places[at] & uint64(63))) - uint64(1)
        places[at] = before[word] + ones_in(bits[word] & below)
    for word in range(len(bits)):
        bits[word] = 0


@inner
def _place_by_counting(ranks: NDArray, rows: NDArray, places: NDArray, keys: NDArray) -> None:
    """Quicker for a few rows: a row's place is the number of rows with a lower rank."""
    for at in range(len(rows)):
        keys[at] = ranks[rows[at]]
    for eight in range((len(rows) + LANES - 1) // LANES):
        own, lower = load(keys, eight), spread(0)
        for at in range(len(rows)):
            lower += where(own > keys[at], 1, 0)
        for at in range(LANES):
            places[uint64(eight * LANES + at)] = np.int32(lane(lower, at))


@inner
def _gain(mass: Lanes, left: Lanes, total: float, mean: float, entropy: bool) -> Lanes:
    """One line's part, from the left side's weight and its weighted sum of the target less its mean.

    The Gini gain is the fall in variance of the class indicators, so regression shares it.
    """
    right = total - left
    if not entropy:
        return mass * mass / (left * right)
    first, second = mean * left + mass, mean * right - mass
    return first * log(larger(first / left, 1e-30)) + second * log(larger(second / right, 1e-30))


@inner
def _best_cuts(cells: NDArray, gains: NDArray, count: int, total: float, means: NDArray, rules: Rules) -> Any:
    """For each lane's rows, in order: the best gain or minus infinity, and the last place to its left."""
    for at in range(count):
        store(gains, at, spread(0))
    for line in range(len(means)):
        left = mass = spread(0)
        mean = means[line]
        for at in range(count - 1):
            weight, target = load(cells, 3 * at + 1), load(cells, 3 * at + 2)
            if len(means) > 1:
                target = where(target == line, 1, 0)
            left += weight
            mass += weight * (target - mean)
            store(gains, at, load(gains, at) + _gain(mass, left, total, mean, rules.entropy))
    best, place = spread(-np.inf), spread(0)
    for at in range(rules.least_leaf - 1, count - rules.least_leaf):
        gain = where(load(cells, 3 * at + 3) > load(cells, 3 * at) + TIED, load(gains, at), -np.inf)
        place = where(gain > best, at, place)
        best = larger(gain, best)
    return best, place


@inner
def _random_cuts(count: int, total: float, rules: Rules, room: Room) -> Any:
    """For each lane's rows, in any order: the gain of a cut at its share of their range, and that cut.

    The cut is infinite in a constant column.
    """
    cells, means = room.cells, room.means
    least = most = load(cells, 0)
    for at in range(count):
        value = load(cells, 3 * at)
        least, most = where(least > value, value, least), larger(value, most)
    cut = where(most > least + TIED, least + load(room.shares, 0) * (most - least), np.inf)
    gain = rows = spread(0)
    for line in range(len(means)):
        rows = left = mass = spread(0)
        for at in range(count):
            target = np.float32(room.targets[at] == line) if len(means) > 1 else room.targets[at]
            goes_left = where(cut >= load(cells, 3 * at), 1, 0)
            rows += goes_left
            left += goes_left * room.weights[at]
            mass += goes_left * (room.weights[at] * (target - np.float32(means[line])))
        gain += _gain(mass, left, total, means[line], rules.entropy)
    return where((rows >= rules.least_leaf) & (count - rows >= rules.least_leaf), gain, -np.inf), cut


@inner
def _best_split(
    values: NDArray, ranks: NDArray, rows: NDArray, total: float, seed: Any, rules: Rules, room: Room
) -> tuple[int, float]:
    """The column, or -1, and the cut. If all the columns drawn are constant, more are drawn."""
    columns, swaps, cells, places = room.columns, room.swaps, room.cells, room.places
    targets, weights, count = room.targets, room.weights, len(rows)
    few = count * count < 16 * (len(room.bits) + count)
    most, chosen, cut = -np.inf, -1, 0.0
    drawn, varied = 0, False
    while drawn < len(columns) and (drawn < rules.columns or not varied):
        used = 1 if drawn >= rules.columns else rules.columns - drawn
        used = LANES if used > LANES else used
        for slot in range(used):
            seed = _mixed(seed)
            at = drawn + slot
            swaps[at] = at + np.int64(((seed >> uint64(32)) * uint64(len(columns) - at)) >> uint64(32))
            column = columns[swaps[at]]
            columns[swaps[at]] = columns[at]
            columns[at] = column
            own = values[column]
            if rules.random_cuts:
                room.shares[slot] = (seed & uint64(2**24 - 1)) / 2**24
                for at in range(count):
                    cells[at, 0, slot] = own[rows[at]]
                continue
            if few:
                _place_by_counting(ranks[column], rows, places, room.keys)
            else:
                _place_by_rank(ranks[column], rows, places, room.bits, room.before)
            for at in range(count):
                place = places[at]
                cells[place, 0, slot] = own[rows[at]]
                cells[place, 1, slot] = weights[at]
                cells[place, 2, slot] = targets[at]
        if rules.random_cuts:
            gains, found = _random_cuts(count, total, rules, room)
        else:
            gains, found = _best_cuts(cells, room.gains, count, total, room.means, rules)
        for slot in range(used):
            if rules.random_cuts:
                own_cut = np.float64(lane(found, slot))
                varied |= bool(own_cut < np.inf)
            else:
                last = uint64(lane(found, slot))
                own_cut = (np.float64(cells[last, 0, slot]) + cells[last + uint64(1), 0, slot]) / 2
                varied |= cells[count - 1, 0, slot] > cells[0, 0, slot] + TIED
            if lane(gains, slot) > most:
                most, chosen, cut = lane(gains, slot), columns[drawn + slot], own_cut
        drawn += used
    while drawn:  # the next node must not depend on this one
        drawn -= 1
        columns[drawn], columns[swaps[drawn]] = columns[swaps[drawn]], columns[drawn]
    return chosen, cut


@inner
def _divide(values: NDArray, rows: NDArray, cut: float) -> np.int64:
    """Move the rows that go left to the front, and count them."""
    left = uint64(0)
    for at in range(len(rows)):
        row = rows[at]
        rows[at] = rows[left]
        rows[left] = row
        left += uint64(values[row] <= cut)
    return np.int64(left)


@loop
def add_trees(
    values: NDArray,
    ranks: NDArray,
    tests: NDArray,
    y: NDArray,
    samples: NDArray,
    seeds: NDArray,
    rules: Rules,
    room: Room,
    sums: NDArray,
) -> None:
    """Add each tree's leaf means to `sums` (test rows, lines).

    `values`, `ranks` and `tests` are by column. `samples` (trees, n) are the rows' weights. With one line the
    mean is of `y` itself, and with more it is of each class's indicator.
    """
    pending, means, targets, weights = room.pending, room.means, room.targets, room.weights
    for tree in range(len(seeds)):
        sample, count = samples[tree], 0
        for row in range(len(sample)):
            room.rows[count] = row
            count += sample[row] > 0
        node = pending[0]
        node.start, node.stop, node.first_asked, node.last_asked = 0, count, 0, len(room.asked)
        node.depth, node.seed = 0, seeds[tree]
        waiting = 1
        while waiting:
            node = pending[waiting - 1]
            rows, asked = room.rows[node.start : node.stop], room.asked[node.first_asked : node.last_asked]
            total, mixed = 0.0, False
            for at in range(len(rows)):
                targets[at], weights[at] = y[rows[at]], sample[rows[at]]
                total += weights[at]
                mixed |= targets[at] != targets[0]
            for line in range(len(means)):
                mass = 0.0
                for at in range(len(rows)):
                    mass += np.float64(weights[at]) * (targets[at] == line if len(means) > 1 else targets[at])
                means[line] = mass / total
            column, cut = -1, 0.0
            if mixed and len(rows) >= rules.least_split and node.depth < rules.depth:
                column, cut = _best_split(values, ranks, rows, total, node.seed, rules, room)
            if column < 0:
                for at in range(len(asked)):
                    for line in range(len(means)):
                        sums[asked[at], line] += means[line]
                waiting -= 1
                continue
            # The node becomes its right child, and its left child goes on top of it.
            left = pending[waiting]
            left.start, left.stop = node.start, node.start + _divide(values[column], rows, cut)
            left.first_asked = node.first_asked
            left.last_asked = node.first_asked + _divide(tests[column], asked, cut)
            left.depth, left.seed = node.depth + 1, _mixed(node.seed ^ uint64(1))
            node.start, node.first_asked = left.stop, left.last_asked
            node.depth, node.seed = left.depth, _mixed(node.seed ^ uint64(2))
            if node.first_asked == node.last_asked:
                pending[waiting - 1] = left
            elif left.first_asked < left.last_asked:
                waiting += 1
