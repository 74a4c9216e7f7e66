import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, candidate, findings
from scipy import stats

from unfooled.data.metric_names import known_sign
from unfooled.errors import UserError

SEEDS = [11, 23, 37, 41, 53]
OLD, NEW = [0.741, 0.752, 0.738, 0.747, 0.744], [0.756, 0.749, 0.761, 0.754, 0.760]


def runs(old=OLD, new=NEW, seeds=SEEDS, **columns):
    table = pd.DataFrame(
        {"model": ["old"] * len(old) + ["new"] * len(new), "seed": seeds * 2, "f1": [*old, *new]}
    )
    return table.assign(**{"data_rev": "a1", "status": "FINISHED", "phase": "explore"} | columns)


def study(path, table, decision=None, **section):
    section = {"path": "table.csv", "candidate": "model", "baseline": "old", "replicate": "seed"} | section
    return Quick(path, table, {"runs": section, "decision": {"metric": "f1"} | (decision or {})})


def outcome(audit):
    return audit["verdict"]["outcome"]


@pytest.mark.parametrize(("minimum", "expected"), [(0.01, "nominate"), (0.02, "abstain")])
def test_five_seeds_with_one_reversal(tmp_path, minimum, expected):
    folder = study(tmp_path, runs(), {"minimum_gain": minimum})
    audit = folder.run()
    new, interval = candidate(audit, "new"), stats.ttest_rel(NEW, OLD).confidence_interval()
    assert (outcome(audit), new["gain"], new["spread"]["reversals"]) == (
        expected,
        pytest.approx(0.0116),
        [23],
    )
    assert (new["spread"]["lower"], new["spread"]["upper"]) == pytest.approx(tuple(interval))
    assert "includes zero" in findings(audit, "replicate_interval", "warn")[0]["summary"]
    with pytest.raises(UserError, match="was not opened"):
        folder.run("confirm")


@pytest.mark.parametrize(
    ("table", "section", "check"),
    [
        (runs(new=[0.76] * 5, seeds=[11] * 5), {}, "cached_duplicate"),
        (runs(digest=[*"abcde", *"fffff"]), {"fingerprint": "digest"}, "cached_duplicate"),
        (runs(digest=[*"abcde"] * 2), {"fingerprint": "digest"}, "cached_duplicate"),
        (runs(data_rev=["a1"] * 9 + ["b2"]), {"controls": ["data_rev"]}, "control_drift"),
        (
            runs(status=["FINISHED"] * 9 + ["FAILED"]),
            {"status": {"column": "status", "ok": ["FINISHED"]}},
            "failed_runs",
        ),
        (runs(new=[*NEW[:4], np.nan]), {}, "failed_runs"),
        (runs().drop(index=6), {"planned": SEEDS}, "planned_runs"),
        (runs(), {"planned": SEEDS[:4]}, "planned_runs"),
    ],
)
def test_runs_that_cannot_be_compared_are_blocked(tmp_path, table, section, check):
    audit = study(tmp_path, table, **section).run()
    assert outcome(audit) == "blocked"
    assert findings(audit, check, "fail")


def test_a_deterministic_analysis_is_no_duplicate_and_has_no_interval(tmp_path):
    audit = study(tmp_path, runs([0.7] * 5, [0.8] * 5)).run()
    assert (outcome(audit), candidate(audit, "new")["spread"]["lower"]) == ("nominate", None)
    assert findings(audit, "cached_duplicate", "pass")


@pytest.mark.parametrize(("policy", "gain"), [("drop", 0.042 / 4), ("worst", (0.042 - 0.006) / 5)])
def test_failed_runs_can_be_dropped_or_count_as_the_worst(tmp_path, policy, gain):
    audit = study(tmp_path, runs(new=[*NEW[:4], np.nan]), on_failure=policy).run()
    assert candidate(audit, "new")["gain"] == pytest.approx(gain)


