"""The whole audit in memory, for trying a design before its data exist."""

import copy
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import pandas as pd

from unfooled.claims.contract import E, Job, Workspace
from unfooled.claims.keys import Keys
from unfooled.data.reading import Expected, Table, read_table, tidy_frame
from unfooled.engine.audit import explore, gates_of
from unfooled.engine.confirm import confirm
from unfooled.errors import UserError
from unfooled.files import file_digest
from unfooled.ledger.store import Ledger
from unfooled.plan.loading import load_values
from unfooled.plan.table import ReadOptions
from unfooled.records.audit import Audit
from unfooled.records.entries import Note

TABLE = "table"
"""What the plan and its messages call the DataFrame."""


@dataclass
class Rehearsal(Workspace):
    """A workspace in memory. A job runs when its evidence is first asked for."""

    table: pd.DataFrame = field(default_factory=pd.DataFrame)
    _kept: dict[Path, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, table: pd.DataFrame, plan: Mapping[str, Any]) -> Self:
        if not isinstance(table, pd.DataFrame):
            raise UserError(
                f"`table` is a {type(table).__name__}. Give a pandas DataFrame that has the target."
            )
        if not isinstance(plan, Mapping):
            raise UserError("`plan` must be a dict with a plan's keys, such as {'data': {'target': 'y'}}.")
        values = copy.deepcopy(dict(plan))
        for section in (values.get("data"), values.get("runs")):
            # The frame stands for the files, and for whatever `prepare` would make of them.
            if isinstance(section, dict):
                section["path"] = TABLE
                section.pop("prepare", None)
        loaded = load_values(values, "plan")
        return cls(loaded.plan, loaded.standards, Ledger(), Keys("plan"), table=table)

    def run(self, *, open_anyway: bool = False) -> Audit:
        audit = explore(self)
        if open_anyway and gates_of(self).openable:
            self.ledger.append(Note(kind="open", reason="A rehearsal of the interval alone."))
        return confirm(self) if gates_of(self).subject else audit

    def result(self, job: Job[E]) -> E:
        if job.path not in self._kept:
            self._kept[job.path] = job.work()
        return self._kept[job.path]

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        yield self.ledger

    def read(self, path: Path, options: ReadOptions, expected: Expected) -> Table:
        if path == Path(TABLE):
            return tidy_frame(self.table, TABLE, expected, options)
        return read_table(path, options, expected)

    def table_digest(self, name: str, key: str) -> str:
        if name == TABLE:
            return sha256(pd.util.hash_pandas_object(self.table).to_numpy().tobytes()).hexdigest()
        return file_digest(self.keys.existing(name, key))

    def keep_rows(self, path: Path, rows: pd.DataFrame) -> None:
        self._kept[path] = rows

    def rows(self, path: Path) -> pd.DataFrame:
        return self._kept[path]


def rehearse(table: pd.DataFrame, plan: Mapping[str, Any], *, open_anyway: bool = False) -> Audit:
    """Run the whole audit on a simulated table, through confirmation, and write nothing.

    `plan` has the keys of a plan's file, but needs no `data.path`. The result is the record that `audit.json`
    holds, with the numbers that the workflow gives on the same table. Its `confirmation` is None unless a
    candidate was nominated, or `open_anyway` stands for `unfooled record open`. No ledger
    remembers the look, so never rehearse on a study's real rows.

    >>> import numpy as np
    >>> rng = np.random.default_rng(0)
    >>> table = pd.DataFrame({"dose": rng.normal(size=200), "age": rng.normal(size=200)})
    >>> table["response"] = table.dose + rng.normal(size=200) / 2
    >>> audit = rehearse(table, {"data": {"target": "response"}})
    >>> audit.verdict.outcome, audit.confirmation.lower > 0.5
    ('accept', True)
    """
    return Rehearsal.of(table, plan).run(open_anyway=open_anyway)
