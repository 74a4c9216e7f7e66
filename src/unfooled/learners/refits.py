"""Really fitting an estimator, and reading its outputs."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from unfooled.errors import AnalysisError, listing
from unfooled.learners.folds import Pair, transformed
from unfooled.learners.libraries import steps_of
from unfooled.learners.preprocessing import is_preprocessed
from unfooled.learners.survival import chances_by, taught
from unfooled.learners.translation import fit_translating
from unfooled.stats.outputs import Floats, Ints, Outputs, joined


@dataclass(frozen=True)
class Request:
    """What the labels stand for, and which outputs will be read."""

    classes: np.ndarray | None
    probabilities: bool = False
    scores: bool = True
    horizon: float | None = None
    """Set where the labels are times to an event: the time that probabilities are for."""

    @property
    def class_count(self) -> int:
        """0 for regression."""
        return 0 if self.classes is None else len(self.classes)

    def targets(self, labels: NDArray) -> NDArray:
        """A copy of the labels as a real estimator takes them."""
        return labels.astype(np.float64) if self.classes is None else self.classes[labels]

    def outputs(self, predictions: NDArray, scores: Floats, probabilities: Floats | None = None) -> Outputs:
        """Only what was asked for, so that outputs from any path can be joined."""
        return Outputs(
            predictions if self.classes is None else predictions.astype(np.int16, copy=False),
            scores if self.scores else scores[..., :0],
            probabilities if self.probabilities else None,
        )

    def of_values(self, values: Floats) -> Outputs:
        return self.outputs(values, values[..., None])

    def of_risks(self, risks: Floats, chances: Floats | None) -> Outputs:
        """From risk scores, and any probabilities of the event by the horizon."""
        both = None if chances is None else np.stack([1 - chances, chances], axis=-1)
        return self.outputs(risks, risks[..., None], both)

    def of_probabilities(self, probabilities: Floats) -> Outputs:
        """The outputs of a classifier that predicts its likeliest class and has no decision function."""
        if self.class_count > 2:
            return self.outputs(probabilities.argmax(-1), probabilities, probabilities)
        second = probabilities[..., 1] > probabilities[..., 0]
        return self.outputs(second, probabilities[..., 1:], probabilities)


def _one_a_row(values: Any, rows: int, method: str) -> NDArray:
    array = np.asarray(values)
    if array.shape not in {(rows,), (rows, 1)}:
        raise AnalysisError(
            f"`{method}` returned shape {array.shape} for {rows} rows. Return one value a row."
        )
    return array.reshape(rows)


def _numbers(values: Any, method: str) -> Floats:
    try:
        return np.array(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise AnalysisError(f"`{method}` returned something other than numbers: {error}.") from error


def _codes(values: NDArray, classes: np.ndarray, source: str) -> Ints:
    known = {label: code for code, label in enumerate(classes.tolist())}
    codes = np.array([known.get(value, -1) for value in values.tolist()], dtype=np.intp)
    if (codes < 0).any():
        unknown = listing(dict.fromkeys(map(str, values[codes < 0])), most=3)
        raise AnalysisError(f"`{source}` gave {unknown}, but the classes are {listing(known)}.")
    return codes


def _by_class(values: Floats, seen: Ints, count: int) -> Floats:
    """One column a class. A class that was absent from training gets zeros."""
    columns = np.zeros((len(values), count))
    columns[:, seen] = values
    return columns


def _probabilities(model: Any, X: Any, seen: Ints, count: int) -> Floats:
    values = _numbers(model.predict_proba(X), "predict_proba")
    if values.shape != (X.shape[0], len(seen)):
        raise AnalysisError(
            f"`predict_proba` returned shape {values.shape} for {X.shape[0]} rows. Return one column a class."
        )
    return _by_class(values, seen, count)


def _decisions(model: Any, X: Any, seen: Ints, count: int) -> Floats | None:
    """One column a class, or None where the decision function has no such reading."""
    if len(seen) < 2 or not hasattr(model, "decision_function"):
        return None
    if len(seen) > 2 and getattr(model, "decision_function_shape", None) == "ovo":
        return None
    values = _numbers(model.decision_function(X), "decision_function")
    if values.shape != (X.shape[0], len(seen)):
        if len(seen) > 2:
            raise AnalysisError(
                f"`decision_function` returned shape {values.shape}. Return one column a class."
            )
        values = np.outer(_one_a_row(values, X.shape[0], "decision_function"), [-1.0, 1.0])
    return _by_class(values, seen, count)


def _final_step(fitted: Any, X: Any) -> tuple[Any, Any]:
    """The last step and its input, so that the earlier steps run once for all outputs."""
    while type(fitted) is Pipeline:
        for _, step in fitted.steps[:-1]:
            X = X if step is None or isinstance(step, str) else step.transform(X)
        fitted = fitted.steps[-1][1]
    return fitted, X


def read_outputs(fitted: Any, X_test: Any, request: Request, trained_on: NDArray | None = None) -> Outputs:
    """A block of one. `trained_on` gives the columns' classes for a model that has no `classes_`."""
    model, X = _final_step(fitted, deepcopy(X_test))
    predicted = _one_a_row(model.predict(deepcopy(X)), X_test.shape[0], "predict")
    if request.horizon is not None:
        chances = chances_by(model, X, request.horizon) if request.probabilities else None
        return request.of_risks(
            _numbers(predicted, "predict")[None], None if chances is None else chances[None]
        )
    if request.classes is None:
        return request.of_values(_numbers(predicted, "predict")[None])
    count = request.class_count
    codes = _codes(predicted, request.classes, "predict")
    if hasattr(model, "classes_"):
        seen = _codes(np.asarray(model.classes_), request.classes, "classes_")
    else:
        seen = np.arange(count) if trained_on is None else np.unique(trained_on)
    has_probabilities = hasattr(model, "predict_proba")
    scores = probabilities = None
    if request.scores and (count == 2 or not has_probabilities):
        scores = _decisions(model, deepcopy(X), seen, count)
    if has_probabilities and (request.probabilities or (request.scores and scores is None)):
        probabilities = _probabilities(model, X, seen, count)[None]
    if scores is None:
        scores = np.eye(count)[codes] if probabilities is None else probabilities[0]
    if count == 2:
        scores = scores[:, 1:]
    return request.outputs(codes[None], scores[None], probabilities)


def fit(
    estimator: Any, X: Any, labels: NDArray, classes: np.ndarray | None, horizon: float | None = None
) -> Any:
    """A fitted clone. It gets its own labels, and may alter `X`."""
    y = Request(classes).targets(labels) if horizon is None else taught(estimator, labels)
    return fit_translating(clone(estimator, safe=False), X, y, classes)


def refit(estimator: Any, pair: Pair, labels: NDArray, request: Request) -> Outputs:
    """One real fit for each vector of training labels."""
    front = []
    if is_preprocessed(estimator):  # run step by step, since a `Pipeline` costs as much as a small fit
        front, estimator = steps_of(estimator[0]), estimator[1]
    parts = []
    for vector in labels:
        train, test = transformed(front, deepcopy(pair))
        fitted = fit(estimator, train, vector, request.classes, request.horizon)
        parts.append(read_outputs(fitted, test, request, vector))
    return joined(parts, axis=0)
