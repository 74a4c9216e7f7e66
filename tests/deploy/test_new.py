import numpy as np
import pandas as pd
import pytest
from deploy.sources import files, run
from studies import BIN, Folder, signal_table

from unfooled.claims.prediction.draft import draft_plan
from unfooled.plan.loading import load_plan


def new(folder, *arguments, ok=True):
    return run(folder, BIN / "unfooled", "new", *arguments, ok=ok)


def subjects():
    """Six near-identical rows of each of 40 people."""
    rng = np.random.default_rng(0)
    frame = signal_table(40).loc[np.repeat(range(40), 6)].reset_index(drop=True)
    frame[["x0", "x1", "x2", "x3"]] += rng.normal(0, 0.05, (240, 4))
    return frame.assign(person=[f"P{number // 6:02}" for number in range(240)])


def suggested(tmp_path, frame, **settings):
    frame.to_csv(tmp_path / "table.csv", index=False)
    return draft_plan(str(tmp_path / "table.csv"), "y", settings).hints


def test_a_likely_group_is_a_comment_that_works_once_it_is_uncommented(tmp_path):
    subjects().to_csv(tmp_path / "table.csv", index=False)
    assert "`group: person`" in new(tmp_path, "deep/étude 1", "--data", "table.csv", "--target", "y")
    plan = tmp_path / "deep" / "étude 1" / "config" / "config.yaml"
    assert load_plan(plan).plan.table.group is None
    plan.write_text(plan.read_text().replace("# group: person", "group: person"))
    assert "A unit is a group" in Folder(plan.parents[1]).unfooled("check")


def test_options_go_into_the_plan_in_an_empty_folder(tmp_path):
    frame = subjects().rename(columns={"person": "no", "x3": "a: b"})
    frame.assign(y=frame.y.map({0: "well", 1: "ill"})).to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "here").mkdir()
    options = [
        "--group",
        "no",
        "--positive",
        "ill",
        "--exclude",
        "a: b",
        "--exclude",
        "x2",
        "--confounds",
        "x1",
    ]
    new(tmp_path / "here", ".", "--data", "../table.csv", "--target", "y", *options)
    data = load_plan(tmp_path / "here" / "config" / "config.yaml").plan.table
    assert (data.group.column, data.positive, data.confounds) == ("no", "ill", ["x1"])
    assert [column.name for column in data.exclude] == ["a: b", "x2"]
    assert data.path == ["resources/table.csv"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["full", "--target", "y"], "`full` exists and is not an empty folder"),
        (["a/b", "--target", "Y"], "`--target` names `Y`, which is not a column"),
        (["a/b", "--target", "y", "--site", "ward"], "`--site` names `ward`, which is not a column"),
        (["a/b", "--target", "y", "--positive", "2"], "`--positive` is `2`, but the classes are"),
        (["a/b", "--target", "y", "--data", "nowhere.csv"], "there is no such file"),
    ],
)
def test_a_refusal_is_one_line_and_leaves_nothing(tmp_path, table, arguments, message):
    (tmp_path / "full").mkdir()
    (tmp_path / "full" / "notes.txt").touch()
    said = new(tmp_path, "--data", table, *arguments, ok=False)
    assert message in said and said.count("\n") == 1
    assert [path.name for path in tmp_path.iterdir()] == ["full"] and files(tmp_path) == {"full/notes.txt"}


def test_an_ordinary_table_needs_no_hints(tmp_path):
    assert suggested(tmp_path, signal_table()) == []


def test_whole_numbers_ask_for_the_task_until_it_is_given(tmp_path):
    frame = signal_table().assign(y=np.random.default_rng(0).choice([3, 4, 5, 8], 160))
    (hint,) = suggested(tmp_path, frame)
    assert hint.needed and hint.lines == ["task: classification", "task: regression"]
    assert suggested(tmp_path, frame, task="regression") == []


def test_labels_that_do_not_say_which_is_positive_get_both_choices(tmp_path):
    frame = signal_table()
    (hint,) = suggested(tmp_path, frame.assign(y=frame.y.map({0: "well", 1: "ill"})))
    assert not hint.needed and hint.lines == ["positive: ill", "positive: well"]


def test_a_remedy_that_only_a_plan_can_hold_does_not_stop_the_study(tmp_path):
    frame = signal_table()
    (hint,) = suggested(
        tmp_path,
        frame.assign(y=pd.Series(frame.x0, dtype=object).mask(frame.x1 > 0, "lost")),
        task="regression",
    )
    assert hint.needed and "`data.missing`" in hint.why
