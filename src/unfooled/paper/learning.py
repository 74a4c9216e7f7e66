"""Folds with fewer training rows, for a learning curve."""

import numpy as np

from unfooled.design import Design
from unfooled.design.folds import Folding, stratified_order
from unfooled.stats.outputs import Ints

SHARES = (0.25, 0.5, 0.75)
FEWEST_UNITS = 5
"""Of each class, in any training fold."""


def _kept(design: Design, share: float, rng: np.random.Generator) -> Ints:
    """Whole units: the latest, where they are in time, and else a stratified draw."""
    count = max(1, round(share * design.units))
    if design.forward:
        return np.flatnonzero(design.unit >= design.units - count)
    spaced = ((np.arange(count) + rng.random()) * design.units / count).astype(int)
    return np.flatnonzero(np.isin(design.unit, stratified_order(design, rng)[spaced]))


def smaller_folding(folding: Folding, share: float, seed: int) -> Folding | None:
    """The same test rows, with a share of each fold's training units. None if that leaves too few to fit."""
    design, rng = folding.design, np.random.default_rng([seed, 6])
    folds = [(train[_kept(design.rows(train), share, rng)], test) for train, test in folding.folds]
    for train, _ in folds:
        inside = design.rows(train)
        if design.forward:
            counts = np.bincount(design.target.class_of(design.y)[train], minlength=len(design.target.names))
        else:
            counts = inside.size.per_class if design.target.counted else np.array([inside.units])
        if counts.min() < FEWEST_UNITS:
            return None
    return Folding(design, folds)


def training_size(folding: Folding) -> tuple[int, int]:
    """The mean number of rows, and of units, in a training fold."""
    sizes = [(len(train), len(np.unique(folding.design.unit[train]))) for train, _ in folding.folds]
    rows, units = np.mean(sizes, axis=0).round().astype(int).tolist()
    return rows, units
