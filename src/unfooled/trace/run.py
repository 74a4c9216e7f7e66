"""The log of one run: its events in order, and where each table came from."""

import pickle
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from unfooled.trace.source import Place
from unfooled.trace.table import MISSING, Table, positions


@dataclass(eq=False)
class Event:
    """A statement (`step`) or a watched call. Each kind fills the fields that it has."""

    what: str
    place: Place
    key: tuple
    """Finds the same event in another run."""
    time: int
    reads: list[Table] = field(default_factory=list)
    writes: list[Table] = field(default_factory=list)
    held: list[Table] = field(default_factory=list)
    """What its names hold afterwards, new or not."""
    X: Any = None
    y: Any = None
    out: Any = None
    details: dict[str, Any] = field(default_factory=dict)


class Run:
    def __init__(self) -> None:
        self.events: dict[tuple, Event] = {}
        self.makers: dict[Table, Event] = {}
        self._places: dict[Table, np.ndarray] = {}
        self._by_kind: dict[str, list[Event]] = defaultdict(list)

    @classmethod
    def read(cls, log: Path) -> "Run":
        run = cls()
        tables: dict[str | None, Table] = {}
        with log.open("rb") as file, suppress(EOFError, pickle.UnpicklingError):
            while entry := pickle.load(file):
                if entry["what"] == "table":
                    values = np.frombuffer(entry["content"]).reshape(entry["shape"])
                    values = np.nan_to_num(values, nan=MISSING, posinf=-MISSING, neginf=MISSING) + 0.0
                    tables[entry["digest"]] = Table(entry["digest"], values, entry["names"], entry["flat"])
                else:
                    run._add(entry, tables)
        return run

    def _add(self, entry: dict[str, Any], tables: dict[str | None, Table]) -> None:
        event = Event(
            what=entry["what"],
            place=Place(*(entry["place"] or ("", 0, 0))),
            key=entry["key"],
            time=len(self.events),
            reads=[tables[digest] for digest in entry.get("reads", entry.get("pair", []))],
            writes=[tables[digest] for digest in entry.get("writes", [entry.get("table")]) if digest],
            held=[tables[digest] for digest in entry.get("held", [entry.get("table")]) if digest],
            X=tables.get(entry.get("X")),
            y=tables.get(entry.get("y")),
            out=tables.get(entry.get("out")),
            details=entry,
        )
        self.events[event.key] = event
        self._by_kind[event.what].append(event)
        for table in event.writes:
            self.makers.setdefault(table, event)

    def of(self, what: str) -> list[Event]:
        return self._by_kind[what]

    def sources(self, table: Table) -> list[Table]:
        """The tables of features that the statement which made this one read, the largest first."""
        maker = self.makers.get(table)
        if maker is None:
            return []
        earlier = [t for t in maker.reads if t not in self.makers or self.makers[t].time < maker.time]
        wide = [t for t in earlier if not t.flat] or earlier
        return sorted(wide, key=lambda t: (len(t) != len(table), -len(t), -t.width))

    def line_of(self, table: Table) -> list[Table]:
        """The table, its main source, the main source of that, and so on."""
        line = [table]
        while sources := self.sources(line[-1]):
            line.append(sources[0])
        return line

    def same_rows(self, a: Table, b: Table) -> bool:
        """Whether both come from one table, with no row added or taken away."""
        return bool(self._with_its_rows(a) & self._with_its_rows(b))

    def _with_its_rows(self, table: Table) -> set[Table]:
        found = {table}
        for child, parent in pairwise(self.line_of(table)):
            if len(parent) != len(child) or (child.width == parent.width and child.is_resample_of(parent)):
                break
            found.add(parent)
        return found

    def ancestors(self, table: Table) -> list[Table]:
        """The table, and all that it was computed from, the oldest first."""
        found = [table]
        for each in found:
            found += [source for source in self.sources(each) if source not in found]
        return sorted((t for t in found if t in self.makers), key=lambda t: self.makers[t].time)

    def twin(self, table: Table, other: "Run") -> Table | None:
        """The table that another run made in its place."""
        maker = self.makers.get(table)
        theirs = maker and other.events.get(maker.key)
        if maker is None or theirs is None or len(theirs.held) != len(maker.held):
            return None
        return theirs.held[maker.held.index(table)]

    def places_in_source(self, table: Table) -> np.ndarray:
        """The place of each row in the table's main source; -1 where unknown."""
        if table not in self._places:
            places = self._places[table] = np.full(len(table), -1)
            for source in self.sources(table)[:1]:
                known = {} if table.lines_up_with(source) else positions(table, source)
                if len(table) == len(source) and len(known) < len(table) / 2:
                    known = {row: row for row in range(len(table))}
                places[list(known)] = list(known.values())
        return self._places[table]

    def origins(self, table: Table) -> dict[Table, np.ndarray]:
        """For each table of its line, the place there of each of this table's rows; -1 where unknown."""
        found = {table: np.arange(len(table))}
        for child, parent in pairwise(self.line_of(table)):
            found[parent] = np.append(self.places_in_source(child), -1)[found[child]]
        return found
