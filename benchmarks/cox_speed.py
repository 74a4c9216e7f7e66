"""Shuffles of the built-in Cox model against refits with lifelines: `python -m benchmarks.cox_speed`."""

import platform
import time

import click
import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from threadpoolctl import threadpool_limits

from benchmarks.publish import markdown, publish
from unfooled.api.rehearsal import Rehearsal
from unfooled.candidates.contract import Setup
from unfooled.claims.prediction.exploration import Exploration
from unfooled.design.shuffles import Shuffler

SHAPES = [(200, 10), (1_500, 10), (500, 100)]
SHUFFLES, REFITTED = 999, 3


def explored(rows: int, columns: int) -> Exploration:
    """Times in days, about half of them censored."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.standard_normal((2 * rows, columns))).add_prefix("x")
    event, lost = rng.exponential(1000 * np.exp(-0.5 * table.x0)), rng.uniform(0, 1600, 2 * rows)
    table = table.assign(time=np.ceil(np.minimum(event, lost)), status=(event <= lost).astype(int))
    plan = {"data": {"target": "time", "event": "status"}, "holdout": {"fraction": 0.5}}
    rehearsal = Rehearsal.of(table, plan)
    rehearsal.result(rehearsal.claims[0].split())
    return rehearsal.claims[0].work.exploration


def ours(exploration: Exploration) -> float:
    """CPU seconds a shuffle, with the tuning of the penalty, the C-index and the leak test."""
    start = time.process_time()
    setup = Setup(exploration.problem("linear"), exploration.folding(), 11, fast=True)
    exploration.candidate("linear").bind(setup).null((1, SHUFFLES))
    return (time.process_time() - start) / SHUFFLES


def theirs(exploration: Exploration) -> float:
    """CPU seconds a shuffle, at one fixed penalty."""
    X, folding = exploration.problem("linear").features.frame(), exploration.folding()
    start = time.process_time()
    for y in Shuffler(folding, 11).labels(1, REFITTED):
        table = X.assign(**exploration.target.label_columns(y))
        for train, test in folding.folds:
            model, held = (
                CoxPHFitter(penalizer=0.1).fit(table.iloc[train], "time", "status"),
                table.iloc[test],
            )
            concordance_index(held.time, -model.predict_log_partial_hazard(held), held.status)
    return (time.process_time() - start) / REFITTED


@click.command()
@click.option("--publish", "publishing", is_flag=True, help="Write the table into docs/survival.md.")
def main(publishing: bool) -> None:
    rows = []
    for shape in SHAPES:
        exploration = explored(*shape)
        with threadpool_limits(1):
            other, own = theirs(exploration), ours(exploration)
        rows.append(
            ["{:,} by {}".format(*shape), f"{1e3 * other:,.0f}", f"{1e3 * own:.1f}", f"{other / own:.0f}"]
        )
    table = markdown(["Rows by features", "lifelines, ms", "unfooled, ms", "Times faster"], rows)
    click.echo(table)
    if publishing:
        publish("survival.md", "speed", f"{table}\n\nOn one {platform.machine()} core.")


if __name__ == "__main__":
    main()
