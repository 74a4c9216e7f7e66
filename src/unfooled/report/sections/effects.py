"""Each effect as it was explored, beside what the one look made of it."""

from collections.abc import Iterator
from typing import Any

from unfooled.claims.describe import capital, counted, level, number
from unfooled.records.effects import Effect
from unfooled.report.chart import BLUE, GREY, GUIDE, INK, Picture, chart, name_rows, picture
from unfooled.report.view import View

MOST = 20


def _caption(view: View, shown: list[Effect]) -> str:
    pairs = [
        (abs(each.estimate), each.direction * each.confirmation.estimate)
        for each in shown
        if each.direction and each.estimate and each.confirmation and each.confirmation.estimate is not None
    ]
    if not pairs:
        return "The largest of many estimates owe some of their size to luck."
    explored, confirmed = (sum(sizes) / len(pairs) for sizes in zip(*pairs, strict=True))
    return (
        f"In their frozen directions these average {number(explored, 2)} as explored and"
        f" {number(confirmed, 2)} on the holdout. Picking the largest flatters them, which is the winner's"
        " curse, so report the holdout's."
    )


def drawn(view: View, most: int, name: str, *, width: float, spacing: float) -> Iterator[Picture]:
    shown, look = view.leading_effects[:most], view.confirmed
    if not shown:
        return
    explored = not view.plan.registered
    axes = chart(capital(view.metric), width=width, height=max(40, spacing * len(shown)))
    name_rows(axes, [each.name for each in shown], longest=int(width / 15))
    axes.axvline(0, **GUIDE)
    if minimum := view.plan.minimum:
        axes.vlines([-minimum, minimum], -0.5, len(shown), label="Minimum", color=INK, linestyle="--", lw=0.9)
    offset = 0.18 if explored and look else 0.0
    if explored:
        points = [each.estimate or 0.0 for each in shown], [row - offset for row in range(len(shown))]
        axes.plot(*points, "o", label="Explored", color=GREY, markerfacecolor="white")
    results = [(row + offset, each.confirmation) for row, each in enumerate(shown) if each.confirmation]
    for row, found in results:
        if found.lower is not None and found.upper is not None:
            axes.hlines(row, found.lower, found.upper, color=BLUE if found.outcome == "accept" else GREY)
    for accepted, label, marker, color in ((True, "Accepted", "o", BLUE), (False, "Not accepted", "s", GREY)):
        some = [(f.estimate, row) for row, f in results if (f.outcome == "accept") == accepted]
        if some := [point for point in some if point[0] is not None]:
            axes.plot(*zip(*some, strict=True), marker, label=label, color=color)
    bars = f" The bars hold together with {level(look.alpha)} confidence." if look else ""
    title = "Explored beside confirmed" if explored and look else "The strongest effects"
    alt = f"Dot plot of {counted(len(shown), 'effect')}, whose numbers are in the table."
    yield picture(axes, name, title, _caption(view, shown) + bars, alt)


def draw(view: View) -> Iterator[Picture]:
    return drawn(view, MOST, "effects", width=520, spacing=22)


def context(view: View) -> dict[str, Any]:
    return {"measured": [] if view.blocked else [e for e in view.audit.effects if e.estimate is not None]}
