"""What each of a prediction's jobs does: fetch the evidence that it needs, and compute."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from unfooled.checks.versions import version_sets
from unfooled.claims.contract import E
from unfooled.claims.prediction import fits
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.jobs import PredictionJobs
from unfooled.errors import AnalysisError
from unfooled.records.evidence import Exported, Replicated, Screen, Selected, Shuffled, Split
from unfooled.records.files import PREDICTIONS

if TYPE_CHECKING:
    from unfooled.claims.prediction.evidence import CandidateEvidence
    from unfooled.verdict.gates import Gates

ONCE_BLOCKED = 99
"""A candidate that the screen has blocked gets this many shuffles: enough to show what its leak is worth."""


@dataclass
class Work:
    """The heavy half of `Prediction`. A job imports only the modules that it runs."""

    claim: PredictionJobs

    def __post_init__(self) -> None:
        self.workspace, self.plan = self.claim.workspace, self.claim.plan
        self.result = self.workspace.result

    @property
    def _rows_path(self) -> Path:
        return self.claim.data_folder / "exploration.npz"

    @cached_property
    def exploration(self) -> Exploration:
        return Exploration(self.plan, self.result(self.claim.split()), self.workspace.rows(self._rows_path))

    def _run(self, name: str, work: Callable[[Exploration], E], minutes: float | None = None) -> E:
        """Work that calls a candidate's code runs apart, unless that code is ours or scikit-learn's."""
        bound = partial(work, self.exploration)
        return (
            bound()
            if self.plan.compared[name].library_only and not minutes
            else self.workspace.apart(bound, minutes)
        )

    def _explore(self, name: str, work: Callable[[Exploration], E]) -> E:
        return self._run(name, work, self.plan.compared[name].timeout_minutes)

    def split_rows(self) -> tuple[Split, pd.DataFrame]:
        from unfooled.claims.prediction.split import split_table
        from unfooled.data.table import load_table

        table = load_table(self.plan, self.workspace.read)
        split, rows = split_table(
            self.plan, table, self.workspace.ledger, self.claim.source, self.claim.files
        )
        Exploration(self.plan, split, rows).validate()
        return split, rows

    def split(self) -> Split:
        split, rows = self.split_rows()
        self.workspace.keep_rows(self._rows_path, rows)
        return split

    def screen(self, name: str) -> Screen:
        if not self.result(self.claim.record_seal()).entries:
            return Screen(skipped=True)
        self.exploration.validate()
        return self._explore(name, partial(fits.screen, name=name))

    def replicate(self, name: str, seeds: list[int]) -> Replicated:
        screened = self.result(self.claim.screen(name))
        if screened.skipped or screened.failure:
            return Replicated(skipped=True)
        return self._explore(name, partial(fits.replicate, name=name, seeds=seeds, fast=screened.fast))

    def shuffle(self, name: str, first: int, last: int) -> Shuffled:
        screened = self.result(self.claim.screen(name))
        last = last if screened.usable else min(last, ONCE_BLOCKED)
        if screened.skipped or screened.failure or first > last:
            return Shuffled(skipped=True)
        return self._explore(name, partial(fits.shuffle, name=name, span=(first, last), fast=screened.fast))

    def _evidence(self, name: str) -> "CandidateEvidence":
        from unfooled.claims.prediction.evidence import CandidateEvidence

        replicated = [self.result(job) for job in self.claim.replicates(name)]
        shuffled = [self.result(job) for job in self.claim.shuffles(name)]
        return CandidateEvidence(
            self.exploration, name, self.result(self.claim.screen(name)), replicated, shuffled
        )

    def select(self) -> Selected:
        from unfooled.claims.prediction import registered
        from unfooled.claims.prediction.export import out_of_fold_rows
        from unfooled.claims.prediction.selection import select, unexplored
        from unfooled.spreadsheet import write_csv

        claim, split = self.claim, self.result(self.claim.split())
        if not split.usable:
            return unexplored(self.plan, split)
        self.exploration.validate()
        gathered, environments = list(map(self._evidence, self.plan.compared)), {"the split": split.versions}
        for each in gathered:
            environments |= version_sets(f"`{each.name}`", [each.screen, *each.replicated, *each.shuffled])
        selected = (registered.select if self.plan.registered else select)(
            gathered, claim.versions, claim.rule_code
        )
        samples = {
            each.name: each for each in gathered if not (each.failure or selected.blind) and each.samples
        }
        if samples:
            self.workspace.attach(
                PREDICTIONS, lambda path: write_csv(path, out_of_fold_rows([*samples.values()]))
            )
        added: dict[str, object] = {
            "tested": [claim.tested(name) for name in self.plan.compared],
            "environments": environments,
        }
        if selected.best in samples:
            best = samples[selected.best]
            added["diagnostics"] = self.exploration.target.diagnostics(best.name, best.samples[0])
        return selected.model_copy(update=added)

    def _lives_in(self, name: str, env: str) -> bool:
        return self.plan.compared[name].env == self.claim.environments[env]

    def _gates(self) -> "Gates":
        from unfooled.verdict.gates import Gates

        workspace = self.workspace
        return Gates(self.plan, self.result(workspace.select()), workspace.ledger, workspace.name)

    def export(self, env: str) -> Exported:
        """Explain and stress the candidate that the verdict is about, if it lives in this environment."""
        from unfooled.claims.prediction.export import explain
        from unfooled.claims.prediction.stress import single_feature, stress_tests

        gates = self._gates()
        name, selected = gates.holdout.candidate or gates.selected.best, gates.selected
        if not (name and self._lives_in(name, env)) or selected.blind:
            return Exported(skipped=True)
        evidence, workspace = self._evidence(name), self.workspace
        scores, fast = [run.score or 0.0 for run in evidence.runs], evidence.screen.fast

        def work(exploration: Exploration) -> Exported:
            checks = []
            explanation = explain(
                exploration, name, scores, workspace.attach, fast=fast, unasked=workspace.keeps_files
            )
            if selected.eligible:
                checks += stress_tests(exploration, name, fast=fast)
                checks += single_feature(exploration, name, evidence.scores[0])
            return Exported(explanation=explanation, checks=checks)

        try:
            return self._run(name, work)
        except AnalysisError as error:
            print(f"`{name}` was not explained or stressed. {error}", file=sys.stderr)
            return Exported()
