"""`holdout: none`: a blind plain run, and one shuffle test."""

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, findings
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies import signal_table, small_plan

from unfooled import rehearse
from unfooled.api.rehearsal import Rehearsal
from unfooled.errors import UserError

SPY = """
import numpy as np
from sklearn.linear_model import Ridge

class Spy(Ridge):
    def fit(self, X, y):
        print("likeness", np.corrcoef(X.x0 + X.x1, y)[0, 1])
        return super().fit(X, y)

def build(seed):
    return Spy()
"""


def registered(**sections):
    return small_plan(holdout="none", **sections)


def test_the_plain_run_shows_no_score_and_confirm_is_the_one_look(tmp_path):
    study = Quick(tmp_path, signal_table(60), registered(candidates={"ridge": "ridge", "knn": "knn"}))
    audit = study.run()
    assert audit["verdict"]["outcome"] == "nominate"
    assert [(c["score"], c["shuffles"], c["replicates"]) for c in audit["candidates"]] == [
        (None, None, [])
    ] * 2
    assert {trial["score"] for trial in study.entries("trial")} == {None}
    assert study.predictions().empty and not study.entries("opening")
    found = study.run("confirm")["confirmation"]
    assert (found["outcome"], found["p_value"], found["rows"]) == ("accept", 1 / 40, 60)
    assert "only about whether the features carry any signal" in study.audit()["verdict"]["scope"]

    study.write_plan(registered(candidates={"lda": "lda"}))
    with pytest.raises(UserError, match="already opened"):
        study.run("confirm")
    study.write_plan(small_plan())
    with pytest.raises(UserError, match="already opened"):
        study.run("confirm")


def test_no_code_of_the_users_meets_a_real_label_before_the_look(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spy.py").write_text(SPY)
    table = signal_table(100).assign(
        y=lambda t: t.x0 + t.x1 + 0.5 * t.x2.sample(frac=1, random_state=0).values
    )
    rehearsal = Rehearsal.of(table, registered(candidates={"spy": "spy.py:build"}, shuffles={"count": 19}))
    rehearsal.result(rehearsal.select())
    blind = rehearsal.claims[0].work.exploration.frame
    assert sorted(blind.y) == pytest.approx(sorted(table.y))
    assert abs(np.corrcoef(blind.y, table.y)[0, 1]) < 0.35
    assert "likeness" in capsys.readouterr().out


def test_the_score_is_scikit_learns_on_the_same_folds():
    table = signal_table(80, effect=0.5)
    rehearsal = Rehearsal.of(table, registered())
    found, folds = rehearsal.run().confirmation, rehearsal.claims[0].work.exploration.split.folds
    model = make_pipeline(StandardScaler(), RidgeClassifier())
    scores = cross_val_score(
        model, table.drop(columns="y"), table.y, cv=PredefinedSplit(folds), scoring="roc_auc"
    )
    pairs = table.y.groupby(np.array(folds)).agg(lambda y: y.sum() * (1 - y).sum())
    assert found.score == pytest.approx(np.average(scores, weights=pairs))


def test_explored_rows_cannot_pass_as_blind_even_after_a_reseal(tmp_path):
    study = Quick(tmp_path, signal_table(60), small_plan())
    study.run()
    study.write_plan(registered())
    study.unfooled("record", "reseal", "--reason", "Hoping.")
    audit = study.run()
    assert audit["verdict"]["outcome"] == "blocked"
    assert "Remove `holdout: none`" in findings(audit, "seal", "fail")[0]["remedy"]
    study.write_plan(small_plan())
    assert study.run("confirm")["confirmation"]["independent"]


def test_a_blind_study_may_still_take_a_holdout(tmp_path):
    study = Quick(tmp_path, signal_table(), registered())
    study.run()
    study.write_plan(small_plan())
    found = study.run("confirm")["confirmation"]
    assert (found["outcome"], found["independent"], found["rows"]) == ("accept", True, 80)


def test_a_scan_blocks_a_leak_without_saying_its_score():
    table = signal_table(80).assign(copy=lambda t: t.y + 0.01 * t.x3)
    audit = rehearse(table, registered())
    [leak] = [check for check in audit.checks if check.status == "fail" and check.subject == "copy"]
    assert audit.verdict.outcome == "blocked" and not any(map(str.isdigit, leak.summary))


@pytest.mark.parametrize(
    ("sections", "named"),
    [
        ({"data": {"time": "x3"}}, "data.time"),
        ({"data": {"confounds": ["x3"]}}, "data.confounds"),
        ({"decision": {"minimum_gain": 0.1}}, "minimum_gain"),
        ({"candidates": {"mine": {"script": "analysis.py"}}}, "`script`"),
        ({"baseline": "ridge"}, "`baseline`"),
    ],
)
def test_a_design_that_shuffles_cannot_test_is_refused_by_name(sections, named):
    with pytest.raises(UserError, match=named):
        rehearse(signal_table(), registered(**sections))


def test_a_confound_with_levels_is_allowed_for():
    rng, level = np.random.default_rng(0), np.arange(90) % 2
    table = pd.DataFrame({"x": level + rng.normal(0, 0.5, 90), "sex": np.where(level, "f", "m")})
    table["y"] = 2 * level + rng.standard_normal(90)
    allowed = registered(data={"confounds": ["sex"]}, shuffles={"count": 39, "within": ["sex"]})
    assert rehearse(table.drop(columns="sex"), registered()).verdict.outcome == "accept"
    assert rehearse(table, allowed).verdict.outcome == "abstain"
