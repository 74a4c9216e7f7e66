"""Probes alter a table in one run, and look for the first statement whose result moves."""

from functools import cached_property
from typing import Any

import numpy as np

from unfooled.trace.findings import Finding
from unfooled.trace.interpreter import Changes, Runs
from unfooled.trace.labels import label_columns
from unfooled.trace.run import Event, Run
from unfooled.trace.source import Place
from unfooled.trace.table import Table, alike, column_keys, row_keys


class CannotTellError(Exception):
    """A probe could not be made, or cannot be trusted. Its arguments say why, and may name an option."""


def reordering(length: int, rows: Any = None, seed: int = 0) -> list[int]:
    """An order in which these rows, by default all, change places and the others stay."""
    order = np.arange(length)
    rows = order if rows is None else np.array(rows, int)
    order[rows] = np.random.default_rng(seed).permutation(rows)
    return order.tolist()


class Probes:
    """The first run of an analysis, and the means to compare others with it."""

    def __init__(self, runs: Runs, base: Run, read: Event, target: int) -> None:
        self.runs = runs
        self.base = base
        self.read = read
        self.target = target
        self.labels = label_columns(base, read, target)
        self.shuffled: Run | None = None
        """The run with all labels shuffled, once it is made."""
        self.strata = {event.key: event.details["codes"] for event in base.of("strata")}

    def run(self, purpose: str, changes: Changes, until: Event | None = None) -> Run:
        """Stratified splits keep the rows that they had in the first run."""
        return self.runs(purpose, changes, strata=self.strata, until=until and until.key)

    @cached_property
    def control(self) -> Run:
        return self.run("the same again", {})

    def require_repeatable(self, event: Event) -> None:
        again = self.control.events.get(event.key)
        ours = [*event.writes, *event.reads, event.out]
        theirs = [*again.writes, *again.reads, again.out] if again else []
        if [t and t.digest for t in ours] != [t and t.digest for t in theirs]:
            raise CannotTellError(f"Two runs with the same seeds differ at {event.place}. Fix its seed.")

    def relabelled(self, table: Table, rows: Any = None, seed: int = 0) -> Changes:
        columns = np.flatnonzero(self.labels[table]).tolist() if table.width > 1 else [0]
        return {table.digest: (columns, reordering(len(table), rows, seed))}

    def features(self, table: Table, like: Table | None = None) -> np.ndarray:
        """The columns of a table, or of a twin of `like`, that are not the target."""
        like = like or table
        if like not in self.labels or like.width != table.width:
            return table.values
        return table.values[:, ~self.labels[like]]

    def moved(self, table: Table, other: Run, rows: Any = slice(None)) -> bool:
        twin = self.base.twin(table, other)
        if twin is None or self.base.makers[table].what == "read":
            return False
        if twin.values.shape != table.values.shape:
            return True
        ours, theirs = self.features(table)[rows], self.features(twin, table)[rows]
        reordered = column_keys(table.values[rows]) == column_keys(twin.values[rows])
        return not alike(ours, theirs) and not reordered and column_keys(ours) != column_keys(theirs)

    def first_moved(self, table: Table, other: Run) -> list[Table]:
        """The way back from a table that moved to the first that did."""
        path: list[Table] = []
        candidates = [table]
        while found := next((each for each in candidates if self.moved(each, other)), None):
            path.append(found)
            candidates = self.base.sources(found)
            if candidates and len(candidates[0]) == len(found):
                # A small table that is joined on, such as one of group means, brings no rows.
                candidates = [each for each in candidates if len(each) == len(found)]
        return path

    def require_steady_sources(self, table: Table, other: Run) -> None:
        """A statement is blamed only if what it read is known to have stayed as it was."""
        for source in self.base.sources(table)[:1]:
            if source in self.base.makers and self.base.twin(source, other) is None:
                place = self.base.makers[source].place
                raise CannotTellError(f"With other labels, the run takes another course at {place}.")

    def takes_same_rows(self, table: Table, other: Run) -> bool:
        """Whether a table is known to be cut from the same rows of its source in both runs."""
        twin = self.base.twin(table, other)
        if twin is None or len(twin) != len(table):
            return False
        ours, theirs = self.base.places_in_source(table), other.places_in_source(twin)
        return bool((ours >= 0).mean() > 0.9 and np.array_equal(ours, theirs))

    def only_chooses_rows(self, table: Table, other: Run) -> bool:
        """Undersampling, sorting by label and dropping copies move a table, and leak nothing."""
        sources = self.base.sources(table)
        if not any(len(source) == len(table) for source in sources):
            return not self.takes_same_rows(table, other)
        if any(table.reorders(source) for source in sources):
            return True
        own = set(row_keys(self.features(table)))
        same_width = [s for s in sources if self.features(s).shape[1] == self.features(table).shape[1]]
        return own <= {key for source in same_width for key in row_keys(self.features(source))}

    def finding(self, kind: str, table: Table, other: Run) -> Finding:
        """A choice of features is named where it reads the labels; the rest where it enters the table."""
        maker = self.base.makers[table]
        place, source = self.place_of(table), self.labels_read_by(maker, other)
        if source is None or source.place == place or place != maker.place:
            return Finding(kind, place)
        if kind == "feature_selection":
            return Finding(kind, source.place, related={"It is applied at": place})
        return Finding(kind, place, related={"The labels come in at": source.place})

    def _differs(self, event: Event, other: Run) -> bool:
        def content(each: Event) -> list:
            return [each.details.get("plain"), *(table and table.digest for table in [each.y, *each.writes])]

        return event.key not in other.events or content(event) != content(other.events[event.key])

    def _is_labelled(self, table: Table) -> bool:
        return table in self.labels and bool(self.labels[table].any())

    def labels_read_by(self, maker: Event, other: Run) -> Event | None:
        """The nearest earlier statement that read labels, and whose result moved and reached this one."""
        waiting = [maker]
        longest = max(map(len, maker.writes))
        for event in waiting:
            if event is not maker and (event.y or any(map(self._is_labelled, event.reads))):
                return event
            tables = [
                table for table in event.reads if table in self.base.makers and not self._is_labelled(table)
            ]
            earlier = [
                self.base.events[key] for key in event.details.get("needs", []) if key in self.base.events
            ]
            earlier += [self.base.makers[table] for table in tables if table.flat or len(table) < longest]
            plain = [each for each in earlier if not any(map(self._is_labelled, each.writes))]
            waiting += [each for each in plain if each not in waiting and self._differs(each, other)]
        return None

    def place_of(self, table: Table) -> Place:
        """Where a table was made, or where the transformer that made it was fitted."""
        maker = self.base.makers[table]
        used = maker.details.get("used")
        return self.base.events[used[-1]].place if used else maker.place
