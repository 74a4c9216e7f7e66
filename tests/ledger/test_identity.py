"""No change of the table or the plan may quietly put an explored row in the holdout."""

import shutil

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, explored_rows, findings
from studies import signal_table, small_plan

from unfooled.errors import UserError
from unfooled.ledger.store import COPIES


def with_ids(table):
    return table.assign(key=[f"k{number}" for number in range(len(table))])


def outcome(audit):
    return audit["verdict"]["outcome"]


@pytest.fixture
def study(tmp_path):
    study = Quick(tmp_path, with_ids(signal_table()), small_plan(data={"exclude": ["key"]}))
    study.run()
    return study


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table[::-1],
        lambda table: table[table.columns[::-1]],
        lambda table: table.rename(columns={"x1": "first", "x2": "second", "x3": "third"}),
        lambda table: table.assign(y=table.y.map({0: "no", 1: "yes"})),
        lambda table: table.drop(index=range(0, 160, 7)),
    ],
    ids=["reversed", "columns reordered", "columns renamed", "labels reworded", "rows removed"],
)
def test_rows_keep_their_side(study, change):
    before, table = explored_rows(study, "key"), change(with_ids(signal_table()))
    study.write_table(table)
    assert outcome(study.run()) == "nominate"
    assert explored_rows(study, "key") == before & set(table.key)


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.assign(x1=table.x1 * 10),
        lambda table: table.drop(columns="x3"),
        lambda table: table.round(2)[5:],
    ],
    ids=["rescaled", "column dropped", "rounded and filtered"],
)
def test_doubt_blocks_until_an_id_is_declared(study, change):
    before, table = explored_rows(study, "key"), change(with_ids(signal_table()))
    study.write_table(table)
    assert "`id: key`" in findings(study.run(), "row_identity", "fail")[0]["remedy"]
    study.write_plan(small_plan(data={"id": "key"}))
    assert outcome(study.run()) == "nominate"
    assert explored_rows(study, "key") == before & set(table.key)


@pytest.mark.parametrize("kept", [slice(None), slice(9, None)], ids=["all rows", "some rows"])
def test_a_few_chosen_features_in_another_order_are_no_new_table(study, kept):
    table = signal_table()[["x0", "y"]][kept][::-1]
    study.write_table(table if kept.start else table.assign(x0=table.x0 * 2).rename(columns={"x0": "best"}))
    study.write_plan(small_plan())
    assert findings(study.run(), "row_identity", "fail")


def test_ids_that_were_dealt_again_do_not_move_rows(tmp_path):
    study = Quick(tmp_path, with_ids(signal_table()), small_plan(data={"id": "key"}))
    study.run()
    before = explored_rows(study)
    study.write_table(with_ids(signal_table().sample(frac=1, random_state=0)))
    study.run()
    assert explored_rows(study) == before


def test_a_missing_mark_declared_later_keeps_the_sides(tmp_path):
    table = signal_table()
    table.loc[::9, "x2"] = -200
    study = Quick(tmp_path, table, small_plan())
    study.run()
    before = explored_rows(study)
    study.write_plan(small_plan(data={"missing": [-200]}))
    assert (outcome(study.run()), explored_rows(study)) == ("nominate", before)


def test_another_table_owes_nothing_to_the_first_once_recorded_as_fresh(study):
    study.run("confirm")
    study.write_table(signal_table(200, seed=5).add_prefix("new_"))
    study.write_plan(small_plan(data={"target": "new_y"}, candidates={"lda": "lda"}))
    audit = study.run()
    assert [look["target"] for look in audit["looks"]] == ["y"]
    study.follow(findings(audit, "row_identity", "fail")[0]["remedy"], "--fresh")
    audit = study.run()
    assert (outcome(audit), audit["confirmation"], audit["selection"]["tried"]) == ("nominate", None, 1)
    looks = study.run("confirm")["looks"]
    assert [(look["look"], look["independent"], look["current"]) for look in looks] == [
        (1, True, False),
        (1, True, True),
    ]


@pytest.mark.parametrize(("flags", "independent"), [([], False), (["--fresh"], True)])
def test_other_rows_under_the_same_columns_need_a_reseal(study, flags, independent):
    study.write_table(with_ids(signal_table(seed=5)))
    assert findings(study.run(), "row_identity", "fail")
    study.unfooled("record", "reseal", "--reason", "a new cohort", *flags)
    assert study.run("confirm")["confirmation"]["independent"] == independent


def test_declaring_a_group_after_exploring_needs_a_reseal(tmp_path):
    study = Quick(
        tmp_path, signal_table().assign(cage=np.arange(160) % 40), small_plan(data={"exclude": ["cage"]})
    )
    study.run()
    study.write_plan(small_plan(data={"group": "cage"}))
    assert findings(study.run(), "seal", "fail")


