"""Arrays from a notebook, read as a plan reads its table."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.candidates.contract import Problem, dates_as_days
from unfooled.candidates.scorers import find_metric
from unfooled.data.labels import encode, find_classes, positive_class
from unfooled.data.reading import Expected, tidy_frame
from unfooled.data.structure import levels
from unfooled.errors import UserError
from unfooled.plan.decision import Direction
from unfooled.plan.table import Data
from unfooled.stats.design import Design
from unfooled.stats.holdout import exploration_blocks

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


def as_table(X: Any) -> Any:
    X = X if isinstance(X, pd.DataFrame) else X.toarray() if hasattr(X, "toarray") else np.asarray(X)
    if X.ndim != 2 or not X.size:
        raise UserError(f"`X` has shape {X.shape}. Give one row a case and one column a feature.")
    return X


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


def _classes(y: Any, labels: pd.Series, names: list) -> tuple[NDArray, list]:
    """The classes as the caller spelt them, sorted; and the reader's `names` for them in that order."""
    firsts = np.unique(encode(labels, names), return_index=True)[1]
    spelt = np.asarray(y).ravel()[firsts]
    if spelt.dtype == object and not all(isinstance(label, str) for label in spelt):
        spelt = np.array(spelt.tolist())  # scikit-learn refuses numbers that are stored as objects
    order = np.argsort(spelt)
    return spelt[order], [names[code] for code in order]


def make_problem(
    X: Any,
    y: Any,
    classification: bool | None,
    metric: str | None,
    positive: Any,
    structure: dict[str, Any],
    folds: int,
    *,
    scored: bool = True,
    direction: Direction | None = None,
) -> Problem:
    """`structure` holds `groups`, `site`, `time` and `within`. Unless `scored`, the code scores itself."""
    given = {name: _column(values, name, len(X)) for name, values in structure.items() if values is not None}
    labels = _column(y, "y", len(X))
    labels = labels.astype(float) if labels.dtype.kind in "iu" else labels
    _require_one_order({"X": X, "y": y, **structure})
    task = {None: None, True: "classification", False: "regression"}[classification]
    with adding_remedy(ARGUMENTS):
        classes, names = None, find_classes(labels, task)
        if names:
            classes, names = _classes(y, labels, names)
            positive = dict(zip(classes.tolist(), names, strict=True)).get(positive, positive)
        data = Data(path=["X"], target="y", positive=None if positive is None else str(positive))
        code = positive_class(data, names)
        fallback = 1 if code is None else code
        found = find_metric(
            metric or ("accuracy" if names else None),
            "metric",
            classes,
            code if scored else fallback,
            direction=direction,
            values=None if names else np.asarray(labels, np.float64),
        )
    forward = "time" in given and "groups" not in given
    coded = {name: levels(column) for name, column in given.items()}
    design = Design.of(
        encode(labels, names),
        len(names),
        unit=exploration_blocks(given["time"].to_numpy(), folds) if forward else coded.get("groups"),
        site=coded.get("site"),
        within=(coded["within"],) if "within" in coded else (),
        forward=forward,
    )
    return Problem(X, design, classes, found, fallback)


def read_features(X: Any) -> pd.DataFrame:
    frame = pd.DataFrame(X).rename(columns=str)
    declared = set(frame.select_dtypes("category"))
    return dates_as_days(_read(frame, "X", Expected(categorical=declared.__contains__)))
