import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_diabetes, make_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.metrics import r2_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from unfooled import shuffle_test
from unfooled.errors import UserError

X, Y = make_classification(100, 6, random_state=0, flip_y=0)


class Subclass(RidgeClassifier):
    pass


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc"])
def test_the_score_is_cross_val_scores_on_a_given_splitter(metric):
    result = shuffle_test(
        LogisticRegression(), X, np.array(["b", "a"])[Y], metric=metric, folds=StratifiedKFold(5)
    )
    assert result.score == pytest.approx(cross_val_score(LogisticRegression(), X, Y, scoring=metric).mean())
    assert (result.p_value, result.leak, len(result.null_scores)) == (0.005, False, 199)


def test_a_regression_defaults_to_pooled_r2():
    features, target = load_diabetes(return_X_y=True)
    result = shuffle_test(Ridge(), features, target, shuffles=19)
    assert result.score == pytest.approx(
        r2_score(target, cross_val_predict(Ridge(), features, target, cv=result.folds))
    )


def test_the_block_solver_plain_refits_and_workers_give_one_answer(monkeypatch):
    fast, plain = (shuffle_test(model(), X, Y, shuffles=30) for model in (RidgeClassifier, Subclass))
    monkeypatch.setattr("unfooled.api.shuffle.WORTH_WORKERS", -1)
    monkeypatch.setattr("unfooled.api.shuffle.WARM_UP", -1)
    parallel = shuffle_test(RidgeClassifier(), X, Y, shuffles=30, n_jobs=2)
    assert ("solver" in fast.path, plain.path) == (True, "plain refits")
    assert fast.null_scores.tolist() == plain.null_scores.tolist() == parallel.null_scores.tolist()


@pytest.mark.parametrize("design", ["rows", "imbalanced", "groups", "varying groups", "sites"])
@pytest.mark.slow
def test_the_p_value_holds_its_error_rate(design):
    p_values = []
    for seed in range(200):
        rng, unit = (
            np.random.default_rng(seed),
            np.arange(96) // (24 if design == "sites" else 1 + 3 * ("groups" in design)),
        )
        features = rng.standard_normal((96, 5))[unit] + 0.5 * rng.standard_normal((96, 5))
        latent = rng.standard_normal(96)[unit] + rng.standard_normal(96) * (
            design in ("sites", "varying groups")
        )
        y = latent > np.quantile(latent, 0.85 if design == "imbalanced" else 0.5)
        structure = {"site" if design == "sites" else "groups": unit}
        p_values.append(
            shuffle_test(
                KNeighborsClassifier(), features, y, metric="roc_auc", shuffles=39, seed=seed, **structure
            ).p_value
        )
    assert (
        stats.binomtest(int(np.sum(np.array(p_values) <= 0.05)), 200, 0.05, alternative="greater").pvalue
        > 0.01
    )
    assert np.mean(p_values) == pytest.approx(0.51, abs=0.07)


def test_tuning_never_splits_a_group():
    group, seen = np.arange(100) // 4, []

    class Spy(RidgeClassifier):
        def fit(self, X, y):
            self.groups_ = set(group[X.index])
            return super().fit(X, y)

        def predict(self, X):
            seen.append(self.groups_ & set(group[X.index]))
            return super().predict(X)

    shuffle_test(Spy(), pd.DataFrame(X), Y, groups=group, tune={"alpha": [1, 9]}, shuffles=2, folds=3)
    assert len(seen) > 45
    assert not any(seen)


def test_a_rare_class_gets_fewer_folds_a_message_and_no_nan():
    with pytest.warns(UserWarning, match="Using 3 folds, not 5: class `1` has only 3"):
        result = shuffle_test(LogisticRegression(), X[:40], 1 * (np.arange(40) < 3), metric="roc_auc")
    assert np.isfinite([result.score, *result.null_scores]).all()


def test_a_constant_model_is_at_chance_with_p_one_and_no_alarm():
    for model in (DummyClassifier(), type("Own", (DummyClassifier,), {})()):
        result = shuffle_test(model, X[:36], np.arange(36) % 3, folds=3, shuffles=30)
        assert (result.score, result.p_value, result.leak) == (pytest.approx(1 / 3), 1, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": Y[:-1]}, "`y` has shape"),
        ({"y": np.where(np.arange(100) == 7, np.nan, Y)}, "missing at position 7"),
        ({"y": np.arange(100) == 0}, "class `True` has only 1"),
        ({"groups": np.zeros(100)}, "only 1 independent unit"),
        ({"kind": "pipeline"}, "the choices are"),
        ({"shuffles": 10**7}, "from 2 to 1,000,000"),
    ],
)
def test_bad_arguments_are_refused_before_any_fit(arguments, message):
    with pytest.raises(UserError, match=message):
        shuffle_test(**{"analysis": RidgeClassifier(), "X": X, "y": Y} | arguments)
