"""Whole audits of tables that the tests make."""

import json

import jsonschema
import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, candidate, explored_rows, findings
from sklearn import datasets
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from studies import ROOT, signal_table, small_plan

from unfooled.errors import UserError

SCHEMA = json.loads((ROOT / "workflow" / "schemas" / "audit.schema.json").read_text())


def audited(path, table, target=None, **sections):
    audit = Quick(path, table, small_plan(**sections)).run(target)
    jsonschema.validate(audit, SCHEMA)
    return audit


def outcome(audit):
    return audit["verdict"]["outcome"]


def out_of_fold(path, table, name):
    rows = pd.read_csv(path / "results" / "predictions.csv").query(
        "candidate == @name and stage == 'exploration'"
    )
    return table.iloc[rows.line - 2], rows


@pytest.mark.parametrize(("name", "metric"), [("diabetes", "r2"), ("wine", "balanced_accuracy")])
def test_regression_and_multiclass_are_accepted_on_defaults(tmp_path, name, metric):
    table = getattr(datasets, f"load_{name}")(as_frame=True).frame.rename(columns={"target": "y"})
    audit = audited(tmp_path, table, "confirm", candidates={})
    assert (outcome(audit), audit["metric"]) == ("accept", metric)


def test_noise_abstains_with_an_upper_limit_and_the_seal_intact(tmp_path):
    study = Quick(tmp_path, signal_table(effect=0), small_plan())
    with pytest.raises(UserError, match="was not opened"):
        study.run("confirm")
    audit = study.audit()
    assert (outcome(audit), audit["confirmation"], study.entries("opening")) == ("abstain", None, [])
    assert 0 < audit["selection"]["upper"] < 0.3


def test_scores_are_scikit_learns_on_the_same_folds_with_text_and_gaps(tmp_path):
    table = signal_table().assign(kind=np.tile(["a", "b", "c", "d"], 40))
    table.loc[::11, "x2"] = np.nan
    plan = {"svc": {"model": "sklearn.svm.SVC", "params": {"C": 3}, "features": ["x0", "x2", "kind"]}}
    audit = audited(tmp_path, table, candidates=plan, decision={"metric": "accuracy"})
    rows, saved = out_of_fold(tmp_path, table, "svc")
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["x0", "x2"]), (OneHotEncoder(), ["kind"])
    )
    expected = cross_val_predict(
        make_pipeline(columns, SVC(C=3)), rows, rows.y, cv=PredefinedSplit(saved.fold)
    )
    assert saved.prediction.tolist() == expected.tolist()
    found = candidate(audit, "svc")
    assert (
        found["replicates"][0]["score"]
        == pytest.approx(accuracy_score(rows.y, expected))
        == found["shuffles"]["observed"]
    )


def test_tuning_is_a_grid_search_over_the_other_folds(tmp_path):
    table = signal_table(60).assign(y=lambda t: t.x0 + 2 * np.sin(np.arange(60) ** 2))
    grid, metric = [1, 30, 100, 300], "neg_mean_squared_error"
    audited(
        tmp_path,
        table,
        candidates={"ridge": {"model": "ridge", "tune": {"alpha": grid}}},
        decision={"metric": metric},
    )
    rows, saved = out_of_fold(tmp_path, table, "ridge")
    X, fold = rows.drop(columns="y"), saved.fold.to_numpy()
    for number in range(1, 6):
        inner = PredefinedSplit(fold[fold != number])
        search = GridSearchCV(
            make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": grid}, cv=inner, scoring=metric
        )
        expected = search.fit(X[fold != number], rows.y[fold != number]).predict(X[fold == number])
        assert saved.prediction[fold == number].to_numpy() == pytest.approx(expected)


def test_the_confirmation_scores_the_exported_model_on_the_sealed_rows(tmp_path):
    table = signal_table().assign(y=lambda t: t.x0 + np.sin(np.arange(160) ** 2))
    audit = audited(
        tmp_path, table, "confirm", report={"importance": True, "metrics": ["neg_mean_absolute_error"]}
    )
    sealed = table[~table.x0.isin(explored_rows(Quick(tmp_path)))]
    model = pd.read_pickle(tmp_path / "results" / "model.pkl")
    assert audit["confirmation"]["score"] == pytest.approx(
        r2_score(sealed.y, model.predict(sealed.drop(columns="y")))
    )
    assert audit["diagnostics"]["importance"][0]["feature"] == "x0"
    assert -1 < candidate(audit, "ridge")["metrics"]["neg_mean_absolute_error"] < 0


