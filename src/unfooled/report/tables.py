"""A paper's tables as CSV, at full precision. A table with no rows is not written."""

from collections.abc import Callable, Iterator
from typing import Any

from unfooled.records import files
from unfooled.records.paper import Headcount, Measured, Summary
from unfooled.report.view import View

Row = dict[str, Any]
EFFECT_RESULTS = ("estimate", "lower", "upper", "p_adjusted")
CURVES = ("roc", "precision_recall", "calibration", "net_benefit", "survival")


def _measures(metrics: list[Measured], counts: Headcount, **shared: Any) -> Iterator[Row]:
    for each in metrics:
        values = {"metric": each.name, "value": each.value, "lower": each.lower, "upper": each.upper}
        yield shared | values | {"rows": counts.rows, "units": counts.units}


def _metrics(view: View) -> Iterator[Row]:
    if (look := view.confirmed) and look.counts:
        yield from _measures(look.metrics, look.counts, candidate=view.subject, role="nominee")
        yield from _measures(look.baseline_metrics, look.counts, candidate=view.baseline, role="baseline")
        for other in look.secondary:
            yield from _measures(other.metrics, look.counts, candidate=other.candidate, role="secondary")


def _subgroups(view: View) -> Iterator[Row]:
    for group in view.confirmed.subgroups if view.confirmed else []:
        unscored = [Measured(name=view.metric, value=None)]
        for name, metrics in ((view.subject, group.metrics), (view.baseline, group.baseline_metrics)):
            shared = {"column": group.column, "level": group.level, "candidate": name}
            yield from _measures(metrics or unscored, group.counts, **shared)


def _cohorts(view: View) -> Iterator[Row]:
    for line in view.confirmed.cohorts if view.confirmed else []:
        for cohort, summary in (("exploration", line.fitted), ("confirmation", line.scored)):
            if summary:
                place = {"column": line.column, "level": line.level, "cohort": cohort}
                yield (
                    place
                    | {key: getattr(summary, key) for key in Summary.model_fields}
                    | {"standardised_difference": line.difference}
                )


def _curves(view: View) -> Iterator[Row]:
    look = view.confirmed
    for name, found in ((view.subject, look.curves), (view.baseline, look.baseline_curves)) if look else ():
        for kind in CURVES if found else ():
            for curve in getattr(found, kind):
                lows, highs = (getattr(curve, end, [None] * len(curve.x)) for end in ("lower", "upper"))
                shared = {"candidate": name, "curve": kind, "class": curve.label}
                for x, y, lower, upper in zip(curve.x, curve.y, lows, highs, strict=True):
                    yield shared | {"x": x, "y": y, "lower": lower, "upper": upper}


def _learning_curve(view: View) -> Iterator[Row]:
    for point in view.learning_curve:
        assert view.audit.explanation
        yield {"candidate": view.audit.explanation.candidate, "metric": view.metric} | dict(point)


def _effects(view: View) -> Iterator[Row]:
    for effect in [] if view.blocked else view.audit.effects:
        confirmed = {key: getattr(effect.confirmation, key, None) for key in EFFECT_RESULTS}
        own = effect.model_dump(exclude={"confirmation"})
        yield own | {f"confirmation_{key}": value for key, value in confirmed.items()}


TABLES: dict[str, Callable[[View], Iterator[Row]]] = {
    files.METRICS: _metrics,
    files.SUBGROUPS: _subgroups,
    files.COHORTS: _cohorts,
    files.CURVES: _curves,
    files.EFFECTS: _effects,
    files.LEARNING_CURVE: _learning_curve,
}
