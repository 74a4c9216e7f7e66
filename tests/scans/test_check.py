"""`unfooled check` on blocked plans, and its remedies pasted as they are printed."""

import contextlib
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from inprocess import Quick
from scans import kinds, worlds
from studies import signal_table, small_plan

from unfooled.cli.check import command


def check(study, *arguments):
    with contextlib.chdir(study.path):
        return CliRunner().invoke(command, arguments, catch_exceptions=False)


def paste(study, said):
    """Follow the first block of YAML that `check` printed, as a user would in an editor."""
    path, place, block = re.search(r"Paste this into (\S+), (.*):\n\n((?:.+\n)+)", said).groups()
    text = (study.path / path).read_text()
    for key in re.findall(r"`(\w+)`", place.partition("in place of")[2]):
        text = re.sub(rf"^( *){key}:.*\n(\1[ -].*\n)*", "", text, flags=re.MULTILINE)
    under_data = "after `data:`" in place
    (study.path / path).write_text(text.replace("data:\n", f"data:\n{block}") if under_data else text + block)


def test_all_remedies_come_once_in_one_block_that_names_the_plan(tmp_path):
    frame = worlds.subjects(np.random.default_rng(0), count=80, repeats=3)
    frame = frame.assign(grade=frame.y, stage=2 * frame.y)
    study = Quick(tmp_path, frame, small_plan())
    study.write_plan(small_plan(data={"exclude": ["x1"]}), "other")
    said = check(study, "--plan", "other").output
    assert "would be blocked" in said and "ready" not in said
    assert said.count("group: who") == said.count("exclude: [x1, grade, stage]") == 1
    assert "config/other.yaml, on the line after `data:`, in place of its `exclude`" in said
    paste(study, said)
    assert "The plan is ready" in check(study, "--plan", "other").output


def test_a_plan_that_cannot_decide_is_not_called_ready(tmp_path):
    done = check(Quick(tmp_path, signal_table(10), small_plan()))
    assert done.exit_code == 0
    assert "cannot end in `accept`" in done.output and "ready" not in done.output


def with_subjects(rng, name):
    """200 people with a real effect, and three like rows of each."""
    frame = kinds.sound(rng, 200).iloc[np.repeat(range(200), 3)]
    frame.iloc[:, :5] += rng.normal(0, 0.3, (600, 5)).round(3)
    return worlds.shuffled(frame.assign(**{name: [f"s{at // 3}_{at % 3}" for at in range(600)]}), rng)


def drifting(rng):
    frame = worlds.series(rng, 1_500, memory=0.97)
    return frame.assign(y=frame.x0 + rng.normal(size=1_500))


BLOCKED = {
    "exclude": kinds.sum_of_parts,
    "several": lambda rng: kinds.follow_up(rng).assign(grade=lambda t: t.y, later=lambda t: t.x4[t.y == 1]),
    "counter": kinds.restarting_counter,
    "group": lambda rng: with_subjects(rng, "file"),
    "site": lambda rng: kinds.sound(rng).assign(
        clinic=lambda t: np.where(rng.random(400) < 0.3 + 0.4 * t.y, "a", "b")
    ),
    "ordered": drifting,
    "time": lambda rng: drifting(rng).assign(date=pd.date_range("2020-01-01", periods=1_500)),
    "acknowledge": kinds.interpolated,
}


@pytest.mark.parametrize("kind", BLOCKED)
def test_the_pasted_block_clears_into_a_study_that_decides(tmp_path, kind):
    frame = BLOCKED[kind](np.random.default_rng(0))
    study = Quick(tmp_path, frame, small_plan())
    done = check(study)
    said = done.output
    assert (done.exit_code, "would be blocked" in said) == (1, True)
    paste(study, said)
    done = check(study)
    assert (done.exit_code, "The plan is ready" in done.output) == (0, True)
    assert study.run("confirm")["verdict"]["outcome"] == "accept"
