"""Which rows lie close together. A matrix has one line a column: (p, n)."""

from dataclasses import dataclass

import numpy as np

from unfooled.stats.outputs import Bools, Floats, Ints

QUERIES = 1_000


def sampled(count: int, most: int) -> Ints:
    """At most `most` of the positions below `count`, in order, and the same on every call."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


@dataclass(frozen=True)
class Neighbours:
    queries: Ints
    rows: Ints
    """(queries, k): the nearest rows, nearest first."""
    distances: Floats

    def agreement(self, label: Floats) -> Floats:
        """(queries, k): 1 where a neighbour has the query's label, and 0 on average for a random row."""
        gaps = ((label[:, self.queries, None] - label[:, self.rows]) ** 2).sum(axis=0)
        chance = (label[:, self.queries] ** 2).sum(axis=0).mean() + label.var(axis=1).sum()
        return 1 - gaps / max(chance, 1e-12)


def nearest(points: Floats, unit: Ints, count: int) -> Neighbours:
    """The `count` Euclidean neighbours, from other units, of at most 1,000 rows."""
    cloud = points.astype(np.float32)
    queries = sampled(len(unit), QUERIES)
    lengths = np.einsum("ij,ij->j", cloud, cloud)
    rows, squares = [], []
    for part in np.array_split(queries, min(len(queries), 1 + len(queries) * len(unit) // 2**23)):
        square = (-2 * cloud[:, part].T) @ cloud
        square += lengths
        square[unit[part, None] == unit] = np.inf
        closest = np.argpartition(square, count - 1, axis=1)[:, :count]
        square = np.take_along_axis(square, closest, axis=1)
        order = np.argsort(square, axis=1)
        rows.append(np.take_along_axis(closest, order, axis=1))
        squares.append(np.take_along_axis(square, order, axis=1) + lengths[part, None])
    return Neighbours(queries, np.vstack(rows), np.sqrt(np.maximum(np.vstack(squares), 0), dtype=float))


def directions(points: Floats) -> Floats:
    """Each row scaled to length 1, so that rows near the centre are not everyone's neighbours."""
    return points / np.maximum(np.sqrt(np.einsum("ij,ij->j", points, points)), 1e-12)


def whitened(points: Floats) -> Floats:
    """Standardised columns as uncorrelated ones of like spread; the very weakest directions stay small."""
    variances, axes = np.linalg.eigh(points @ points.T / points.shape[1])
    return (axes / np.sqrt(variances + 0.02)).T @ points


def _cell_hashes(values: Floats) -> np.ndarray:
    bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
    bits += np.random.default_rng(0).integers(2**63, size=(len(values), 1), dtype=np.uint64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0x9E3779B97F4A7C15):
        bits ^= bits >> np.uint64(31)
        bits *= np.uint64(multiplier)
    return bits


def row_hashes(values: Floats) -> np.ndarray:
    """64 bits a row, equal for rows whose values are equal or missing alike."""
    return _cell_hashes(values).sum(axis=0)


def distinct_without_each(values: Floats) -> Ints:
    """For each line, how many distinct rows the other lines have."""
    cells = _cell_hashes(values)
    rest = np.sort(cells.sum(axis=0) - cells, axis=1)
    return 1 + np.count_nonzero(rest[:, 1:] != rest[:, :-1], axis=1)


def clumps(points: Floats, most: int) -> tuple[Ints, float]:
    """Ward's clusters, cut at the widest jump, and how many SDs part a typical one from its nearest."""
    from scipy.cluster import hierarchy

    gram = points.T @ points
    lengths = gram.diagonal()
    squares = (lengths[:, None] + lengths - 2 * gram)[np.triu_indices(len(gram), 1)]
    tree = hierarchy.linkage(np.sqrt(np.maximum(squares, 0)), "ward")
    heights = tree[::-1, 2][:most] + 1e-9
    count = 2 + int(np.argmax(heights[:-1] / heights[1:]))
    codes = hierarchy.fcluster(tree, count, "maxclust").astype(np.intp) - 1
    member = codes[:, None] == np.arange(codes.max() + 1)
    if member.shape[1] < 2 or member.sum(axis=0).min() < 5:
        return codes, 0.0
    # A row is left out of its own centre; otherwise any cut through many columns looks wide.
    towards = (gram @ member - member * lengths[:, None]) / (member.sum(axis=0) - member)
    gaps = np.full((member.shape[1],) * 2, np.inf)
    for one, two in zip(*np.triu_indices(len(gaps), 1), strict=True):
        line = towards[:, one] - towards[:, two]
        here, there = line[member[:, one]], line[member[:, two]]
        spread = np.sqrt((here.var() + there.var()) / 2) + 1e-12
        gaps[one, two] = gaps[two, one] = (here.mean() - there.mean()) / spread
    return codes, float(np.median(gaps.min(axis=1)))


def between(offsets: Floats) -> Bools:
    """(1 + p, rows): whether a row lies between two neighbours in every line; then in all lines but each one.

    `offsets` is (p, rows, k): each neighbour less the row. A line in which all three are equal is no miss.
    """
    signs = np.sign(offsets).astype(np.int8)
    first, second = (signs[:, :, side] for side in np.triu_indices(offsets.shape[2], 1))
    missed = first != -second
    misses, crossed = missed.sum(axis=0), (first * second < 0).sum(axis=0)
    # Fewer than three lines are crossed too easily by steps of whole numbers.
    telling = crossed + misses > 2
    return np.vstack([((misses == 0) & telling).any(axis=1), (missed & (misses == 1) & telling).any(axis=2)])


def in_line(offsets: Floats, angle: float) -> Bools:
    """(2, rows): whether a row is within `angle` of a line through two neighbours; then twice that."""
    if len(offsets) < 3:
        return np.zeros((2, offsets.shape[1]), dtype=bool)
    # Stretching keeps lines straight, and stops one wide column from making everything look like a line.
    offsets = offsets / np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), 1e-12)
    lengths = np.linalg.norm(offsets, axis=0)
    units = offsets / np.maximum(lengths, 1e-12)
    first, second = np.triu_indices(offsets.shape[2], 1)
    signed = (units.transpose(1, 2, 0) @ units.transpose(1, 0, 2))[:, first, second]
    cosines = np.abs(signed)
    # Two neighbours that are copies of each other are in line with any row.
    apart = (
        np.abs(lengths[:, first] - np.sign(signed) * lengths[:, second]) > np.sqrt(angle) * lengths[:, second]
    )
    straight, bent = apart & (cosines > np.cos(angle)), apart & (cosines > np.cos(2 * angle))
    return np.array([straight.any(axis=1), (bent & ~straight).any(axis=1)])
