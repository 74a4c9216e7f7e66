"""Finds the target in the table that was read, and follows it through a run."""

import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

from unfooled.errors import UserError, suggestion
from unfooled.trace.evaluations import Evaluation
from unfooled.trace.run import Event, Run
from unfooled.trace.table import Table, following

REMEMBERED = 6


def column_of(read: Event, name: str, option: str) -> int:
    """A column by the script's name for it, by the file's, or by its number in a file with no header."""
    table = read.writes[0]
    names = [each.strip() for each in table.names]
    if not any(names):
        with Path(read.details["path"]).open(encoding="utf-8-sig", errors="replace") as file:
            header = file.readline()
        names = next(csv.reader([header], delimiter=max(",;\t ", key=header.count)))
        if len(names) != table.width or name not in names:
            names = [str(number) for number in range(table.width)]
    if name.strip() not in names:
        raise UserError(f"`{option}`: the table has no column `{name}`. {suggestion(name, names)}")
    return names.index(name.strip())


def guess_target(run: Run, table: Table, evaluation: Evaluation) -> int | None:
    """The one column that the scored labels come from, if there is just one."""
    for labels in run.line_of(evaluation.truth):
        if labels.width == 1 and labels.names and labels.names[0] in table.names:
            return table.names.index(labels.names[0])
    for labels in run.makers:
        same_values = labels.width == 1 and np.isin(evaluation.truth.vector, labels.vector).all()
        if same_values and len(labels) == len(table):
            columns = np.flatnonzero(following(table.values, labels.vector))
            if len(columns) == 1:
                return int(columns[0])
    return None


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
        marks[table] = mark
        if mark.any():
            if table.names and not table.flat:
                names.update(filter(None, (table.names[column] for column in np.flatnonzero(mark))))
            label = table.values[:, mark.argmax()]
            if not any(np.array_equal(label, other) for other in known[len(table)]):
                known[len(table)] = [*known[len(table)][: REMEMBERED - 1], label]
    return marks
