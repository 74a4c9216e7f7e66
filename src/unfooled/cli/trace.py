"""`unfooled trace`."""

import json
import sys
from functools import partial
from pathlib import Path

import click

EXIT_CODES = {"leak": 1, "warning": 0, "clean": 0, "cannot_tell": 2}
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command("trace")
@click.argument("file", type=FILE)
@click.option("--data", type=FILE, help="The table that it reads. By default, worked out from the run.")
@click.option("--target", metavar="COLUMN", help="What it predicts. By default, worked out from the run.")
@click.option("--group", metavar="COLUMN", help="The column that names subjects with several rows.")
@click.option("--python", metavar="PATH", help="The interpreter that it runs in. By default, this one.")
@click.option("--full", is_flag=True, help="Do not make forests, searches and long loops smaller.")
@click.option("--seconds", type=click.IntRange(min=1), default=600, show_default=True, help="The time limit.")
@click.option("--json", "out", type=click.Path(dir_okay=False, path_type=Path), help="Write the result here.")
def command(
    file: Path,
    data: Path | None,
    target: str | None,
    group: str | None,
    python: str | None,
    full: bool,
    seconds: int,
    out: Path | None,
) -> None:
    """Name the line that leaks in an unchanged script or notebook.

    Exits with 1 on a leak, and with 2 if it cannot tell. FILE is run several times in a scratch copy of its
    folder. That is no sandbox: trace only code that you would run.
    """
    from unfooled.errors import UserError
    from unfooled.plan.table import Group
    from unfooled.trace.examine import examine
    from unfooled.trace.interpreter import Runs, started
    from unfooled.trace.source import Source

    if out and out.exists() and any(out.samefile(path) for path in (file, data) if path):
        raise UserError(f"`--json` would overwrite {out}. Give another name.")
    source = Source.read(file)
    with started(python or sys.executable) as interpreter:
        runs = Runs(interpreter, source, data, full, seconds, partial(click.echo, err=True))
        outcome = examine(runs, target, Group(column=group) if group else None)
    click.echo(outcome)
    if out:
        out.write_text(json.dumps(outcome.as_json(), indent=2) + "\n", encoding="utf-8")
    sys.exit(EXIT_CODES[outcome.verdict])
