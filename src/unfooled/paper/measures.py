"""The usual metrics of each task, under their plain names, and their values with intervals."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import Literal

import numpy as np

from unfooled.paper import calibration, intervals, survival
from unfooled.paper.names import plain
from unfooled.records.paper import Measured
from unfooled.stats.metrics import METRICS, Metric
from unfooled.stats.outputs import Bools, Floats, Ints
from unfooled.stats.sample import Sample
from unfooled.targets.contract import Target
from unfooled.targets.spelling import as_text

MOST_NAMED_CLASSES = 10
ANY_NUMBER = (-inf, inf)


def _every_row(sample: Sample) -> list[Bools]:
    return [np.ones(sample.y.shape[1], dtype=bool)]


def _each_class(sample: Sample) -> list[Bools]:
    return [sample.y[0] == code for code in np.unique(sample.y)]


def _events(sample: Sample) -> list[Bools]:
    return [sample.y[0] > 0]


@dataclass(frozen=True)
class Measure:
    """One line of a paper's table of performance."""

    name: str
    metric: Metric
    sign: int = 1
    """Turns the metric's score, which is higher for better, into what a paper reports."""
    bounds: tuple[float, float] | None = (0, 1)
    rests_on: Callable[[Sample], list[Bools]] = _every_row
    """Sets of rows. It is known no better than the smallest of them allows."""
    pooled: bool = True
    """Whether all rows are compared with each other, whatever their site or period."""

    def __call__(self, sample: Sample) -> Floats:
        return self.sign * self.metric(sample)


def measure_of(metric: Metric, target: Target, cells: str | None = None) -> Measure:
    """With `cells`, the name of the sets of rows that it is to compare within."""
    words = plain(metric.name)
    bounds = words.bounds
    if metric.name == "neg_brier_score" and len(target.names) > 2:
        bounds = (0, 2)
    by_class = target.names and metric.averages_over in ("pairs", "classes")
    rests_on = _each_class if by_class else _every_row if target.horizon is None else _events
    return Measure(words.within(cells), metric, words.sign * metric.sign, bounds, rests_on, pooled=not cells)


def _rate(name: str, code: int, among: Literal["actual", "predicted"]) -> Measure:
    """The share that is right, of the rows that are of this class, or that are said to be."""

    def rows(sample: Sample) -> Bools:
        return (sample.y if among == "actual" else sample.outputs.predictions) == code

    def share(sample: Sample) -> Floats:
        right = sample.y == sample.outputs.predictions
        return sample.total(rows(sample) & right) / sample.total(rows(sample))

    return Measure(name, Metric(name, share, "classes"), rests_on=lambda sample: [rows(sample)[0]])


def _of_two_classes(target: Target) -> Iterator[Measure | str]:
    positive, negative = target.positive_code, 1 - target.positive_code
    yield from ("roc_auc", "average_precision", "neg_brier_score", "neg_log_loss")
    lines = {"calibration slope": calibration.risk_slope, "calibration intercept": calibration.risk_intercept}
    for name, formula in lines.items():
        yield Measure(name, Metric(name, formula, "binary", "probabilities"), 1, ANY_NUMBER, _each_class)
    yield _rate("sensitivity", positive, "actual")
    yield _rate("specificity", negative, "actual")
    yield _rate("positive predictive value", positive, "predicted")
    yield _rate("negative predictive value", negative, "predicted")
    yield from ("accuracy", "balanced_accuracy", "f1")


def _of_more_classes(target: Target) -> Iterator[Measure | str]:
    yield from ("balanced_accuracy", "accuracy", "f1_macro", "roc_auc_ovr", "neg_brier_score", "neg_log_loss")
    for code, label in enumerate(target.names if len(target.names) <= MOST_NAMED_CLASSES else []):
        yield _rate(f"sensitivity for {as_text(label)}", code, "actual")


