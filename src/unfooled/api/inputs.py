"""Arrays from a notebook, read as a plan reads its table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.candidates.contract import Problem
from unfooled.data.reading import Expected, tidy_frame
from unfooled.data.structure import levels
from unfooled.design import Design
from unfooled.errors import UserError
from unfooled.features import features_of
from unfooled.features.contract import Features
from unfooled.features.table import TableFeatures
from unfooled.metrics import find_metric
from unfooled.plan.decision import Direction
from unfooled.plan.table import Data
from unfooled.stats.holdout import exploration_blocks
from unfooled.targets import find_target
from unfooled.targets.contract import Target

CONVERT = "In Python, convert the values first, as with `pandas.to_numeric` or `pandas.to_datetime`."
ARGUMENTS = (
    "Outside a plan, `task`, `positive` and `direction` are arguments, or options such as `--positive`."
)


@contextmanager
def adding_remedy(remedy: str) -> Iterator[None]:
    """A plan's code refuses input by naming a key of the plan. Say what stands in for that key here."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{error} {remedy}") from None


def _read(frame: pd.DataFrame, origin: str, expected: Expected) -> pd.DataFrame:
    """The frame as a plan reads it, with the rows that the reader would skip as empty."""
    with adding_remedy(CONVERT):
        table = tidy_frame(frame.reset_index(drop=True), origin, expected)
    return table.frame.reindex(range(1, len(frame) + 1)).reset_index(drop=True)


def _column(values: Any, name: str, rows: int) -> pd.Series:
    """Numbers and dates stay as they are. Anything else is read as the column of a plan would be."""
    array = np.asarray(values)
    array = array[:, 0] if array.shape[1:] == (1,) else array
    if array.shape != (rows,):
        raise UserError(f"`{name}` has shape {array.shape}, but `X` has {rows} rows. Give one value a row.")
    column = pd.Series(array, name=name).replace([np.inf, -np.inf], np.nan)
    if column.dtype.kind not in "fiumM" and column.notna().any():
        expected = Expected(identifiers=["groups", "within"], labels=["y", "site"], dates=["time"])
        column = column.map(lambda value: str(value) if isinstance(value, tuple) else value)
        column = _read(column.to_frame(), name, expected)[name]
    if name != "within" and column.hasnans:
        raise UserError(
            f"`{name}` is missing at position {column.isna().argmax()}. Fill it in, or drop the row."
        )
    return column


def _require_one_order(arguments: dict[str, Any]) -> None:
    """Rows are paired by position, which is a mistake where pandas would pair them otherwise."""
    indexes = {
        name: each.index for name, each in arguments.items() if isinstance(each, pd.Series | pd.DataFrame)
    }
    for (first, rows), (name, index) in combinations(indexes.items(), 2):
        if not index.equals(rows) and index.isin(rows).all() and rows.isin(index).all():
            raise UserError(
                f"`{name}` has the index of `{first}` in another order. Give `{name}.loc[{first}.index]` to "
                f"pair rows by index, or `{name}.to_numpy()` to pair them by position."
            )


def _target(y: Any, labels: pd.DataFrame, task: str | None, positive: Any) -> tuple[Target, NDArray]:
    """The target and its encoded labels. Any classes are as the caller spelt them, and sorted so."""
    target = find_target(labels, Data.model_validate({"path": ["X"], "target": "y", "task": task}))
    spelt = None
    if target.names:
        spelt = np.asarray(y).ravel()[np.unique(target.encode(labels), return_index=True)[1]]
        if spelt.dtype == object and not all(isinstance(label, str) for label in spelt):
            spelt = np.array(spelt.tolist())  # scikit-learn refuses numbers that are stored as objects
        order = np.argsort(spelt)
        spelt, target = spelt[order], replace(target, classes=target.shown(order))
        positive = dict(zip(spelt.tolist(), target.names, strict=True)).get(positive, positive)
    target = target.with_positive(None if positive is None else str(positive))
    return replace(target, classes=spelt), target.encode(labels)


def make_problem(
    X: Any,
    y: Any,
    task: str | None,
    metric: str | None,
    positive: Any,
    structure: dict[str, Any],
    folds: int,
    *,
    scored: bool = True,
    direction: Direction | None = None,
) -> Problem:
    """`structure` holds `groups`, `site`, `time` and `within`. Unless `scored`, the code scores itself."""
    features = features_of(X)
    given = {
        name: _column(values, name, len(features)) for name, values in structure.items() if values is not None
    }
    labels = _column(y, "y", len(features))
    labels = labels.astype(float) if labels.dtype.kind in "iu" else labels
    _require_one_order({"X": X, "y": y, **structure})
    with adding_remedy(ARGUMENTS):
        target, encoded = _target(y, labels.to_frame(), task, positive)
        if not scored:
            target = replace(target, positive=target.positive_code)
        found = find_metric(metric or target.plain_metric, "metric", target, direction=direction, y=encoded)
    forward = "time" in given and "groups" not in given
    coded = {name: levels(column) for name, column in given.items()}
    design = Design.of(
        encoded,
        target,
        unit=exploration_blocks(given["time"].to_numpy(), folds) if forward else coded.get("groups"),
        site=coded.get("site"),
        within=(coded["within"],) if "within" in coded else (),
        forward=forward,
    )
    return Problem(features, design, found)


def read_features(features: Features) -> TableFeatures:
    frame = features.frame().rename(columns=str)
    declared = set(frame.select_dtypes("category"))
    return TableFeatures(_read(frame, "X", Expected(categorical=declared.__contains__))).dates_as_days()
