"""A column as a few named levels, none so rare that it would point at a person."""

import numpy as np
import pandas as pd

from unfooled.stats.outputs import Bools, Ints
from unfooled.targets.spelling import as_text

FEWEST_UNITS = 5
"""A level is named, and a measurement summed up, only over so many units."""
FEW_NUMBERS = 5
"""A column with no more distinct numbers than this is one of categories, such as a grade."""
OTHER, MISSING = "(other)", "(missing)"


def has_levels(column: pd.Series) -> bool:
    return column.dtype.kind not in "fiuM" or column.nunique() <= FEW_NUMBERS


def _name(value: object) -> str:
    return str(value.date()) if isinstance(value, pd.Timestamp) else as_text(value)


def named_levels(column: pd.Series, unit: Ints, most: int) -> dict[str, Bools]:
    """The rows of each of the commonest levels, in sorted order. The rest are pooled; gaps are in none."""
    code, values = pd.factorize(column, sort=True)
    known = code >= 0
    units = np.bincount(np.unique(np.stack([code[known], unit[known]]), axis=1)[0], minlength=len(values))
    kept = sorted(at for at in np.argsort(-units, kind="stable")[:most] if units[at] >= FEWEST_UNITS)
    levels = {_name(values[at]): code == at for at in kept}
    rest = known & ~np.isin(code, kept)
    return levels | {OTHER: rest | levels.get(OTHER, False)} if rest.any() else levels


def thirds(column: pd.Series, reference: pd.Series) -> dict[str, Bools]:
    """The rows in each third of the `reference` values. Cuts are rounded to three digits, or to days."""
    cuts: pd.Series = reference.dropna().quantile([1 / 3, 2 / 3]).dropna()
    rounded = cuts.dt.floor("D") if column.dtype.kind == "M" else cuts.map(lambda cut: float(f"{cut:.3g}"))
    levels, left, above = {}, column.notna().to_numpy(), ""
    for cut in rounded.drop_duplicates():
        inside = left & (column <= cut).to_numpy()
        levels[f"{above}, up to {_name(cut)}".removeprefix(", ")] = inside
        left, above = left & ~inside, f"over {_name(cut)}"
    return {name: rows for name, rows in (levels | {above or OTHER: left}).items() if rows.any()}