def _of_a_measurement(target: Target) -> Iterator[Measure | str]:
    yield from ("r2", "neg_root_mean_squared_error", "neg_mean_absolute_error")
    for name, formula, bounds in (
        ("correlation", calibration.value_correlation, (-1, 1)),
        ("calibration slope", calibration.value_slope, ANY_NUMBER),
        ("calibration intercept", calibration.value_intercept, ANY_NUMBER),
    ):
        yield Measure(name, Metric(name, formula, "regression"), bounds=bounds)


def _of_a_time_to_event(horizon: float) -> Iterator[Measure | str]:
    for name, formula, bounds in (
        ("calibration slope", survival.hazard_slope, ANY_NUMBER),
        ("observed over expected risk", survival.observed_over_expected, (0, inf)),
    ):
        metric = Metric(name, partial(formula, horizon=horizon), "survival", "probabilities")
        yield Measure(name, metric, bounds=bounds, rests_on=_events)


def usual_measures(target: Target) -> list[Measure]:
    """Those that suit the target, and any that it brings itself."""
    listed = {0: _of_a_measurement, 2: _of_two_classes}.get(len(target.names), _of_more_classes)(target)
    if target.horizon is not None:
        listed = _of_a_time_to_event(target.horizon)
    named = partial(measure_of, target=target)
    measures = [named(METRICS[each]) if isinstance(each, str) else each for each in listed]
    return [
        each for each in [*map(named, target.own_metrics.values()), *measures] if target.suits(each.metric)
    ]


def distinct(measures: Sequence[Measure]) -> list[Measure]:
    """The first of each name."""
    first: dict[str, Measure] = {}
    for measure in measures:
        first.setdefault(measure.name, measure)
    return list(first.values())


def _resampled(
    measures: Sequence[Measure], samples: dict[bool, Sample], blocks: Iterator[Floats]
) -> dict[str, Floats]:
    found: dict[str, list[Floats]] = {measure.name: [] for measure in measures}
    for weights in blocks if measures else []:
        weighted = {pooled: sample.weighted(weights) for pooled, sample in samples.items()}
        for measure in measures:
            found[measure.name].append(measure(weighted[measure.pooled]))
    return {name: np.concatenate(parts) for name, parts in found.items()}


def measured(measures: Sequence[Measure], sample: Sample, unit: Ints, alpha: float) -> list[Measured]:
    """Each measure of one set of predictions. Those that need probabilities are left out if it has none."""
    unit = np.unique(unit, return_inverse=True)[1]
    has_probabilities = sample.outputs.probabilities is not None
    measures = [each for each in measures if has_probabilities or each.metric.needs != "probabilities"]
    samples = {False: sample, True: replace(sample, cell=np.zeros_like(sample.cell), _ranked={})}
    values = {each.name: float(each(samples[each.pooled])[0]) for each in measures}
    defined = [each for each in measures if np.isfinite(values[each.name])]
    left_out = _resampled([m for m in defined if m.bounds], samples, intervals.jackknife_weights(unit))
    drawn = _resampled([m for m in defined if not m.bounds], samples, intervals.bootstrap_weights(unit))
    found = {each.name: Measured(name=each.name, value=None) for each in measures}
    for measure in defined:
        name, value = measure.name, values[measure.name] + 0.0
        units = min(intervals.effective_units(unit[rows]) for rows in measure.rests_on(sample))
        if measure.bounds:
            value = float(np.clip(value, *measure.bounds))
            # A rare class that is always missed adds nothing to the jackknife of a mean over classes.
            by_class = measure.metric.averages_over == "classes"
            floor = 1 / (sample.classes * units) if by_class else 0.0
            lower, upper = intervals.jackknife_limits(
                value, left_out[name], measure.bounds, units, alpha, floor
            )
        else:
            lower, upper = intervals.percentile_limits(value, drawn[name], units, alpha)
        found[name] = Measured(name=name, value=value, lower=lower, upper=upper)
    return list(found.values())
