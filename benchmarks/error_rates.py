"""The audit of the auditor: the whole chain on simulated worlds. Run `python -m benchmarks.error_rates`."""

from collections.abc import Callable
from dataclasses import dataclass

import click
import numpy as np
from joblib import Parallel, delayed

from benchmarks import hard_worlds as hard
from benchmarks.chain import Ending, Lean, Ungated, interval_alone, registered, run_study
from benchmarks.hard_worlds import Study
from benchmarks.publish import markdown, publish
from benchmarks.worlds import EFFECTS, NULLS

WORLDS = 400
FIRST_SEED = 100_000
"""No method is tuned on the worlds from here on."""
Column = Callable[[Ending], bool]


def accepted(ending: Ending) -> bool:
    return ending.accepted


def by_default(ending: Ending) -> bool:
    return ending.nominated and ending.accepted


@dataclass(frozen=True)
class Table:
    """One table of `docs/error-rates.md`."""

    name: str
    worlds: list
    columns: dict[str, Column]
    design: Callable[[Study], Study] = lambda study: study

    @property
    def header(self) -> list[str]:
        return ["World", "Worlds", *self.columns]


def _named(worlds: list, *names: str) -> list:
    return [world for world in worlds if world.name in names]


_BLOCKED = {"Blocked": lambda ending: ending.blocked}
_WRONG = {"Wrong accepts": lambda ending: ending.beyond_truth}
_SHUFFLEABLE = _named(NULLS, "No effect: groups", "No effect: sites", "No effect: groups and sites")
TABLES = [
    Table("null", [*hard.NULLS, *NULLS], {"Wrong accepts": accepted}, interval_alone),
    Table("boundary", [*hard.BOUNDARIES, *EFFECTS], _WRONG | {"Power": accepted}, interval_alone),
    Table(
        "tails",
        hard.SPIKES,
        {
            "Wrong within the scope": lambda e: e.beyond_capped_truth,
            "Wrong of all errors": _WRONG["Wrong accepts"],
        },
        interval_alone,
    ),
    Table("scope", hard.SCOPED, {"Accepted": accepted}, interval_alone),
    Table(
        "power",
        [*hard.ORDINARY, *hard.HONEST, *hard.NOISE],
        {"Nominated": lambda e: e.nominated, "Accepted": by_default, "Accepted if opened anyway": accepted},
    ),
    Table(
        "registered",
        [*hard.ORDINARY, *hard.NOISE, *_SHUFFLEABLE, *hard.EXCHANGEABLE],
        {"Accepted": accepted} | _BLOCKED,
        registered,
    ),
]


def _ending(table: Table, world, seed: int) -> Ending:
    return run_study(table.design(world.study(seed)), Ungated if table.design is interval_alone else Lean)


def _row(table: Table, world, seeds: range, jobs: int) -> list[str]:
    endings = Parallel(jobs)(delayed(_ending)(table, world, seed) for seed in seeds)
    shares = [f"{100 * np.mean(list(map(column, endings))):.1f}" for column in table.columns.values()]
    return [world.title, str(len(seeds)), *shares]


@click.command()
@click.option(
    "--worlds", type=int, help="Fewer worlds a row, for a quick look. The docs are then left alone."
)
@click.option("--table", "names", multiple=True, type=click.Choice([table.name for table in TABLES]))
@click.option("--only", default="", help="Rows whose name holds this text. The docs are then left alone.")
@click.option("--first-seed", default=FIRST_SEED, help="Give another while trying out a method.")
@click.option("--jobs", default=-1)
def main(worlds: int | None, names: tuple[str, ...], only: str, first_seed: int, jobs: int) -> None:
    seeds = range(first_seed, first_seed + (worlds or WORLDS))
    for table in (table for table in TABLES if table.name in names or not names):
        rows = []
        click.echo(f"\n{markdown(table.header, [])}")
        for world in (world for world in table.worlds if only in world.name):
            rows.append(_row(table, world, seeds, jobs))
            click.echo(markdown(table.header, rows).splitlines()[-1])
        if not (worlds or only):
            publish("error-rates.md", table.name, markdown(table.header, rows))


if __name__ == "__main__":
    main()
