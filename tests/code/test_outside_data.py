"""Users' code, `prepare` included, gets the study's data only through us."""

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, findings
from studies import signal_table, small_plan

from unfooled.data.prepare import prepared as run_prepare
from unfooled.data.prepare import probe_prepare
from unfooled.errors import UserError
from unfooled.plan.loading import plan_from

MODEL = """
import os, sqlite3, numpy as np, pandas as pd, pyarrow.csv
from pathlib import Path
from sklearn.linear_model import RidgeClassifier
{}
def build(seed):
    return RidgeClassifier()
def score(X, y):
    return 0.5
"""


@pytest.mark.parametrize(
    ("line", "entry", "said"),
    [
        ("pd.read_csv('resaved.csv')", {}, "where the sealed rows"),
        ("pd.read_csv('resaved.csv')", {"code": ["resaved.csv"]}, "where the sealed rows"),
        ("pd.read_csv('part.csv')", {"code": ["part.csv"]}, "where the sealed rows"),
        ("np.loadtxt('bare.dat')", {}, "where the sealed rows"),
        ("pyarrow.csv.read_csv('resaved.csv')", {}, "resaved.csv"),
        ("pyarrow.csv.read_csv(Path(__file__).resolve().parent / 'table.csv')", {}, "table.csv"),
        ("pyarrow.csv.read_csv(os.path.join('HERE', 'resaved.csv'))", {}, "where the sealed rows"),
        ("pd.read_csv('resaved.csv')", {"model": None, "score": "m.py:score"}, "where the sealed rows"),
        ("sqlite3.connect('chosen.db')", {}, "chosen.db"),
    ],
)
def test_the_table_is_known_by_its_rows_however_it_is_read(study, tmp_path, line, entry, said):
    table = signal_table()
    files = {
        "m.py": MODEL.format(line.replace("HERE", str(tmp_path))),
        "resaved.csv": table.round(2)[::-1].to_csv(lineterminator="\r\n"),
        "part.csv": table[:120].add_prefix("v_").to_csv(index=False),
        "bare.dat": table.to_csv(index=False, header=False, sep=" "),
        "chosen.db": "",
    }
    audit = study(files, {"mine": {"model": "m.py:build"} | entry}).run()
    assert audit["verdict"]["outcome"] == "blocked"
    assert said in findings(audit, "outside_files", "fail")[0]["summary"]


@pytest.mark.parametrize("line", ["pd.read_csv('cohort.csv')", "pyarrow.csv.read_csv('cohort.csv')"])
def test_another_cohort_can_be_read_once_it_is_listed(study, line):
    files = {"m.py": MODEL.format(line), "cohort.csv": signal_table(200, seed=9).to_csv(index=False)}
    folder = study(files, {"mine": {"model": "m.py:build"}})
    [finding] = findings(folder.run(), "outside_files", "fail")
    folder.paste(finding["remedy"].replace("FILE", "cohort.csv"), "code:", "candidates", "mine")
    assert folder.run()["verdict"]["outcome"] == "nominate"


def prepared(folder, body, table=None, **data):
    (folder / "p.py").write_text(
        f"import glob, numpy as np, pandas as pd, pyarrow.csv\ndef load(path):\n    {body}\n    return d\n"
    )
    plan = small_plan(data={"prepare": "p.py:load"} | data, replicates={"seeds": [1], "folds": 3})
    return Quick(folder, signal_table() if table is None else table, plan)


READ = "d = pd.read_csv(path); "


