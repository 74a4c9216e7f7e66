"""A claim of effects, from the plan to the report."""

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, explored_rows, findings
from studies import Folder

from unfooled import rehearse
from unfooled.errors import UserError

STATISTICS = """
import numpy as np

def gaps(table):
    case = table.y.to_numpy() == 1
    columns = {name: table[name].to_numpy() for name in ("x0", "x1", "x5")}
    return {name: np.median(values[case]) - np.median(values[~case]) for name, values in columns.items()}

def sizes(table):
    return {name: abs(gap) for name, gap in gaps(table).items()}

def chosen(table):
    return dict([max(gaps(table).items(), key=lambda pair: pair[1])])

def unlabelled(table):
    return {"r": table.x0.corr(table.x1)}

def featureless(table):
    return {"first": table.y.iloc[:20].mean() - table.y.mean()}

def fickle(table):
    return {"gap": gaps(table)["x0"] + np.random.normal()}

def nameless(table):
    return 0.3
"""


def world(rows=160, seed=0, effect=1.2):
    """`x0` is higher in class 1, and `x1` lower."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.standard_normal((rows, 12))).add_prefix("x")
    y = rng.permutation(rows) % 2
    return table.assign(x0=table.x0 + effect * y, x1=table.x1 - effect * y, y=y)


def plan(data=None, effects=None, **sections):
    data = {"path": "table.csv", "target": "y"} | (data or {})
    return {"data": data, "effects": effects or {}, "shuffles": {"count": 199}} | sections


def accepted(audit):
    return {each.name for each in audit.effects if each.outcome == "accept"}


def test_the_chosen_effects_and_their_directions_are_frozen_and_tested_once(tmp_path):
    study = Quick(tmp_path, world().assign(flat=1.0), plan(effects={"carry": 2}))
    explored = study.run()
    assert explored["verdict"]["outcome"] == "nominate"
    carried = {
        each["name"]: each["direction"] for each in explored["effects"] if each["outcome"] == "nominate"
    }
    assert carried == {"x0": 1, "x1": -1}
    assert explored["effects"][-1]["outcome"] == "untested"
    assert study.entries("opening") == []

    audit = study.run("confirm")
    assert audit["verdict"]["outcome"] == "accept"
    table = pd.read_csv(tmp_path / "table.csv").round(9)
    sealed = table[~table.x0.isin(np.round(list(explored_rows(study)), 9))]
    for before, after in zip(explored["effects"][:2], audit["effects"][:2], strict=True):
        found = after["confirmation"]
        assert before["estimate"] == after["estimate"]
        classes = sealed.groupby("y")[after["name"]]
        assert found["estimate"] == pytest.approx(classes.mean().diff()[1] / classes.var().mean() ** 0.5)
    assert len(pd.read_csv(tmp_path / "results" / "effects.csv")) == 13

    study.run("confirm")
    study.write_plan(plan(effects={"carry": 2, "rank": True}))
    with pytest.raises(UserError, match="already opened"):
        study.run("confirm")
    assert len(study.entries("result")) == 1


def test_an_effect_that_turns_round_on_the_holdout_is_rejected():
    table = world(240).drop(columns="x1").assign(part=["a", "b"] * 120)
    table.loc[table.part == "b", "x0"] *= -1
    audit = rehearse(table, plan(effects={"carry": 1}, holdout={"column": "part", "values": "b"}))
    assert (audit.verdict.outcome, audit.effects[0].outcome) == ("reject", "reject")


def test_noise_keeps_its_holdout():
    audit = rehearse(world(effect=0), plan())
    assert (audit.verdict.outcome, audit.confirmation) == ("abstain", None)


@pytest.mark.parametrize(("minimum", "outcome"), [(0.3, "accept"), (1.2, "abstain"), (2.5, "reject")])
def test_an_interval_must_clear_the_minimum(minimum, outcome):
    assert rehearse(world(), plan(effects={"minimum": minimum}, holdout="none")).verdict.outcome == outcome


def test_a_registered_study_shows_and_stores_nothing_before_its_look(tmp_path):
    table = world()
    study = Quick(tmp_path, table, plan(holdout="none"))
    blind = study.run()
    assert blind["verdict"]["outcome"] == "nominate"
    assert {(each["estimate"], each["p_adjusted"]) for each in blind["effects"]} == {(None, None)}
    assert [trial["score"] for trial in study.entries("trial")] == [None]
    assert [path.name for path in (tmp_path / "results" / "effects").rglob("*.json")] == ["screen.json"]
    audit = study.run("confirm")
    assert {each["name"] for each in audit["effects"] if each["outcome"] == "accept"} == {"x0", "x1"}

    study.write_table(pd.concat([table, world(seed=1)]))
    again = study.run("confirm")["confirmation"]
    assert (again["look"], again["alpha"], again["rows"]) == (2, 0.025, 160)


def test_curved_confounds_sites_and_gaps_in_them_make_no_effect():
    rng, table = np.random.default_rng(1), world(300, effect=0)
    age, site = rng.uniform(-2, 2, 300), rng.integers(3, size=300)
    shared = 2 * np.sin(3 * age) + site
    table = table.assign(x0=table.x0 + shared, y=shared + table.x1 + rng.standard_normal(300), site=site)
    table["age"] = np.where(rng.random(300) < 0.2, np.nan, age)
    audit = rehearse(table, plan({"confounds": "age", "site": "site"}, holdout="none"))
    assert accepted(audit) == {"x1"}
    assert audit.confirmation.rows == table.age.count()


def test_a_label_that_changes_only_the_spread_is_no_effect():
    rng = np.random.default_rng(2)
    y = (rng.permutation(120) < 20).astype(int)
    table = pd.DataFrame(rng.standard_normal((120, 40)) * (1 + 1.5 * y[:, None])).add_prefix("x").assign(y=y)
    audit = rehearse(table, plan(holdout="none"))
    assert audit.effects[0].p_adjusted <= 0.05
    assert audit.verdict.outcome == "abstain"


def test_groups_count_once_and_a_paired_design_keeps_its_power():
    rng, person = np.random.default_rng(3), np.arange(240) // 8
    table = pd.DataFrame(4 * rng.standard_normal((30, 6))[person] + rng.standard_normal((240, 6)))
    table = table.add_prefix("x").assign(person=person)
    grouped = plan({"group": "person"}, holdout="none")
    assert rehearse(table.assign(y=person % 2), grouped).verdict.outcome == "abstain"
    y = rng.permuted(np.tile([0, 1], (30, 4)), axis=1).ravel()
    assert accepted(rehearse(table.assign(y=y, x0=table.x0 + y), grouped)) == {"x0"}


def test_each_level_of_a_text_column_is_an_effect():
    table = world(effect=0)
    often = np.random.default_rng(4).random(160) < 0.1 + 0.5 * table.y
    table["diet"] = np.where(often, "meat", np.where(table.x2 > 0, "fish", "plants"))
    assert "diet = meat" in accepted(rehearse(table, plan(holdout="none")))


def test_many_skewed_means_are_refused_before_the_look_and_ranks_clear_that(tmp_path):
    rng = np.random.default_rng(5)
    table = pd.DataFrame(np.exp(2 * rng.standard_normal((60, 130)))).add_prefix("x")
    study = Quick(tmp_path, table.assign(y=rng.permutation(60) % 2), plan(holdout="none"))
    audit = study.run()
    assert audit["verdict"]["outcome"] == "abstain"
    study.paste(findings(audit, "skewed_features", "fail")[0]["remedy"], "rank", "effects")
    assert study.run()["verdict"]["outcome"] == "nominate"


@pytest.fixture
def own(tmp_path):
    (tmp_path / "mine.py").write_text(STATISTICS)
    return lambda name, **sections: plan(effects={"of": f"{tmp_path}/mine.py:{name}"}, **sections)


def test_a_statistic_of_ones_own_is_vetted_and_confirmed(own):
    audit = rehearse(world(240), own("gaps"))
    assert accepted(audit) == {"x0", "x1"}
    vetting = [check for check in audit.checks if check.id in ("shuffled_statistic", "positive_control")]
    assert [check.status for check in vetting] == ["pass", "pass"]


@pytest.mark.parametrize(
    ("name", "check"),
    [
        ("sizes", "shuffled_statistic"),
        ("unlabelled", "shuffled_statistic"),
        ("featureless", "positive_control"),
        ("fickle", "determinism"),
        ("chosen", "code_runs"),
        ("nameless", "code_runs"),
    ],
)
def test_a_faulty_statistic_is_blocked(own, name, check):
    audit = rehearse(world(80), own(name, holdout="none"))
    assert audit.verdict.outcome == "blocked"
    assert [each.id for each in audit.checks if each.status == "fail"] == [check]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (plan({"ordered": True}), "cannot test a design with `data.ordered`"),
        (plan(candidates={"ridge": "ridge"}), "in place of `baseline` and `candidates`"),
        (plan(decision={"minimum_gain": 0.1}), "to `effects.minimum`"),
        (plan(effects={"of": "x0"}), "list them in `data.features`"),
        (plan({"confounds": "x2"}, {"of": "mine.py:gaps"}), r"within: \[x2\]"),
        (plan({"target": "three"}), "compares two classes"),
    ],
)
def test_what_cannot_be_held_is_refused_by_name(wrong, message):
    with pytest.raises(UserError, match=message):
        rehearse(world(90).assign(three=np.random.default_rng(0).choice(list("abc"), 90)), wrong)


@pytest.mark.slow
def test_shuffles_run_as_rules_and_their_batches_change_nothing(tmp_path):
    study = Folder(tmp_path, world(), plan(shuffles={"count": 199, "batch": 100}))
    assert "The plan is ready" in study.unfooled("check")
    assert "Verdict: accept" in study.snakemake("confirm")
    assert study.last_log.count("rule shuffle_effects:") == 2
    assert "Explored beside confirmed" in (tmp_path / "results" / "audit.html").read_text()
    in_memory = rehearse(world(), plan()).effects
    assert [each["p_adjusted"] for each in study.audit()["effects"]] == [
        each.p_adjusted for each in in_memory
    ]
