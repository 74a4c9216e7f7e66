"""Import a script's libraries once, then fork a run for each job that arrives on standard input."""

from __future__ import annotations

import ast
import importlib
import os
import pickle
import signal
import sys
import traceback
from contextlib import suppress
from typing import Any

from .script import run
from .stubs import StubFinder

SAFE_TO_FORK = {"numpy", "pandas", "scipy", "sklearn", "imblearn", "xgboost", "lightgbm", "statsmodels"}


def _import_libraries(cells: list[tuple[int, str]]) -> None:
    """A failure is left for the run to meet, at its line."""
    for _, source in cells:
        with suppress(SyntaxError, ValueError):
            for node in ast.walk(ast.parse(source)):
                names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
                if isinstance(node, ast.ImportFrom) and node.module:
                    names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
                for name in names:
                    if name.partition(".")[0] in SAFE_TO_FORK:
                        with suppress(Exception):
                            importlib.import_module(name)


def serve() -> None:
    jobs = os.fdopen(os.dup(0), "rb")
    replies = os.dup(1)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    finder: Any = StubFinder()
    sys.meta_path.insert(0, finder)
    while jobs.peek(1):
        job = pickle.load(jobs)
        _import_libraries(job["cells"] + job["modules"])
        child = os.fork()
        if not child:
            try:
                os.close(replies)
                signal.alarm(job["seconds"])
                run(job)
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        os.write(replies, b".")
