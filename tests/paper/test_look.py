"""What the one look leaves in `results/`, set against scikit-learn on the exported predictions."""

import shutil

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, candidate
from scipy.special import expit, logit
from sklearn import metrics
from sklearn.calibration import calibration_curve
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM
from studies import signal_table, small_plan

from unfooled import rehearse
from unfooled.api.rehearsal import Rehearsal
from unfooled.errors import UserError
from unfooled.paper import evaluation

FRAGILE = """
from sklearn.linear_model import LogisticRegression

class Fragile(LogisticRegression):
    def fit(self, X, y):
        if len(X) > 140:
            raise ValueError("too many rows")
        return super().fit(X, y)

def build(seed):
    return Fragile()
"""


def clinic():
    rng, table = np.random.default_rng(3), signal_table(260)
    table["y"] = table.y.map({0: "no", 1: "yes"})
    table = table.assign(sex=rng.choice(["f", "m"], 260), code=[f"P{9000 + number}" for number in range(260)])
    table.loc[160:, "x3"] += 0.25
    return table.assign(part=["old"] * 160 + ["new"] * 100)


PLAN = small_plan(
    data={"id": "code"},
    holdout={"column": "part", "values": ["new"]},
    baseline={"model": "logistic", "features": ["x0"]},
    candidates={
        "full": {"model": "logistic"},
        "noise": {"model": "lda", "features": ["x2"]},
        "fragile": {"model": "mine.py:build", "features": ["x2", "x3"]},
    },
    replicates={"seeds": [1, 2]},
    report={"subgroups": ["sex"], "subjects": "patients"},
)


def study_of(path, table):
    study = Quick(path, table, PLAN)
    (study.path / "mine.py").write_text(FRAGILE)
    return study


def read(study, name):
    return pd.read_csv(study.path / "results" / name)


def scored(study, name):
    return study.predictions().query("stage == 'confirmation' and candidate == @name")


def everything(study):
    """All that a plain run leaves, but for the figures, which are made from `audit.json`."""
    paths = [study.path / "ledger.jsonl", *(study.path / "results").rglob("*.*")]
    return {
        path: path.read_text() for path in paths if path.suffix in (".jsonl", ".json", ".csv", ".md", ".html")
    }


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    study = study_of(tmp_path_factory.mktemp("before"), clinic())
    study.run()
    return study


@pytest.fixture(scope="module")
def after(before, tmp_path_factory):
    study = before.copy(tmp_path_factory.mktemp("after") / "study")
    assert study.run("confirm")["verdict"]["outcome"] == "accept"
    return study


def test_the_tables_agree_with_scikit_learn_on_the_exported_predictions(after):
    table = read(after, "metrics.csv").set_index(["candidate", "metric"]).value
    for name in ("full", "baseline", "noise"):
        rows = scored(after, name)
        assert set(rows.id) == set(clinic().code[160:])
        event = rows.truth == "yes"
        assert table[name, "AUC"] == pytest.approx(metrics.roc_auc_score(event, rows.probability_yes))
        assert table[name, "Brier score"] == pytest.approx(
            metrics.brier_score_loss(event, rows.probability_yes)
        )
        assert table[name, "sensitivity"] == pytest.approx(
            metrics.recall_score(event, rows.prediction == "yes")
        )
    women = scored(after, "full").merge(clinic().query("sex == 'f'"), left_on="id", right_on="code")
    subgroup = read(after, "subgroups.csv").query("level == 'f' and candidate == 'full'").iloc[0]
    assert subgroup.value == pytest.approx(metrics.roc_auc_score(women.truth == "yes", women.score))
    cohorts = read(after, "cohorts.csv").query("column == 'x3'")
    assert cohorts["mean"].tolist() == pytest.approx([clinic().x3[:160].mean(), clinic().x3[160:].mean()])


def test_the_coefficients_give_the_sealed_rows_predictions(after):
    rows = scored(after, "full").merge(clinic(), left_on="id", right_on="code").assign(**{"(intercept)": 1})
    odds = sum(
        term.coefficient_per_unit
        * (rows[term.feature] if pd.isna(term.level) else rows[term.feature] == term.level)
        for term in read(after, "features.csv").itertuples()
    )
    assert expit(odds).tolist() == pytest.approx(rows.probability_yes.tolist())
    sizes = read(after, "learning_curve.csv").rows.tolist()
    assert sizes == [32, 64, 96, 128]


