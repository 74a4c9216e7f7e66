"""The target: its task, its classes and its codes."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled import limits
from unfooled.errors import UserError, listing, suggestion
from unfooled.plan.table import Data
from unfooled.stats.outputs import Bools

_PLAIN_PAIRS = [
    ("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("n", "y"),
    ("neg", "pos"), ("negative", "positive"), ("control", "case"), ("absent", "present"),
]  # fmt: skip


def as_text(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def spelling(value: Any) -> str:
    """One form for a value as typed in a plan and as read from a table."""
    if isinstance(value, str | int) and re.fullmatch(r"-?\d{16,}", digits := str(value).strip()):
        return digits  # As a float it would equal its neighbours.
    try:
        return as_text(float(value))
    except (TypeError, ValueError):
        return str(value).strip().casefold()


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


def numbers_are_classes(labels: pd.Series) -> bool:
    counts = labels.value_counts().sort_index()
    values = counts.index.to_numpy()
    if len(values) == 2:
        return True
    if (values % 1 != 0).any() or len(values) > min(20, len(labels) / 3):
        return False
    numbered = (np.diff(values) == 1).all() and values[0] in (0, 1)
    if numbered and (len(values) == 3 or counts.min() > counts.max() / 2):
        return True
    raise UserError(
        f"`{labels.name}` holds {len(values)} whole numbers, which could be classes or amounts. "
        "Add `task: classification` or `task: regression` under `data`."
    )


def find_classes(labels: pd.Series, task: str | None) -> list:
    """The classes in sorted order; none for regression."""
    labels = labels.dropna()
    name, values = labels.name, sorted(labels.unique())
    if len(values) < 2:
        raise UserError(
            f"`{name}` has {len(values)} distinct labels to explore, so there is nothing to predict."
        )
    numeric = labels.dtype.kind == "f"
    if labels.dtype.kind == "M" or (task == "regression" and not numeric):
        raise UserError(
            f"`{name}` holds {listing(values, most=3)}, which are not numbers. "
            "Name a numeric target, list its missing marks in `data.missing`, or use `task: classification`."
        )
    if task == "regression" or (task is None and numeric and not numbers_are_classes(labels)):
        return []
    if len(values) > limits.CLASSES:
        raise UserError(
            f"`{name}` has {len(values):,} classes, above the limit of {limits.CLASSES}. "
            "Check `data.target` and `data.task`, or merge classes."
        )
    whole = numeric and all(value.is_integer() for value in values)
    return [int(value) if whole else float(value) if numeric else str(value) for value in values]


def encode(labels: pd.Series, classes: list) -> NDArray:
    """Class codes, with -1 for any other label; or a regression's values."""
    if not classes:
        return labels.to_numpy(dtype=float)
    position, levels = pd.factorize(labels)
    known = {spelling(name): code for code, name in enumerate(classes)}
    return np.array([*(known.get(spelling(level), -1) for level in levels), -1])[position]


def positive_class(data: Data, classes: list) -> int | None:
    """The code of the positive class, where the plan or the labels say."""
    names = list(map(spelling, classes))
    if data.positive is None:
        return next((names.index(pair[1]) for pair in _PLAIN_PAIRS if set(pair) == set(names)), None)
    if len(classes) != 2:
        raise UserError(f"`data.positive` needs a target with two classes, and `{data.target}` is not one.")
    if spelling(data.positive) not in names:
        raise UserError(f"`data.positive` is `{data.positive}`, but the classes are {listing(classes)}.")
    return names.index(spelling(data.positive))
