"""The rules, the Python calls and a rehearsal do the same work, and a finding acts by its gate."""

import contextlib
import importlib
import re
import sys
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from inprocess import OnDemand, Quick, candidate, findings
from studies import Folder, signal_table, small_plan

import unfooled
from unfooled.discovery import modules_with
from unfooled.errors import UserError

NUMBERS = ("verdict", "data", "baseline", "candidates", "selection", "power", "diagnostics", "contract")


def assert_alike(rehearsed, audit):
    rehearsed = rehearsed.model_dump(mode="json")
    audit["diagnostics"]["importance"] = []  # A rehearsal measures it only if asked to.
    assert {key: rehearsed[key] for key in NUMBERS} == {key: audit[key] for key in NUMBERS}
    assert rehearsed["confirmation"] | {"time": ""} == audit["confirmation"] | {"time": ""}


def clinic_table():
    rng, table = np.random.default_rng(0), signal_table(200)
    table = table.assign(ward=rng.choice(["north", "south"], 200), y=table.y.map({0: "well", 1: "ill"}))
    return table.assign(x2=table.x2.mask(rng.random(200) < 0.1))


def test_a_rehearsal_gives_the_workflows_numbers_and_writes_nothing(tmp_path, monkeypatch):
    study = Folder(tmp_path / "study", clinic_table(), {"data": {"path": "table.csv", "target": "y"}})
    study.snakemake("confirm")
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    rehearsed = unfooled.rehearse(clinic_table(), {"data": {"target": "y"}})
    assert_alike(rehearsed, study.audit())
    assert (rehearsed.verdict.outcome, list(tmp_path.joinpath("empty").iterdir())) == ("accept", [])