def test_a_secondary_candidate_that_fails_costs_only_itself(after):
    found = after.audit()["confirmation"]
    assert [each["candidate"] for each in found["secondary"]] == ["noise"]
    assert [note.split("`")[1] for note in found["omitted"]] == ["fragile"]


def test_before_the_opening_no_file_has_anything_from_a_sealed_row(before, tmp_path):
    sealed, files = clinic()[160:], everything(before)
    marks = [*sealed.code, *sealed.x0.astype(str)]
    assert [(path.name, mark) for path, text in files.items() for mark in marks if mark in text] == []
    # Nor does anything depend on them: other sealed labels and values give the same files.
    other = clinic()
    other.loc[160:, "y"] = np.where(np.arange(100) % 4, "no", "yes")
    other.loc[160:, ["x0", "sex"]] = other.loc[160:, ["x0", "sex"]][::-1].to_numpy()
    twin = study_of(tmp_path, other)
    twin.run()
    tables = sorted(path.name for path in (before.path / "results").glob("*.csv"))
    assert tables == ["features.csv", "learning_curve.csv", "performance.csv", "predictions.csv"]
    for name in [*tables, "methods.md", "checklists.md"]:
        assert (twin.path / "results" / name).read_text() == (before.path / "results" / name).read_text()
    stamped = ("history", "inventory", "provenance")
    assert twin.audit() | dict.fromkeys(stamped) == before.audit() | dict.fromkeys(stamped)


def test_after_it_the_report_and_the_ledger_still_hold_no_row(after):
    table, rows = clinic(), scored(after, "full")
    marks = [*table.code, *(f"{value:.6f}" for value in [*table.x0, *rows.score])]
    for text in [
        after.ledger,
        *((after.path / "results" / name).read_text() for name in ("audit.json", "audit.html")),
    ]:
        # With an odd count a median is some row's value, but nothing says whose.
        found = [mark for mark in marks if mark in text]
        assert len(found) <= 3 and not set(found) & set(table.code)


def test_it_all_comes_back_when_the_results_are_deleted(after, tmp_path):
    study = after.copy(tmp_path / "study")
    shutil.rmtree(study.path / "results")
    assert study.run()["confirmation"] == after.audit()["confirmation"]
    assert set(study.predictions().stage) == {"exploration"}
    study.run("confirm")
    assert study.predictions().equals(after.predictions()) and study.ledger == after.ledger


def test_a_reviewers_model_leaves_the_verdict_and_is_exploratory(after, tmp_path):
    study = after.copy(tmp_path / "study")
    better = {"model": "lda", "features": ["x0", "x1"]}
    study.write_plan(PLAN | {"candidates": {"asked_for": better, **PLAN["candidates"]}})
    audit = study.run("confirm")
    assert audit["selection"]["best"] == "asked_for"
    assert (audit["verdict"], audit["confirmation"]) == (
        after.audit()["verdict"],
        after.audit()["confirmation"],
    )
    assert [each["name"] for each in audit["candidates"] if each["after_look"]] == ["asked_for"]
    assert "exploratory" in candidate(audit, "asked_for")["reason"] and scored(study, "asked_for").empty
    assert audit["explanation"] == after.audit()["explanation"] and len(scored(study, "full")) == 100
    assert len(study.entries("opening")) == 1
    text = (study.path / "results" / "methods.md").read_text()
    assert "`asked_for` came after the final test" in text and "Before the test" not in text


def test_a_registered_test_explains_nothing_until_its_look_and_outlives_a_reviewers_model(tmp_path):
    plan = small_plan(holdout="none", candidates={"full": {"model": "logistic"}})
    study = Quick(tmp_path, signal_table(60), plan)
    assert study.run()["explanation"] is None and study.predictions().empty
    assert not (study.path / "results" / "model.pkl").exists()
    audit = study.run("confirm")
    rows, found = (
        scored(study, "full"),
        {each["name"]: each["value"] for each in audit["confirmation"]["metrics"]},
    )
    assert found["AUC"] == pytest.approx(metrics.roc_auc_score(rows.truth, rows.score))
    assert found["AUC within folds"] == audit["confirmation"]["score"]
    assert set(read(study, "features.csv").feature[:2]) == {"x0", "x1"}
    study.write_plan(plan | {"candidates": {"asked_for": {"model": "lda"}, **plan["candidates"]}})
    later = study.run("confirm")
    assert later["verdict"] == audit["verdict"] and candidate(later, "asked_for")["after_look"]


