"""Labels that a procedure takes from a global or an enclosing variable, where no shuffle reaches them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.candidates.contract import Setup
from unfooled.checks.probes.planting import starting_labels
from unfooled.checks.probes.prober import REAL, Attempt, Prober, change
from unfooled.stats.outputs import Ints

Binding = tuple[str, Any, Callable[[Any], None]]
ATTEMPTS = 8


def _bindings(function: Any) -> Iterator[Binding]:
    """Each variable that the function can see: its name, its value, and a way to rebind it."""
    function = function.func if isinstance(function, partial) else function
    if isinstance(function, FunctionType):
        for name, value in list(function.__globals__.items()):
            yield name, value, partial(function.__globals__.__setitem__, name)
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            if cell != type(cell)():
                yield name, cell.cell_contents, partial(setattr, cell, "cell_contents")


def _spells(values: Any, y: NDArray) -> bool:
    """Whether these are the labels under any coding. A measured target must be there as it is."""
    if np.shape(values) != y.shape:
        return False
    if y.dtype.kind == "f":
        return np.asarray(values).dtype.kind in "fiu" and bool(np.allclose(values, y))
    return np.array_equal(pd.factorize(pd.Series(values).astype(str))[0], pd.factorize(y)[0])


def _relabelled(value: Any, y: NDArray, source: Ints) -> Any:
    """A copy of an array or a table with its labels moved; None if it holds no labels."""
    if not isinstance(value, np.ndarray | pd.Series | pd.DataFrame) or value.shape[:1] != y.shape:
        return None
    if not isinstance(value, pd.DataFrame):
        if not _spells(value, y):
            return None
        return value[source] if isinstance(value, np.ndarray) else value.iloc[source].set_axis(value.index)
    places = [place for place in range(value.shape[1]) if _spells(value.iloc[:, place], y)]
    if not places:
        return None
    copy = value.copy()
    copy.iloc[:, places] = value.iloc[source, places].set_axis(value.index)
    return copy


def probe_namespace(prober: Prober, setup: Setup) -> str | None:
    """The name of a variable, other than its argument, through which the test labels move the outputs."""
    y, rng = setup.problem.design.y, np.random.default_rng([setup.seed, 7])
    for name, value, rebind in _bindings(getattr(prober.candidate, "function", None)):
        if _relabelled(value, y, np.arange(len(y))) is None:
            continue
        for number, labels in enumerate(islice(starting_labels(setup), ATTEMPTS)):
            attempt = Attempt(replace(setup, only=number % len(setup.folding.folds)), labels)
            source = np.arange(len(y))
            source[attempt.test] = rng.choice(len(y), len(attempt.test))
            before = prober.tried(attempt)
            rebind(_relabelled(value, y, source))
            try:
                after = prober.tried(attempt)
            finally:
                rebind(value)
            if before and after and change(setup.problem, before, after) > max(REAL, prober.floor):
                return name
    return None
