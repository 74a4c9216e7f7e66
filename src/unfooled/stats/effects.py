"""Many features against one label: standardised effects, their intervals, and the best of each shuffle.

Shuffles are exact where the label has no bearing on a feature at all, but mislead where it changes only the
spread. The intervals allow for that, and lean on large samples instead. So an effect must pass both.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from unfooled.stats.adjustment import orthonormal, residuals
from unfooled.stats.outputs import Bools, Floats, Ints
from unfooled.stats.segments import buckets, codes

FEWEST_DF = 2
SPREAD_DOUBT = 1.5
"""An effect is most often a fluke where one end's spread came out too small: by about this factor."""
SKEW_ALLOWANCE = 3.0
RANK_SKEW_ALLOWANCE = 0.6
"""Multiples of the first-order allowance for skew. These three were set by simulation."""
TIE = 1e-5
CELLS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Estimates:
    """Effects with what their intervals need. NaN where there is none."""

    value: Floats
    error_at_zero: Floats
    """The standard error if the effect is 0."""
    error: Floats
    """If it is as estimated, when the doubt about the spread that it is measured in counts too."""
    df: Floats
    skew_down: Floats
    skew_up: Floats
    """How far the estimate's distribution may be skewed to each side."""
    correlations: bool = False
    """Whether these are on the scale of r / sqrt(1 - r²), and are shown as r."""

    def _shown(self, values: Floats) -> Floats:
        return values / np.sqrt(1 + values**2) if self.correlations else values

    @property
    def estimates(self) -> Floats:
        return self._shown(self.value)

    def _critical(self, alpha: float, side: Floats) -> Floats:
        """Student's t, and further on the side of a long tail, which samples miss (Johnson 1978)."""
        lean = np.where(side > 0, self.skew_up, self.skew_down) * (2 * ndtri(alpha / 2) ** 2 + 1) / 6
        return stdtrit(self.df, 1 - alpha / 2) + lean

    def intervals(self, alpha: float) -> tuple[Floats, Floats]:
        """Towards zero, the variance at a limit lies between that at zero and that at the estimate."""
        sign, size = np.where(self.value < 0, -1.0, 1.0), np.abs(self.value)
        inward, at_zero = self._critical(alpha, -sign), self.error_at_zero
        with np.errstate(divide="ignore", invalid="ignore"):
            growth = inward**2 * np.maximum(0, self.error**2 - at_zero**2) / size**2
            excess = size**2 - (inward * at_zero) ** 2
            near = excess / (size + np.sqrt(size**2 - (1 - growth) * excess))
        near = np.where(excess > 0, near, size - inward * at_zero)
        # Well away from zero, the noncentral t's own approximation is the wider (Johnson and Welch 1940).
        near = np.minimum(near, size + ndtri(alpha / 2) * self.error)
        outward = self._critical(alpha, sign) * np.maximum(self.error, at_zero)
        far = size + outward
        if self.correlations:  # Their variance grows outwards, as Fisher's z allows for.
            far = np.sinh(np.minimum(20, np.arcsinh(size) + outward / np.sqrt(1 + size**2)))
        ends = self._shown(sign * near), self._shown(sign * far)
        return np.minimum(*ends), np.maximum(*ends)


