"""Whole audits of a matrix, and what sparse features must do."""

import contextlib
import os
import re
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
import yaml
from inprocess import Quick, findings
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from studies import ROOT

from unfooled import rehearse
from unfooled.design.folds import partition
from unfooled.features.sparse import MATRIX, gathered
from unfooled.learners.cox import CoxRegression
from unfooled.learners.engine import CrossFit
from unfooled.learners.preprocessing import with_preprocessing
from unfooled.learners.sparse_front import for_sparse
from unfooled.study.study import Study

ABUNDANCES, CELLS = map(
    yaml.safe_load, re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/matrix.md").read_text(), re.S)
)
BRIEF = {"shuffles": {"count": 39}, "replicates": {"seeds": [11]}, "report": {"learning_curve": False}}


def counts(sick, rng, genes=60):
    rates = np.full((len(sick), genes), 0.3)
    rates[sick, :12] = 1.0
    return rng.poisson(rates).astype(np.float32)


def write_cells(path, X, obs, genes=None):
    names = pd.Index([f"g{number}" for number in range(X.shape[1])] if genes is None else genes, dtype=object)
    anndata.AnnData(sparse.csr_matrix(X), obs, pd.DataFrame(index=names)).write_h5ad(
        path / "resources/cells.h5ad", convert_strings_to_categoricals=False
    )


@pytest.fixture
def cells(tmp_path):
    rng = np.random.default_rng(0)
    donor = rng.permutation(np.arange(400) % 40)
    columns = {"donor": [f"D{each}" for each in donor], "disease": np.where(donor % 2, "case", "control")}
    obs = pd.DataFrame(columns, pd.Index([f"c{number}" for number in range(400)], dtype=object), dtype=object)
    (tmp_path / "resources").mkdir()
    X = counts(donor % 2 == 1, rng)
    write_cells(tmp_path, X, obs)
    return X, obs


def explored(study):
    with contextlib.chdir(study.path):
        return Study.load({}).claims[0].work.exploration.frame


def test_cells_are_blocked_until_the_donor_is_declared_and_then_confirmed(cells, tmp_path):
    study = Quick(tmp_path, plan=CELLS | BRIEF | {"data": CELLS["data"] | {"group": None}})
    audit = study.run()
    assert audit["verdict"]["outcome"] == "blocked"
    study.paste(findings(audit, "undeclared_group", "fail")[0]["remedy"], "group:", "data")
    audit = study.run("confirm")
    assert (audit["verdict"]["outcome"], audit["confirmation"]["units"]) == ("accept", 20)
    assert audit["confirmation"]["omitted"] == audit["explanation"]["omitted"] == []
    assert {check["status"] for check in findings(audit, "fast_path")} == {"pass"}
    assert int(audit["explanation"]["features"][0]["name"][1:]) < 12

    # Only the explored rows are stored, each with its own values.
    X, _ = cells
    rows = explored(study)
    assert len(rows) == 200
    assert np.array_equal(gathered(rows[MATRIX]).X.toarray(), X[rows.index - 1])


def test_the_seal_knows_a_sparse_row_in_any_order_and_under_any_name(cells, tmp_path):
    X, obs = cells
    study = Quick(tmp_path, plan=CELLS | BRIEF | {"candidates": {"linear": {"model": "linear"}}})
    first = study.run("confirm")["confirmation"]
    rng = np.random.default_rng(1)
    rows, genes = rng.permutation(400), rng.permutation(60)
    renamed = obs.iloc[rows].set_axis(pd.Index([f"x{number}" for number in range(400)], dtype=object))
    write_cells(tmp_path, X[rows][:, genes], renamed, [f"g{number}" for number in genes])
    again = study.run("confirm")["confirmation"]
    assert (again["gain"], again["current"], len(study.entries("opening"))) == (first["gain"], True, 1)

    # Other values under other names cannot pass for fresh rows.
    write_cells(tmp_path, np.log1p(X), obs.set_axis(pd.Index([f"y{n}" for n in range(400)], dtype=object)))
    assert study.run()["verdict"]["outcome"] == "blocked"


def test_a_rare_column_that_gives_the_label_away_is_found_beyond_the_scanned_ones(
    cells, tmp_path, monkeypatch
):
    X, obs = cells
    monkeypatch.setattr("unfooled.features.sparse.SCANNED_CELLS", 0)
    monkeypatch.setattr("unfooled.features.sparse.FEWEST_SCANNED", 10)
    write_cells(tmp_path, np.column_stack([X + (np.arange(60) < 20), obs.disease == "case"]), obs)
    [failure] = findings(Quick(tmp_path, plan=CELLS | BRIEF).run(), "proxy_feature", "fail")
    assert failure["subject"] == "g60"


