"""The rows that hold the values that a plan names."""

from collections.abc import Sequence

import pandas as pd

from unfooled.errors import UserError, suggestion
from unfooled.stats.outputs import Bools
from unfooled.targets.spelling import as_text, spelling


def among(column: pd.Series, values: Sequence[str]) -> Bools:
    wanted = set(map(spelling, values))
    return column.isin([level for level in column.dropna().unique() if spelling(level) in wanted]).to_numpy()


def matching(column: pd.Series, values: Sequence[str], key: str) -> Bools:
    """The rows that hold one of the plan's values, each of which must occur."""
    for value in values:
        if not among(column, [value]).any():
            known = map(as_text, column.dropna().unique()[:1000])
            raise UserError(
                f"`{key}` has `{value}`, which `{column.name}` never is. {suggestion(value, known)}"
            )
    return among(column, values)
