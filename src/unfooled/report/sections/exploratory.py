"""Figures of the best candidate's out-of-fold predictions."""

from collections.abc import Iterator

from unfooled.report.chart import Picture
from unfooled.report.curves import Drawing
from unfooled.report.view import View


def draw(view: View) -> Iterator[Picture]:
    found, data = view.audit.diagnostics, view.audit.data
    if found and data and not view.blocked:
        rows = "Cross-validated, with the first replicate's folds pooled."
        yield from Drawing(found, found.candidate, data.target, list(data.classes), rows).pictures()