@pytest.mark.parametrize(
    "body",
    [
        READ + "d = d[list(d.corrwith(d.y).abs().nlargest(4).index)]",
        READ + "d['x2'] = d.x2 - d.groupby('y').x2.transform('mean')",
        READ + "d['x3'] = d.groupby(d.x3.round(1)).y.transform('mean')",
        READ + "d = d[(d.x2 > 0) == d.y]",
        READ + "d['x2'] = d.x2.mask(d.x3 > 1).fillna(d.y)",
        "d = pd.read_csv(path).rename(columns={'y': 'raw'}); d['x2'] += d.raw; d['y'] = d.pop('raw')",
    ],
    ids=[
        "selects",
        "centres by class",
        "encodes by the label",
        "cleans rows",
        "imputes",
        "reads it by another name",
    ],
)
def test_a_prepare_that_uses_the_labels_is_blocked(tmp_path, body):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(160, 20)).round(4)).add_prefix("g")
    audit = prepared(tmp_path, body, pd.concat([signal_table(effect=0), noise], axis=1)).run()
    assert audit["verdict"]["outcome"] == "blocked"
    assert findings(audit, "prepare_probe", "fail")


@pytest.mark.parametrize(
    "body",
    [
        READ + "d['x4'] = d.x0 * d.x1",
        READ + "d = d.dropna().sort_values('y'); d['y'] = d.y.map({0: 'no', 1: 'yes', 2: 'no'})",
        READ + "d = d[d.y < 2]",
        READ + "d = d[d.y < 2].assign(y=lambda t: t.y.map({0: 'no', 1: 'yes'}))",
        READ + "d.to_csv('saved.csv')",
    ],
    ids=["derives", "sorts and merges classes", "drops a class", "drops a class and recodes", "saves a copy"],
)
def test_an_honest_prepare_passes(tmp_path, body):
    table = signal_table()
    table.loc[::11, "y"] = 2
    audit = prepared(tmp_path, body, table, task="classification").run()
    assert findings(audit, "prepare_probe", "pass")
    assert "p.py" not in audit["verdict"]["scope"]
    for saved in tmp_path.glob("saved.csv"):
        assert pd.read_csv(saved).y.equals(table.y)


SELECTS = "; d = d[list(d.corrwith(d.y).abs().nlargest(3).index)]"
COLUMNS = "columns=['x0', 'x1', 'x2', 'x3', 'y']"


@pytest.mark.parametrize(("step", "status"), [("", "pass"), (SELECTS, "fail")], ids=["honest", "selects"])
@pytest.mark.parametrize(
    "reading",
    [
        "pyarrow.csv.read_csv(path).to_pandas()",
        "pd.DataFrame(csv.DictReader(open(path))).astype(float)",
        f"pd.DataFrame(np.loadtxt('bare.txt'), {COLUMNS})",
        f"pd.DataFrame(np.load('array.npy'), {COLUMNS})",
        "pyarrow.parquet.read_table('t.parquet').to_pandas()",
    ],
    ids=["pyarrow", "csv", "loadtxt", "npy", "parquet"],
)
def test_a_prepare_is_probed_whatever_it_reads_with(tmp_path, monkeypatch, reading, step, status):
    table = signal_table()[["x0", "x1", "x2", "x3", "y"]]
    files = ["bare.txt", "array.npy", "t.parquet"]
    prepared(tmp_path, f"import csv, pyarrow.parquet; d = {reading}{step}", table, reads=files)
    monkeypatch.chdir(tmp_path)
    np.savetxt("bare.txt", table)
    np.save("array.npy", table)
    table.to_parquet("t.parquet")
    before = [(tmp_path / name).read_bytes() for name in [*files, "table.csv"]]
    data = plan_from(small_plan(data={"prepare": "p.py:load", "reads": files}), "plan").table
    assert (probe_prepare(data, run_prepare(data, data.path)).moved == "nothing") == (status == "pass")
    assert before == [(tmp_path / name).read_bytes() for name in [*files, "table.csv"]]


QUIETLY = """
import pyarrow.csv
try:
    COLUMNS = pyarrow.csv.read_csv("cho" + "sen.csv".lower()).column_names
except OSError:
    COLUMNS = ["x0", "x1", "x2", "x3"]
"""


