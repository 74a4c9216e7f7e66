"""What Snakemake itself does with the rules."""

import re
import shutil

import pytest
from inprocess import Quick
from studies import BIN, ROOT, Folder, signal_table, small_plan

pytestmark = pytest.mark.slow

CANDIDATES = {"ridge": "ridge", "mine": "model.py:build"}
MODEL = (
    "from sklearn.naive_bayes import GaussianNB\n\ndef build(seed):\n    return"
    " GaussianNB(var_smoothing={})\n"
)


def planned_outputs(study, *arguments):
    return " ".join(re.findall(r"output: (.*)", study.snakemake("--dry-run", *arguments)))


def test_cores_change_nothing_and_only_what_changed_is_run_again(tmp_path):
    plan = small_plan(candidates=CANDIDATES, shuffles={"count": 39, "batch": 20})
    study, serial = (
        Folder(tmp_path / "a", signal_table(), plan),
        Quick(tmp_path / "b", signal_table(), plan),
    )
    for folder in (study, serial):
        (folder.path / "model.py").write_text(MODEL.format(1e-9))
    assert "predict_holdout" not in planned_outputs(
        study, "--forceall"
    ) and "/holdout/" not in planned_outputs(study, "gate")
    assert "Verdict: nominate" in study.snakemake()
    for key in ("baseline", "candidates", "selection", "power"):
        assert study.audit()[key] == (serial.run() if key == "baseline" else serial.audit())[key]
    assert "Nothing to be done" in study.snakemake()

    shutil.rmtree(study.path / ".snakemake")
    (study.path / "model.py").write_text(MODEL.format(0.5))
    assert set(re.findall(r"candidates/(\w+)/", planned_outputs(study))) == {"mine"}
    (study.path / "model.py").write_text(MODEL.format(1e-9))
    study.write_plan(plan | {"shuffles": {"count": 70}})
    assert re.findall(r"candidates/\w+/\w+/(\S+)\.json", planned_outputs(study)) == ["shuffles/40-70"] * 2


def test_the_gate_follows_the_verdict(tmp_path):
    study = Quick(tmp_path, signal_table(effect=0), small_plan())
    study.run()
    study.snakemake("gate")
    study.write_plan(small_plan(decision={"require": ["nominate", "accept"]}))
    assert "The gate is shut: the verdict is `abstain`" in study.snakemake("gate", ok=False)
    assert study.outcome == "abstain"


def test_bad_input_gets_a_short_message_and_no_stale_report(tmp_path):
    study = Quick(tmp_path, signal_table(), small_plan())
    study.run()
    for sections, message in [
        ({"candidats": {}}, "Did you mean `candidates`?"),
        ({"data": {"path": "tabel.csv"}}, "Did you mean `table.csv`?"),
        ({"data": {"target": "Y"}}, "Did you mean `y`?"),
    ]:
        study.write_plan(small_plan(**sections))
        for said in (study.snakemake(ok=False), study.unfooled("check", ok=False)):
            assert message in said[-600:]
            assert "Traceback" not in said
    assert not (tmp_path / "results" / "audit.html").exists()


def test_check_previews_and_writes_nothing(tmp_path):
    study = Folder(tmp_path, signal_table(14), small_plan())
    before = sorted(tmp_path.rglob("*"))
    said = study.unfooled("check")
    assert "holdout of 7 rows" in said
    assert "cannot end in `accept`" in said and "`holdout: none`" in said
    assert sorted(tmp_path.rglob("*")) == before


def test_a_hanging_candidate_fails_and_the_others_go_on(tmp_path):
    (tmp_path / "hang.py").write_text("def predict(X, y, folds, seed):\n    sum(range(10**14))\n")
    study = Quick(tmp_path, signal_table(), small_plan())
    study.run()
    study.write_plan(
        small_plan(
            candidates={"ridge": "ridge", "slow": {"procedure": "hang.py:predict", "timeout_minutes": 0.05}}
        )
    )
    study.snakemake()
    assert [(each["name"], each["outcome"]) for each in study.audit()["candidates"]] == [
        ("ridge", "nominated"),
        ("slow", "failed"),
    ]
    assert "timeout_minutes" in study.audit()["candidates"][1]["reason"]


def test_a_candidate_that_crashes_python_fails_by_name_and_the_others_go_on(tmp_path):
    (tmp_path / "c.py").write_text(
        "import ctypes, os\ndef faults(*given):\n    ctypes.string_at(0)\ndef leaves(*given):\n   "
        " os._exit(0)\n"
    )
    crashing = {name: {"procedure": f"c.py:{name}"} for name in ("faults", "leaves")}
    study = Quick(tmp_path, signal_table(), small_plan(candidates={"ridge": "ridge"} | crashing))
    ridge, faults, leaves = study.run()["candidates"]
    assert [each["outcome"] for each in (ridge, faults, leaves)] == ["nominated", "failed", "failed"]
    assert "Segmentation fault" in faults["reason"]
    assert '"c.py", line 3' in faults["traceback"]


def test_power_from_flags(tmp_path):
    study = Folder(tmp_path)
    assert "prior odds 0.25: 0.600" in study.unfooled("power", "--power", "0.3", "--prior-probability", "0.2")
    assert "power: 577" in study.unfooled(
        "power", "--gain", "0.05", "--standard-error", "0.04", "--units", "100"
    )
    assert "goes with `--sd`" in study.unfooled("power", "--gain", "0.05", ok=False)


def test_editing_the_report_or_the_command_line_refits_nothing(tmp_path):
    checkout = tmp_path / "checkout"
    for part in ("src", "workflow", "envs"):
        shutil.copytree(ROOT / part, checkout / part, ignore=shutil.ignore_patterns("__pycache__"))
    study = Quick(tmp_path / "study", signal_table(), small_plan())
    study.run()

    def rules_to_run(edited):
        with (checkout / "src" / "unfooled" / edited).open("a") as source:
            source.write("# An edit.\n")
        said = study.command([BIN / "snakemake", "-s", checkout / "workflow" / "Snakefile", "--dry-run"])
        return set(re.findall(r"rule (\w+):", said))

    assert rules_to_run("report/__init__.py") == rules_to_run("cli/check.py") == {"audit", "all"}
    assert {"split", "shuffle"} <= rules_to_run("stats/ranks.py")


def test_a_candidate_asks_for_its_own_resources_and_that_refits_nothing(tmp_path):
    asks = {"model": "lda", "threads": 2, "memory_mb": 7000, "runtime_minutes": 95, "gpus": 1}
    study = Quick(tmp_path, signal_table(), small_plan(candidates={"ridge": "ridge", "large": asks}))
    jobs = study.snakemake("--dry-run").split("\n[")
    large, ridge = (
        next(job for job in jobs if "rule shuffle" in job and f"={name}," in job)
        for name in ("large", "ridge")
    )
    for words in ("threads: 2", "mem_mb=7000", "runtime=95", "gpu=1"):
        assert (words in large, words in ridge) == (True, False)
    study.run()
    study.write_plan(small_plan(candidates={"ridge": "ridge", "large": "lda"}))
    assert "candidates/" not in planned_outputs(study)
