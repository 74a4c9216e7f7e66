"""Finds the target in the table that was read, and follows it through a run."""

import csv
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np

from unfooled.errors import UserError, suggestion
from unfooled.trace.evaluations import Evaluation
from unfooled.trace.run import Event, Run
from unfooled.trace.table import Table, cut_into, following

REMEMBERED = 6
FEWEST_ROWS = 20
"""In fewer, a feature can follow the label by chance."""


def column_of(read: Event, name: str, option: str) -> int:
    """A column by the script's name for it, by the file's, or by its number in a file with no header."""
    table = read.writes[0]
    names = [each.strip() for each in table.names]
    if not any(names) and Path(read.details["path"]).is_file():
        with Path(read.details["path"]).open(encoding="utf-8-sig", errors="replace") as file:
            header = file.readline()
        names = next(csv.reader([header], delimiter=max(",;\t ", key=header.count)))
    if not any(table.names) and (len(names) != table.width or name not in names):
        names = [str(number) for number in range(table.width)]
    if name.strip() not in names:
        raise UserError(f"`{option}`: the table has no column `{name}`. {suggestion(name, names)}")
    return names.index(name.strip())


def _upstream(run: Run, table: Table) -> list[Table]:
    """The table and all that the statements behind it read, labels included, the nearest first."""
    found = {table: None}
    waiting = [table]
    for each in waiting:
        fresh = [read for read in (run.makers[each].reads if each in run.makers else []) if read not in found]
        found |= dict.fromkeys(fresh)
        waiting += fresh
    return waiting


def guess_target(run: Run, table: Table, evaluation: Evaluation) -> int | None:
    """The one column that the scored labels are, or else are cut from, if there is just one."""
    truth = evaluation.truth
    if truth.width == 1 and truth.names and truth.names[0] in table.names:
        return table.names.index(truth.names[0])
    upstream = _upstream(run, truth) if truth in run.makers else [truth, *run.makers]
    vectors = [each for each in upstream if each.width == 1 and np.isin(truth.vector, each.vector).all()]
    for labels in vectors:
        if labels.names and labels.names[0] in table.names:
            return table.names.index(labels.names[0])
    named = truth.names[:1] if truth.width == 1 else []
    columns = [each.vector for each in vectors]
    columns += [t.values[:, t.names.index(n)] for t in upstream for n in named if n and n in t.names]
    frames = [each for each in upstream if each is table or any(each.names)]
    for matches in (following, cut_into):
        for labels, frame in product(sorted(columns, key=len, reverse=True), frames):
            if len(frame) == len(labels):
                found = np.flatnonzero(matches(frame.values, labels)).tolist()
                if frame is not table:
                    found = [
                        table.names.index(frame.names[c]) for c in found if frame.names[c] in table.names
                    ]
                if len(found) == 1:
                    return found[0]
    return None


def _carried(run: Run, table: Table, labels: np.ndarray) -> np.ndarray:
    """The columns that hold the labels of the source, for the rows that were taken from it."""
    places = run.places_in_source(table)
    if np.count_nonzero(places >= 0) < max(FEWEST_ROWS, len(table) / 2):
        return np.zeros(table.width, dtype=bool)
    return following(table.values[places >= 0], labels[places[places >= 0]])


def label_columns(run: Run, read: Event, target: int) -> dict[Table, np.ndarray]:
    """For each table of a run, which columns are the target in some form."""
    first = read.writes[0]
    names = set(first.names[target : target + 1]) - {""}
    known: dict[int, list[np.ndarray]] = defaultdict(list)
    known[len(first)].append(first.values[:, target])
    marks: dict[Table, np.ndarray] = {}
    for table in run.makers:
        mark = np.array([name in names for name in table.names or [""] * table.width])
        for label in known[len(table)]:
            mark |= following(table.values, label)
        if not any(table.names):
            for source in run.sources(table)[:1]:
                if source in marks and source.width == table.width and len(source) != len(table):
                    mark |= marks[source]
        for source in run.sources(table)[:1]:
            if not mark.any() and source in marks and marks[source].any():
                mark = _carried(run, table, source.values[:, marks[source].argmax()])
        marks[table] = mark
        if mark.any():
            if table.names and not table.flat:
                names.update(filter(None, (table.names[column] for column in np.flatnonzero(mark))))
            label = table.values[:, mark.argmax()]
            if not any(np.array_equal(label, other) for other in known[len(table)]):
                known[len(table)] = [*known[len(table)][: REMEMBERED - 1], label]
    return marks
