"""`shuffle_test` reads its arguments as a plan reads columns, and copes with any folds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold, KFold, LeaveOneGroupOut, LeaveOneOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from unfooled import shuffle_test
from unfooled.errors import UserError

X, Y = make_classification(60, 4, random_state=0, flip_y=0)
DAYS = pd.date_range("2021-11-20", periods=60)


def run(analysis="ridge", features=X, y=Y, **options):
    return shuffle_test(analysis, features, y, **{"shuffles": 19} | options)


def scores(result):
    return [result.score, *result.null_scores]


@pytest.mark.parametrize("factor", [1, 10, 100])
def test_the_score_is_that_of_the_estimator_at_its_own_settings(factor):
    features, y = make_classification(90, 80, random_state=1)
    result = run(LogisticRegression(), factor * features, y, metric="neg_log_loss", shuffles=2)
    chances = cross_val_predict(
        LogisticRegression(), factor * features, y, cv=result.folds, method="predict_proba"
    )
    assert result.score == pytest.approx(np.log(chances[np.arange(90), y]).mean(), rel=1e-9)
    assert result.path == ("logistic block solver" if factor == 1 else "plain refits")


def test_ordinary_scaled_data_keeps_the_solver():
    features, y = load_breast_cancer(return_X_y=True)
    assert run(LogisticRegression(), scale(features), y).path == "logistic block solver"


def test_a_model_that_reads_the_left_out_label_from_class_counts_does_not_pass():
    noise, y = np.random.default_rng(0).random((79, 100)), np.arange(79) >= 20
    result = run(
        SVC(kernel="linear", class_weight="balanced", C=1e-8), noise, y, folds=LeaveOneOut(), shuffles=5
    )
    assert (result.score, result.p_value, result.passed) == (1, 1, False)
    assert "folds=5" in str(result)
    assert run(SVC(kernel="linear", class_weight="balanced", C=1e-8), noise, y, folds=5).passed


@pytest.mark.parametrize("metric", ["accuracy", "roc_auc"])
@pytest.mark.parametrize("folds", ["one row", "two rows", "one group"])
def test_small_folds_get_a_real_null(folds, metric):
    order = np.argsort(Y)
    options = {
        "one row": {"folds": LeaveOneOut()},
        "two rows": {"folds": KFold(30)},
        "one group": {"folds": LeaveOneGroupOut(), "groups": np.arange(60) // 3},
    }[folds]
    result = run(RidgeClassifier(), X[order], Y[order], metric=metric, shuffles=99, **options)
    assert (result.p_value, result.passed) == (0.01, True)
    assert result.null_scores.std() > 0.03


def test_folds_that_are_subjects_give_no_finding_on_noise():
    subject, p_values = np.arange(48) // 4, []
    folds = list(LeaveOneGroupOut().split(subject, groups=subject))
    for seed in range(40):
        features = np.random.default_rng(seed).standard_normal((12, 2))[subject]
        p_values.append(run(RidgeClassifier(), features, subject % 2, folds=folds, seed=seed).p_value)
    assert np.mean(np.less_equal(p_values, 0.05)) <= 0.125


def test_an_honest_procedure_passes_with_leave_one_out():
    def predict(X, y, folds, seed):
        out = np.zeros(len(y))
        for train, test in folds:
            out[test] = X[test] @ np.linalg.lstsq(X[train], y[train] - y[train].mean())[0]
        return out

    assert run(predict, X[:30], X[:30, 0] + X[:30, 1], kind="procedure", folds=LeaveOneOut()).passed


def test_nothing_passes_without_a_p_value():
    with pytest.warns(UserWarning, match="no p-value"):
        result = run(RidgeClassifier(), X[:4], [0, 1, 0, 1], folds=2)
    assert not result.passed


@pytest.mark.parametrize(
    "time",
    [
        DAYS.strftime("%m/%d/%Y"),
        DAYS.strftime("%d %b %Y"),
        pd.Categorical(DAYS.strftime("%d.%m.%Y")),
        DAYS.date,
        DAYS.tz_localize("UTC"),
        DAYS - DAYS[0],
        np.arange(60).astype(str),
    ],
)
def test_time_is_read_in_any_spelling(time):
    assert [(train.max() + 1, test.min()) for train, test in run(time=time).folds] == [
        (start, start) for start in range(10, 60, 10)
    ]


@pytest.mark.parametrize(
    "y",
    [
        Y.astype(str),
        Y.astype(object),
        Y.astype(bool),
        pd.Categorical(Y),
        pd.array(Y, dtype="Int64"),
        pd.array(Y.astype(bool), dtype="boolean"),
        np.where(Y, np.where(np.arange(60) % 5, "yes", "Yes "), "no"),
        np.where(Y, "case", "control"),
    ],
)
def test_labels_are_read_in_any_spelling(y):
    result = run(GaussianNB(), y=y, metric="f1", folds=KFold(3))
    assert result.score == pytest.approx(f1_score(Y, cross_val_predict(GaussianNB(), X, Y, cv=KFold(3))))


def test_numbers_as_text_are_numbers():
    amounts = X[:, 0].round(3)
    assert scores(run(y=amounts.astype(str))) == scores(run(y=amounts))
    table = pd.DataFrame(X).assign(day=DAYS, flag=X[:, 0] > 0)
    assert scores(run(features=table.astype(str))) == pytest.approx(scores(run(features=table)))


def test_sites_and_groups_are_tidied():
    site, groups = np.where(np.arange(60) < 30, "Oslo", "Rome"), np.arange(60) // 2
    untidy = {"site": np.where(np.arange(60) % 4, site, np.char.upper(site)), "groups": groups.astype(object)}
    untidy["groups"][::2] = [f"{group} " for group in groups[::2]]
    assert scores(run(groups=pd.Series(zip(site, groups, strict=True)))) == scores(run(groups=groups))
    assert scores(run(**untidy)) == scores(run(site=site, groups=groups))


def test_code_gets_the_labels_as_they_were_spelt():
    seen = set()
    run(lambda X, y: seen.update(y) or 0.5, y=np.array(["01", "02"])[Y], kind="score", metric="f1")
    assert seen == {"01", "02"}


FRAME = pd.DataFrame(X, index=np.arange(60)[::-1])
MONTHS = [f"{1 + row % 12:02}/{1 + row // 12:02}/2021" for row in range(60)]
LONE = {"y": np.array(list("aaaaabbbbbbc"))[np.arange(60) // 5], "groups": np.arange(60) // 5}


@pytest.mark.parametrize(
    ("arguments", "message", "remedy"),
    [
        (
            {"y": np.array(["bad", "fine"])[Y], "metric": "recall"},
            "which class is positive",
            {"positive": "bad"},
        ),
        ({"positive": 2}, "the classes are `0` and `1`", {"positive": True}),
        ({"y": 2 * (np.arange(60) % 5)}, "classes or amounts", {"task": "regression"}),
        ({"time": MONTHS}, "day or the month", {"time": pd.to_datetime(MONTHS, dayfirst=True)}),
        ({"time": ["early"] * 60}, "must hold dates or numbers", {"time": DAYS}),
        ({"time": DAYS, "folds": KFold(6)}, "or a later one", {"folds": 5}),
        ({"groups": pd.array([None, *range(59)], dtype="Int64")}, "position 0", {"groups": range(60)}),
        ({"site": ["Oslo"] * 59 + [" "]}, "position 59", {"site": ["Oslo"] * 60}),
        ({"features": FRAME, "y": pd.Series(Y)}, "another order", {"y": pd.Series(Y).loc[FRAME.index]}),
        (LONE | {"folds": GroupKFold(3)}, "Class `c` is absent", {"y": LONE["y"] == "a"}),
    ],
)
def test_each_refusal_has_a_remedy(arguments, message, remedy):
    with pytest.raises(UserError, match=message):
        run(**arguments)
    assert run(**arguments | remedy).p_value


def error_rate(features, y):
    return np.mean((features[:, 0] > 0) != y)


def test_a_loss_of_ones_own_keeps_its_sign():
    own, stock = (run(GaussianNB(), metric=name) for name in ("sklearn.metrics:log_loss", "neg_log_loss"))
    np.testing.assert_allclose([own.score, *own.null_scores], -np.r_[stock.score, stock.null_scores])
    assert own.p_value == stock.p_value == 0.05


@pytest.mark.parametrize("metric", ["error_rate", "sklearn.metrics:zero_one_loss"])
def test_a_score_that_is_a_loss_is_good_when_low(metric):
    result = run(error_rate, y=(X[:, 0] > 0).astype(int), kind="score", metric=metric)
    assert (result.score, result.p_value) == (0, 0.05)
    assert (result.null_scores > 0).all()


def test_an_unknown_direction_is_asked_for():
    options = {"y": (X[:, 0] > 0).astype(int), "kind": "score", "metric": "regret"}
    with pytest.raises(UserError, match="Give `direction`"):
        run(error_rate, **options)
    assert [run(error_rate, **options, direction=each).p_value for each in ("lower", "higher")] == [0.05, 1]


@pytest.mark.parametrize("model", ["logistic", "boosting", SVC()], ids=str)
@pytest.mark.parametrize("metric", ["roc_auc", "jaccard_macro", "sklearn.metrics:f1_score"])
def test_classes_may_be_fractions(model, metric):
    whole = run(model, metric=metric)
    fractions = run(model, y=Y + 0.5, metric=metric, task="classification", positive=1.5)
    assert (fractions.score, fractions.p_value) == (whole.score, whole.p_value)
