"""Tuning, by the engine's own grids and by a user's `GridSearchCV`."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learners.cases import assert_matches, case, cases, examples, scaled
from sklearn.base import clone
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from unfooled.learners.engine import Tuning, outputs_of
from unfooled.learners.folds import Cache, FoldFeatures
from unfooled.learners.refits import Request
from unfooled.learners.routes import Route
from unfooled.learners.solvers.inner_folds import stratified_folds
from unfooled.learners.tuning import first_best

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning:sklearn")

ALPHAS = [0.1, 30.0, 1000.0]
RIDGE = "grid search over the ridge block solver"


@examples(30)
@given(cases(vectors=4), st.integers(2, 5))
def test_stratified_folds_are_scikit_learns(table, count):
    splitter = StratifiedKFold(count)
    ours = stratified_folds(splitter, table.labels, len(table.classes))
    for index, vector in enumerate(table.labels):
        for (train, test), theirs in zip(ours, splitter.split(vector, vector), strict=True):
            assert (train[index].tolist(), test[index].tolist()) == (theirs[0].tolist(), theirs[1].tolist())


@examples(12)
@given(
    cases(classes=[2, 3]),
    st.sampled_from([2, KFold(2), StratifiedKFold(2, shuffle=True, random_state=1)]),
    st.sampled_from([None, "balanced_accuracy", "f1_macro"]),
    st.sampled_from(["mean", "median"]),
)
def test_a_search_around_a_pipeline(table, cv, scoring, strategy):
    pipeline = make_pipeline(SimpleImputer(strategy=strategy), StandardScaler(), RidgeClassifier())
    assert_matches(
        GridSearchCV(pipeline, {"ridgeclassifier__alpha": ALPHAS}, cv=cv, scoring=scoring), table, RIDGE
    )


def test_rounding_breaks_ties_in_auc_as_it_does_in_scikit_learn():
    search = GridSearchCV(RidgeClassifier(), {"alpha": ALPHAS}, cv=3, scoring="roc_auc")
    assert_matches(scaled(search), case(columns=3, vectors=12), RIDGE)


@pytest.mark.parametrize("scoring", [None, "neg_log_loss"])
def test_a_search_over_logistic(scoring):
    model = LogisticRegression(solver="newton-cg", tol=1e-10)
    search = GridSearchCV(scaled(model), {"logisticregression__C": [0.01, 1]}, cv=2, scoring=scoring)
    assert_matches(
        search, case(classes=3, quirks=["missing"]), "grid search over the logistic block solver", 1e-3
    )


def test_a_search_inside_a_pipeline_on_wide_data():
    search = GridSearchCV(RidgeClassifier(), {"alpha": ALPHAS}, cv=3)
    assert_matches(scaled(search), case(columns=90, vectors=5), RIDGE)


def test_a_search_for_regression():
    assert_matches(GridSearchCV(scaled(Ridge()), {"ridge__alpha": ALPHAS}, cv=3), case(classes=0), RIDGE)


def test_a_search_over_selection():
    search = GridSearchCV(scaled(SelectKBest(), RidgeClassifier()), {"selectkbest__k": [1, 4]}, cv=2)
    assert_matches(search, case(), "grid search over the selection and ridge block solver")


def test_a_search_with_a_point_that_fails_is_really_run():
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [3, 500]}, cv=2)
    assert_matches(search, case(), "plain refits")


@pytest.mark.parametrize("settings", [{"cv": KFold(shuffle=True)}, {"scoring": lambda model, X, y: 0.0}])
def test_a_search_with_unknown_settings_is_really_run(settings):
    assert (
        case().engine(GridSearchCV(RidgeClassifier(), {"alpha": ALPHAS}, **settings)).path == "plain refits"
    )


def accuracy(labels, outputs, fold):
    return (labels[:, fold[1]] == outputs.predictions).mean(axis=1)


def tuned(grid):
    """Three folds, each tuned on the other two."""
    table = case(vectors=4)
    table.folds = list(KFold(3).split(table.X))
    inner = [
        [(np.setdiff1d(train, other), other) for _, other in table.folds if other is not test]
        for train, test in table.folds
    ]
    return table, Tuning(grid, inner, accuracy)


@pytest.mark.parametrize("fast", [True, False])
def test_tuning_chooses_as_a_grid_search_on_the_same_folds(fast):
    pipeline = scaled(RidgeClassifier())
    grid = {"ridgeclassifier__alpha": ALPHAS[:2], "standardscaler__with_std": [True, False]}
    table, tuning = tuned(grid)
    engine = table.engine(pipeline, tuning=tuning, fast=fast)
    assert engine.verify(table.labels[:1], 1) is None
    block = engine.predict(table.labels[:2])
    for index, vector in enumerate(table.labels[:2]):
        for number, (train, test) in enumerate(table.folds):
            cv = [tuple(np.searchsorted(train, rows) for rows in fold) for fold in tuning.inner[number]]
            search = GridSearchCV(pipeline, grid, cv=cv).fit(table.X[train], vector[train])
            expected = search.decision_function(table.X[test])
            np.testing.assert_allclose(block.scores[index, test, 0], expected, atol=1e-9)
    np.testing.assert_allclose(engine.fitted(vector, number).decision_function(table.X[test]), expected)


@pytest.mark.parametrize("fast", [True, False])
def test_tuning_never_reads_the_test_labels(fast):
    table, tuning = tuned({"n_neighbors": [1, 5, 9]})
    engine = table.engine(KNeighborsClassifier(), tuning=tuning, fast=fast)
    test = table.folds[0][1]
    flipped = table.labels.copy()
    flipped[:, test] ^= 1
    np.testing.assert_array_equal(
        engine.predict(flipped).scores[:, test], engine.predict(table.labels).scores[:, test]
    )


def test_the_first_best_mean_of_the_defined_scores_wins():
    nan = np.nan
    by_fold = [[[0.5, nan, 0.3], [0.4, nan, 0.1 + 0.2]], [[nan, nan, 0.3], [0.9, nan, 0.1 + 0.2]]]
    assert first_best(np.array(by_fold)).tolist() == [1, 0, 0]


@examples(25)
@given(
    cases(columns=[4, 12, 90], rows=[100], classes=[2, 3]),
    st.sampled_from([RidgeClassifier(20), LogisticRegression(solver="newton-cg", tol=1e-10)]),
    st.sampled_from([None, "balanced"]),
    st.sampled_from(["mean", "median"]),
    st.booleans(),
)
def test_inner_folds_that_move_with_the_labels_are_fitted_as_real_ones(
    table, model, weights, strategy, scales
):
    model = clone(model).set_params(class_weight=weights)
    pipeline = make_pipeline(SimpleImputer(strategy=strategy), StandardScaler() if scales else None, model)
    solve = Route(GridSearchCV(pipeline, {}, cv=2), classification=True).solver.solve
    features = FoldFeatures.of(table.X, (np.arange(100), np.arange(1)), Cache(2**20))
    inner = solve._inner_outputs(features, table.labels, Request(table.classes))
    for index, vector in enumerate(table.labels):
        for (_, [block]), (train, test) in zip(inner, StratifiedKFold(2).split(vector, vector), strict=True):
            real = outputs_of(
                pipeline.fit(table.X[train], table.classes[vector[train]]),
                table.X[test],
                classes=table.classes,
                probabilities=False,
            )
            tolerance = 1e-6 if isinstance(model, RidgeClassifier) else 1e-3
            np.testing.assert_allclose(block.scores[index], real.scores[0], rtol=tolerance, atol=tolerance)
