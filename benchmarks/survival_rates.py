"""Wrong accepts and power with a time to event: `python -m benchmarks.survival_rates --publish`."""

import time
from dataclasses import dataclass

import click
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.chain import Ungated
from benchmarks.publish import markdown, publish
from unfooled.claims.prediction.holdout import predict_sealed
from unfooled.errors import UserError
from unfooled.plan.model import BASELINE
from unfooled.stats.survival import signed

FEATURES = ["x0", "x1", "x2"]
POPULATION = 8_000


@dataclass(frozen=True)
class World:
    """Hazards are proportional, with a median time of about 1."""

    rows: int
    follow_up: float
    effect: float = 0.0
    """The log hazard ratio of `x0`."""
    groups: int | None = None
    """Of very unequal size. A group's rows share most of their features, their hazard and their follow-up."""
    telling_censoring: float = 0.0
    """The log hazard ratio of `x1` for being censored."""
    metric: str = "c_index"
    confounds: tuple[str, ...] = ()
    registered: bool = False

    def draw(self, rng: np.random.Generator, scale: int = 1, *, censored: bool = True) -> pd.DataFrame:
        rows, units = self.rows * scale, (self.groups or self.rows) * scale
        shares = rng.lognormal(0, 0.8, units)
        unit = rng.choice(units, rows, p=shares / shares.sum()) if self.groups else np.arange(rows)
        X = 0.9 * rng.standard_normal((units, 3))[unit] + 0.44 * rng.standard_normal((rows, 3))
        frailty = rng.standard_normal(units)[unit] if self.groups else 0
        event = rng.exponential(1.44 * np.exp(-self.effect * X[:, 0] - frailty))
        lost = self.follow_up * rng.random(units)[unit] * np.exp(-self.telling_censoring * X[:, 1])
        lost = lost if censored else np.inf
        columns = {"time": np.minimum(event, lost).round(3), "status": (event <= lost).astype(int)}
        return pd.DataFrame(X, columns=FEATURES).assign(**columns, **{"family": unit} if self.groups else {})

    @property
    def plan(self) -> dict:
        event = {"column": "status", "horizon": None if self.metric == "c_index" else self.follow_up / 2}
        data = {"target": "time", "event": event, "confounds": self.confounds}
        return {
            "data": data | ({"group": "family"} if self.groups else {}),
            "candidates": {"cox": {"model": "linear"}},
            "decision": {"metric": self.metric},
            "replicates": {"seeds": [11], "folds": 3},
            "shuffles": {"count": 19},
        } | ({"holdout": "none"} if self.registered else {})


AUC, BRIER = "auc_at_horizon", "neg_brier_at_horizon"
WORLDS = {
    "No effect; 600 rows, 90% censored": World(600, 0.3),
    "No effect; 80 rows, 20 events": World(80, 0.9),
    "No effect; 400 rows in 24 groups": World(400, 1.0, groups=24),
    "No effect; 400 rows in 60 groups, 90% censored": World(400, 0.2, groups=60),
    "No effect; features set the censoring": World(300, 1.5, telling_censoring=1.0),
    "No effect; features set the censoring; AUC at the horizon": World(
        400, 2, telling_censoring=0.4, metric=AUC
    ),
    "No effect; 80 rows, 20 events; AUC at the horizon": World(80, 0.9, metric=AUC),
    "Strong effect; 80 rows, 20 events": World(80, 0.7, effect=1.2),
    "Strong effect; 600 rows, 90% censored": World(600, 0.2, effect=1.0),
    "Strong effect; 400 rows in 24 groups": World(400, 1.0, effect=1.2, groups=24),
    "Strong effect; 300 rows; Brier score": World(300, 2.0, effect=1.0, metric=BRIER),
    "Only a confound has an effect; 300 rows": World(300, 0.7, effect=1.0, confounds=("x0",)),
    "Registered test; no effect; 60 rows, 15 events": World(60, 0.9, registered=True),
    "Registered test; no effect; 200 rows in 24 groups": World(200, 1.0, groups=24, registered=True),
    "Registered test; no effect; features set the censoring": World(
        100, 1.5, telling_censoring=1.0, registered=True
    ),
}


class Alone(Ungated):
    """Only the one look stands before an accept. A registered test needs its shuffles."""

    def result(self, job):
        return super(Ungated, self).result(job) if self.plan.registered else super().result(job)


def true_gain(rehearsal: Alone, world: World, rng: np.random.Generator) -> float:
    """Of the frozen models, in many new rows. The C-index is for the same follow-up."""
    if not world.effect:
        return 0.0
    exploration = rehearsal.claims[0].work.exploration
    rows = world.draw(rng, POPULATION // world.rows, censored=world.metric == "c_index")
    y = signed(rows.pop("time").to_numpy(), rows.pop("status").to_numpy() == 1)[None]
    outputs = (predict_sealed(exploration, name, rows) for name in ("cox", BASELINE))
    cell = np.zeros(len(rows), dtype=np.intp)
    ours, theirs = (exploration.metric(exploration.target.sample(y, each, cell))[0] for each in outputs)
    return ours - theirs


def run_study(world: World, seed: list[int]) -> tuple[bool, bool, bool]:
    """Whether there was a look, an accept, and an accept whose interval lay wholly above the true gain."""
    rng = np.random.default_rng(seed)
    rehearsal = Alone.of(world.draw(rng), world.plan)
    try:
        look = rehearsal.run(open_anyway=True).confirmation
    except UserError:  # with few events, none may come before the horizon
        look = None
    if look is None or look.outcome != "accept":
        return look is not None, False, False
    return True, True, world.registered or bool(look.lower > true_gain(rehearsal, world, rng))


@click.command()
@click.option("--studies", default=150, show_default=True, help="Of each world.")
@click.option("--seed", default=7301, show_default=True)
@click.option("--only", default="", help="Words in the names of the worlds to run.")
@click.option("--publish", "publishing", is_flag=True, help="Write the table into docs/survival.md.")
def main(studies: int, seed: int, only: str, publishing: bool) -> None:
    rows = []
    for number, (name, world) in enumerate(WORLDS.items()):
        if only in name:
            with threadpool_limits(1):
                looks, accepts, wrong = np.sum(
                    [run_study(world, [seed, number, n]) for n in range(studies)], axis=0
                )
            rows.append([name, str(looks), str(accepts), f"{wrong} ({wrong / max(1, looks):.1%})"])
            click.echo(f"{' | '.join(rows[-1])} | {time.process_time():.0f} CPU seconds so far")
    if publishing:
        table = markdown([f"{studies} studies each", "Looks", "Accepted", "Wrongly, of the looks"], rows)
        publish("survival.md", "rates", table)


if __name__ == "__main__":
    main()
