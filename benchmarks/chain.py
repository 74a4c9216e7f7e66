"""One simulated table through `unfooled.rehearse`, and how its verdict compares with the truth."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.worlds import World
from unfooled import rehearse
from unfooled.api.rehearsal import Rehearsal
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.holdout import predict_sealed
from unfooled.data import structure
from unfooled.plan.model import BASELINE
from unfooled.stats.segments import codes


@dataclass(frozen=True)
class Ending:
    blocked: bool = False
    nominated: bool = False
    accepted: bool = False
    """With a minimum gain of 0."""
    wrongly: bool = False
    """Accepted when the minimum was set to the true gain, or with no true gain."""
    ungated: bool = False
    """Whether the interval alone lay above the true gain, with no help from exploration's gates."""
    forecast: float | None = None


def _plan(world: World, minimum_gain: float) -> dict:
    candidates = {f"m{n}": {"model": model} for n, model in enumerate(world.models)}
    if len(candidates) > 1:
        candidates = {
            name: each | {"features": [f"x{n}"]} for n, (name, each) in enumerate(candidates.items())
        }
    decision = {"metric": world.metric, "minimum_gain": minimum_gain}
    return {"data": world.data(), "candidates": candidates, "decision": decision}


def _true_gain(exploration: Exploration, name: str, rows: pd.DataFrame) -> float:
    """The frozen models' gain in the population. With time, AUC compares rows inside short blocks."""
    data, problem = exploration.plan.table, exploration.bare_problem
    design = structure.design_of(rows, data, exploration.target, np.arange(len(rows)))
    block = np.arange(len(rows)) * 10 // exploration.split.summary.holdout_rows * data.forward
    outputs = (predict_sealed(exploration, each, rows.drop(columns="y")) for each in (name, BASELINE))
    own, baseline = (problem.sample(design.y[None], each, codes(design.site, block)) for each in outputs)
    return float(problem.metric(own)[0] - problem.metric(baseline)[0])


def run_world(world: World, seed: int) -> Ending:
    table, population = world.draw(seed)
    rehearsal = Rehearsal.of(table, _plan(world, 0.0))  # What `rehearse` runs. It keeps the explored rows.
    audit = rehearsal.run()
    if audit.confirmation is None:
        return Ending(blocked=audit.verdict.outcome == "blocked")
    wrongly = ungated = accepted = audit.verdict.outcome == "accept"
    if accepted and world.effect:
        truth = _true_gain(rehearsal.claims[0].work.exploration, audit.confirmation.candidate, population)
        ungated = audit.confirmation.lower > truth
        wrongly = truth <= 0 or (ungated and rehearse(table, _plan(world, truth)).verdict.outcome == "accept")
    return Ending(False, True, accepted, wrongly, ungated, audit.power.forecast)
