"""Time: the horizon, persistence, hindsight, and groups that run through it."""

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, explored_rows, findings
from sklearn.metrics import r2_score
from studies import small_plan

from benchmarks import hard_worlds as hard
from benchmarks.chain import Lean, interval_alone
from unfooled.stats.hindsight import foresight
from unfooled.stats.lags import likely_horizon


def rehearsed(study, **data):
    plan = interval_alone(study).plan | {"candidates": {"ridge": "ridge"}, "data": study.plan["data"] | data}
    rehearsal = Lean.of(study.table, plan)
    return rehearsal.run(open_anyway=True), rehearsal.claims[0].work.exploration


@pytest.mark.parametrize("lag", [1, 3, 12])
@pytest.mark.parametrize("window", [1, 4])
def test_the_horizon_is_the_lag_of_a_feature_made_from_earlier_labels(lag, window):
    rng = np.random.default_rng(lag)
    label = pd.Series(rng.standard_normal(500).cumsum())
    features = np.column_stack([rng.standard_normal(500), label.rolling(window).mean().shift(lag)])
    assert likely_horizon(features, label.to_numpy(), np.arange(500), np.zeros(500, int)) == (lag, 1)


def test_a_sensor_needs_no_horizon_and_an_unrelated_series_gets_one_step():
    label, other, noise = np.random.default_rng(0).standard_normal((3, 400))
    found = [
        likely_horizon(feature[:, None], label.cumsum(), np.arange(400), np.zeros(400, int)).steps
        for feature in (label.cumsum() + noise / 2, other.cumsum())
    ]
    assert found == [0, 1]


def test_tomorrows_level_is_compared_with_todays():
    study = hard.walk_level(np.random.default_rng(0), horizon=3)
    audit, exploration = rehearsed(study)
    sealed = study.table[len(exploration.frame) :]
    assert audit.verdict.outcome != "accept"
    assert exploration.persistent_baseline
    assert audit.confirmation.baseline_score == pytest.approx(r2_score(sealed.y, sealed.today))
    assert all(test.min() - train.max() == 3 for train, test in exploration.folding().folds)
    assert len(exploration.frame) - exploration.final_rows.max() == 3


def test_a_horizon_of_0_drops_persistence_and_the_scope_says_so():
    audit, exploration = rehearsed(hard.walk_level(np.random.default_rng(0)), horizon=0)
    assert not exploration.persistent_baseline
    assert "earlier labels are not known" in audit.verdict.scope


def test_an_exact_model_of_a_wandering_series_gets_a_tight_interval():
    level = np.random.default_rng(0).standard_normal(600).cumsum()
    table = hard.frame(
        level[:, None], level + np.random.default_rng(1).normal(0, 0.05, 600), day=hard.days(600)
    )
    study = hard.Study(
        table, hard.amounts(time="day") | {"acknowledge": {"proxy_feature": {"x0": "A sensor."}}}
    )
    found = rehearsed(study)[0].confirmation
    assert (found.outcome, found.lower > 0.9, found.upper < 1.5) == ("accept", True, True)


def test_foresight_gives_a_random_walk_no_credit_where_a_covariance_does():
    steps = np.random.default_rng(0).standard_normal((2000, 50))
    low, rises = -(steps.cumsum(axis=1) - steps), (steps > 0).astype(float)
    walk, step = np.indices(steps.shape).reshape(2, -1)
    sums = foresight(low.reshape(-1, 1), rises.reshape(-1, 1), walk, step, walk)
    plain = np.vecdot(low - low.mean(axis=1, keepdims=True), rises)
    z = [values.mean() / values.std() * np.sqrt(2000) for values in (sums, plain)]
    assert abs(z[0]) < 3 and z[1] > 20


def test_groups_in_time_are_tested_as_new_groups_at_later_times():
    study = hard.panel(np.random.default_rng(0), firms=40, dates=40, slope=3)
    audit, exploration = rehearsed(study)
    explored = exploration.frame
    assert (audit.verdict.outcome, audit.confirmation.rows, audit.data.left_out_rows) == ("accept", 400, 800)
    assert (explored.firm.nunique(), explored.quarter.max()) == (20, 19)
    for train, test in exploration.folding().folds:
        assert explored.quarter.iloc[train].max() < explored.quarter.iloc[test].min()
        assert not set(explored.firm.iloc[train]) & set(explored.firm.iloc[test])


def test_too_few_times_abstain_and_the_remedy_clears_it():
    study = hard.panel(np.random.default_rng(0), dates=4, slope=3)
    audit = Lean.of(study.table, study.plan).run()
    assert "remove `data.time`" in next(c.remedy for c in audit.checks if c.id == "holdout_size")
    assert rehearsed(study, time=None, exclude=["quarter"])[0].verdict.outcome == "accept"


def test_a_seal_by_groups_outlasts_a_time_that_is_declared_later(tmp_path):
    table = hard.panel(np.random.default_rng(0), slope=3).table.drop(columns=["x0", "x1"])
    study = Quick(tmp_path, table, small_plan(data={"group": "firm", "exclude": "quarter"}))
    study.run()
    before = explored_rows(study, "x2")
    study.write_plan(small_plan(data={"group": "firm", "time": "quarter"}))
    audit = study.run()
    assert explored_rows(study, "x2") == before
    assert findings(audit, "groups_in_time", "warn") and "these same times" in audit["verdict"]["scope"]
