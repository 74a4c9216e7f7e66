"""What the one look showed: the curves, and the subgroups."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from unfooled.claims.describe import capital, code, estimate, names
from unfooled.records.audit import Confirmation
from unfooled.report.chart import BLUE, GUIDE, RED, Picture, chart, key, name_rows, picture
from unfooled.report.curves import Drawing
from unfooled.report.view import View

MOST_SUBGROUPS = 24
SIDE_METRICS = (
    "AUC",
    "Brier score",
    "AUC at the horizon",
    "Brier score at the horizon",
    "calibration slope",
    "calibration intercept",
    "accuracy",
    "mean absolute error",
)
"""Those that a table with a line for each subgroup or candidate has room for, after the declared one."""


def context(view: View) -> dict[str, Any]:
    look = view.confirmed
    if not (look and look.metrics):
        return {}
    declared, *others = (each.name for each in look.metrics)
    recorded = {group.column for group in look.subgroups}
    late = [column for column in view.plan.report.subgroups if column not in recorded]
    return {
        "columns": [declared, *(name for name in SIDE_METRICS if name in others)][:4],
        "by_name": lambda metrics: {each.name: each for each in metrics},
        "horizon": look.curves and look.curves.horizon,
        "events": view.description.event(look),
        "unrecorded": names(late),
    }


def _subgroups(view: View, look: Confirmation) -> Iterator[Picture]:
    shown = [group for group in look.subgroups if group.metrics and group.metrics[0].value is not None]
    if not (shown and look.metrics):
        return
    shown, whole = shown[:MOST_SUBGROUPS], look.metrics[0]
    own = [group.metrics[0] for group in shown]
    axes = chart(capital(whole.name), height=max(60, 16 * len(shown)))
    name_rows(axes, [f"{group.column}: {group.level}" for group in shown], longest=24)
    for row, each in enumerate(own):
        if each.lower is not None and each.upper is not None:
            axes.hlines(row, each.lower, each.upper, color=BLUE, linewidth=1.2)
    axes.plot(
        np.array([each.value for each in own]), range(len(own)), "o", label=key(str(view.subject)), color=BLUE
    )
    baseline = [group.baseline_metrics[0].value if group.baseline_metrics else None for group in shown]
    axes.plot(np.array(baseline, dtype=float), range(len(own)), "x", label="Baseline", color=RED)
    if whole.value is not None:
        axes.axvline(whole.value, label="All rows", **GUIDE)
    caption = "Bars are confidence intervals. Among many subgroups, some will differ by chance."
    alt = "; ".join(
        f"{g.column} {g.level}: {estimate(each)}" for g, each in zip(shown[:6], own, strict=False)
    )
    title = f"{capital(whole.name)} of {code(view.subject)} by subgroup"
    yield picture(axes, "confirmation-subgroups", title, caption, f"Forest plot. {alt}.")


def draw(view: View) -> Iterator[Picture]:
    look = view.confirmed
    if look and look.curves and look.counts:
        rows = f"{view.description.stage(look)}: {view.description.counted(view.audit, look.counts)}."
        classes, name = list(look.counts.classes), str(view.subject)
        yield from Drawing(
            look.curves, name, look.target, classes, rows, "confirmation-", look.baseline_curves
        ).pictures()
    if look:
        yield from _subgroups(view, look)
