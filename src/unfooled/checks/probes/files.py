"""Files that a candidate reads for itself. The study's table is one, and it holds the sealed labels."""

import filecmp
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from unfooled.data.reading import read_table
from unfooled.errors import AnalysisError, UserError
from unfooled.plan.candidates import CandidatePlan
from unfooled.plan.code import command_words, is_code, own_code
from unfooled.plan.model import Plan
from unfooled.plan.named_files import named_files
from unfooled.seal.lookalikes import holds_rows
from unfooled.stats.outputs import Outputs
from unfooled.usercode.files import DATA_SUFFIXES, afresh, is_data, watching, without_data

MOST_FILES = 50
"""Of a declared folder's files, the largest so many are searched for the table's rows."""


@dataclass(frozen=True)
class Reads:
    """What a candidate fetches past the split."""

    tables: list[str] = field(default_factory=list)
    """The study's own table, or a file with its rows."""
    others: list[str] = field(default_factory=list)
    """Other files that the plan does not list under `code`."""
    unseen: str | None = None
    """How it failed without those files, if no watch saw it open one."""
    watched: bool = True
    """False for another program, whose files are known only from what its scripts name."""


def _is_table(file: Path, plan: Plan, explored: pd.DataFrame, rows: int) -> bool:
    """By its bytes, by having a label for each of the table's `rows`, or by the explored rows' values."""
    if any(filecmp.cmp(file, table, shallow=False) for table in plan.table_files):
        return True
    try:
        other = read_table(file).frame
    except UserError:
        return False
    return (plan.table.target in other and len(other) == rows) or holds_rows(other, explored)


def _same(first: Outputs | None, second: Outputs | None) -> bool:
    if first is None or second is None:
        return True
    return first.scores.shape == second.scores.shape and np.allclose(
        first.scores, second.scores, equal_nan=True
    )


def probe_files(
    plan: Plan, planned: CandidatePlan, run: Callable[[], Outputs | None], explored: pd.DataFrame, rows: int
) -> Reads | None:
    """`run` loads the code and runs it once. None for a candidate with no code of the user's.

    Python's own reading is watched. Compiled readers and other programs cannot be, so the paths quoted in the
    code are looked at, and it is run again where it has no undeclared data to find.
    """
    if planned.library_only or not plan.table_files[0].is_file():  # A rehearsal has no file to be read.
        return None
    declared = list(own_code(planned))
    scripts = list(filter(is_code, declared))
    with afresh(scripts), watching() as watch:
        outputs = run()
    if planned.command:
        folders = {Path(), *(path.parent for path in [*scripts, *plan.table_files])}
        named = named_files(scripts, command_words(planned.command), folders)
        fetched = {file for file in named if file.suffix.lower() in DATA_SUFFIXES}
    else:
        named, fetched = named_files(scripts, [], [], unwatched=True), set(watch.read)
    allowed = {path.resolve() for path in declared}
    others = {file for file in fetched - allowed if is_data(file)}
    tabular = {
        file for file in fetched if file.suffix.lower() in (".csv", ".tsv", ".parquet")
    }  # Even a package's.
    searched = sorted({*others, *named, *allowed, *tabular}, key=os.path.getsize, reverse=True)[:MOST_FILES]
    tables = {file for file in searched if not is_code(file) and _is_table(file, plan, explored, rows)}
    found = Reads(
        sorted(map(os.path.relpath, tables)),
        sorted(map(os.path.relpath, others - tables)),
        watched=not planned.command,
    )
    if tables or others:
        return found
    try:
        with without_data([*declared, *(named - fetched if planned.command else [])]):
            apart = run()
    except AnalysisError as error:
        return replace(found, unseen=(error.trace or error.message).strip().splitlines()[-1][:300])
    except UserError as error:
        return replace(found, unseen=str(error).strip().splitlines()[0][:300])
    if not _same(outputs, apart):  # Code may catch the error and carry on.
        with afresh(scripts):
            if _same(outputs, run()):
                return replace(found, unseen="its predictions are not the same.")
    return found
