"""The findings on a family of effects that say nothing of its results."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from unfooled.claims.effects.columns import Columns
from unfooled.claims.effects.family import shuffler_of
from unfooled.design import Design
from unfooled.errors import listing
from unfooled.plan.model import Plan
from unfooled.records.base import Check, Finder
from unfooled.stats.holdout import FEWEST_UNITS

testable = Finder("testable_effects", "comparability")
arrangements = Finder("arrangements", "confirmation")
skewed = Finder("skewed_features", "confirmation")
gaps = Finder("missing_confounds", "comparability")
MOST_SKEWED = 100
RANKS = "Add `rank: true` under `effects`."


def enough_units(design: Design) -> Check:
    size = design.size
    if size.units < FEWEST_UNITS or (size.per_class < design.target.fewest_sealed).any():
        summary = "There are too few independent units, in all or of one class, for an interval."
        return arrangements("fail", summary, "Collect more units.")
    if not shuffler_of(design, 0).enough:
        summary = "The labels have fewer than 20 distinct arrangements, so no p-value could reach 0.05."
        return arrangements("fail", summary, "Collect more units, or shuffle within coarser levels.")
    return arrangements("pass", "The labels can be shuffled in enough ways for a test.")


def too_skewed(columns: pd.DataFrame, design: Design) -> list[str]:
    """The measurements whose mean is not yet near normal in the rarest class, by Cochran's rule."""
    size = design.size
    units = size.per_class.min() if len(size.per_class) else size.units / 2
    skew = columns.skew().abs()
    suspects = columns.loc[:, (skew > 2) & (25 * skew**2 > units)]
    return list(suspects.columns[((suspects > suspects.min()) & (suspects < suspects.max())).any()])


def _skew(family: Columns, plan: Plan) -> Check:
    names = too_skewed(family.frame, family.design)
    if not names:
        return skewed("pass", "No feature is too skewed for its mean to be compared.")
    seen = f"{len(names):,} features are strongly skewed: {listing(names, most=3)}."
    assert plan.effects
    if len(names) > MOST_SKEWED and (plan.registered or plan.effects.carry > MOST_SKEWED):
        return skewed("fail", f"{seen} Among so many means, wrong accepts cannot be held to alpha.", RANKS)
    return skewed(
        "warn", f"{seen} A few large values sway their means, so real effects may be missed.", RANKS
    )


def of_the_columns(family: Columns, plan: Plan, rows: int) -> Iterator[Check]:
    """`rows` counts those that lack a confound too."""
    if lacking := rows - len(family.frame):
        yield gaps("warn", f"{lacking:,} of {rows:,} rows lack a confound, and are left out.")
    association = family.association
    free = len(family.frame) - association.basis.shape[1]
    if free < FEWEST_UNITS or np.abs(association.label_residuals).max() <= 1e-9 * association.label.std():
        summary = "The sites and the confounds leave too little of the target for any effect to be measured."
        yield testable("fail", summary, "Collect rows that differ in the target but not in those.")
    elif not association.varies.any():
        summary = "No feature varies, apart from what the sites and the confounds explain."
        yield testable("fail", summary, "Add a feature that is not among `data.confounds`.")
    else:
        count = association.varies.sum()
        yield testable("pass", f"{count:,} of {len(family.names):,} effects vary, and can be tested.")
        if not family.rank:
            yield _skew(family, plan)
