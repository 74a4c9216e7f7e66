"""No fault may leave a wrong or stale report, or a damaged ledger."""

import errno
import os
import subprocess

import numpy as np
import pytest
from inprocess import Quick, findings
from studies import Folder, signal_table, small_plan

from unfooled.errors import UserError
from unfooled.ledger.store import parse


def numbers(audit):
    return [audit[key] for key in ("verdict", "candidates", "selection", "power")], audit["confirmation"] | {
        "time": ""
    }


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return numbers(Quick(tmp_path_factory.mktemp("clean"), signal_table(), small_plan()).run("confirm"))


def test_a_full_disk_at_every_write_in_turn_changes_nothing(tmp_path, monkeypatch, clean):
    """Every write ends in one rename, so this is also what a kill between any two writes leaves."""
    study, rename, failed = Quick(tmp_path, signal_table(), small_plan()), os.replace, set()

    def failing_once(source, target):
        ledger = study.ledger.count("\n")
        moment = (str(target), ledger) if "figures" not in str(target) else ("a figure", 0)
        if moment not in failed:
            failed.add(moment)
            raise OSError(28, "No space left on device")
        rename(source, target)

    monkeypatch.setattr(os, "replace", failing_once)
    while True:
        try:
            audit = study.run("confirm")
            break
        except OSError:
            assert parse(study.ledger.encode()).fault is None
            if (tmp_path / "results" / "audit.json").exists():
                [opening] = findings(study.audit(), "opening")
                recorded = len(study.entries("opening")) + len(study.entries("result"))
                assert opening["status"] == ["not_applicable", "warn", "pass"][recorded]
    assert len(failed) > 25
    assert (numbers(audit), len(study.entries("opening"))) == (clean, 1)


@pytest.mark.parametrize(
    "pattern",
    [
        "data/*/exploration.npz",
        "data/*/split.json",
        "candidates/ridge/*/shuffles/*",
        "plans/*/selection.json",
    ],
)
@pytest.mark.parametrize("damage", ["truncated", "flipped"])
def test_a_damaged_intermediate_is_named_and_made_again(tmp_path, clean, pattern, damage):
    study = Quick(tmp_path, signal_table(), small_plan())
    study.run()
    [path] = (tmp_path / "results").glob(pattern)
    content = np.frombuffer(path.read_bytes(), dtype=np.uint8).copy()
    content[len(content) // 2] ^= 1
    path.write_bytes(content.tobytes()[: 100 if damage == "truncated" else None])
    if "shuffles" in pattern:
        next((tmp_path / "results").glob("plans/*/selection.json")).unlink()
    with pytest.raises(UserError, match="was damaged or cut short"):
        study.run("confirm")
    assert study.entries("opening") == []
    if "exploration" in pattern:
        path.with_name("split.json").unlink()  # Snakemake makes a rule's outputs together.
    assert numbers(study.run("confirm")) == clean


@pytest.mark.parametrize("victim", ["table.csv", "model.py"])
def test_an_edit_during_a_job_is_refused(tmp_path, victim):
    (tmp_path / "model.py").write_text(
        "from sklearn.linear_model import RidgeClassifier\n"
        f"open({victim!r}, 'a').write('0,0,0,0,1\\n')\n"
        "def build(seed):\n    return RidgeClassifier()\n"
    )
    with pytest.raises(UserError, match="changed during the run"):
        Quick(tmp_path, signal_table(), small_plan(candidates={"mine": "model.py:build"})).run()
    assert not list(tmp_path.glob("results/candidates/mine/*/*.json"))


def test_a_model_that_crashes_on_the_sealed_rows_spends_nothing(tmp_path):
    (tmp_path / "model.py").write_text(
        "from sklearn.linear_model import RidgeClassifier\n"
        "class Picky(RidgeClassifier):\n"
        "    def fit(self, X, y):\n        assert len(X) < 75\n        return super().fit(X, y)\n"
    )
    study = Quick(tmp_path, signal_table(), small_plan(candidates={"picky": "model.py:Picky"}))
    with pytest.raises(UserError, match="The holdout was not opened"):
        study.run("confirm")
    assert study.entries("opening") == []


def test_a_file_system_without_locks_is_refused_with_the_remedy(tmp_path, monkeypatch):
    def no_locks(*given):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    monkeypatch.setattr("fcntl.flock", no_locks)
    study = Quick(tmp_path, signal_table(), small_plan())
    with pytest.raises(UserError, match="Move the study to a file system with locks"):
        study.run()
    assert study.ledger == ""


@pytest.mark.parametrize(
    ("options", "remedy"),
    [("size=300k", "Free some space"), ("size=9m", "copy the study")],
    ids=["full", "read-only"],
)
def test_a_full_or_read_only_disk_gets_a_message(tmp_path, options, remedy):
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", options, "tmpfs", tmp_path], capture_output=True
    ).returncode:
        pytest.skip("a small disk cannot be mounted here")
    try:
        study = Folder(tmp_path, signal_table(3000), small_plan())
        if remedy == "copy the study":
            subprocess.run(["mount", "-o", "remount,ro", tmp_path], check=True)
        said = study.snakemake(ok=False)
    finally:
        subprocess.run(["umount", tmp_path], check=True)
    assert remedy in said
    assert "Traceback" not in said and 'File "' not in said
