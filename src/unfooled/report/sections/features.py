"""What the model relies on, and how its score grows with the rows that it learns from."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from unfooled.claims.describe import capital, code, number, score
from unfooled.records.diagnostics import Importance
from unfooled.records.paper import Explanation
from unfooled.report.chart import BLUE, GUIDE, PALE, Picture, chart, name_rows, picture
from unfooled.report.view import View

MOST_FEATURES = 15


def context(view: View) -> dict[str, Any]:
    explanation = None if view.blocked else view.audit.explanation
    features = explanation.features if explanation else []
    return {
        "explanation": explanation,
        "selects": bool(explanation and explanation.selects),
        "linear": any(feature.coefficients for feature in features),
    }


def _importance(view: View, name: str, importance: list[Importance]) -> Picture:
    shown = importance[:MOST_FEATURES]
    drops, sds = np.transpose([(each.drop, each.sd) for each in shown])
    axes = chart(f"Worsening of {view.metric}", height=max(60, 14 * len(shown)))
    name_rows(axes, [each.feature for each in shown])
    axes.plot(drops, range(len(shown)), "o", label="Mean over folds", color=BLUE)
    axes.hlines(range(len(shown)), drops - sds, drops + sds, label="± 1 SD", color=BLUE, linewidth=1)
    axes.axvline(0, **GUIDE)
    caption = "The score that is lost when one feature's values are permuted among a fold's test rows."
    alt = f"Dot plot. {'; '.join(f'{each.feature} {number(each.drop, 2)}' for each in shown[:5])}."
    return picture(axes, "importance", f"Permutation importance for {code(name)}", caption, alt)


def _coefficients(explanation: Explanation) -> Iterator[Picture]:
    """With more than two classes there is a line for each, which only the table has room for."""
    terms = [(feature.name, each) for feature in explanation.features for each in feature.coefficients]
    if len({each.label for _, each in terms}) != 1:
        return
    shown = sorted(terms, key=lambda term: -abs(term[1].fitted))[:MOST_FEATURES]
    labels = [name if each.level is None else f"{name}: {each.level}" for name, each in shown]
    axes = chart("Coefficient", height=max(60, 14 * len(shown)))
    name_rows(axes, labels)
    axes.barh(range(len(shown)), [each.fitted for _, each in shown], height=0.6, color=BLUE)
    axes.axvline(0, **GUIDE)
    label = shown[0][1].label
    caption = "Of the model fitted on all the explored rows, after its own scaling."
    if label is not None:
        caption += f" A positive one speaks for {code(label)}."
    alt = "; ".join(
        f"{name} {number(each.fitted, 2)}" for name, (_, each) in zip(labels[:5], shown, strict=False)
    )
    title = f"Coefficients of {code(explanation.candidate)}"
    yield picture(axes, "coefficients", title, caption, f"Bar chart. {alt}.")


def _learning_curve(view: View, name: str) -> Picture:
    points = view.learning_curve
    rows = [point.rows for point in points]
    axes = chart("Training rows", capital(view.metric))
    lows, highs = [point.lowest for point in points], [point.highest for point in points]
    axes.vlines(rows, lows, highs, label="Range of replicates", color=PALE, linewidth=5)
    axes.plot(rows, [point.score for point in points], "o-", label="Cross-validated", color=BLUE)
    if view.audit.baseline and (level := view.shown(view.audit.baseline.score)) is not None:
        axes.axhline(level, label="Baseline, on all rows", **GUIDE)
    caption = (
        "The same test folds, with fewer rows to learn from. A curve that is still improving suggests that"
        " more rows would give a better model. Its points are in `learning_curve.csv`."
    )
    alt = f"Line chart. {'; '.join(f'{point.rows:,} rows: {score(point.score)}' for point in points)}."
    return picture(axes, "learning-curve", f"Learning curve of {code(name)}", caption, alt)


def draw(view: View) -> Iterator[Picture]:
    diagnostics, explanation = view.audit.diagnostics, view.audit.explanation
    if view.blocked:
        return
    if (found := explanation or diagnostics) and found.importance:
        yield _importance(view, found.candidate, found.importance)
    if explanation:
        yield from _coefficients(explanation)
        if view.learning_curve:
            yield _learning_curve(view, explanation.candidate)
