"""Trace one script, with a table that holds the exploration rows alone."""

import os
import sys
import tempfile
from pathlib import Path

import pandas as pd

from unfooled.claims.contract import Workspace
from unfooled.claims.scripts.rows import write_rows
from unfooled.claims.scripts.traced import Traced, checks_of
from unfooled.data.reading import read_table
from unfooled.data.table import load_table
from unfooled.errors import UserError
from unfooled.plan.code import is_code
from unfooled.seal.lookalikes import holds_rows
from unfooled.trace.examine import examine
from unfooled.trace.interpreter import SECONDS, Runs, started
from unfooled.trace.scratch import Scratch
from unfooled.trace.source import Source
from unfooled.usercode import INSTALL


def _is_the_table(file: Path, tables: list[Path], explored: pd.DataFrame) -> bool:
    try:
        return any(map(file.samefile, tables)) or holds_rows(read_table(file).frame, explored)
    except UserError:
        return False


def trace_script(workspace: Workspace, name: str, files: list[Path], explored: pd.DataFrame) -> Traced:
    plan = workspace.plan
    planned, tables = plan.scripts[name], plan.table_files
    if not tables[0].is_file():
        raise UserError(
            f"Candidate `{name}`: a `script` needs the table as a file. Leave it out of a rehearsal."
        )
    for file in files:
        if not is_code(file) and file.suffix != ".ipynb" and _is_the_table(file, tables, explored):
            raise UserError(
                f"`candidates.{name}.code` lists `{os.path.relpath(file)}`, which holds the table's rows."
                f" Remove it there, and have the script read `{tables[0].name}`."
            )
    source = Source.read(Path(planned.source).expanduser())
    folders = [path for home in {Path.cwd(), source.path.parent} for path in home.glob("[!.]*/")]
    scratch = Scratch(files, folders, protected=[Path.cwd(), source.path.parent], hidden=tuple(tables))
    table = load_table(plan, workspace.read, probe=False)
    lines = (
        table.frame.index[~table.named]
        if plan.holdout.path and table.named is not None
        else table.frame.index
    )
    seconds = 60 * planned.timeout_minutes if planned.timeout_minutes else SECONDS
    with tempfile.TemporaryDirectory() as folder, started(sys.executable) as interpreter:
        data = Path(folder, tables[0].name)
        write_rows(tables[0], plan.table.read, list(lines), set(explored.index), data)
        runs = Runs(interpreter, source, data, seconds=seconds, progress=print, given=scratch)
        try:
            outcome = examine(runs, plan.table.target, plan.table.group)
        except UserError as error:
            raise UserError(f"Candidate `{name}`: {error} Have it read that column, or remove it.") from None
    if outcome.failure == "ModuleNotFoundError" and outcome.verdict != "leak":
        raise UserError(f"Candidate `{name}`, at {outcome.failed_at}: {outcome.doubt} {INSTALL}")
    return Traced(verdict=outcome.verdict, checks=list(checks_of(outcome, name)))
