"""The built-in effects: each feature against the target, net of the confounds and the strata."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from unfooled.claims.effects.family import PILOT, Family
from unfooled.design import Design
from unfooled.features.table import TableFeatures
from unfooled.stats.adjustment import adjustment
from unfooled.stats.effects import Association, Estimates
from unfooled.stats.outputs import Floats
from unfooled.targets.numbers import Numbers


def as_columns(features: pd.DataFrame, *, every_level: bool = False) -> pd.DataFrame:
    """Numbers, with `NAME = LEVEL` for each level of a text column. Of two levels, one says it all."""
    features = TableFeatures(features).dates_as_days().frame()
    texts = features.select_dtypes(exclude=["number", "bool"])
    parts = [features.drop(columns=texts.columns).astype(float)]
    for name, column in texts.items():
        levels = pd.get_dummies(column, prefix=str(name), prefix_sep=" = ", dtype=float)
        levels[column.isna()] = np.nan
        parts.append(levels.iloc[:, 1:] if levels.shape[1] == 2 and not every_level else levels)
    columns = pd.concat(parts, axis=1)
    return columns.loc[:, ~columns.columns.duplicated()]


@dataclass
class Columns(Family):
    """`frame` has the features, as numbers."""

    confounds: Floats
    rank: bool

    @classmethod
    def of(
        cls,
        features: pd.DataFrame,
        confounds: pd.DataFrame,
        design: Design,
        *,
        rank: bool,
        seed: int,
        names: list[str] | None = None,
    ) -> Self:
        """Rows that lack a confound are left out: filling it in would leave them confounded."""
        rows = np.flatnonzero(confounds.notna().all(axis=1))
        columns = as_columns(features.iloc[rows], every_level=names is not None)
        columns = columns if names is None else columns.reindex(columns=names)
        known = as_columns(confounds.iloc[rows]).to_numpy()
        return cls(columns, design.rows(rows), list(columns.columns), seed, known, rank)

    @cached_property
    def association(self) -> Association:
        design, target = self.design, self.design.target
        label = (design.y == target.positive_code if target.names else design.y).astype(float)
        followed = pd.Series(label).rank().to_numpy() if self.rank else label
        basis = adjustment(followed.astype(float), design.stratum, self.confounds, design.unit)
        return Association(self.frame.to_numpy(), label, basis, design.unit, bool(target.names), self.rank)

    @cached_property
    def shuffled(self) -> Design:
        """What the confounds leave of the label (Freedman and Lane 1983)."""
        return replace(self.design, y=self.association.label_residuals, target=Numbers())

    @cached_property
    def _scales(self) -> Floats | None:
        """With groups, chance moves a feature that differs between them more than one that differs inside."""
        if self.design.units == len(self.frame):
            return None
        pilot = self.association.correlations(self.shuffler(self.seed + 2).labels(1, PILOT))
        return np.maximum(np.sqrt(np.mean(pilot**2, axis=0)), 1e-9)

    def statistics(self, labels: Floats) -> Floats:
        correlations = self.association.correlations(labels)
        return correlations if self._scales is None else correlations / self._scales

    def values(self) -> Floats:
        return self.estimates().estimates

    def estimates(self) -> Estimates:
        return self.association.estimates
