"""How columns go with a label, a key or the order of the rows. A matrix has one line a column: (p, n)."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from unfooled.stats.outputs import Bools, Floats, Ints
from unfooled.stats.ranks import midranks

TINY = 1e-12


def standardised(values: Floats) -> Floats:
    """Each line at mean 0 and SD 1. Missing values, and constant lines, become 0."""
    known = np.isfinite(values)
    scaled = np.where(known, values, 0.0)
    scaled /= np.maximum(np.abs(scaled).max(axis=-1, keepdims=True, initial=0), np.finfo(float).tiny)
    scaled -= scaled.sum(axis=-1, keepdims=True) / np.maximum(known.sum(axis=-1, keepdims=True), 1)
    scaled *= known
    spread = np.sqrt(np.einsum("...i,...i", scaled, scaled) / max(values.shape[-1], 1))[..., None]
    scaled /= np.where(spread > 1e-14, spread, np.inf)
    return scaled


def level_counts(codes: Ints) -> Ints:
    """(p, 1 + levels): each line's missing rows, then its rows at each level."""
    width = int(codes.max(initial=0)) + 2
    cells = codes + (1 + width * np.arange(len(codes)))[:, None]
    return np.bincount(cells.ravel(), minlength=width * len(codes)).reshape(len(codes), width)


def rank_scores(values: Floats) -> Floats:
    """Standardised midranks."""
    return standardised(midranks(values))


def renumbered(codes: Ints) -> Ints:
    """The same levels, numbered from 0 with no gaps."""
    return np.unique(codes, return_inverse=True)[1]


def level_sums(values: Floats, codes: Ints) -> Floats:
    """(p, levels): each line summed within each level of one key."""
    levels = int(codes.max()) + 1
    cells = codes + levels * np.arange(len(values))[:, None]
    sums = np.bincount(cells.ravel(), values.ravel(), levels * len(values))
    return sums.reshape(len(values), levels).astype(float, copy=False)


def centred_within(values: Floats, codes: Ints) -> Floats:
    """Each line less the mean of its level."""
    return values - (level_sums(values, codes) / np.maximum(np.bincount(codes), 1))[:, codes]


def detrended(values: Floats, along: Floats) -> Floats:
    """Each line less its least-squares cubic in the lines of `along`."""
    along = standardised(along)
    terms = np.vstack([np.ones(along.shape[1]), along, along**2, along**2 * along])
    return values - values @ terms.T @ np.linalg.pinv(terms @ terms.T, 1e-10, hermitian=True) @ terms


@dataclass(frozen=True)
class Clustering:
    """How alike a key's rows are in the label."""

    icc: float
    p_value: float


def clustering(label: Floats, codes: Ints, weight: float = 1.0) -> Clustering:
    """One-way ICC(1), pooled over the lines of `label`, for levels numbered without gaps.

    A row counts as `weight` independent ones.
    The F test alone is fooled when a rare class happens to miss every repeated level, so p is 1 unless
    the products of labels within levels also stand 3 standard errors above chance.
    """
    sizes = np.bincount(codes)
    rows, levels = len(codes), len(sizes)
    label = label - label.mean(axis=1, keepdims=True)
    covariance = label @ label.T / rows
    total = np.trace(covariance) * rows
    if not 1 < levels < rows or total < TINY:
        return Clustering(0.0, 1.0)
    explained = (level_sums(label, codes) ** 2 / sizes).sum()
    between, within = explained / (levels - 1), max(total - explained, TINY) / (rows - levels)
    typical = (rows - (sizes**2).sum() / rows) / (levels - 1)
    icc = (between - within) / (between + (typical - 1) * within)
    spread, repeats = (covariance**2).sum(), (1 - 1 / sizes).sum()
    pairs = explained - ((label**2).sum(axis=0) / sizes[codes]).sum() + (rows - levels) * total / rows**2
    dimensions = np.trace(covariance) ** 2 / spread
    p_value = special.fdtrc(
        dimensions * (levels - 1), dimensions * (rows - levels), weight * between / within
    )
    return Clustering(float(icc), float(p_value) if pairs >= 3 * np.sqrt(2 * repeats * spread) else 1.0)


