"""Importance on a wide table is the same with and without the narrow form of the model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from unfooled.learners.engine import outputs_of
from unfooled.learners.preprocessing import with_preprocessing
from unfooled.paper.importance import FittedFold, drops
from unfooled.paper.wide import narrow_form


@pytest.mark.parametrize(
    ("model", "count"),
    [
        (LogisticRegression(), 2),
        (LogisticRegression(), 3),
        (RidgeClassifier(), 2),
        (Ridge(), 40),
        (KNeighborsClassifier(), 3),
        (KNeighborsRegressor(weights="distance"), 40),
    ],
)
def test_the_narrow_form_predicts_as_the_model_does(model, count):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(60, 210))).add_prefix("x").mask(rng.random((60, 210)) < 0.05)
    X.insert(3, "kind", pd.array(rng.choice(list("abc"), 60), dtype="str"))
    fitted, test = with_preprocessing(model).fit(X[:40], np.arange(40) % count), X[40:]
    classes = np.arange(count) if is_classifier(model) else None

    def scorer(predictor):
        def score(copies, places):
            scores = outputs_of(predictor, copies, classes=classes, probabilities=False).scores
            return scores[0, :, -1].reshape(-1, len(places)) @ places

        return score

    narrow = narrow_form(fitted, test)
    folds = [FittedFold(test, scorer(fitted)), FittedFold(test, scorer(narrow.model), narrow.inputs)]
    groups = [["x0"], ["kind"], list(X.columns[:90])]
    whole, narrowed = (drops([fold], groups, 0) for fold in folds)
    assert whole[0, -1] != 0
    np.testing.assert_allclose(narrowed, whole, atol=1e-8)
