"""Change a fold's test rows, and watch the outputs of those that were left alone."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.candidates.contract import Setup
from unfooled.checks.probes.bench import REAL, Attempt, Bench, change, toward
from unfooled.checks.probes.planting import starting_labels
from unfooled.stats.outputs import Ints, rows_of


@dataclass(frozen=True)
class Reordered:
    change: float
    help: float
    """How far the part of the outputs that stays with the position follows the labels, as a z score."""


def _raised(values: NDArray, steps: NDArray) -> NDArray:
    with np.errstate(invalid="ignore"):
        rise = steps * np.nan_to_num(pd.DataFrame(values).std().to_numpy(dtype=float))
        whole = (np.nan_to_num(values) % 1 == 0).all(axis=0)
    return values + np.where(whole, np.ceil(rise), rise).astype(values.dtype)


def shifted(X: Any, steps: NDArray) -> Any:
    """X with each number raised by `steps` of its column's SD. Counts stay whole, and are never lowered."""
    if not isinstance(X, pd.DataFrame):
        return _raised(X, steps) if X.dtype.kind in "fi" else X
    numbers = X.select_dtypes("number")
    values = _raised(numbers.to_numpy(dtype=float, na_value=np.nan), steps[:, : numbers.shape[1]])
    moved = pd.DataFrame(values, X.index, numbers.columns)
    moved = moved.astype({name: kind for name, kind in numbers.dtypes.items() if kind != np.float64})
    return pd.concat([moved, X.drop(columns=numbers.columns)], axis=1)[X.columns]


def rearranged(X: Any, source: Ints) -> Any:
    """X with each row's features taken from row `source`, and with its index left in place."""
    return rows_of(X, source).set_axis(X.index) if isinstance(X, pd.DataFrame) else X[source]


def _halves(attempt: Attempt) -> tuple[Ints, Ints]:
    """Places in the test fold to watch, and rows to change. In time, a row may draw on those before it."""
    design, (train, test) = attempt.setup.problem.design, attempt.setup.folds[0]
    order = np.argsort(design.unit[test], kind="stable") if design.forward else np.arange(len(test))
    watched = order[: (len(test) + 1) // 2]
    return watched, np.setdiff1d(np.arange(len(design.y)), np.concatenate([train, test[watched]]))


def _outlying(attempt: Attempt, rows: Ints, rng: np.random.Generator) -> Attempt:
    """Columns move by very different amounts, since moving all alike leaves nearest neighbours alone."""
    X = attempt.setup.problem.X
    steps = np.zeros(X.shape, dtype=np.float32)
    steps[rows] = rng.uniform(1, 5, steps[rows].shape) * 10 ** rng.uniform(-1, 1, X.shape[1])
    return attempt.on_features(shifted(X, steps))


def _copied(attempt: Attempt, rows: Ints, rng: np.random.Generator) -> Attempt:
    """The rows become copies of a training row: this reaches text, and no code can call it out of range."""
    X, train = attempt.setup.problem.X, attempt.setup.folds[0][0]
    source = np.arange(len(X))
    if isinstance(X, pd.DataFrame):
        text = X.select_dtypes(exclude="number")
        for _, column in text.items():  # A level that vanished would change the columns of `get_dummies`.
            rows = rows[column.iloc[rows].isin(column.iloc[train]).to_numpy()]
    source[rows] = rng.choice(train)
    return attempt.on_features(rearranged(X, source))


def probe_features(bench: Bench, setups: list[Setup], count: int) -> float | None:
    """The largest change in `count` attempts; None if the analysis took none of the changed tables."""
    rng, changes = np.random.default_rng([setups[0].seed, 6]), []
    for number, labels in enumerate(islice(starting_labels(setups[0]), count)):
        attempt = Attempt(setups[number % len(setups)], labels)
        watched, rows = _halves(attempt)
        attempt = replace(attempt, watched=watched)
        moved = bench.largest(attempt, (alter(attempt, rows, rng) for alter in (_outlying, _copied)))
        changes += [] if moved is None else [moved]
        if moved and moved > REAL:
            break
    return max(changes, default=None)


def probe_order(bench: Bench, setups: list[Setup]) -> Reordered | None:
    """Reverse each fold's test rows. Their outputs should go with them."""
    changes, pulls = [], []
    for setup in setups:
        attempt, source = Attempt(setup, setup.problem.design.y), np.arange(len(setup.problem.X))
        source[attempt.test] = attempt.test[::-1]
        mirrored = replace(
            attempt.on_features(rearranged(setup.problem.X, source)), labels=attempt.labels[source]
        )
        before, after = bench.tried(attempt), bench.tried(replace(mirrored, watched=slice(None, None, -1)))
        if before is None or after is None:
            return None
        changes.append(change(setup.problem, before, after))
        pull = toward(attempt.labels[attempt.test], (before.scores - after.scores)[0])
        pulls.append(pull * np.sqrt(len(np.unique(setup.problem.design.unit[attempt.test])) / 2))
    return Reordered(max(changes), float(np.sum(pulls) / np.sqrt(len(pulls))))
