"""Predict the sealed rows without their labels. A model that crashes here has spent nothing."""

from functools import partial
from pathlib import Path

from unfooled.errors import AnalysisError, UserError
from unfooled.plan.model import BASELINE
from unfooled.stages.judgement import Judgement
from unfooled.steps.job import apart, expect, finish, read_exploration, read_split
from unfooled.study.evidence import HeldOut, Selected
from unfooled.study.layout import Study
from unfooled.study.store import load


def _predict(study: Study, names: list[str]) -> dict[str, str]:
    from unfooled.data.table import load_table
    from unfooled.stages.holdout import predict_sealed, sealed_rows
    from unfooled.stats.packing import pack_outputs

    exploration, outputs = read_exploration(study, read_split(study)), {}
    sealed = sealed_rows(exploration, load_table(study.plan, probe=False)).drop(
        columns=study.plan.table.target
    )
    for name in names:
        try:
            outputs[name] = pack_outputs(
                apart(study, name, partial(predict_sealed, exploration, name, sealed))
            )
        except AnalysisError as error:
            raise UserError(
                f"{error.trace or ''}`{name}` could not predict the sealed rows. {error.message} The holdout"
                " was not opened."
            ) from None
    return outputs


def run(study: Study, output: Path) -> None:
    expect(output in study.predictions)
    subject = Judgement(study.plan, load(study.selection, Selected), study.ledger).subject
    here = study.environments[output.stem]
    names = [
        name for name in (subject, BASELINE) if subject and name and study.plan.analyses[name].env == here
    ]
    held = HeldOut(outputs=_predict(study, names)) if names else HeldOut(skipped=True)
    finish(study, output, held, lambda now: now.selection)