def test_an_mlflow_export_with_a_failed_run_that_was_repeated(tmp_path):
    table = pd.concat([runs(), runs(status="FAILED", f1=np.nan)[5:6]], ignore_index=True)
    table = table.assign(max_features=["sqrt", 0.5] * 5 + [1], start_time="2024-05-01 14:32:22.339+00:00")
    folder = study(tmp_path, None, status={"column": "status", "ok": "FINISHED"}, planned=SEEDS)
    table.astype({"seed": float}).to_csv(tmp_path / "table.csv")
    audit = folder.run()
    assert (outcome(audit), candidate(audit, "new")["gain"]) == ("nominate", pytest.approx(0.0116))
    assert findings(audit, "failed_runs", "warn") and findings(audit, "run_counts", "pass")


def test_unpaired_runs_get_welchs_interval_and_a_loss_its_sign(tmp_path):
    audit = study(tmp_path, runs(), replicate=None, direction="lower").run()
    spread = candidate(audit, "new")["spread"]
    assert (spread["lower"], spread["upper"]) == pytest.approx(
        tuple(stats.ttest_ind(OLD, NEW, equal_var=False).confidence_interval())
    )
    assert (outcome(audit), spread["agreement"]) == ("abstain", None)


@pytest.mark.parametrize(
    ("names", "sign"),
    [
        ("val_cross_entropy l2 rmsle nll valLoss Loss/val metrics.test_RMSE eval/wer mean_squared_error", -1),
        ("f1 metrics.val_f1_macro valAUC test_roc_auc top5_acc nDCG@10 mAP metrics.json:accuracy R^2", 1),
        ("score cost regret auc_drop 1-auc f1_std loss_reduction -loss neg_mse glossary accuracy_误差", None),
    ],
)
def test_only_well_known_names_have_a_direction(names, sign):
    assert {name: known_sign(name, 0.3, 0.45) for name in names.split()} == dict.fromkeys(names.split(), sign)


@pytest.mark.parametrize(
    ("metric", "stated", "expected", "words"),
    [
        ("val_cross_entropy", None, "abstain", "lower is better (going by its name)"),
        ("val_cross_entropy", "higher", "accept", "higher is better (as the plan states)"),
        ("valAcc", None, "accept", "higher is better (going by its name)"),
    ],
)
def test_the_verdict_states_the_direction(tmp_path, metric, stated, expected, words):
    later = runs(OLD, np.add(NEW, 0.03), [61, 67, 71, 73, 79], phase="confirm")
    table, phase = pd.concat([runs(), later]), {"column": "phase", "values": ["confirm"]}
    folder = study(
        tmp_path,
        table.rename(columns={"f1": metric}),
        {"metric": metric},
        direction=stated,
        confirmation=phase,
    )
    audits = [folder.run(), *([folder.run("confirm")] if expected == "accept" else [])]
    assert outcome(audits[-1]) == expected
    assert all(
        words in each["verdict"]["reasons"][-1] and words in each["contract"]["metric"] for each in audits
    )


@pytest.mark.parametrize(
    ("table", "metric", "section"),
    [
        (runs().rename(columns={"f1": "regret"}), "regret", {}),
        (runs(rmse=lambda table: -table.f1), "rmse", {}),
        (
            pd.DataFrame({"seed": SEEDS, "old": OLD, "new": NEW}),
            None,
            {"candidate": None, "columns": ["old", "new"]},
        ),
    ],
)
def test_any_other_direction_is_asked_for(tmp_path, table, metric, section):
    with pytest.raises(UserError, match="`direction: lower` under `runs`"):
        study(tmp_path, table, {"metric": metric}, **section).run()
    audit = study(tmp_path, table, {"metric": metric}, direction="lower", **section).run()
    assert candidate(audit, "new")["gain"] == pytest.approx(0.0116 if metric == "rmse" else -0.0116)


