"""Shuffling the labels that `data.prepare` reads: as pandas hands them over, or in copies of its files."""

import csv
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from unfooled.stats.outputs import Ints


def _holds_labels(column: pd.Series, labels: pd.Series) -> bool:
    """Whether a column of a file is the target under another name or coding."""
    counts, wanted = column.value_counts(), labels.value_counts()
    if len(wanted) > len(labels) / 2:
        return bool(labels.isin(column).mean() > 0.9)
    if len(column) == len(labels) and len(counts) <= len(labels) / 10:
        return bool(labels.groupby(column.to_numpy()).nunique().max() == 1)
    return sorted(counts) == sorted(wanted)


@dataclass
class Relabeller:
    """Finds the labels of the prepared table in the frames that it was made from."""

    labels: pd.Series
    features: pd.Index
    shuffles: bool = True
    """False for a trial run, in which every label stays put."""
    found: bool = False

    def _columns(self, frame: pd.DataFrame) -> list[Any]:
        if not frame.columns.is_unique:
            return []
        if self.labels.name in frame:
            return [self.labels.name]
        dropped = (name for name in frame.columns[:1000] if name not in self.features)
        return [name for name in dropped if _holds_labels(frame[name], self.labels)]

    def _source(self, column: pd.Series) -> Ints:
        """Classes that `prepare` leaves out stay put. The others are known by name, or by their sizes."""
        kept = column.isin(self.labels.dropna())
        if column[kept].nunique() < 2:
            kept = column.map(column.value_counts()).isin(self.labels.value_counts())
        rows = np.flatnonzero(kept if column[kept].nunique() > 1 else column.notna())
        source = np.arange(len(column))
        if self.shuffles:
            source[rows] = np.random.default_rng(0).permutation(rows)
        return source

    def change(self, frame: pd.DataFrame, typed: pd.DataFrame | None = None) -> bool:
        """Shuffle its labels in place, if it has any. A frame of text is searched by way of `typed`."""
        typed = frame if typed is None else typed
        names = self._columns(typed)
        for name in names:
            frame[name] = frame[name].array[self._source(typed[name])]
        self.found |= bool(names)
        return bool(names)


@contextmanager
def in_pandas(relabeller: Relabeller, files: list[Path]) -> Iterator[None]:
    """Change whatever pandas reads, in any format and from any path."""

    def intercepted(reader: Callable) -> Callable:
        @wraps(reader)
        def read(*arguments: Any, **options: Any) -> Any:
            found = reader(*arguments, **options)
            for frame in found.values() if isinstance(found, dict) else [found]:
                if isinstance(frame, pd.DataFrame):
                    relabeller.change(frame)
            return found

        return read

    with ExitStack() as patches:
        for name in (name for name in dir(pd) if name.startswith("read_")):
            patches.enter_context(patch.object(pd, name, intercepted(getattr(pd, name))))
        yield


def _rewrite_array(relabeller: Relabeller, file: Path) -> None:
    array = np.load(file)
    if relabeller.change(frame := pd.DataFrame(array)):
        np.save(file, frame.to_numpy(array.dtype).reshape(array.shape))


def _rewrite_parquet(relabeller: Relabeller, file: Path) -> None:
    if relabeller.change(frame := pd.read_parquet(file)):
        frame.to_parquet(file)


def _rewrite_text(relabeller: Relabeller, file: Path) -> None:
    with file.open(encoding="latin-1") as text:  # Every byte comes back as it was.
        first = text.readline()
    delimiter = max(",\t; ", key=lambda mark: (mark in first and mark != " ", first.count(mark)))
    named = pd.to_numeric(pd.Series(next(csv.reader([first], delimiter=delimiter))), errors="coerce").isna()
    layout: dict[str, Any] = {"sep": delimiter, "encoding": "latin-1", "header": 0 if named.any() else None}
    cells = pd.read_csv(file, dtype=str, na_filter=False, **layout)
    if relabeller.change(cells, pd.read_csv(file, **layout)):
        rows = cells.to_csv(sep=delimiter, index=False, header=False)
        file.write_text(first + rows if named.any() else rows, encoding="latin-1")


@contextmanager
def in_files(relabeller: Relabeller, files: list[Path]) -> Iterator[None]:
    """Rewrite the files, for any other reader. One that is no plain table is left as it is."""
    rewriters = {".npy": _rewrite_array, ".parquet": _rewrite_parquet}
    for file in files:
        with suppress(ValueError, csv.Error):
            rewriters.get(file.suffix.lower(), _rewrite_text)(relabeller, file)
    yield
