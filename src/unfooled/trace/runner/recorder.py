"""Writes down which tables each statement reads and writes."""

from __future__ import annotations

import os
import pickle
import sys
from collections import Counter
from contextlib import contextmanager
from typing import Any

from .tables import altered, describe, is_table
from .variables import Variables, look_up

MOST_TURNS = 60
"""A statement's tables are recorded this many times. Fits, predictions and scores always are."""
MOST_ITEMS = 20


class Recorder:
    """The log of one run. It also swaps in the altered tables that the job asks for."""

    def __init__(self, job: dict[str, Any], log: Any) -> None:
        self.job = job
        self.log = log
        self.process = os.getpid()
        self.turns: Counter = Counter()
        self.sent: set[str] = set()
        self.open: list[dict[str, Any]] = []
        self.failure: BaseException | None = None
        self.failed_steps: list[dict[str, Any]] = []
        """The statements that the last exception passed through, the innermost first."""
        self.inside_library = False
        self.variables = Variables()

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
        return [digest for digest in dict.fromkeys(self._each_digest(values)) if digest]

    def _each_digest(self, values: Any) -> list[str | None]:
        found = []
        for value in values:
            items = list(value.values()) if type(value) is dict else value
            inside = items[-MOST_ITEMS:] if type(items) in (list, tuple) else [value]
            found += [self.digest(item) for item in inside if is_table(item)]
        return found

    def step(self, place: tuple, reads: tuple, names: tuple, assigned: tuple) -> Any:
        return self._step(sys._getframe(1), place, reads, names, assigned)

    @contextmanager
    def _step(self, frame: Any, place: tuple, reads: tuple, names: tuple, assigned: tuple) -> Any:
        self.turns[place] += not self.inside_library
        watched = self.turns[place] <= MOST_TURNS and not self.inside_library
        before = self.digests(look_up(frame, name) for name in reads) if watched else []
        step: dict[str, Any] = {"place": place, "reads": list(before), "used": [], "returned": None}
        step.update(self.variables.read(frame, reads if watched else ()), library=False, sampler=False)
        self.open.append(step)
        try:
            yield
        except Exception as error:
            if self.failure is not error:
                self.failure, self.failed_steps = error, []
            self.failed_steps.append(step)
            raise
        finally:
            self.open.pop()
        if watched:
            after = self._each_digest([step["returned"], *(look_up(frame, name) for name in names)])
            self._close(step, after, before, plain=self.variables.fingerprint(frame, assigned))
            self.variables.assign(
                frame, assigned, ("step", place, self.turns["step", place]), step["searched"]
            )

    def _close(self, step: dict[str, Any], held: list, before: list[str], plain: str | None = None) -> None:
        """`held` has a place for each value, so that a table is found again in a run where it is not new."""
        writes = [digest for digest in dict.fromkeys(held) if digest and digest not in before]
        fields = {name: step[name] for name in ("reads", "used", "needs", "library", "sampler")}
        self.emit(
            "step", step["place"], writes=writes, held=held, plain=plain, inline=plain is None, **fields
        )

    def failed(self, error: BaseException, place: tuple) -> tuple:
        """Log a failure, at the innermost statement that met it."""
        place = self.failed_steps[0]["place"] if self.failure is error else place
        self.emit("error", place, kind=type(error).__name__, text=str(error))
        return place

    def swallowed(
        self, error: BaseException, frame: Any, place: tuple, names: tuple, blanket: bool, several: bool
    ) -> None:
        """The script goes on after a failure in a block that reads `names`.

        It counts if the block has to do with a table, or if a blanket handler may have skipped other lines.
        """
        steps = self.failed_steps if self.failure is error else []
        on_a_table = any(step["reads"] for step in steps) or any(is_table(look_up(frame, n)) for n in names)
        if not self.inside_library and (on_a_table or (blanket and (several or len(steps) > 1))):
            self.failed(error, place)

    def handling(self, block: tuple) -> None:
        if error := sys.exc_info()[1]:
            self.swallowed(error, sys._getframe(1), *block)

    def managed(self, manager: Any, block: tuple) -> Any:
        return self._managed(sys._getframe(1), manager, block)

    @contextmanager
    def _managed(self, frame: Any, manager: Any, block: tuple) -> Any:
        """A `with` can swallow a failure, as `contextlib.suppress` does."""
        failure = None
        with manager as value:
            try:
                yield value
            except Exception as error:
                failure = error
                raise
        if failure:
            self.swallowed(failure, frame, *block)

    def passed(self, *values: Any, feeds_result: bool = True) -> None:
        """Note the arguments of a call, which the open statement may have computed on the spot."""
        if self.open and self.turns[self.open[-1]["place"]] <= MOST_TURNS:
            step = self.open[-1]
            held = self._each_digest(values)
            made = [digest for digest in dict.fromkeys(held) if digest not in step["reads"]]
            if made:
                self._close(step, held, step["reads"])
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
