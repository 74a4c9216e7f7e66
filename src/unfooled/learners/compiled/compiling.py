"""Compiling a loop once for each user and kind of processor.

Numba's own cache goes by a file's path and date, and every study unpacks a copy of this package. This one
goes by the source's contents, so that all the copies share it.
"""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any

import numba
from numba.core import caching

from unfooled.errors import UserError
from unfooled.files import locked

_SOURCES = Path(__file__).parent
_njit: Any = numba.njit
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
"""The loops allocate nothing and raise nothing, which makes them quicker both to compile and to run."""


@cache
def cache_folder() -> Path | None:
    """In the user's cache, or beside the sources on a node where that is read-only. None if both are."""
    sources = b"".join(path.read_bytes() for path in sorted(_SOURCES.glob("*.py")))
    name = f"{sys.implementation.cache_tag}-{numba.__version__}-{hashlib.sha256(sources).hexdigest()[:16]}"
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for parent in (Path(os.environ.get("NUMBA_CACHE_DIR") or home, "unfooled"), _SOURCES / "__pycache__"):
        with suppress(OSError):
            (parent / name).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=parent / name).close()
            return parent / name
    return None


class _Locator(caching._CacheLocator):
    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> int:
        return 0

    def get_disambiguator(self) -> str:
        return "loop"

    @classmethod
    def from_function(cls, function: Callable, file: str) -> "_Locator":
        return cls()


class _Cache(caching.FunctionCache):
    """A full disk or a damaged file costs a compilation, and nothing else."""

    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes: list[Any] = [_Locator]

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Without readying Numba to compile, which takes far longer than loading does."""
        try:
            return self._load_overload(signature, context)
        except Exception:  # unpickling raises errors of every kind
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def inner(function: Callable) -> Any:
    """A function that only compiled code calls."""
    return _njit(function, no_cpython_wrapper=True, **_OPTIONS)


def loop(function: Callable) -> Callable:
    """A function that Python calls. Of several jobs that need it, one compiles and the others wait."""
    compiled = _njit(function, nogil=True, **_OPTIONS)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        if not compiled.overloads and (folder := cache_folder()):
            compiled._cache = _Cache(function)
            with ExitStack() as turn:
                with suppress(UserError, OSError):  # without locks, each job may compile for itself
                    turn.enter_context(locked(folder / f"{function.__name__}.lock"))
                compiled.compile(tuple(map(numba.typeof, arguments)))
        return compiled(*arguments)

    return call
