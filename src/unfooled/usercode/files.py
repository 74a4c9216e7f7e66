"""The files that users' code reads: watching Python open them, and running it where they are not."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from unfooled.plan.code import is_code

DATA_SUFFIXES = {
    ".arff", ".csv", ".dat", ".db", ".dta", ".feather", ".gz", ".h5", ".joblib", ".json", ".mat", ".npy",
    ".npz", ".parquet", ".pickle", ".pkl", ".pt", ".pth", ".rda", ".rdata", ".rds", ".sav", ".sqlite",
    ".tsv", ".txt", ".xls", ".xlsx",
}  # fmt: skip
_TOOLS = ("pyvenv.cfg", "conda-meta", "activate.R")
"""A folder with one of these in it is an environment."""


@dataclass
class Watch:
    """The files that Python code opens while it is watched."""

    confined: Path | None
    """The only folder in which it may write, if there is one."""
    opened: dict[Path, bool] = field(default_factory=dict)
    """For each file, whether it was first opened to be read."""

    @property
    def read(self) -> list[Path]:
        return [path.resolve() for path, reading in self.opened.items() if reading and path.is_file()]


_watches: list[Watch] = []


def _note(event: str, arguments: tuple) -> None:
    if event not in ("open", "sqlite3.connect") or not _watches:
        return
    if isinstance(arguments[0], str | bytes | Path):
        path = Path(os.path.abspath(os.fsdecode(arguments[0])))
        writing = event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_TRUNC))
        confined = _watches[-1].confined
        if writing and confined and not (path.resolve().is_relative_to(confined) or path.match(os.devnull)):
            raise PermissionError(f"{path} may not be written during a probe.")
        _watches[-1].opened.setdefault(path, not writing)


@cache
def _listen() -> None:
    sys.addaudithook(_note)


@contextmanager
def watching(confined: Path | None = None) -> Iterator[Watch]:
    _listen()
    _watches.append(Watch(confined))
    try:
        yield _watches[-1]
    finally:
        _watches.pop()


def is_data(file: Path) -> bool:
    """Whether a file might hold the user's data: any in the study, and those so named outside it.

    Code is not, nor what belongs to a package or to a hidden cache, such as matplotlib's list of fonts.
    """
    inside = file.is_relative_to(Path.cwd())
    parts = file.relative_to(Path.cwd()).parts if inside else file.parts
    if any(part.startswith(".") or part == "site-packages" for part in parts) or is_code(file):
        return False
    if file.is_relative_to(Path(sys.prefix).resolve()):
        return False
    return inside or file.suffix.lower() in DATA_SUFFIXES


@contextmanager
def afresh(scripts: Iterable[Path]) -> Iterator[None]:
    """Have these files imported again, now and afterwards, since old scripts read their data at the top."""
    own = set(scripts)

    def forget() -> None:
        for name, module in list(sys.modules.items()):
            if Path(getattr(module, "__dict__", {}).get("__file__") or "") in own:
                del sys.modules[name]

    forget()
    try:
        yield
    finally:
        forget()


def _programs(folder: Path) -> Iterator[Path]:
    """The study's folders, code, programs and tools: everything but its data."""
    for path in folder.iterdir():
        tool = path.name.startswith(".") or any(os.path.exists(path / mark) for mark in _TOOLS)
        program = os.access(path, os.X_OK) and not path.suffix and path.is_file()
        if tool or program or is_code(path):
            yield path
        elif path.is_dir() and not path.is_symlink() and path.name not in ("results", "logs"):
            yield from _programs(path)


@contextmanager
def without_data(declared: Iterable[Path], *, copies: bool = False) -> Iterator[Path]:
    """Work in a likeness of the study whose only data are the declared files.

    No reader finds the others there, whatever it is written in. With `copies`, the declared files cannot be
    overwritten from there either. Yields the folder that stands for the file system's root.
    """
    study, search_path = Path.cwd(), list(sys.path)
    given = {Path(os.path.abspath(path)) for path in declared}
    with tempfile.TemporaryDirectory() as scratch:
        root, places = Path(scratch).resolve(), {}
        for path in sorted({*_programs(study), *given}):
            place = places[path] = root / path.relative_to(path.anchor)
            if not os.path.lexists(place):
                place.parent.mkdir(parents=True, exist_ok=True)
                copied = path.is_file() and (is_code(path) or (copies and path in given))
                if copied:
                    shutil.copy(path, place)
                else:
                    place.symlink_to(path)
        likeness = root / study.relative_to(study.anchor)
        for folder in [study, *(path for path in study.iterdir() if path.is_dir())]:
            (likeness / folder.relative_to(study)).mkdir(parents=True, exist_ok=True)
        try:
            with chdir(likeness), afresh(filter(is_code, [*given, *places.values()])):
                yield root
        finally:
            sys.path[:] = search_path
