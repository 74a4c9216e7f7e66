"""What follows each ordinary mistake, through the real commands."""

import shutil

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, explored_rows, findings
from studies import signal_table, small_plan

pytestmark = pytest.mark.slow


@pytest.fixture
def explored(tmp_path):
    study = Quick(tmp_path / "study", signal_table(), small_plan())
    assert study.run()["verdict"]["outcome"] == "nominate"
    return study


@pytest.fixture
def confirmed(explored):
    assert explored.run("confirm")["verdict"]["outcome"] == "accept"
    return explored


def test_reruns_and_a_second_confirm_append_nothing(confirmed):
    ledger, first = confirmed.ledger, confirmed.audit()["confirmation"]
    assert "Nothing to be done" in confirmed.snakemake()
    assert "Verdict: accept" in confirmed.snakemake("confirm")
    assert (confirmed.ledger, confirmed.audit()["confirmation"]) == (ledger, first)
    assert "agrees with the ledger" in confirmed.unfooled("verify")


def test_a_resaved_renamed_reordered_and_extended_table_keeps_every_side(explored):
    before = explored_rows(explored)
    table = pd.concat([signal_table(), signal_table(40, seed=1)]).sample(frac=1, random_state=0)
    table.assign(note=np.arange(200) % 3).to_csv(explored.path / "new.csv", sep=";", decimal=",", index=False)
    explored.write_plan(small_plan(data={"path": "new.csv"}))
    explored.snakemake()
    assert explored_rows(explored) & set(signal_table().x0) == before
    assert (explored.outcome, explored.audit()["data"]["holdout_rows"]) == ("nominate", 100)


def test_declaring_a_group_after_a_scan_blocked_needs_no_reseal(tmp_path):
    table = signal_table(60).loc[np.repeat(np.arange(60), 4)]
    table = table.assign(
        x3=np.random.default_rng(0).standard_normal(240), subject=[f"s{i}" for i in table.index]
    )
    study = Quick(tmp_path, table.sample(frac=1, random_state=0), small_plan())
    assert study.run()["verdict"]["outcome"] == "blocked"
    assert study.ledger == ""
    study.write_plan(small_plan(data={"group": "subject"}))
    study.snakemake("confirm")
    assert study.audit()["confirmation"]["independent"]


def test_a_new_split_is_blocked_until_resealed_and_then_not_independent(explored):
    explored.write_plan(small_plan(holdout={"seed": 2}))
    assert findings(explored.run(), "seal", "fail")
    assert "record reseal" in explored.snakemake("confirm", ok=False)
    explored.unfooled("record", "reseal", "--reason", "the first seed was a typo")
    audit = explored.run("confirm")
    assert not audit["confirmation"]["independent"]
    assert 0.6 < audit["confirmation"]["seen_share"] < 0.9
    assert "not an independent confirmation" in audit["verdict"]["reasons"][0]


def test_after_the_opening_a_changed_plan_explores_but_cannot_confirm(confirmed):
    confirmed.write_plan(small_plan(decision={"minimum_gain": 0.01}))
    assert "`confirm` is refused" in confirmed.snakemake("confirm", ok=False)
    audit = confirmed.audit()
    assert (audit["verdict"]["outcome"], audit["confirmation"]["current"]) == ("nominate", False)
    assert [event["kind"] for event in audit["history"] if event["after_results"]] == ["rule"]
    assert len(confirmed.entries("opening")) == 1


def test_fresh_rows_get_half_the_alpha_and_a_second_target_its_own(confirmed):
    table = pd.concat([signal_table(), signal_table(60, seed=1)])
    confirmed.write_table(table.assign(z=table.x2 + 0.7 * np.random.default_rng(0).standard_normal(220)))
    confirmed.write_plan(small_plan(data={"exclude": ["z"]}, holdout={"new_rows": "holdout"}))
    confirmed.write_plan(small_plan(data={"target": "z", "exclude": ["y"]}), "second")
    confirmed.run()
    confirmed.snakemake("confirm")
    assert [confirmed.audit()["confirmation"][key] for key in ("look", "alpha", "rows")] == [2, 0.025, 60]
    confirmed.run(plan="second")
    confirmed.snakemake("confirm", "--config", "plan=second")
    second = confirmed.audit("second")
    assert [second["confirmation"][key] for key in ("look", "alpha", "rows")] == [1, 0.05, 140]
    assert [look["target"] for look in second["looks"]] == ["y", "y", "z"]


