"""Confusion matrices, and estimated against true values, a parameter a picture."""

import re
from collections.abc import Iterator

import numpy as np

from unfooled.claims.describe import code, number, one_line
from unfooled.records.recovery import RecoveredModel, Recovery
from unfooled.report.chart import (
    BLUE,
    GUIDE,
    INK,
    Picture,
    chart,
    name_rows,
    picture,
)
from unfooled.report.view import View

MOST = 24
"""Beyond so many parameters, those that passed are the first to go undrawn."""


def confusion(recovery: Recovery, name: str, *, width: float = 300) -> Picture:
    names, shares = (
        [each.name for each in recovery.models],
        [list(each.wins.values()) for each in recovery.models],
    )
    axes = chart("Model that won", "True model", width=width, height=min(260, 36 * len(names)))
    edges = np.arange(len(names) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1)
    name_rows(axes, names, longest=14)
    axes.set_xticks(
        range(len(names)), [one_line(each, max(3, 30 // len(names))) for each in names], color=INK
    )
    axes.grid(False)
    for (row, column), share in np.ndenumerate(shares if len(names) <= 7 else []):
        axes.text(
            column, row, f"{share:.0%}", ha="center", va="center", color="white" if share > 0.55 else INK
        )
    own = ", ".join(f"{each.name} {each.wins[each.name]:.0%}" for each in recovery.models)
    title = f"Who wins in {code(recovery.name)}: {recovery.status}"
    return picture(axes, name, title, "", f"Confusion matrix. On its own data each model wins: {own}.")


def draw(view: View) -> Iterator[Picture]:
    compared = [recovery for recovery in view.audit.recovery if recovery.models]
    for place, recovery in enumerate(compared[:MOST], start=1):
        yield confusion(recovery, f"confusion-{place}", width=230)
    owners: list[Recovery | RecoveredModel] = [*view.audit.recovery]
    owners += [model for recovery in compared for model in recovery.models]
    every = [(owner, each) for owner in owners for each in owner.parameters if each.truth]
    kept = sorted(range(len(every)), key=lambda place: every[place][1].status == "pass")[:MOST]
    for place in sorted(kept):
        owner, found = every[place]
        ends = min(found.truth), max(found.truth)
        axes = chart(f"True {found.name}", "Estimate", width=210, height=140)
        axes.plot(found.truth, found.estimates, "o", color=BLUE, markersize=3.5, alpha=0.6, markeredgewidth=0)
        axes.plot(ends, ends, label="Perfect recovery", **GUIDE)
        words = re.findall("[a-z0-9]+", f"{owner.name[:30]} {found.name[:30]}".lower())
        alt = f"Scatter plot with slope {number(found.slope)} and correlation {number(found.correlation)}."
        title = f"{code(found.name)} in {code(owner.name)}: {found.status}"
        yield picture(axes, "-".join(["recovery", str(place + 1), *words]), title, "", alt)
