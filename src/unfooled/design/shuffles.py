"""Label shuffles that keep the folds, the strata and the groups as they are."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from unfooled.design.folds import Folding
from unfooled.stats.leak import segment_correlations
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.sample import Sample
from unfooled.stats.segments import buckets, codes, first_rows, segment_means

FEWEST_ARRANGEMENTS = 20


def _permutations(noise: NDArray[np.uint64], segments: list[Ints]) -> Ints:
    """A permutation inside each segment for each row of `noise`. Positions ride in the keys' low bits."""
    size = noise.shape[1]
    low = np.uint64((1 << size.bit_length()) - 1)
    source = np.tile(np.arange(size), (len(noise), 1))
    used = 0
    for rows in segments:
        keys = noise[:, used : used + rows.size] & ~low
        keys |= rows.ravel().astype(np.uint64)
        keys.reshape(len(noise), *rows.shape).sort()
        keys &= low
        source[:, rows.ravel()] = keys.view(np.int64)
        used += rows.size
    return source


def _log_arrangements(segment: Ints, value: NDArray) -> float:
    log_factorial = np.concatenate([[0.0], np.cumsum(np.log(np.arange(1, len(segment) + 1)))])
    alike = np.bincount(codes(segment, value))
    return float(log_factorial[np.bincount(segment)].sum() - log_factorial[alike].sum())


def _pools(folding: Folding) -> Ints:
    """Sets of groups that may trade labels: those of one part of the folding, in the same strata.

    Groups whose class varies trade whole label vectors, so they must also be of one size. That goes for
    all groups unless nine in ten have a single class.
    """
    design = folding.design
    mixed = np.bincount(design.unit[first_rows(codes(design.unit, design.target.class_of(design.y)))]) > 1
    if mixed.sum() > 0.1 * np.count_nonzero(np.bincount(design.unit) > 1):
        mixed[:] = True
    counted = mixed[design.unit]
    counted[first_rows(codes(design.unit, design.stratum))] = True
    tags = np.random.default_rng(0).integers(2**62, size=design.stratum.max() + 1)
    makeup = np.zeros(design.units, dtype=np.int64)
    np.add.at(makeup, design.unit[counted], tags[design.stratum[counted]])
    return codes(folding.part[first_rows(design.unit)], makeup, mixed)


@dataclass(frozen=True)
class Exchanges:
    """Which labels may change places under the null."""

    segment: Ints
    """Rows trade labels inside a segment."""
    pool: Ints | None
    """Units trade labels inside a pool; None when rows or time blocks are the units."""


class Shuffler:
    """Shuffle number `i` depends on the seed and `i` alone. Number 0 is the real labels."""

    def __init__(self, folding: Folding, seed: int) -> None:
        if folding.design.crossed:
            # A group runs through several folds, and labels stay in their fold. So its pieces trade apart.
            pieces = codes(folding.design.unit, folding.fold)
            folding = replace(folding, design=replace(folding.design, unit=pieces))
        self.folding = folding
        self.design = design = folding.design
        self.seed = seed
        if design.forward or design.units == len(design.y):
            self.exchanges = Exchanges(folding.cell, None)
        else:
            self.exchanges = Exchanges(codes(design.unit, design.stratum), _pools(folding))
        self._segments = buckets(self.exchanges.segment)
        self._pools = [] if self.exchanges.pool is None else buckets(self.exchanges.pool)

    def labels(self, first: int, last: int) -> NDArray:
        """Shuffles `first` to `last`, inclusive, one a row."""
        design, y = self.design, self.design.y
        rows = len(y)
        draws = rows + (0 if self.exchanges.pool is None else self.design.units)
        stream = np.random.PCG64([self.seed, 1]).advance(first * draws)
        noise = stream.random_raw((last - first + 1, draws))
        source = _permutations(noise[:, :rows], self._segments)
        if self.exchanges.pool is None:
            labels = y.take(source)
        else:
            donor = _permutations(noise[:, rows:], self._pools)
            labels = design.target.traded(y, design.unit, design.stratum, source, donor)
        if first == 0:
            labels[0] = y
        return labels

    def leak_statistic(self, sample: Sample, *, hard: bool) -> Floats:
        """T of each shuffle: the mean rank correlation of label and output wherever labels were exchanged.

        An honest fold's outputs do not depend on its own labels, and those are in random order, so E[T] = 0
        whatever the learner and the class balance. Sets count by their degrees of freedom; sets whose label
        is constant do not count.
        """
        target, tested, pool = self.design.target, self.folding.tested, self.exchanges.pool
        if pool is None:
            parts = target.leak_correlations(sample, hard=hard)
        else:
            units, unit = np.unique(self.design.unit[tested], return_inverse=True)
            pairs = target.leak_pairs(sample, hard=hard)
            varies = np.ptp(segment_means(sample.y[0], unit)[unit] - sample.y[0]) >= 1e-12
            parts = segment_correlations(pairs, self.exchanges.segment[tested]) if varies else []
            means = [(segment_means(y, unit), segment_means(output, unit)) for y, output in pairs]
            parts += segment_correlations(means, pool[units])
        total = np.zeros(len(sample.y))
        weight = 0.0
        for values, size in parts:
            total += values.sum(axis=1) * (size - 1)
            weight += values.shape[1] * (size - 1)
        return total / max(weight, 1.0)

    @property
    def enough(self) -> bool:
        """Whether there are enough distinct shuffles for a test."""
        y, unit = self.design.y, self.design.unit
        total = _log_arrangements(self.exchanges.segment, y)
        if self.exchanges.pool is not None:
            moments = segment_means(np.stack([y, y.astype(float) ** 2]), unit)
            total += _log_arrangements(self.exchanges.pool, codes(*moments))
        return bool(total >= np.log(FEWEST_ARRANGEMENTS) - 1e-9)


def shuffle_p_value(observed: float, null: Floats) -> float | None:
    """(1 + shuffles that score at least as well) / (1 + shuffles); None if any score is undefined."""
    if not (np.isfinite(observed) and np.isfinite(null).all()):
        return None
    slack = 1e-10 * max(abs(observed), float(np.median(np.abs(null))))
    if abs(observed) < 1e-15:
        slack += 1e-15
    return float(1 + np.sum(null >= observed - slack)) / (1 + len(null))
