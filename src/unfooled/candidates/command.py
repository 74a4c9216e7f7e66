"""Any program: it reads a training file and a test file without labels, and writes predictions."""

import re
import shlex
import signal
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.candidates.contract import Candidate, Predictor, Setup
from unfooled.candidates.returned import interpret
from unfooled.errors import AnalysisError, UserError
from unfooled.stats.outputs import Fold, Outputs, joined
from unfooled.targets.spelling import spelling
from unfooled.usercode import INSTALL, NOT_INSTALLED

_PREFERRED = ("probability", "score", "prediction")
_NOT_STARTED = (126, 127)
_KILLED = {
    status for sent in (signal.SIGINT, signal.SIGKILL, signal.SIGTERM) for status in (-sent, 128 + sent)
}


def _run(command: str, slots: dict[str, Any]) -> None:
    """Quotes that the user put around a slot give way to the right ones."""
    slot = r"""(["']?)\{(train|test|predictions|seed)\}\1"""
    line = re.sub(slot, lambda found: shlex.quote(str(slots[found[2]])), command)
    done = subprocess.run(line, shell=True, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    said = (done.stdout + done.stderr).decode(errors="replace")[-4000:]
    if done.returncode in _NOT_STARTED or (done.returncode and NOT_INSTALLED.search(said)):
        raise UserError(f"{said}`{command}` could not be started. {INSTALL}")
    if done.returncode in _KILLED:
        raise UserError(f"`{command}` was killed, perhaps for lack of memory. Run the same command again.")
    if done.returncode:
        raise AnalysisError(f"Its command ended with status {done.returncode}.", said)


def _named_columns(header: pd.Series, classes: list) -> list:
    """One column a class if the header names them all, else the best-named one, else all that have names."""
    named = {spelling(name): column for column, name in header.items() if name}
    names = list(map(spelling, classes))
    if not (names and set(names) <= set(named)):
        names = [name for name in _PREFERRED if name in named][:1] or list(named)
    return [named[name] for name in names]


def _counts_rows(column: pd.Series) -> bool:
    return any(list(column) == [str(first + row) for row in range(len(column))] for first in (0, 1))


def _read(path: Path, count: int, classes: list) -> NDArray:
    """One column, or one a class. A header and a first column of row numbers are allowed."""
    try:
        cells = pd.read_csv(path, header=None, dtype=str, keep_default_na=False, encoding_errors="replace")
    except (FileNotFoundError, pd.errors.EmptyDataError, pd.errors.ParserError):
        raise AnalysisError("Its command wrote no readable CSV file at `{predictions}`.") from None
    if len(cells) == count + 1:
        cells = cells.iloc[1:][_named_columns(cells.iloc[0], classes)]
    if cells.shape[1] > 1 and count > 2 and _counts_rows(cells.iloc[:, 0]):
        cells = cells.iloc[:, 1:]
    return cells.mask(cells.isin(["", "NA", "NaN", "nan"])).to_numpy(dtype=object)


class _Bound(Predictor):
    def __init__(self, command: str, setup: Setup) -> None:
        super().__init__(setup)
        self._command = command

    def _fold(self, labels: NDArray, fold: Fold) -> Outputs:
        problem, (train, test) = self.setup.problem, fold
        target = problem.target
        known = pd.DataFrame(target.label_columns(labels[train]))
        training = [problem.features.take(train).frame(), known]
        with tempfile.TemporaryDirectory() as folder:
            files = {name: Path(folder, f"{name}.csv") for name in ("train", "test", "predictions")}
            pd.concat(training, axis=1).to_csv(files["train"], index=False)
            problem.features.take(test).frame().to_csv(files["test"], index=False)
            _run(self._command, {**files, "seed": self.setup.seed})
            values = _read(files["predictions"], len(test), target.returned_columns)
        return interpret(values, len(test), np.arange(len(test)), target)

    def predict(self, labels: NDArray, *, scores: bool = True) -> Outputs:
        folds = self.setup.folds
        return joined(
            [joined([self._fold(vector, fold) for fold in folds], axis=1) for vector in labels], axis=0
        )


@dataclass(frozen=True)
class Command(Candidate):
    """A shell line that is run once a fold."""

    command: str
    settings: dict[str, Any] = field(default_factory=dict)

    def bind(self, setup: Setup) -> Predictor:
        return _Bound(self.command, setup)
