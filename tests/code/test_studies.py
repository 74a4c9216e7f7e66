"""Users' code inside a study: what fails, what stops the run, and what could fool a confirmation."""

import numpy as np
import pytest
from inprocess import candidate, findings
from studies import signal_table

from unfooled.errors import UserError

HONEST = """
import numpy as np

def predict(X, y, folds, seed):
    out = np.zeros(len(y))
    for train, test in folds:
        centre = X[train].mean(axis=0)
        out[test] = (X[test] - centre) @ ((y[train] - y[train].mean()) @ (X[train] - centre))
    return out
"""
GOOD = {"good": {"procedure": "good.py:predict"}}


def variants(**bodies):
    """Files and candidates for procedures with these bodies. `honest` is a sound one from a helper module."""
    head = "import os, sys, numpy as np, pandas as pd\nfrom good import predict as honest\n"
    files = {
        f"{name}.py": f"{head}def predict(X, y, folds, seed):\n    {body}\n" for name, body in bodies.items()
    }
    return files | {"good.py": HONEST}, {name: {"procedure": f"{name}.py:predict"} for name in bodies}


def subjects(audit, check, status):
    return {found["subject"] for found in findings(audit, check, status)}


FAULTS = {
    "divides": ("return 1 / 0", "ZeroDivisionError"),
    "exits": ("sys.exit(0)", "SystemExit(0)"),
    "old_import": ("from sklearn.cross_validation import KFold", "ModuleNotFoundError"),
    "wrong_name": ("from sklearn.svm import Forest", "ImportError"),
    "no_file": ("open('absent.txt')", "FileNotFoundError"),
    "unparsable": ("return (", "SyntaxError"),
    "short": ("return honest(X, y, folds, seed)[1:]", "shape (79,) for 80 rows"),
    "silent": ("pass", "It gave `None`"),
    "ragged": ("return [y[test][:size] for size, (_, test) in enumerate(folds)]", "no array"),
    "gaps": ("return np.where(X[:, 0] > 1, np.nan, 0.5)", "are NaN"),
    "endless": ("return X[:, 0] + np.inf", "infinite"),
    "words": ("return np.where(X[:, 0] > 0, 'up', 'down')", "neither a label nor a number"),
    "alters_x": ("X -= X.mean(); return X[:, 0]", "altered its input `X`"),
    "alters_y": ("y.sort(); return X[:, 0]", "altered its input `y`"),
}


def test_code_that_raises_or_returns_nonsense_fails_and_the_others_go_on(study):
    bodies = {name: body for name, (body, _) in FAULTS.items()}
    wanders = "os.chdir(os.sep); print('hello'); return honest(X, y, folds, seed)"
    audit = study(*variants(**bodies, wanders=wanders)).run("confirm")
    for name, (_, words) in FAULTS.items():
        found = candidate(audit, name)
        assert (found["outcome"], words in found["reason"]) == ("failed", True), found["reason"]
    assert 'File "divides.py", line 4' in candidate(audit, "divides")["traceback"]
    assert (audit["verdict"]["outcome"], audit["verdict"]["candidate"]) == ("accept", "wanders")


@pytest.mark.parametrize(
    ("body", "words"),
    [("import not_installed_anywhere", "Install what"), ("raise OSError(28, 'disk full')", "run the same")],
)
def test_what_an_install_or_a_retry_could_mend_stops_the_run(study, body, words):
    with pytest.raises(UserError, match=words):
        study(*variants(stopper=body)).run()


