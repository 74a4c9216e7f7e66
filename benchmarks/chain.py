"""One simulated study through the engine of `unfooled.rehearse`, and its verdict beside the truth."""

from dataclasses import dataclass, replace
from unittest import mock

import numpy as np
import pandas as pd
from sklearn import config_context

from benchmarks.hard_worlds import Study
from unfooled.api.rehearsal import Rehearsal
from unfooled.candidates.constant import constant_outputs
from unfooled.checks import screening
from unfooled.claims.prediction import split
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.holdout import predict_sealed
from unfooled.data import structure
from unfooled.engine.audit import gates_of
from unfooled.plan.model import BASELINE
from unfooled.records.audit import Audit
from unfooled.records.base import Check
from unfooled.records.evidence import Exported, Screen, Shuffled
from unfooled.stats.segments import codes

_SOUND = Screen(
    checks=[Check(id="label_probe", gate="correctness", status="pass", summary="")], library_only=True
)


class Lean(Rehearsal):
    """A rehearsal without the work that cannot change a verdict on built-in models: probes and exports."""

    extras = False

    def result(self, job):
        skipped = {Screen: _SOUND, Exported: Exported(skipped=True)}
        return skipped.get(job.kind) or super().result(job)

    def run(self, **options) -> Audit:
        as_on_large_tables = mock.patch.object(screening, "LARGE", 0)  # replicates use the block solvers
        with as_on_large_tables, config_context(skip_parameter_validation=True):
            return super().run(**options)


@dataclass(frozen=True)
class Ending:
    blocked: bool = False
    nominated: bool = False
    accepted: bool = False
    """With a minimum gain of 0, and the holdout opened whatever exploration said."""
    beyond_truth: bool = False
    """Accepted, with an interval that lay wholly above the true gain."""
    beyond_capped_truth: bool = False
    """The same, with no error counted as larger than the largest in the table."""
    forecast: float | None = None


def _true_gains(exploration: Exploration, name: str, study: Study) -> tuple[float, float]:
    """The frozen models' gain in the population: as it is, and with the errors of a regression capped.

    With time, AUC compares rows inside short blocks, and the baseline is the population's best constant.
    """
    rows = pd.concat([study.table, study.population], ignore_index=True)
    data, seen = exploration.plan.table, len(study.table)
    design = structure.design_of(rows, data, exploration.target, np.arange(len(rows)))
    problem, everyone = replace(exploration.bare_problem, design=design), np.arange(len(rows))
    outputs = [predict_sealed(exploration, each, rows.drop(columns="y")) for each in (name, BASELINE)]
    if data.forward:
        outputs[1] = constant_outputs(problem, design.y[None], everyone, everyone)
    block = everyone * 10 // exploration.split.summary.holdout_rows * data.forward
    own, baseline = (problem.sample(design.y[None], each, codes(design.site, block)) for each in outputs)
    gain = float(
        problem.metric(own.rows(everyone[seen:]))[0] - problem.metric(baseline.rows(everyone[seen:]))[0]
    )
    if exploration.target.names:
        return gain, gain
    errors = exploration.target.errors(own)
    cap = np.abs(errors[:seen]).max()
    tamed = own.outputs.predictions + np.clip(errors, -cap, cap)
    own, baseline = (replace(each, y=tamed).rows(everyone[seen:]) for each in (own, baseline))
    return gain, float(problem.metric(own)[0] - problem.metric(baseline)[0])


class Ungated(Lean):
    """Without the scans and the shuffles either, so that only the confirmation stands before an accept."""

    def result(self, job):
        if job.kind is Shuffled:
            return Shuffled(skipped=True)
        return super().result(job)

    def run(self, **options) -> Audit:
        with mock.patch.object(split, "run_scans", lambda *_: []):
            return super().run(**options)


def interval_alone(study: Study) -> Study:
    """With the least exploration that can pick a candidate."""
    return replace(study, plan=study.plan | {"replicates": {"seeds": [11]}, "shuffles": {"count": 19}})


def registered(study: Study) -> Study:
    return replace(study, plan=study.plan | {"holdout": "none"})


def run_study(study: Study, engine: type[Lean] = Lean) -> Ending:
    rehearsal = engine.of(study.table, study.plan)
    audit = rehearsal.run(open_anyway=True)
    found = audit.confirmation
    if found is None:
        return Ending(blocked=audit.verdict.outcome == "blocked")
    accepted = found.outcome == "accept"
    ending = Ending(
        False, bool(gates_of(rehearsal).nominee), accepted, forecast=audit.power and audit.power.forecast
    )
    if not accepted or study.population is None:
        return ending
    plain, capped = _true_gains(rehearsal.claims[0].work.exploration, found.candidate, study)
    return replace(ending, beyond_truth=found.lower > plain, beyond_capped_truth=found.lower > capped)
