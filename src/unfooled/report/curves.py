"""Figures of one model's predictions, with the baseline's beside them where there is room."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from unfooled.claims.describe import code, number, one_line
from unfooled.records.diagnostics import Curve, Diagnostics
from unfooled.records.paper import Band
from unfooled.report.chart import (
    BLUE,
    GUIDE,
    INK,
    PALE,
    SERIES,
    UNIT,
    Picture,
    chart,
    key,
    name_rows,
    picture,
)

MOST_NAMED_CLASSES, MOST_COUNTED_CLASSES = 15, 8
SHADES = LinearSegmentedColormap.from_list("shades", ["white", PALE, BLUE])


def _middle(curve: Curve) -> str:
    at = min(range(len(curve.x)), key=lambda place: abs(curve.x[place] - 0.5))
    return f"For class {curve.label} it passes through ({number(curve.x[at], 2)}, {number(curve.y[at], 2)})."


def _name_classes(axes: Axes, classes: list[str]) -> None:
    """Columns carry their class's name where it fits, else its number."""
    count, room = len(classes), 30 // len(classes)
    places = range(0, count, 1 if count <= MOST_NAMED_CLASSES else count // 5)
    columns = [str(place + 1) for place in places]
    if count > MOST_NAMED_CLASSES:
        axes.set_yticks(places, columns)
    elif count == 2 or max(map(len, classes)) <= room:
        columns = [one_line(name, room) for name in classes]
        name_rows(axes, classes)
    else:
        name_rows(axes, [f"{name} ({place + 1})" for place, name in enumerate(classes)])
    axes.set_xticks(places, columns)


@dataclass(frozen=True)
class Drawing:
    """The figures that one record of predictions holds the points for."""

    found: Diagnostics
    name: str
    target: str
    classes: list[str]
    rows: str
    """A sentence on the rows, for each caption."""
    prefix: str = ""
    """Of the files' names."""
    baseline: Diagnostics | None = None

    def pictures(self) -> Iterator[Picture]:
        for kind, figure in {
            "roc": self._roc,
            "survival": self._survival,
            "calibration": self._calibration if self.found.horizon is None else self._calibration_by_horizon,
            "net_benefit": self._decision_curve,
            "precision_recall": self._precision_recall,
            "confusion": self._confusion,
            "residuals": self._residuals,
        }.items():
            if getattr(self.found, kind, None):
                yield figure()

    def _picture(self, axes: Axes, file: str, title: str, caption: str, alt: str) -> Picture:
        return picture(
            axes, self.prefix + file, f"{title} of {code(self.name)}", f"{self.rows} {caption}", alt
        )

    def _curves(self, kind: str) -> Sequence[tuple[str, Curve]]:
        """Of two classes, the model's and the baseline's. Of more, the model's for each class."""
        own: list[Curve] = getattr(self.found, kind)
        if len(self.classes) > 2:
            return [(f"Class {curve.label}", curve) for curve in own]
        return [(self.name, own[0]), *(("Baseline", curve) for curve in getattr(self.baseline, kind, []))]

    def _lines(self, kind: str, x: str, y: str, **style: Any) -> Axes:
        axes = chart(x, y, height=170)
        axes.set(xlim=UNIT, ylim=UNIT)
        for (label, curve), own in zip(self._curves(kind), SERIES, strict=False):
            axes.plot(curve.x, curve.y, label=key(label), **own, **style)
        return axes

    @property
    def _which(self) -> str:
        drawn, count = len(self.found.roc), len(self.classes)
        if count == 2:
            label = (self.found.roc or self.found.calibration)[0].label
            return f"The event is {code(self.target)} = {code(label)}."
        return "Each class is set against the rest." + (
            f" {drawn} of {count} are drawn." if drawn < count else ""
        )

    def _roc(self) -> Picture:
        axes = self._lines("roc", "1 - specificity", "Sensitivity")
        axes.plot([0, 1], [0, 1], label="Chance", **GUIDE)
        caption = f"{self._which} Each point is one threshold on the prediction."
        return self._picture(axes, "roc", "ROC curve", caption, f"ROC curve. {_middle(self.found.roc[0])}")

    def _precision_recall(self) -> Picture:
        curves = self.found.precision_recall
        axes = self._lines("precision_recall", "Recall (sensitivity)", "Precision", drawstyle="steps-pre")
        if len(curves) == 1:
            axes.plot([0, 1], [curves[0].y[-1]] * 2, label="Chance", **GUIDE)
        caption = f"{self._which} Precision depends on how common the class is."
        alt = f"Precision against recall. {_middle(curves[0])}"
        return self._picture(axes, "precision-recall", "Precision and recall", caption, alt)

    def _calibration(self) -> Picture:
        first, caption = self.found.calibration[0], f"{self._which} Each point is a bin of like predictions."
        axes = self._lines(
            "calibration", "Predicted probability", "Observed share", marker="o", markersize=3.5
        )
        if isinstance(first, Band) and len(self.classes) == 2:
            axes.vlines(
                first.x, *np.array([first.lower, first.upper], dtype=float), color=BLUE, linewidth=0.8
            )
            caption += " Bars are confidence intervals."
        axes.plot([0, 1], [0, 1], label="Perfect", **GUIDE)
        alt = f"Observed share against predicted probability. {_middle(first)}"
        return self._picture(axes, "calibration", "Calibration", caption, alt)

    def _survival(self) -> Picture:
        groups = self.found.survival
        axes = chart(self.target, "Share without the event", height=170)
        axes.set(ylim=UNIT, xmargin=0.02)
        for group, style in zip(groups, [SERIES[0], SERIES[2], SERIES[1]], strict=False):
            axes.plot(group.x, group.y, label=group.label, drawstyle="steps-post", **style)
            if group.lower:
                lower, upper = np.array([group.lower, group.upper], dtype=float)
                axes.fill_between(
                    group.x, lower, upper, step="post", color=style["color"], alpha=0.15, linewidth=0
                )
        axes.axvline(self.found.horizon or 0, label="Horizon", **GUIDE)
        counts = "; ".join(f"{g.label.lower()}, {g.events:,} of {g.at_risk[0]:,}" for g in groups)
        caption = f"Rows are grouped by the rank of their predicted risk. Events: {counts}."
        if groups[0].lower:
            caption += " Bands are confidence intervals."
        ends = "; ".join(f"{g.label}: {number(g.y[-1], 2)} at {number(g.x[-1])}" for g in groups)
        return self._picture(axes, "kaplan-meier", "Kaplan-Meier curves", caption, f"Step chart. {ends}.")

    def _calibration_by_horizon(self) -> Picture:
        [own] = self.found.calibration
        axes = chart("Predicted risk", "Observed risk", height=170)
        axes.plot(own.x, own.y, label=key(self.name), marker="o", markersize=3.5, **SERIES[0])
        caption = (
            f"The risk of the event by {code(self.target)} = {self.found.horizon:g}. Each point is a bin of"
            " like predictions, with its Kaplan-Meier estimate."
        )
        top = max(*own.x, *own.y, 0.01)
        if isinstance(own, Band):
            axes.vlines(own.x, *np.array([own.lower, own.upper], dtype=float), color=BLUE, linewidth=0.8)
            caption += " Bars are confidence intervals."
            top = max(top, *(limit or 0 for limit in own.upper))
        top = min(1, 1.1 * top)
        axes.plot([0, top], [0, top], label="Perfect", **GUIDE)
        axes.set(xlim=np.multiply(UNIT, top), ylim=np.multiply(UNIT, top))
        points = "; ".join(f"{number(x, 2)}: {number(y, 2)}" for x, y in zip(own.x, own.y, strict=True))
        alt = f"Observed against predicted risk. {points}."
        return self._picture(axes, "calibration", "Calibration at the horizon", caption, alt)

    def _decision_curve(self) -> Picture:
        [(_, own), *_] = self._curves("net_benefit")
        counts, thresholds = np.sum(self.found.confusion, axis=1), np.array(own.x)
        events = counts[self.classes.index(own.label)] / counts.sum()
        axes = self._lines("net_benefit", "Threshold probability", "Net benefit")
        axes.plot(
            thresholds, events - (1 - events) * thresholds / (1 - thresholds), label="Treat all", **GUIDE
        )
        axes.axhline(0, label="Treat none", color=INK, linewidth=0.8)
        axes.set_ylim(-0.2 * (events or 1), 1.1 * (events or 1))
        caption = (
            f"{self._which} Net benefit is true positives less false positives, per row, with a false one"
            " weighed by the odds of the threshold. At any threshold, the highest line is the best policy."
        )
        alt = f"Net benefit against threshold. {_middle(own)}"
        return self._picture(axes, "decision-curve", "Decision curve", caption, alt)

    def _confusion(self) -> Picture:
        counts = np.array(self.found.confusion)
        share = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
        axes = chart("Predicted class", "True class", height=183)
        axes.imshow(share, cmap=SHADES, vmin=0, aspect="auto", interpolation="none")
        axes.grid(False)
        _name_classes(axes, self.classes)
        if len(counts) <= MOST_COUNTED_CLASSES:
            for (row, column), count in np.ndenumerate(counts):
                color = "white" if share[row, column] > 0.85 * share.max() else INK
                axes.text(column, row, f"{count:,}", color=color, ha="center", va="center")
        seen = f"{np.trace(counts):,} of {counts.sum():,} rows are given their true class."
        caption = f"{seen} A darker cell holds more of its row."
        if len(counts) > MOST_NAMED_CLASSES:
            caption += " Classes are numbered in their order under “The table”."
        return self._picture(axes, "confusion", "Confusion matrix", caption, f"Matrix. {seen}")

    def _residuals(self) -> Picture:
        bins = self.found.residuals
        places, medians = [each.predicted for each in bins], [each.median for each in bins]
        lows, highs = [each.low for each in bins], [each.high for each in bins]
        axes = chart(f"Predicted {self.target}", "Truth less prediction")
        axes.vlines(places, lows, highs, label="Middle 80% of rows", color=PALE, linewidth=5)
        axes.axhline(0, **GUIDE)
        axes.plot(places, medians, "o", label="Median", color=BLUE)
        caption = (
            "Rows are binned by their prediction. A slope or a bend in the medians is a systematic error."
        )
        alt = f"The median residual of a bin runs from {number(min(medians))} to {number(max(medians))}."
        return self._picture(axes, "residuals", "Residuals", caption, alt)
