"""A plan's safeguards: the levels that each must hold for, and whether it does."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from unfooled.plan.decision import Safeguard
from unfooled.records.audit import SafeguardResult
from unfooled.records.base import finite
from unfooled.stats.outputs import Ints
from unfooled.targets.spelling import as_text


def judged_safeguard(guard: Safeguard, level: str | None, value: float | None) -> SafeguardResult:
    value = finite(value)
    holds = None if value is None else guard.holds(value)
    return SafeguardResult(metric=guard.metric, level=level, value=value, holds=holds, bound=guard.bound)


def levels_of(guard: Safeguard, frame: pd.DataFrame) -> Iterator[tuple[str | None, Ints]]:
    """The name and the rows of each level that a safeguard must hold for."""
    if guard.by is None:
        yield None, np.arange(len(frame))
        return
    names = frame[guard.by].map(as_text, na_action="ignore").astype(object).fillna("missing").to_numpy()
    for name in sorted(set(names)):
        yield f"{guard.by} = {name}", np.flatnonzero(names == name)
