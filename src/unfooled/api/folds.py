"""The `folds` argument, as a folding."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from unfooled.candidates.contract import Problem
from unfooled.design.folds import Folding, checked_folds, scarcest
from unfooled.errors import UserError, listing
from unfooled.stats.segments import codes


def _given_folding(problem: Problem, folds: Any) -> Folding:
    design, positions = problem.design, np.arange(len(problem.features))
    groups = design.unit if design.units < len(design.y) else None
    pairs = folds.split(problem.features.X, design.y, groups) if hasattr(folds, "split") else folds
    pairs = [(positions[train], positions[test]) for train, test in pairs]
    folding = checked_folds(design, pairs)
    for number, (train, _) in enumerate(pairs, start=1):
        if absent := [name for code, name in enumerate(design.target.names) if code not in design.y[train]]:
            raise UserError(
                f"Class {listing(absent)} is absent from the training rows of fold {number}. "
                "Use stratified folds, or merge or remove a class that one group holds alone."
            )
    if folding.pooled and groups is None:
        # Rows that share a fold and a label may well be one subject's, so they move together.
        return Folding(replace(design, unit=codes(folding.fold)), pairs)
    return folding


def make_folding(problem: Problem, folds: Any, seed: int) -> Folding:
    if not isinstance(folds, int | np.integer):
        return _given_folding(problem, folds)
    if folds < 2:
        raise UserError(f"`folds` is {folds}; it must be at least 2.")
    folding = problem.folding(int(folds), seed)
    if len(folding.folds) < folds:
        reason = scarcest(problem.design)[1]
        warnings.warn(f"Using {len(folding.folds)} folds, not {folds}: {reason}.", stacklevel=3)
    return folding
