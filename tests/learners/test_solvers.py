"""Each block solver against scikit-learn's own fits."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from learners.cases import assert_matches, case, cases, examples, scaled
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest, SelectPercentile, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from unfooled.learners import routes
from unfooled.learners.catalog import builtin
from unfooled.learners.solvers import kernel

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning:sklearn")

WEIGHTS = st.sampled_from([None, "balanced", {"bee": 3}])
STRENGTHS = st.sampled_from([0.01, 1.0, 30.0])
LINEAR = [RidgeClassifier(), LinearDiscriminantAnalysis(), LogisticRegression()]
SOLVED = [*LINEAR, KNeighborsClassifier(), SVC(), make_pipeline(SelectKBest(k=3), LogisticRegression())]


def converged(**settings):
    return LogisticRegression(solver="newton-cg", tol=1e-10, max_iter=1000, **settings)


@examples(25)
@given(cases(), STRENGTHS, WEIGHTS)
def test_ridge_classifier(table, alpha, weights):
    assert_matches(scaled(RidgeClassifier(alpha, class_weight=weights)), table, "ridge block solver")


@examples(15)
@given(cases(classes=[0]), STRENGTHS)
def test_ridge_on_unscaled_columns(table, alpha):
    table.X[:, 1] *= 1e3
    assert_matches(make_pipeline(SimpleImputer(), Ridge(alpha)), table, "ridge block solver")


@examples(15)
@given(cases(classes=[0]))
def test_least_squares(table):
    assert_matches(scaled(LinearRegression()), table, "least-squares block solver")


@examples(40)
@given(cases(columns=[4, 12, 28, 29, 30, 90]))
def test_lda(table):
    assert_matches(scaled(LinearDiscriminantAnalysis()), table, "LDA block solver", 1e-5)


def test_lda_with_a_level_that_training_never_saw():
    table = case()
    levels = np.r_[np.arange(30) % 3, np.arange(30) % 4]
    table.X = np.column_stack([table.X, np.eye(4)[levels]])
    assert_matches(LinearDiscriminantAnalysis(), table, "LDA block solver")


@pytest.mark.parametrize("columns", [5, 90])
def test_lda_with_a_column_that_is_the_label(columns):
    table = case(columns=columns)
    table.X[:, 3] = table.labels[0]
    assert_matches(LinearDiscriminantAnalysis(), table, "LDA block solver")


@examples(30)
@given(cases(), STRENGTHS, WEIGHTS)
def test_logistic(table, C, weights):
    assert_matches(scaled(converged(C=C, class_weight=weights)), table, "logistic block solver", 1e-3)


@examples(20)
@given(cases(columns=[90, 700]), STRENGTHS, WEIGHTS)
def test_logistic_stops_where_the_estimator_does_on_a_wide_table(table, C, weights):
    assert_matches(
        scaled(LogisticRegression(C=C, class_weight=weights)), table, "logistic block solver", 1e-6
    )


@examples(20)
@given(
    cases(classes=[0, 2, 3]), st.integers(1, 8), st.sampled_from(["uniform", "distance"]), st.integers(1, 2)
)
def test_neighbours(table, count, weights, p):
    kind = KNeighborsRegressor if table.classes is None else KNeighborsClassifier
    tolerance = 0 if weights == "uniform" and table.classes is not None else 1e-9
    assert_matches(
        scaled(kind(count, weights=weights, p=p)), table, "nearest-neighbour block solver", tolerance
    )


@examples(25)
@given(
    cases(),
    st.sampled_from(
        [SelectKBest(k=1), SelectKBest(k=3), SelectKBest(k="all"), SelectPercentile(percentile=40)]
    ),
    st.sampled_from([("ridge", RidgeClassifier()), ("logistic", converged()), ("LDA", LINEAR[1])]),
    st.booleans(),
)
def test_selection(table, selector, named, scale_first):
    name, model = named
    steps = [StandardScaler(), selector][:: 1 if scale_first else -1]
    pipeline = make_pipeline(SimpleImputer(), *steps, model)
    assert_matches(
        pipeline, table, f"selection and {name} block solver", 1e-3 if name == "logistic" else 1e-5
    )


@examples(10)
@given(cases(classes=[0]))
def test_selection_for_regression(table):
    assert_matches(scaled(SelectKBest(f_regression, k=3), Ridge()), table, "selection and ridge block solver")


def test_selection_among_tied_scores():
    table = case(columns=40, vectors=8)
    table.X = (table.X.mean(axis=0) < table.X).astype(float)
    assert_matches(
        make_pipeline(SelectKBest(k=5), RidgeClassifier()), table, "selection and ridge block solver"
    )


@examples(15)
@given(
    cases(classes=[2, 3]),
    st.sampled_from(["rbf", "linear", "poly"]),
    st.sampled_from(["scale", "auto", 0.05]),
    WEIGHTS,
)
def test_svc(table, kernel, gamma, weights):
    assert_matches(
        scaled(SVC(kernel=kernel, gamma=gamma, class_weight=weights)), table, "shared kernel", 1e-2
    )


@pytest.mark.parametrize(
    "model",
    [SVR(C=10), SVR(kernel="linear", epsilon=0), builtin("svm", False).set_params(regressor__tol=1e-5)],
)
def test_svr(model):
    assert_matches(scaled(model), case(classes=0), "shared kernel", 1e-4)


@pytest.mark.parametrize("C", [1e-3, 300])
def test_svc_with_every_weight_at_its_bound_or_with_a_long_way_to_go(C):
    assert_matches(scaled(SVC(C=C, kernel="linear")), case(rows=200), "shared kernel", 1e-2)


def test_a_vote_between_two_tied_classes_is_no_mismatch():
    table = case(columns=4, classes=3, vectors=2, quirks=["constant", "ties"])
    assert table.engine(scaled(SVC(kernel="linear"))).verify(table.labels) is None


def test_an_svm_that_does_not_converge_is_really_fitted(monkeypatch):
    monkeypatch.setattr(kernel, "ROUNDS", 0)
    assert_matches(scaled(SVC()), case(classes=3), "shared kernel", 0)


def test_nested_pipelines_and_pca():
    pipeline = make_pipeline(scaled(), "passthrough", make_pipeline(PCA(3), RidgeClassifier()))
    assert_matches(pipeline, case(quirks=["missing"]), "ridge block solver")


@pytest.mark.parametrize("shape", [(2, 6), (3, 6), (2, 90), (3, 90)])
@pytest.mark.parametrize("model", SOLVED)
def test_ordinary_labels_are_solved_whatever_shares_their_block(model, shape, monkeypatch):
    monkeypatch.delattr(routes, "refit")
    table = case(classes=shape[0], columns=shape[1], vectors=6)
    engine = table.engine(scaled(model))
    whole = engine.predict(table.labels)
    for index in (0, 4):
        alone = engine.predict(table.labels[index : index + 1])
        np.testing.assert_allclose(alone.scores, whole.vector(index).scores, rtol=0, atol=1e-9)
        np.testing.assert_array_equal(alone.predictions, whole.vector(index).predictions)


@pytest.mark.parametrize("model", SOLVED)
def test_identical_test_rows_tie(model):
    table = case(rows=86, columns=23, vectors=5)
    table.X[:43] = table.X[np.arange(43) % 4]
    scores = table.engine(model).predict(table.labels).scores[:, :43]
    np.testing.assert_array_equal(scores, scores[:, np.arange(43) % 4])