@dataclass(frozen=True)
class Ranking:
    """Each column's midranks, as shares. Ranks depend on the other rows, which standard errors must count."""

    values: Floats

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.values, axis=0)

    @cached_property
    def _ties(self) -> tuple[Ints, Ints]:
        """For each value, how many lie below it, and how many do not lie above."""
        ordered, rows = np.take_along_axis(self.values, self._order, axis=0), len(self.values)
        place = np.arange(rows)[:, None]
        below = np.maximum.accumulate(np.where(np.diff(ordered, axis=0, prepend=-np.inf) > 0, place, 0))
        through = np.where(np.diff(ordered, axis=0, append=np.inf) > 0, place + 1, rows)
        through = np.minimum.accumulate(through[::-1])[::-1]
        back = np.argsort(self._order, axis=0)
        return np.take_along_axis(below, back, axis=0), np.take_along_axis(through, back, axis=0)

    @property
    def shares(self) -> Floats:
        return np.add(*self._ties) / (2 * len(self.values))

    def influence(self, gradient: Floats) -> Floats:
        """How each row moves a statistic by way of the ranks, given its gradient with respect to them."""
        totals = np.cumsum(np.take_along_axis(gradient, self._order, axis=0), axis=0)
        totals = np.vstack([np.zeros_like(totals[:1]), totals])
        below, through = (np.take_along_axis(totals, ends, axis=0) for ends in self._ties)
        passed = -(below + through) / (2 * len(gradient))
        return passed - passed.mean(axis=0)


def _totals(values: Floats, unit: Ints) -> Floats:
    sizes = np.bincount(unit)
    return np.add.reduceat(values[np.argsort(unit, kind="stable")], np.cumsum(sizes) - sizes)


def _unbiased(weights: Floats, basis: Floats, unit: Ints) -> tuple[Floats, float]:
    """Weights that make up for each unit's leverage (CR2), and their degrees of freedom."""

    def stretch(leverage: Floats) -> Floats:
        return np.where(leverage < 1 - 1e-8, 1 / np.sqrt(np.maximum(1 - leverage, 1e-8)), 0)

    adjusted = weights * stretch(np.sum(basis**2, axis=1))
    for rows in buckets(unit):
        axes, strength, _ = np.linalg.svd(basis[rows], full_matrices=False)
        along = np.einsum("urk,ur->uk", axes, weights[rows]) * (stretch(strength**2) - 1)
        adjusted[rows] = weights[rows] + np.einsum("urk,uk->ur", axes, along)
    own, shared = _totals(adjusted**2, unit), _totals(adjusted[:, None] * basis, unit)
    overlap = np.sum(shared**2, axis=1)
    squares = own @ own - 2 * own @ overlap + np.sum((shared.T @ shared) ** 2)
    return adjusted, float((own - overlap).sum() ** 2 / max(squares, 1e-300))


def _equal_variance(weights: Floats, errors: Floats, unit: Ints) -> Floats:
    """The variance of `weights @ errors` if all units were alike, between them and inside them."""
    sizes = np.bincount(unit)[:, None]
    weight, total = _totals(weights[:, None], unit), _totals(errors, unit)
    between = np.sum(total**2 / sizes, axis=0)
    inside = (np.sum(errors**2, axis=0) - between) / max(1, len(unit) - len(sizes))
    return np.sum(weight**2) * between / len(unit) + (weights @ weights - np.sum(weight**2 / sizes)) * inside


def _welch_df(squares: Floats, weights: Floats, unit: Ints, df: float) -> Floats:
    """Fewer degrees of freedom where the units at one end of the label bring most of the variance."""
    own, upper = _totals(weights**2, unit), _totals(weights, unit) > 0
    ends = [end for end in (upper, ~upper) if own[end].any()]
    discount = df / (own.sum() ** 2 / (own @ own))
    counts = np.array([own[end].sum() ** 2 / (own[end] @ own[end]) for end in ends])
    parts = np.array([squares[end].sum(axis=0) for end in ends]) + 1e-300
    parts[counts.argmin()] *= SPREAD_DOUBT**2
    parts /= parts.sum(axis=0)
    return np.clip(1 / np.sum(parts**2 / np.maximum(1, discount * counts - 1)[:, None], axis=0), 1, df)


