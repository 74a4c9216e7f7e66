"""A script or notebook as cells of Python, and a scratch copy of its folder."""

import ast
import json
import os
import re
import shutil
import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from unfooled.errors import UserError

MOST_FILES = 2000
MOST_BYTES = 50_000_000
PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")


class Place(NamedTuple):
    file: str
    cell: int
    """Counts a notebook's code cells from 1. It is 0 in a script."""
    line: int

    def __str__(self) -> str:
        return f"{self.file}, cell {self.cell}, line {self.line}" if self.cell else f"{self.file}:{self.line}"


def _without_magics(cell: str) -> str:
    """Magics and shell lines are never run. Every line keeps its number."""
    if cell.startswith("%%") and not cell.startswith(PYTHON_CELL_MAGICS):
        return ""
    try:
        ast.parse(cell)
    except SyntaxError:
        cell = re.sub(r"(?m)^([ \t]*)%time ", r"\1", cell)
        return re.sub(r"(?m)^([ \t]*)([%!]|pip install ).*$", r"\1pass", cell).lstrip(" ")
    return cell


@dataclass(frozen=True)
class Source:
    """The code to trace, by cell."""

    path: Path
    cells: dict[int, str]

    @classmethod
    def read(cls, path: Path) -> "Source":
        if path.suffix not in (".py", ".ipynb"):
            raise UserError(f"{path}: give a Python script (.py) or a notebook (.ipynb).")
        try:
            if path.suffix == ".py":
                with tokenize.open(path) as file:
                    return cls(path.resolve(), {0: file.read()})
            cells = json.loads(path.read_bytes())["cells"]
            code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        except (ValueError, KeyError, TypeError, SyntaxError) as error:
            raise UserError(f"{path} cannot be read ({error}). Open it and save it again as UTF-8.") from None
        return cls(path.resolve(), {number: _without_magics(cell) for number, cell in enumerate(code, 1)})

    def text(self, place: Place) -> str:
        if place.file == self.path.name:
            source = self.cells[place.cell]
        else:
            module = self.path.parent / place.file
            source = module.read_text(encoding="utf-8", errors="replace") if module.exists() else ""
        return "".join(source.split("\n")[place.line - 1 : place.line]).strip()

    def files(self) -> list[Path]:
        """The nearest files of its folder, as many as are quick to copy. Environments are left out."""
        chosen: list[Path] = []
        folders = [self.path.parent]
        size = 0
        for folder in folders:
            for path in sorted(folder.glob("[!.]*")):
                if len(chosen) + len(folders) > MOST_FILES:
                    return chosen
                if not os.access(path, os.R_OK):
                    continue
                if path.is_dir():
                    if not any((path / mark).exists() for mark in ("pyvenv.cfg", "conda-meta")):
                        folders.append(path)
                elif path.is_file() and (path.suffix == ".py" or size + path.stat().st_size < MOST_BYTES):
                    size += path.stat().st_size
                    chosen.append(path)
        return chosen

    def copy_folder(self, copy: Path) -> None:
        copy.mkdir(parents=True)
        for folder in self.path.parent.glob("[!.]*/"):
            if folder.is_dir():
                (copy / folder.name).mkdir()
        for path in self.files():
            target = copy / path.relative_to(self.path.parent)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
