"""`unfooled shuffle` shows each common leak on its own tables, and reads a file as a plan does."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from unfooled.cli import main

SCRIPT = """
import numpy as np

def _predict(X, y, train, test, alpha=1.0):
    centre, signs = X[train].mean(axis=0), 2 * y[train] - 1
    known = X[train] - centre
    dual = np.linalg.solve(known @ known.T + alpha * np.eye(len(known)), signs - signs.mean())
    return (X[test] - centre) @ (known.T @ dual) + signs.mean() > 0

def _split(y):
    order = np.random.default_rng(0).permutation(len(y))
    return order[len(y) // 4 :], order[: len(y) // 4]

def _accuracy(X, y, alpha=1.0):
    train, test = _split(y)
    return np.mean(_predict(X, y, train, test, alpha) == y[test])

def _balanced(y, rows):
    return np.concatenate([np.resize(rows[y[rows] == c], np.bincount(y[rows]).max()) for c in (0, 1)])

def _encoded(X, y, rows):
    X = X.copy()
    for name in X.select_dtypes(exclude="number"):
        X[name] = X[name].map(y.iloc[rows].groupby(X[name]).mean()).fillna(0.5)
    return X.to_numpy(), y.to_numpy()

def oversamples_first(X, y):
    rows = _balanced(y, np.arange(len(y)))
    return _accuracy(X[rows], y[rows])

def interpolates_first(X, y):
    rare, extra = X[y == 1], np.sum(y == 0) - np.sum(y == 1)
    ends = np.random.default_rng(0).integers(len(rare), size=(2, extra))
    return _accuracy(np.vstack([X, rare[ends].mean(axis=0)]), np.r_[y, np.ones(extra, dtype=int)])

def selects_first(X, y):
    return _accuracy(X[:, np.argsort(abs((y - y.mean()) @ X))[-10:]], y)

def encodes_first(X, y):
    return _accuracy(*_encoded(X, y, slice(None)))

def fits_on_all(X, y):
    test = _split(y)[1]
    return np.mean(_predict(X, y, np.arange(len(y)), test) == y[test])

def tunes_on_test(X, y):
    return max(_accuracy(X, y, alpha) for alpha in (0.1, 10, 100, 1000))

def _neighbours(X, y, train, test):
    distances = (X[train] ** 2).sum(axis=1) - 2 * X[test] @ X[train].T
    return np.mean((y[train][np.argsort(distances)[:, :5]].mean(axis=1) > 0.5) == y[test])

def oversamples_for_neighbours(X, y):
    rows = _balanced(y, np.arange(len(y)))
    return _neighbours(X[rows], y[rows], *_split(rows))

def favours_the_rarer_class(X, y):
    train, test = _split(y)
    return np.mean(y[test] == np.bincount(y[train]).argmin())

def undersamples(X, y):
    rows = np.concatenate([np.flatnonzero(y == c)[: np.bincount(y).min()] for c in (0, 1)])
    return _neighbours(X[rows], y[rows], *_split(rows))

def oversamples_inside(X, y):
    train, test = _split(y)
    return np.mean(_predict(X, y, _balanced(y, train), test) == y[test])

def encodes_inside(X, y):
    return _accuracy(*_encoded(X, y, _split(y)[0]))

def majority(X, y):
    return np.bincount(y).max() / len(y)

def procedure(X, y, folds, seed):
    out = np.zeros(len(y), dtype=int)
    for train, test in folds:
        out[test] = _predict(X, y, train, test)
    return out

def build(seed):
    from sklearn.linear_model import RidgeClassifier
    return RidgeClassifier()
"""
FILE = ["--data", "table.csv", "--target", "state", "--shuffles", "19"]


@pytest.fixture
def shuffle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "leaks.py").write_text(SCRIPT)
    return lambda name, *flags: CliRunner().invoke(main, ["shuffle", f"leaks.py:{name}", *flags])


@pytest.mark.parametrize(
    "arguments",
    [
        ["oversamples_first"],
        ["oversamples_for_neighbours"],
        ["interpolates_first"],
        ["selects_first"],
        ["encodes_first", "--frame", "--shuffles", "49"],
        ["fits_on_all"],
        ["tunes_on_test"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_each_common_leak_is_caught(shuffle, arguments):
    done = shuffle(*arguments)
    assert (done.exit_code, "Leak: yes" in done.output) == (1, True), done.output


@pytest.mark.parametrize(
    "arguments",
    [
        ["oversamples_inside"],
        ["encodes_inside", "--frame", "--shuffles", "49"],
        ["undersamples"],
        ["favours_the_rarer_class"],
        ["majority"],
        ["procedure", "--shuffles", "19"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_honest_code_raises_no_alarm(shuffle, arguments):
    done = shuffle(*arguments)
    assert (done.exit_code, done.output.count("Leak: none found")) == (0, 5), done.output
    assert done.output.endswith("On all 5 tables: none found.\n")


def table(rows=60):
    X = np.random.default_rng(0).standard_normal((rows, 3)).round(3)
    return pd.DataFrame(X).add_prefix("x").assign(state=np.where(X[:, 0] > 0.3, "faulty", "sound"))


@pytest.mark.parametrize("name", ["build", "procedure"])
def test_the_positive_class_is_asked_for_and_used(shuffle, name):
    table().to_csv("table.csv", index=False)
    asked = shuffle(name, *FILE, "--metric", "f1")
    assert (asked.exit_code, "--positive" in asked.output) == (2, True)
    first, second = (
        shuffle(name, *FILE, "--metric", "f1", "--positive", each) for each in ("faulty", "sound")
    )
    assert first.exit_code == second.exit_code == 0
    assert first.output != second.output


def test_a_refusal_of_the_reader_is_cleared_with_set(shuffle):
    frame = table().astype(str).assign(day=[f"{1 + row % 12}/{1 + row // 12}/2021" for row in range(60)])
    frame.loc[7, "x1"] = "lost"
    frame.to_csv("table.csv", index=False)
    flags = [*FILE, "--set", "time=day"]
    for setting in ("missing=lost", "read.day_first=true"):
        refused = shuffle("build", *flags, "--exclude", "x2")
        assert (refused.exit_code, "--set KEY=VALUE" in refused.output) == (2, True), refused.output
        flags += ["--set", setting]
    assert shuffle("build", *flags, "--exclude", "x1").exit_code == 0


def test_copies_of_a_row_stay_in_one_fold(shuffle):
    noise = pd.DataFrame(np.random.default_rng(1).standard_normal((30, 40))).add_prefix("x")
    pd.concat([noise.assign(state=np.arange(30) % 2)] * 3).to_csv("table.csv", index=False)
    done = shuffle("build", *FILE)
    assert "as one unit" in done.output
    assert float(done.output.partition("Score ")[2].partition(";")[0]) < 0.75