def _skews(weights: Floats, errors: Floats, df: float) -> list[Floats]:
    """How far `weights @ errors` may be skewed downwards, and upwards.

    An end of the label that missed its long tail looks both lower and steadier than it is. So the shape is
    taken from all the rows, and each end's spread from its bulk, with the benefit of the doubt.
    """
    upper = weights > 0
    ends = [errors[upper], errors[~upper]]
    bulks = np.array([np.mean(np.abs(end - np.median(end, axis=0)) ** 0.5, axis=0) ** 2 for end in ends])
    bulks = 1e-6 + bulks / np.maximum(bulks.max(axis=0), 1e-300)
    scaled = errors / np.where(upper[:, None], *bulks)
    scaled /= np.maximum(scaled.std(axis=0), 1e-300)
    shape = np.mean(scaled * scaled**2, axis=0)
    size = np.maximum(0, np.abs(shape) - np.sqrt(6 / len(errors)))
    squares, cubes = (np.array([np.sum(weights[end] ** n) for end in (upper, ~upper)]) for n in (2, 3))
    rows_a_unit = (weights @ weights) ** 2 / np.sum(weights**4) / df
    found = []
    for side in (-np.sign(shape), np.sign(shape)):
        spread = bulks * np.where([side > 0, side < 0], SPREAD_DOUBT, 1)
        share = side * (cubes @ spread**3) / (squares @ spread**2) ** 1.5
        found.append(SKEW_ALLOWANCE * size * np.maximum(0, share) * np.sqrt(rows_a_unit))
    return found


