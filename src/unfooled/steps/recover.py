"""Simulate and fit one batch of a recovery's draws."""

from pathlib import Path

from unfooled.errors import AnalysisError
from unfooled.experiments.recovery import draw
from unfooled.steps.job import expect, finish
from unfooled.study.batches import span
from unfooled.study.evidence import Drawn
from unfooled.study.layout import Study
from unfooled.usercode import load
from unfooled.usercode.isolation import isolated


def run(study: Study, output: Path) -> None:
    names = [name for name in study.plan.recovery if study.recovery(name) == output.parent]
    expect(bool(names))
    planned = study.plan.recovery[names[0]]

    def save(drawn: Drawn) -> None:
        finish(study, output, drawn, lambda now: names[0] in now.plan.recovery and now.recovery(names[0]))

    try:
        isolated(
            lambda: save(
                draw(load(planned.simulate), load(planned.fit), planned, planned.settings, span(output))
            )
        )
    except AnalysisError as error:
        save(Drawn(failure=error.message, traceback=error.trace))
