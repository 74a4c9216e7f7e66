"""Growing the trees of histogram boosting (Ke and others 2017), best leaf first, eight columns at a time."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64
from numpy.typing import NDArray

from unfooled.learners.compiled.compiling import inner, loop
from unfooled.learners.compiled.lanes import LANES, first_largest, lane, larger, load, spread, store, where

KEPT_BYTES = 2**25
"""If every leaf's histograms fit in this, the larger child's are its parent's less the smaller child's."""
_WHOLE = ("start", "stop", "first_rider", "last_rider", "depth", "column", "bin", "gaps_left")
_LEAF = np.dtype([*((name, np.int64) for name in _WHOLE), *((name, float) for name in ("g", "h", "gain"))])


class Rules(NamedTuple):
    rate: float
    depth: int
    least_rows: int
    rows_by_hessian: bool
    least_hessian: float
    least_gain: float
    l2: float


class Bins(NamedTuple):
    """Columns in blocks of eight. Bin 0 is for gaps."""

    codes: NDArray
    """(blocks, training rows and then test rows, 8)."""
    columns: int
    widths: NDArray
    """The number of bins in each block."""
    gappy: NDArray
    """Whether each block has gaps among its training rows."""


class Room(NamedTuple):
    """Working arrays, since the compiled code allocates none."""

    rows: NDArray
    leaves: NDArray
    histograms: NDArray
    """(leaves, blocks, bins, 3, 8), or room for just one: sums of gradients, of hessians and of rows."""


def room_for(bins: Bins, leaves: int) -> Room:
    blocks, rows, _ = bins.codes.shape
    shape = (leaves, blocks, int(bins.widths.max()), 3, LANES)
    if 4 * np.prod(shape) > KEPT_BYTES:
        shape = (1, 1, *shape[2:])
    return Room(np.zeros(rows, np.uint32), np.zeros(leaves, _LEAF), np.zeros(shape, np.float32))


@inner
def _count(histogram: NDArray, codes: NDArray, rows: NDArray, g: NDArray, h: NDArray) -> None:
    for at in range(3 * len(histogram)):
        store(histogram, at, spread(0))
    for at in range(len(rows)):
        row = rows[at]
        gradient, hessian = g[row], h[row]
        for slot in range(LANES):
            code = codes[row, slot]
            histogram[code, 0, slot] += gradient
            histogram[code, 1, slot] += hessian
            histogram[code, 2, slot] += np.float32(1)


@inner
def _search(histogram: NDArray, allowed: Any, block: int, gappy: bool, leaf: Any, rules: Rules) -> None:
    """Note the best split in this block, if it beats the leaf's best so far. Gaps try both sides."""
    rows = leaf.stop - leaf.start
    unsplit = leaf.g * leaf.g / (leaf.h + rules.l2)
    fewest, lightest = rules.least_rows, rules.least_hessian
    if rules.rows_by_hessian:
        share = (fewest - 0.5) / rows * leaf.h
        fewest, lightest = 1, share if share > lightest else lightest
    for gaps_left in range(1 + gappy):
        g = load(histogram, 0) * gaps_left
        h = load(histogram, 1) * gaps_left + rules.l2
        count = load(histogram, 2) * gaps_left
        all_g, all_h = spread(leaf.g), spread(leaf.h + 2 * rules.l2)
        least_h, least_rows = spread(lightest + rules.l2), spread(fewest)
        most_rows = spread(rows - fewest)
        best = best_bin = code = spread(0)
        for at in range(1, len(histogram)):
            here = load(histogram, 3 * at + 2)
            g += load(histogram, 3 * at)
            h += load(histogram, 3 * at + 1)
            count += here
            code += 1
            right_g, right_h = all_g - g, all_h - h
            fits = (here > 0) & (count >= least_rows) & (most_rows >= count)
            fits = fits & (h >= least_h) & (right_h >= least_h)
            score = where(fits, (g * g * right_h + right_g * right_g * h) / (h * right_h), 0)
            best_bin = where(score > best, code, best_bin)
            best = larger(score, best)
        best = best * allowed
        slot = first_largest(best)
        if lane(best, slot) - unsplit > leaf.gain:
            leaf.gain = lane(best, slot) - unsplit
            leaf.column, leaf.bin = block * LANES + slot, np.int64(lane(best_bin, slot))
            leaf.gaps_left = gaps_left if histogram[0, 2, slot] > 0 else -1
            # Of the empty bins that follow, scikit-learn gives all to the side that has the gaps.
            while leaf.gaps_left > 0 and histogram[leaf.bin + 1, 2, slot] == 0:
                leaf.bin += 1


