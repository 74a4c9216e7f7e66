"""Classes in a table's column, and in what users' code returns."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled import limits
from unfooled.errors import AnalysisError, UserError
from unfooled.stats.outputs import Floats, Ints, Outputs
from unfooled.targets.contract import as_floats
from unfooled.targets.numbers import not_numbers
from unfooled.targets.spelling import spelling

PLAIN_PAIRS = [
    ("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("n", "y"),
    ("neg", "pos"), ("negative", "positive"), ("control", "case"), ("absent", "present"),
]  # fmt: skip


class UnclearTask(UserError):
    """The labels could be classes or amounts."""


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
    raise UnclearTask(
        f"`{labels.name}` holds {len(values)} whole numbers, which could be classes or amounts. "
        "Add `task: classification` or `task: regression` under `data`."
    )


def class_names(labels: pd.Series) -> list:
    """The distinct labels in sorted order."""
    if labels.dtype.kind == "M":
        raise not_numbers(labels)
    values = sorted(labels.unique())
    if len(values) > limits.CLASSES:
        raise UserError(
            f"`{labels.name}` has {len(values):,} classes, above the limit of {limits.CLASSES}. "
            "Check `data.target` and `data.task`, or merge classes."
        )
    if labels.dtype.kind != "f":
        return list(map(str, values))
    return list(map(int if all(value.is_integer() for value in values) else float, values))


def class_codes(labels: pd.Series, names: list) -> Ints:
    position, levels = pd.factorize(labels)
    known = {spelling(name): code for code, name in enumerate(names)}
    return np.array([*(known.get(spelling(level), -1) for level in levels), -1])[position]


def from_chances(predictions: Ints, chances: Floats) -> Outputs:
    """Outputs whose scores are the probabilities: of two classes, the second's alone."""
    return Outputs(predictions, chances[..., 1:] if chances.shape[-1] == 2 else chances, chances)


def read_outputs(values: NDArray, classes: NDArray, positive: int) -> Outputs:
    """From labels, scores or probabilities.

    A single column of scores is for the `positive` class, and several follow the sorted labels. Numbers from
    0 to 1 are probabilities; others are decision values, which change class at 0.
    """
    strays = values[:, 0]
    if values.shape[1] == 1 and len(pd.unique(strays)) <= len(classes):
        labels = class_codes(pd.Series(strays), list(classes))
        if labels.min() >= 0:
            return from_chances(labels[None], np.eye(len(classes))[labels][None])
        strays = strays[labels < 0]
    scores = as_floats(values, strays[0])
    chances = bool(((scores >= 0) & (scores <= 1 + 1e-6)).all())
    if scores.shape[1] > 1:
        ranking = scores = scores[:, np.argsort(np.argsort(classes))]
        if len(classes) == 2:
            ranking = scores[:, 1:] if chances else np.diff(scores)
    elif len(classes) == 2:
        # The ranking ignores `chances`, so that no row's score depends on the other rows' range.
        ranking = scores if positive else 1 - scores
        other = 1 - scores if chances else -scores
        scores = np.hstack([other, scores] if positive else [scores, other])
    else:
        raise AnalysisError("It predicted numbers that are not labels. Give labels, or one column a class.")
    return Outputs(scores.argmax(axis=1)[None], ranking[None], scores[None] if chances else None)
