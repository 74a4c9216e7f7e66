"""What is shared, what is really run, and what happens when a fast path is wrong."""

import numpy as np
import pandas as pd
import pytest
from learners.cases import NAMES, assert_matches, case, scaled
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.svm import SVC

from unfooled.errors import AnalysisError
from unfooled.learners import engine as engine_module
from unfooled.learners.engine import outputs_of
from unfooled.learners.solvers import ridge


class Backwards(RidgeClassifier):
    def decision_function(self, X):
        return -super().decision_function(X)


class OwnScaler(StandardScaler):
    pass


class OwnPipeline(Pipeline):
    pass


class Answers:
    """No scikit-learn base class, and it scribbles on whatever it is given."""

    def __init__(self, answer):
        self.answer = answer

    def fit(self, X, y):
        assert np.all(X != 0) and len(set(y)) == 2
        X[:], y[:] = 0, y[0]

    def predict(self, X):
        assert np.all(X != 0)
        X[:] = 0
        return self.answer(len(X))


@pytest.mark.parametrize(
    ("estimator", "path", "stock"),
    [
        (Backwards(), "plain refits", False),
        (scaled(Backwards()), "shared preprocessing", False),
        (make_pipeline(OwnScaler(), RidgeClassifier()), "plain refits", False),
        (OwnPipeline([("model", RidgeClassifier())]), "plain refits", False),
        (make_pipeline(FunctionTransformer(lambda X: X**2), RidgeClassifier()), "plain refits", False),
        (make_pipeline(FunctionTransformer(np.tanh), RidgeClassifier()), "ridge block solver", True),
        (KNeighborsClassifier(weights=lambda distances: distances), "plain refits", False),
        (RidgeClassifier(fit_intercept=False), "plain refits", True),
        (RidgeClassifier(solver="lsqr"), "plain refits", True),
        (LogisticRegression(fit_intercept=False), "plain refits", True),
        (LogisticRegression(tol=0.1), "plain refits", True),
        (LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.5), "plain refits", True),
        (scaled(GaussianNB()), "shared preprocessing", True),
    ],
)
def test_only_understood_estimators_are_solved(estimator, path, stock):
    assert_matches(estimator, case(), path)
    assert case().engine(estimator).library_only is stock


@pytest.mark.parametrize(
    "estimator",
    [
        make_pipeline(TargetEncoder(), RidgeClassifier()),
        make_pipeline(make_column_transformer((TargetEncoder(), [0])), RidgeClassifier()),
        make_pipeline(make_column_transformer((StandardScaler(), [0]), remainder=SelectKBest(k=1)), SVC()),
        make_pipeline(SelectKBest(mutual_info_classif, k=2), RidgeClassifier()),
        make_pipeline(PCA(2, svd_solver="randomized"), RidgeClassifier()),
        RandomForestClassifier(2),
    ],
)
def test_steps_that_read_labels_or_draw_unseeded_are_really_run(estimator):
    table = case(vectors=1)
    engine = table.engine(estimator)
    assert engine.verify(table.labels) is None
    engine.predict(table.labels)
    assert engine.path == "plain refits"


def test_a_frozen_step_is_not_stock():
    table = case()
    assert not table.engine(
        make_pipeline(FrozenEstimator(PCA().fit(table.X)), RidgeClassifier())
    ).library_only


def test_sparse_features_are_shared_but_not_solved():
    table = case(quirks=["ties"])
    pipeline = make_pipeline(OneHotEncoder(handle_unknown="ignore"), RidgeClassifier())
    assert_matches(pipeline, table, "shared preprocessing")
    assert table.engine(pipeline).verify(table.labels) is None


def test_the_estimators_own_error_on_missing_values_is_raised():
    table = case(quirks=["missing"])
    with pytest.raises(ValueError, match="contains NaN"):
        table.engine(RidgeClassifier()).predict(table.labels)


@pytest.mark.parametrize(("room", "fits"), [(2**20, 2), (0, 4)])
def test_preprocessing_is_fitted_once_a_fold_while_there_is_room(room, fits, monkeypatch):
    calls, real = [], StandardScaler.fit
    monkeypatch.setattr(StandardScaler, "fit", lambda self, X: calls.append(1) or real(self, X))
    monkeypatch.setattr(engine_module, "KEPT_BYTES", room)
    table = case()
    engine = table.engine(scaled(GaussianNB()))
    np.testing.assert_array_equal(engine.predict(table.labels).scores, engine.predict(table.labels).scores)
    assert len(calls) == fits


