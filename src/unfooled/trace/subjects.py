"""Do subjects have rows on both sides of a split?"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from unfooled.checks.scans import Scanned, undeclared_group
from unfooled.data import structure
from unfooled.data.reading import Expected, read_table
from unfooled.errors import UserError
from unfooled.features.table import TableFeatures
from unfooled.plan.table import Data, Group
from unfooled.targets import find_target
from unfooled.trace.evaluations import Evaluation
from unfooled.trace.labels import column_of
from unfooled.trace.run import Event, Run
from unfooled.trace.table import MISSING, Table


@dataclass(frozen=True)
class Subjects:
    """The subject of each row of the tables that were read."""

    column: str
    codes: dict[Table, np.ndarray]

    def _of(self, run: Run, table: Table) -> np.ndarray | None:
        """NaN where a row cannot be followed back."""
        for origin, rows in run.origins(table).items():
            if origin in self.codes and (rows >= 0).mean() >= 0.5:
                known = (rows >= 0) & (self.codes[origin][rows] != MISSING)
                return np.where(known, self.codes[origin][rows], np.nan)
        return None

    def on_both_sides(self, run: Run, evaluation: Evaluation) -> int | None:
        """How many have both test and training rows, if that can be told."""
        tested = self._of(run, evaluation.X)
        if tested is None:
            return None
        if evaluation.fit is None:
            rows = list(evaluation.test_rows())
            return len(np.intersect1d(tested[rows], np.delete(tested, rows))) if rows else None
        trained = self._of(run, evaluation.fit.X)
        return None if trained is None else len(np.intersect1d(tested, trained))


def _as_in_a_study(read: Event, identifiers: list[str]) -> pd.DataFrame:
    """The file by our own reader, if that gives the same rows. Otherwise an empty frame."""
    try:
        frame = read_table(Path(read.details["path"]), expected=Expected(identifiers=identifiers)).frame
    except UserError:
        return pd.DataFrame()
    return frame if len(frame) == len(read.writes[0]) else pd.DataFrame()


def _from_file(read: Event, frame: pd.DataFrame, group: Group) -> Subjects:
    data = Data.model_construct(path=[read.details["path"]], target="", group=group)
    codes = np.where(frame[group.column].isna(), MISSING, np.asarray(structure.groups(frame, data)))
    return Subjects(group.column, {read.writes[0]: codes})


def declared_subjects(run: Run, read: Event, group: Group) -> Subjects:
    name = group.column
    if group.pattern is None and name in read.writes[0].names:
        named = [table for table in run.makers if name in table.names and run.makers[table].what == "read"]
        return Subjects(name, {table: table.values[:, table.names.index(name)] for table in named})
    if name in (frame := _as_in_a_study(read, [name])):
        return _from_file(read, frame, group)
    if group.pattern:
        return Subjects(name, {})
    return Subjects(name, {read.writes[0]: read.writes[0].values[:, column_of(read, name, "--group")]})


def likely_subjects(read: Event, target: str) -> Iterator[Subjects]:
    """The subjects for which a study of this table would be stopped."""
    frame = _as_in_a_study(read, [])
    if target not in frame or frame[target].isna().any():
        return
    data = Data(path=[read.details["path"]], target=target)
    try:
        kind = find_target(frame, data)
    except UserError:
        return
    features = TableFeatures(frame.drop(columns=target))
    table = Scanned(features, frame[[]], kind.encode(frame), kind, np.arange(len(frame)), "row", None, data)
    for finding in undeclared_group.scan(table)[:1]:
        if finding.status == "fail" and finding.line:
            group = Data(path=data.path, target=target, **yaml.safe_load(finding.line)).group
            if group and frame[group.column].notna().all():
                yield _from_file(read, frame, group)
