"""Permutation importance in the test folds, at any width (Breiman 2001)."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from unfooled.stats.outputs import Floats, Ints

MOST_FEATURES = 200
"""Up to this width every feature is measured."""
SHORTLIST = 50
GROUPS = 50
MOST_ROWS, FEWEST_ROWS = 2_000, 300
PERMUTATIONS = 3
PREDICTIONS_A_FOLD = 60_000
CELLS_AT_ONCE = 10_000_000
Variant = tuple[list[str], Ints]
"""Some features, and the order of the rows that their values are taken from."""


@dataclass(frozen=True)
class FittedFold:
    """A fold's test rows, and its fitted model as a scorer."""

    X: pd.DataFrame
    score: Callable[[Any, Ints], Floats]
    """(copies of some rows end to end, those rows' places in X) -> the score of each copy."""
    inputs: Callable[[Ints, Sequence[Variant]], Floats] | None = None
    """Makes those copies, if the scorer takes something narrower than X."""

    def scores(self, rows: Ints, variants: Sequence[Variant]) -> Floats:
        width = 10 * len(self.X) if self.inputs else self.X.shape[1]  # kNN's inputs are one a training row
        step = max(1, CELLS_AT_ONCE // (len(rows) * width))
        batches = (variants[start : start + step] for start in range(0, len(variants), step))
        if self.inputs:
            return np.concatenate([self.score(self.inputs(rows, batch), rows) for batch in batches])
        X = self.X.take(rows)
        return np.concatenate([self.score(_permuted(X, batch), rows) for batch in batches])


def _permuted(X: pd.DataFrame, variants: Sequence[Variant]) -> pd.DataFrame:
    """One copy of X for each variant, with its columns taken from its rows."""
    floats = X.select_dtypes("float64")
    values = floats.to_numpy()
    copies = np.tile(values, (len(variants), 1, 1))
    sources = {
        name: np.tile(np.arange(len(X)), (len(variants), 1)) for name in X.columns.drop(floats.columns)
    }
    for place, (group, order) in enumerate(variants):
        columns = floats.columns.get_indexer(pd.Index([name for name in group if name not in sources]))
        copies[place][:, columns] = values[np.ix_(order, columns)]
        for name in sources.keys() & group:
            sources[name][place] = order
    numbers = pd.DataFrame(np.concatenate(copies), columns=floats.columns, copy=False)
    others = pd.DataFrame({name: X[name].array.take(source.ravel()) for name, source in sources.items()})
    return pd.concat([numbers, others], axis=1)[X.columns] if sources else numbers


def drops(
    folds: Sequence[FittedFold], groups: list[list[str]], seed: int, most: int = PERMUTATIONS
) -> Floats:
    """(folds, groups): the loss of score when a group's features are permuted among a fold's test rows."""
    rng, table = np.random.default_rng([seed, 5]), []
    room = PREDICTIONS_A_FOLD // len(groups)
    for fold in folds:
        rows = np.sort(rng.permutation(len(fold.X))[: int(np.clip(room, FEWEST_ROWS, MOST_ROWS))])
        orders = [rng.permutation(len(rows)) for _ in range(int(np.clip(room // len(rows), 1, most)))]
        variants = [([], orders[0]), *((group, order) for group in groups for order in orders)]
        intact, *scores = fold.scores(rows, variants)
        table.append(intact - np.reshape(scores, (len(groups), -1)).mean(axis=1))
    return np.reshape([row for row in table if np.isfinite(row).all()], (-1, len(groups)))


def narrowed(folds: Sequence[FittedFold], features: list[str], seed: int) -> list[str]:
    """The features of the groups of neighbouring columns that matter most, for a model that does not say."""
    while len(features) > MOST_FEATURES:
        size = math.ceil(len(features) / GROUPS)
        groups = [features[start : start + size] for start in range(0, len(features), size)]
        best = np.argsort(-drops(folds, groups, seed, most=1).sum(axis=0), kind="stable")
        features = [name for at in best[: max(GROUPS // 5, MOST_FEATURES // size)] for name in groups[at]]
    return features
