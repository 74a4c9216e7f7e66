"""Coefficients, selection, importance, and the folds of a learning curve."""

import numpy as np
import pandas as pd
import pytest
from made_targets import target_of
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.inspection import permutation_importance
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer, StandardScaler

from unfooled.design import Design
from unfooled.design.folds import make_folds
from unfooled.learners.preprocessing import with_preprocessing
from unfooled.paper.features import coefficients_of, intercept_of, ranked_features
from unfooled.paper.importance import FittedFold, drops
from unfooled.paper.learning import smaller_folding
from unfooled.paper.terms import read_model

RNG = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "dose": RNG.normal(50, 10, 400),
        "a": RNG.choice(["b_c", "d"], 400),
        "a_b": RNG.choice(["c", "e", "f"], 400),
        "noise": RNG.standard_normal(400),
    }
)
Y = 0.2 * X.dose + 2 * (X.a_b == "e") + RNG.standard_normal(400)
AMOUNT = target_of(0)


def fold_of(model, X, y):
    def score(copies, rows):
        return np.array([r2_score(y[rows], each) for each in model.predict(copies).reshape(-1, len(rows))])

    return FittedFold(X, score)


def by_hand(reading, target):
    total = intercept_of(reading, target).coefficients[0].per_unit
    for name, own in coefficients_of(reading, target).items():
        total += sum(
            each.per_unit * (X[name] if each.level is None else X[name] == each.level) for each in own
        )
    return total.to_numpy()


@pytest.mark.parametrize("positive", [0, 1])
def test_the_coefficients_alone_give_the_predictions(positive):
    model = with_preprocessing(LogisticRegression()).fit(X, (Y > 11).astype(int))
    odds = by_hand(read_model(model, list(X), 1), target_of(2, positive))
    assert 1 / (1 + np.exp(-odds)) == pytest.approx(model.predict_proba(X)[:, positive])


def test_a_users_own_pipeline_is_followed_through_its_steps():
    front = make_column_transformer(
        (OneHotEncoder(drop="first"), ["a", "a_b"]), (StandardScaler(), ["dose"]), remainder="passthrough"
    )
    steps = make_pipeline(front, StandardScaler(), SelectKBest(f_regression, k=2), Ridge())
    model = GridSearchCV(steps, {"ridge__alpha": [1, 2]}, cv=2).fit(X, Y)
    reading = read_model(model, list(X), 1)
    assert reading.used == {"dose", "a_b"} and by_hand(reading, AMOUNT) == pytest.approx(model.predict(X))


def test_no_coefficient_is_given_a_meaning_that_it_lacks():
    numbers = X[["dose", "noise"]]
    assert read_model(make_pipeline(PCA(2), Ridge()).fit(numbers, Y), list(numbers), 1) is None
    assert read_model(KNeighborsRegressor().fit(numbers, Y), list(numbers), 1) is None
    bent = make_pipeline(QuantileTransformer(n_quantiles=9), Ridge()).fit(numbers, Y)
    [dose] = coefficients_of(read_model(bent, list(numbers), 1), AMOUNT)["dose"]
    assert (dose.fitted, dose.per_unit) == (bent[-1].coef_[0], None)


def test_importance_is_scikit_learns():
    model = with_preprocessing(Ridge()).fit(X, Y)
    expected = permutation_importance(model, X, Y, n_repeats=20, random_state=0).importances_mean
    found = drops([fold_of(model, X, Y.to_numpy())], [[name] for name in X], 0, most=20)
    assert found[0] == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize(
    "model",
    [
        Lasso(0.3),
        RandomForestRegressor(5, max_depth=3, random_state=0),
        make_pipeline(SelectKBest(f_regression, k=4), KNeighborsRegressor()),
        make_pipeline(PCA(20, random_state=0), Ridge()),
    ],
    ids=["lasso", "forest", "selection", "components"],
)
def test_the_telling_features_of_a_wide_table_come_first(model):
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.standard_normal((160, 1000))).add_prefix("g")
    wide[["g17", "g803"]] *= 4
    y = (wide.g17 + wide.g803).to_numpy()
    reading = read_model(model.fit(wide[:120], y[:120]), list(wide), 1)
    folds = [fold_of(model, wide[120:], y[120:])]
    found = ranked_features(list(wide), AMOUNT, reading, [reading] if reading else [], folds, 0)
    assert len(found) == 1000 and {each.name for each in found[:2]} == {"g17", "g803"}
    assert found[0].importance > 0.3
    assert (found[0].selected, found[-1].selected) == ((1, 0) if reading else (None, None))


def test_smaller_folds_keep_whole_units_the_classes_and_the_test_rows():
    y, unit = np.arange(400) // 2 % 4 == 0, np.arange(400) // 2
    folding = make_folds(Design.of(y, target_of(2), unit=unit), 5, 0)
    for (train, test), (whole, same) in zip(
        smaller_folding(folding, 0.5, 0).folds, folding.folds, strict=True
    ):
        assert set(train) < set(whole) and len(train) == 160 and np.array_equal(test, same)
        assert set(np.bincount(unit[train])) == {0, 2} and y[train].mean() == 0.25
    assert smaller_folding(folding, 0.05, 0) is None


def test_in_time_smaller_folds_keep_the_latest_rows():
    folding = make_folds(Design.of(Y.to_numpy(), AMOUNT, unit=np.arange(400) // 10, forward=True), 3, 0)
    for (train, _), (whole, _) in zip(smaller_folding(folding, 0.5, 0).folds, folding.folds, strict=True):
        assert train.tolist() == whole[len(whole) // 2 :].tolist()
