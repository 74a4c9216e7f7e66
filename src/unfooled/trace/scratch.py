"""The scratch copy that a run works in."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from unfooled.trace.source import Source

MOST_FILES = 2000
MOST_BYTES = 50_000_000
ENVIRONMENTS = ("pyvenv.cfg", "conda-meta")


def mirrored(path: Path, mirror: Path) -> Path:
    return mirror / path.relative_to(path.anchor)


def _named_above(source: Source) -> Iterator[Path]:
    """What the code names in the folders above its own, as far up as it goes or was started from."""
    folder, text = source.path.parent, "\n".join(source.cells.values())
    levels = 0
    if re.search(r"""\.\.[/\\"']|\.parent\.parent|\.parents|dirname\(.*dirname|cwd\(\)""", text):
        levels = 2 if re.search(r"\.\.[/\\]+\.\.|\.parents|(\.parent){3}", text) else 1
    if Path.cwd() in folder.parents[:2]:
        levels = max(levels, 1 + folder.parents.index(Path.cwd()))
    words = set(re.findall(r"[\w-]+", text))
    for parent in folder.parents[:levels]:
        yield from (path for path in sorted(parent.glob("[!.]*")) if path.stem in words and path.stem)


@dataclass(frozen=True)
class Scratch:
    """What to copy, and what to keep a run away from."""

    files: list[Path]
    folders: list[Path]
    protected: list[Path]
    """Nothing in these may change."""
    hidden: tuple[Path, ...] = ()
    """Tables that may not be read. With any, no table outside the copy may be."""

    @classmethod
    def around(cls, source: Source) -> Self:
        """The nearest files, as many as are quick to copy. Environments are left out."""
        home = source.path.parent
        above = [path for path in _named_above(source) if not home.is_relative_to(path)]
        files: list[Path] = []
        folders = [home]
        waiting = [*sorted(home.glob("[!.]*")), *above]
        size = 0
        for path in waiting:
            if not os.access(path, os.R_OK) or any(os.path.exists(path / mark) for mark in ENVIRONMENTS):
                continue
            if path.is_dir():
                folders.append(path)
                waiting += sorted(path.glob("[!.]*"))[: max(0, MOST_FILES - len(waiting))]
            elif path.is_file():
                fits = len(files) < MOST_FILES and size + path.stat().st_size < MOST_BYTES
                if fits or path.suffix == ".py":
                    size += path.stat().st_size
                    files.append(path)
        return cls(files, folders, [home, *above])

    def make(self, mirror: Path, home: Path) -> None:
        """Paths from where the command was started also work from the script's own folder, `home`."""
        for folder in {home, *self.folders, *(path.parent for path in self.files)}:
            mirrored(folder, mirror).mkdir(parents=True, exist_ok=True)
        for path in self.files:
            with suppress(FileNotFoundError):
                shutil.copyfile(path, mirrored(path, mirror))
        if Path.cwd() in home.parents:
            for path in list(mirrored(Path.cwd(), mirror).glob("*")):
                with suppress(FileExistsError):
                    (mirrored(home, mirror) / path.name).symlink_to(path)
