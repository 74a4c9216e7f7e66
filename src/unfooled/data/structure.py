"""Groups, sites and time, from the columns that the plan names."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.data.table import origin
from unfooled.design import Clock, Design
from unfooled.errors import UserError
from unfooled.plan.table import Data
from unfooled.stats.outputs import Ints
from unfooled.targets.contract import Target


def levels(column: pd.Series) -> Ints:
    """A code for each distinct value, the missing one included."""
    return pd.factorize(column, use_na_sentinel=False)[0]


def groups(frame: pd.DataFrame, data: Data) -> Ints | None:
    if data.group is None:
        return None
    column = frame[data.group.column]
    if data.group.pattern is None:
        return levels(column)
    pattern = re.compile(data.group.pattern)
    names = []
    for line, value in column.items():
        found = pattern.fullmatch(str(value)) or pattern.search(str(value))
        if found is None:
            raise UserError(
                f"{origin(data)}, line {line}: `{value}` in `{column.name}` does not match "
                f"`data.group.pattern`. Mend the pattern or the value."
            )
        names.append(found[min(1, pattern.groups)])
    return levels(pd.Series(names))


def sites(frame: pd.DataFrame, data: Data) -> Ints | None:
    return None if data.site is None else levels(frame[data.site])


def moments(frame: pd.DataFrame, data: Data) -> NDArray:
    return np.arange(len(frame)) if data.time is None else frame[data.time].to_numpy()


def steps(frame: pd.DataFrame, data: Data) -> Ints:
    return np.unique(moments(frame, data), return_inverse=True)[1]


def design_of(
    frame: pd.DataFrame,
    data: Data,
    target: Target,
    unit: NDArray,
    within: Sequence[str] = (),
    horizon: int | None = None,
) -> Design:
    """With a `horizon`, even one of 0, models may only predict later rows."""
    clock = None if horizon is None else Clock(steps(frame, data), max(1, horizon))
    return Design.of(
        target.encode(frame),
        target,
        unit=unit,
        site=sites(frame, data),
        within=tuple(levels(frame[name]) for name in within),
        forward=data.forward,
        clock=clock,
    )