DVC = """Experiment,rev,typ,Created,parent,State,Executor,f1,model,depth,seed,train.py
,workspace,baseline,,,,,0.79,forest,2,9,ea74735a
,main,baseline,2024-01-02T18:12:25,,,,0.70,linear,,1,ea74735a
lowly-wise,30deee4,branch_commit,2024-01-02T18:12:32,,,,0.79,forest,2,2,ea74735a
pupal-nard,502ae4c,branch_commit,2024-01-02T18:12:31,,,,0.76,forest,2,1,ea74735a
pushy-vine,72bf220,branch_commit,2024-01-02T18:12:30,,,,0.75,forest,4,2,ea74735a
azure-craw,65a7218,branch_commit,2024-01-02T18:12:29,,,,0.74,forest,4,1,ea74735a
lumpy-ball,b748299,branch_base,2024-01-02T18:12:28,,,,0.71,linear,,2,ea74735a
"""
RERUN = "right-trug,7a9362d,branch_base,2024-01-02T18:12:26,,,,0.70,linear,,1,ea74735a\n"


@pytest.mark.parametrize(
    "export", [DVC, DVC + RERUN], ids=["the commit is a run", "the commit was run again"]
)
def test_a_dvc_export_with_models_named_by_two_columns(tmp_path, export):
    folder = study(tmp_path, None, candidate=["model", "depth"], baseline="linear", planned=[1, 2])
    (tmp_path / "table.csv").write_text(export)
    audit = folder.run()
    gains = {each["name"]: each["gain"] for each in audit["candidates"]}
    assert (outcome(audit), gains) == ("nominate", pytest.approx({"forest/2": 0.07, "forest/4": 0.04}))
    assert "DVC's workspace" in findings(audit, "reading")[0]["summary"]


def test_a_plain_plan_is_recorded_without_the_keys_that_it_does_not_use(tmp_path):
    folder = study(tmp_path, runs())
    plan = folder.run()["plan"]
    assert (plan["runs"]["candidate"], "direction" in plan["decision"]) == ("model", False)


def test_levels_count_equally_and_columns_work_like_rows(tmp_path):
    table = pd.DataFrame(
        {
            "set": [*"aaaab", "b"],
            "seed": [1, 2, 3, 4, 1, 2],
            "old": 0.5,
            "new": [0.6, 0.61, 0.59, 0.6, 0.81, 0.79],
        }
    )
    audit = study(tmp_path, table, candidate=None, columns=["old", "new"], within="set").run()
    assert candidate(audit, "new")["gain"] == pytest.approx(0.2)


def test_confirmation_runs_are_opened_once_and_safeguards_hold(tmp_path):
    later = runs(OLD, np.add(NEW, 0.03), [61, 67, 71, 73, 79], phase="confirm")
    section = {"confirmation": {"column": "phase", "values": ["confirm"]}}
    folder = study(tmp_path / "a", pd.concat([runs(), later]), **section)
    audit = folder.run()
    assert (outcome(audit), audit["confirmation"], candidate(audit, "new")["gain"]) == (
        "nominate",
        None,
        pytest.approx(0.0116),
    )
    audit = folder.run("confirm")
    assert (outcome(audit), audit["confirmation"]["gain"]) == ("accept", pytest.approx(0.0416))
    with pytest.raises(UserError, match="refused"):
        study(tmp_path / "a", None, {"minimum_gain": 0.001}, **section).run("confirm")
    slow = pd.concat([runs(seconds=1), later.assign(seconds=9)])
    guarded = study(tmp_path / "b", slow, {"safeguards": [{"metric": "seconds", "at_most": 2}]}, **section)
    assert outcome(guarded.run("confirm")) == "reject"


def test_exploration_runs_relabelled_as_confirmation_are_copies(tmp_path):
    table = pd.concat([runs(), runs(phase="confirm")])
    assert (
        outcome(study(tmp_path, table, confirmation={"column": "phase", "values": ["confirm"]}).run())
        == "blocked"
    )
