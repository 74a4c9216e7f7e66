"""Which features matter: coefficients, how often each was selected, and importance."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from unfooled.paper.importance import MOST_FEATURES, SHORTLIST, FittedFold, drops, narrowed
from unfooled.records.base import finite
from unfooled.records.paper import Coefficient, Feature
from unfooled.targets.contract import Target
from unfooled.targets.spelling import as_text

if TYPE_CHECKING:
    from unfooled.paper.terms import Reading

INTERCEPT = "(intercept)"


def _lines(reading: "Reading", target: Target) -> Iterator[tuple[str | None, np.ndarray, float]]:
    """Each line of coefficients, with its class and intercept. Of two classes, the positive one has it."""
    if reading.coefficients is None or reading.intercepts is None:
        return
    labels: Sequence[str | None] = list(map(as_text, target.names)) or [None]
    sign = 1
    if len(labels) == 2:
        labels, sign = [labels[target.positive_code]], 1 if target.positive_code else -1
    yield from zip(labels, sign * reading.coefficients, sign * reading.intercepts, strict=True)


def coefficients_of(reading: "Reading", target: Target) -> dict[str, list[Coefficient]]:
    found = defaultdict(list)
    for label, line, _ in _lines(reading, target):
        for term, value in zip(reading.terms, line + 0.0, strict=True):
            per_unit = finite(value / term.scale)
            found[term.feature].append(
                Coefficient(level=term.level, label=label, fitted=value, per_unit=per_unit)
            )
    return dict(found)


def intercept_of(reading: "Reading", target: Target) -> Feature | None:
    """Its `per_unit` goes with the other coefficients' `per_unit`."""
    shifts = np.array([term.centre / term.scale for term in reading.terms])
    own = [
        Coefficient(label=label, fitted=intercept, per_unit=finite(intercept - line @ shifts))
        for label, line, intercept in _lines(reading, target)
    ]
    return Feature(name=INTERCEPT, coefficients=own) if own else None


def _leaning(reading: "Reading | None") -> dict[str, float]:
    """How much the model leans on each feature that it uses, by its own account."""
    found: dict[str, float] = {}
    if reading:
        weights = np.ones(len(reading.terms)) if reading.weights is None else reading.weights
        for term, weight in zip(reading.terms, weights, strict=True):
            found[term.feature] = max(weight, found.get(term.feature, 0))
    return found


def ranked_features(
    names: list[str],
    target: Target,
    final: "Reading | None",
    in_folds: Sequence["Reading"],
    folds: Sequence[FittedFold],
    seed: int,
) -> list[Feature]:
    """Every feature, the most important first.

    In a wide table, importance is measured for the features that the model itself leans on most, and they
    keep that order: among thousands, the loss from permuting one is mostly noise.
    """
    leaning, uses = _leaning(final), Counter(name for reading in in_folds for name in reading.used)
    order = sorted(names, key=lambda name: (-leaning.get(name, 0), -uses[name]))
    wide = len(names) > MOST_FEATURES
    by_the_model = wide and final is not None and final.weights is not None
    if by_the_model:
        chosen = order[:SHORTLIST]
    else:
        chosen = narrowed(folds, list(leaning) if wide and leaning else names, seed)
    means: dict[str, float] = {}
    sds: dict[str, float] = {}
    if chosen and len(table := drops(folds, [[name] for name in chosen], seed)):
        means = dict(zip(chosen, table.mean(axis=0), strict=True))
        sds = dict(zip(chosen, table.std(axis=0), strict=True))
    if not by_the_model:
        order.sort(key=lambda name: -means.get(name, -np.inf))
    coefficients = coefficients_of(final, target) if final else {}
    return [
        Feature(
            name=name,
            coefficients=coefficients.get(name, []),
            selected=uses[name] / len(in_folds) if in_folds else None,
            importance=means.get(name),
            importance_sd=sds.get(name),
        )
        for name in order
    ]


def feature_rows(candidate: str, features: Sequence[Feature]) -> Iterator[list[Any]]:
    """The rows of `features.csv`: one for each coefficient, and for each feature that has none."""
    yield [
        *("candidate", "feature", "level", "class", "coefficient", "coefficient_per_unit"),
        *("selected", "importance", "importance_sd"),
    ]
    for feature in features:
        own = [[each.level, each.label, each.fitted, each.per_unit] for each in feature.coefficients]
        for cells in own or [[None] * 4]:
            yield [
                candidate,
                feature.name,
                *cells,
                feature.selected,
                feature.importance,
                feature.importance_sd,
            ]