@pytest.mark.parametrize(
    ("columns", "data"),
    [
        ({"person": np.arange(200) // 2}, {"group": "person"}),
        ({"day": pd.date_range("2020-01-01", periods=200)}, {"time": "day"}),
        ({}, {"site": "ward", "confounds": ["x3"]}),
    ],
    ids=["groups", "time", "sites and confounds"],
)
def test_a_rehearsal_keeps_to_the_design(tmp_path, columns, data):
    table, plan = clinic_table().assign(**columns), small_plan(data=data)
    assert_alike(unfooled.rehearse(table, plan), Quick(tmp_path, table, plan).run("confirm"))


def test_a_rehearsal_of_noise_abstains_and_one_of_runs_needs_no_file():
    audit = unfooled.rehearse(signal_table(effect=0), small_plan())
    assert (audit.verdict.outcome, audit.confirmation) == ("abstain", None)
    runs = pd.DataFrame({"old": [0.70, 0.71, 0.69, 0.72], "new": [0.75, 0.77, 0.74, 0.76]})
    plan = {"runs": {"columns": ["old", "new"], "baseline": "old", "direction": "higher"}}
    assert unfooled.rehearse(runs, plan).candidates[0].gain == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("table", "plan", "message"),
    [
        (signal_table().to_numpy(), small_plan(), "Give a pandas DataFrame"),
        (signal_table(), "config.yaml", "must be a dict"),
        (signal_table(), {"data": {"target": "Y"}}, "Did you mean `y`"),
        (signal_table(), {"data": {"targt": "y"}}, "Did you mean `target`"),
    ],
)
def test_a_rehearsal_refuses_what_a_plan_does(table, plan, message):
    with pytest.raises(UserError, match=message):
        unfooled.rehearse(table, plan)


BACKWARDS = """
from sklearn.linear_model import LogisticRegression
class Backwards(LogisticRegression):
    def fit(self, X, y):
        return super().fit(X, 1 - y)
def build(seed):
    return Backwards()
"""


def test_a_classifier_fitted_on_the_wrong_class_fails_alike_everywhere(tmp_path):
    (tmp_path / "backwards.py").write_text(BACKWARDS)
    table = signal_table()
    audit = Quick(tmp_path, table, small_plan(candidates={"mine": "backwards.py:build"})).run()
    result = unfooled.shuffle_test(
        f"{tmp_path}/backwards.py:build", table.drop(columns="y"), table.y, shuffles=19
    )
    failed = [(check.id, check.summary) for check in result.checks if check.status == "fail"]
    assert failed == [(each["id"], each["summary"]) for each in audit["checks"] if each["status"] == "fail"]
    assert (failed[0][0], result.passed, candidate(audit, "mine")["outcome"]) == (
        "positive_control",
        False,
        "blocked",
    )


NEW_CHECK = """
from unfooled.records.base import Finder
finding = Finder("brand_new", {gate!r})
def check(seen):
    yield finding("fail", "Something is amiss.", "Mend it.")
"""
GATES = [
    "correctness", "comparability", "independent_repeats", "stability", "practical_significance",
    "safeguards", "honest_selection", "confirmation", "authority",
]  # fmt: skip


@contextlib.contextmanager
def check_added(stage, gate, folder):
    """As the manual says: a file in the stage's folder."""
    package = importlib.import_module(f"unfooled.checks.{stage}")
    (folder / "brand_new.py").write_text(NEW_CHECK.format(gate=gate))
    package.__path__.append(str(folder))
    modules_with.cache_clear()
    try:
        yield
    finally:
        package.__path__.remove(str(folder))
        sys.modules.pop(f"{package.__name__}.brand_new", None)
        modules_with.cache_clear()


@pytest.mark.parametrize("gate", GATES)
@pytest.mark.parametrize("stage", ["split", "code", "candidate"])
def test_a_new_failing_check_keeps_the_holdout_sealed(tmp_path, stage, gate):
    with check_added(stage, gate, tmp_path):
        audit = unfooled.rehearse(signal_table(), small_plan(replicates={"seeds": [1], "folds": 3}))
    assert audit.verdict.outcome == ("blocked" if gate in GATES[:3] else "abstain")
    assert audit.confirmation is None
    assert any("Something is amiss" in reason for reason in audit.verdict.reasons)


@pytest.mark.parametrize("gate", ["comparability", "confirmation"])
def test_a_new_failing_check_keeps_imported_runs_sealed(tmp_path, gate):
    rng = np.random.default_rng(0)
    runs = pd.DataFrame(
        {"old": rng.normal(0.7, 0.01, 10), "new": rng.normal(0.8, 0.01, 10), "phase": [*"ab"] * 5}
    )
    section = {"path": "table.csv", "columns": ["old", "new"], "baseline": "old", "direction": "higher"}
    study = Quick(
        tmp_path / "s", runs, {"runs": section | {"confirmation": {"column": "phase", "values": "b"}}}
    )
    with check_added("runs", gate, tmp_path), pytest.raises(UserError, match="was not opened"):
        study.run("confirm")
    assert findings(study.audit(), "brand_new", "fail")


def test_each_rule_has_as_inputs_the_evidence_that_its_job_asks_for(tmp_path):
    study = Folder(tmp_path, signal_table(), small_plan())
    planned = re.findall(r"input: (.*)\n\s+output: (.*)", study.snakemake("--dry-run", "confirm"))
    inputs = {output: set(given.split(", ")) for given, outputs in planned for output in outputs.split(", ")}
    asked, running = defaultdict(set), ["the end"]

    class Watched(OnDemand):
        def run(self, job):
            running.append(str(job.path))
            super().run(job)
            running.pop()

        def result(self, job):
            asked[running[-1]].add(str(job.path))
            return super().result(job)

    with contextlib.chdir(tmp_path):
        workspace = Watched.load({})
        for job in [workspace.select(), *workspace.claims[0].exports(), *workspace.claims[0].holdout_jobs()]:
            workspace.result(job)
    del asked["the end"]
    assert len(asked) > 8
    assert {output: needs - inputs[output] for output, needs in asked.items() if needs - inputs[output]} == {}
