"""Making sense of what users' code hands back, and of what it did to its inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.data.labels import encode, spelling
from unfooled.errors import AnalysisError
from unfooled.stats.outputs import Ints, Outputs
from unfooled.usercode import guarded


def _same(given: Any, original: Any) -> bool:
    if isinstance(original, pd.DataFrame | pd.Series):
        return original.equals(given)
    return bool(given.shape == original.shape and given.tobytes() == original.tobytes())


def call_on_copies(function: Callable, X: Any, y: Any, *rest: Any) -> Any:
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


def _aligned(returned: Any, count: int, shown: NDArray | None) -> Any:
    """A pandas object is read by its index, and by its columns where these name the classes."""
    if isinstance(returned, pd.DataFrame) and shown is not None:
        named = {spelling(column): column for column in returned}
        if len(named) == returned.shape[1] and set(named) == set(map(spelling, shown)):
            returned = returned[[named[spelling(label)] for label in np.sort(shown)]]
    if isinstance(returned, pd.DataFrame | pd.Series):
        rows = returned.index
        if rows.dtype.kind in "iu" and rows.is_unique and rows.isin(range(count)).all():
            return returned.reindex(range(count))
    return returned


def _wanted_values(returned: Any, count: int, wanted: Ints, shown: NDArray | None) -> NDArray:
    advice = "Give one prediction a row, in the order of the rows, or for classes one column a class."
    try:
        values = np.asarray(_aligned(returned, count, shown))
    except (TypeError, ValueError, RuntimeError):
        raise AnalysisError(f"It gave a {type(returned).__name__} that is no array. {advice}") from None
    widths = {1} if shown is None else {1, len(shown)}
    if values.ndim not in (1, 2) or len(values) != count or values.size // count not in widths:
        gave = f"predictions of shape {values.shape}" if values.ndim else f"`{str(returned)[:60]}`"
        raise AnalysisError(f"It gave {gave} for {count} rows. {advice}")
    values = values.reshape(count, -1)[wanted]
    if missing := int(pd.isna(values).any(axis=1).sum()):
        raise AnalysisError(f"{missing} of its predictions are NaN. Predict every row of every test fold.")
    return values


def _from_scores(scores: NDArray, shown: NDArray, high: int) -> Outputs:
    """Numbers from 0 to 1 are probabilities; others are decision values, which change class at 0."""
    chances = bool(((scores >= 0) & (scores <= 1 + 1e-6)).all())
    if scores.shape[1] > 1:
        scores = scores[:, np.argsort(np.argsort(shown))]
        ranking = scores if len(shown) > 2 else scores[:, 1:] if chances else np.diff(scores)
    elif len(shown) == 2:
        # The ranking ignores `chances`, so that no row's score depends on the other rows' range.
        ranking = scores if high else 1 - scores
        scores = np.hstack([chances - scores, scores])[:, :: 1 if high else -1]
    else:
        raise AnalysisError("It predicted numbers that are not labels. Give labels, or one column a class.")
    return Outputs(scores.argmax(axis=1)[None], ranking[None], scores[None] if chances else None)


def interpret(returned: Any, count: int, wanted: Ints, shown: NDArray | None, high: int) -> Outputs:
    """Outputs for the `wanted` ones of `count` rows, from labels, scores or probabilities.

    `shown[code]` is the label that the user's code knows each class by. A single column of scores is for
    class `high`; several columns follow the sorted `shown` labels.
    """
    values = _wanted_values(returned, count, wanted, shown)
    strays = values[:, 0]
    if shown is not None and values.shape[1] == 1 and len(pd.unique(strays)) <= len(shown):
        labels = encode(pd.Series(strays), list(shown))
        if labels.min() >= 0:
            chances = np.eye(len(shown))[labels][None]
            return Outputs(labels[None], chances[..., len(shown) == 2 :], chances)
        strays = strays[labels < 0]
    try:
        numbers = values.astype(float)
    except (TypeError, ValueError):
        raise AnalysisError(f"It predicted `{strays[0]}`, which is neither a label nor a number.") from None
    if not np.isfinite(numbers).all():
        raise AnalysisError("Some of its predictions are infinite. Look for overflow.")
    return Outputs(numbers.T, numbers[None]) if shown is None else _from_scores(numbers, shown, high)
