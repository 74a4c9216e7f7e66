"""The predictions of the one look, laid out for what a paper reports of it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from unfooled.claims.prediction.describe import cells_of
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.export import prediction_rows
from unfooled.claims.prediction.holdout import together
from unfooled.claims.prediction.look import Look
from unfooled.design import Design
from unfooled.paper.evaluation import Scoring
from unfooled.paper.measures import measure_of
from unfooled.plan.model import BASELINE
from unfooled.records.audit import Confirmation
from unfooled.stats.outputs import Ints, Outputs
from unfooled.stats.sample import Sample
from unfooled.targets.spelling import as_text


def _scoring(
    exploration: Exploration,
    frame: pd.DataFrame,
    design: Design,
    rows: Ints,
    samples: dict[str, Sample],
    alpha: float,
) -> Scoring:
    plan, data, target = exploration.plan, exploration.plan.table, exploration.target
    subgroups = list(dict.fromkeys([*plan.report.subgroups, *filter(None, [data.site])]))
    nominee, *_ = samples
    features = [*exploration.features(BASELINE), *exploration.features(nominee)]
    if target.names:
        frame = frame.assign(**{data.target: list(map(as_text, target.shown(design.y).tolist()))})
    return Scoring(
        frame=frame,
        design=design,
        rows=rows,
        samples=samples,
        declared=measure_of(exploration.metric, target, cells_of(plan)),
        alpha=alpha,
        further=[
            measure_of(exploration.find_metric(name, "report.metrics"), target)
            for name in plan.report.metrics
        ],
        columns=[data.target, *subgroups, *data.confounds, *features],
        subgroups=subgroups,
    )


def of_a_holdout(look: Look, nominee: str, outputs: dict[str, Outputs], stand_in: str | None) -> Scoring:
    """`stand_in` is the rule without features that took the baseline's place, if one did."""
    samples = {name: look.sample(outputs[name]) for name in dict.fromkeys([nominee, BASELINE, *outputs])}
    if stand_in:
        samples[BASELINE] = look.rivals(outputs[nominee])[stand_in]
    frame = together(look.exploration, look.sealed, look.held.unit)[0]
    return _scoring(look.exploration, frame, look.problem.design, look.rows, samples, look.alpha)


def of_a_registered_test(real: Exploration, best: str, outputs: dict[str, Outputs], alpha: float) -> Scoring:
    folding, labels = real.folding(), real.design.y[None]
    samples = {
        name: real.bare_problem.out_of_fold(labels, outputs[name], folding)
        for name in dict.fromkeys([best, BASELINE, *outputs])
    }
    return replace(_scoring(real, real.frame, real.design, folding.tested, samples, alpha), held_out=False)


def as_recorded(scoring: Scoring, found: Confirmation) -> dict[str, Sample]:
    """The samples that give the ledger's scores. After a refit with other seeds or versions, some may not."""
    nominee, *_ = scoring.samples
    declared = scoring.declared
    recorded = {other.candidate: other.metrics[0].value for other in found.secondary if other.metrics}
    for name, score in ((nominee, found.score), (BASELINE, found.baseline_score)):
        recorded[name] = score and declared.sign * declared.metric.sign * score
    return {
        name: sample
        for name, sample in scoring.samples.items()
        if name in recorded
        and np.isclose(declared(sample)[0], np.float64(recorded[name]), rtol=1e-9, atol=1e-12, equal_nan=True)
    }


def scored_rows(
    exploration: Exploration, scoring: Scoring, samples: dict[str, Sample]
) -> Iterator[list[Any]]:
    """The look's rows of `predictions.csv`."""
    plan, frame = exploration.plan, scoring.frame.iloc[scoring.rows]
    if plan.table.id and plan.holdout.shared_ids == "different":
        frame = frame.assign(**{plan.table.id: frame[plan.table.id].str.removeprefix("holdout ")})
    fold = None if scoring.held_out else exploration.folding().fold[scoring.rows] + 1
    shared = {
        "stage": "confirmation",
        "unit": scoring.unit + 1,
        "seed": plan.replicates.seeds[0],
        "fold": fold,
    }
    return prediction_rows(exploration, frame, samples, **shared)