def test_a_corrected_label_is_rescored_after_amend(confirmed):
    table = signal_table()
    row = table.index[~table.x0.isin(explored_rows(confirmed))][0]
    table.loc[row, "y"] ^= 1
    confirmed.write_table(table)
    assert "record amend" in confirmed.run()["verdict"]["next_step"]
    confirmed.unfooled("record", "amend", "--reason", "a transcription error")
    confirmed.snakemake("confirm")
    first, second = confirmed.audit()["looks"]
    assert [(look["amended"], look["current"], look["look"]) for look in (first, second)] == [
        (False, False, 1),
        (True, True, 1),
    ]
    assert first["score"] != second["score"]
    assert len(confirmed.entries("opening")) == 1


def test_the_confirmation_comes_back_after_the_results_are_deleted(confirmed):
    ledger, first = confirmed.ledger, confirmed.audit()["confirmation"]
    confirmed.snakemake("--delete-all-output")
    assert confirmed.ledger == ledger
    shutil.rmtree(confirmed.path / "results")
    confirmed.snakemake("--forceall")
    assert (confirmed.ledger, confirmed.outcome, confirmed.audit()["confirmation"]) == (
        ledger,
        "accept",
        first,
    )


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(lambda text: text.replace('"alpha":0.05', '"alpha":0.5'), "was edited"), (lambda text: "", "has lost")],
)
def test_an_edited_or_lost_ledger_blocks_until_it_is_restored(confirmed, damage, cause):
    whole, path = confirmed.ledger, confirmed.path / "ledger.jsonl"
    path.write_text(damage(whole))
    assert cause in confirmed.snakemake("confirm", ok=False)
    assert (confirmed.outcome, confirmed.ledger) == ("blocked", damage(whole))
    assert cause in confirmed.unfooled("verify", ok=False)
    confirmed.follow(confirmed.audit()["verdict"]["next_step"], "restore")
    assert (confirmed.ledger, confirmed.run()["verdict"]["outcome"]) == (whole, "accept")


def test_an_older_ledger_is_noticed_when_the_results_are_gone_too(explored):
    older = explored.ledger
    explored.run("confirm")
    (explored.path / "ledger.jsonl").write_text(older)
    shutil.rmtree(explored.path / "results")
    explored.write_plan(small_plan(candidates={"lda": "lda"}))
    said = explored.snakemake("confirm", ok=False)
    assert "put back to an older version" in said
    explored.follow(explored.audit()["verdict"]["next_step"], "restore")
    assert [look["candidate"] for look in explored.run()["looks"]] == ["ridge"]


@pytest.mark.parametrize("arguments", [["logs/confirm.log"], ["-R", "confirm"]])
def test_only_naming_confirm_as_a_target_opens_the_holdout(explored, arguments):
    said = explored.snakemake(*arguments, ok=None)
    assert explored.entries("opening") == []
    assert "Only naming the rule as a target does that: `snakemake -c all confirm`" in said


@pytest.mark.skipif(shutil.which("git") is None, reason="git is not installed")
def test_two_branches_merge_and_count_as_two_looks(explored, tmp_path):
    def git(study, *arguments):
        study.command(["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments])

    (explored.path / ".gitattributes").write_text("ledger.jsonl merge=union\n")
    git(explored, "init", "-b", "main")
    git(explored, "add", ".gitattributes", "ledger.jsonl")
    git(explored, "commit", "-m", "Explore")
    other = explored.copy(tmp_path / "other")
    for study in (explored, other):
        study.run("confirm")
        git(study, "commit", "-am", "Confirm")
    git(explored, "pull", "--no-rebase", "--no-edit", other.path, "main")
    explored.snakemake()
    audit = explored.audit()
    assert [(look["look"], look["alpha"]) for look in audit["looks"]] == [(1, 0.05), (2, 0.025)]
    assert audit["confirmation"]["lower"] < audit["looks"][0]["lower"]
    assert "merged branches: 1" in explored.unfooled("verify")


def test_only_a_listed_approver_can_promote_and_only_an_accept(explored):
    explored.write_plan(small_plan(decision={"approvers": ["lead"]}))
    approve = ("record", "approve", "--reason", "ready", "--by")
    assert "Only an accepted result" in explored.unfooled(*approve, "lead", ok=False)
    assert findings(explored.run("confirm"), "approval", "warn")
    assert "not among `decision.approvers`" in explored.unfooled(*approve, "student", ok=False)
    explored.unfooled(*approve, "lead")
    assert findings(explored.run(), "approval", "pass")


def test_verify_notices_an_edited_report(confirmed):
    report = confirmed.path / "results" / "audit.json"
    report.write_text(report.read_text().replace('"look": 1', '"look": 7'))
    assert "not as the workflow wrote it" in confirmed.unfooled("verify", ok=False)
