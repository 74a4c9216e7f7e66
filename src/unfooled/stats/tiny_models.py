"""Models small enough to be a definition: a cut, a sum, a formula, an OR. A matrix has one line a column."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from unfooled.stats.association import level_sums, standardised
from unfooled.stats.outputs import Bools, Floats, Ints
from unfooled.stats.ranks import midranks

MOST_TERMS = 40


def errors_removed(guesses: np.ndarray, classes: Ints) -> float:
    """The share of the commonest class's errors that these guesses avoid."""
    errors = len(classes) - np.bincount(classes).max()
    return float(1 - np.count_nonzero(guesses != classes) / errors) if errors else 0.0


def cut_guesses(values: Floats, classes: Ints) -> Ints:
    """Each row's class, when one line of finite values is cut into ranges as large as the classes."""
    ranks, sizes = midranks(values[None]), np.bincount(classes)
    order = np.argsort(level_sums(ranks, classes)[0] / np.maximum(sizes, 1), kind="stable")
    return order[np.searchsorted(np.cumsum(sizes[order]), ranks[0])]


def forward_order(values: Floats, target: Floats) -> list[int]:
    """Lines in the order in which each most lowers the squared error left by those before it."""
    points, target = standardised(values), standardised(target)
    rows = len(target)
    along, unused = points @ target, np.einsum("ij,ij->i", points, points)
    basis = np.empty((0, rows))
    chosen: list[int] = []
    for _ in range(min(MOST_TERMS, len(points), rows // 2)):
        gains = along**2 / np.where(unused > 1e-10 * rows, unused, np.inf)
        if gains.max() <= 1e-14 * rows:
            break
        chosen.append(int(gains.argmax()))
        direction = points[chosen[-1]] - basis.T @ (basis @ points[chosen[-1]])
        direction /= np.linalg.norm(direction)
        basis = np.vstack([basis, direction])
        overlap = points @ direction
        unused -= overlap**2
        along -= overlap * (direction @ target)
    return chosen


def weights_of(values: Floats, target: Floats) -> Floats:
    """Least-squares weights of finite lines, beside a constant."""
    centred = values - values.mean(axis=1, keepdims=True)
    scale = np.maximum(np.abs(centred).max(axis=1), np.finfo(float).tiny)
    return np.linalg.lstsq(centred.T / scale, target - target.mean())[0] / scale


def logistic_margins(values: Floats, classes: Ints) -> Floats:
    """Each row's log odds of class 1, from a logistic regression with next to no penalty."""
    terms = np.vstack([np.ones(len(classes)), values])
    weights, penalty = np.zeros(len(terms)), 1e-4 * np.eye(len(terms))
    for _ in range(15):
        chances = special.expit(weights @ terms)
        curvature = (terms * chances * (1 - chances)) @ terms.T + penalty
        weights += np.linalg.solve(curvature, terms @ (classes - chances) - penalty @ weights)
    return weights @ terms


@dataclass(frozen=True)
class Formula:
    """A weighted sum of some lines."""

    lines: list[int]
    weights: Floats
    unexplained: float
    """Its squared error as a share of the target's spread, on rows that it was not fitted to."""


@dataclass(frozen=True)
class FormulaSearch:
    """Formulas are chosen and fitted on every other row, and judged on the rest."""

    values: Floats
    target: Floats
    slips: float
    """The share of rows that a formula may get wrong, as typing errors would make it."""

    def spread(self, values: Floats) -> float:
        """A squared distance from the median that all but the slips lie within."""
        return float(np.quantile(np.abs(values - np.median(values)), 1 - self.slips)) ** 2

    def judged(self, lines: list[int], weights: Floats) -> Formula:
        errors = self.target[1::2] - weights @ self.values[lines, 1::2]
        target, errors = self.target[1::2][~np.isnan(errors)], errors[~np.isnan(errors)]
        if len(errors) < len(self.target) / 4 or not np.ptp(target):
            return Formula(lines, weights, np.inf)
        spread = self.spread(target)
        return Formula(
            lines, weights, self.spread(errors) / spread if spread else errors.var() / target.var()
        )

    def fitted(self, lines: list[int]) -> Formula:
        """The better of a plain fit and one without the rows that it fits worst."""
        values, target = self.values[lines, ::2], self.target[::2]
        rows = ~np.isnan(values).any(axis=0)
        if rows.sum() <= len(lines) + 1:
            return Formula(lines, np.zeros(len(lines)), np.inf)
        values, target = values[:, rows], target[rows]
        plain = weights_of(values, target)
        errors = target - plain @ values
        errors = np.abs(errors - np.median(errors))
        good = errors <= np.quantile(errors, 1 - self.slips)
        fits = [self.judged(lines, plain), self.judged(lines, weights_of(values[:, good], target[good]))]
        return min(fits, key=lambda fit: fit.unexplained)

    def growing(self) -> list[Formula]:
        """The best formula of one line, of two lines, and so on."""
        order = forward_order(self.values[:, ::2], self.target[::2])
        return [self.fitted(order[: count + 1]) for count in range(len(order))]

    def shortest(self, formulas: list[Formula]) -> Formula:
        """The fewest lines that come within twice the best formula's error."""
        allowed = max(2 * min(formula.unexplained for formula in formulas), 1e-14)
        best = next(formula for formula in formulas if formula.unexplained <= allowed)
        for line in reversed(best.lines):
            rest = [other for other in best.lines if other != line]
            if rest and (shorter := self.fitted(rest)).unexplained <= allowed:
                best = shorter
        return best


def one_sided_rules(values: Floats, marked: Bools, exceptions: int) -> Bools:
    """(2p, n): for each line, the rows above all unmarked ones but the exceptions; then those below them."""
    ends = np.vstack([values, -values])
    ends[np.isnan(ends)] = -np.inf
    others = ends[:, ~marked]
    place = others.shape[1] - 1 - exceptions
    return ends > np.partition(others, place, axis=1)[:, place, None]


def cover(rules: Bools, marked: Bools, most: int, fewest_rows: float) -> list[int]:
    """Up to `most` rules, each the one that fires for most of the marked rows that are still left."""
    left = rules[:, marked]
    chosen: list[int] = []
    while len(chosen) < most and (counts := left.sum(axis=1)).max(initial=0) >= fewest_rows:
        chosen.append(int(counts.argmax()))
        left = left[:, ~left[chosen[-1]]]
    return chosen
