"""The first screen: what was found, on whom and how surely."""

from collections.abc import Iterator
from typing import Any

from unfooled.claims.describe import capital, code
from unfooled.records.base import Check, blocking
from unfooled.report.chart import BLUE, GREY, INK, Picture, chart, picture
from unfooled.report.headline import gain_clause, headline, whom
from unfooled.report.sections.effects import drawn
from unfooled.report.sections.recovery import confusion
from unfooled.report.view import View

LEADING_EFFECTS = 6


def context(view: View) -> dict[str, Any]:
    """`failures` has the first fault of each subject, less those that the verdict's reasons give."""
    first: dict[str, Check] = {}
    for check in blocking(view.audit.checks):
        first.setdefault(check.subject or check.id, check)
    reasons = view.audit.verdict.reasons
    subjects = list(dict.fromkeys(check.subject for check in view.audit.checks if check.status == "fail"))
    others = {each.name for each in view.audit.candidates} - {view.subject}
    return {
        "failures": [check for check in first.values() if not any(check.summary in each for each in reasons)],
        "elsewhere": subjects if view.subject and others >= set(subjects) else [],
        "headline": headline(view),
        "whom": whom(view),
    }


def draw(view: View) -> Iterator[Picture]:
    yield from drawn(view, LEADING_EFFECTS, "leading-effects", width=400, spacing=19)
    deciding = [each for each in view.audit.recovery if each.status == view.audit.verdict.outcome]
    if deciding and deciding[0].models:
        yield confusion(deciding[0], "confusion", width=340)
    gain, look = view.gain, view.confirmed
    if gain is None or gain.value is None or (look and look.p_value is not None):
        return
    minimum = look.minimum_gain if look else view.plan.decision.minimum_gain
    axes = chart(f"Gain in {view.metric}", height=16, width=360)
    axes.set(yticks=[], ylim=(-1, 1))
    axes.update_datalim([(0, 0), (minimum, 0)])
    axes.axvline(minimum, label=f"To be beaten: {minimum:g}", color=INK, linewidth=1.1, linestyle="--")
    color, fill = (BLUE, BLUE) if look else (GREY, "white")
    if gain.lower is not None and gain.upper is not None:
        axes.hlines(0, gain.lower, gain.upper, label=capital(view.interval), color=color, linewidth=2.2)
    axes.plot(gain.value, 0, "o", color=color, markerfacecolor=fill, markersize=7)
    alt = f"{capital(gain_clause(view))}. The minimum is {minimum:g}."
    yield picture(axes, "gain", f"Gain of {code(view.subject)} over the baseline", "", alt)
