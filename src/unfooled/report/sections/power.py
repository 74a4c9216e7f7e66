"""The positive predictive value against power, prior odds and alpha, with this study marked."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from unfooled.claims.describe import percent
from unfooled.report.chart import (
    BLUE,
    INK,
    UNIT,
    Picture,
    chart,
    picture,
)
from unfooled.report.view import View
from unfooled.stats.power import outcome_table, ppv


def context(view: View) -> dict[str, Any]:
    return {"outcome_table": outcome_table}


def draw(view: View) -> Iterator[Picture]:
    if view.power is None or view.audit.power is None or view.power <= view.audit.power.alpha:
        return
    study: dict[str, Any] = {"power": view.power, "prior_odds": view.odds, "alpha": view.audit.power.alpha}
    value, declared = ppv(**study), view.audit.power.prior_odds is not None
    label = "This study" if declared else f"This study, at odds of {view.odds:g}"
    marked = study | {"prior_odds": view.odds or 1e-3}  # a logarithmic axis has no zero
    steps = np.linspace(0, 1, 60) ** 2
    ranges = {
        "power": steps,
        "prior_odds": np.geomspace(min(0.01, marked["prior_odds"]), max(10, view.odds), 60),
        "alpha": max(0.2, 1.1 * study["alpha"]) * steps[1:],
    }
    for varied, values in ranges.items():
        words = varied.replace("_", " ")
        axes = chart(words.capitalize(), "PPV", width=210, height=110)
        axes.set_ylim(UNIT)
        if varied == "prior_odds":
            axes.set_xscale("log")
            axes.locator_params("x", numticks=4)
            axes.minorticks_off()
            axes.xaxis.set_major_formatter("{x:g}")
        axes.plot(values, ppv(**study | {varied: values}), color=BLUE)
        fill = INK if declared else "white"
        axes.plot(marked[varied], value, "D", label=label, color=INK, markerfacecolor=fill, clip_on=False)
        trend = "falls" if varied == "alpha" else "rises"
        alt = f"Line chart. PPV {trend} with {words}. {label}: {percent(value)}."
        yield picture(axes, f"ppv-{words.replace(' ', '-')}", f"PPV against {words}", "", alt)
