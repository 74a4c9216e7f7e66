"""Does the advice on sample size give the power that it names? Run `python -m benchmarks.advice`."""

from dataclasses import replace
from functools import partial

import click
import numpy as np
from joblib import Parallel, delayed

from benchmarks.chain import Lean, interval_alone, registered, run_study
from benchmarks.hard_worlds import Study, ordinary_auc, ordinary_r2
from benchmarks.publish import markdown, publish
from unfooled.claims.prediction.designs import detectable

PILOTS = 75
LINEAR = {"candidates": {"linear": "linear"}}
KINDS = {"AUC": ordinary_auc, "R²": ordinary_r2}


def _share(make, event, worlds: int, jobs: int) -> str:
    endings = Parallel(jobs)(delayed(run_study)(make(np.random.default_rng([1, n]))) for n in range(worlds))
    return f"{100 * np.mean(list(map(event, endings))):.0f}"


def _with_holdout(make, explored: int, sealed: int, rng) -> Study:
    study = interval_alone(make(rng, rows=explored + sealed))
    return replace(study, plan=study.plan | LINEAR | {"holdout": {"fraction": sealed / (explored + sealed)}})


def _units_needed(kind: str, effect: float, explored: int, share) -> list[str]:
    """The median advice of pilot studies, and the power of a holdout of that size."""
    sized = partial(_with_holdout, lambda rng, rows: KINDS[kind](rng, effect, rows), explored)
    pilots = (sized(30, np.random.default_rng([0, number])) for number in range(PILOTS))
    advised = [Lean.of(pilot.table, pilot.plan).run().power.units_needed or np.inf for pilot in pilots]
    units = int(np.median(advised))
    power = share(partial(sized, units), lambda ending: ending.accepted)
    return [f"An audit of {explored} explored rows, at {kind} {effect}", f"{units} sealed rows", power]


def _weakest(kind: str, rows: int, share) -> list[list[str]]:
    """With one feature, so that the fitted model scores what the world allows."""
    draw = partial(KINDS[kind], rows=rows, width=1)
    example = draw(np.random.default_rng(0), 0.6)
    held, blind = detectable(Lean.of(example.table, example.plan).claims[0].work.exploration)
    powers = [
        share(lambda rng: draw(rng, held), lambda ending: ending.nominated and ending.accepted),
        share(lambda rng: registered(draw(rng, blind)), lambda ending: ending.accepted),
    ]
    return [
        [f"`check` on {rows} rows, with a holdout", f"{kind} {held}", powers[0]],
        [f"`check` on {rows} rows, registered", f"{kind} {blind}", powers[1]],
    ]


@click.command()
@click.option(
    "--worlds", type=int, help="Fewer worlds a row, for a quick look. The docs are then left alone."
)
@click.option("--jobs", default=-1)
def main(worlds: int | None, jobs: int) -> None:
    share = partial(_share, worlds=worlds or 200, jobs=jobs)
    rows = [_units_needed("AUC", 0.7, 200, share), _units_needed("R²", 0.2, 200, share)]
    rows += [*_weakest("AUC", 80, share), *_weakest("R²", 120, share)]
    table = markdown(["Source", "Advice", "Accepted"], rows)
    click.echo(table)
    if not worlds:
        publish("error-rates.md", "advice", table)


if __name__ == "__main__":
    main()
