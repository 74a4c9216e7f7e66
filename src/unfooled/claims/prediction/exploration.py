"""The exploration rows, and each candidate's view of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from unfooled.candidates.constant import Constant
from unfooled.candidates.contract import Candidate, Problem, Setup
from unfooled.candidates.persistence import Persistence
from unfooled.candidates.planned import planned_candidate
from unfooled.candidates.threshold import AtBestThreshold
from unfooled.data import structure
from unfooled.data.table import chosen, require
from unfooled.design import Design
from unfooled.design.folds import Folding, make_folds, partition
from unfooled.errors import UserError
from unfooled.features.contract import Features
from unfooled.features.sparse import MATRIX, SparseFeatures, gathered
from unfooled.features.table import TableFeatures
from unfooled.metrics import find_metric
from unfooled.plan.decision import TIMED, Direction
from unfooled.plan.model import BASELINE, Plan
from unfooled.records.evidence import Split
from unfooled.stats.curves import bends, improves_fit, knots_of
from unfooled.stats.holdout import exploration_blocks
from unfooled.stats.lags import last_known
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.ranks import correlation
from unfooled.targets import kinds
from unfooled.targets.contract import Target


@dataclass
class Exploration:
    """The rows that may be looked at, with the target, metric and folds that all candidates share."""

    plan: Plan
    split: Split
    frame: pd.DataFrame

    @cached_property
    def target(self) -> Target:
        data, kind = self.plan.table, kinds()[self.split.summary.task]
        return kind.of(data.target, self.split.classes).with_positive(data.positive).settled(self.frame, data)

    @cached_property
    def design(self) -> Design:
        data, unit = self.plan.table, np.array(self.split.exploration_units)
        if data.forward:
            unit = exploration_blocks(structure.moments(self.frame, data), self.plan.replicates.folds)
        return structure.design_of(
            self.frame, data, self.target, unit, self.plan.shuffles.within, self.split.horizon
        )

    def find_metric(self, name: str | None, key: str, direction: Direction | None = "higher") -> Metric:
        """By default its scores keep their natural sign, as safeguards and secondary metrics must."""
        return find_metric(name, key, self.target, direction=direction, y=self.target.encode(self.frame))

    @cached_property
    def metric(self) -> Metric:
        return self.find_metric(self.plan.decision.metric, "decision.metric", self.plan.decision.direction)

    @property
    def pooled_sites(self) -> bool:
        """Whether the metric would reward knowing a row's site. Ranking metrics compare within sites."""
        return self.plan.table.site is not None and not self.metric.compares_rows

    def features(self, name: str) -> list[str]:
        planned, pool = self.plan.compared[name], self.split.features
        if planned.model == "constant":
            return []
        key = f"{name}.features" if name == BASELINE else f"candidates.{name}.features"
        for item in planned.features or []:
            if item.name and item.name in self.frame and item.name not in pool:
                role = self.split.summary.roles[item.name]
                raise UserError(
                    f"`{key}` names `{item.name}`, which is not a feature (its role: {role}). Remove one."
                )
        listed = pool if planned.features is None else chosen(pool, planned.features, key, "the table")
        if name != BASELINE:
            return list(dict.fromkeys([*listed, *self.plan.table.confounds]))
        return listed

    @cached_property
    def confound_knots(self) -> dict[str, Floats]:
        """The knots of each confound that the label follows along a curve, for the default baseline.

        A curve that is not needed would only add noise to the baseline, and make it easier to beat.
        """
        if self.plan.baseline or not self.plan.table.confounds:
            return {}
        confounds = TableFeatures(self.frame[self.plan.table.confounds]).dates_as_days()
        plain, lines, curved = confounds.array(), self.target.lines(self.design.y), {}
        for name, column in confounds.frame().select_dtypes("number").items():
            knots = knots_of(column.to_numpy())
            if len(knots) > 2 and improves_fit(plain, bends(column.to_numpy(), knots), lines):
                curved[str(name)] = knots
        return curved

    def problem(self, name: str, frame: pd.DataFrame | None = None, design: Design | None = None) -> Problem:
        """A candidate's features for the exploration rows, or for other rows with their design."""
        frame, design = self.frame if frame is None else frame, design or self.design
        names = self.features(name)
        own = [column for column in names if column in frame]
        X = TableFeatures(frame[own].reset_index(drop=True)).dates_as_days().frame()
        for confound, knots in self.confound_knots.items() if name == BASELINE else []:
            X = X.join(pd.DataFrame(bends(X[confound].to_numpy(), knots)).add_prefix(f"{confound}, bend "))
        planned = self.plan.compared[name]
        if name == BASELINE and self.pooled_sites and planned.model and ":" not in planned.model:
            X = X.assign(**{str(self.plan.table.site): pd.array(design.site.astype(str), dtype="str")})
        features: Features = TableFeatures(X)
        if self.is_sparse(name):
            features = SparseFeatures.of(gathered(frame[MATRIX]).only(names), X)
        return replace(self.bare_problem, features=features, design=design)

    def is_sparse(self, name: str) -> bool:
        """Whether the candidate has features of a sparse matrix."""
        return MATRIX in self.frame and not set(self.features(name)) <= set(self.frame.columns)

    @cached_property
    def bare_problem(self) -> Problem:
        """Without features: enough to score stored outputs."""
        return Problem(TableFeatures(self.frame[[]]), self.design, self.metric)

    @property
    def final_rows(self) -> Ints:
        """What the frozen models are fitted on: the rows whose labels are known when the holdout begins."""
        rows, clock = np.arange(len(self.frame)), self.design.clock
        return rows if clock is None else rows[clock.step <= max(0, clock.step.max() + 1 - clock.horizon)]

    @cached_property
    def persists(self) -> bool:
        """Whether earlier labels are known, and repeating them beats the constant."""
        clock = self.design.clock
        if not (clock and self.split.horizon):
            return False
        lines = self.target.lines(self.design.y).astype(float)
        source = last_known(clock.step, self.design.series, clock.horizon)
        rows = np.flatnonzero(source >= 0)
        if len(rows) < 2 or correlation(lines[:, rows], lines[:, source[rows]]).max() < 3 / np.sqrt(
            len(rows)
        ):
            return False
        setup = Setup(self.bare_problem, self.folding(), 0, probabilities=True)
        repeated, constant = (each.bind(setup).real_run()[0] for each in (Persistence(), Constant()))
        return bool(self.metric.sign * repeated > self.metric.sign * constant)

    @property
    def persistent_baseline(self) -> bool:
        return self.plan.compared[BASELINE].model == "constant" and self.persists

    def candidate(self, name: str) -> Candidate:
        if name == BASELINE and self.persistent_baseline:
            return Persistence()
        planned = planned_candidate(
            self.plan.compared[name], self.target, self.metric, sparse=self.is_sparse(name)
        )
        default_model = name == BASELINE and self.plan.baseline is None and planned.uses_features
        if default_model and self.target.names and self.metric.needs == "predictions":
            return AtBestThreshold(planned, planned.settings | {"threshold": "the best for the metric"})
        return planned

    @cached_property
    def _foldings(self) -> dict[int, Folding]:
        return {}

    @cached_property
    def _registered_folding(self) -> Folding:
        return Folding(self.design, partition(np.array(self.split.folds)))

    def folding(self, seed: int | None = None) -> Folding:
        """A replicate's folds, which all candidates share; by default the first one's."""
        replicates = self.plan.replicates
        seed = replicates.seeds[0] if seed is None else replicates.split_seed(seed)
        if self.split.folds:
            return self._registered_folding
        if seed not in self._foldings:
            self._foldings[seed] = make_folds(self.design, replicates.folds, seed)
        return self._foldings[seed]

    def validate(self) -> None:
        """Refuse every name in the plan that the table does not bear out, before any fit."""
        plan, decision = self.plan, self.plan.decision
        columns = [("shuffles.within", name) for name in plan.shuffles.within]
        columns += [("report.subgroups", name) for name in plan.report.subgroups]
        columns += [("controls", control.target) for control in plan.controls]
        columns += [("decision.safeguards", guard.by) for guard in decision.safeguards if guard.by]
        for key, column in columns:
            if column in plan.table.folded:
                raise UserError(f"`{key}` names `{column}`, which is part of the label. Name another column.")
            require(self.frame.columns, column, key, "the table")
            if column == plan.table.target and key != "decision.safeguards":
                raise UserError(f"`{key}` names the target `{column}`. Name another column.")
        _ = self.metric
        self.target.check_plan(plan)
        metrics = [("report.metrics", name) for name in plan.report.metrics]
        metrics += [
            ("decision.safeguards", guard.metric) for guard in decision.safeguards if guard.metric != TIMED
        ]
        for key, metric in metrics:
            self.find_metric(metric, key)
        for name in plan.compared:
            self.features(name)
