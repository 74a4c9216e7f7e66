"""One run of a script, in a process of its own."""

from __future__ import annotations

import ast
import builtins
import importlib.machinery
import os
import random
import sys
import tempfile
import types
import warnings
from typing import Any

import numpy as np

from .calls import Watcher
from .rewrite import RECORDER, bound, rewritten
from .stubs import STUB, silence_pandas


def _compiled(watcher: Watcher, path: str) -> Any:
    """A file of the scratch copy, rewritten."""
    with open(path, "rb") as file:
        tree = ast.parse(file.read(), path)
    return rewritten(tree, os.path.relpath(path, watcher.job["copy"]), 0, watcher.paths.in_copy)


def _write_file(path: str, text: str, mode: str) -> None:
    with open(path, mode, encoding="utf-8") as file:
        file.write(text)
    importlib.invalidate_caches()


def _rewrite_own_modules(watcher: Watcher) -> None:
    loader: Any = importlib.machinery.SourceFileLoader
    plain = loader.get_code

    def get_code(self: Any, name: str) -> Any:
        path = os.path.realpath(self.path)
        own = path.startswith(watcher.job["mirror"] + os.sep)
        return _compiled(watcher, path) if own else plain(self, name)

    loader.get_code = get_code


def _fix_seeds() -> None:
    seeded = np.random.default_rng
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002 (the script's libraries draw from this generator)
    seeds = random.Random(0)
    vars(np.random)["default_rng"] = lambda seed=None: seeded(seeds.getrandbits(32) if seed is None else seed)


def _can_be_skipped(node: ast.stmt) -> bool:
    """Whether what follows a failure either works as it would have, or fails too for want of a name."""
    calls = [part for part in ast.walk(node) if isinstance(part, ast.Call)]
    methods = {getattr(call.func, "attr", "") for call in calls}
    if any(keyword.arg == "inplace" for call in calls for keyword in call.keywords):
        return False
    if methods & {"fit", "set_params", "remove", "pop", "append", "extend", "insert", "update"}:
        return False
    if isinstance(node, ast.Assign):
        stored = [part for part in ast.walk(node) if isinstance(getattr(part, "ctx", None), ast.Store)]
        return not any(isinstance(part, (ast.Subscript, ast.Attribute)) for part in stored)
    return isinstance(node, (ast.Expr, ast.Import, ast.ImportFrom))


def _run_cell(watcher: Watcher, namespace: dict, file: str, cell: int, source: str) -> bool:
    """Run a cell one statement at a time. Returns whether the script goes on."""
    try:
        statements = ast.parse(source).body
    except SyntaxError as error:
        watcher.emit("error", (file, cell, error.lineno or 1), text=error.msg, kind="SyntaxError")
        return False
    for node in statements:
        skippable = _can_be_skipped(node)
        names = bound(node)
        try:
            exec(rewritten(ast.Module([node], []), file, cell, watcher.paths.in_copy), namespace)
        except (Exception, SystemExit) as error:
            if isinstance(error, SystemExit) and not error.code:
                return False
            own = (file, cell, node.lineno)
            place = watcher.failed(error, own)
            if not skippable or place != own or isinstance(error, SystemExit):
                return False
            for name in names:
                namespace.pop(name, None)
    return True


def run(job: dict[str, Any]) -> None:
    folder = job["copy"]
    os.chdir(folder)
    os.environ["TMPDIR"] = tempfile.tempdir = job["scratch"]
    sys.path.insert(0, folder)
    sys.argv = [job["file"]]
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    vars(main).update(__file__=os.path.join(folder, job["file"]), display=STUB, get_ipython=STUB)
    warnings.simplefilter("ignore")
    silence_pandas()
    _fix_seeds()
    with open(job["log"], "wb") as log:
        watcher = Watcher(job, log)
        sys.addaudithook(watcher.paths.guard)
        _rewrite_own_modules(watcher)
        vars(main)["_run_file"] = lambda path: exec(_compiled(watcher, os.path.realpath(path)), vars(main))
        vars(main)["_write_file"] = _write_file
        setattr(builtins, RECORDER, watcher)
        for cell, source in job["cells"]:
            if not _run_cell(watcher, vars(main), job["file"], cell, source):
                break
        watcher.emit("end", ())