def explained_shares(values: Floats, codes: Ints) -> Floats:
    """The variance of each line that lies between a key's levels, beyond what chance puts there."""
    sizes = np.bincount(codes)
    values = values - values.mean(axis=1, keepdims=True)
    total = (values**2).sum(axis=1)
    within = total - (level_sums(values, codes) ** 2 / sizes).sum(axis=1)
    return total / max(len(codes) - 1, 1) - within / max(len(codes) - len(sizes), 1)


def autocorrelation(values: Floats, lag: int = 1) -> tuple[float, float]:
    """Correlation of rows that are `lag` apart, pooled over the lines, and its standard error."""
    total = np.einsum("ij,ij", values, values)
    if total < 1e-6:
        return 0.0, np.inf
    products = np.einsum("ij,ij->j", values[:, lag:], values[:, :-lag])
    return float(products.sum() / total), float(products.std() * np.sqrt(len(products)) / total)


def lagged_products(values: Floats, lag: int) -> Floats:
    """Each centred line's correlation between rows that are `lag` apart."""
    total = np.einsum("ij,ij->i", values, values)
    return np.einsum("ij,ij->i", values[:, lag:], values[:, :-lag]) / np.maximum(total, 1e-6)


def cross_tables(codes: Ints, classes: Ints) -> Ints:
    """(p, levels, K): each line's rows by level and class, leaving out missing rows."""
    count = int(classes.max()) + 1
    cells = np.where(codes < 0, -1, codes * count + classes)
    counts = level_counts(cells)[:, 1:]
    levels = math.ceil(counts.shape[1] / count)
    padded = np.pad(counts, [(0, 0), (0, levels * count - counts.shape[1])])
    return padded.reshape(len(codes), levels, count)


def error_reduction(tables: Ints) -> Floats:
    """Goodman and Kruskal's lambda: the share of errors in guessing the last axis that the other removes."""
    modal = tables.sum(axis=1).max(axis=1)
    return (tables.max(axis=2).sum(axis=1) - modal) / np.maximum(tables.sum(axis=(1, 2)) - modal, 1)


def dependence_p_values(tables: Ints, weight: float) -> Floats:
    """The G test of each table, with a row counting as `weight` independent ones."""
    down, across = tables.sum(axis=2), tables.sum(axis=1)
    expected = down[:, :, None] * across[:, None, :] / np.maximum(down.sum(axis=1), 1)[:, None, None]
    statistic = 2 * weight * special.rel_entr(tables, expected).sum(axis=(1, 2))
    freedom = ((down > 0).sum(axis=1) - 1) * ((across > 0).sum(axis=1) - 1)
    return special.chdtrc(np.maximum(freedom, 1), np.maximum(statistic, 0))


def class_aucs(ranks: Floats, classes: Ints) -> Floats:
    """(p, K): the AUC of each line of midranks for each class against the rest, in its better direction."""
    known = ~np.isnan(ranks)
    inside = level_sums(known.astype(float), classes)
    pairs = inside * (known.sum(axis=1, keepdims=True) - inside)
    wins = level_sums(np.where(known, ranks, 0), classes) - inside * (inside + 1) / 2
    return 0.5 + np.abs(wins - pairs / 2) / np.maximum(pairs, 1)


@dataclass(frozen=True)
class RankTest:
    """The chance that a marked row ranks above another, and its two-sided p-value."""

    auc: float
    p_value: float


def rank_test(ranks: Floats, marked: Bools, weight: float = 1.0) -> RankTest:
    """Mann and Whitney's test on one line of midranks, with a row counting as `weight` independent ones."""
    marked, ranks = marked[~np.isnan(ranks)], ranks[~np.isnan(ranks)]
    inside, outside = int(marked.sum()), int((~marked).sum())
    if not inside or not outside or not np.ptp(ranks):
        return RankTest(0.5, 1.0)
    lead = ranks[marked].mean() - ranks[~marked].mean()
    error = ranks.std(ddof=1) * np.sqrt((1 / inside + 1 / outside) / weight)
    return RankTest(float(0.5 + lead / len(ranks)), float(2 * special.ndtr(-abs(lead) / error)))


def correlations(values: Floats, other: Floats) -> Floats:
    """Pearson's r of each line with `other`, over the rows where the line is known."""
    known = (~np.isnan(values)).astype(float)
    rows = np.maximum(known.sum(axis=1), 1)
    spread = np.maximum(known @ other**2 - (known @ other) ** 2 / rows, TINY)
    return standardised(values) @ other / np.sqrt(values.shape[1] * spread)
