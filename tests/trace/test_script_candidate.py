"""A `script` in a plan is traced on the exploration rows, is reported, and is never nominated."""

import json
import shutil

import pandas as pd
import pytest
from inprocess import Quick, candidate, explored_rows, findings
from studies import Folder, signal_table, small_plan

from unfooled.claims.scripts.rows import write_rows
from unfooled.data.reading import read_table
from unfooled.errors import UserError
from unfooled.plan.loading import plan_from
from unfooled.plan.table import ReadOptions

START = """\
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
table = pd.read_csv("../table.csv")
"""
SCORE = 'print(cross_val_score(LogisticRegression(), table.drop(columns="y"), table.y, cv=2))\n'
LEAK = "table = pd.concat([table, table[table.y == 1]])\n"


def study_with(kind, path, scripts, **entry):
    candidates = {name.partition(".")[0]: {"script": f"old/{name}", **entry} for name in scripts}
    study = kind(path, signal_table(), small_plan(candidates={"ridge": "ridge", **candidates}))
    (path / "old").mkdir()
    for name, text in scripts.items():
        cells = {"cells": [{"cell_type": "code", "source": text}]}
        (path / "old" / name).write_text(json.dumps(cells) if name.endswith(".ipynb") else text)
    return study


@pytest.mark.slow
def test_scripts_are_reported_and_see_no_sealed_row(tmp_path):
    seen, path = tmp_path / "seen.csv", tmp_path / "study"
    scripts = {
        "honest.py": f"{START}table.x0.to_csv({str(seen)!r}, mode='a', header=False)\n{SCORE}",
        "leaky.ipynb": f"{START}from doubling import doubled\ntable = doubled(table)\n{SCORE}",
        "opens.py": f"open({str(path / 'table.csv')!r}).read()",
        "copy.py": START.replace("../table.csv", str(path / "whole.csv")) + SCORE,
    }
    study = study_with(Quick, path, scripts)
    shutil.copy(path / "table.csv", path / "whole.csv")
    (path / "old" / "doubling.py").write_text(
        f"import pandas as pd\ndef doubled(table):\n  {LEAK}  return table"
    )
    audit = study.run("confirm")
    assert set(pd.read_csv(seen, header=None)[1]) == explored_rows(study)
    outcomes = [candidate(audit, name)["outcome"] for name in ("honest", "leaky", "opens", "copy")]
    assert outcomes == ["retained", "blocked", "failed", "failed"]
    assert "doubling.py:3" in candidate(audit, "leaky")["reason"]
    assert all("sealed rows" in candidate(audit, name)["reason"] for name in ("opens", "copy"))
    assert [check["subject"] for check in findings(audit, "script_trace", "pass")] == ["honest"]
    assert (audit["verdict"]["outcome"], audit["verdict"]["candidate"]) == ("accept", "ridge")
    assert "doubling.py:3" in (path / "results" / "audit.html").read_text()


def test_the_table_cannot_come_in_as_code(tmp_path):
    study = study_with(Quick, tmp_path, {"honest.py": START + SCORE}, code=["whole.csv"])
    shutil.copy(tmp_path / "table.csv", tmp_path / "whole.csv")
    with pytest.raises(UserError, match="holds the table's rows"):
        study.run()


@pytest.mark.slow
def test_the_workflow_traces_a_script_again_once_it_is_mended(tmp_path):
    study = study_with(Folder, tmp_path, {"old.py": START + LEAK + SCORE})
    study.snakemake()
    assert candidate(study.audit(), "old")["outcome"] == "blocked"
    (tmp_path / "old" / "old.py").write_text(START + SCORE)
    study.snakemake()
    assert candidate(study.audit(), "old")["outcome"] == "retained"


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "utf16.csv", "a.xlsx", "a.parquet"])
def test_the_rows_are_handed_over_in_the_file_s_own_format(tmp_path, name):
    table = signal_table(12).assign(note=[f"line\nbreak {row}" for row in range(12)])
    source, out = tmp_path / name, tmp_path / f"cut-{name}"
    options = {"sep": ";", "encoding": "utf-16" if name == "utf16.csv" else "utf-8"} if ".csv" in name else {}
    kind = "csv" if options else {"a.xlsx": "excel", "a.parquet": "parquet"}[name]
    getattr(table, f"to_{kind}")(source, index=False, **options)
    starts = list(read_table(source).frame.index)
    write_rows(source, ReadOptions(), starts, set(starts[1::3]), out)
    given = getattr(pd, f"read_{kind}")(out, **({"engine": "calamine"} if kind == "excel" else options))
    pd.testing.assert_frame_equal(given.reset_index(drop=True), table[1::3].reset_index(drop=True))


@pytest.mark.parametrize(
    ("sections", "said"),
    [
        ({"baseline": {"script": "a.py"}}, "cannot be the baseline"),
        ({"candidates": {"a": {"script": "a.py"}}, "decision": {"select": "a"}}, "never nominated"),
        ({"candidates": {"a": {"script": "a.R"}}}, "`command`"),
    ],
)
def test_a_script_has_no_other_place_in_a_plan(sections, said):
    with pytest.raises(UserError, match=said):
        plan_from(small_plan(**sections), "plan")
