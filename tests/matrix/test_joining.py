"""Every format of matrix, and how its samples find their rows."""

import gzip

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

from unfooled.data.table import load_table
from unfooled.errors import UserError
from unfooled.plan.loading import plan_from

RNG = np.random.default_rng(0)
IDS, GENES = [f"{number:03}" for number in range(12)], ["g10", "g2", "g1", "NA gene", "g3"]
VALUES = pd.DataFrame(RNG.poisson(1, (12, 5)) / 2, pd.Index(IDS, dtype=object), pd.Index(GENES, dtype=object))
MIXED = VALUES.iloc[RNG.permutation(12)]
TABLE = pd.DataFrame({"sample": IDS, "y": ["case", "control"] * 6, "stage": [1, 0] * 6})
NAMES = {"sample_names": "samples.txt", "feature_names": "genes.tsv.gz"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("table.csv", index=False)
    (tmp_path / "samples.txt").write_text("\n".join(MIXED.index))
    (tmp_path / "genes.tsv.gz").write_bytes(gzip.compress("".join(f"{g}\tsymbol\n" for g in GENES).encode()))


def loaded(matrix, holdout=None, **data):
    data = {"path": "table.csv", "target": "y", "id": "sample", "matrix": matrix} | data
    return load_table(plan_from({"data": data, "holdout": holdout}, "plan"))


def features(table):
    return table.features_of(table.frame).frame().set_axis(table.frame["sample"].tolist())


def h5ad(name, values, **more):
    frames = {"obs": pd.DataFrame(index=MIXED.index), "var": pd.DataFrame(index=MIXED.columns)}
    anndata.AnnData(values, **frames | more).write_h5ad(name)


FORMATS = {
    "rows.csv": (lambda name: MIXED.rename_axis("name").to_csv(name), {}),
    "columns.tsv.gz": (lambda name: MIXED.T.to_csv(name, sep="\t", index_label=False), {}),
    "commas.csv": (lambda name: MIXED.T.to_csv(name, sep=";", decimal=","), {}),
    "rows.parquet": (MIXED.rename_axis("sample").to_parquet, {}),
    "rows.npy": (lambda name: np.save(name, MIXED), NAMES),
    "columns.npz": (lambda name: sparse.save_npz(name, sparse.csc_array(MIXED.T)), NAMES),
    "columns.mtx": (lambda name: io.mmwrite(name, sparse.coo_array(MIXED.T)), NAMES),
    "dense.h5ad": (lambda name: h5ad(name, MIXED.to_numpy()), {}),
    "layer.h5ad": (lambda name: h5ad(name, None, layers={"n": sparse.csc_matrix(MIXED)}), {"layer": "n"}),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_each_row_its_own_values(name):
    write, options = FORMATS[name]
    write(name)
    table = loaded({"path": name} | options)
    assert table.features == ["NA gene", "g1", "g2", "g3", "g10"]
    assert features(table).to_dict() == VALUES.to_dict()
    assert sparse.issparse(table.features_of(table.frame).X) == (
        name in ("columns.npz", "columns.mtx", "layer.h5ad")
    )
    assert [check.status for check in table.warnings] == ["pass"]


def test_unmatched_ids_are_counted_and_named():
    MIXED.rename(index={"003": "three"}).drop(index="004").T.to_csv("m.csv")
    table = loaded("m.csv")
    [check] = table.warnings
    assert check.status == "warn"
    assert "2 of the table's rows in `m.csv`: `003` and `004`" in check.summary
    assert "1 samples of `m.csv` in the table: `three`" in check.summary
    assert features(table).to_dict() == VALUES.drop(index=["003", "004"]).to_dict()


def test_several_files_with_columns_of_notes_are_stacked():
    for name, part in (("a.csv", MIXED[:5]), ("b.csv", MIXED[5:].iloc[:, ::-1])):
        calls = pd.DataFrame("P", part.columns, ["call"] * 2)
        pd.concat([part.T, calls], axis=1).rename_axis("probe").to_csv(name)
    assert features(loaded(["a.csv", "b.csv"])).to_dict() == VALUES.to_dict()


def test_the_tables_columns_are_features_only_by_name_and_a_holdout_file_is_joined_too():
    MIXED.to_csv("m.csv")
    assert loaded("m.csv", features="stage").features[:2] == ["stage", "NA gene"]
    assert loaded("m.csv", features={"pattern": "^g1"}, exclude="g10").features == ["g1"]
    TABLE[:8].to_csv("table.csv", index=False)
    TABLE[8:].to_csv("later.csv", index=False)
    table = loaded("m.csv", holdout={"path": "later.csv"})
    assert (features(table).to_dict(), table.named.sum()) == (VALUES.to_dict(), 4)


@pytest.mark.parametrize(
    ("name", "write", "options", "error", "remedy"),
    [
        ("m.npy", lambda n: np.save(n, VALUES), {}, "does not name its samples", {"join": "position"}),
        (
            "m.csv",
            lambda n: VALUES.to_csv(n, index=False),
            {},
            "none of the table's ids",
            {"join": "position"},
        ),
        ("m.csv", MIXED.to_csv, {"join": "position"}, "in another order", {"join": "id"}),
        (
            "m.npy",
            lambda n: np.save(n, np.tile(VALUES, 3)[:, :12]),
            {"join": "position"},
            "is square",
            {"samples_in": "rows"},
        ),
    ],
)
def test_a_join_in_doubt_is_refused_with_its_remedy(name, write, options, error, remedy):
    write(name)
    with pytest.raises(UserError, match=error):
        loaded({"path": name} | options)
    found = features(loaded({"path": name} | options | remedy))
    assert found["g10" if "g10" in found else "feature_1"].tolist() == VALUES["g10"].tolist()


@pytest.mark.parametrize(
    ("name", "write", "error"),
    [
        ("m.csv", pd.concat([MIXED, MIXED[:1]]).to_csv, "more than once"),
        ("m.csv", MIXED.assign(tissue="gut").to_csv, "other than numbers in `tissue`"),
        ("m.npz", lambda n: np.savez(n, MIXED), "damaged, or not what its name says"),
        ("m.npy", lambda n: np.save(n, MIXED[1:]), "has 11 rows and 5 columns"),
        (
            "m.npz",
            lambda n: sparse.save_npz(n, sparse.csc_array(([1], [99], [0, 1, 1, 1, 1, 1]), (12, 5))),
            "damaged",
        ),
        ("m.h5ad", TABLE.to_csv, "damaged, or not what its name says"),
    ],
)
def test_a_bad_file_is_named(name, write, error):
    write(name)
    with pytest.raises(UserError, match=f"`{name}`.*{error}"):
        loaded({"path": name} | (NAMES if name.startswith("m.np") else {}))


def test_a_saved_index_is_not_taken_for_ids_that_count_from_one():
    TABLE.assign(sample=range(1, 13)).to_csv("table.csv", index=False)
    VALUES.reset_index(drop=True).to_csv("m.csv")
    with pytest.raises(UserError, match="only numbers its samples"):
        loaded("m.csv")
