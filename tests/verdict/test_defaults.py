"""Defaults that decide, honest baselines, and opening the holdout anyway."""

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegressionCV, RidgeCV
from sklearn.metrics import f1_score, log_loss, r2_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies import signal_table, small_plan

from benchmarks import hard_worlds as hard
from benchmarks.chain import Lean, interval_alone
from unfooled import rehearse
from unfooled.claims.prediction.designs import out_of_reach
from unfooled.claims.prediction.export import fitted_model
from unfooled.claims.prediction.stress import stress_tests
from unfooled.errors import UserError

QUICK = {"replicates": {"seeds": [11]}, "shuffles": {"count": 39}}


def sides(table, plan):
    rehearsal = Lean.of(table, plan | QUICK)
    audit = rehearsal.run(open_anyway=True)
    work = rehearsal.claims[0].work
    return audit, work.exploration, work.exploration.frame, work._sealed


def status(audit, check_id):
    return [check.status for check in audit.checks if check.id == check_id]


@pytest.mark.parametrize(("width", "r2"), [(60, 0.3), (5, 0.95)])
def test_linear_tunes_as_well_as_ridge_cv(width, r2):
    study = hard.ordinary_r2(np.random.default_rng(0), r2, rows=300, width=width)
    audit, _, explored, sealed = sides(study.table, study.plan | {"candidates": {"linear": "linear"}})
    oracle = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-1, 4, 30))).fit(
        explored.drop(columns="y"), explored.y
    )
    assert audit.confirmation.score > r2_score(sealed.y, oracle.predict(sealed.drop(columns="y"))) - 0.03


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("source", ["tumours", "noisy"])
def test_linear_tunes_as_well_as_logistic_regression_cv(source):
    table = hard.ordinary_auc(np.random.default_rng(0), 0.8, rows=300, width=60).table
    table = hard.frame(*load_breast_cancer(return_X_y=True)) if source == "tumours" else table
    _, exploration, explored, sealed = sides(table, hard.classes() | {"candidates": {"linear": "linear"}})
    oracle = make_pipeline(StandardScaler(), LogisticRegressionCV(scoring="neg_log_loss", max_iter=2000))
    models = [fitted_model(exploration, "linear"), oracle.fit(explored.drop(columns="y"), explored.y)]
    ours, theirs = (log_loss(sealed.y, model.predict_proba(sealed.drop(columns="y"))) for model in models)
    assert ours < theirs + 0.03


def test_a_flexible_model_goes_forward_only_when_it_clearly_leads():
    X = np.random.default_rng(0).standard_normal((300, 2))
    assert sides(hard.frame(X, X[:, 0] * X[:, 1] > 0), hard.classes())[0].verdict.candidate == "knn"
    # Under another name, a model that differs by a hair is not preferred, whichever way the hair falls.
    for alpha in (0.5, 2):
        near = {
            "ridge": "ridge",
            "other": {"model": "sklearn.linear_model.Ridge", "params": {"alpha": alpha}},
        }
        table = hard.frame(X, X[:, 0] + np.random.default_rng(1).standard_normal(300))
        assert sides(table, hard.amounts() | {"candidates": near})[0].verdict.candidate == "ridge"


def test_the_baseline_calls_a_rare_class_at_its_best_threshold():
    study = interval_alone(hard.rare_with_age(np.random.default_rng(0)))
    audit, _, explored, sealed = sides(study.table, study.plan | {"candidates": {"ridge": "ridge"}})
    cut = max(
        explored.age.quantile(np.linspace(0, 1, 41)), key=lambda age: f1_score(explored.y, explored.age > age)
    )
    assert audit.confirmation.baseline_score == pytest.approx(f1_score(sealed.y, sealed.age > cut), abs=0.02)


def test_a_rare_class_is_sealed_at_the_same_share_as_the_others():
    table = signal_table(3000).assign(y=lambda t: 1 * (t.x0 + t.x3 > 2.8))
    _, _, explored, sealed = sides(table, small_plan())
    assert len(sealed) == 1500 and abs(sealed.y.sum() - explored.y.sum()) <= 1


