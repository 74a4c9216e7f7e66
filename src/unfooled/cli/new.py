"""`unfooled new`."""

import shlex
import shutil
import tempfile
from pathlib import Path

import click

from unfooled.errors import UserError
from unfooled.plan.table import H5AD

_PACKAGE = Path(__file__).resolve().parents[1]


def _template() -> Path:
    """Inside the package when it came from a wheel; else the checkout that it lies in."""
    for folder in (_PACKAGE / "template", _PACKAGE.parents[1]):
        if (folder / "cookiecutter.json").is_file():
            return folder
    raise UserError(
        "This `unfooled` is a study's own copy, which has no template. "
        "Install unfooled from its repository, and run `unfooled new` with that."
    )


def _generate(folder: Path, answers: dict[str, str]) -> None:
    from cookiecutter.main import cookiecutter

    with tempfile.TemporaryDirectory() as scratch:
        cookiecutter(
            str(_template()),
            no_input=True,
            extra_context={"project_name": folder.name, "project_slug": folder.name, **answers},
            output_dir=str(folder.parent),
            overwrite_if_exists=True,
            default_config={"replay_dir": scratch},
        )


@click.command("new")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--data", metavar="FILE", help="The table. The study gets a copy, which git ignores.")
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@click.option("--task", metavar="TASK", help="classification or regression, if the target does not say.")
@click.option(
    "--positive", metavar="LABEL", help="The class that recall and the like are about, or the event."
)
@click.option(
    "--against", multiple=True, metavar="LABEL", help="`rest`, or a class to set --positive against."
)
@click.option("--event", metavar="COLUMN", help="Says whether the event was seen. The target is then a time.")
@click.option("--id", metavar="COLUMN", help="Names each row once.")
@click.option("--group", metavar="COLUMN", help="Names the subject, where there are several rows of each.")
@click.option("--site", metavar="COLUMN", help="Names the clinic, scanner or laboratory.")
@click.option("--time", metavar="COLUMN", help="Dates or numbers, when the claim is about later rows.")
@click.option("--confounds", multiple=True, metavar="COLUMN", help="For the baseline. Repeatable.")
@click.option("--exclude", multiple=True, metavar="COLUMN", help="Never a feature. Repeatable.")
@click.option("--matrix", multiple=True, metavar="FILE", help="Features beside the table. Repeatable.")
@click.option(
    "--join", type=click.Choice(["id", "position"]), help="How the matrix's samples find their rows."
)
@click.option("--samples-in", type=click.Choice(["rows", "columns"]), help="If the matrix does not show it.")
@click.option("--sample-names", metavar="FILE", help="Ids, one a line, for a matrix that has none.")
@click.option("--feature-names", metavar="FILE", help="Likewise for its features.")
@click.option("--layer", metavar="NAME", help="Of an .h5ad matrix, in place of X.")
def command(folder: Path, data: str | None, target: str, **settings: str | tuple[str, ...] | None) -> None:
    """Make a study in DIR, with a plan drafted from the table."""
    from unfooled.claims.prediction.draft import draft_plan

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"`{folder}` exists and is not an empty folder. Name a new one.")
    data = data or next((name for name in settings["matrix"] or () if name.endswith(H5AD)), None)
    if data is None:
        raise click.UsageError("Missing option '--data'. Only an .h5ad matrix holds its own table.")
    draft = draft_plan(data, target, {key: value for key, value in settings.items() if value})
    table = str(Path(data).expanduser().absolute())
    _generate(folder.resolve(), {"data_path": table, "target": target, "_data_lines": draft.text()})
    for place, name in draft.copies.items():
        shutil.copyfile(Path(name).expanduser(), folder / place)
    click.echo(f"Made a study in `{folder}`. Its plan is `{folder / 'config' / 'config.yaml'}`.")
    click.echo("Git ignores the table's copy in `resources/`. To share it, use `git add --force`.")
    for hint in draft.hints:
        lines = " or ".join(f"`{line}`" for line in hint.lines)
        advice = f" The plan has {lines} as a comment." if lines else ""
        click.echo(f"  {'To settle' if hint.needed else 'To consider'}: {hint.why}{advice}")
    for line in draft.designs:
        click.echo(line)
    click.echo(f"Next: cd {shlex.quote(str(folder))} && unfooled check && snakemake -c all")