@pytest.mark.parametrize("same_folder", [False, True])
def test_no_sealed_label_or_feature_touches_exploration(tmp_path, same_folder):
    table = signal_table().assign(
        part=np.tile(["train", "train", "train", "test"], 40), kind=np.tile([*"abcde"], 32)
    )
    changed, sealed = table.copy(), table.part == "test"
    changed.loc[sealed, "y"] ^= 1
    changed.loc[sealed, "kind"] = "other"
    changed.loc[sealed, ["x0", "x1", "x2", "x3"]] = np.random.default_rng(1).normal(50, 9, (40, 4))
    plan = {"holdout": {"column": "part", "values": ["test"]}, "candidates": {"ridge": "ridge", "knn": "knn"}}
    first = audited(tmp_path / "a", table, **plan)
    second = audited(tmp_path / ("a" if same_folder else "b"), changed, **plan)
    for key in ("verdict", "baseline", "candidates", "selection", "power", "diagnostics"):
        assert first[key] == second[key]
    assert findings(second, "holdout_drift", "warn")


def test_each_seed_reaches_a_random_model_and_the_regression_svm_takes_its_settings(tmp_path):
    table = signal_table(60).assign(y=lambda t: 1000 * (t.x0 + 0.4 * np.sin(np.arange(60) ** 2)))
    candidates = {
        "forest": {"model": "forest", "params": {"n_estimators": 2}},
        "svm": {"model": "svm", "tune": {"C": [1e-4, 10]}},
    }
    audit = audited(
        tmp_path,
        table,
        candidates=candidates,
        replicates={"seeds": [1, 2], "vary": "model"},
        shuffles={"count": 19},
    )
    assert len({each["score"] for each in candidate(audit, "forest")["replicates"]}) == 2
    assert candidate(audit, "svm")["score"] > 0.3  # with the smaller C it would be below 0


def test_a_large_table_is_screened_on_a_sample_and_scored_alike(tmp_path, monkeypatch):
    table = signal_table(400).assign(y=lambda t: t.y * (t.x2 > 0.5))
    whole = audited(tmp_path / "whole", table)
    monkeypatch.setattr("unfooled.checks.screening.LARGE", 120)
    sampled = audited(tmp_path / "sampled", table)
    assert candidate(sampled, "ridge")["replicates"] == candidate(whole, "ridge")["replicates"]
    assert candidate(sampled, "ridge")["sensitivity"] != candidate(whole, "ridge")["sensitivity"]
    assert findings(sampled, "positive_control", "pass")


def test_batch_size_changes_nothing(tmp_path):
    table = signal_table().assign(y=lambda t: t.x0 + np.sin(np.arange(160) ** 2))
    audits = [
        audited(tmp_path / str(size), table, shuffles={"count": 39, "batch": size}) for size in (7, 1000)
    ]
    assert audits[0]["candidates"] == audits[1]["candidates"]


@pytest.mark.parametrize(("vary", "distinct"), [("both", 3), ("split", 3), ("model", 1)])
def test_a_deterministic_model_on_fixed_folds_gets_no_invented_interval(tmp_path, vary, distinct):
    audit = audited(tmp_path, signal_table(), replicates={"seeds": [1, 2, 3], "vary": vary})
    found = candidate(audit, "ridge")
    assert (outcome(audit), len({each["score"] for each in found["replicates"]})) == ("nominate", distinct)
    assert (found["spread"]["lower"] is None) == (vary == "model")


def test_names_are_literal_and_the_positive_class_need_not_sort_last(tmp_path):
    table = signal_table(400).rename(columns={"x0": "a[0]", "x1": "1", "x2": "b.c", "y": "ill (y/n)"})
    table["ill (y/n)"] = table["ill (y/n)"].map({1: "=cancer", 0: "well"})
    name = "<b>$x$ 'ü'/..; rm"
    data = {"target": "ill (y/n)", "positive": "=Cancer", "exclude": ["b.c"]}
    audit = audited(
        tmp_path,
        table,
        "confirm",
        data=data,
        candidates={name: {"model": "lda", "features": ["a[0]", 1]}},
        decision={"metric": "f1"},
    )
    assert (outcome(audit), audit["verdict"]["candidate"], audit["data"]["positive"]) == (
        "accept",
        name,
        "=cancer",
    )
    share = audit["data"]["classes"]["=cancer"] / audit["data"]["exploration_rows"]
    assert audit["baseline"]["score"] == pytest.approx(2 * share / (1 + share))
    assert set(pd.read_csv(tmp_path / "results" / "predictions.csv").truth) == {"'=cancer", "well"}


def test_identical_candidates_are_flagged_with_their_settings(tmp_path):
    audit = audited(
        tmp_path, signal_table(), candidates={"a": "knn", "b": {"model": "knn", "params": {"leaf_size": 5}}}
    )
    assert [check["subject"] for check in findings(audit, "identical_predictions", "warn")] == ["b"]
    assert candidate(audit, "b")["settings"]["params"]["leaf_size"] == 5


