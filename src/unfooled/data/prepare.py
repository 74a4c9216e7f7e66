"""Running `data.prepare`, and probing it as other code is probed."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, Literal
from unittest.mock import patch

import numpy as np
import pandas as pd

from unfooled.errors import AnalysisError, UserError, listing
from unfooled.plan.code import is_code
from unfooled.plan.named_files import prepare_inputs
from unfooled.plan.table import Data
from unfooled.plan.values import flow_list
from unfooled.usercode import guarded, load
from unfooled.usercode.files import afresh, is_data, watching, without_data


@dataclass(frozen=True)
class PrepareProbe:
    """What moved in the prepared table when the labels in its files were shuffled."""

    moved: Literal["nothing", "columns", "values", "rows", "rows by class"] | None
    """None if the probe could not run."""
    detail: str = ""


def _undeclared(data: Data, problem: str, files: list[str]) -> UserError:
    return UserError(
        f"`{data.prepare}` {problem}, so an edit there would go unnoticed. "
        f"Add `reads: {flow_list(files)}` under `data`; a folder will do."
    )


def _call(data: Data, paths: list[str]) -> pd.DataFrame:
    with guarded():
        frame = load(str(data.prepare))(*map(os.path.expanduser, paths))
    if not isinstance(frame, pd.DataFrame):
        raise UserError(
            f"`{data.prepare}` returned {type(frame).__name__}; it must return a pandas DataFrame."
        )
    return frame


def prepared(data: Data, paths: list[str]) -> pd.DataFrame:
    """The frame that `prepare` makes of these files. Any other file that it reads must be a known input."""
    inputs = prepare_inputs(data)
    try:
        with afresh(filter(is_code, inputs)), watching() as watch:
            frame = _call(data, paths)
    except AnalysisError as error:
        raise UserError(f"{error.trace}`data.prepare` failed. Mend `{data.prepare}`.") from None
    known = {Path(path).expanduser().resolve() for path in [*paths, *map(str, inputs)]}
    if unknown := sorted(os.path.relpath(file) for file in set(watch.read) - known if is_data(file)):
        folders = sorted({os.path.dirname(name) or name for name in unknown})
        raise _undeclared(data, f"reads {listing(unknown)}", unknown if len(unknown) < 4 else folders)
    return frame


def _holds_labels(column: pd.Series, labels: pd.Series) -> bool:
    """Whether a column of a file is the target under another name or coding."""
    counts, wanted = column.value_counts(), labels.value_counts()
    if len(wanted) > len(labels) / 2:
        return bool(labels.isin(column).mean() > 0.9)
    if len(column) == len(labels) and len(counts) <= len(labels) / 10:
        return bool(labels.groupby(column.to_numpy()).nunique().max() == 1)
    return sorted(counts) == sorted(wanted)


@dataclass
class _Shuffler:
    """Shuffles the labels in each frame that pandas reads."""

    real: pd.DataFrame
    target: str
    shuffled: bool = False

    def __call__(self, frame: pd.DataFrame) -> None:
        labels = self.real[self.target]
        dropped = (name for name in frame.columns[:1000] if name not in self.real)
        names = (
            [self.target] if self.target in frame else [n for n in dropped if _holds_labels(frame[n], labels)]
        )
        for name in names if frame.columns.is_unique else []:
            # Classes that `prepare` leaves out stay put. The others are known by name, or by their sizes.
            column = frame[name]
            kept = column.isin(labels.dropna())
            if column[kept].nunique() < 2:
                kept = column.map(column.value_counts()).isin(labels.value_counts())
            rows = np.flatnonzero(kept if column[kept].nunique() > 1 else column.notna())
            source = np.arange(len(frame))
            source[rows] = np.random.default_rng(0).permutation(rows)
            frame[name] = frame[name].array[source]
            self.shuffled = True


@contextmanager
def _intercepting(change: Callable[[pd.DataFrame], None]) -> Iterator[None]:
    """Pass whatever pandas reads through `change`, in any format and from any path."""

    def intercepted(reader: Callable) -> Callable:
        @wraps(reader)
        def read(*arguments: Any, **options: Any) -> Any:
            found = reader(*arguments, **options)
            for frame in found.values() if isinstance(found, dict) else [found]:
                if isinstance(frame, pd.DataFrame):
                    change(frame)
            return found

        return read

    with ExitStack() as patches:
        for name in (name for name in dir(pd) if name.startswith("read_")):
            patches.enter_context(patch.object(pd, name, intercepted(getattr(pd, name))))
        yield


def _apart(data: Data, change: Callable[[pd.DataFrame], None]) -> pd.DataFrame | AnalysisError:
    """Run `prepare` on copies of its inputs, so that nothing it saves can reach the study."""
    paths = [Path(os.path.abspath(os.path.expanduser(name))) for name in data.path]
    with without_data([*paths, *prepare_inputs(data)], copies=True) as root, _intercepting(change):
        try:
            with watching(confined=root), patch.object(tempfile, "tempdir", str(root)):
                return _call(data, [os.path.relpath(root / path.relative_to(path.anchor)) for path in paths])
        except AnalysisError as error:
            return error


def _moved(real: pd.DataFrame, other: pd.DataFrame, target: str) -> PrepareProbe:
    if changed := set(real.columns) ^ set(other.columns):
        return PrepareProbe("columns", listing(sorted(map(str, changed)), most=3))
    before, after = real.drop(columns=target), other.drop(columns=target)[real.columns.drop(target)]
    if len(before) == len(after):
        same = [
            np.sort(pd.util.hash_pandas_object(each.astype(str), index=False)) for each in (before, after)
        ]
        if np.array_equal(same[0], same[1]):
            return PrepareProbe("nothing")
    # Rows may have come or gone. Those that stayed are paired by a column that still tells them apart.
    for key in (name for name in before if before[name].is_unique and after[name].is_unique):
        shared = before[key][before[key].isin(after[key])]
        if len(shared) >= len(before) / 10:
            first, second = (each.set_index(key).loc[shared].astype(str) for each in (before, after))
            if differing := list(first.columns[(first.fillna("") != second.fillna("")).any()]):
                return PrepareProbe("values", listing(differing, most=3))
            by_class = real[target].value_counts().to_dict() == other[target].value_counts().to_dict()
            return PrepareProbe("rows by class" if by_class else "rows")
    return PrepareProbe("values", "its features")


def probe_prepare(data: Data, real: pd.DataFrame) -> PrepareProbe:
    """With the labels in its files shuffled, nothing else in the table may move. `real` is its own frame."""
    if data.target not in real or not real.columns.is_unique:
        return PrepareProbe(None, "the target is not one plain column of its frame")
    shuffler = _Shuffler(real, data.target)
    shuffled = _apart(data, shuffler)
    found = None if isinstance(shuffled, AnalysisError) else _moved(real, shuffled, data.target)
    if found is None or found.moved != "nothing":
        again = _apart(data, lambda frame: None)
        if isinstance(again, AnalysisError):
            if isinstance(again.__cause__, PermissionError):
                return PrepareProbe(None, "it writes outside the study")
            raise _undeclared(data, f"needs a file that the plan does not name ({again})", ["FILE"])
        if _moved(real, again, data.target).moved != "nothing":
            return PrepareProbe(None, "its table differs from run to run")
    if found is None:
        return PrepareProbe(None, "it fails on shuffled labels")
    if not shuffler.shuffled:
        return PrepareProbe(None, "no column of labels was found in what it reads with pandas")
    return found