@inner
def _divide(codes: NDArray, slot: int, rows: NDArray, last_bin: int, gaps_left: int) -> np.int64:
    """Move the rows that go left to the front, and count them."""
    left = uint64(0)
    for at in range(len(rows)):
        row = rows[at]
        rows[at] = rows[left]
        rows[left] = row
        code = codes[row, slot]
        left += uint64((code <= last_bin) & ((code > 0) | (gaps_left > 0)))
    return np.int64(left)


@inner
def _open(leaf: Any, rows: NDArray, g: NDArray, h: NDArray, rules: Rules) -> bool:
    """Sum up a new leaf, and say whether it may be split."""
    gradient = hessian = 0.0
    for at in range(leaf.start, leaf.stop):
        gradient += g[rows[at]]
        hessian += h[rows[at]]
    leaf.g, leaf.h, leaf.gain = gradient, hessian, rules.least_gain
    roomy = leaf.stop - leaf.start >= 2 * rules.least_rows and hessian >= 2 * rules.least_hessian
    return roomy and leaf.depth < rules.depth


@inner
def _survey(
    bins: Bins, allowed: NDArray, g: NDArray, h: NDArray, small: int, large: int, rules: Rules, room: Room
) -> None:
    """Find the best splits of two new leaves. `large` has its parent's place, and is -1 beside the root."""
    rows, leaves, histograms = room.rows, room.leaves, room.histograms
    keeps = len(histograms) > 1
    small_splits = _open(leaves[small], rows, g, h, rules)
    large_splits = large >= 0 and _open(leaves[large], rows, g, h, rules)
    if small + 1 == len(leaves) or not (small_splits or large_splits):
        return
    for block in range(len(bins.codes)):
        width = bins.widths[block]
        counted = histograms[small * keeps, block * keeps][:width]
        for index, splits in ((small, small_splits), (large, large_splits)):
            leaf, histogram = leaves[index], histograms[index * keeps, block * keeps][:width]
            if keeps and index == large:
                for at in range(3 * width * splits):
                    store(histogram, at, load(histogram, at) - load(counted, at))
            elif keeps or splits:
                _count(histogram, bins.codes[block], rows[leaf.start : leaf.stop], g, h)
            if splits:
                _search(histogram, load(allowed, block), block, bins.gappy[block], leaf, rules)


@loop
def add_trees(
    bins: Bins,
    order: NDArray,
    sampled: int,
    allowed: NDArray,
    gradients: NDArray,
    hessians: NDArray,
    rules: Rules,
    room: Room,
    raw: NDArray,
) -> None:
    """Grow a tree for each row of `gradients`, and add its values to that row of `raw`.

    The first `sampled` rows of `order` are learnt from, and the others only ride along. `allowed` is 1 for
    the columns that may be split.
    """
    rows, leaves = room.rows, room.leaves
    for tree in range(len(raw)):
        g, h = gradients[tree], hessians[tree]
        for at in range(len(rows)):
            rows[at] = order[at]
        root = leaves[0]
        root.start, root.stop, root.first_rider, root.last_rider = 0, sampled, sampled, len(rows)
        root.depth = 0
        newest, best = np.int64(0), np.int64(-1)
        while True:
            _survey(bins, allowed, g, h, newest, best, rules, room)
            best = np.int64(0)
            for index in range(newest + 1):
                if leaves[index].gain > leaves[best].gain:
                    best = np.int64(index)
            if newest + 1 == len(leaves) or leaves[best].gain <= rules.least_gain:
                break
            newest += 1
            large, small = leaves[best], leaves[newest]
            codes, slot = bins.codes[large.column // LANES], large.column % LANES
            own, riders = rows[large.start : large.stop], rows[large.first_rider : large.last_rider]
            left = _divide(codes, slot, own, large.bin, large.gaps_left)
            if large.gaps_left < 0:  # it has met no gaps, so any that it meets go with most of the rows
                large.gaps_left = 2 * left > len(own)
            middle = large.start + left
            middle_rider = large.first_rider + _divide(codes, slot, riders, large.bin, large.gaps_left)
            large.depth += 1
            leaves[newest] = large
            first, second = (large, small) if 2 * left > len(own) else (small, large)
            first.stop, first.last_rider = middle, middle_rider
            second.start, second.first_rider = middle, middle_rider
        for index in range(newest + 1):
            leaf = leaves[index]
            hessian = leaf.h if leaf.h > rules.least_hessian else rules.least_hessian
            value = -rules.rate * leaf.g / (hessian + rules.l2)
            for start, stop in ((leaf.start, leaf.stop), (leaf.first_rider, leaf.last_rider)):
                for at in range(start, stop):
                    raw[tree, rows[at]] += value