def test_oversampled_rows_stay_on_one_side_of_every_split(tmp_path):
    table = signal_table(effect=0)
    table = pd.concat([table, *[table[table.y == 1][:40]] * 3]).sample(frac=1, random_state=0)
    audit = audited(tmp_path, table, candidates={"knn": {"model": "knn", "params": {"n_neighbors": 1}}})
    rows, saved = out_of_fold(tmp_path, table, "knn")
    assert (outcome(audit), len(rows)) == ("abstain", table.x0.isin(rows.x0).sum())
    assert saved.fold.groupby(rows.x0.to_numpy()).nunique().max() == 1


@pytest.mark.parametrize(
    ("positives", "expected", "status"), [(1, "blocked", "fail"), (3, "abstain", "warn")]
)
def test_a_rare_class_is_named_before_any_fit(tmp_path, positives, expected, status):
    audit = audited(tmp_path, signal_table(40).assign(y=["rare"] * positives + ["common"] * (40 - positives)))
    assert outcome(audit) == expected
    assert "`rare`" in findings(audit, "class_size", status)[0]["summary"]


def test_a_tiny_table_abstains_rather_than_blames_a_built_in_model(tmp_path):
    audit = audited(tmp_path, signal_table(9).assign(y=np.arange(9) % 2), candidates={"knn": "knn"})
    assert (outcome(audit), len(findings(audit, "positive_control", "warn"))) == ("abstain", 1)


def test_rows_without_a_label_are_counted(tmp_path):
    audit = audited(tmp_path, signal_table().assign(y=lambda t: t.y.where(t.index >= 20)), "confirm")
    assert [audit["data"][key] for key in ("rows", "unlabelled_rows", "holdout_rows")] == [140, 20, 70]


def test_a_broken_safeguard_discards_and_the_next_candidate_goes_on(tmp_path):
    candidates = {
        "plain": "logistic",
        "eager": {"model": "logistic", "params": {"class_weight": {0: 1, 1: 30}}},
    }
    guards = [
        {"metric": "recall", "at_least": 0.95, "by": "sex"},
        {"metric": "predict_seconds", "at_most": 60},
    ]
    table = signal_table(300, effect=1).assign(sex=np.tile(["f", "m"], 150))
    audit = audited(
        tmp_path,
        table,
        candidates=candidates,
        decision={"safeguards": guards, "prior_odds": 0.25, "expected_gain": 0.3},
    )
    assert [each["outcome"] for each in audit["candidates"]] == ["discarded", "nominated"]
    assert "sex = f" in candidate(audit, "plain")["reason"]
    power = audit["power"]
    assert power["ppv"] == pytest.approx(power["design"] / (power["design"] + 0.2))


def test_a_named_candidate_goes_forward_under_the_users_own_metric(tmp_path):
    (tmp_path / "m.py").write_text("def hits(y_true, y_pred):\n    return (y_true == y_pred).mean()\n")
    candidates = {"weak": {"model": "lda", "features": ["x0"]}, "strong": "lda"}
    audit = audited(
        tmp_path,
        signal_table(300),
        "confirm",
        candidates=candidates,
        decision={"metric": "m.py:hits", "select": "weak"},
        report={"metrics": ["accuracy"]},
    )
    assert [each["outcome"] for each in audit["candidates"]] == ["nominated", "retained"]
    assert candidate(audit, "weak")["score"] == pytest.approx(candidate(audit, "weak")["metrics"]["accuracy"])


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        (
            {"data": {"target": "Y"}},
            "`data.target` names `Y`, which is not a column of table.csv. Did you mean `y`",
        ),
        ({"data": {"path": "tabel.csv"}}, "Did you mean `table.csv`"),
        ({"data": {"exclude": ["x"]}}, "`data.exclude` names `x`"),
        ({"data": {"id": "y", "target": "x0"}}, "line 3: `y` repeats|line 4: `y` repeats"),
        ({"data": {"positive": "ill"}}, "the classes are `0` and `1`"),
        ({"candidates": {"a": {"model": "knn", "features": ["x9"]}}}, "`candidates.a.features` names `x9`"),
        ({"candidates": {"a": "logistik"}}, "Did you mean `logistic`"),
        ({"candidates": {"a": {"model": "knn", "params": {"neighbors": 3}}}}, "Did you mean `n_neighbors`"),
        ({"acknowledge": {"shuffle_leak": {"a": "trust me"}}}, "no scan of the table"),
    ],
)
def test_a_name_that_is_not_there_gets_a_remedy(tmp_path, sections, message):
    with pytest.raises(UserError, match=message):
        audited(tmp_path, signal_table(), **sections)
