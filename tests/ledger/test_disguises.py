"""Rows, targets and runs that come back under another guise, and each block's way on."""

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, explored_rows, findings
from studies import signal_table, small_plan

from unfooled.errors import UserError
from unfooled.seal.copies import has_copies


def remedy(audit, check="row_identity"):
    assert audit["verdict"]["outcome"] == "blocked"
    return findings(audit, check, "fail")[0]["remedy"]


def test_ids_that_lost_their_zeros_on_rounded_rows_are_presumed_seen(tmp_path):
    table = signal_table().assign(pid=[f"{number * 5 + 1:04}" for number in range(160)])
    study = Quick(tmp_path, table, small_plan(data={"id": "pid"}))
    study.run()
    study.write_table(table.assign(pid=table.pid.astype(int)).round(3))
    study.follow(remedy(study.run()), "reseal --reason")
    assert study.run("confirm")["confirmation"]["seen_share"] == 1
    study.write_table(table)
    assert remedy(study.run())


def test_ids_that_were_counted_off_again_vouch_for_nothing(tmp_path):
    table = signal_table()
    study = Quick(tmp_path, table.assign(row=range(160)), small_plan(data={"id": "row"}))
    study.run()
    study.write_table(table.sort_values("x2").round(2).assign(row=range(160)))
    assert remedy(study.run())


def test_ids_that_nothing_bears_out_can_be_vouched_for(tmp_path):
    table = signal_table().assign(row=range(160))
    study = Quick(tmp_path, table, small_plan(data={"id": "row"}))
    study.run()
    before = explored_rows(study, "row")
    study.write_table(table.round(2).assign(y=table.y.map({0: "no", 1: "yes"})))
    study.follow(remedy(study.run()), "--same-ids")
    assert study.run("confirm")["confirmation"]["independent"]
    assert explored_rows(study, "row") == before


def test_a_corrected_value_without_an_id_costs_that_row_alone(tmp_path):
    table = signal_table()
    study = Quick(tmp_path, table, small_plan())
    study.run()
    sealed = table.index[~table.x0.isin(explored_rows(study))]
    table.loc[sealed[0], "x1"] += 1
    study.write_table(table)
    study.follow(remedy(study.run()), "reseal --reason")
    found = study.run("confirm")["confirmation"]
    assert (found["independent"], found["rows"]) == (True, 79)


def test_rescaled_features_under_new_names_keep_the_first_look_in_sight(tmp_path):
    table = signal_table()
    study = Quick(tmp_path, table, small_plan())
    study.run("confirm")
    study.write_table((table.drop(columns="y") * 3).add_prefix("z_").assign(y=table.y)[1:])
    audit = study.run()
    assert len(audit["looks"]) == 1
    study.follow(remedy(audit), "reseal --reason")
    found = study.run("confirm")["confirmation"]
    assert (found["look"], found["independent"]) == (2, False)


def test_old_rows_added_again_in_other_units_are_no_fresh_holdout(tmp_path):
    table = signal_table()
    study = Quick(tmp_path, table, small_plan(holdout={"new_rows": "holdout"}))
    study.run()
    study.write_table(pd.concat([table, (table[:60] * 2.54 + 1).assign(y=table.y)]))
    audit = study.run()
    assert "near copies" in findings(audit, "row_identity", "fail")[0]["summary"]
    study.follow(remedy(audit), "reseal --reason")
    assert study.run("confirm")["confirmation"]["rows"] == 80


CHANGED = {
    "in fewer digits": lambda old, fresh: old[:60].round(1),
    "one, in whole numbers": lambda old, fresh: np.vstack([fresh, old[:1].round()]),
    "one, cut short": lambda old, fresh: np.vstack([fresh, np.floor(old[:1])]),
    "one, scaled": lambda old, fresh: np.vstack([fresh, old[:1] * 2.54]),
    "one, with a column in other units": lambda old, fresh: np.vstack([fresh, old[:1] * [18, 1, 1, 1, 1, 1]]),
    "standardised": lambda old, fresh: (old[:30] - old.mean(axis=0)) / old.std(axis=0),
    "in other units among fresh rows": lambda old, fresh: np.vstack([old[:50], fresh]) * np.arange(2, 8) - 3,
}


@pytest.mark.parametrize("change", CHANGED)
def test_a_changed_copy_is_told_from_fresh_rows(change):
    rng = np.random.default_rng(list(CHANGED).index(change))
    rows = (50 + 10 * rng.normal(size=(250, 6)) + 10 * rng.normal(size=(250, 1))).round(3)
    old, fresh = rows[:200], rows[200:]
    assert has_copies(old, CHANGED[change](old, fresh))
    assert not has_copies(old, np.vstack([old[:5], CHANGED[change](fresh[:25], fresh[25:])]))


@pytest.mark.parametrize("width", [2, 4, 8])
def test_fresh_counts_and_skewed_values_are_no_copies(width):
    rng = np.random.default_rng(width)
    normal = rng.normal(size=(400, width))
    for rows in (rng.poisson(3, normal.shape) * 1.0, np.exp(2 * normal).round(2), normal.clip(0).round(1)):
        assert not has_copies(rows[:200], rows[200:])


