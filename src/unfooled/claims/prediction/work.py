"""What each of a prediction's jobs does: fetch the evidence that it needs, and compute."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import pandas as pd

from unfooled.checks.versions import version_sets
from unfooled.claims.contract import E
from unfooled.claims.prediction import fits
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.jobs import PredictionJobs
from unfooled.errors import AnalysisError, UserError
from unfooled.plan.model import BASELINE
from unfooled.records.entries import Measurement, Opening
from unfooled.records.evidence import Exported, HeldOut, Replicated, Screen, Selected, Shuffled, Split
from unfooled.records.files import MODEL, PREDICTIONS
from unfooled.stats.packing import pack_outputs, unpack_outputs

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

    @cached_property
    def _sealed(self) -> pd.DataFrame:
        from unfooled.claims.prediction.holdout import sealed_rows
        from unfooled.data.table import load_table

        return sealed_rows(self.exploration, load_table(self.plan, self.workspace.read, probe=False))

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

    def select(self) -> Selected:
        from unfooled.claims.prediction.evidence import CandidateEvidence
        from unfooled.claims.prediction.export import prediction_rows
        from unfooled.claims.prediction.selection import select, unexplored
        from unfooled.spreadsheet import write_csv

        claim, split = self.claim, self.result(self.claim.split())
        if not split.usable:
            return unexplored(self.plan, split)
        self.exploration.validate()
        gathered, environments = [], {"the split": split.versions}
        for name in self.plan.compared:
            screen = self.result(claim.screen(name))
            replicated = [self.result(job) for job in claim.replicates(name)]
            shuffled = [self.result(job) for job in claim.shuffles(name)]
            gathered.append(CandidateEvidence(self.exploration, name, screen, replicated, shuffled))
            environments |= version_sets(f"`{name}`", [screen, *replicated, *shuffled])
        selected = select(gathered, claim.versions, claim.rule_code)
        samples = {each.name: each for each in gathered if not each.failure and each.samples}
        if samples:
            self.workspace.attach(
                PREDICTIONS, lambda path: write_csv(path, prediction_rows([*samples.values()]))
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

    def export(self, env: str) -> Exported:
        """Fit and save the best candidate, if it is a model of this environment."""
        from unfooled.claims.prediction.export import importance, save_model

        best = self.result(self.workspace.select()).best
        if not (best and self.plan.compared[best].model and self._lives_in(best, env)):
            return Exported(skipped=True)

        def work(exploration: Exploration) -> Exported:
            self.workspace.attach(MODEL, partial(save_model, exploration, best))
            return Exported(importance=importance(exploration, best) if self.plan.report.importance else [])

        try:
            return self._run(best, work)
        except AnalysisError as error:
            print(f"The model of `{best}` was not saved. {error}", file=sys.stderr)
            return Exported()

    def _predict_sealed(self, name: str) -> dict[str, str]:
        from unfooled.claims.prediction.holdout import predict_sealed

        unlabelled = self._sealed.drop(columns=self.plan.table.target)

        def work(exploration: Exploration) -> HeldOut:
            return HeldOut(outputs={name: pack_outputs(predict_sealed(exploration, name, unlabelled))})

        try:
            return self._run(name, work).outputs
        except AnalysisError as error:
            raise UserError(
                f"{error.trace or ''}`{name}` could not predict the sealed rows. {error.message} "
                "The holdout was not opened."
            ) from None

    def predict_holdout(self, env: str) -> HeldOut:
        """Predict the sealed rows without their labels. A model that crashes here has spent nothing."""
        from unfooled.verdict.gates import Gates

        subject = Gates(self.plan, self.result(self.workspace.select()), self.workspace.ledger).subject
        outputs: dict[str, str] = {}
        for name in [subject, BASELINE] if subject else []:
            if self._lives_in(name, env):
                outputs |= self._predict_sealed(name)
        return HeldOut(outputs=outputs, skipped=not outputs)

    def measurer(self, name: str) -> Callable[[Opening], Measurement]:
        from unfooled.claims.prediction.holdout import measure

        held: dict[str, str] = {}
        for job in self.claim.holdout_jobs():
            held |= self.result(job).outputs
        outputs = unpack_outputs(held[name]), unpack_outputs(held[BASELINE])
        exploration, sealed = self.exploration, self._sealed
        seconds = self.result(self.claim.screen(name)).predict_seconds
        return lambda opening: measure(
            exploration,
            sealed,
            outputs,
            planned_error=opening.planned_error,
            blocks=opening.units,
            seconds=seconds,
        )
