"""Where a run may read and write. The scratch copy of `/a/b` is `MIRROR/a/b`."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

CHANGING = {
    "os.chdir": 1, "os.chmod": 1, "os.link": 2, "os.mkdir": 1, "os.remove": 1, "os.rename": 2, "os.rmdir": 1,
    "os.truncate": 1, "os.utime": 1, "shutil.rmtree": 1, "sqlite3.connect": 1,
}  # fmt: skip
"""Audit events that change a file, or lead to that, with the number of their arguments that are paths."""


def _under(path: str, folder: str) -> bool:
    return os.path.commonpath([path, folder]) == folder


def as_path(value: Any) -> str:
    return os.fsdecode(value) if isinstance(value, (str, bytes, os.PathLike)) else ""


class Paths:
    """Leads a script's paths to the scratch copy, and keeps it out of the real folders."""

    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job

    def _is_protected(self, path: str) -> bool:
        real = any(_under(path, place) for place in self.job["protected"])
        return real and not _under(path, self.job["scratch"])

    def _is_installed(self, path: str) -> bool:
        return any(_under(path, os.path.realpath(home)) for home in (sys.prefix, sys.base_prefix))

    def in_copy(self, text: str) -> str:
        """An absolute path into the real folders leads to the copy, unless its file was too large to copy."""
        if not text.startswith(("/", "~/")) or "\0" in text:
            return text
        path = os.path.realpath(os.path.expanduser(text))
        if not self._is_protected(path) or not os.path.isdir(os.path.dirname(self.job["mirror"] + path)):
            return text
        if os.path.exists(path) and not os.path.exists(self.job["mirror"] + path):
            return text
        return self.job["mirror"] + path + ("/" if text.endswith("/") else "")

    def original(self, path: str) -> str:
        mirror = self.job["mirror"]
        return path[len(mirror) :] if path.startswith(mirror + os.sep) else path

    def to_read(self, path: str) -> str:
        """The file that a read of this path gets."""
        name, data = re.split(r"[\\/]", path.partition("?")[0])[-1], self.job["data"]
        if data and name == os.path.basename(data):
            return data
        places = [path]
        if not self.job["hidden"]:
            places.append(self.original(os.path.abspath(path)))
            places += [os.path.join(self.job["started_in"], path), os.path.join(self.job["folder"], name)]
        found = next(filter(os.path.isfile, places), path)
        if "://" in found:
            raise OSError("it reads from the network. Save the table under that name, beside the file")
        self.check_read(found, table=True)
        return os.path.abspath(found)

    def check_read(self, path: str, table: bool = False) -> None:
        """In a study, any table outside the scratch copy might hold sealed rows."""
        if not self.job["hidden"]:
            return
        path = os.path.realpath(path)
        table = table or os.path.splitext(path)[1].lower() in self.job["data_suffixes"]
        cached = "/." in path and not self._is_protected(path)
        installed = self._is_installed(path) or "site-packages" in path.split("/")
        given = path == self.job["data"] or _under(path, self.job["scratch"])
        if path in self.job["hidden"] or (
            table and os.path.isfile(path) and not (cached or installed or given)
        ):
            raise PermissionError(f"{path} may hold sealed rows. List it under `code` if it does not")

    def check_write(self, path: str) -> None:
        path = os.path.realpath(os.path.expanduser(path))
        if self._is_protected(path):
            raise PermissionError(f"a traced run may not change {path}. Use a relative path")

    def guard(self, event: str, args: tuple) -> None:
        """An audit hook."""
        if event == "open" and as_path(args[0]):
            writing = args[2] & (os.O_WRONLY | os.O_RDWR)
            (self.check_write if writing else self.check_read)(as_path(args[0]))
        for path in filter(None, map(as_path, args[: CHANGING.get(event, 0)])):
            if not (event == "os.mkdir" and os.path.isdir(path)):
                self.check_write(path)
