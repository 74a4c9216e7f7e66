"""Figures of the best candidate's out-of-fold predictions: each that the record holds the points for."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from unfooled.claims.describe import code, number, one_line
from unfooled.records.diagnostics import Curve, Diagnostics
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
from unfooled.report.view import View

MOST_NAMED_CLASSES, MOST_COUNTED_CLASSES, MOST_FEATURES = 15, 8, 15
SHADES = LinearSegmentedColormap.from_list("shades", ["white", PALE, BLUE])


def draw(view: View) -> Iterator[Picture]:
    found, data = view.audit.diagnostics, view.audit.data
    if found is None or data is None or view.blocked:
        return
    yield from _curves(found, len(data.classes))
    if found.confusion:
        yield _confusion(found, list(data.classes))
    if found.residuals:
        yield _residuals(found, data.target)
    if found.importance:
        yield _importance(found, view.metric)


def _lines(curves: list[Curve], x: str, y: str, **style: Any) -> Axes:
    axes = chart(x, y, height=170)
    axes.set(xlim=UNIT, ylim=UNIT)
    for curve, own in zip(curves, SERIES, strict=False):
        axes.plot(curve.x, curve.y, label=key(f"Class {curve.label}"), **own, **style)
    return axes


def _middle(curve: Curve) -> str:
    at = min(range(len(curve.x)), key=lambda place: abs(curve.x[place] - 0.5))
    return f"For class {curve.label} it passes through ({number(curve.x[at], 2)}, {number(curve.y[at], 2)})."


def _curves(found: Diagnostics, classes: int) -> Iterator[Picture]:
    name, which = code(found.candidate), ""
    if classes > 2:
        which = " Each class is set against the rest."
        if classes > len(found.roc):
            which += f" The {len(found.roc)} largest of {classes} are drawn."
    if found.roc:
        axes = _lines(found.roc, "False positive rate", "True positive rate")
        axes.plot([0, 1], [0, 1], label="Chance", **GUIDE)
        caption = f"Folds are pooled here, so the area may differ a little from a reported AUC.{which}"
        yield picture(axes, "roc", f"ROC curve of {name}", caption, f"ROC curve. {_middle(found.roc[0])}")
    if curves := found.precision_recall:
        axes = _lines(curves, "Recall", "Precision", drawstyle="steps-pre")
        if len(curves) == 1:
            axes.plot([0, 1], [curves[0].y[-1]] * 2, label="Chance", **GUIDE)
        caption = f"Precision depends on how common the class is in this table.{which}"
        alt = f"Precision against recall. {_middle(curves[0])}"
        yield picture(axes, "precision-recall", f"Precision and recall of {name}", caption, alt)
    if curves := found.calibration:
        axes = _lines(curves, "Predicted probability", "Observed share", marker="o", markersize=3.5)
        axes.plot([0, 1], [0, 1], label="Perfect", **GUIDE)
        caption = f"Each point is a bin of rows with like predictions.{which}"
        alt = f"Observed share against predicted probability. {_middle(curves[0])}"
        yield picture(axes, "calibration", f"Calibration of {name}", caption, alt)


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


def _confusion(found: Diagnostics, classes: list[str]) -> Picture:
    counts = np.array(found.confusion)
    share = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
    axes = chart("Predicted class", "True class", height=183)
    axes.imshow(share, cmap=SHADES, vmin=0, aspect="auto", interpolation="none")
    axes.grid(False)
    _name_classes(axes, classes)
    if len(counts) <= MOST_COUNTED_CLASSES:
        for (row, column), count in np.ndenumerate(counts):
            color = "white" if share[row, column] > 0.85 * share.max() else INK
            axes.text(column, row, f"{count:,}", color=color, ha="center", va="center")
    seen = f"{np.trace(counts):,} of {counts.sum():,} rows are given their true class."
    caption = f"{seen} A darker cell holds more of its row."
    if len(counts) > MOST_NAMED_CLASSES:
        caption += " Classes are numbered in their order under “The table”."
    return picture(
        axes, "confusion", f"Confusion matrix of {code(found.candidate)}", caption, f"Matrix. {seen}"
    )


def _residuals(found: Diagnostics, target: str) -> Picture:
    bins = found.residuals
    places, medians = [each.predicted for each in bins], [each.median for each in bins]
    lows, highs = [each.low for each in bins], [each.high for each in bins]
    axes = chart(f"Predicted {target}", "Truth less prediction")
    axes.vlines(places, lows, highs, label="Middle 80% of rows", color=PALE, linewidth=5)
    axes.axhline(0, **GUIDE)
    axes.plot(places, medians, "o", label="Median", color=BLUE)
    caption = "Rows are binned by their prediction. A slope or a bend in the medians is a systematic error."
    alt = f"The median residual of a bin runs from {number(min(medians))} to {number(max(medians))}."
    return picture(axes, "residuals", f"Residuals of {code(found.candidate)}", caption, alt)


def _importance(found: Diagnostics, metric: str) -> Picture:
    shown = found.importance[:MOST_FEATURES]
    drops, sds = np.transpose([(each.drop, each.sd) for each in shown])
    axes = chart(f"Loss of {metric}", height=max(60, 14 * len(shown)))
    name_rows(axes, [each.feature for each in shown])
    axes.plot(drops, range(len(shown)), "o", label="Mean over folds", color=BLUE)
    axes.hlines(range(len(shown)), drops - sds, drops + sds, label="± 1 SD", color=BLUE, linewidth=1)
    axes.axvline(0, **GUIDE)
    caption = (
        "The score that is lost when one feature is permuted among the test rows, largest first. "
        "Features that are alike cover for each other, and none of this shows a cause."
    )
    alt = f"Dot plot. {'; '.join(f'{each.feature} {number(each.drop, 2)}' for each in shown[:5])}."
    return picture(axes, "importance", f"Permutation importance for {code(found.candidate)}", caption, alt)
