import pickle

import numpy as np
import pandas as pd
import pytest
from learners.cases import case

from unfooled.candidates.model import seeded
from unfooled.errors import UserError
from unfooled.learners.catalog import builtin, builtin_names, setting_name
from unfooled.learners.engine import CrossFit, outputs_of
from unfooled.learners.preprocessing import MOST_LEVELS, with_preprocessing

CLASSES_ONLY = {"lda", "logistic"}
TASKS = [(name, k) for name in builtin_names() for k in (2, 0) if k or name not in CLASSES_ONLY]


def messy(classes, rows=120):
    table = case(rows=rows, classes=classes, vectors=1, quirks=["missing", "constant"])
    table.X = pd.DataFrame(table.X, columns=["a", "b [1]", "3", "d", "e"]).assign(
        empty=np.nan,
        blank=pd.Series([None] * rows, dtype="str"),
        ward=pd.Series(np.resize(np.array(["x", "y", None]), rows), dtype="str"),
        name=pd.Series([f"row {row}" for row in range(rows)], dtype="str"),
    )
    return table


@pytest.mark.parametrize(("name", "classes"), TASKS)
def test_builtins_take_a_fast_path_on_a_messy_table_and_pickle_as_stock(name, classes):
    table, model = messy(classes), builtin(name, bool(classes))
    model.set_params(**{"forest": {"n_estimators": 5}, "boosting": {"max_iter": 5}}.get(name, {}))
    engine = table.engine(with_preprocessing(seeded(model, 0)))
    assert engine.verify(table.labels, 1) is None
    assert np.isfinite(engine.predict(table.labels).scores).all()
    assert engine.library_only and engine.path not in {"plain refits", "shared preprocessing"}
    fitted = engine.fitted(table.labels[0], 0)
    assert b"unfooled" not in pickle.dumps(fitted)
    test = table.folds[0][1]
    from_frame = outputs_of(fitted, table.X.iloc[test], classes=table.classes, probabilities=False)
    if name == "forest":  # the grower draws other random numbers
        engine = table.engine(with_preprocessing(seeded(model, 0)), fast=False)
    assert engine.predict(table.labels).scores[:, : len(test)] == pytest.approx(from_frame.scores, abs=1e-3)


def test_levels_are_capped_and_not_scaled():
    X = messy(2, rows=3000).X[["name"]]
    encoded = with_preprocessing(builtin("ridge", True))[:-1].fit_transform(X)
    assert encoded.shape == (3000, MOST_LEVELS) and set(np.unique(encoded)) == {0, 1}


def test_knn_works_on_three_training_rows():
    table = case(rows=6, classes=0, vectors=1)
    table.X = pd.DataFrame(table.X).add_prefix("x")
    engine = table.engine(with_preprocessing(builtin("knn", False)))
    assert engine.predict(table.labels).predictions[0, 0] == pytest.approx(table.labels[0, 3:].mean())
    assert engine.fitted(table.labels[0], 0)["model"].n_neighbors == 3


def test_the_regression_svm_ignores_the_targets_scale():
    table, model = case(classes=0), builtin("svm", False)
    engine = table.engine(model.set_params(**{setting_name(model, "C"): 3}))
    large = engine.predict(table.labels * 1e6).predictions
    np.testing.assert_allclose(large / 1e6, engine.predict(table.labels).predictions, rtol=1e-3)
    assert model.regressor.C == 3


def test_a_wrong_name_or_task_has_a_remedy():
    with pytest.raises(UserError, match="Did you mean `forest`"):
        builtin("forrest", True)
    with pytest.raises(UserError, match=r"`lda` does not suit regression\. Use `linear`"):
        builtin("lda", False)


@pytest.mark.parametrize("name", ["logistic", "knn", "lda"])
def test_plain_refits_match_the_whole_pipeline(name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(5, 3, size=(60, 3))).add_prefix("x").mask(rng.random((60, 3)) < 0.1)
    X["site"] = rng.choice(["a", "b", "c"], 60)
    labels = rng.integers(2, size=(2, 60))
    train, test = np.arange(40), np.arange(40, 60)
    pipeline = with_preprocessing(builtin(name, True))
    engine = CrossFit(pipeline, X, [(train, test)], classes=np.arange(2), probabilities=True, fast=False)
    for y, ours in zip(labels, engine.predict(labels).probabilities, strict=True):
        real = pipeline.fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])
        np.testing.assert_allclose(ours, real, rtol=1e-12)  # a frame and an array are summed in other orders
