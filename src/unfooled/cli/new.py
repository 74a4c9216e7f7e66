"""`unfooled new`."""

import shlex
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any

import click

from unfooled.errors import UserError
from unfooled.files import write_text
from unfooled.plan.table import H5AD

_PACKAGE = Path(__file__).resolve().parents[1]
_PLAN = Path("config", "config.yaml")
_OWN_OPTIONS: dict[str, tuple[str, ...]] = {
    "effects": (),
    "predictions": ("baseline", "metric"),
    "runs": ("candidate", "baseline", "metric", "replicate", "direction"),
    "recovery": (),
}
"""The option that starts each kind of study, with those that only it takes."""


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


def _option(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def _kind(given: dict[str, Any]) -> str | None:
    """The kind of study, or None for a prediction. Options that do not suit it are refused."""
    kinds = [kind for kind in _OWN_OPTIONS if kind in given]
    if len(kinds) > 1:
        raise click.UsageError(
            f"{_option(kinds[0])} and {_option(kinds[1])} start different studies. Keep one."
        )
    kind = next(iter(kinds), None)
    own = [kind, *_OWN_OPTIONS.get(kind or "", ())]
    for key in (key for key in given if key not in own):
        if owners := [_option(each) for each, keys in _OWN_OPTIONS.items() if key in keys]:
            raise click.UsageError(f"{_option(key)} goes with {' or '.join(owners)}.")
        if kind in ("runs", "recovery"):
            raise click.UsageError(f"{_option(key)} does not go with {_option(kind)}.")
    needed = {"runs": ("candidate", "baseline", "metric"), "recovery": ()}.get(kind or "", ("target",))
    if absent := [key for key in needed if key not in given]:
        raise click.UsageError(f"Missing option '{_option(absent[0])}'.")
    return kind


def _made(folder: Path, *, with_table: bool) -> None:
    click.echo(f"Made a study in `{folder}`. Its plan is `{folder / _PLAN}`.")
    if with_table:
        click.echo("Git ignores the table's copy in `resources/`. To share it, use `git add --force`.")


def _without_a_table(folder: Path, kind: str, options: dict[str, Any]) -> None:
    from unfooled.claims import starts

    if kind == "recovery":
        _generate(folder.resolve(), {"__table": "", "_plan": starts.RECOVERIES[options["recovery"]]})
        write_text(folder / "scripts" / "models.py", starts.SCRIPT)
        _made(folder, with_table=False)
        click.echo("It runs as it is, on the toy models in `scripts/models.py`. Put yours in their place.")
        return
    table = Path(options["runs"]).expanduser().absolute()
    if not table.is_file():
        raise UserError(f"`--runs` names `{options['runs']}`, which is no file. Give the path of your table.")
    plan = starts.runs(f"resources/{table.name}", options)
    _generate(folder.resolve(), {"data_path": str(table), "target": "", "_plan": plan})
    _made(folder, with_table=True)


def _from_a_table(folder: Path, kind: str | None, given: dict[str, Any]) -> None:
    from unfooled.claims import starts
    from unfooled.claims.prediction.draft import Draft, draft_plan

    apart = ("data", "target", "no_holdout", "effects", "predictions", *_OWN_OPTIONS["predictions"])
    settings, target = {key: given[key] for key in given if key not in apart}, given["target"]
    data = given.get("data") or next((name for name in given.get("matrix", ()) if name.endswith(H5AD)), None)
    if data is None:
        raise click.UsageError("Missing option '--data'. Only an .h5ad matrix holds its own table.")
    table = Path(data).expanduser().absolute()
    if kind != "predictions":
        draft, claim = draft_plan(data, target, settings), starts.EFFECTS if kind else ""
    elif "matrix" in given or not table.is_file():
        raise UserError("`--predictions` names columns of the file `--data`. Give that, and no `--matrix`.")
    else:
        draft = Draft(settings, [])
        claim = starts.saved(given["predictions"], given.get("baseline"), given.get("metric"))
    answers = {"data_path": str(table), "target": target, "_data_lines": draft.text(), "_claim_lines": claim}
    _generate(folder.resolve(), answers | {"_holdout": "none" if "no_holdout" in given else ""})
    for place, name in draft.copies.items():
        shutil.copyfile(Path(name).expanduser(), folder / place)
    _made(folder, with_table=True)
    for hint in draft.hints:
        lines = " or ".join(f"`{line}`" for line in hint.lines)
        advice = f" The plan has {lines} as a comment." if lines else ""
        click.echo(f"  {'To settle' if hint.needed else 'To consider'}: {hint.why}{advice}")
    for line in [] if kind else draft.designs:
        click.echo(line)


def _review(folder: Path, kind: str) -> None:
    """Preview the plan as it was written. Skewed features get ranks."""
    from unfooled.claims import starts
    from unfooled.study.study import Study

    try:
        with chdir(folder):
            checks = Study.load({}).claims[0].preview(lambda line: None)
    except UserError as error:
        raise UserError(
            f"The study is there, but its plan cannot run until this is mended. {error}"
        ) from None
    for check in checks:
        if check.id == "skewed_features" and check.status != "pass":
            before, _, after = (folder / _PLAN).read_text(encoding="utf-8").rpartition(starts.RANK_OFF)
            write_text(folder / _PLAN, before + starts.RANK_ON + after)
            click.echo(f"  The plan has `rank: true`. {check.summary}")
        elif check.status == "fail" and kind != "effects":  # There the draft's hints have said it.
            click.echo(f"  To settle: {check.named} {check.remedy or ''}".rstrip())


@click.command("new")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--data", metavar="FILE", help="The table. The study gets a copy, which git ignores.")
@click.option("--target", metavar="COLUMN", help="The column to predict, or to find effects on.")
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
@click.option("--no-holdout", is_flag=True, help="Keep every row blind, for one test on all of them.")
@click.option("--effects", is_flag=True, help="Ask which features go with the target, and fit no model.")
@click.option("--predictions", multiple=True, metavar="COLUMN", help="A saved candidate. Repeatable.")
@click.option(
    "--baseline", metavar="NAME", help="What to beat: a column of predictions, or a model of --runs."
)
@click.option(
    "--metric", metavar="NAME", help="A scorer for --predictions, or the column of scores of --runs."
)
@click.option("--runs", metavar="FILE", help="In place of --data: a table with a row for each finished run.")
@click.option("--candidate", metavar="COLUMN", help="Of --runs: names each run's model.")
@click.option("--replicate", metavar="COLUMN", help="Of --runs: the seed.")
@click.option(
    "--direction", type=click.Choice(["higher", "lower"]), help="Of --runs: which scores are better."
)
@click.option(
    "--recovery",
    type=click.Choice(["parameters", "models"]),
    help="In place of --data: start from simulations.",
)
def command(folder: Path, **options: Any) -> None:
    """Make a study in DIR, with a plan drafted from the table.

    By default it asks whether the target can be predicted. --effects, --predictions, --runs and --recovery
    each start another kind of study.
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"`{folder}` exists and is not an empty folder. Name a new one.")
    given = {key: value for key, value in options.items() if value}
    kind = _kind(given)
    if kind in ("runs", "recovery"):
        _without_a_table(folder, kind, options)
    else:
        _from_a_table(folder, kind, given)
    if kind:
        _review(folder, kind)
    click.echo(f"Next: cd {shlex.quote(str(folder))} && unfooled check && snakemake -c all")
