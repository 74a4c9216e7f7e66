"""The sealed rows: predicting them without their labels, then measuring with them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from unfooled.candidates.constant import constant_outputs
from unfooled.candidates.contract import Problem, Setup
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.safeguards import measure_safeguards
from unfooled.data import structure
from unfooled.data.table import StudyTable
from unfooled.design import Design
from unfooled.design.folds import Folding
from unfooled.errors import UserError
from unfooled.plan.model import BASELINE
from unfooled.records.base import finite
from unfooled.records.entries import Estimate, Measurement
from unfooled.seal.identity import Rows, lookup
from unfooled.stats.intervals import error_floor
from unfooled.stats.outputs import Outputs
from unfooled.stats.packing import unpack_hashes
from unfooled.stats.resampling import jackknife_error
from unfooled.stats.sample import Sample
from unfooled.stats.segments import codes, quantile_bins


def sealed_rows(exploration: Exploration, table: StudyTable) -> pd.DataFrame:
    split = exploration.split
    prints = Rows(table.frame, exploration.plan.table.target, None, {}).fingerprints(split.fingerprint)
    position = lookup(unpack_hashes(split.lineage.rows), prints)
    if (position < 0).any():
        raise UserError(
            "The sealed rows are not all in the table any more. Does `data.prepare` vary from run to run?"
        )
    return table.frame.iloc[position]


def _together(
    exploration: Exploration, sealed: pd.DataFrame, unit: np.ndarray
) -> tuple[pd.DataFrame, Design]:
    """The exploration rows followed by the sealed ones."""
    plan, design = exploration.plan, exploration.design
    frame = pd.concat([exploration.frame, sealed[exploration.frame.columns]])
    units = np.concatenate([design.unit, design.units + unit])
    return frame, structure.design_of(frame, plan.table, exploration.target, units, plan.shuffles.within)


def predict_sealed(exploration: Exploration, name: str, sealed: pd.DataFrame) -> Outputs:
    """Fit on all the exploration rows. `sealed` has no labels: exploration's stand in as placeholders.

    Files are often sorted by label, so the sealed rows come in random order, unless their order is time.
    """
    order = np.arange(len(sealed))
    order = order if exploration.design.forward else np.random.default_rng(0).permutation(order)
    sealed = sealed.iloc[order]
    explored, target = exploration.frame, exploration.plan.table.target
    texts = explored[exploration.features(name)].select_dtypes(exclude=["number", "datetime"])
    known = {column: sealed[column].where(sealed[column].isin(texts[column])) for column in texts.columns}
    placeholders = explored[target].array[np.arange(len(sealed)) % len(explored)]
    frame, design = _together(
        exploration, sealed.assign(**known, **{target: placeholders}), np.arange(len(sealed))
    )
    everyone = np.arange(len(frame))
    folding = Folding(
        design, [(everyone[: len(explored)], everyone[len(explored) :]), *exploration.folding().folds]
    )
    candidate, seed = exploration.candidate(name), exploration.plan.replicates.seeds[0]
    setup = Setup(exploration.problem(name, frame, design), folding, seed, only=0, probabilities=True)
    return candidate.bind(setup).predict(design.y[None]).rows(np.argsort(order))


def _estimate(
    problem: Problem, candidate: Sample, baseline: Sample, held: Design, floor: float
) -> Estimate | None:
    metric = problem.metric
    gain = finite(metric(candidate)[0] - metric(baseline)[0])
    error = finite(jackknife_error(metric, candidate, baseline, held.unit))
    if gain is None or error is None or max(error, floor) <= 1e-12 * abs(gain):
        return None
    return Estimate(gain=gain, error=max(error, floor), df=held.size.degrees_of_freedom(metric))


def measure(
    exploration: Exploration,
    sealed: pd.DataFrame,
    outputs: tuple[Outputs, Outputs],
    *,
    planned_error: float,
    blocks: int,
    seconds: float | None,
) -> Measurement:
    """Score the nominee's and the baseline's outputs. This is the one look at the sealed labels."""
    plan = exploration.plan
    metric = exploration.metric
    count = len(exploration.frame)
    unit = np.array(exploration.split.holdout_units)
    if exploration.design.forward:
        unit = quantile_bins(structure.moments(sealed, plan.table), blocks)
    problem = replace(exploration.bare_problem, design=_together(exploration, sealed, unit)[1])
    explored, rows = np.split(np.arange(len(problem.design.y)), [count])
    held = problem.design.rows(rows)
    cell = codes(held.stratum, held.block)
    candidate, baseline = (problem.sample(held.y[None], each, cell) for each in outputs)
    least = error_floor(metric, held.size, exploration.design.size)
    estimate = _estimate(problem, candidate, baseline, held, max(planned_error, least))

    # A stale baseline, or one that knows nothing of the sites, is beaten by anything that tracks the level.
    over_constant = None
    constant = plan.compared[BASELINE].model == "constant"
    hindsight = held.forward or not np.isin(held.site, exploration.design.site).all()
    if estimate and not metric.compares_rows and (hindsight or (exploration.pooled_sites and not constant)):
        level = constant_outputs(problem, problem.design.y[None], rows if hindsight else explored, rows)
        over_constant = _estimate(problem, candidate, problem.sample(held.y[None], level, cell), held, least)
        estimate = estimate if over_constant else None
    score, baseline_score = (finite(metric.sign * metric(each)[0]) for each in (candidate, baseline))
    return Measurement(
        score=score,
        baseline_score=baseline_score,
        gain=None if score is None or baseline_score is None else metric.sign * (score - baseline_score),
        estimate=estimate,
        doubt=None
        if estimate
        else "The gain rests on a single unit, or does not vary at all, so it has no interval.",
        over_constant=over_constant,
        constant_minimum=plan.decision.minimum_gain if constant else 0.0,
        rows=len(sealed),
        units=held.units,
        safeguards=measure_safeguards(exploration, sealed, [(candidate, np.arange(len(sealed)))], seconds),
    )
