"""Fit and save the best candidate, if it lives in this job's environment."""

import sys
from pathlib import Path

from unfooled.errors import AnalysisError
from unfooled.files import replacing
from unfooled.steps.job import apart, expect, finish, read_exploration, read_split
from unfooled.study.evidence import Exported, Selected
from unfooled.study.layout import Study
from unfooled.study.reports import MODEL
from unfooled.study.store import load
from unfooled.usercode import guarded


def _export(study: Study, name: str) -> Exported:
    import cloudpickle

    from unfooled.stages.export import fitted_model, importance

    exploration = read_exploration(study, read_split(study))
    if (model := fitted_model(exploration, name)) is not None:
        with guarded():
            content = cloudpickle.dumps(model)
        with replacing(study.selection.with_name(MODEL)) as scratch:
            scratch.write_bytes(content)
    return Exported(importance=importance(exploration, name) if study.plan.report.importance else [])


def run(study: Study, output: Path) -> None:
    expect(output in study.exports)
    best, exported = load(study.selection, Selected).best, Exported(skipped=True)
    if (
        best
        and study.plan.analyses[best].model
        and study.plan.analyses[best].env == study.environments[output.stem]
    ):
        try:
            exported = apart(study, best, lambda: _export(study, best))
        except AnalysisError as error:
            print(f"The model of `{best}` was not saved. {error}", file=sys.stderr)
    finish(study, output, exported, lambda now: now.selection)
