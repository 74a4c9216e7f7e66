"""Integer codes for sets of rows, and a layout that lets NumPy work on all the sets at once."""

import numpy as np
from numpy.typing import NDArray

from unfooled.stats.outputs import Ints


def codes(*columns: NDArray) -> Ints:
    """Number the distinct combinations of values in order of first appearance.

    >>> codes(np.array([7, 3, 7, 7]), np.array([0, 0, 0, 1])).tolist()
    [0, 1, 0, 2]
    """
    combined = np.zeros(len(columns[0]), dtype=np.intp)
    for column in columns:
        levels, level = np.unique(column, return_inverse=True)
        _, first, inverse = np.unique(combined * len(levels) + level, return_index=True, return_inverse=True)
        combined = np.argsort(np.argsort(first))[inverse]
    return combined


def buckets(segment: Ints) -> list[Ints]:
    """Row positions as (segments, size) arrays, one for each size above one."""
    order = np.argsort(segment, kind="stable")
    sizes = np.bincount(segment)
    starts = np.cumsum(sizes) - sizes
    return [order[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes[sizes > 1])]


def first_rows(segment: Ints) -> Ints:
    return np.unique(segment, return_index=True)[1]


def segment_means(values: NDArray, segment: Ints) -> NDArray:
    """Means along the last axis, for segments numbered from 0 with none empty."""
    sizes = np.bincount(segment)
    ordered = values[..., np.argsort(segment, kind="stable")].astype(float)
    return np.add.reduceat(ordered, np.cumsum(sizes) - sizes, axis=-1) / sizes


def quantile_bins(values: NDArray, count: int) -> Ints:
    """At most `count` bins of nearly equal size, numbered in ascending order. Equal values stay together."""
    below = np.searchsorted(np.sort(values), values)
    return np.unique(below * count // max(1, len(values)), return_inverse=True)[1]


def merged(first: Ints, second: Ints) -> Ints:
    """The smallest sets that split no set of either."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = 2 * len(first)
    links = coo_array((np.ones(len(first)), (codes(first), codes(second) + len(first))), shape=(size, size))
    return codes(connected_components(links, directed=False)[1][codes(first)])


def deciles(values: NDArray) -> Ints:
    """Ten quantile bins, or as many as can have ten rows each."""
    return quantile_bins(values, int(np.clip(len(values) // 10, 1, 10)))
