"""What a fitted scikit-learn model makes of each column: whether it uses it, and with which coefficient."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from unfooled.stats.outputs import Floats


@dataclass(frozen=True)
class Term:
    """One input of a step: (a column, or the indicator of one of its levels, less `centre`) / `scale`."""

    feature: str
    level: str | None = None
    centre: float = 0.0
    scale: float = 1.0
    """NaN after a step that bends it."""


class MixedError(Exception):
    """A step blends columns, as principal components do, so its outputs belong to no one feature."""


def _columns(step: ColumnTransformer, terms: list[Term]) -> list[Term]:
    by_name, found = {term.feature: term for term in terms}, []
    for name, part, columns in step.transformers_:
        outputs = step.output_indices_[name]
        if outputs.stop == outputs.start:
            continue
        listed = (
            np.array(terms, dtype=object)[columns] if isinstance(columns, slice) else np.atleast_1d(columns)
        )
        if listed.dtype == bool:
            listed = np.flatnonzero(listed)
        if isinstance(columns, slice):
            found += _after(part, list(listed))
        else:
            found += _after(part, [by_name[c] if isinstance(c, str) else terms[c] for c in listed.tolist()])
    return found


def _indicators(step: OneHotEncoder, terms: list[Term], inputs: list[str]) -> list[Term]:
    """The encoder names an output by its input, an underscore and the level, in the inputs' order."""
    levels = [
        {f"{name}_{level}": str(level) for level in categories} | {f"{name}_infrequent_sklearn": "(other)"}
        for name, categories in zip(inputs, step.categories_, strict=True)
    ]
    found, place = [], 0
    for output in step.get_feature_names_out(inputs):
        while output not in levels[place]:
            place += 1
        found.append(Term(terms[place].feature, levels[place].pop(output)))
    return found


def _after(step: Any, terms: list[Term]) -> list[Term]:
    """The terms that leave a step. One with no `transform`, such as a resampler, leaves columns alone."""
    if not hasattr(step, "transform") or getattr(step, "func", step) is None:
        return terms
    if isinstance(step, Pipeline):
        for _, part in step.steps:
            terms = _after(part, terms)
        return terms
    if isinstance(step, ColumnTransformer):
        return _columns(step, terms)
    if hasattr(step, "get_support"):
        return [term for term, kept in zip(terms, step.get_support(), strict=True) if kept]
    if isinstance(step, StandardScaler):
        means = step.mean_ if step.with_mean else np.zeros(len(terms))
        scales = step.scale_ if step.with_std else np.ones(len(terms))
        return [
            Term(term.feature, term.level, term.centre + mean * term.scale, term.scale * scale)
            for term, mean, scale in zip(terms, means, scales, strict=True)
        ]
    inputs = list(getattr(step, "feature_names_in_", [f"x{place}" for place in range(len(terms))]))
    if isinstance(step, OneHotEncoder):
        return _indicators(step, terms, inputs)
    by_input = dict(zip(inputs, terms, strict=True))
    outputs = step.get_feature_names_out(inputs) if hasattr(step, "get_feature_names_out") else [None]
    if not set(outputs) <= set(by_input):
        raise MixedError
    kept = [by_input[name] for name in outputs]
    return kept if isinstance(step, SimpleImputer) else [replace(term, scale=np.nan) for term in kept]


def terms_after(step: Any, features: list[str]) -> list[Term]:
    """What each output of a fitted step is, if it blends no columns."""
    return _after(step, [Term(name) for name in features])


@dataclass(frozen=True)
class Reading:
    """The last step of a model, and the terms that reach it."""

    terms: list[Term]
    coefficients: Floats | None
    """(lines, terms): one line for two classes or a measurement, else one a class."""
    intercepts: Floats | None
    weights: Floats | None
    """How much the model leans on each term by its own account: the size of a coefficient, or a tree's."""

    @property
    def used(self) -> set[str]:
        weights = np.ones(len(self.terms)) if self.weights is None else self.weights
        return {term.feature for term, weight in zip(self.terms, weights, strict=True) if weight > 0}


def read_model(model: Any, features: list[str], lines: int) -> Reading | None:
    """None where the model says nothing of single columns. A linear one has `lines` of coefficients."""
    terms = [Term(name) for name in features]
    try:
        while isinstance(model, Pipeline) or hasattr(model, "best_estimator_"):
            for _, step in model.steps[:-1] if isinstance(model, Pipeline) else []:
                terms = _after(step, terms)
            model = model.steps[-1][1] if isinstance(model, Pipeline) else model.best_estimator_
    except MixedError:
        return None
    coefficients = getattr(model, "coef_", None)
    if coefficients is not None:
        dense = coefficients.toarray() if hasattr(coefficients, "toarray") else coefficients
        coefficients = np.atleast_2d(np.asarray(dense, dtype=float))
        if coefficients.shape == (lines, len(terms)):
            intercepts = np.broadcast_to(np.ravel(getattr(model, "intercept_", 0.0)), lines).astype(float)
            return Reading(terms, coefficients, intercepts, np.abs(coefficients).max(axis=0, initial=0))
    weights = getattr(model, "feature_importances_", None)
    if weights is not None and len(weights) == len(terms):
        return Reading(terms, None, None, np.asarray(weights, dtype=float))
    return Reading(terms, None, None, None) if len({term.feature for term in terms}) < len(features) else None