def numbers_table():
    rng, table = np.random.default_rng(0), signal_table(300)
    level = np.cumsum(rng.standard_normal(300)) / 3
    return table.assign(y=level + 3 * table.x0, day=np.arange(300), who=np.arange(300) // 5)


@pytest.mark.parametrize(
    ("table", "sections", "name"),
    [
        (numbers_table().drop(columns="who"), {"data": {"time": "day"}}, "R²"),
        (
            numbers_table().drop(columns="day"),
            {"data": {"group": "who"}, "decision": {"metric": "neg_mean_absolute_error"}},
            "mean absolute error",
        ),
        (signal_table(200).assign(ward=np.arange(200) % 2), {"data": {"site": "ward"}}, "AUC within sites"),
    ],
    ids=["time", "groups", "sites"],
)
def test_the_first_metric_is_the_verdicts_own_in_any_design(table, sections, name):
    found = rehearse(table, small_plan(**sections), open_anyway=True).confirmation
    sign = -1 if "error" in name else 1
    assert (found.metrics[0].name, found.counts.units, found.omitted) == (name, found.units, [])
    assert [found.metrics[0].value, found.baseline_metrics[0].value] == pytest.approx(
        [sign * found.score, sign * found.baseline_score]
    )


def test_the_verdict_is_the_same_without_the_extras_or_when_they_fail(monkeypatch):
    whole = rehearse(signal_table(), small_plan())
    with monkeypatch.context() as patched:
        patched.setattr(Rehearsal, "extras", False)
        bare = rehearse(signal_table(), small_plan())
    monkeypatch.setattr(evaluation, "evaluate", lambda *arguments: 1 / 0)
    broken = rehearse(signal_table(), small_plan())
    assert whole.verdict == bare.verdict == broken.verdict and whole.verdict.outcome == "accept"
    assert whole.confirmation.metrics and not bare.confirmation.metrics and broken.confirmation.omitted


def test_a_subgroup_must_be_a_column():
    with pytest.raises(UserError, match=r"report\.subgroups.*Did you mean `x1`"):
        rehearse(signal_table(), small_plan(report={"subgroups": ["X1"]}))


@pytest.mark.slow
def test_rotterdam_explored_and_gbsg_sealed(shared, tmp_path):
    folder = shared / "breast_cohorts"
    plan = small_plan(
        data={"path": str(folder / "rotterdam.csv"), "target": "event3y", "id": "pid"},
        holdout={"path": str(folder / "gbsg.csv"), "shared_ids": "different"},
        candidates={"linear": "linear"},
    )
    study = Quick(tmp_path, plan=plan)
    found = study.run("confirm")["confirmation"]
    rows = scored(study, "linear").merge(pd.read_csv(folder / "gbsg.csv"), left_on="id", right_on="pid")
    assert (found["counts"]["units"], len(rows)) == (557, 557)
    y, risk, called = rows.event3y, rows.probability_1, rows.prediction
    odds, ones = logit(risk), np.ones(len(y))
    expected = {
        "AUC": metrics.roc_auc_score(y, risk),
        "Brier score": metrics.brier_score_loss(y, risk),
        "sensitivity": metrics.recall_score(y, called),
        "specificity": metrics.recall_score(y, called, pos_label=0),
        "calibration slope": GLM(y, np.c_[ones, odds], Binomial()).fit().params.iloc[1],
        "calibration intercept": GLM(y, ones, Binomial(), offset=odds).fit().params.iloc[0],
    }
    results = study.path / "results"
    table = pd.read_csv(results / "metrics.csv").query("role == 'nominee'").set_index("metric").value
    assert table[list(expected)].to_dict() == pytest.approx(expected)

    curves = dict(list(pd.read_csv(results / "curves.csv").query("candidate == 'linear'").groupby("curve")))
    observed, predicted = calibration_curve(y, risk, n_bins=10, strategy="quantile")
    band, roc, benefit = curves["calibration"], curves["roc"], curves["net_benefit"]
    assert [*band.x, *band.y] == pytest.approx([*predicted, *observed], abs=1e-4)
    points = np.column_stack(metrics.roc_curve(y, risk, drop_intermediate=False)[:2])
    assert all(np.abs(points - point).max(axis=1).min() < 1e-4 for point in roc[["x", "y"]].to_numpy())
    by_hand = [np.mean((risk >= t) * np.where(y, 1, -t / (1 - t))) for t in benefit.x]
    assert list(benefit.y) == pytest.approx(by_hand, abs=1e-4)
