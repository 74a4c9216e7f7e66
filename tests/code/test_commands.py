"""Programs as candidates, and `unfooled shuffle`."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from inprocess import findings
from studies import signal_table

from unfooled.api.inputs import make_problem
from unfooled.api.progress import QUIET_SECONDS, Counter
from unfooled.candidates.command import Command
from unfooled.candidates.contract import Setup
from unfooled.cli import main
from unfooled.errors import AnalysisError, UserError


def outputs(command):
    """For one fold of three rows, with `yes` as the positive class."""
    X, y = pd.DataFrame({"x": np.arange(6.0)}), np.array(["no", "yes"] * 3)
    problem = make_problem(X, y, "classification", "roc_auc", None, {}, 2)
    setup = Setup(problem, problem.folding(2, 0), 7, only=0)
    return Command(command).bind(setup).predict(problem.design.y[None])


@pytest.mark.parametrize(
    "text",
    [
        "0.2\n0.9\n0.4",
        "p\n0.2\n0.9\n0.4",
        '"","x"\n"1",0.2\n"2",0.9\n"3",0.4',
        "id,pred\n1,0.2\n2,0.9\n3,0.4",
        "0,0.2\n1,0.9\n2,0.4",
        "yes,no\n0.2,0.8\n0.9,0.1\n0.4,0.6",
        "prediction,probability\nno,0.2\nyes,0.9\nno,0.4",
    ],
)
def test_the_usual_layouts_of_a_predictions_file_agree(text, tmp_path):
    (tmp_path / "made").write_text(text)
    found = outputs(f'cp {tmp_path}/made "{{predictions}}"')
    assert (found.scores.ravel().tolist(), found.predictions.tolist()) == ([0.2, 0.9, 0.4], [[0, 1, 0]])


@pytest.mark.parametrize(
    ("command", "error", "words"),
    [
        ("exit 3", AnalysisError, "status 3"),
        ("exit 139", AnalysisError, "status 139"),
        ("true", AnalysisError, "no readable CSV"),
        ("echo 1 > {predictions}", AnalysisError, "for 3 rows"),
        ("printf 'yes\\nNA\\nno' > {predictions}", AnalysisError, "1 of its predictions are NaN"),
        ("printf 'yes\\nmaybe\\nyes' > {predictions}", AnalysisError, "`maybe`"),
        ("not-installed-anywhere", UserError, "Install"),
        ("echo there is no package called glmnet; exit 1", UserError, "Install"),
        ("exit 137", UserError, "killed"),
    ],
)
def test_a_commands_faults_are_told_from_the_machines(command, error, words):
    with pytest.raises(error, match=words):
        outputs(command)


def test_a_script_that_names_the_table_is_blocked_but_a_comment_is_not(study):
    script = "cut -d, -f1 $2 > $3\n"
    files = {"peeks.sh": f'head "table.csv"\n{script}', "mentions.sh": f'# was "table.csv"\n{script}'}
    slots = "{train} {test} {predictions}"
    candidates = {name[:-3]: {"command": f"sh {name} {slots}"} for name in files}
    audit = study(files, candidates, replicates={"seeds": [1], "folds": 2}, shuffles={"count": 19}).run()
    found = {check["subject"]: check["status"] for check in findings(audit, "outside_files")}
    assert found == {"peeks": "fail", "mentions": "pass"}


SCRIPT = """
import multiprocessing, warnings
import numpy as np

def _accuracy(X, y, keep):
    sign = np.sign((y[::2] - y[::2].mean()) @ X[::2, keep])
    return np.mean(((X[1::2, keep] - X[::2, keep].mean(axis=0)) @ sign > 0) == y[1::2])

def selects_first(X, y):
    return _accuracy(X, y, np.argsort(np.abs((y - y.mean()) @ X))[-10:])

def chatty_counts(X, y):
    print("fitting")
    warnings.warn("slow to converge")
    assert X.min() >= 0
    return _accuracy(np.log(X), y, slice(None))

def narrow(X, y):
    return _accuracy(X @ np.eye(10), y, slice(None))

def on_table(X, y):
    return _accuracy(X[["x0", "x1"]].to_numpy(), y.to_numpy(), slice(None))

def percent(X, y):
    return 100 * narrow(X, y)

def spawning():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply_async(_accuracy, (np.eye(4), np.ones(4), slice(None))).get(60)
"""


@pytest.fixture
def shuffle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper.py").write_text(SCRIPT)
    signal_table().to_csv("table.csv", index=False)
    return lambda name, *flags: CliRunner().invoke(main, ["shuffle", f"paper.py:{name}", *flags])


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["selects_first"], 1, "1,000 features"),
        (["narrow"], 0, "Not tested"),
        (["on_table", "--frame", "--data", "table.csv", "--target", "y"], 0, "Leak: none found"),
        (["percent"], 2, "Divide percentages by 100"),
        (["narow"], 2, "Did you mean `narrow`?"),
        (["spawning"], 2, "should take (X, y)"),
        (["narrow", "--data", "table.csv"], 2, "go together"),
        (["narrow", "--group", "subject"], 2, "need `--data`"),
    ],
)
def test_the_command_lines_exit_status(shuffle, arguments, status, words):
    done = shuffle(*arguments)
    assert (done.exit_code, words in done.output) == (status, True), done.output


def test_code_for_counts_is_given_counts_and_its_chatter_is_dropped(shuffle):
    done = shuffle("chatty_counts")
    assert (done.exit_code, "fitting" in done.output) == (0, False)
    assert done.output.count(" counts") == done.output.count("slow to converge") == 5


def test_a_scripts_functions_reach_spawned_workers(shuffle):
    code = "from unfooled.usercode import load; print(load('paper.py:spawning')())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "0.0\n"


def test_progress_is_shown_only_once_a_run_is_long(monkeypatch, capsys):
    now = [0.0]
    monkeypatch.setattr("unfooled.api.progress.time.monotonic", lambda: now[0])
    counter = Counter(4, "runs", shown=True)
    counter(1)
    assert not capsys.readouterr().err
    now[0] = 2 * QUIET_SECONDS
    counter(1)
    assert "2 of 4 runs, about 6 s left" in capsys.readouterr().err
