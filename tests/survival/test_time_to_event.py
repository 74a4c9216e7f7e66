"""Whole audits of a time to event."""

import contextlib
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from follow_up import cohort, survival_plan
from inprocess import Quick, explored_rows, findings
from lifelines.utils import concordance_index
from studies import ROOT

from unfooled import rehearse
from unfooled.api.rehearsal import Rehearsal
from unfooled.candidates.contract import Setup
from unfooled.candidates.procedure import Procedure
from unfooled.checks.screening import screen
from unfooled.errors import UserError
from unfooled.records.audit import Audit
from unfooled.report.curves import Drawing
from unfooled.stats.survival import log_rank_scores, signed
from unfooled.study.study import Study


def split_of(table, **data):
    rehearsal = Rehearsal.of(table, {"data": data})
    return rehearsal.result(rehearsal.claims[0].split())


def exploration_of(table, plan):
    rehearsal = Rehearsal.of(table, plan)
    rehearsal.result(rehearsal.claims[0].split())
    return rehearsal.claims[0].work.exploration


def raised(split):
    return {(check.id, check.status) for check in split.checks if check.status in ("warn", "fail")}


def test_the_recipe_ends_in_a_paper_whose_c_index_is_that_of_lifelines(tmp_path):
    [plan] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "survival.md").read_text(), re.DOTALL)
    study = Quick(
        tmp_path, plan=yaml.safe_load(plan) | {"shuffles": {"count": 39}, "replicates": {"seeds": [1]}}
    )
    (tmp_path / "resources").mkdir()
    for seed, name in enumerate(["development", "validation"]):
        table = cohort(300, seed).rename(columns={"time": "months", "status": "relapse", "x1": "age"})
        study.write_table(table.assign(patient=range(300), sex=["f", "m"] * 150), f"resources/{name}.csv")
    audit = study.run("confirm")
    look, held = (
        audit["confirmation"],
        study.predictions().query("stage == 'confirmation' and candidate == 'cox'"),
    )
    assert audit["verdict"]["outcome"] == "accept"
    assert look["score"] == pytest.approx(concordance_index(held.truth, -held.score, held.event))
    assert (held.truth.tolist(), held.event.tolist()) == (table.months.tolist(), table.relapse.tolist())
    assert look["omitted"] == audit["explanation"]["omitted"] == []
    assert all(each["lower"] < each["value"] < each["upper"] for each in look["metrics"])
    assert sum(group["events"] for group in look["curves"]["survival"]) == table.relapse.sum()
    assert f"{table.relapse.sum()} with the event" in (tmp_path / "results" / "methods.md").read_text()

    curves = Audit.model_validate(audit).confirmation.curves
    drawn = [each.name for each in Drawing(curves, "cox", "months", [], "").pictures()]
    assert drawn == ["kaplan-meier", "calibration"]


@pytest.mark.slow
def test_the_ledger_knows_both_parts_of_a_label_that_was_looked_at(tmp_path):
    table = cohort()
    study = Quick(tmp_path, table, survival_plan())
    assert study.run("confirm")["verdict"]["outcome"] == "accept"
    before = explored_rows(study)
    study.write_plan(survival_plan(data={"target": "status", "event": None, "exclude": "time"}), "status")
    with contextlib.chdir(tmp_path):
        assert Study.load({"plan": "status"}).claims[0].work.split_rows()[0].lineage.opened
    sealed = table.index[~table.x0.isin(before)][0]
    table.loc[sealed, "status"] = 1 - table.status[sealed]
    study.write_table(table)
    assert findings(study.run(), "labels_unchanged", "fail")
    assert explored_rows(study) == before


def test_a_registered_test_hides_both_parts_of_the_label():
    table, plan = cohort(90), survival_plan(holdout="none")
    blind = exploration_of(table, plan)
    real = signed(table.time.to_numpy(), table.status.to_numpy() == 1)
    assert "status" not in blind.frame
    assert sorted(blind.design.y) == sorted(real)
    assert np.mean(blind.design.y == real) < 0.3
    assert rehearse(table, plan).verdict.outcome == "accept"


