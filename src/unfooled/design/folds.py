"""Cross-validation folds and random holdouts that never split a unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unfooled.design import Design
from unfooled.errors import UserError
from unfooled.stats.holdout import default_fraction
from unfooled.stats.outputs import Bools, Fold, Ints, tested_rows
from unfooled.stats.segments import codes, first_rows, quantile_bins


@dataclass(frozen=True)
class Folding:
    """Folds, and the cells that they make: a fold crossed with the strata, and with time blocks."""

    design: Design
    folds: Sequence[Fold]

    @cached_property
    def tested(self) -> Ints:
        return tested_rows(self.folds)

    @cached_property
    def fold(self) -> Ints:
        """The fold that tests each row. Rows that are only trained on come last."""
        fold = np.full(len(self.design.y), len(self.folds))
        for number, (_, test) in enumerate(self.folds):
            fold[test] = number
        return fold

    @cached_property
    def pooled(self) -> bool:
        """Whether labels could hardly move inside these folds, as with leave-one-out.

        That is when most rows lie in a fold with one label only. Rows with the commonest label are not
        counted, since folds without a rare class do not hold that class still.
        """
        if self.design.timed or len(self.folds) < 2:
            return False
        label, fold = codes(self.design.y[self.tested]), self.fold[self.tested]
        labels_in_fold = np.bincount(fold[first_rows(codes(fold, label))])
        stuck = labels_in_fold[fold[label != np.bincount(label).argmax()]] == 1
        return bool(2 * stuck.sum() > len(stuck))

    @cached_property
    def part(self) -> Ints:
        """The rows among which labels move and scores compare: each fold, or all the folds if pooled."""
        return (self.fold == len(self.folds)).astype(np.intp) if self.pooled else self.fold

    @cached_property
    def cell(self) -> Ints:
        return codes(self.part, self.design.stratum, self.design.block)

    @cached_property
    def inner(self) -> list[list[Fold]]:
        """Folds for tuning inside each training set: the other outer folds, where there are enough."""
        return [self._inner(number, train) for number, (train, _) in enumerate(self.folds)]

    def _inner(self, number: int, train: Ints) -> list[Fold]:
        inside = self.design.rows(train)
        if inside.forward:
            folds = _forward(inside, 2)
        else:
            others = self.fold[train]
            enough = not (self.pooled or inside.crossed) and len(set(others) - {number}) > 1
            folds = partition(others if enough else inside.unit % 3)
        return [(train[fit], train[test]) for fit, test in folds]


def partition(part: Ints) -> list[Fold]:
    return [(np.flatnonzero(part != number), np.flatnonzero(part == number)) for number in np.unique(part)]


def _forward(design: Design, count: int) -> list[Fold]:
    period = quantile_bins(np.arange(design.units), count + 1)[design.unit]
    folds = [
        (np.flatnonzero(period < now), np.flatnonzero(period == now)) for now in range(1, period.max() + 1)
    ]
    return _learnable(design, folds)


def _crossed(design: Design, count: int, seed: int) -> list[Fold]:
    """In each period, each half of the groups is predicted from the earlier rows of all other groups."""
    assert design.clock
    period = quantile_bins(design.clock.step, (count + 1) // 2 + 1)
    half = _dealt(design, 2, seed)
    tests = [
        np.flatnonzero((period == now) & (half == side))
        for now in range(1, period.max() + 1)
        for side in (0, 1)
    ]
    return _learnable(
        design,
        [(np.flatnonzero(~np.isin(design.unit, design.unit[test])), test) for test in tests if len(test)],
    )


def _learnable(design: Design, folds: list[Fold]) -> list[Fold]:
    """Each fold trained on the labels that were known by then. Folds with nothing to learn from go."""
    if clock := design.clock:
        folds = [(train[clock.known_before(test)[train]], test) for train, test in folds]
    return [(train, test) for train, test in folds if len(train) and np.ptp(design.y[train]) > 0]


def _dealt(design: Design, count: int, seed: int) -> Ints:
    """Each row's part, when the units are dealt out in stratified order."""
    part = np.empty(design.units, dtype=np.intp)
    part[stratified_order(design, np.random.default_rng(seed))] = np.arange(design.units) % count
    return part[design.unit]


def stratified_order(design: Design, rng: np.random.Generator) -> Ints:
    """Units in random order inside each label and site, so that assigning them in turn stratifies."""
    site = design.site[first_rows(design.unit)]
    return np.lexsort((rng.random(design.units), site, design.target.unit_strata(design.y, design.unit)))


def random_holdout(design: Design, fraction: float | None, seed: int | list[int]) -> Bools:
    """Seal a stratified share of the units. By default a rare class makes the study a small one."""
    rng = np.random.default_rng(seed)
    order = stratified_order(design, rng)
    label = design.target.unit_strata(design.y, design.unit)[order]
    sizes = np.bincount(label)
    quotas = np.diff(
        np.round(np.cumsum(sizes) * (fraction or default_fraction(design.size.balanced_units))), prepend=0
    )
    if fraction is None:
        quotas = np.minimum(quotas, np.maximum(0, sizes - 2))  # folds need two units of each label
    sealed = np.zeros(design.units, dtype=bool)
    for value, quota in enumerate(quotas.astype(int)):
        spaced = (np.arange(quota) + rng.random()) * sizes[value] / max(1, quota)
        sealed[order[label == value][spaced.astype(int)]] = True
    return sealed[design.unit]


def scarcest(design: Design) -> tuple[int, str]:
    """The most folds that the units allow, and a clause that says why."""
    counts = design.size.per_class
    if design.forward or not len(counts):
        most = design.units - 1 if design.forward else design.units
        return most, f"the number of independent units is {design.units}"
    return int(counts.min()), design.target.scarcity(int(counts.argmin()), int(counts.min()))


def make_folds(design: Design, count: int, seed: int) -> Folding:
    """Stratified folds of whole units, or forward folds; fewer than `count` where units are scarce."""
    most, reason = scarcest(design)
    if most < 2:
        raise UserError(f"No folds can be made: {reason}. Collect more, or merge or remove a rare class.")
    if design.forward:
        return checked_folds(design, _forward(design, min(count, most)))
    if design.crossed:
        return checked_folds(design, _crossed(design, count, seed))
    return checked_folds(design, partition(_dealt(design, min(count, most), seed)))


def checked_folds(design: Design, folds: Sequence[Fold]) -> Folding:
    """Refuse, before anything is fitted, folds on which a score or a shuffle would mean nothing."""
    if not folds:
        raise UserError("No folds can be made: the label never varies before the last period.")
    for number, (train, test) in enumerate(folds, start=1):
        if not len(train) or not len(test):
            raise UserError(f"Fold {number} is empty. Use fewer folds.")
        if design.forward and design.unit[train].max() >= design.unit[test].min():
            raise UserError(
                f"Fold {number} trains on a time block that it tests, or a later one. Give `folds` a number."
            )
        if np.isin(design.unit[test], design.unit[train]).any():
            raise UserError(f"Fold {number} has a row or group on both sides. Keep each group in one fold.")
        if design.target.names and np.ptp(design.y[train]) == 0:
            absent = design.target.names[1 if design.y[train][0] == 0 else 0]
            raise UserError(f"Class `{absent}` is absent from the training rows of fold {number}.")
    folding = Folding(design, folds)
    if len(np.unique(folding.tested)) < len(folding.tested):
        raise UserError("A row is tested in two folds. Use folds that test each row once, such as k-fold.")
    return folding