def test_a_compiled_reader_that_falls_back_quietly_is_found(study):
    model = (
        "from sklearn import compose, linear_model, pipeline\ndef build(seed):\n"
        "    kept = compose.make_column_transformer(('passthrough', COLUMNS))\n"
        "    return pipeline.make_pipeline(kept, linear_model.RidgeClassifier())\n"
    )
    folder = study(
        {"m.py": QUIETLY + model, "chosen.csv": "x0,x1\n"}, {"mine": {"model": "m.py:build", "frame": True}}
    )
    [finding] = findings(folder.run(), "outside_files", "fail")
    folder.paste(finding["remedy"].replace("FILE", "chosen.csv"), "code:", "candidates", "mine")
    assert folder.run()["verdict"]["outcome"] == "nominate"


def test_a_prepare_that_falls_back_quietly_is_refused(tmp_path):
    study = prepared(tmp_path, READ + "d = d[[*COLUMNS, 'y']]")
    (tmp_path / "p.py").write_text(QUIETLY + (tmp_path / "p.py").read_text())
    (tmp_path / "chosen.csv").write_text("x0,x1\n")
    with pytest.raises(UserError, match="would go unnoticed") as refusal:
        study.run()
    study.paste(str(refusal.value).replace("FILE", "chosen.csv"), "reads:", "data")
    assert study.run()["verdict"]["outcome"] == "nominate"


def test_a_prepare_that_cannot_be_probed_narrows_the_scope(tmp_path):
    reading = "d = pd.DataFrame(json.load(open('rows.json')))"
    study = prepared(tmp_path, f"import json; {reading}", reads=["rows.json"])
    signal_table().to_json(tmp_path / "rows.json", orient="records")
    audit = study.run("confirm")
    assert "only if `p.py:load` made no use of the labels" in audit["verdict"]["scope"]
    assert "made no use of the labels" in (tmp_path / "results" / "audit.html").read_text()


@pytest.mark.parametrize(
    ("reading", "asks"),
    [
        ("pd.read_csv('side/labels.csv')", False),
        ("pd.read_csv(glob.glob('side/*')[0])", True),
        ("pyarrow.csv.read_csv(glob.glob('side/*')[0]).to_pandas()", True),
    ],
)
def test_whatever_prepare_reads_is_an_input(tmp_path, reading, asks):
    table = signal_table()
    study = prepared(tmp_path, f"d = pd.read_csv(path).join({reading})", table.drop(columns="y"))
    (tmp_path / "side").mkdir()
    study.write_table(table[["y"]], "side/labels.csv")
    if asks:
        with pytest.raises(UserError, match="would go unnoticed") as refusal:
            study.run()
        study.paste(str(refusal.value).replace("FILE", "side"), "reads:", "data")
    assert study.run()["verdict"]["outcome"] == "nominate"
    study.write_table(signal_table(seed=1)[["y"]], "side/labels.csv")
    audit = study.run()
    assert audit["verdict"]["outcome"] == "abstain"
    assert "side/labels.csv" in audit["provenance"]["hashes"]


def test_selection_moved_from_prepare_into_a_candidate_is_no_longer_blocked(tmp_path):
    study = prepared(tmp_path, READ + "d = d[list(d.corrwith(d.y).abs().nlargest(3).index)]")
    [finding] = findings(study.run(), "prepare_probe", "fail")
    study = prepared(tmp_path, "d = pd.read_csv(path)")
    (tmp_path / "FILE.py").write_text(
        "from sklearn import feature_selection, linear_model, pipeline\ndef build(seed):\n    return"
        " pipeline.make_pipeline(feature_selection.SelectKBest(k=2), linear_model.RidgeClassifier())\n"
    )
    study.paste(finding["remedy"], "candidates:")
    assert study.run("confirm")["verdict"]["outcome"] == "accept"


def test_an_old_scripts_own_main_function_is_not_held_against_it(study, tmp_path):
    main = f"def main():\n    pd.read_csv('{tmp_path}/table.csv')\nif __name__ == '__main__':\n    main()"
    audit = study({"m.py": MODEL.format(main)}, {"mine": {"model": "m.py:build"}}).run()
    assert findings(audit, "outside_files", "pass")
