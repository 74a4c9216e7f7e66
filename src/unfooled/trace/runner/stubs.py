"""Plotting and display libraries are replaced by an object that accepts anything and draws nothing."""

from __future__ import annotations

import importlib.machinery
import sys
import types
from typing import Any

DRAWING = {"matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "missingno", "IPython", "graphviz"}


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

    def __exit__(self, *_: Any) -> None:
        pass

    def __iter__(self) -> Any:
        return iter([STUB, STUB])

    def __format__(self, _: str) -> str:
        return ""


STUB = Stub("stub")


class StubFinder:
    """Imports a stub in place of each drawing library."""

    def find_spec(self, name: str, *_: Any) -> Any:
        loader: Any = self
        if name.partition(".")[0] in DRAWING:
            return importlib.machinery.ModuleSpec(name, loader, is_package=True)
        return None

    def create_module(self, spec: Any) -> Stub:
        return Stub(spec.name)

    def exec_module(self, _: Any) -> None:
        pass


def silence_pandas() -> None:
    pandas = sys.modules.get("pandas")
    if pandas:
        for kind in (pandas.DataFrame, pandas.Series):
            kind.plot = kind.hist = kind.boxplot = STUB