def test_a_wrong_solver_is_caught_and_replaced(monkeypatch):
    real = ridge._targets
    monkeypatch.setattr(ridge, "_targets", lambda *arguments: 1.001 * real(*arguments))
    table = case()
    engine = table.engine(scaled(RidgeClassifier()))
    assert "The ridge block solver gave scores up to" in engine.verify(table.labels[:1], 1)
    assert engine.path == "plain refits"
    plain = table.engine(scaled(RidgeClassifier()), fast=False)
    np.testing.assert_array_equal(engine.predict(table.labels).scores, plain.predict(table.labels).scores)


def test_preprocessing_that_turns_out_to_read_labels_is_caught(monkeypatch):
    real = StandardScaler.fit
    monkeypatch.setattr(StandardScaler, "fit", lambda self, X, y=None: real(self, X + (y is not None)))
    table = case()
    assert "other features" in table.engine(scaled(GaussianNB())).verify(table.labels, 1)


def test_a_random_last_step_passes_verification():
    table = case()
    engine = table.engine(scaled(RandomForestClassifier(2)))
    assert (engine.verify(table.labels), engine.path) == (None, "shared preprocessing")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_logistic_fit_that_is_cut_short_is_not_replaced_by_a_converged_one():
    table = case(rows=200, columns=20)
    assert table.engine(scaled(LogisticRegression())).verify(table.labels) is None
    table.X *= np.logspace(-1, 3, 20)
    assert "away from a real fit" in table.engine(LogisticRegression(solver="lbfgs")).verify(table.labels)


def test_single_precision_features_pass_verification():
    table = case()
    table.X = table.X.astype(np.float32)
    assert table.engine(scaled(RidgeClassifier())).verify(table.labels) is None


@pytest.mark.parametrize("model", [LogisticRegression(), RidgeClassifier(), KNeighborsClassifier()])
def test_a_class_absent_from_training_keeps_its_column(model):
    table = case(classes=3)
    train, test = table.folds[0]
    table.labels[1, train] = 2 * (table.labels[1, train] > 0)
    block = table.engine(model, probabilities=True).predict(table.labels)
    real = model.fit(table.X[train], table.labels[1, train])
    np.testing.assert_array_equal(block.predictions[1, test], real.predict(table.X[test]))
    assert not block.scores[1, test, 1].any() and block.scores[0, test, 1].any()


def test_any_object_can_be_the_model_and_cannot_alter_later_fits():
    table = case()
    for estimator in (
        model := Answers(lambda rows: ["bee"] * rows),
        Pipeline([("s", StandardScaler()), ("m", model)]),
    ):
        block = table.engine(estimator).predict(table.labels)
        assert (block.predictions == 1).all() and (block.scores == 1).all()
    np.testing.assert_array_equal(table.X, case().X)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda rows: ["bee"] * (rows - 1), r"returned shape \(29,\) for 30 rows"),
        (lambda rows: np.full(rows, 0.5), "gave `0.5`, but the classes are `ant` and `bee`"),
    ],
)
def test_unusable_predictions_are_named(answer, message):
    table = case()
    with pytest.raises(AnalysisError, match=message):
        table.engine(Answers(answer)).predict(table.labels)


def test_scores_can_be_skipped(monkeypatch):
    table = case()
    expected = table.engine(GaussianNB()).predict(table.labels).predictions
    monkeypatch.setattr(GaussianNB, "predict_proba", lambda *_: pytest.fail("scores were worked out"))
    np.testing.assert_array_equal(
        table.engine(GaussianNB()).predict(table.labels, scores=False).predictions, expected
    )


def test_a_fitted_estimator_gives_the_folds_outputs():
    table = case(classes=3)
    table.X = pd.DataFrame(table.X, columns=list("abcde"), index=np.arange(60)[::-1])
    engine = table.engine(scaled(LinearDiscriminantAnalysis()), probabilities=True)
    test = table.folds[1][1]
    real = outputs_of(
        engine.fitted(table.labels[0], 1), table.X.iloc[test], classes=NAMES[:3], probabilities=True
    )
    np.testing.assert_allclose(engine.predict(table.labels[:1]).probabilities[:, test], real.probabilities)
