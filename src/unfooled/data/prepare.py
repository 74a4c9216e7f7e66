"""Running `data.prepare`, and probing it as other code is probed."""

import os
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal
from unittest.mock import patch

import numpy as np
import pandas as pd

from unfooled.data.relabelling import Relabeller, in_files, in_pandas
from unfooled.errors import AnalysisError, UserError, listing
from unfooled.plan.code import is_code
from unfooled.plan.named_files import prepare_inputs
from unfooled.plan.table import Data, Event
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


Changing = Callable[[list[Path]], AbstractContextManager[None]]


def _apart(data: Data, changing: Changing = lambda files: nullcontext()) -> pd.DataFrame | AnalysisError:
    """Run `prepare` on copies of its inputs, so that nothing it saves can reach the study."""
    paths = [Path(os.path.abspath(os.path.expanduser(name))) for name in data.path]
    inputs = list(dict.fromkeys([*paths, *(Path(os.path.abspath(path)) for path in prepare_inputs(data))]))
    with without_data(inputs, copies=True) as root:
        place = {path: root / path.relative_to(path.anchor) for path in inputs}
        # A link, or a file under one, is the user's own and must not be rewritten.
        copies = [file for file in place.values() if file.is_file() and file.resolve() == file]
        try:
            with (
                changing([file for file in copies if not is_code(file)]),
                watching(confined=root),
                patch.object(tempfile, "tempdir", str(root)),
            ):
                frame = _call(data, [os.path.relpath(place[path]) for path in paths])
            return frame.drop(columns=data.folded, errors="ignore")
        except AnalysisError as error:
            return error


def _same_rows(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    if first.shape != second.shape:
        return False
    hashes = [np.sort(pd.util.hash_pandas_object(each.astype(str), index=False)) for each in (first, second)]
    return np.array_equal(hashes[0], hashes[1])


def _moved(real: pd.DataFrame, other: pd.DataFrame, target: str) -> PrepareProbe:
    if changed := set(real.columns) ^ set(other.columns):
        return PrepareProbe("columns", listing(sorted(map(str, changed)), most=3))
    before, after = real.drop(columns=target), other.drop(columns=target)[real.columns.drop(target)]
    if _same_rows(before, after):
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


def _same(first: pd.DataFrame, second: pd.DataFrame | AnalysisError, target: str) -> bool:
    return isinstance(second, pd.DataFrame) and _moved(first, second, target).moved == "nothing"


def _obstacle(data: Data, real: pd.DataFrame) -> str | None:
    """Why `prepare` does not give its table again on copies of its inputs, if it does not."""
    again = _apart(data)
    if isinstance(again, AnalysisError):
        if isinstance(again.__cause__, PermissionError):
            return "it writes outside the study"
        raise _undeclared(data, f"needs a file that the plan does not name ({again})", ["FILE"])
    if _same(real, again, data.target):
        return None
    # Text may differ for an honest reason, such as a column of the files' paths.
    numbers = [
        each[[data.target, *each.select_dtypes("number").columns.drop(data.target, errors="ignore")]]
        for each in (real, again)
    ]
    if _same(again, _apart(data), data.target) and not _same(numbers[0], numbers[1], data.target):
        raise _undeclared(data, "gives another table without the files that the plan does not name", ["FILE"])
    return "its table differs from run to run"


def _probe_target(data: Data, real: pd.DataFrame) -> PrepareProbe:
    real = real.drop(columns=data.folded, errors="ignore")
    if data.target not in real or not real.columns.is_unique:
        return PrepareProbe(None, "the target is not one plain column of its frame")
    for way in (in_pandas, in_files):
        relabeller = Relabeller(real[data.target], real.columns)
        shuffled = _apart(data, partial(way, relabeller))
        moved = relabeller.found and not (isinstance(shuffled, pd.DataFrame) and _same_rows(real, shuffled))
        if moved:
            break
    found = None if isinstance(shuffled, AnalysisError) else _moved(real, shuffled, data.target)
    if found is None or found.moved != "nothing":
        if obstacle := _obstacle(data, real):
            return PrepareProbe(None, obstacle)
        unshuffled = partial(in_files, replace(relabeller, shuffles=False))
        if way is in_files and not _same(real, _apart(data, unshuffled), data.target):
            return PrepareProbe(None, "its files cannot be rewritten as it reads them")
    if found is None:
        return PrepareProbe(None, "it fails on shuffled labels")
    if not moved:
        return PrepareProbe(None, "its labels were not found as a column of its files")
    return found


def probe_prepare(data: Data, real: pd.DataFrame) -> PrepareProbe:
    """With the labels in its files shuffled, nothing else in the table may move. `real` is its own frame.

    A time and its event are shuffled in turn, and either may be worked out from the other.
    """
    swapped = [
        data.model_copy(update={"target": name, "event": Event(column=data.target)}) for name in data.folded
    ]
    probes = [_probe_target(each, real) for each in (data, *swapped)]
    return max(
        probes, key=lambda probe: (probe.moved in ("columns", "values", "rows"), probe.moved != "nothing")
    )