@dataclass(frozen=True)
class Association:
    """Features and a label, net of a basis. A feature's effect is over the rows that have a value of it.

    For a label of 0 and 1 it is the adjusted difference of means, in standard deviations of what is left
    unexplained. For a measurement it is the partial correlation.
    """

    X: Floats
    label: Floats
    basis: Floats
    unit: Ints
    two_classes: bool
    rank: bool = False

    def _parts(self) -> Iterator[tuple[Bools, Ints, Floats]]:
        """The rows, the columns and the basis of each set of features that have the same gaps."""
        known = np.isfinite(self.X)
        patterns: dict[bytes, list[int]] = {}
        for column, pattern in enumerate(np.packbits(known, axis=0).T):
            patterns.setdefault(pattern.tobytes(), []).append(column)
        for columns in patterns.values():
            rows = known[:, columns[0]]
            if rows.sum() > FEWEST_DF:
                basis = self.basis if rows.all() else orthonormal(self.basis[rows])
                for part in np.array_split(columns, 1 + len(columns) * len(rows) // (8 * CELLS_AT_ONCE)):
                    yield rows, part.astype(np.intp), basis

    @cached_property
    def directions(self) -> Floats:
        """Each feature's residuals, of length 1. They are all 0 for one that leaves none."""
        found = np.zeros(self.X.shape)
        for rows, columns, basis in self._parts():
            values = self.X[np.ix_(rows, columns)]
            values = Ranking(values).shares if self.rank else values - values[0]
            left = residuals(values, basis)
            size = np.linalg.norm(left, axis=0)
            found[np.ix_(rows, columns)] = left / np.where(
                size > 1e-7 * np.linalg.norm(values, axis=0), size, np.inf
            )
        return found

    @cached_property
    def _single(self) -> NDArray[np.float32]:
        """Shuffles take half the time in single precision, which `TIE` allows for."""
        return self.directions.astype(np.float32)

    @property
    def varies(self) -> Bools:
        return np.count_nonzero(self.directions, axis=0) > 0

    @cached_property
    def label_residuals(self) -> Floats:
        ranked = self.rank and not self.two_classes
        return residuals(Ranking(self.label[:, None]).shares[:, 0] if ranked else self.label, self.basis)

    def correlations(self, labels: Floats) -> NDArray:
        """(B, features): the partial correlations with B arrangements of `label_residuals`."""
        left = np.sum(labels**2, axis=1) - np.sum((labels @ self.basis) ** 2, axis=1)
        scale = np.where(left > 1e-16 * self.label.var() * len(self.label), left, np.inf)
        return (labels / np.sqrt(scale)[:, None]).astype(np.float32) @ self._single

    def _fit(self, rows: Bools, columns: Ints, basis: Floats) -> Floats | None:
        """The fields of `Estimates`, for features that all have these rows."""
        unit, x, y = codes(self.unit[rows]), self.X[np.ix_(rows, columns)], self.label[rows, None]
        ranked_x = Ranking(x) if self.rank else None
        ranked_y = Ranking(y) if self.rank and not self.two_classes else None
        x, y = ranked_x.shares if ranked_x else x - x[0], ranked_y.shares if ranked_y else y - y[0]
        x, label = residuals(x, basis), residuals(y, basis)
        squares, free = float(np.sum(label**2)), len(y) - basis.shape[1] - 1
        if free < FEWEST_DF or squares <= 1e-14 * np.sum(y**2):
            return None
        weights = label[:, 0] / squares
        slope = weights @ x
        errors = x - label * slope
        unexplained = np.maximum(np.sum(errors**2, axis=0), 1e-24 * np.sum(x**2, axis=0) + 1e-300)
        adjusted, df = _unbiased(weights, np.hstack([basis, label / np.sqrt(squares)]), unit)
        if df < FEWEST_DF:
            return None
        # Each row's influence on the slope, and on the logarithm of the scale that standardises it.
        on_slope = adjusted[:, None] * errors
        on_scale = (1 / len(y) - errors**2 / unexplained) / 2
        if not self.two_classes:
            on_scale += (label**2 / squares - 1 / len(y)) / 2
        if ranked_x:
            on_slope += ranked_x.influence(np.broadcast_to(weights[:, None], x.shape))
            on_scale -= ranked_x.influence(errors / unexplained)
        if ranked_y:
            on_slope += ranked_y.influence((errors - label * slope) / squares)
            on_scale += ranked_y.influence(label / squares + errors * slope / unexplained)
        scale = np.sqrt((free if self.two_classes else squares) / unexplained)
        at_zero, at_estimate = _totals(on_slope, unit), _totals(on_slope + slope * on_scale, unit)
        variance = np.maximum(np.sum(at_zero**2, axis=0), 1e-300)
        alike = _equal_variance(weights, errors, unit) * len(y) / free
        if_normal = alike + slope**2 / (2 * free if self.two_classes else free)
        if self.rank:  # Ranks have no tail to miss, so their own skew serves.
            skew = RANK_SKEW_ALLOWANCE * np.sum(at_zero * at_zero**2 / variance, axis=0) / np.sqrt(variance)
            skews = [np.maximum(0, -skew), np.maximum(0, skew)]
        else:
            skews = _skews(weights, errors, df)
        return np.array(
            [
                slope * scale,
                np.sqrt(np.maximum(variance, alike)) * scale,
                np.sqrt(np.maximum(np.sum(at_estimate**2, axis=0), if_normal)) * scale,
                _welch_df(at_zero**2, weights, unit, df),
                *skews,
            ]
        )

    @cached_property
    def estimates(self) -> Estimates:
        found = np.full((6, self.X.shape[1]), np.nan)
        for rows, columns, basis in self._parts():
            if (fitted := self._fit(rows, columns, basis)) is not None:
                found[:, columns] = fitted
        found[:, ~self.varies] = np.nan
        return Estimates(*found, correlations=not self.two_classes)  # type: ignore[misc]


def adjusted_p_values(observed: Floats, maxima: Floats) -> Floats:
    """For each statistic, the share of arrangements whose best is as large, the real one included.

    >>> adjusted_p_values(np.array([2.0, 9.0]), np.array([1.0, 2.0, 3.0])).tolist()
    [0.75, 0.25]
    """
    below = np.searchsorted(np.sort(maxima), observed - TIE * (np.abs(observed) + np.median(np.abs(maxima))))
    return np.where(np.isfinite(observed), (1 + len(maxima) - below) / (1 + len(maxima)), np.nan)
