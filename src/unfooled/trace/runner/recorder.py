"""Writes down which tables each statement reads and writes."""

from __future__ import annotations

import os
import pickle
import sys
from collections import Counter
from contextlib import contextmanager
from typing import Any

from .tables import altered, describe, is_table

MOST_TURNS = 60
"""A statement's tables are recorded this many times. Fits, predictions and scores always are."""
MOST_ITEMS = 20


def _look_up(frame: Any, dotted: str) -> Any:
    """The value of `a.b.c`, found without running a property."""
    name, *attributes = dotted.split(".")
    value = frame.f_locals.get(name, frame.f_globals.get(name))
    for attribute in attributes:
        value = getattr(value, "__dict__", {}).get(attribute)
    return value


class Recorder:
    """The log of one run. It also swaps in the altered tables that the job asks for."""

    def __init__(self, job: dict[str, Any], log: Any) -> None:
        self.job = job
        self.log = log
        self.process = os.getpid()
        self.turns: Counter = Counter()
        self.sent: set[str] = set()
        self.open: list[dict[str, Any]] = []
        self.failed_at: tuple[Exception, tuple] | None = None
        self.inside_library = False

    def emit(self, what: str, place: tuple, **fields: Any) -> tuple:
        """Log an event, and return the key that finds the same event in another run."""
        self.turns[what, place] += 1
        key = (what, place, self.turns[what, place])
        if os.getpid() == self.process:
            pickle.dump({"what": what, "place": place, "key": key, **fields}, self.log, protocol=4)
            self.log.flush()
        if key == self.job["until"]:
            os._exit(0)
        return key

    def digest(self, value: Any) -> str | None:
        """Log a table, unless it has been logged, and return its digest."""
        if not is_table(value):
            return None
        table = describe(value)
        if table["digest"] not in self.sent:
            self.sent.add(table["digest"])
            self.emit("table", (), **table)
        return table["digest"]

    def digests(self, values: Any) -> list[str]:
        """The digests of the tables among these values, or directly inside them."""
        found = []
        for value in values:
            items = list(value.values()) if type(value) is dict else value
            inside = items[-MOST_ITEMS:] if type(items) in (list, tuple) else [value]
            found += [self.digest(item) for item in inside]
        return [digest for digest in dict.fromkeys(found) if digest]

    def step(self, place: tuple, reads: tuple, names: tuple) -> Any:
        return self._step(sys._getframe(1), place, reads, names)

    @contextmanager
    def _step(self, frame: Any, place: tuple, reads: tuple, names: tuple) -> Any:
        self.turns[place] += not self.inside_library
        watched = self.turns[place] <= MOST_TURNS and not self.inside_library
        before = self.digests(_look_up(frame, name) for name in reads) if watched else []
        step = {"place": place, "reads": list(before), "used": [], "returned": None}
        step.update(library=False, sampler=False)
        self.open.append(step)
        try:
            yield
        except Exception as error:
            if not self.failed_at or self.failed_at[0] is not error:
                self.failed_at = (error, place)
            raise
        finally:
            self.open.pop()
        if watched:
            after = self.digests([step["returned"], *(_look_up(frame, name) for name in names)])
            self._close(step, [digest for digest in after if digest not in before])

    def _close(self, step: dict[str, Any], writes: list[str], inline: bool = False) -> None:
        if step["reads"] or writes:
            fields = {name: step[name] for name in ("reads", "used", "library", "sampler")}
            self.emit("step", step["place"], writes=writes, inline=inline, **fields)

    def passed(self, *values: Any, feeds_result: bool = True) -> None:
        """Note the arguments of a call, which the open statement may have computed on the spot."""
        if self.open and self.turns[self.open[-1]["place"]] <= MOST_TURNS:
            step = self.open[-1]
            made = [digest for digest in self.digests(values) if digest not in step["reads"]]
            if made:
                self._close(step, made, inline=True)
                if feeds_result:
                    step["reads"] = made + step["reads"]

    def note(self, **fields: Any) -> None:
        if self.open:
            self.open[-1].update(fields)

    def returning(self, value: Any) -> Any:
        self.note(returned=value)
        return value

    def bind(self, value: Any) -> Any:
        """The value, or the altered copy that takes its place in this run."""
        if is_table(value) and value.shape[0] in self.job["lengths"]:
            change = self.job["changes"].get(describe(value)["digest"])
            if change:
                return altered(value, *change)
        return value
