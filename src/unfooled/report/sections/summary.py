"""The first screen: the verdict, what failed, and the gains against the minimum."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from unfooled.claims.describe import code, level, number
from unfooled.records.base import Check
from unfooled.report.chart import (
    BLUE,
    GREY,
    INK,
    Picture,
    chart,
    name_rows,
    picture,
)
from unfooled.report.view import View


def context(view: View) -> dict[str, Any]:
    """The first failure of each subject, less those that the verdict's reasons give."""
    first: dict[str, Check] = {}
    for check in view.audit.checks:
        if check.status == "fail":
            first.setdefault(check.subject or check.id, check)
    reasons = view.audit.verdict.reasons
    unsaid = [check for check in first.values() if not any(check.summary in reason for reason in reasons)]
    return {"failures": unsaid}


class _Gain(NamedTuple):
    name: str
    value: float | None
    lower: float | None = None
    upper: float | None = None


def _gains(view: View) -> list[_Gain]:
    selection, found, gains = view.audit.selection, view.confirmed, []
    if selection and (found is None or found.candidate == selection.best):
        gains = [_Gain("Apparent", selection.apparent_gain), _Gain("Shrunk", selection.shrunk_gain)]
        limited = 1 if view.description.limits_on_shrunk_gain else 0
        gains[limited] = gains[limited]._replace(lower=selection.lower, upper=selection.upper)
    if found:
        gains.append(_Gain("Confirmation", found.gain, found.lower, found.upper))
    return [gain for gain in gains if gain.value is not None]


def draw(view: View) -> Iterator[Picture]:
    if view.blocked or not (gains := _gains(view)):
        return
    found, minimum = view.confirmed, view.plan.decision.minimum_gain
    axes = chart(f"Gain in {view.metric}", height=22 * len(gains))
    name_rows(axes, [f"{gain.name} {number(gain.value)}" for gain in gains], longest=30)
    axes.update_datalim([(0, 0), (minimum, 0)])
    axes.axvline(minimum, label=f"Minimum gain, {minimum:g}", color=INK, linewidth=1.1, linestyle="--")
    spoken = []
    for row, (name, value, lower, upper) in enumerate(gains):
        color, fill = (BLUE, BLUE) if name == "Confirmation" else (GREY, "white")
        spoken.append(f"{name} {number(value)}")
        if lower is not None and upper is not None:
            axes.hlines(row, lower, upper, color=color, linewidth=2.2)
            spoken[-1] += f", from {number(lower)} to {number(upper)}"
        axes.plot(value or 0, row, "o", color=color, markerfacecolor=fill, markersize=7)
    caption = ""
    if gains[0].name == "Apparent":
        caption = "Apparent and shrunk are from exploration; shrunk allows for the luck of being chosen."
    if found and found.lower is not None:
        caption += f" Only the confirmation's {level(found.alpha)} interval decides."
    title = f"Gain of {code(found.candidate if found else view.ranked[0].name)} over the baseline"
    yield picture(axes, "gain", title, caption, f"{'; '.join(spoken)}. The minimum is {minimum:g}.")