@pytest.mark.parametrize(
    "sections",
    [
        {"data": {"group": "family"}},
        {
            "data": {"site": "clinic", "event": {"column": "status", "horizon": 20}},
            "decision": {"metric": "neg_brier_at_horizon"},
        },
        {"data": {"time": "entry"}},
    ],
    ids=["groups", "sites", "time"],
)
def test_a_real_effect_is_accepted_in_each_design(sections):
    table = cohort(400).assign(family=np.arange(400) // 2, clinic=list("ab") * 200, entry=np.arange(400))
    unused = {"family", "clinic", "entry"} - {str(value) for value in sections["data"].values()}
    audit = rehearse(table.drop(columns=list(unused)), survival_plan(**sections))
    assert (audit.verdict.outcome, audit.confirmation.omitted) == ("accept", [])


def test_knowing_who_is_censored_earns_nothing_at_the_horizon():
    rng, table = np.random.default_rng(0), cohort(600, effect=0, follow_up=1e9)
    lost = rng.exponential(20 * np.exp(-2 * table.x0))
    table = table.assign(status=(table.time <= lost).astype(int), time=np.minimum(table.time, lost))[
        ["x0", "time", "status"]
    ]
    plan = survival_plan(
        data={"event": {"column": "status", "horizon": 30}}, decision={"metric": "auc_at_horizon"}
    )
    audit = rehearse(table, plan, open_anyway=True)
    assert audit.confirmation is None
    assert [check.status for check in audit.checks if check.id == "censoring"] == ["fail"]
    assert rehearse(table, plan | {"decision": {"metric": "c_index"}}).verdict.outcome == "abstain"


def test_survival_data_without_an_event_is_told_so(tmp_path):
    table = cohort()
    assert {("follow_up", "fail"), ("undeclared_event", "warn")} <= raised(split_of(table, target="status"))
    assert raised(split_of(table, target="status", exclude="time")) == {("undeclared_event", "warn")}
    assert ("undeclared_event", "fail") in raised(split_of(table, target="time", exclude="status"))
    study = Quick(tmp_path, table, survival_plan(data={"event": None}))
    [failure] = findings(study.run(), "undeclared_event", "fail")
    study.paste(failure["remedy"], "event:", "data")
    assert study.run()["verdict"]["outcome"] == "nominate"


@pytest.mark.parametrize(
    ("column", "values", "scan"),
    [
        ("span", lambda t: (t.time / 30).round(2), "proxy_feature"),
        ("cause", lambda t: t.status.map({0: "none", 1: "tumour"}), "proxy_feature"),
        ("autopsy", lambda t: t.x3.where(t.status == 1), "telling_missingness"),
        ("death", lambda t: t.status * (t.x3 > -0.3), "follow_up"),
        ("os_months", lambda t: t.time + 10 * t.x3.abs(), "follow_up"),
    ],
)
def test_a_feature_that_gives_either_part_away_fails(column, values, scan):
    table = cohort(400)
    assert (scan, "fail") in raised(split_of(table.assign(**{column: values}), target="time", event="status"))


@pytest.mark.parametrize(
    ("changes", "data", "error", "remedy"),
    [
        ({"status": lambda t: t.status + 1}, {}, "Which of them means", {"positive": "2"}),
        (
            {"censored": lambda t: 1 - t.pop("status")},
            {"event": "censored"},
            "Which of them means",
            {"positive": "0"},
        ),
        (
            {"time": lambda t: t.time.mask(t.index == 7, -9)},
            {},
            "line 8: `time` is negative",
            {"missing": ["-9"]},
        ),
        ({}, {"target": "status", "event": "time"}, "swap them", {"target": "time", "event": "status"}),
        ({}, {"horizon": 20}, "column: status, horizon: 20", {"horizon": None}),
        ({}, {"event": {"column": "status", "horizon": 999}}, "followed until", {"event": "status"}),
    ],
)
def test_a_label_that_is_unclear_is_refused_with_its_remedy(changes, data, error, remedy):
    table = cohort().assign(**changes)
    with pytest.raises(UserError, match=error):
        exploration_of(table, survival_plan(data=data))
    found = exploration_of(table, survival_plan(data=data | remedy))
    assert (found.design.y > 0).tolist() == (cohort().status[found.frame.index - 1] == 1).tolist()


def test_a_deciding_horizon_is_declared_and_frozen():
    plan = survival_plan(decision={"metric": "auc_at_horizon"})
    with pytest.raises(UserError, match="must say when"):
        rehearse(cohort(), plan)

    def rule(horizon, metric):
        event = {"column": "status", "horizon": horizon}
        return (
            Rehearsal.of(cohort(), survival_plan(data={"event": event}, decision={"metric": metric}))
            .claims[0]
            .rule_code
        )

    assert rule(10, "auc_at_horizon") != rule(20, "auc_at_horizon")
    assert rule(10, "c_index") == rule(20, "c_index")


def scores_of(y):
    return log_rank_scores(signed(y["time"], y["event"]))


def analysis(bug):
    """Ridge on the log-rank scores of the three best features, with one of the zoo's faults."""

    def fit(X, y, new, penalty=10):
        centred = X - X.mean(axis=0)
        return new @ np.linalg.solve(
            centred.T @ centred + penalty * np.eye(X.shape[1]), centred.T @ scores_of(y)
        )

    def predict(X, y, folds, seed):
        out, everyone = np.zeros(len(y)), np.arange(len(y))
        for train, test in folds[-1:] if bug == "last fold" else folds:
            seen = {"selection": everyone, "first fold": folds[0][0]}.get(bug, train)
            kept = X[:, np.argsort(-abs(scores_of(y[seen]) @ X[seen]))[:3]]
            if bug == "imputing by event":
                kept = np.where(kept < -1, y["event"][:, None], kept)
            if bug == "time as a feature":
                kept = np.column_stack([kept, y["time"]])
            rows = {"all rows": everyone, "one row": np.append(train, test[0])}.get(bug, train)
            tried = [fit(kept[rows], y[rows], kept[test], penalty) for penalty in (10, 1000)]
            out[test] = (
                min(tried, key=lambda risks: np.var(risks - scores_of(y[test])))
                if bug == "tuning"
                else tried[0]
            )
        if bug == "misaligned":
            return np.concatenate([out[test] for _, test in folds])
        return -out if bug == "time for risk" else out

    return predict


@pytest.mark.parametrize(
    "bug",
    [
        *(None, "all rows", "one row", "selection", "first fold", "imputing by event", "time as a feature"),
        *("tuning", "misaligned", "time for risk", "last fold"),
    ],
)
def test_leaks_in_a_procedure_are_caught_and_its_honest_twin_is_not(bug):
    noise = pd.DataFrame(np.random.default_rng(1).standard_normal((200, 8))).add_prefix("n")
    exploration = exploration_of(cohort(200, effect=0.3, follow_up=8).join(noise), survival_plan())
    candidate = Procedure(analysis(bug))
    found = screen(candidate, candidate.bind(Setup(exploration.problem("cox"), exploration.folding(), 11)))
    assert any(check.status == "fail" for check in found.checks) == bool(bug)


def test_a_command_gets_the_time_and_the_event_and_may_give_a_probability():
    line = (
        "head -1 {train} | grep -q ',time,status$' && ! grep -q 'time\\|status' {test} && awk -F, 'NR == 1"
        ' {print "probability,score"} NR > 1 {print 0.25 "," $1}\' {test} > {predictions}'
    )
    exploration = exploration_of(cohort(), survival_plan(candidates={"awk": {"command": line}}))
    setup = Setup(exploration.problem("awk"), exploration.folding(), 11, only=0)
    outputs = exploration.candidate("awk").bind(setup).real_outputs()
    assert outputs.predictions[0] == pytest.approx(exploration.frame.x0.to_numpy()[setup.folds[0][1]])
    assert (outputs.probabilities[..., 1] == 0.25).all()