def test_code_that_fetches_the_sealed_rows_for_itself_is_blocked(study):
    """Choosing a column with every label of the file passes the label probe and the shuffles."""
    choose = "pd.read_csv({!r}).corr().y[:-1].argmax()".format
    files, candidates = variants(
        at_top="from chooser import BEST; return honest(X[:, [BEST]], y, folds, seed)",
        inside=f"return honest(X[:, [{choose('table.csv')}]], y, folds, seed)",
        from_copy=f"return honest(X[:, [{choose('copy.csv')}]], y, folds, seed)",
        saved="return honest(X[:, [int(open('best.txt').read())]], y, folds, seed)",
        declared="return honest(X[:, [int(open('best.txt').read())]], y, folds, seed)",
        guarded_main="return honest(X, y, folds, seed)\nif __name__ == '__main__': pd.read_csv('table.csv')",
    )
    candidates["declared"]["code"] = ["best.txt"]
    files |= {"chooser.py": f"import pandas as pd\nBEST = {choose('table.csv')}", "best.txt": "0"}
    files["copy.csv"] = signal_table(60).to_csv(index=False)
    quick = {"shuffles": {"count": 19}, "holdout": {"fraction": 0.25}}
    audit = study(files, candidates, signal_table(60), **quick).run()
    assert subjects(audit, "outside_files", "fail") == {"at_top", "inside", "from_copy", "saved"}
    assert not findings(audit, "label_probe", "fail")


@pytest.mark.parametrize(
    ("body", "check"),
    [
        ("return honest(X, y, folds, seed) + y.mean()", "label_probe"),
        ("return honest(X, y, folds, seed) + np.random.default_rng().random(len(y))", "label_probe"),
        ("return honest(X, y, folds[1:], seed)", "positive_control"),
        ("return -honest(X, y, folds, seed)", "positive_control"),
        ("return -X[:, 0]", "positive_control"),
        ("return 100 / (1 + np.exp(-honest(X, y, folds, seed) / 50))", "positive_control"),
    ],
)
def test_a_baseline_that_would_be_handicapped_blocks_the_audit(study, body, check):
    files, entries = variants(weak=body)
    audit = study(files, GOOD, baseline=entries["weak"], decision={"metric": "accuracy"}).run()
    assert (audit["verdict"]["outcome"], subjects(audit, check, "fail")) == ("blocked", {"baseline"})


def test_a_fixed_rule_can_be_the_baseline(study):
    files, entries = variants(rule="return X[:, 0]")
    audit = study(files, GOOD, baseline=entries["rule"]).run()
    assert subjects(audit, "positive_control", "warn") == {"baseline"}
    assert audit["verdict"]["outcome"] != "blocked" and candidate(audit, "good")["gain"] > 0


def test_sealed_rows_come_with_neither_their_labels_nor_the_files_order(study):
    table = signal_table().sort_values("y", kind="stable")
    spy = (
        "len(y) == 160 and np.save('seen', np.c_[X[:, 0], y][folds[0][1]]); return honest(X, y, folds, seed)"
    )
    folder = study(*variants(spy=spy), table)
    assert folder.run("confirm")["confirmation"]["score"] > 0.75
    x0, placeholders = np.load(folder.path / "seen.npy").T
    truth = table.set_index("x0").y[x0].to_numpy()
    assert np.count_nonzero(np.diff(truth)) > 10
    assert 0.3 < np.mean(truth == placeholders) < 0.7


def test_a_frame_has_names_and_text_and_the_positive_class_is_one(study):
    table = signal_table().assign(ward=["a", "b"] * 80, y=lambda t: t.y.map({1: "ill", 0: "well"}))
    body = (
        "assert set(X.ward) == {'a', 'b'} and y.name == 'y'; os.path.exists('first') or y.to_csv('first'); "
        "return pd.Series(honest(X[['x0', 'x1']].values, y.values, folds, seed))"
    )
    files, candidates = variants(framed=body)
    candidates["framed"]["frame"] = True
    folder = study(files, candidates, table, data={"positive": "ill"})
    audit = folder.run("confirm")
    assert (folder.path / "first").read_text().count(",1\n") == audit["data"]["classes"]["ill"]
    assert (audit["verdict"]["outcome"], audit["confirmation"]["score"] > 0.85) == ("accept", True)


def test_a_known_effect_must_be_found(study):
    table = signal_table()
    table["age"] = 40 + 5 * table.x2 + 2 * signal_table(seed=1).x0
    controls = [{"target": "age"}, {"target": "x3"}]
    audit = study({"good.py": HONEST}, GOOD, table, controls=controls).run()
    assert [found["status"] for found in findings(audit, "control")] == ["pass", "fail"]
    curve = [point["recovered"] for point in candidate(audit, "good")["sensitivity"]]
    assert curve[-1] > 2 * curve[0]
