"""Awkward tables, and scikit-learn's own answers on them."""

from dataclasses import dataclass

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from unfooled.learners.engine import CrossFit

NAMES = np.array(["ant", "bee", "cat", "dog"])


def examples(count):
    return settings(max_examples=count, derandomize=True, deadline=None, database=None)


@dataclass(repr=False)
class Case:
    X: np.ndarray
    labels: np.ndarray
    folds: list
    classes: np.ndarray | None

    def engine(self, estimator, **options):
        return CrossFit(estimator, self.X, self.folds, classes=self.classes, **options)


def case(seed=0, rows=60, columns=5, classes=2, vectors=3, quirks=()):
    """The first label vector follows the first column, and the others are shuffles of it."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) * rng.uniform(0.5, 4, columns) + rng.normal(size=columns)
    signal = X[:, 0] + 2 * rng.normal(size=rows)
    if "ties" in quirks:
        X = X.round()
    if "constant" in quirks:
        X[:, -1] = 3
    if "collinear" in quirks:
        X[:, 2] = X[:, 0] - X[:, 1]
    if "twins" in quirks:
        X[1::8] = X[:-1:8]
    if "missing" in quirks:
        X[:, :2] = np.where(rng.random((rows, 2)) < 0.15, np.nan, X[:, :2])
    y = 100 + 10 * signal
    if classes:
        cuts = np.linspace(0.5 if "imbalance" in quirks else 0, 1, classes + 1)[1:-1]
        y = np.searchsorted(np.quantile(signal, cuts), signal)
    labels = np.stack([y, *(rng.permutation(y) for _ in range(vectors - 1))])
    return Case(X, labels, list(KFold(2).split(X)), NAMES[:classes] if classes else None)


def _trains_on_every_class(table):
    return table.classes is None or all(
        len(set(vector[train])) == len(table.classes) for vector in table.labels for train, _ in table.folds
    )


def cases(classes=(2, 3, 4), columns=(4, 12, 90), rows=(60, 81), vectors=2):
    quirks = ["ties", "constant", "collinear", "twins", "missing", "imbalance"]
    return st.builds(
        case,
        st.integers(0, 10**6),
        *map(st.sampled_from, (rows, columns, classes)),
        st.just(vectors),
        st.sets(st.sampled_from(quirks)),
    ).filter(_trains_on_every_class)


def scaled(*steps):
    return make_pipeline(SimpleImputer(), StandardScaler(), *steps)


def _answers(model, X, classes):
    predicted = model.predict(X)
    if classes is None:
        return predicted, predicted[:, None], None
    chances = model.predict_proba(X) if hasattr(model, "predict_proba") else None
    if len(classes) > 2:
        scores = model.decision_function(X) if chances is None else chances
    else:
        scores = (
            model.decision_function(X)[:, None] if hasattr(model, "decision_function") else chances[:, 1:]
        )
    return np.searchsorted(classes, predicted), scores, chances


def _votes_are_clear(model, X, tolerance):
    """Rows where no contest between two of an SVM's classes is nearer to a tie than the tolerance."""
    last = model[-1] if hasattr(model, "steps") else model
    if type(last) is not SVC or len(last.classes_) == 2:
        return np.arange(len(X))
    last.decision_function_shape = "ovo"
    contests = model.decision_function(X)
    last.decision_function_shape = "ovr"
    return np.flatnonzero(abs(contests).min(axis=1) >= tolerance / 10)


def assert_matches(estimator, case, path, tolerance=1e-6):
    """The engine takes `path`, and gives what a loop of real fits gives."""
    engine = case.engine(estimator, probabilities=True)
    block = engine.predict(case.labels)
    assert engine.path == path
    for index, vector in enumerate(case.labels):
        y = vector if case.classes is None else case.classes[vector]
        start = 0
        for train, test in case.folds:
            ours = block.vector(index).rows(slice(start, start + len(test)))
            start += len(test)
            model = clone(estimator).fit(case.X[train], y[train])
            rows = _votes_are_clear(model, case.X[test], tolerance)
            ours = ours.rows(rows)
            predicted, scores, chances = _answers(model, case.X[test][rows], case.classes)
            margin = tolerance * max(1, abs(scores).max())
            np.testing.assert_allclose(ours.scores[0], scores, rtol=0, atol=margin)
            assert (ours.probabilities is None) == (chances is None)
            if chances is not None:
                np.testing.assert_allclose(ours.probabilities[0], chances, rtol=0, atol=margin)
            if case.classes is not None:
                ranked = np.sort(np.column_stack([scores, 0 * scores]) if len(case.classes) == 2 else scores)
                clear = (ranked[:, -1] - ranked[:, -2] > 2 * margin) | (tolerance == 0)
                np.testing.assert_array_equal(ours.predictions[0][clear], predicted[clear])
