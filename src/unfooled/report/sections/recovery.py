"""Estimated against true values, a parameter a picture."""

import re
from collections.abc import Iterator

from unfooled.claims.describe import code, number
from unfooled.report.chart import (
    BLUE,
    GUIDE,
    Picture,
    chart,
    picture,
)
from unfooled.report.view import View

MOST = 24
"""Beyond so many parameters, those that passed are the first to go undrawn."""


def draw(view: View) -> Iterator[Picture]:
    every = [
        (recovery, each) for recovery in view.audit.recovery for each in recovery.parameters if each.truth
    ]
    kept = sorted(range(len(every)), key=lambda place: every[place][1].status == "pass")[:MOST]
    for place in sorted(kept):
        recovery, found = every[place]
        ends = min(found.truth), max(found.truth)
        axes = chart(f"True {found.name}", "Estimate", width=210, height=140)
        axes.plot(found.truth, found.estimates, "o", color=BLUE, markersize=3.5, alpha=0.6, markeredgewidth=0)
        axes.plot(ends, ends, label="Perfect recovery", **GUIDE)
        words = re.findall("[a-z0-9]+", f"{recovery.name[:30]} {found.name[:30]}".lower())
        alt = f"Scatter plot with slope {number(found.slope)} and correlation {number(found.correlation)}."
        title = f"{code(found.name)} in {code(recovery.name)}: {found.status}"
        yield picture(axes, "-".join(["recovery", str(place + 1), *words]), title, "", alt)
