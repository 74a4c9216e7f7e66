"""A script or notebook as cells of Python."""

import json
import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from unfooled.errors import UserError
from unfooled.trace.magics import without_magics

IS_CODE = {"code": True, "markdown": False, "raw": False}


class Place(NamedTuple):
    file: str
    cell: int
    """Counts a notebook's code cells from 1. It is 0 in a script."""
    line: int

    def __str__(self) -> str:
        return f"{self.file}, cell {self.cell}, line {self.line}" if self.cell else f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Source:
    """The code to trace, by cell."""

    path: Path
    cells: dict[int, str]

    @classmethod
    def read(cls, path: Path) -> "Source":
        if path.suffix.lower() not in (".py", ".ipynb"):
            raise UserError(f"{path}: give a Python script (.py) or a notebook (.ipynb).")
        try:
            if path.suffix.lower() == ".py":
                with tokenize.open(path) as file:
                    return cls(path.resolve(), {0: file.read()})
            cells = json.loads(path.read_bytes())["cells"]
            code = ["".join(cell["source"]) for cell in cells if IS_CODE[cell["cell_type"]]]
        except (ValueError, KeyError, TypeError, SyntaxError) as error:
            raise UserError(
                f"{path} cannot be read ({type(error).__name__}: {error}). Open it in its editor, and save it"
                " again as UTF-8."
            ) from None
        return cls(path.resolve(), {number: without_magics(cell) for number, cell in enumerate(code, 1)})

    def text(self, place: Place) -> str:
        if place.file == self.path.name:
            source = self.cells[place.cell]
        else:
            module = self.path.parent / place.file
            source = module.read_text(encoding="utf-8", errors="replace") if module.exists() else ""
        return "".join(source.split("\n")[place.line - 1 : place.line]).strip()