def test_mildly_alike_neighbours_give_many_blocks_and_say_so():
    rng = np.random.default_rng(0)
    slow, other = rng.standard_normal((2, 200)).repeat(20, axis=1)
    X = np.column_stack([slow, other, 0 * slow]) + rng.standard_normal((4000, 3))
    audit, exploration, *_ = sides(
        hard.frame(X, 0.6 * slow + X[:, 2] + rng.normal(0, 0.5, 4000) > 1.5), small_plan()
    )
    assert out_of_reach(exploration) == []
    assert (audit.verdict.outcome, audit.data.unit, status(audit, "holdout_size")) == (
        "accept",
        "block of rows",
        ["warn"],
    )
    assert audit.confirmation.units > 24


def test_low_power_only_warns_unless_the_plan_sets_a_minimum():
    table, decision = signal_table(), {"minimum_gain": 0.42}
    assert status(rehearse(table, small_plan(decision=decision)), "power") == ["warn"]
    audit = rehearse(table, small_plan(decision=decision | {"minimum_power": 0.5}))
    assert (status(audit, "power"), audit.confirmation) == (["fail"], None)


def test_open_lets_the_next_confirm_score_what_exploration_would_not(tmp_path):
    study = Quick(tmp_path, signal_table(), small_plan(decision={"minimum_gain": 0.6}))
    step = study.run()["verdict"]["next_step"]
    with pytest.raises(UserError, match="was not opened"):
        study.run("confirm")
    study.follow(step, "open")
    assert study.run()["verdict"]["outcome"] == "abstain" and not study.entries("opening")
    audit = study.run("confirm")
    assert (audit["verdict"]["outcome"], audit["confirmation"]["opened_anyway"]) == ("reject", "TEXT")
    assert "opened already" in study.unfooled("record", "open", "--reason", "Again.", ok=False)


def test_open_never_lifts_a_block():
    audit = rehearse(signal_table().assign(copy=lambda t: t.y), small_plan(), open_anyway=True)
    assert (audit.verdict.outcome, audit.confirmation) == ("blocked", None)


def test_a_holdout_too_small_for_an_interval_is_scored_but_never_accepted():
    table = signal_table().assign(part=np.arange(160) < 5)
    found = rehearse(
        table, small_plan(holdout={"column": "part", "values": ["True"]}), open_anyway=True
    ).confirmation
    assert (found.outcome, found.rows, found.lower) == ("abstain", 5, None)


def test_subjects_that_nobody_recorded_draw_a_warning_and_an_honest_table_none():
    rng, subject = np.random.default_rng(0), np.random.default_rng(1).permutation(600) // 12
    X = rng.standard_normal((50, 12))[subject] + 0.8 * rng.standard_normal((600, 12))
    rehearsal = Lean.of(hard.frame(X, subject % 2), hard.classes())
    exploration = rehearsal.claims[0].work.exploration
    found = stress_tests(exploration, "knn", fast=True)[0]
    assert (found.id, found.status) == ("stress_neighbours", "warn"), found.summary
    honest = rehearse(signal_table(300), small_plan())
    assert status(honest, "stress_neighbours") + status(honest, "stress_clusters") == ["pass", "pass"]
    assert status(honest, "single_feature") == ["pass"]


def test_one_feature_that_does_as_well_is_named():
    noise = pd.DataFrame(np.random.default_rng(1).standard_normal((200, 20))).add_prefix("n")
    table = (
        signal_table(200).drop(columns="x1").join(noise).assign(y=lambda t: 1 * (t.x0 + t.pop("x2") / 2 > 0))
    )
    audit = rehearse(table.drop(columns="x2", errors="ignore"), small_plan())
    [found] = [check for check in audit.checks if check.id == "single_feature"]
    assert found.status == "warn" and "`x0`" in found.summary


def test_a_batch_that_is_declared_as_a_confound_is_no_undeclared_site():
    study = hard.batches(np.random.default_rng(0), rows=300)
    assert status(sides(study.table, study.plan)[0], "undeclared_site") == ["pass"]
    assert status(rehearse(study.table, hard.classes()), "undeclared_site") == ["fail"]
