"""`unfooled shuffle`."""

import inspect
import os
import shlex
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from typing import Any, NamedTuple

import click

from unfooled.errors import AnalysisError, UserError

LEAK = 1
WARNINGS_SHOWN = 3
TOSSES = 400
SET = "Here, give a key of `data` as `--set KEY=VALUE`."


class _Table(NamedTuple):
    title: str
    X: Any
    y: Any
    structure: dict[str, Any]


class _Shape(NamedTuple):
    rows: int
    width: int
    rare: float = 0.5
    """The share of the rarer class."""
    levels: int = 0
    """If not 0, every other column is a category with this many."""


SHAPES = [
    _Shape(100, 10),
    _Shape(100, 1000),  # choosing features shows only among many
    _Shape(200, 12, rare=0.125),  # oversampling does nothing to equal classes
    _Shape(100, 300, rare=0.25),  # a linear model needs many features to memorise the copies
    _Shape(100, 10, levels=25),  # target encoding needs categories
]


def _kind(function: Any, reference: str) -> str:
    if isinstance(function, type) or hasattr(function, "fit"):
        return "model"
    parameters = inspect.signature(function).parameters if callable(function) else {}
    required = sum(
        p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters.values()
    )
    if required in (3, 4) and len(parameters) >= 4:
        return "procedure"
    if required == 2 or (required <= 1 and len(parameters) == 1):
        return "score" if required == 2 else "model"
    raise UserError(
        f"`{reference}` should take (X, y), (X, y, folds, seed) or (seed). Wrap it in a function that does."
    )


