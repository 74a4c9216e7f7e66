"""On a real Slurm that the tests start for themselves, never on a cluster that is already there."""

import os
import shutil

import pytest
from deploy.sources import SMALL, documented, generate, numbers
from studies import BIN, ROOT

pytestmark = [
    pytest.mark.skipif(shutil.which("slurmctld") is None, reason="Slurm is not installed"),
    pytest.mark.skipif(os.geteuid() != 0, reason="starting a Slurm needs root"),
    pytest.mark.slow,
]
KILLED_ONCE = """
import os, signal
from sklearn.linear_model import RidgeClassifier

def build(seed):
    if "SLURM_JOB_ID" in os.environ and not os.path.exists("MARK"):
        open("MARK", "w").close()
        os.kill(os.getpid(), signal.SIGKILL)
    return RidgeClassifier()
"""
THEN_LIST = '"$@" && squeue --noheader --states all --sort i --format "%k %T %m" > jobs.txt'
WITHOUT_ACCOUNTING = ["--slurm-status-command", "squeue", "--slurm-no-account"]
SNAKEMAKE = [BIN / "snakemake", "--profile", "profiles/slurm", *WITHOUT_ACCOUNTING]


def on_slurm(study, *arguments):
    """Returns the rule, the state and the megabytes of each job that was submitted."""
    study.command([ROOT / ".ci" / "with-slurm", "sh", "-c", THEN_LIST, "sh", *SNAKEMAKE, *arguments])
    jobs = map(str.split, (study.path / "jobs.txt").read_text().splitlines())
    return [
        (name.removeprefix("rule_").partition("_wildcards")[0], state, int(memory.removesuffix("M")))
        for name, state, memory in jobs
    ]


def test_the_example_gives_the_same_numbers_as_on_one_machine(tmp_path):
    local, cluster = generate(tmp_path), generate(tmp_path, project_slug="étude 2")
    local.snakemake("confirm")
    submitted = {rule for rule, _, _ in on_slurm(cluster, "confirm")}
    assert numbers(cluster.audit()) == numbers(local.audit())
    assert cluster.audit()["verdict"]["stage"] == "confirmation"
    # No rule that writes to the ledger is among them.
    assert submitted == {
        "split",
        "screen",
        "replicate",
        "shuffle",
        "finish_export_model_select",
        "predict_holdout",
    }


def test_a_killed_job_is_retried_with_more_memory_and_changes_nothing(small, tmp_path):
    (small.path / "killed.py").write_text(KILLED_ONCE.replace("MARK", str(tmp_path / "killed")))
    small.write_plan(SMALL | {"candidates": {"mine": {"model": "killed.py:build"}}}, "second")
    local = small.copy(tmp_path / "local")
    local.snakemake("--config", "plan=second")
    jobs = on_slurm(small, "--config", "plan=second")
    ((rule, _, memory),) = [job for job in jobs if job[1] != "COMPLETED"]
    assert (rule, "COMPLETED", 2 * memory) in jobs
    assert [rule for rule, _, _ in jobs].count("replicate") == 4  # two seeds, of the baseline and of `mine`
    assert numbers(small.audit("second")) == numbers(local.audit("second"))


# Kills Snakemake once it has a job in the queue, which a closed partition keeps there.
KILL_THEN_CANCEL = """
scontrol update PartitionName=all State=DOWN
"$@" &
until grep -qs 'has been submitted' .snakemake/log/*.log; do kill -0 $!; sleep 0.2; done
kill -9 $!
sbatch --job-name unrelated --wrap true
squeue --noheader --format %j > before.txt
{cancel}
squeue --noheader --format %j > after.txt
"""


def test_the_manuals_command_cancels_what_a_killed_run_left_and_nothing_else(small):
    script = KILL_THEN_CANCEL.format(cancel=documented("clusters.md", "sed -n"))
    small.command([ROOT / ".ci" / "with-slurm", "sh", "-ec", script, "sh", *SNAKEMAKE])
    assert len((small.path / "before.txt").read_text().split()) == 2
    assert (small.path / "after.txt").read_text().split() == ["unrelated"]
    assert "Verdict: nominate" in small.snakemake()
