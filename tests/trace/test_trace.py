"""`unfooled trace` names the line that leaks, and clears only what it has seen through."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from studies import ROOT

from tests.trace.twins import LOOKALIKES, SCORE, SPLIT, START, TWINS, files
from unfooled.cli import main
from unfooled.errors import UserError
from unfooled.plan.table import Group
from unfooled.trace.examine import examine
from unfooled.trace.findings import KINDS
from unfooled.trace.interpreter import Runs, started
from unfooled.trace.source import Source

HONEST = f"{START}{SPLIT}\n{SCORE}\n"
QUICK = {name.partition(":")[0]: name for name in TWINS}.values()
"""One pair of each kind."""


@pytest.fixture(scope="module")
def interpreter():
    with started(sys.executable) as running:
        yield running


@pytest.fixture
def folder(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(160, 8)).round(4)).add_prefix("x")
    table["lab"] = np.where(rng.random(160) < 0.3, np.nan, rng.normal(size=160).round(3))
    table["town"] = rng.choice(list("abcdefghijkl"), 160)
    table["home"] = np.arange(160) // 4
    table["ill"] = (table.x0 + 2 * rng.normal(size=160) > 1).astype(int)
    table.to_csv(tmp_path / "patients.csv", index=False)
    pd.concat([table, table[:60]]).to_csv(tmp_path / "repeats.csv", index=False)
    visits = table.iloc[np.arange(160) // 4].assign(home=table.home.to_numpy())
    visits[[f"x{i}" for i in range(8)]] += rng.normal(0, 0.2, (160, 8))
    visits.to_csv(tmp_path / "visits.csv", index=False)
    return tmp_path


@pytest.fixture
def trace(interpreter, folder):
    def traced(text, target=None, group=None, **options):
        (folder / "analysis.py").write_text(text)
        return examine(Runs(interpreter, Source.read(folder / "analysis.py"), **options), target, group)

    return traced


@pytest.mark.parametrize("leaky", [True, False], ids=["leaky", "honest"])
@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in TWINS]
)
def test_a_leak_is_named_at_its_line_and_its_twin_is_clean(trace, folder, name, leaky):
    kind = name.partition(":")[0]
    texts, marked = files(TWINS[name], leaky=leaky)
    (folder / "helper.py").write_text(texts.get("helper.py", ""))
    outcome = trace(
        texts["analysis.py"], group=Group(column="home") if kind == "groups_on_both_sides" else None
    )
    assert outcome.verdict == (KINDS[kind].level if leaky else "clean"), str(outcome)
    found = {(each.kind, each.place.file, each.place.line) for each in outcome.findings}
    assert found == {(kind, *place) for place in marked}, str(outcome)


@pytest.mark.parametrize("name", LOOKALIKES)
def test_what_only_looks_like_a_leak_is_clean(trace, name):
    outcome = trace(START + LOOKALIKES[name])
    assert outcome.verdict == "clean", str(outcome)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"{START}X['z'] = df['absent']\n{SPLIT}\n{SCORE}", 15),
        (f"{START}print(absent)\n{SPLIT}\n{SCORE}", 15),
        (f"{HONEST}print(f1_score(yb, absent))", 17),
        (f"{HONEST}raise SystemExit(3)", 17),
        ("x = (", 1),
        (f"{START}try:\n  X = X[['absent']]\nexcept KeyError:\n  pass\n{SPLIT}\n{SCORE}", 16),
        (f"{START}print(cross_val_score(model, X, y, cv=2, scoring=lambda *_: 1 / 0))", 15),
        (
            (
                f"{START}from contextlib import suppress\nwith suppress(Exception):\n  X ="
                f" X[['absent']]\n{SPLIT}\n{SCORE}"
            ),
            17,
        ),
        (f"{START}try:\n  X = X[['absent']]\nexcept KeyError:\n  X = X.copy()\n{SPLIT}\n{SCORE}", 16),
        (
            f"{START}try:\n  k = {{}}['k']\n  X = X.iloc[:, :k]\nexcept KeyError:\n  pass\n{SPLIT}\n{SCORE}",
            16,
        ),
        (f"{START}try:\n  del X['absent']\nexcept KeyError:\n  pass\n{SPLIT}\n{SCORE}", 15),
    ],
    ids=[
        "assignment",
        "print",
        "second score",
        "exit",
        "syntax",
        "caught",
        "in a fold",
        "suppressed",
        "fallback",
        "before the table is met",
        "del",
    ],
)
def test_a_run_that_fails_is_never_clean(trace, text, line):
    outcome = trace(text)
    assert (outcome.verdict, outcome.failed_at.line) == ("cannot_tell", line)


def test_a_caught_failure_that_has_nothing_to_do_with_a_table_is_no_matter(trace):
    start = (
        "import contextlib, os\nwith contextlib.suppress(FileExistsError):\n  os.mkdir('.')\n"
        "with contextlib.suppress(ImportError):\n  import absent\n"
        "try:\n  k = int('many')\nexcept Exception:\n  k = 3\n"
    )
    assert trace(start + HONEST).verdict == "clean"


def test_no_score_and_a_wrong_target_cannot_be_told(trace):
    assert trace(START).verdict == "cannot_tell"
    assert "`--target`" in trace(HONEST, target="x1").remedy
    with pytest.raises(UserError, match="Did you mean `ill`"):
        trace(HONEST, target="il")


def test_the_time_limit_ends_a_run(trace):
    assert "`--seconds`" in trace("import time\ntime.sleep(60)", seconds=0.5).remedy


def test_nothing_is_written_into_the_folder(trace, folder):
    assert trace(f"{HONEST}df.to_csv('out.csv')\ndf[:9].to_csv('patients.csv')").verdict == "clean"
    assert trace(f"import os\nos.chdir({str(folder)!r})\n{HONEST}df.to_parquet('out')").verdict == "clean"
    computed = f"'/'.join({str(folder / 'out').split('/')})"
    for line in (
        f"df.to_parquet({computed})",
        f"open({computed}, 'w')",
        f"os.rename('repeats.csv', {computed})",
    ):
        assert trace(f"import os\n{START}{line}").failure == "PermissionError"
    assert {path.name for path in folder.iterdir()} == {
        "analysis.py",
        "patients.csv",
        "repeats.csv",
        "visits.csv",
    }
    assert len(pd.read_csv(folder / "patients.csv")) == 160


def test_the_table_is_found_under_a_path_of_another_machine(trace, folder):
    text = HONEST.replace('"patients.csv"', r'r"C:\Users\me\patients.csv"')
    assert trace(text, data=folder / "patients.csv").verdict == "clean"


@pytest.mark.parametrize(
    "name",
    [
        "oversampling: SMOTE",
        "feature_selection: before cross-validation",
        "feature_selection: fitted on all rows after the split",
        "fit_on_test: slices that overlap",
    ],
)
def test_the_honest_score_is_that_of_the_script_mended_by_hand(trace, folder, monkeypatch, capsys, name):
    twins = TWINS[name].replace("SMOTE()", "SMOTE(random_state=0)")
    (finding,) = trace(files(twins, leaky=True)[0]["analysis.py"]).findings
    monkeypatch.chdir(folder)
    for leaky in (True, False):
        exec(files(twins, leaky=leaky)[0]["analysis.py"], {})
    assert [finding.reported, finding.honest] == [float(line) for line in capsys.readouterr().out.split()]


def test_a_notebook_works_with_its_magics_and_the_folders_beside_its_own(interpreter, folder):
    for name in ("notebooks", "source", "models"):
        (folder / name).mkdir()
    (folder / "source" / "start.py").write_text(START.replace("patients", "../patients"))
    cells = [
        "%matplotlib inline\n!pip install a \\\n  b\nnames = !ls\nlen?",
        "%%writefile sizes.py\nKEPT = 3",
        "%run ../source/start.py\nfrom sizes import KEPT",
        "%%time\nX = SelectKBest(k=KEPT).fit_transform(X, y)",
        f"%time {SPLIT}\n{SCORE}\nopen('../models/kept', 'w')",
    ]
    path = folder / "notebooks" / "analysis.ipynb"
    path.write_text(json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]}))
    before = sorted(folder.rglob("*"))
    outcome = examine(Runs(interpreter, Source.read(path)))
    assert ([finding.place for finding in outcome.findings], outcome.doubt) == ([(path.name, 4, 2)], None)
    assert sorted(folder.rglob("*")) == before


def test_the_example_notebook_prints_what_the_manual_shows(tmp_path):
    notebook = ROOT / "examples" / "leaky_notebook" / "analysis.ipynb"
    result = CliRunner().invoke(main, ["trace", str(notebook), "--json", str(tmp_path / "out.json")])
    assert result.exit_code == 1
    assert result.stdout in (ROOT / "docs" / "trace.md").read_text()
    written = json.loads((tmp_path / "out.json").read_text())
    assert written["verdict"] == "leak"
    assert [(f["kind"], f["cell"], f["line"]) for f in written["findings"]] == [("imputation_by_class", 3, 2)]


def test_shuffle_points_to_trace_without_running_the_file(tmp_path):
    (tmp_path / "analysis.py").write_text("raise RuntimeError")
    result = CliRunner().invoke(main, ["shuffle", str(tmp_path / "analysis.py"), "--data", "table.csv"])
    assert result.exit_code == 2
    assert "unfooled trace" in result.output


def test_a_program_that_is_no_python_is_refused():
    notebook = ROOT / "examples" / "leaky_notebook" / "analysis.ipynb"
    result = CliRunner().invoke(main, ["trace", str(notebook), "--python", "true"])
    assert result.exit_code == 2
    assert "`--python`" in result.output


def test_every_kind_is_in_the_manual():
    manual = (ROOT / "docs" / "trace.md").read_text()
    assert [kind for kind in KINDS if f"`{kind}`" not in manual] == []
