"""Arrays and estimators from a notebook, as a problem and an analysis."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone, is_classifier, is_regressor

from unfooled.analyses.contract import Analysis, Problem, dates_as_days
from unfooled.analyses.model import Model, seeded
from unfooled.analyses.planned import planned_analysis
from unfooled.analyses.procedure import Procedure
from unfooled.analyses.score import Score
from unfooled.analyses.scorers import find_metric
from unfooled.data.labels import encode, find_classes, positive_class
from unfooled.data.reading import Expected, tidy_frame
from unfooled.data.structure import levels
from unfooled.errors import UserError, listing
from unfooled.plan import analyses as planned
from unfooled.plan.table import Data
from unfooled.stats.design import Design
from unfooled.stats.folds import Folding, checked_folds, scarcest
from unfooled.stats.holdout import exploration_blocks
from unfooled.stats.metrics import METRICS
from unfooled.stats.segments import codes

CONVERT = "In Python, convert the values first, as with `pandas.to_numeric` or `pandas.to_datetime`."
ARGUMENTS = "Outside a plan, `task` and `positive` are arguments of the call, or `--task` and `--positive`."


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


def implied_task(analysis: Any, metric: str | None, task: str | None) -> bool | None:
    """Whether it is a classification, if the arguments tell without the labels."""
    if task not in (None, "classification", "regression"):
        raise UserError(f"`task` is `{task}`; it must be `classification` or `regression`.")
    if task is not None:
        return task == "classification"
    tagged = hasattr(analysis, "__sklearn_tags__") and not isinstance(analysis, type)
    if tagged and (is_classifier(analysis) or is_regressor(analysis)):
        return bool(is_classifier(analysis))
    return METRICS[metric].task != "regression" if metric in METRICS else None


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
            metric or ("accuracy" if names else None), "metric", classes, code if scored else fallback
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


def _given_folding(problem: Problem, folds: Any) -> Folding:
    design, positions = problem.design, np.arange(len(problem.X))
    groups = design.unit if design.units < len(design.y) else None
    pairs = folds.split(problem.X, design.y, groups) if hasattr(folds, "split") else folds
    pairs = [(positions[train], positions[test]) for train, test in pairs]
    folding = checked_folds(design, pairs, problem.names)
    for number, (train, _) in enumerate(pairs, start=1):
        if absent := [name for code, name in enumerate(problem.names) if code not in design.y[train]]:
            raise UserError(
                f"Class {listing(absent)} is absent from the training rows of fold {number}. "
                "Use stratified folds, or merge or remove a class that one group holds alone."
            )
    if folding.pooled and groups is None:
        # Rows that share a fold and a label may well be one subject's, so they move together.
        return Folding(replace(design, unit=codes(folding.fold)), pairs)
    return folding


def make_folding(problem: Problem, folds: Any, seed: int) -> Folding:
    if not isinstance(folds, int | np.integer):
        return _given_folding(problem, folds)
    if folds < 2:
        raise UserError(f"`folds` is {folds}; it must be at least 2.")
    folding = problem.folding(int(folds), seed)
    if len(folding.folds) < folds:
        reason = scarcest(problem.design, problem.names)[1]
        warnings.warn(f"Using {len(folding.folds)} folds, not {folds}: {reason}.", stacklevel=3)
    return folding


def _features(X: Any) -> pd.DataFrame:
    frame = pd.DataFrame(X).rename(columns=str)
    declared = set(frame.select_dtypes("category"))
    return dates_as_days(_read(frame, "X", Expected(categorical=declared.__contains__)))


def make_analysis(
    analysis: Any, kind: str, problem: Problem, metric: str | None
) -> tuple[Analysis | Score, Problem]:
    """Code gets `X` as it was given. A model given by name gets it as a plan would read it."""
    kinds = ("model", "procedure", "score")
    if kind not in kinds:
        raise UserError(f"`kind` is `{kind}`; the choices are {listing(kinds)}.")
    frame, classification = isinstance(problem.X, pd.DataFrame), problem.classes is not None
    if isinstance(analysis, str):
        entry = planned.Analysis.model_validate({kind: analysis, "frame": frame})
        if kind == "model":
            problem = replace(problem, X=_features(problem.X))
        return planned_analysis(entry, classification, metric or problem.metric.name), problem
    if kind == "model" and hasattr(analysis, "fit") and not isinstance(analysis, type):
        return Model(lambda seed: seeded(clone(analysis, safe=False), seed)), problem
    if not callable(analysis):
        raise UserError(
            f"With kind `{kind}`, the analysis must be {'an estimator or ' * (kind == 'model')}a function."
        )
    if kind == "model":
        return Model(
            (lambda seed: seeded(analysis(), seed)) if isinstance(analysis, type) else analysis
        ), problem
    if kind == "procedure":
        return Procedure(analysis, frame), problem
    return Score(analysis, metric or problem.metric.name, frame), problem
