"""Making sense of what users' code hands back, and of what it did to its inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from unfooled.errors import AnalysisError
from unfooled.stats.outputs import Ints, Outputs
from unfooled.targets.contract import Target
from unfooled.targets.spelling import spelling
from unfooled.usercode import guarded


def _same(given: Any, original: Any) -> bool:
    if isinstance(original, pd.DataFrame | pd.Series):
        return original.equals(given)
    if issparse(original):
        return given.shape == original.shape and _same(given.data, original.data)
    return bool(given.shape == original.shape and given.tobytes() == original.tobytes())


def call_on_copies(function: Callable, X: Any, y: Any, *rest: Any, column: str) -> Any:
    """Beside a DataFrame, the labels go as a Series named `column`, unless they are a structured array."""
    y = pd.Series(y, name=column) if isinstance(X, pd.DataFrame) and not y.dtype.names else y
    copies = X.copy(), y.copy()
    with guarded():
        returned = function(*copies, *rest)
    for name, copy, original in zip("Xy", copies, (X, y), strict=True):
        if not _same(copy, original):
            raise AnalysisError(
                f"It altered its input `{name}` in place, so in your own runs each call would start from "
                f"what the last one left. Work on a copy: `{name} = {name}.copy()`."
            )
    return returned


def _aligned(returned: Any, count: int, classes: list) -> Any:
    """A pandas object is read by its index, and by its columns where these name the classes."""
    if isinstance(returned, pd.DataFrame) and classes:
        named = {spelling(column): column for column in returned}
        if len(named) == returned.shape[1] and set(named) == set(map(spelling, classes)):
            returned = returned[[named[spelling(label)] for label in sorted(classes)]]
    if isinstance(returned, pd.DataFrame | pd.Series):
        rows = returned.index
        if rows.dtype.kind in "iu" and rows.is_unique and rows.isin(range(count)).all():
            return returned.reindex(range(count))
    return returned


def interpret(returned: Any, count: int, wanted: Ints, target: Target) -> Outputs:
    """Outputs for the `wanted` ones of `count` rows. `target` is as the user's code knows it."""
    advice = "Give one prediction a row, in the order of the rows, or for classes one column a class."
    try:
        values = np.asarray(_aligned(returned, count, target.names))
    except (TypeError, ValueError, RuntimeError):
        raise AnalysisError(f"It gave a {type(returned).__name__} that is no array. {advice}") from None
    widths = {1, len(target.returned_columns) or 1}
    if values.ndim not in (1, 2) or len(values) != count or values.size // count not in widths:
        gave = f"predictions of shape {values.shape}" if values.ndim else f"`{str(returned)[:60]}`"
        raise AnalysisError(f"It gave {gave} for {count} rows. {advice}")
    values = values.reshape(count, -1)[wanted]
    if missing := int(pd.isna(values).any(axis=1).sum()):
        raise AnalysisError(f"{missing} of its predictions are NaN. Predict every row of every test fold.")
    return target.outputs(values)
