"""XGBoost, LightGBM, imbalanced-learn, and estimators that are seeded as CatBoost's are."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as sampling_pipeline
from inprocess import Quick
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from studies import signal_table, small_plan
from xgboost import XGBClassifier

from unfooled import shuffle_test
from unfooled.candidates.model import seeded

NAMES = ["dose [mg]", "age<5", 'a:"b",{c}', "x y", "x_y"]
X = pd.DataFrame(np.random.default_rng(0).standard_normal((80, 5)).round(4), columns=NAMES)
CODES = (X["dose [mg]"] > 0.3).to_numpy().astype(int)
WORDS = np.array(["ill", "well"])[CODES]
XGB = {"n_estimators": 3, "n_jobs": 1}
LGBM = XGB | {"min_child_samples": 3, "learning_rate": 0.5, "verbose": -1}


@pytest.mark.parametrize("y", [WORDS, CODES + 1], ids=["text", "from 1"])
@pytest.mark.parametrize(
    "model",
    [
        XGBClassifier(**XGB),
        LGBMClassifier(**LGBM),
        sampling_pipeline(SMOTE(random_state=0), XGBClassifier(**XGB)),
    ],
    ids=["xgboost", "lightgbm", "smote"],
)
def test_any_labels_and_names_give_the_librarys_own_score(model, y):
    result = shuffle_test(model, X, y, shuffles=2, folds=2)
    assert result.score == np.mean(cross_val_predict(model, X.to_numpy(), CODES, cv=result.folds) == CODES)


def test_a_step_that_picks_columns_by_name_keeps_them():
    model = make_pipeline(make_column_transformer(("passthrough", NAMES[:1])), XGBClassifier(**XGB))
    assert shuffle_test(model, X, WORDS, shuffles=2, folds=2).score > 0.9


BUILD = f"""
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from xgboost import XGBClassifier

def build(seed):
    return make_pipeline(SMOTE(random_state=seed), XGBClassifier(random_state=seed, **{XGB}))
"""
LOAD = """
import pickle, sys
sys.modules["unfooled"] = None
import pandas as pd
model, table = pickle.load(open("results/model.pkl", "rb")), pd.read_csv("table.csv")
X, y = table.drop(columns="y"), table.y
assert (model.predict(X) == y).mean() > 0.8
assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == y).mean() > 0.8
"""


@pytest.mark.parametrize(
    "candidate",
    [
        {"model": "xgboost.XGBClassifier", "params": XGB},
        {"model": "lightgbm.LGBMClassifier", "params": LGBM},
        {"model": "imblearn.ensemble.BalancedBaggingClassifier", "params": {"n_estimators": 3}},
        {"model": "models.py:build"},
    ],
    ids=lambda candidate: candidate["model"],
)
def test_a_plan_runs_them_and_saves_a_model_of_the_tables_labels(candidate, tmp_path):
    plan = small_plan(
        candidates={"own": candidate}, replicates={"seeds": [1], "folds": 2}, shuffles={"count": 19}
    )
    table = signal_table(effect=4).set_axis([*NAMES[:4], "y"], axis=1)
    folder = Quick(tmp_path, table.assign(y=np.where(table.y, "ill", "well")), plan)
    (tmp_path / "models.py").write_text(BUILD)
    assert not [check for check in folder.run()["checks"] if check["status"] == "fail"]
    subprocess.run([sys.executable, "-c", LOAD], cwd=tmp_path, check=True)


class Sparing:
    """Like CatBoost, it lists only the settings that it was given, and takes one seed under two names."""

    def __init__(self, random_seed=None, random_state=None):
        self.given = {"random_seed": random_seed, "random_state": random_state}

    def fit(self, X, y):
        return self

    def get_params(self, deep=True):
        return {name: value for name, value in self.given.items() if value is not None}

    def set_params(self, **settings):
        self.given |= settings
        return self


def test_a_seed_that_is_not_listed_is_set_unless_one_was_given():
    assert seeded(Sparing(), 7).get_params() == {"random_seed": 7}
    assert seeded(make_pipeline(Sparing()), 7)[0].get_params() == {"random_seed": 7}
    assert seeded(Sparing(random_state=1), 7).get_params() == {"random_state": 1}
