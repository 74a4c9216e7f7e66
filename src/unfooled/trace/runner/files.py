"""Watches the calls that read and write tables."""

from __future__ import annotations

import inspect
import os
from typing import Any

from .paths import Paths, as_path
from .recorder import Recorder

READERS = {
    "read_csv", "read_table", "read_excel", "read_parquet", "read_json", "read_pickle", "read_feather",
    "read_stata", "read_spss", "read_sas", "read_fwf", "loadtxt", "genfromtxt", "load",
}  # fmt: skip
WRITERS = {
    "to_csv", "to_excel", "to_parquet", "to_pickle", "to_feather", "to_hdf", "savetxt", "save", "save_model",
}  # fmt: skip


def _first_path(function: Any, args: tuple, options: dict[str, Any]) -> str:
    names = list(inspect.signature(function).parameters)
    return as_path(args[0] if args else options.get(names[0]))


class FileHooks(Recorder):
    """Hooks that keep reading and writing inside the scratch copy, and follow tables through files."""

    def __init__(self, job: dict[str, Any], log: Any) -> None:
        super().__init__(job, log)
        self.paths = Paths(job)
        self.written: dict[str, list[str]] = {}
        """The digests of the tables in each file that the run wrote."""

    def _read(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        path = os.path.expanduser(_first_path(function, args, options))
        saved = self.written.get(os.path.realpath(path))
        if saved:
            self.note(reads=saved)
            return function(*args, **options)
        if path:
            path = self.paths.to_read(path)
            options.pop(next(iter(inspect.signature(function).parameters)), None)
            args = (path, *args[1:])
        table = self.bind(function(*args, **options))
        digest = self.digest(table)
        self.emit("read", place, path=self.paths.original(path), table=digest)
        if digest and self.open:
            self.open[-1]["reads"].append(digest)
        return table

    def _write(self, function: Any, _: tuple, /, *args: Any, **options: Any) -> Any:
        """Compiled code can write unseen by the guard. A table that is read back keeps its history."""
        path = _first_path(function, args, options)
        if path:
            self.paths.check_write(path)
            tables = [getattr(function, "__self__", None), *args[1:2]]
            self.passed(*tables)
            self.written[os.path.realpath(os.path.expanduser(path))] = self.digests(tables)
        return function(*args, **options)