def test_a_record_is_used_up_by_the_next_run(tmp_path):
    study = Quick(tmp_path, signal_table(), small_plan())
    study.run()
    study.unfooled("record", "reseal", "--fresh", "--reason", "needless")
    study.run()
    study.write_table(signal_table().round(2))
    assert remedy(study.run())


@pytest.mark.parametrize(
    ("recoded", "kept"),
    [
        (lambda y: y > 0, False),
        (lambda y: np.where(y > 0, "high", "low"), True),
        (lambda y: np.exp(y / 3), True),
    ],
    ids=["replaced", "cut into classes", "rescaled"],
)
def test_a_recoded_target_is_the_same_target(tmp_path, recoded, kept):
    table = signal_table().assign(y=lambda t: t.x0 + t.x1 + signal_table(seed=1).x0 / 2)
    study = Quick(tmp_path, table, small_plan())
    study.run("confirm")
    study.write_table(table.assign(outcome=recoded(table.y)).drop(columns=[] if kept else "y"))
    study.write_plan(small_plan(data={"target": "outcome", "exclude": ["y"] if kept else []}))
    with pytest.raises(UserError, match="counts as the same target"):
        study.run("confirm")


def test_another_outcome_gets_its_own_look_once_the_first_is_beside_it(tmp_path):
    table = signal_table().assign(z=lambda t: t.x2 + signal_table(seed=1).x0 / 2)
    study = Quick(tmp_path, table.drop(columns="z"), small_plan())
    study.run("confirm")
    study.write_table(table.drop(columns="y"))
    study.write_plan(small_plan(data={"target": "z"}))
    with pytest.raises(UserError, match="keep `y` in the table") as refusal:
        study.run("confirm")
    study.write_table(table)
    study.paste(str(refusal.value), "exclude:", "data")
    assert [look["look"] for look in study.run("confirm")["looks"]] == [1, 1]


@pytest.mark.parametrize(("answer", "rows"), [("different", 80), ("same", 20)])
@pytest.mark.parametrize("role", ["id", "group"])
def test_ids_that_a_holdout_file_shares_are_asked_about(tmp_path, role, answer, rows):
    plan = small_plan(data={role: "pid"}, holdout={"path": "other.csv"})
    study = Quick(tmp_path, signal_table().assign(pid=range(160)), plan)
    study.write_table(signal_table(80, seed=1).assign(pid=range(100, 180)), "other.csv")
    with pytest.raises(UserError, match="Are those the same subjects") as question:
        study.run()
    study.paste(str(question.value), f"shared_ids: {answer}", "holdout")
    found = study.run("confirm")["confirmation"]
    assert (found["outcome"], found["rows"]) == ("accept", rows)


def runs(seeds, phase):
    noise = {seed: np.random.default_rng(seed).normal(0, 0.005, 2) for seed in seeds}
    return pd.DataFrame(
        {"model": model, "seed": seed, "phase": phase, "f1": 0.7 + 0.05 * gain + noise[seed][gain]}
        for seed in seeds
        for gain, model in enumerate(["old", "new"])
    )


def runs_plan(replicate, metric="f1"):
    section = {"path": "table.csv", "candidate": "model", "baseline": "old", "replicate": replicate}
    phase = {"confirmation": {"column": "phase", "values": ["confirm"]}}
    return {"runs": section | phase, "decision": {"metric": metric}}


EXPLORED, CONFIRMING = runs(range(5), "dev"), runs(range(5, 10), "confirm")


@pytest.mark.parametrize("replicate", ["seed", None])
class TestRuns:
    @pytest.mark.parametrize(
        ("disguise", "check"),
        [(CONFIRMING, "seal"), (CONFIRMING.round(3).assign(seed=CONFIRMING.seed + 100), "row_identity")],
        ids=["as they were", "rounded and renumbered"],
    )
    def test_explored_runs_never_confirm_independently(self, tmp_path, replicate, disguise, check):
        study = Quick(tmp_path, pd.concat([EXPLORED, CONFIRMING.assign(phase="dev")]), runs_plan(replicate))
        study.run()
        study.write_table(pd.concat([EXPLORED, disguise]))
        study.follow(remedy(study.run(), check), "reseal --reason")
        assert not study.run("confirm")["confirmation"]["independent"]

    def test_opened_runs_stay_opened_under_another_metric_name(self, tmp_path, replicate):
        table = pd.concat([EXPLORED, CONFIRMING])
        study = Quick(tmp_path, table, runs_plan(replicate))
        study.run("confirm")
        study.write_table(table.rename(columns={"f1": "F1"}))
        study.write_plan(runs_plan(replicate, "F1"))
        with pytest.raises(UserError, match="refused"):
            study.run("confirm")

    def test_fresh_runs_need_no_record_wherever_they_stand_in_the_file(self, tmp_path, replicate):
        study = Quick(tmp_path, EXPLORED, runs_plan(replicate))
        study.run()
        study.write_table(pd.concat([CONFIRMING, EXPLORED]))
        study.run("confirm")
        later = runs(range(10, 16), "confirm")
        study.write_table(pd.concat([later, CONFIRMING, EXPLORED]))
        first, second = study.run("confirm")["looks"]
        assert (first["independent"], second["independent"], second["look"]) == (True, True, 2)
        assert second["score"] == pytest.approx(later.f1[later.model == "new"].mean())
