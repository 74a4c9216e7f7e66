"""Groups, sites, time and declared holdouts, and the error rates of the whole chain."""

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, candidate, explored_rows, findings
from scipy import stats
from studies import signal_table, small_plan

from benchmarks.chain import run_study
from benchmarks.worlds import EFFECTS, NULLS, World
from unfooled import rehearse


def study_of(path, world, **sections):
    table = world.study(0).table
    data = {key: value for key, value in world.data().items() if value and key != "path"} | sections.pop(
        "data", {}
    )
    return Quick(path, table, small_plan(data=data, **sections)), table


def outcome(audit):
    return audit["verdict"]["outcome"]


@pytest.mark.parametrize(
    "structure",
    [
        {"group_size": 4, "group_labels": True},
        {"group_size": 4, "classes": 0},
        {"sites": 3},
        {"sites": 3, "classes": 3},
        {"memory": 0.3},
        {"memory": 0.3, "sites": 2, "classes": 0},
        {"confound": True},
        {"group_size": 3, "sites": 2},
    ],
    ids=str,
)
def test_a_clear_effect_is_accepted_in_every_design_also_when_tuned(tmp_path, structure):
    tuned = {"ridge": {"model": "ridge", "tune": {"alpha": [1, 100]}}}
    study, table = study_of(tmp_path, World("clear", rows=480, effect=2, **structure), candidates=tuned)
    assert outcome(study.run("confirm")) == "accept"
    explored = table.x0.isin(explored_rows(study))
    if "subject" in table:
        assert not set(table.subject[explored]) & set(table.subject[~explored])
    if "day" in table:
        assert table.day[explored].max() < table.day[~explored].min()


@pytest.mark.parametrize("metric", ["roc_auc", "accuracy", "balanced_accuracy", "f1"])
def test_knowing_the_site_is_no_gain(tmp_path, metric):
    rng, site = np.random.default_rng(0), np.arange(600) % 2
    table = signal_table(600).assign(
        x0=lambda t: t.x0 + 9 * site, clinic=site, y=1 * (rng.random(600) < 0.2 + 0.6 * site)
    )
    audit = Quick(tmp_path, table, small_plan(data={"site": "clinic"}, decision={"metric": metric})).run()
    assert (outcome(audit), candidate(audit, "ridge")["gain"]) == ("abstain", pytest.approx(0, abs=0.08))


def test_shuffling_within_a_column_keeps_what_that_column_tells(tmp_path):
    table = signal_table(300).assign(sex=lambda t: np.where(t.x0 + t.x1 > 0, "f", "m"))
    plan = small_plan(shuffles={"count": 39, "within": ["sex"]}, decision={"metric": "accuracy"})
    assert candidate(Quick(tmp_path, table, plan).run(), "ridge")["shuffles"]["mean"] > 0.75


def test_a_stale_baseline_does_not_let_a_shared_trend_be_accepted():
    noise, day = np.random.default_rng(0).standard_normal((600, 4)), np.arange(600.0)
    table = pd.DataFrame(noise + day[:, None] / 40, columns=["a", "b", "c", "y"]).assign(day=day)
    found = rehearse(table, small_plan(data={"time": "day", "horizon": 0}), open_anyway=True).confirmation
    assert (found.outcome, found.lower > 0) == ("abstain", True)
    assert "may only track a trend" in found.reasons[0]
    assert (found.baseline, found.baseline_score) == ("the holdout's own typical label", pytest.approx(0))


def test_errors_with_a_long_memory_leave_too_few_blocks(tmp_path):
    audit = study_of(tmp_path, World("slow", rows=300, classes=0, memory=0.97, effect=2))[0].run()
    assert outcome(audit) == "abstain"
    assert findings(audit, "time_memory", "fail")


def test_a_date_seals_the_groups_first_seen_after_it(tmp_path):
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(300), "D")
    table = signal_table(300).assign(seen=dates, who=[f"p{n}" for n in (np.arange(300) + 1) // 3])
    plan = small_plan(data={"time": "seen", "group": "who"}, holdout={"after": str(dates[209].date())})
    audit = Quick(tmp_path, table, plan).run("confirm")
    assert [audit["data"][key] for key in ("exploration_rows", "left_out_rows", "holdout_rows")] == [
        210,
        2,
        88,
    ]
    assert outcome(audit) == "accept"


def test_a_holdout_file_loses_its_copies_of_exploration_rows(tmp_path):
    study = Quick(tmp_path, signal_table(), small_plan(holdout={"path": "test.csv"}))
    study.write_table(pd.concat([signal_table(60, seed=1), signal_table()[:5]]).iloc[:, ::-1], "test.csv")
    audit = study.run("confirm")
    assert (outcome(audit), audit["confirmation"]["rows"], audit["data"]["left_out_rows"]) == (
        "accept",
        60,
        5,
    )


@pytest.mark.parametrize("data", [{"group": "who"}, {"time": "who"}])
def test_a_declared_holdout_that_cuts_across_the_structure_is_blocked(tmp_path, data):
    table = signal_table().assign(who=np.arange(160) // 4, part=np.tile([0, 0, 0, 1], 40))
    audit = Quick(tmp_path, table, small_plan(data=data, holdout={"column": "part", "values": 1})).run()
    assert outcome(audit) == "blocked"
    assert findings(audit, "separation", "fail")


@pytest.mark.slow
def test_the_whole_chain_holds_its_error_rates():
    """A quick look; `make rates` measures each design on hundreds of worlds."""
    nulls = [run_study(world.study(seed)) for world in NULLS[:4] for seed in range(12)]
    effects = [run_study(world.study(seed)) for world in EFFECTS for seed in range(3)]
    for endings, event, limit in (
        (nulls, "nominated", 0.05),
        (nulls + effects, "beyond_truth", 0.05),
        (nulls + effects, "blocked", 0.02),
    ):
        count = sum(getattr(ending, event) for ending in endings)
        assert stats.binomtest(count, len(endings), limit, alternative="greater").pvalue > 0.01
    assert np.mean([ending.accepted for ending in effects]) > 0.5
