"""Saved predictions: nothing is fitted, and the interval covers examples, groups and seeds."""

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, findings
from scipy import stats
from sklearn.metrics import roc_auc_score
from studies import Folder

from unfooled.api.rehearsal import Rehearsal
from unfooled.errors import UserError


class Bare(Rehearsal):
    extras = False


def rehearse(table, plan):
    return Bare.of(table, plan).run()


def world(rows=400, seed=0, old=1.0, new=1.8):
    """Two networks' probabilities, and their classes."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=rows)
    shared = rng.standard_normal(rows)
    table = pd.DataFrame({"y": y})
    for name, skill in (("old", old), ("new", new)):
        table[name] = stats.norm.cdf(skill * (y - 0.5) + (shared + rng.standard_normal(rows)) / 2**0.5)
        table[f"{name}_class"] = (table[name] > 0.5).astype(int)
    return table


def plan(baseline="old", data=None, **sections):
    whole = {"data": {"path": "table.csv", "target": "y"} | (data or {}), "holdout": "none"}
    whole |= {"baseline": {"predictions": baseline}, "candidates": {"new": {"predictions": "new"}}}
    return {key: value for key, value in (whole | sections).items() if value}


def test_accuracy_agrees_with_mcnemar():
    table = world(800)[["y", "old_class", "new_class"]].rename(columns={"new_class": "new"})
    look = rehearse(table, plan("old_class", decision={"metric": "accuracy"})).confirmation
    wins = (table.new == table.y) * 1.0 - (table.old_class == table.y)
    assert (look.rows, look.gain) == (800, pytest.approx(wins.mean()))
    assert (look.upper - look.lower) / 2 == pytest.approx(1.96 * stats.sem(wins), rel=0.1)


def test_auc_agrees_with_delong():
    table = world(800)
    look = rehearse(table, plan()).confirmation
    case, other = table[table.y == 1], table[table.y == 0]
    new, old = (case[name].to_numpy()[:, None] > other[name].to_numpy() for name in ("new", "old"))
    error = np.hypot(*(stats.sem((new * 1.0 - old).mean(axis=axis)) for axis in (0, 1)))
    assert look.gain == pytest.approx(roc_auc_score(table.y, table.new) - roc_auc_score(table.y, table.old))
    assert (look.upper - look.lower) / 2 == pytest.approx(1.96 * error, rel=0.1)


def test_seeds_that_disagree_widen_the_interval():
    def look(skills):
        seeds = {f"seed{n}": world(new=skill).new for n, skill in enumerate(skills)}
        table = world().assign(**seeds)
        found = rehearse(table, plan(candidates={"new": {"predictions": list(seeds)}})).confirmation
        assert found.score == pytest.approx(np.mean([roc_auc_score(table.y, table[name]) for name in seeds]))
        return found

    assert look([1.79, 1.8, 1.81]).outcome == "accept"
    assert look([1.0, 1.8, 3.0]).outcome == "abstain"


def test_the_best_of_several_pays_for_the_choice():
    table = world().assign(third=world(new=1.2).new)
    alone = rehearse(table, plan()).confirmation
    audit = rehearse(
        table, plan(candidates={"third": {"predictions": "third"}, "new": {"predictions": "new"}})
    )
    assert audit.verdict.candidate == "new"
    assert audit.confirmation.lower < alone.lower < audit.confirmation.gain == alone.gain


def test_clustered_examples_are_found_and_then_count_once(tmp_path):
    rng, page = np.random.default_rng(1), np.arange(600) // 30
    table = pd.DataFrame({"y": rng.standard_normal(600), "leaf": page})
    for name in ("old", "new"):
        table[name] = table.y + np.exp(rng.standard_normal(20) / 2)[page] * rng.standard_normal(600)
    study = Quick(tmp_path, table.sample(frac=1, random_state=0), plan())
    [found] = findings(study.run(), "undeclared_group", "fail")
    study.paste(found["remedy"], "group", "data")
    audit = study.run("confirm")
    assert (audit["verdict"]["outcome"], audit["confirmation"]["units"]) == ("abstain", 20)


def test_a_copy_of_the_target_is_blocked_until_it_is_acknowledged(tmp_path):
    study = Quick(tmp_path, world().assign(new=lambda table: table.y), plan("old_class"))
    [found] = findings(study.run(), "proxy_feature", "fail")
    study.paste(found["remedy"], "acknowledge")
    assert study.run()["verdict"]["outcome"] == "nominate"


def test_the_winner_is_picked_on_one_part_and_confirmed_once_on_the_other(tmp_path):
    table = world(600).assign(weak=world(600, new=1.1).new).rename_axis("example").reset_index()
    candidates = {name: {"predictions": name} for name in ("weak", "new")}
    study = Quick(tmp_path, table, plan(data={"id": "example"}, holdout=None, candidates=candidates))
    explored = study.run()
    assert (explored["verdict"]["outcome"], explored["verdict"]["candidate"]) == ("nominate", "new")
    audit = study.run("confirm")
    assert (audit["verdict"]["outcome"], audit["confirmation"]["omitted"]) == ("accept", [])
    assert audit["confirmation"]["rows"] == audit["data"]["holdout_rows"] < 600

    study.write_table(table.assign(new=world(600, new=2.5).new))
    with pytest.raises(UserError, match="already opened"):
        study.run("confirm")


def test_predictions_that_are_saved_anew_get_no_second_look_without_an_id(tmp_path):
    study = Quick(tmp_path, world(200)[["y", "old", "new"]], plan())
    assert [each["score"] for each in study.run()["candidates"]] == [None]
    study.run("confirm")
    study.write_table(world(200, new=2.5)[["y", "old", "new"]])
    with pytest.raises(UserError):
        study.run("confirm")
    assert len(study.entries("opening")) == 1


def test_without_a_baseline_the_best_constant_is_beaten():
    table = world().sort_values("y")
    assert rehearse(table, plan() | {"baseline": None}).confirmation.baseline_score == 0.5


@pytest.mark.parametrize(
    ("change", "wrong", "message"),
    [
        ({}, plan("old_class"), "favours scores"),
        ({"y": lambda t: t.y.map({0: "cat", 1: "dog"})}, plan(), "`positive: LABEL`"),
        ({"old": lambda t: 100 * t.old}, plan(decision={"metric": "accuracy"}), "never cross 0"),
        ({"new": lambda t: t.new.mask(t.index == 7)}, plan(), "has no prediction"),
        ({"new": "maybe"}, plan(), "does not hold predictions"),
        ({}, plan("y"), "which is the target"),
        ({}, plan("odd"), "not a column"),
        ({}, plan(["old", "old"]), "listed twice"),
        ({}, plan(candidates={"ridge": "ridge"}), r"features: \[old\]"),
        ({}, plan(data={"ordered": True}), "errors may persist"),
        ({}, plan(data={"confounds": "old_class"}), "nothing is fitted"),
    ],
)
def test_an_unfair_or_unreadable_comparison_is_refused(change, wrong, message):
    with pytest.raises(UserError, match=message):
        rehearse(world(60).assign(**change), wrong)


@pytest.mark.slow
def test_it_runs_through_the_workflow(tmp_path):
    study = Folder(tmp_path, world(), plan())
    assert "saved in `new`" in study.unfooled("check")
    assert "Verdict: accept `new`" in study.snakemake("confirm")
