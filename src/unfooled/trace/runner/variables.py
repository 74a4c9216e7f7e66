"""Follows the values that are no tables: a list of features, a mapping of means, a fitted selector."""

from __future__ import annotations

import hashlib
from typing import Any

from .tables import is_table

FIT_KEY = "_unfooled_fit"
"""A model carries the key of its fit under this name, through copies and pickles."""
MOST_ITEMS = 1000


def look_up(frame: Any, dotted: str) -> Any:
    """The value of `a.b.c`, found without running a property."""
    name, *attributes = dotted.split(".")
    value = frame.f_locals.get(name, frame.f_globals.get(name))
    for attribute in attributes:
        value = getattr(value, "__dict__", {}).get(attribute)
    return value


def fit_of(model: Any) -> tuple | None:
    return getattr(model, "__dict__", {}).get(FIT_KEY)


def _plain(value: Any) -> Any:
    """Numbers and text, also in a small collection. Anything else is None."""
    library = type(value).__module__.partition(".")[0]
    if library in ("numpy", "pandas") and getattr(value, "ndim", 2) < 2 and not is_table(value):
        return value.tolist() if hasattr(value, "tolist") else None
    if type(value) in (list, tuple, set, dict) and len(value) <= MOST_ITEMS:
        items = [*value, *value.values()] if type(value) is dict else value
        return [item for item in items if isinstance(item, (str, int, float))]
    return value if isinstance(value, (str, int, float)) else None


class Variables:
    """For each name, the statement that last set it, and the searches whose choice it holds."""

    def __init__(self) -> None:
        self.set_by: dict[str, tuple] = {}
        self.searches: dict[str, list[tuple]] = {}

    def read(self, frame: Any, names: tuple) -> dict[str, list[tuple]]:
        """The keys of the statements and fits that these names depend on, and of the searches among them."""
        fits = [fit_of(look_up(frame, name)) for name in names]
        needs = [self.set_by.get(name) for name in names]
        searched = [key for name in names for key in self.searches.get(name, [])]
        return {
            "needs": list(filter(None, dict.fromkeys(fits + needs))),
            "searched": list(dict.fromkeys(searched)),
        }

    def fingerprint(self, frame: Any, names: tuple) -> str:
        return hashlib.sha1(ascii([_plain(look_up(frame, name)) for name in names]).encode()).hexdigest()

    def assign(self, frame: Any, names: tuple, key: tuple, searched: list[tuple]) -> None:
        for name in names:
            self.set_by[name] = key
            self.searches[name] = searched
            if is_table(look_up(frame, name)):
                del self.set_by[name], self.searches[name]
