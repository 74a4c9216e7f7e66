"""Plotting and display libraries are replaced by an object that accepts anything and draws nothing."""

from __future__ import annotations

import importlib.machinery
import sys
import types
from concurrent.futures import Executor, Future
from typing import Any

import numpy as np

DRAWING = {
    "matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "missingno", "IPython", "graphviz", "altair",
    "bokeh", "cufflinks", "ipywidgets", "pydotplus", "scikitplot", "wordcloud", "yellowbrick",
}  # fmt: skip


class Stub(types.ModuleType):
    """Stands in for a drawing library, and for whatever it returns."""

    def __getattr__(self, name: str) -> Any:
        if name in ("__path__", "__all__"):
            return []
        if name.startswith("__"):
            raise AttributeError(name)
        return STUB

    def _itself(self, *_: Any, **__: Any) -> Any:
        return STUB

    __call__ = __getitem__ = __setitem__ = __enter__ = __round__ = _itself
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _itself
    __neg__ = __abs__ = __pow__ = __floordiv__ = __or__ = __ror__ = __and__ = _itself
    __lt__ = __le__ = __gt__ = __ge__ = _itself

    def __len__(self) -> int:
        return 2

    def __index__(self) -> int:
        return 1

    def __float__(self) -> float:
        return 1.0

    def __array__(self, *_: Any, **__: Any) -> Any:
        return _TWO_STUBS

    def __mro_entries__(self, _: Any) -> tuple:
        return ()

    def __exit__(self, *_: Any) -> None:
        pass

    def __iter__(self) -> Any:
        return iter([STUB, STUB])

    def __format__(self, _: str) -> str:
        return ""


STUB = Stub("stub")
_TWO_STUBS = np.empty(2, dtype=object)
_TWO_STUBS[0] = _TWO_STUBS[1] = STUB


def unpacked(value: Any, shape: tuple) -> Any:
    """A stub falls into as many parts as an assignment asks for."""
    return [unpacked(value, part) for part in shape] if shape and isinstance(value, Stub) else value


class InTurn(Executor):
    """Stands in for a pool of workers, so that events have one order."""

    def submit(self, function: Any, /, *args: Any, **options: Any) -> Future:
        future: Future = Future()
        future.set_result(function(*args, **options))
        return future


class StubFinder:
    """Imports a stub in place of each drawing library, and of Colab's."""

    def find_spec(self, name: str, *_: Any) -> Any:
        loader: Any = self
        colab = name == "google" and importlib.machinery.PathFinder.find_spec(name) is None
        if name.partition(".")[0] in DRAWING or colab or name.startswith("google.colab"):
            return importlib.machinery.ModuleSpec(name, loader, is_package=True)
        return None

    def create_module(self, spec: Any) -> Stub:
        return Stub(spec.name)

    def exec_module(self, _: Any) -> None:
        pass


def silence_pandas() -> None:
    pandas = sys.modules.get("pandas")
    if pandas:
        grouped = pandas.core.groupby
        for kind in (pandas.DataFrame, pandas.Series, grouped.DataFrameGroupBy, grouped.SeriesGroupBy):
            kind.plot = kind.hist = kind.boxplot = kind.iplot = STUB
        pandas.DataFrame.style = property(lambda frame: frame.get("style", STUB))
