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
from unfooled.errors import AnalysisError, UserError
from unfooled.plan.model import BASELINE
from unfooled.records.entries import Measurement
from unfooled.records.evidence import Exported, HeldOut, Replicated, Screen, Selected, Shuffled, Split
from unfooled.records.files import MODEL, PREDICTIONS
from unfooled.stats.packing import pack_outputs, unpack_outputs

if TYPE_CHECKING:
    from unfooled.claims.prediction.evidence import CandidateEvidence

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

    def _evidence(self, name: str) -> "CandidateEvidence":
        from unfooled.claims.prediction.evidence import CandidateEvidence

        replicated = [self.result(job) for job in self.claim.replicates(name)]
        shuffled = [self.result(job) for job in self.claim.shuffles(name)]
        return CandidateEvidence(
            self.exploration, name, self.result(self.claim.screen(name)), replicated, shuffled
        )

    def select(self) -> Selected:
        from unfooled.claims.prediction import registered
        from unfooled.claims.prediction.export import prediction_rows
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
        """If the best candidate lives in this environment: save it if it is a model, and stress a nominee."""
        from unfooled.claims.prediction.export import importance, save_model
        from unfooled.claims.prediction.stress import single_feature, stress_tests

        selected = self.result(self.workspace.select())
        best = selected.best
        if not (best and self._lives_in(best, env)) or selected.blind:
            return Exported(skipped=True)
        evidence, is_model = self._evidence(best), self.plan.compared[best].model

        def work(exploration: Exploration) -> Exported:
            checks = []
            if is_model:
                self.workspace.attach(MODEL, partial(save_model, exploration, best))
            if selected.eligible:
                checks += stress_tests(exploration, best, fast=evidence.screen.fast)
                checks += single_feature(exploration, best, evidence.scores[0])
            wanted = is_model and self.plan.report.importance
            return Exported(importance=importance(exploration, best) if wanted else [], checks=checks)

        try:
            return self._run(best, work)
        except AnalysisError as error:
            print(f"The model of `{best}` was not saved. {error}", file=sys.stderr)
            return Exported()

    def _predict_sealed(self, name: str) -> dict[str, str]:
        from unfooled.claims.prediction import registered
        from unfooled.claims.prediction.holdout import predict_sealed

        sealed, fast = self._sealed, self.result(self.claim.screen(name)).fast

        def work(exploration: Exploration) -> HeldOut:
            if self.plan.registered:
                outputs = registered.cross_validate(
                    registered.unblinded(exploration, sealed), name, fast=fast
                )
            else:
                outputs = predict_sealed(exploration, name, sealed.drop(columns=self.plan.table.target))
            return HeldOut(outputs={name: pack_outputs(outputs)})

        try:
            return self._run(name, work).outputs
        except AnalysisError as error:
            raise UserError(
                f"{error.trace or ''}`{name}` could not predict the sealed rows. {error.message} "
                "The holdout was not opened."
            ) from None

    def _family(self) -> list["CandidateEvidence"]:
        from unfooled.claims.prediction.registered import family

        return family(list(map(self._evidence, self.plan.compared)))

    def predict_holdout(self, env: str) -> HeldOut:
        """Predict the sealed rows, and score nothing. A model that crashes here has spent nothing."""
        from unfooled.verdict.gates import Gates

        subject = Gates(
            self.plan, self.result(self.workspace.select()), self.workspace.ledger, self.workspace.name
        ).subject
        if subject is None:
            return HeldOut(skipped=True)
        outputs: dict[str, str] = {}
        for name in [
            *([each.name for each in self._family()] if self.plan.registered else [subject]),
            BASELINE,
        ]:
            if self._lives_in(name, env):
                outputs |= self._predict_sealed(name)
        return HeldOut(outputs=outputs, skipped=not outputs)

    def measurer(self, name: str) -> Callable[[float], Measurement]:
        from unfooled.claims.prediction import registered
        from unfooled.claims.prediction.look import Look

        held = {
            each: unpack_outputs(packed)
            for job in self.claim.holdout_jobs()
            for each, packed in self.result(job).outputs.items()
        }
        exploration, sealed = self.exploration, self._sealed
        if self.plan.registered:
            real, family = registered.unblinded(exploration, sealed), self._family()
            return lambda alpha: registered.measure(real, family, held)
        if not exploration.target.known(exploration.target.encode(sealed)).all():
            raise UserError(
                "The holdout was not opened: some sealed rows have a label that no exploration row has. Spell"
                " the labels alike on both sides, or merge or remove the rare class."
            )
        nominee, outputs = self._evidence(name), (held[name], held[BASELINE])
        look = partial(Look, exploration, sealed, nominee.samples[0])
        return lambda alpha: look(alpha).measure(outputs, nominee.screen.predict_seconds)
