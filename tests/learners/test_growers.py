"""The compiled tree growers against the estimators that they stand in for."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from learners.cases import assert_matches, case
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.base import clone
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.model_selection import GridSearchCV, cross_val_score
from studies import signal_table, small_plan
from xgboost import XGBClassifier, XGBRegressor

from unfooled import rehearse, shuffle_test
from unfooled.checks import screening
from unfooled.errors import AnalysisError
from unfooled.learners.compiled import boosting as compiled_boosting
from unfooled.learners.solvers import boosting, forest

FOREST, BOOSTING = "compiled forest grower", "compiled boosting grower"
QUIET = {"n_jobs": 1, "verbose": -1}


def one_fold(classes, rows=300, **options):
    table = case(classes=classes, rows=rows, **options)
    return replace(table, folds=table.folds[:1], labels=table.labels[:1])


def surprise(model, real, table, trees=120):
    """The grower's distance from a real forest, in standard errors of that forest's mean over its trees."""
    engine = table.engine(
        clone(model).set_params(n_estimators=20 * trees, random_state=1), probabilities=True
    )
    ours = engine.predict(table.labels)
    assert engine.path == FOREST
    [(train, test)], y = table.folds, table.labels[0]
    real = clone(real).set_params(n_estimators=trees, random_state=0)
    real.fit(table.X[train], (y if table.classes is None else table.classes[y])[train])
    if table.classes is None:
        ours, each = ours.predictions[0], np.array([tree.predict(table.X[test]) for tree in real])
    else:
        ours, each = ours.probabilities[0], np.array([tree.predict_proba(table.X[test]) for tree in real])
    return np.sqrt(np.mean((ours - each.mean(axis=0)) ** 2) / np.mean(each.var(axis=0) / trees))


@pytest.mark.parametrize(
    ("model", "classes", "quirks"),
    [
        (RandomForestClassifier(), 2, []),
        (RandomForestClassifier(max_features=1, max_samples=0.5), 4, ["ties", "constant", "twins"]),
        (RandomForestClassifier(criterion="entropy", min_samples_leaf=4), 2, []),
        (RandomForestClassifier(class_weight="balanced", min_samples_split=0.1), 3, ["imbalance"]),
        (RandomForestClassifier(class_weight="balanced_subsample", max_depth=3), 2, ["imbalance"]),
        (RandomForestRegressor(max_features=1 / 3, min_samples_leaf=5), 0, ["ties"]),
        (ExtraTreesClassifier(), 2, ["constant", "twins"]),
        (ExtraTreesClassifier(class_weight={"bee": 3}, criterion="log_loss", min_samples_leaf=3), 3, []),
        (ExtraTreesRegressor(bootstrap=True), 0, []),
    ],
)
def test_a_forest_is_distributed_as_the_real_one(model, classes, quirks):
    assert surprise(model, model, one_fold(classes, columns=12, quirks=quirks)) < 1.3


def test_that_comparison_tells_forests_apart():
    table = one_fold(2, columns=12)
    assert surprise(RandomForestClassifier(max_features=1), RandomForestClassifier(), table) > 1.3


@pytest.mark.parametrize("rows", [100, 3000])
def test_a_tree_that_leaves_nothing_to_chance_is_the_real_one(rows):
    model = RandomForestRegressor(1, bootstrap=False, min_samples_leaf=12, random_state=0)
    assert_matches(model, case(classes=0, rows=rows, columns=11), FOREST)


@pytest.mark.parametrize("quirks", [[], ["missing"], ["ties", "constant", "twins"]])
@pytest.mark.parametrize(
    "settings", [{}, {"max_leaf_nodes": 5, "l2_regularization": 3.0}, {"max_depth": 2, "max_bins": 12}]
)
def test_boosted_values_are_the_real_ones(settings, quirks):
    model = HistGradientBoostingRegressor(max_iter=5, **settings)
    assert_matches(model, one_fold(0, 700, columns=11, quirks=quirks), BOOSTING)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("weights", [None, "balanced"])
def test_boosted_classes_are_the_real_ones_where_no_splits_tie(classes, weights):
    model = HistGradientBoostingClassifier(max_iter=8, max_depth=2, class_weight=weights)
    assert_matches(model, one_fold(classes, 400, quirks=["imbalance"]), BOOSTING, 1e-5)


def test_a_table_too_wide_to_keep_histograms_grows_the_same_trees(monkeypatch):
    monkeypatch.setattr(compiled_boosting, "KEPT_BYTES", 0)
    assert_matches(HistGradientBoostingRegressor(max_iter=5), one_fold(0, columns=20), BOOSTING)


def binned(classes):
    """Every value is a bin of its own in any library, and training rows have them all."""
    table = one_fold(classes, 1200, quirks=["imbalance"])
    table.X = (
        np.searchsorted([-1, -0.3, 0.3, 1], (table.X - table.X.mean(axis=0)) / table.X.std(axis=0)) + 1.0
    )
    return replace(table, classes=np.arange(classes) if classes else None)


@pytest.mark.parametrize(
    ("model", "classes"),
    [
        (XGBRegressor(max_depth=3, gamma=50, reg_lambda=5, n_jobs=1), 0),
        (XGBClassifier(max_depth=2, n_jobs=1), 2),
        (XGBClassifier(max_depth=2, scale_pos_weight=3, min_child_weight=8, n_jobs=1), 2),
        (XGBClassifier(max_depth=2, learning_rate=0.1, n_jobs=1), 3),
        (LGBMRegressor(num_leaves=4, reg_lambda=5, min_split_gain=50, **QUIET), 0),
        (LGBMClassifier(num_leaves=3, class_weight="balanced", **QUIET), 2),
        (LGBMClassifier(num_leaves=3, **QUIET), 3),
    ],
)
def test_other_libraries_recipes_give_their_trees(model, classes):
    assert_matches(model.set_params(n_estimators=5), binned(classes), BOOSTING, 1e-3)


@pytest.mark.parametrize(
    "model",
    [
        HistGradientBoostingClassifier(max_iter=30),
        XGBClassifier(n_estimators=30, n_jobs=1),
        XGBClassifier(n_estimators=30, subsample=0.6, colsample_bytree=0.5, n_jobs=1),
        LGBMClassifier(n_estimators=30, **QUIET),
        LGBMClassifier(n_estimators=30, subsample=0.6, subsample_freq=1, colsample_bytree=0.5, **QUIET),
    ],
)
def test_whole_boosted_models_are_as_bold_and_as_right_as_the_real_ones(model):
    table = case(rows=600, vectors=3)
    engine = table.engine(model)
    assert (engine.verify(table.labels[:2], folds=1), engine.path) == (None, BOOSTING)

    def chances(*, fast):
        seeds = range(6 if getattr(model, "subsample", None) == 0.6 else 1)
        seeded = (clone(model).set_params(random_state=seed) for seed in seeds)
        blocks = (table.engine(each, probabilities=True, fast=fast).predict(table.labels) for each in seeded)
        return np.stack([block.probabilities[..., 1] for block in blocks], axis=1)

    ours, real = chances(fast=True), chances(fast=False)
    assert ours[1:].std() == pytest.approx(real[1:].std(), rel=0.05)
    errors = [np.mean((each[0] - table.labels[0]) ** 2) for each in (ours, real)]
    assert errors[0] == pytest.approx(errors[1], rel=0.05)


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(3, ccp_alpha=0.1, random_state=0),
        RandomForestClassifier(3),
        HistGradientBoostingClassifier(max_iter=2, max_features=0.5),
        XGBClassifier(n_estimators=2, reg_alpha=1),
        XGBClassifier(n_estimators=2, missing=0),
        XGBClassifier(n_estimators=2, objective=lambda y, raw: (raw - y, 1 + 0 * y)),
        LGBMClassifier(n_estimators=2, boosting_type="dart"),
        LGBMClassifier(n_estimators=2, min_data_in_leaf=3),
    ],
)
def test_other_settings_are_really_fitted(model):
    assert case().engine(model).path == "plain refits"


def test_categories_are_really_fitted():
    table = case()
    table.X = pd.DataFrame({"kind": pd.Categorical(np.arange(60) % 3), "x": table.X[:, 0]})
    engine = table.engine(HistGradientBoostingClassifier(max_iter=2))
    engine.predict(table.labels[:1])
    assert engine.path == "plain refits"


@pytest.mark.parametrize(
    "model", [RandomForestClassifier(0, random_state=0), HistGradientBoostingClassifier(min_samples_leaf=0)]
)
def test_a_wrong_setting_gets_the_estimators_own_error(model):
    table = case()
    with pytest.raises(AnalysisError, match="must be an int in the range"):
        shuffle_test(model, table.X, table.labels[0], shuffles=2)


GROWN = [
    RandomForestClassifier(10, random_state=0),
    ExtraTreesClassifier(10, random_state=0),
    XGBClassifier(n_estimators=5, subsample=0.7, colsample_bytree=0.7, n_jobs=1),
]


@pytest.mark.parametrize("model", GROWN)
def test_an_output_depends_on_neither_other_label_vectors_nor_other_test_rows(model):
    """So the real labels and each shuffle go through one and the same function, and the test is exact."""
    table = case(rows=120, vectors=4)
    [(train, test), _] = table.folds
    whole = table.engine(model).predict(table.labels)
    few = replace(table, folds=[(train, test[5:8])]).engine(model).predict(table.labels[2:3])
    np.testing.assert_array_equal(few.scores[0], whole.scores[2, 5:8])


def test_the_score_is_the_real_estimators():
    table, model = case(), GROWN[0]
    result = shuffle_test(model, table.X, table.labels[0], metric="neg_brier_score", shuffles=19, folds=2)
    real = cross_val_score(model, table.X, table.labels[0], scoring="neg_brier_score", cv=result.folds)
    assert (result.path, result.score) == (FOREST, pytest.approx(real.mean()))


def audit_of_a_forest():
    candidates = {"forest": {"model": "forest", "params": {"n_estimators": 5}}}
    plan = small_plan(candidates=candidates, replicates={"seeds": [1], "folds": 2})
    return next(each for each in rehearse(signal_table(effect=4), plan).candidates if each.name == "forest")


def test_a_large_tables_replicates_are_still_real_fits(monkeypatch):
    usual = audit_of_a_forest()
    monkeypatch.setattr(screening, "LARGE", 40)
    large = audit_of_a_forest()
    assert (large.shuffles.path, large.replicates) == (FOREST, usual.replicates)


def test_a_registered_test_reports_its_score_and_so_takes_no_grower(monkeypatch):
    monkeypatch.delattr(forest, "_leaf_means")
    candidates = {"forest": {"model": "forest", "params": {"n_estimators": 3}}}
    plan = small_plan(candidates=candidates, replicates={"folds": 2}, holdout="none")
    assert rehearse(signal_table(effect=4), plan).confirmation.score > 0.7


@pytest.mark.parametrize("searched", [False, True])
@pytest.mark.parametrize(
    ("module", "function", "model", "grid"),
    [
        (forest, "_leaf_means", RandomForestClassifier(30, random_state=0), {"max_depth": [1, None]}),
        (boosting, "boosted", HistGradientBoostingClassifier(max_iter=10), {"max_depth": [1, None]}),
    ],
)
def test_a_grower_that_strays_is_given_up(module, function, model, grid, searched, monkeypatch):
    table, model = one_fold(2), GridSearchCV(model, grid, cv=2) if searched else model
    assert table.engine(model).verify(table.labels) is None
    grow = getattr(module, function)
    monkeypatch.setattr(module, function, lambda *arguments: 1 - grow(*arguments))
    engine = table.engine(model)
    assert "where chance explains" in engine.verify(table.labels)
    assert engine.path == "plain refits"


RUN = """
import sys
import numpy as np
from unfooled import shuffle_test
X, y = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % 2
shuffle_test("knn", X, y, shuffles=19)
assert "numba" not in sys.modules
from numba.core import event
with event.install_recorder("numba:compile") as compilations:
    assert shuffle_test("svm", X, y, shuffles=19).path == "shared kernel"
print(bool(compilations.buffer))
"""


@pytest.mark.slow
def test_numba_loads_when_needed_and_compiles_once_for_parallel_jobs(tmp_path, monkeypatch):
    def compiled(jobs):
        started = [subprocess.Popen([sys.executable, "-c", RUN], stdout=subprocess.PIPE) for _ in range(jobs)]
        return sorted(job.communicate()[0].decode().strip() for job in started)

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert compiled(2) == ["False", "True"]
    for path in tmp_path.rglob("*.nb[ic]"):
        path.write_bytes(path.read_bytes()[:40])
    assert compiled(2) == ["False", "True"]