def _synthetic(task: str, seed: int, shape: _Shape, *, frame: bool) -> Iterator[_Table]:
    """Tables of one shape, each for code that refuses the last: with text, normal features, counts."""
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng([seed, shape.width])
    normal = rng.standard_normal((shape.rows, shape.width))
    y = normal[:, :10] @ rng.standard_normal(10) + rng.standard_normal(shape.rows)
    labels = y if task == "regression" else (y > np.quantile(y, 1 - shape.rare)).astype(int)
    categories = list(range(0, shape.width, 2)) if shape.levels else []
    traits = [f"half of them categories of {shape.levels} levels"] if categories else []
    if shape.rare != 0.5:
        traits.append(f"1 row in {1 / shape.rare:.0f} in the rarer class")
    for noun, values in {"features": normal, "counts": np.ceil(10 * np.exp(normal / 2))}.items():
        title = ", ".join([f"synthetic data, {shape.rows} rows by {shape.width:,} {noun}", *traits])
        X = pd.DataFrame(values)
        X[categories] = ((X[categories].rank(method="first") - 1) * shape.levels // shape.rows).astype(int)
        if frame and categories:
            text = X.copy()
            text[categories] = X[categories].map("level {}".format)
            yield _Table(title, text.add_prefix("x"), labels, {"task": task})
        yield _Table(title, X.add_prefix("x") if frame else X.to_numpy(float), labels, {"task": task})


def _settings(pairs: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` pairs as a plan's `data` section. A key that is given again makes a list."""
    from unfooled.plan.values import Bare

    listed: dict[str, list] = {}
    for key, _, value in (pair.partition("=") for pair in pairs):
        listed.setdefault(key.removeprefix("data."), []).append(Bare(value))
    data: dict[str, Any] = {}
    for key, values in listed.items():
        section = data.setdefault("read", {}) if key.startswith("read.") else data
        section[key.removeprefix("read.")] = values if len(values) > 1 else values[0]
    return data


def _real(data: dict[str, Any], *, frame: bool) -> Iterator[_Table]:
    """The labelled rows of a file, with the units and classes that a plan would find."""
    import numpy as np

    from unfooled.api.inputs import adding_remedy
    from unfooled.claims.keys import Keys
    from unfooled.data import structure
    from unfooled.data.table import load_table
    from unfooled.plan.loading import plan_from
    from unfooled.seal.sides import find_units
    from unfooled.targets import find_target

    plan = plan_from({"data": data}, "The command line")
    Keys("The command line").existing(data["path"], "--data")
    roles = plan.table
    with adding_remedy(SET):
        table = load_table(plan)
        rows = table.frame.dropna(subset=roles.target)
        target = find_target(rows, roles)
    units = find_units(plan, table, rows, target)
    notes = [*table.notes, *(check.summary for check in table.warnings)]
    if units.unit.max() + 1 < len(rows):
        notes.append(f"Folds and shuffles treat each {units.kind} as one unit.")
    for note in notes:
        click.echo(f"Note: {note}", err=True)
    features = table.features_of(rows).dates_as_days()
    y = np.array(target.shown(target.encode(rows)).tolist())
    options = {
        "groups": None if roles.forward else units.unit,
        "site": structure.sites(rows, roles),
        "time": structure.moments(rows, roles) if roles.forward else None,
        "task": target.task,
        "positive": roles.positive,
    }
    yield _Table(data["path"], features.frame() if frame else features.array(), y, options)


@contextmanager
def _hushed() -> Iterator[None]:
    """The code runs hundreds of times. Drop what it prints, and give its first few warnings once each."""
    said: dict[str, None] = {}
    with open(os.devnull, "w", encoding="utf-8") as sink, redirect_stdout(sink), warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: said.setdefault(str(message).partition("\n")[0])
        yield
    for message in list(said)[:WARNINGS_SHOWN]:
        click.echo(f"Warning: {message}", err=True)


def _settled(result: Any, function: Callable, table: _Table, seed: int, *, frame: bool) -> Any:
    """Plain accuracy on a made-up table, tested again after a doubt, or an alarm on equal classes."""
    import numpy as np

    from unfooled.candidates.accuracy import against_own_chance, on_tossed_labels
    from unfooled.candidates.score import Score
    from unfooled.checks.shuffle_leak import shuffle_leak

    def accuracy(X: Any, y: Any) -> float:
        shown = table.X.copy()
        shown[:] = X
        return Score(function, "accuracy", frame).of(shown, y)

    X, scores = np.asarray(table.X), np.append(result.score, result.null_scores)
    if result.leak is None:
        check = shuffle_leak(against_own_chance(accuracy, X, table.y, scores, seed))
    elif result.leak and table.y.mean() == 0.5:
        check = shuffle_leak(on_tossed_labels(accuracy, X, max(TOSSES, len(scores)), seed))
    else:
        return result
    return replace(result, leak={"fail": True, "pass": False}.get(check.status), checks=[check])


def _first_taken(tables: Iterator[_Table], test: Callable[[_Table], Any]) -> tuple[str, Any]:
    """The result on the first table that the code runs on; else what it raised on the first of all."""
    errors = []
    for table in tables:
        try:
            with _hushed():
                return table.title, test(table)
        except AnalysisError as error:
            errors.append((table.title, error))
    return errors[0]


@click.command("shuffle")
@click.argument("reference", metavar="FILE.py:FUNCTION")
@click.option("--data", metavar="FILE", help="A table to test on. Every row is used, so give no sealed ones.")
@click.option("--target", metavar="COLUMN")
@click.option("--group", metavar="COLUMN", help="The column that names subjects with several rows.")
@click.option("--exclude", metavar="COLUMN", multiple=True)
@click.option("--positive", metavar="LABEL", help="The class that recall, precision and the like are about.")
@click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="Another key of a plan's `data`.")
@click.option("--task", type=click.Choice(["classification", "regression"]))
@click.option(
    "--kind", type=click.Choice(["score", "procedure", "model"]), help="By default, from its arguments."
)
@click.option("--metric", help="What it returns, or is scored by. By default accuracy, or r2.")
@click.option("--direction", type=click.Choice(["higher", "lower"]), help="Which is better for that metric.")
@click.option("--frame", is_flag=True, help="Pass a DataFrame instead of an array.")
@click.option("--shuffles", type=click.IntRange(min=19), default=199, show_default=True)
@click.option("--folds", type=click.IntRange(min=2), default=5, show_default=True)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option("--jobs", "n_jobs", type=click.IntRange(min=1), default=1, show_default=True)
def command(
    reference: str, data: str | None, target: str | None, kind: str | None, frame: bool, **options: Any
) -> None:
    """Test existing code for leaks, with no study. Exits with 1 on a leak or another failed check.

    FUNCTION is f(X, y) -> score, predict(X, y, folds, seed) -> predictions, or build(seed) -> estimator.
    """
    from unfooled.api import shuffle_test
    from unfooled.usercode import load

    if reference.endswith((".py", ".ipynb")):
        raise UserError(
            f"`{reference}` names no function. Give `FILE.py:FUNCTION`, or test the file as it is with "
            f"`unfooled trace {shlex.quote(reference)}`."
        )
    if (data is None) != (target is None):
        raise UserError("`--data` and `--target` go together.")
    with _hushed():
        function = load(reference)
    roles = {key: value for key in ("group", "exclude", "positive", "task") if (value := options.pop(key))}
    roles = _settings(options.pop("settings")) | roles
    kind = kind or _kind(function, reference)
    frame = frame or kind == "model"
    if data is None:
        if set(roles) - {"task"}:
            raise UserError(
                "`--group`, `--exclude`, `--positive` and `--set` describe a table, so they need `--data`."
            )
        regression = options["metric"] == "r2" or "error" in (options["metric"] or "")
        task = roles.get("task", "regression" if regression else "classification")
        shapes = [shape for shape in SHAPES if task != "regression" or shape.rare == 0.5]
        rounds = [_synthetic(task, options["seed"], shape, frame=frame) for shape in shapes]
    else:
        rounds = [_real({"path": data, "target": target, **roles}, frame=frame)]
    # By name, a procedure gets its classes as in a plan: as codes, with 1 for the positive one.
    analysis = reference if kind == "procedure" else function
    plain_accuracy = kind == "score" and options["metric"] in (None, "accuracy")

    def test(table: _Table) -> Any:
        result = shuffle_test(analysis, table.X, table.y, kind, **options, **table.structure)
        if plain_accuracy and data is None and task == "classification":
            return _settled(result, function, table, options["seed"], frame=frame)
        return result

    refused, cleared = [], 0
    for tables in rounds:
        title, result = _first_taken(tables, test)
        if isinstance(result, AnalysisError):
            refused.append(result)
            if len(refused) == len(rounds):
                raise refused[0]
            result = f"Not tested. {result} To test it on a table of your own, give `--data` and `--target`."
        else:
            cleared += result.leak is False
        click.echo(f"`{reference}`, as a {kind}, on {title}:\n{result}")
        if not isinstance(result, str) and any(check.status == "fail" for check in result.checks):
            sys.exit(LEAK)
    if cleared == len(rounds) > 1:
        click.echo(f"On all {cleared} tables: none found.")
    elif len(rounds) > 1:
        click.echo(f"On {cleared} of {len(rounds)} tables: none found. On the rest: cannot tell.")