def test_going_back_to_the_first_split_after_a_reseal_is_no_way_round(study):
    study.write_plan(small_plan(data={"exclude": ["key"]}, holdout={"seed": 2}))
    study.unfooled("record", "reseal", "--reason", "curious")
    study.run()
    study.write_plan(small_plan(data={"exclude": ["key"]}, holdout={"seed": 1}))
    assert findings(study.run(), "seal", "fail")


@pytest.mark.parametrize(
    ("change", "data"),
    [
        (lambda table: table.rename(columns={"y": "outcome"}), {"target": "outcome"}),
        (lambda table: pd.concat([table, table[:30]]), {}),
        (lambda table: table.assign(extra=np.sin(np.arange(160))), {}),
        (lambda table: table, {"exclude": ["key", "x3"]}),
    ],
    ids=["target renamed", "rows copied", "feature added", "feature excluded"],
)
def test_opened_rows_cannot_be_passed_off_as_sealed(study, change, data):
    study.run("confirm")
    study.write_table(change(with_ids(signal_table())))
    study.write_plan(small_plan(data={"exclude": ["key"]} | data))
    with pytest.raises(UserError, match="refused"):
        study.run("confirm")
    assert (study.outcome, len(study.entries("opening"))) == ("nominate", 1)


def test_wording_a_new_name_and_a_resaved_file_keep_the_confirmation(tmp_path):
    code = (
        "from sklearn.linear_model import RidgeClassifier\n\ndef build(seed):\n    return"
        " RidgeClassifier({})\n"
    )
    study = Quick(tmp_path, signal_table(), small_plan(candidates={"mine": "m.py:build"}))
    (tmp_path / "m.py").write_text(code.format(""))
    study.run("confirm")
    (tmp_path / "m.py").write_text('"""Notes."""\n# A comment.\n' + code.format(""))
    study.write_table(signal_table()[::-1])
    study.write_plan(
        small_plan(claim="Reworded.", candidates={"renamed": "m.py:build"}, decision={"approvers": ["lead"]})
    )
    assert study.run()["verdict"] | {"reasons": 0, "next_step": 0, "scope": 0} == {
        "scope": 0, "answers": [],
        "stage": "confirmation", "outcome": "accept", "candidate": "renamed", "reasons": 0, "next_step": 0
    }  # fmt: skip
    (tmp_path / "m.py").write_text(code.format("alpha=2"))
    assert outcome(study.run()) == "nominate"


def test_edited_dropped_and_crashed_candidates_stay_in_the_inventory(tmp_path):
    (tmp_path / "m.py").write_text("def build(seed):\n    raise ValueError('no')\n")
    study = Quick(
        tmp_path,
        signal_table(),
        small_plan(candidates={"ridge": "ridge", "knn": "knn", "broken": "m.py:build"}),
    )
    study.run()
    shutil.rmtree(tmp_path / "results")
    study.write_plan(small_plan(candidates={"ridge": {"model": "ridge", "params": {"alpha": 3}}}))
    audit = study.run()
    assert {(each["name"], each["state"], each["status"]) for each in audit["inventory"]} == {
        ("baseline", "current", "ran"),
        ("ridge", "edited", "ran"),
        ("ridge", "current", "ran"),
        ("knn", "dropped", "ran"),
        ("broken", "dropped", "failed"),
    }
    assert (audit["selection"]["tried"], audit["selection"]["compared"]) == (4, 1)
    assert findings(audit, "inventory", "warn")


def test_an_interrupted_opening_can_be_finished_by_the_same_plan_only(study, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr("unfooled.claims.prediction.look.Look.measure", lambda *given, **named: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            study.run("confirm")
    assert (len(study.entries("opening")), study.entries("result")) == (1, [])
    assert not (study.path / "results" / "audit.json").exists()
    study.write_plan(small_plan(data={"exclude": ["key"]}, candidates={"lda": "lda"}))
    with pytest.raises(UserError, match="refused"):
        study.run("confirm")
    study.write_plan(small_plan(data={"exclude": ["key"]}))
    assert (outcome(study.run("confirm")), len(study.entries("opening"))) == ("accept", 1)


def test_results_without_their_ledger_block_even_if_its_copy_is_gone(study):
    (study.path / "ledger.jsonl").unlink()
    for copy in COPIES:
        (study.path / copy).unlink()
    assert "lost" in findings(study.run(), "ledger", "fail")[0]["summary"]


def test_the_ledger_holds_no_identifier_or_value(tmp_path):
    table = signal_table().assign(key=[f"patient-{number}" for number in range(160)])
    study = Quick(tmp_path, table, small_plan(data={"id": "key"}))
    study.run("confirm")
    for text in (study.ledger, (tmp_path / "results" / "audit.json").read_text()):
        assert "patient-" not in text
        assert not any(f"{value:.6f}" in text for value in table.x0[table.x0.abs() > 1])
