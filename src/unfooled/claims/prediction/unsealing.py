"""The jobs that reach the sealed rows: predicting them, the one look, and its files."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from unfooled.claims.contract import LOOKS
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.work import Work
from unfooled.errors import AnalysisError, UserError
from unfooled.files import write_text
from unfooled.paper.omissions import Omissions
from unfooled.plan.model import BASELINE
from unfooled.records.audit import Confirmation
from unfooled.records.entries import Measurement
from unfooled.records.evidence import Exported, HeldOut
from unfooled.records.files import EXPLANATION, PREDICTIONS
from unfooled.stats.outputs import Outputs
from unfooled.stats.packing import pack_outputs, unpack_outputs

if TYPE_CHECKING:
    from unfooled.claims.prediction.evidence import CandidateEvidence
    from unfooled.claims.prediction.look import Look
    from unfooled.paper.evaluation import Scoring


class WorkWithHoldout(Work):
    """After the split, only this reads a sealed row."""

    @cached_property
    def _sealed(self) -> pd.DataFrame:
        from unfooled.claims.prediction.holdout import sealed_rows
        from unfooled.data.table import load_table

        return sealed_rows(self.exploration, load_table(self.plan, self.workspace.read, probe=False))

    def _predict_sealed(self, name: str, minutes: float | None = None) -> dict[str, str]:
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
            return self._run(name, work, minutes).outputs
        except AnalysisError as error:
            raise UserError(
                f"{error.trace or ''}`{name}` could not predict the sealed rows. {error.message} "
                "The holdout was not opened."
            ) from None

    def _family(self) -> list["CandidateEvidence"]:
        from unfooled.claims.prediction.registered import family

        return family(list(map(self._evidence, self.plan.compared)))

    def _to_predict(self) -> tuple[list[str], list[str]]:
        """The candidates that the look needs, and those that it can do without."""
        gates = self._gates()
        sound = [each.name for each in gates.selected.candidates if each.name in gates.selected.frozen]
        if gates.confirmed:  # Only to write the look's predictions again.
            name, found, entry = gates.confirmed
            recorded = {name, *(each.candidate for each in found.secondary)}
            lost = not self.workspace.attached(LOOKS / entry / PREDICTIONS)
            return [], [each for each in self.plan.compared if lost and each in {BASELINE, *recorded}]
        if gates.subject is None:
            return [], []
        if self.plan.registered:
            return [*(each.name for each in self._family()), BASELINE], []
        secondary = [name for name in sound if name != gates.subject]
        return [gates.subject, BASELINE], secondary if self.workspace.extras else []

    def predict_holdout(self, env: str) -> HeldOut:
        """Predict the sealed rows, and score nothing. A model that crashes here has spent nothing."""
        needed, optional = (
            [name for name in names if self._lives_in(name, env)] for names in self._to_predict()
        )
        outputs: dict[str, str] = {}
        omissions = Omissions()
        for name in needed:
            outputs |= self._predict_sealed(name)
        for name in optional:
            with omissions.noting(f"The predictions of `{name}`"):
                outputs |= self._predict_sealed(name, self.plan.compared[name].timeout_minutes)
        return HeldOut(outputs=outputs, omitted=omissions.notes, skipped=not outputs)

    @cached_property
    def _held(self) -> dict[str, Outputs]:
        packed = {
            name: each for job in self.claim.holdout_jobs() for name, each in self.result(job).outputs.items()
        }
        return {name: unpack_outputs(packed[name]) for name in self.plan.compared if name in packed}

    def _look(self, name: str, alpha: float) -> "Look":
        from unfooled.claims.prediction.look import Look

        return Look(self.exploration, self._sealed, self._evidence(name).samples[0], alpha)

    def _scoring(self, name: str, alpha: float, stand_in: str | None) -> "Scoring":
        from unfooled.claims.prediction import registered, scoring

        if self.plan.registered:
            real = registered.unblinded(self.exploration, self._sealed)
            return scoring.of_a_registered_test(real, name, self._held, alpha)
        return scoring.of_a_holdout(self._look(name, alpha), name, self._held, stand_in)

    def _evaluated(self, found: Measurement, name: str, alpha: float) -> Measurement:
        """With what a paper reports. Whatever goes wrong in that, the measurement stands."""
        from unfooled.paper.evaluation import evaluate
        from unfooled.records.paper import Evaluation
        from unfooled.verdict.confirmation import interval_of

        if not self.workspace.extras:
            return found
        notes = [note for job in self.claim.holdout_jobs() for note in self.result(job).omitted]
        omissions = Omissions(notes, raising=())
        name = found.shuffle_test.best if found.shuffle_test else name
        evaluation = None
        with omissions.noting("The metrics beside the gain"):
            stand_in = None if found.over_constant else found.reference
            gain_limits = interval_of(found.estimate, alpha) if found.estimate else None
            evaluation = evaluate(
                replace(self._scoring(name, alpha, stand_in), gain_limits=gain_limits), omissions
            )
        return found.model_copy(update={"evaluation": evaluation or Evaluation(omitted=omissions.notes)})

    def measurer(self, name: str) -> Callable[[float], Measurement]:
        from unfooled.claims.prediction import registered

        exploration, sealed, held = self.exploration, self._sealed, self._held
        if self.plan.registered:
            real, family = registered.unblinded(exploration, sealed), self._family()
            return lambda alpha: self._evaluated(registered.measure(real, family, held), name, alpha)
        if not exploration.target.known(exploration.target.encode(sealed)).all():
            raise UserError(
                "The holdout was not opened: some sealed rows have a label that no exploration row has. Spell"
                " the labels alike on both sides, or merge or remove the rare class."
            )
        look, outputs = self._look(name, self.plan.decision.alpha), (held[name], held[BASELINE])
        seconds = self._evidence(name).screen.predict_seconds
        return lambda alpha: self._evaluated(
            replace(look, alpha=alpha).measure(outputs, seconds), name, alpha
        )

    def export_look(self, name: str, found: Confirmation, folder: Path) -> None:
        """The scored rows' predictions. A registered test's model can also be explained only now."""
        from unfooled.claims.prediction.export import explain
        from unfooled.claims.prediction.registered import unblinded
        from unfooled.claims.prediction.scoring import as_recorded, scored_rows
        from unfooled.spreadsheet import write_csv

        scoring = self._scoring(name, found.alpha, found.baseline)
        attach = partial(self.workspace.attach, folder=folder)
        if self.plan.registered and self.plan.compared[name].env is None:
            real, fast = unblinded(self.exploration, self._sealed), self._evidence(name).screen.fast

            def work(_: Exploration) -> Exported:
                return Exported(
                    explanation=explain(real, name, [found.score or 0.0], attach, fast=fast, unasked=True)
                )

            if explanation := self._run(name, work).explanation:
                attach(EXPLANATION, lambda path: write_text(path, explanation.model_dump_json()))
        # Last, since this file says that the rest is done.
        if samples := as_recorded(scoring, found):
            attach(PREDICTIONS, lambda path: write_csv(path, scored_rows(self.exploration, scoring, samples)))
