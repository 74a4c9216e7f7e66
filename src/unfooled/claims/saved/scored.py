"""Saved predictions beside the labels of some rows."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from unfooled.candidates.constant import constant_outputs
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.safeguards import measure_safeguards
from unfooled.claims.saved.columns import outputs_of
from unfooled.design import Design
from unfooled.paper.cohorts import headcount
from unfooled.paper.evaluation import Scoring, evaluate
from unfooled.paper.measures import measure_of
from unfooled.plan.model import BASELINE
from unfooled.records.audit import SafeguardResult
from unfooled.records.base import finite
from unfooled.records.entries import Measurement
from unfooled.records.paper import Evaluation
from unfooled.stats.holdout import FEWEST_UNITS
from unfooled.stats.sample import Sample
from unfooled.stats.seeds import SeedComparison
from unfooled.targets.spelling import as_text
from unfooled.verdict.confirmation import interval_of


def too_few(design: Design) -> str | None:
    size, fewest = design.size, design.target.fewest_sealed
    if size.units < FEWEST_UNITS:
        return f"There are {size.units} independent units, and an interval needs {FEWEST_UNITS}."
    present = size.per_class[size.per_class > 0]
    if len(present) == 1 or (present < fewest).any():
        return f"One class has fewer than the {fewest} units that an interval needs."
    return None


@dataclass
class Scored:
    exploration: Exploration
    frame: pd.DataFrame
    design: Design

    @cached_property
    def samples(self) -> dict[str, list[Sample]]:
        """One a seed. A constant baseline is the best one for these very rows, at each site."""
        design, saved = self.design, self.exploration.plan.saved
        outputs = {name: [outputs_of(self.frame[c], design.target) for c in saved[name]] for name in saved}
        if BASELINE not in outputs:
            problem, rows = replace(self.exploration.bare_problem, design=design), np.arange(len(design.y))
            outputs[BASELINE] = [constant_outputs(problem, design.y[None], rows, rows)]
        return {
            name: [design.target.sample(design.y[None], each, design.stratum) for each in seeds]
            for name, seeds in outputs.items()
        }

    def compare(self, name: str) -> SeedComparison:
        return SeedComparison(
            self.exploration.metric, self.samples[name], self.samples[BASELINE], self.design.unit
        )

    def score(self, name: str) -> float | None:
        """With its natural sign."""
        return finite(self.exploration.metric.sign * self.compare(name).scores[0].mean())

    def safeguards(self, name: str) -> list[SafeguardResult]:
        rows = np.arange(len(self.frame))
        return measure_safeguards(self.exploration, self.frame, [(s, rows) for s in self.samples[name]], None)

    def measure(self, names: list[str], alpha: float) -> Measurement:
        """The best of these candidates, with an interval that allows for the choice."""
        best = max(names, key=lambda name: np.nan_to_num(self.compare(name).gain, nan=-np.inf))
        comparison, doubt, target = self.compare(best), too_few(self.design), self.design.target
        estimate = None
        if doubt is None and np.isfinite(comparison.gain):
            estimate = comparison.estimate(partial(target.phantoms, explored=[]), alpha, len(names))
        doubt = doubt or "The gain is undefined, or does not vary at all, so it has no interval."
        return Measurement(
            score=self.score(best),
            baseline_score=self.score(BASELINE),
            gain=finite(comparison.gain),
            estimate=estimate,
            doubt=None if estimate else doubt,
            best=best,
            scores={name: self.score(name) for name in names},
            rows=len(self.frame),
            units=self.design.units,
            safeguards=self.safeguards(best),
        )

    def evaluation(self, found: Measurement, alpha: float, cells: str | None) -> Evaluation:
        """What a paper reports of single models. Curves and their kin have no mean over seeds."""
        exploration, design, best = self.exploration, self.design, str(found.best)
        plan, target, frame = exploration.plan, design.target, self.frame
        if len(self.samples[best]) > 1 or len(self.samples[BASELINE]) > 1:
            return Evaluation(counts=headcount(design), interval_level=1 - alpha)
        if target.names:
            frame = frame.assign(**{target.column: list(map(as_text, target.shown(design.y).tolist()))})
        subgroups = list(dict.fromkeys([*plan.report.subgroups, *filter(None, [plan.table.site])]))
        names = [
            name for name in dict.fromkeys([best, BASELINE, *self.samples]) if len(self.samples[name]) == 1
        ]
        further = (exploration.find_metric(name, "report.metrics") for name in plan.report.metrics)
        scoring = Scoring(
            frame=frame,
            design=design,
            rows=np.arange(len(frame)),
            samples={name: self.samples[name][0] for name in names},
            declared=measure_of(exploration.metric, target, cells),
            alpha=alpha,
            further=[measure_of(metric, target) for metric in further],
            columns=[target.column, *subgroups],
            subgroups=subgroups,
            held_out=False,
            gain_limits=interval_of(found.estimate, alpha) if found.estimate else None,
        )
        return evaluate(scoring)
