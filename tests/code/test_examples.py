"""The worked examples, from the workflow, Python and the command line."""

import re
import runpy
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from inprocess import candidate, findings
from studies import ROOT

from unfooled import shuffle_test
from unfooled.cli import main
from unfooled.usercode import load

pytestmark = pytest.mark.slow

CHEAT = ROOT / "examples" / "cheating_classifier"
MEANS = {"cheating": 0.69, "honest": 0.50}


def table():
    frame = pd.read_csv(CHEAT / "table.csv")
    return frame.drop(columns="y").to_numpy(), frame.y.to_numpy()


def shortened(folder, **sections):
    folder.write_plan(yaml.safe_load((folder.path / "config" / "config.yaml").read_text()) | sections)
    return folder


def test_the_table_is_the_one_that_its_script_makes():
    made = runpy.run_path(CHEAT / "make_table.py")["make_table"]()
    pd.testing.assert_frame_equal(made, pd.read_csv(CHEAT / "table.csv"))


def test_the_workflow_blocks_the_cheat_both_ways_and_nominates_its_twin(example):
    audit = shortened(
        example("cheating_classifier"), shuffles={"count": 39}, replicates={"seeds": [11], "folds": 4}
    ).run()
    for name, mean in MEANS.items():
        for each in (name, f"{name}_as_is"):
            found = candidate(audit, each)
            assert found["shuffles"]["mean"] == pytest.approx(mean, abs=0.03)
            assert (found["outcome"] == "blocked") == (name == "cheating")
    assert {c["subject"] for c in findings(audit, "shuffle_leak", "fail")} == {"cheating", "cheating_as_is"}
    assert (audit["verdict"]["outcome"], audit["verdict"]["candidate"]) == ("nominate", "honest")


@pytest.mark.parametrize("name", MEANS)
@pytest.mark.parametrize(("kind", "suffix"), [("procedure", ""), ("score", "_accuracy")])
def test_python_tells_the_cheat_from_its_twin(name, kind, suffix):
    result = shuffle_test(load(f"{CHEAT}/classifier.py:{name}{suffix}"), *table(), kind, folds=4, shuffles=39)
    assert result.leak == (name == "cheating") != result.passed
    assert result.null_scores.mean() == pytest.approx(MEANS[name], abs=0.03)


@pytest.mark.parametrize("name", ["cheating", "cheating_accuracy", "honest_accuracy"])
def test_the_command_line_tells_them_apart_on_synthetic_data(name):
    done = CliRunner().invoke(main, ["shuffle", f"{CHEAT}/classifier.py:{name}", "--shuffles", "19"])
    assert (done.exit_code, "Leak: yes" in done.output) == (("cheating" in name),) * 2


def test_ten_thousand_shuffles_give_the_exact_mean():
    """A row votes for itself, so it is right when at least two of its four other neighbours agree."""
    X, y = table()
    near = np.square(X[:, None] - X).sum(axis=2).argsort()[:, :5]
    result = shuffle_test(
        lambda X, y: np.mean((y[near].mean(axis=1) > 0.5) == y), X, y, "score", shuffles=10_000
    )
    assert (len(result.null_scores), result.leak) == (10_000, True)
    assert result.null_scores.mean() == pytest.approx(11 / 16, abs=0.01)


def test_the_python_page_runs():
    scope = {}
    for block in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL
    ):
        exec(block, scope)
    assert scope["result"].passed
    scope["test_the_analysis_does_not_leak"]()
    scope["test_the_rate_is_recovered"]()


def test_the_zoo_has_a_plan_that_runs(example):
    audit = shortened(example("zoo"), shuffles={"count": 39}, replicates={"seeds": [11]}).run()
    blocked = {each["name"] for each in audit["candidates"] if each["outcome"] == "blocked"}
    assert blocked == {"selection_bug", "misaligned_bug"}
    assert "imputing_bug" in {c["subject"] for c in findings(audit, "feature_probe", "warn")}


@pytest.mark.skipif(not shutil.which("Rscript"), reason="Rscript is not installed")
def test_an_r_script_is_confirmed_and_never_given_a_test_label(example):
    folder = shortened(example("r_command"), shuffles={"count": 19}, replicates={"seeds": [11], "folds": 2})
    script, given = folder.path / "fit.R", folder.path / "given.log"
    spy = 'cat(nrow(test), names(test), sum(test$x0 %in% train$x0), "\\n", file = "given.log", append = TRUE)'
    script.write_text(f"{script.read_text()}{spy}\n")
    audit = folder.run("confirm")
    assert (audit["verdict"]["outcome"], audit["verdict"]["candidate"]) == ("accept", "in_r")
    calls = [line.split() for line in given.read_text().splitlines()]
    assert {tuple(call[1:-1]) for call in calls} == {tuple(f"x{column}" for column in range(10))}
    assert (calls[-1][0], calls[-1][-1]) == (str(audit["data"]["holdout_rows"]), "0")


GOLUB = """
import numpy as np, pandas as pd

def load(train, test, labels):
    genes = pd.concat(pd.read_csv(path).filter(regex="^[0-9]+$").T for path in (train, test))
    genes = genes.add_prefix("gene_").assign(patient=genes.index.astype(int))
    return genes.merge(pd.read_csv(labels), on="patient")

def predict(X, y, folds, seed, early=False):
    out = np.zeros(len(y))
    for train, test in folds:
        rows = slice(None) if early else train
        pull = (y[rows] - y[rows].mean()) @ X[rows] / X[rows].std(axis=0)
        genes = np.argsort(np.abs(pull))[-20:]
        known = X[train][:, genes]
        out[test] = (X[test][:, genes] - known.mean(axis=0)) / known.std(axis=0) @ np.sign(pull[genes])
    return out

def before(X, y, folds, seed):
    return predict(X, y, folds, seed, early=True)
"""


def test_on_golub_genes_must_be_chosen_inside_the_folds(study, shared):
    names = ("data_set_ALL_AML_train", "data_set_ALL_AML_independent", "actual")
    paths = [str(shared / "golub" / f"{name}.csv") for name in names]
    audit = study(
        {"golub.py": GOLUB},
        {"before": {"procedure": "golub.py:before"}, "inside": {"procedure": "golub.py:predict"}},
        data={"path": paths, "prepare": "golub.py:load", "target": "cancer", "id": "patient"},
    ).run()
    before, inside = (candidate(audit, name) for name in ("before", "inside"))
    assert (before["outcome"], inside["outcome"]) == ("blocked", "nominated")
    assert before["shuffles"]["mean"] > 0.85
    assert inside["shuffles"]["mean"] == pytest.approx(0.5, abs=0.06)
