"""Watches scores being taken, and the best of several being picked."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

from .recorder import Recorder
from .tables import as_array, is_table

PICKS = {"max", "min", "amax", "amin", "argmax", "argmin", "idxmax", "idxmin"}


def _floats(value: Any, depth: int = 3) -> list[float]:
    if isinstance(value, (float, np.floating)):
        return [float(value)]
    items = list(value.values()) if isinstance(value, dict) else value
    listed = isinstance(items, (list, tuple, type({}.values()))) or np.ndim(getattr(items, "shape", 0)) == 1
    if not depth or not listed or getattr(items, "ndim", 1) != 1:
        return []
    return [number for item in items for number in _floats(item, depth - 1)]


class ScoreHooks(Recorder):
    """Hooks that know each score again when the script compares it with others."""

    def __init__(self, job: dict[str, Any], log: Any) -> None:
        super().__init__(job, log)
        self.any_fit = False
        self.scores: dict[float, float] = {}
        """Each score, under the forms that a script may give it by rounding, or as a percentage."""
        self.left: Any = None

    def _scored(self, place: tuple, name: str, pair: list, value: Any) -> None:
        number = float(value) if isinstance(value, (float, np.floating)) else None
        if number is not None:
            for form in (number, 100 * number):
                self.scores.update({round(form, digits): number for digits in (2, 3, 4)})
                self.scores[form] = number
        tables = [self.digest(as_array(each)) for each in pair]
        if len(tables) == 2 and all(tables):
            self.emit("score", place, name=name, pair=tables, value=number)

    def _metric(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        value = function(*args, **options)
        pair = [*args, *(options[name] for name in options if name.startswith("y_"))]
        self._scored(place, function.__name__, pair[:2], value)
        return value

    def _picked(self, place: tuple, values: Any) -> None:
        among = sorted({self.scores[v] for v in _floats(values) if v in self.scores and v not in (0, 0.5, 1)})
        if len(among) > 1:
            self.emit("pick", place, among=among)

    def _pick(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        args = tuple(list(each) if inspect.isgenerator(each) else each for each in args)
        self._picked(place, [*args, getattr(function, "__self__", None)])
        return function(*args, **options)

    def compared(self, value: Any, place: tuple, left: bool) -> Any:
        """See one side of a comparison. One between two scores is a pick."""
        if left:
            self.left = value
        elif isinstance(value, float):
            self._picked(place, [self.left, value])
        return value

    def operand(self, value: Any) -> Any:
        """See the `y[test]` of `predicted == y[test]`, which no variable holds."""
        if self.any_fit and is_table(value) and len(value.shape) == 1:
            self.passed(value)
        return value
