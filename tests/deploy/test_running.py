"""A generated study under Snakemake's own options, and after accidents."""

import os
import shutil
import signal
import subprocess
import zipfile

import pytest
from deploy.sources import SMALL, generate, numbers

NOTHING = "Nothing to be done"
WAITS_ONCE = """
import os
from sklearn.linear_model import RidgeClassifier

def build(seed):
    if os.path.exists("pause"):
        with open("pause", "w") as pipe:
            pipe.write("waiting")
        os.read(os.pipe()[0], 1)
    return RidgeClassifier()
"""


@pytest.mark.slow
def test_reruns_change_nothing_from_a_kill_to_the_confirmation(small, tmp_path):
    """One long story, since every run costs seconds."""
    (small.path / "waits.py").write_text(WAITS_ONCE)
    small.write_plan(SMALL | {"candidates": {"mine": {"model": "waits.py:build"}}, "shuffles": {"count": 19}})
    os.mkfifo(small.path / "pause")
    with subprocess.Popen(small.line(), cwd=small.path, start_new_session=True) as first:
        try:
            assert (small.path / "pause").read_text() == "waiting"
            assert "Another run is going on" in small.snakemake(ok=False)
        finally:
            os.killpg(first.pid, signal.SIGKILL)
    (small.path / "pause").unlink()

    resumed = small.snakemake()
    assert "rule split" not in small.last_log and "Verdict: nominate" in resumed
    assert "localrule" not in resumed
    again = small.snakemake()
    assert NOTHING in again and "Verdict: nominate" in again

    assert "Verdict: accept" in small.snakemake("confirm")
    confirmed, ledger = numbers(small.audit()), small.ledger
    assert NOTHING in small.snakemake()
    small.snakemake("--report", "report.zip")
    names = {name.rpartition("/")[2] for name in zipfile.ZipFile(small.path / "report.zip").namelist()}
    assert names >= {"audit.html", "audit.json", "performance.csv", "methods.md"}

    small.path = small.path.rename(tmp_path / "moved")
    assert NOTHING in small.snakemake()
    shutil.rmtree(small.path / ".snakemake")
    assert NOTHING in small.snakemake()
    assert (numbers(small.audit()), small.ledger) == (confirmed, ledger)


@pytest.mark.slow
def test_forcing_and_deleting_bring_back_the_same_confirmation(small):
    small.snakemake("confirm")
    confirmed, ledger = numbers(small.audit()), small.ledger
    small.snakemake("--forceall", "confirm")
    assert (numbers(small.audit()), small.ledger) == (confirmed, ledger)
    small.snakemake("--delete-all-output")
    assert not (small.path / "results" / "audit.json").exists()
    small.snakemake()
    assert (numbers(small.audit()), small.ledger) == (confirmed, ledger)


def test_a_jobs_message_is_not_buried(tmp_path, table):
    said = generate(tmp_path, data_path=table, target="Y").snakemake(ok=False)
    assert "Did you mean `y`?" in "".join(said.splitlines()[-5:])
    assert "Error in rule" not in said


def test_a_crash_shows_its_log(tmp_path, table, repository):
    (repository / "src" / "unfooled" / "claims" / "prediction" / "split.py").write_text(
        "raise KeyError('no such thing')"
    )
    said = generate(tmp_path, repository, data_path=table, target="y").snakemake(ok=False)
    assert "Error in rule split" in said and "KeyError: 'no such thing'" in said


def test_the_graph_of_a_large_plan_is_complete(small):
    candidates = {f"m{n}": {"model": "forest", "params": {"max_depth": n + 1}} for n in range(50)}
    small.write_plan(SMALL | {"candidates": candidates, "shuffles": {"count": 9999}})
    lines = small.snakemake("-n", "--quiet", "rules").splitlines()
    counts = dict(words for words in map(str.split, lines) if len(words) == 2)
    assert (counts["screen"], counts["shuffle"]) == ("51", "2000")
