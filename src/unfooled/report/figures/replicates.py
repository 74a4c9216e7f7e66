"""Every replicate's gain, with the declared centre and spread; or its score, where runs are unpaired."""

from collections.abc import Iterator

from unfooled.records.candidates import CandidateRecord
from unfooled.report.figures.chart import GUIDE, INK, RED, Axis, Chart, Picture, dots, span
from unfooled.report.text import code, counted, names, number
from unfooled.report.view import View

MOST_ROWS, MOST_POINTS = 8, 100


def _thinned(values: list[float]) -> list[float]:
    """Evenly spaced in rank, so that the extremes stay."""
    if len(values) <= MOST_POINTS:
        return values
    ordered = sorted(values)
    return [ordered[place * (len(values) - 1) // (MOST_POINTS - 1)] for place in range(MOST_POINTS)]


def _strips(view: View, shown: list[CandidateRecord], paired: bool) -> Chart:
    measured = [[r.gain if paired else r.score for r in candidate.replicates] for candidate in shown]
    rows = [_thinned([value for value in row if value is not None]) for row in measured]
    bars = [
        (ends, (row + 0.2, row + 0.2)) for row, c in enumerate(shown) if paired and (ends := view.spread(c))
    ]
    points = [
        (value, row - 0.28 + 0.07 * (3 * at % 5))
        for row, each in enumerate(rows)
        for at, value in enumerate(each)
    ]
    limits = span(
        [*(x for x, _ in points), *(end for ends, _ in bars for end in ends), 0 if paired else None]
    )
    chart = Chart(
        Axis(f"Gain in {view.metric}" if paired else view.metric, limits),
        Axis.of_rows([candidate.name for candidate in shown]),
        height=max(90, 36 * len(shown)),
    )
    if paired:
        chart.upright(0, **GUIDE)
    for reversal, key, style in (
        (False, "Replicate" if paired else "Run", dots(markersize=4, alpha=0.7, markeredgewidth=0)),
        (True, "Reversal", dots("x", RED, markeredgewidth=1.5)),
    ):
        chosen = [point for point in points if (paired and point[0] <= 0) == reversal]
        chart.line([x for x, _ in chosen], [y for _, y in chosen], key, **style)
    centres = [(candidate.gain if paired else candidate.score) or 0 for candidate in shown]
    heights = [row + 0.2 for row in range(len(shown))]
    chart.line(centres, heights, view.plan.decision.center.capitalize(), **dots("D", INK))
    chart.segments(bars, view.spread_name, color=INK, linewidth=1.2)
    return chart


def draw(view: View) -> Iterator[Picture]:
    compared = [candidate for candidate in view.valid if candidate.spread]
    if not (compared and view.audit.baseline and (spread := compared[0].spread)):
        return
    lead, paired = compared[0], spread.agreement is not None
    shown = compared[:MOST_ROWS] + [view.audit.baseline] * (not paired)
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
    yield _strips(view, shown, paired).picture("replicates", title, caption, f"Dot plot. {seen}")
