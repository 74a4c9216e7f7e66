"""The scores on shuffled labels, the replicates, and the planted effects that were found."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from unfooled.claims.describe import capital, code, counted, names, number, score
from unfooled.records.candidates import CandidateRecord, Shuffles
from unfooled.report.chart import (
    BLUE,
    GUIDE,
    INK,
    PALE,
    RED,
    SERIES,
    Picture,
    chart,
    key,
    name_rows,
    picture,
)
from unfooled.report.view import View

MOST_NULLS, MOST_ROWS, MOST_POINTS = 4, 8, 100
MARKERS = "os^Dv"


def draw(view: View) -> list[Picture]:
    return [*_nulls(view), *_replicates(view), *_sensitivity(view)]


def _meaning(null: Shuffles, *, leaks: bool) -> str:
    if leaks:
        return "It does too well on labels that mean nothing, which is the mark of a leak."
    if null.p_value is None:
        return "The metric is undefined on some of them, so there is no p-value."
    adjusted = "" if null.p_adjusted is None else f", and {number(null.p_adjusted, 2)} once adjusted"
    return f"The p-value for any signal is {number(null.p_value, 2)}{adjusted}. It is no test of the gain."


def _nulls(view: View) -> Iterator[Picture]:
    """For the leading candidate, and for any that leaks."""
    leaking = {check.subject for check in view.findings("shuffle_leak") if check.status == "fail"}
    chosen = [c for c in view.valid if c.shuffles][:1] + [c for c in view.pipelines if c.name in leaking]
    shown = [(c.name, view.plain(view.scorer_of(c)), c.shuffles) for c in chosen[:MOST_NULLS] if c.shuffles]
    for place, (name, metric, null) in enumerate(shown, start=1):
        axes, sign = chart(capital(metric.name), "Shuffles"), metric.sign
        # One scale for one metric, so that a leak stands out beside an honest null.
        alike = [each for _, other, each in shown if other == metric]
        axes.update_datalim([(sign * x, 0) for each in alike for x in (*each.edges, each.observed)])
        axes.stairs(null.counts, sign * np.array(null.edges), label="Shuffled labels", fill=True, color=PALE)
        real = score(sign * null.observed)
        axes.axvline(sign * null.observed, label=f"Real labels, first replicate: {real}", color=INK)
        axes.locator_params("y", integer=True)
        seen = (
            f"{null.count:,} shuffles score {score(sign * null.mean)} on average (SD {number(null.sd, 2)})."
        )
        yield picture(
            axes,
            "null" if place == 1 else f"null-{place}",
            f"{code(name)} on shuffled labels",
            f"{seen} {_meaning(null, leaks=name in leaking)}",
            f"Histogram. {seen} The real labels score {real}.",
        )


def _thinned(values: list[float]) -> list[float]:
    """Evenly spaced in rank, so that the extremes stay."""
    if len(values) <= MOST_POINTS:
        return values
    ordered = sorted(values)
    return [ordered[place * (len(values) - 1) // (MOST_POINTS - 1)] for place in range(MOST_POINTS)]


def _strips(view: View, shown: list[CandidateRecord], paired: bool) -> Axes:
    axes = chart(f"Gain in {view.metric}" if paired else view.metric, height=max(90, 36 * len(shown)))
    name_rows(axes, [candidate.name for candidate in shown])
    points = []
    for row, candidate in enumerate(shown):
        measured = [each.gain if paired else each.score for each in candidate.replicates]
        for place, value in enumerate(_thinned([value for value in measured if value is not None])):
            jitter = 0.07 * (3 * place % 5)
            points.append((value, row - 0.28 + jitter))
    x, y = np.reshape(points, (-1, 2)).T
    lost = (x <= 0) & paired
    if not lost.all():
        label = "Replicate" if paired else "Run"
        axes.plot(
            x[~lost], y[~lost], "o", label=label, color=BLUE, markersize=4, alpha=0.7, markeredgewidth=0
        )
    if lost.any():
        axes.plot(x[lost], y[lost], "x", label="Reversal", color=RED, markeredgewidth=1.5)
    centres = [(candidate.gain if paired else candidate.score) or 0 for candidate in shown]
    axes.plot(
        centres, np.arange(len(shown)) + 0.2, "D", label=view.plan.decision.center.capitalize(), color=INK
    )
    if paired:
        axes.axvline(0, **GUIDE)
        if bars := [(row + 0.2, *ends) for row, each in enumerate(shown) if (ends := view.spread(each))]:
            heights, lows, highs = zip(*bars, strict=True)
            axes.hlines(heights, lows, highs, label=view.spread_name, color=INK, linewidth=1.2)
    return axes


def _replicates(view: View) -> Iterator[Picture]:
    """Each one's gain, with the declared centre and spread; or its score, where they are unpaired."""
    compared = [candidate for candidate in view.valid if candidate.spread]
    if not (compared and view.audit.baseline and (spread := compared[0].spread)):
        return
    lead, paired = compared[0], spread.agreement is not None
    shown = compared[:MOST_ROWS]
    if not paired:
        shown.append(view.audit.baseline)
    seen = f"{code(lead.name)} has a {view.plan.decision.center} gain of {number(lead.gain)}"
    seen += f" over {counted(len(lead.replicates), 'replicate' if paired else 'run')}."
    if spread.reversals:
        seen += f" It does not gain with seed {names(spread.reversals)}."
    caption = f"{seen} {spread.varies}"
    if len(compared) > MOST_ROWS:
        caption += f" The first {MOST_ROWS} of {len(compared)} candidates are drawn."
    if any(len(candidate.replicates) > MOST_POINTS for candidate in shown):
        caption += f" A row shows at most {MOST_POINTS} points, evenly spaced in rank."
    title = "Gain in each replicate" if paired else "Score of each run"
    yield picture(_strips(view, shown, paired), "replicates", title, caption, f"Dot plot. {seen}")


def _sensitivity(view: View) -> Iterator[Picture]:
    doubted = {check.subject for check in view.findings("positive_control") if check.status == "fail"}
    planted = [candidate for candidate in view.ranked if candidate.sensitivity]
    shown = sorted(planted, key=lambda c: c is not planted[0] and c.name not in doubted)[: len(MARKERS)]
    if not shown:
        return
    axes = chart("Planted correlation", "Recovered correlation")
    axes.plot([0, 1], [0, 1], **GUIDE)
    for candidate, style, marker in zip(shown, SERIES, MARKERS, strict=False):
        curve = sorted((point.planted, point.recovered) for point in candidate.sensitivity)
        axes.plot(*np.transpose(curve), label=key(candidate.name), marker=marker, **style)
    caption = (
        "Labels of known strength were planted on the real features. A working analysis follows the dashed "
        "diagonal; where its curve falls to zero, it would miss a real effect of that size."
    )
    if len(planted) > len(shown):
        caption += f" {len(shown)} of {len(planted)} candidates are drawn."
    ends = ((c.name, max(c.sensitivity, key=lambda point: point.planted)) for c in shown)
    alt = "; ".join(f"{name} recovers {number(p.recovered, 2)} of {number(p.planted, 2)}" for name, p in ends)
    yield picture(
        axes, "sensitivity", "Finding a planted effect", caption, f"Line chart. At the strongest, {alt}."
    )