@pytest.mark.slow
def test_a_procedure_gets_a_sparse_matrix_and_its_leak_is_caught(cells, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\n"
        "def honest(X, y, folds, seed, leak=False):\n"
        "    assert X.format == 'csr'\n"
        "    out = np.zeros(len(y))\n"
        "    for train, test in folds:\n"
        "        seen = np.arange(len(y)) if leak else train\n"
        "        out[test] = X[test] @ ((y[seen] - y[seen].mean()) @ X[seen])\n"
        "    return out\n"
        "def leaky(X, y, folds, seed):\n"
        "    return honest(X, y, folds, seed, leak=True)\n"
    )
    candidates = {name: {"procedure": f"mine.py:{name}"} for name in ("honest", "leaky")}
    audit = Quick(tmp_path, plan=CELLS | BRIEF | {"candidates": candidates}).run()
    assert {each["name"]: each["outcome"] for each in audit["candidates"]} == {
        "honest": "nominated",
        "leaky": "blocked",
    }


@pytest.mark.parametrize("stored", ["tsv", "npz"])
@pytest.mark.slow
def test_the_order_of_a_matrixs_columns_changes_nothing(stored, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, diagnosis = np.random.default_rng(0), np.array(["cancer", "adenoma", "healthy"] * 50)
    table = pd.DataFrame({"sample": [f"s{n}" for n in range(150)], "diagnosis": diagnosis})
    table["age"] = rng.normal(60, 9, 150).round(1)
    species = pd.DataFrame(counts(diagnosis == "cancer", rng), table["sample"]).add_prefix("species ").T
    looks = []
    for matrix in (species, species.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)):
        matrix.to_csv("m.tsv", sep="\t")
        sparse.save_npz("m.npz", sparse.csr_array(matrix))
        Path("samples").write_text("\n".join(matrix.columns))
        Path("species").write_text("\n".join(matrix.index))
        files = {"path": "m.npz", "sample_names": "samples", "feature_names": "species"}
        data = ABUNDANCES["data"] | {"matrix": "m.tsv" if stored == "tsv" else files}
        audit = rehearse(table, ABUNDANCES | BRIEF | {"data": data})
        assert audit.verdict.outcome == "accept"
        looks.append((audit.candidates, audit.confirmation.gain, audit.confirmation.lower))
    assert looks[0] == looks[1]


@pytest.mark.parametrize(
    ("model", "classes"),
    [
        (LogisticRegression(C=0.02, tol=1e-8, max_iter=999), 2),
        (LogisticRegression(C=0.02, tol=1e-8, max_iter=999, class_weight="balanced"), 3),
        (RidgeClassifier(alpha=30), 3),
        (Ridge(alpha=30), 0),
        (CoxRegression(alpha=30), 0),
    ],
)
def test_sparse_solvers_give_what_real_fits_to_the_dense_matrix_give(model, classes):
    rng = np.random.default_rng(0)
    X, folds = counts(np.arange(90) % 2 == 1, rng, genes=120).astype(float), partition(np.arange(90) % 3)
    labels = rng.integers(classes, size=(3, 90)) if classes else rng.normal(size=(3, 90))
    options = {"classes": np.arange(classes) if classes else None}
    options |= {"horizon": 1.0} if isinstance(model, CoxRegression) else {}
    thin = sparse.csr_array(X)
    fast = CrossFit(for_sparse(with_preprocessing(model), thin, reduced=False), thin, folds, **options)
    real = CrossFit(with_preprocessing(model), pd.DataFrame(X).add_prefix("g"), folds, fast=False, **options)
    assert fast.predict(labels).scores == pytest.approx(real.predict(labels).scores, abs=1e-3)
    assert fast.verify(labels) is None
    assert "block solver" in fast.path


@pytest.mark.slow
@pytest.mark.skipif(
    "UNFOOLED_TABLES" not in os.environ, reason="UNFOOLED_TABLES names no folder of public tables"
)
@pytest.mark.parametrize(
    ("table", "matrix", "data", "least"),
    [
        (
            "zeller/num_meta*",
            "zeller/feat_*",
            {"target": "diagnosis", "positive": 5, "against": "rest"},
            0.65,
        ),
        ("golub/actual.csv", "golub/data_set_*", {"target": "cancer"}, 0.95),
    ],
)
def test_public_matrices_need_no_prepare(table, matrix, data, least, tmp_path):
    [path], files = (
        sorted(map(str, Path(os.environ["UNFOOLED_TABLES"]).glob(each))) for each in (table, matrix)
    )
    audit = Quick(tmp_path, plan={"data": data | {"path": path, "matrix": files}, "holdout": "none"}).run(
        "confirm"
    )
    assert audit["verdict"]["outcome"] == "accept"
    assert audit["confirmation"]["score"] > least
