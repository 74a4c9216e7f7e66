"""Checks of one model's imported runs."""

from dataclasses import dataclass

import pandas as pd

from unfooled.data.runs import RunTable
from unfooled.plan.runs import Runs


@dataclass(frozen=True)
class Imported:
    """A table of runs, as a check of runs sees it."""

    name: str
    table: RunTable
    plan: Runs

    def runs_of(self, name: str) -> pd.DataFrame:
        return self.table.runs[self.table.runs.candidate == name]

    @property
    def own(self) -> pd.DataFrame:
        return self.runs_of(self.name)

    @property
    def finished(self) -> pd.DataFrame:
        return self.own[~self.own.failed]
