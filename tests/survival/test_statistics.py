"""The statistics of a time to event, against lifelines, statsmodels and brute force."""

import numpy as np
import pandas as pd
import pytest
from follow_up import cohort
from lifelines import KaplanMeierFitter, NelsonAalenFitter
from lifelines.utils import concordance_index
from scipy import sparse
from statsmodels.duration.hazard_regression import PHReg

from unfooled.design.folds import partition
from unfooled.learners.catalog import builtin
from unfooled.learners.cox import CoxRegression
from unfooled.learners.engine import CrossFit
from unfooled.learners.preprocessing import with_preprocessing
from unfooled.paper.survival import hazard_slope, observed_over_expected
from unfooled.stats import concordance
from unfooled.stats.survival import kaplan_meier, signed, structured
from unfooled.targets.survival import Survival

TABLE = cohort(150)
X, TIME, EVENT = TABLE.filter(like="x").to_numpy(), TABLE.time.to_numpy(), TABLE.status.to_numpy() == 1
Y, RISK, ONE_CELL = signed(TIME, EVENT), (X[:, 0] + X[:, 2]).round(1), np.zeros(150, dtype=np.intp)
CHANCE = 1 / (1 + np.exp(-RISK))
TARGET = Survival("time", horizon=15.0)
COUNTS = np.random.default_rng(1).poisson(1, (3, 150))


def sample(y=Y, cell=ONE_CELL):
    return TARGET.sample(y[None], TARGET.outputs(np.column_stack([RISK, CHANCE])), cell)


@pytest.mark.parametrize("most_paired", [0, 1000])
def test_the_c_index_is_that_of_lifelines_with_ties_and_weights(most_paired, monkeypatch):
    monkeypatch.setattr(concordance, "MOST_PAIRED", most_paired)
    repeated = [np.repeat(np.arange(150), counts) for counts in COUNTS]
    expected = [concordance_index(TIME[rows], -RISK[rows], EVENT[rows]) for rows in repeated]
    assert concordance.c_index(sample().weighted(COUNTS.astype(float))) == pytest.approx(expected, abs=1e-12)


def test_the_c_index_compares_rows_of_one_cell_only():
    cell = np.arange(150) % 4 + (np.arange(150) == 0) * 9
    outlasts = (TIME[:, None] < TIME) | ((TIME[:, None] == TIME) & ~EVENT)
    pairs = EVENT[:, None] & outlasts & (cell[:, None] == cell)
    expected = (np.sign(RISK[:, None] - RISK)[pairs].mean() + 1) / 2
    assert concordance.c_index(sample(cell=cell)) == pytest.approx([expected])
    assert np.isnan(concordance.c_index(sample(-np.abs(Y))))


@pytest.mark.parametrize("name", TARGET.own_metrics)
def test_a_block_of_labels_scores_as_each_does_and_weights_as_repeated_rows(name):
    metric, rng = TARGET.own_metrics[name], np.random.default_rng(2)
    labels = np.array([rng.permutation(Y) for _ in range(3)])
    block = TARGET.sample(labels, sample().outputs._map((np.zeros(3, dtype=int),)), ONE_CELL)
    assert metric(block) == pytest.approx([metric(sample(y))[0] for y in labels])
    repeated = [metric(sample().rows(np.repeat(np.arange(150), counts)))[0] for counts in COUNTS]
    assert metric(sample().weighted(COUNTS.astype(float))) == pytest.approx(repeated)


def test_scores_at_the_horizon_weigh_rows_by_their_chance_of_being_followed():
    followed = KaplanMeierFitter().fit(TIME + 0.1 * ~EVENT, ~EVENT)
    case, control = EVENT & (TIME <= 15), (TIME > 15) | (~EVENT & (TIME == 15))
    weight = (case | control) / followed.survival_function_at_times(np.minimum(TIME, 15)).to_numpy()
    pairs = np.outer(weight * case, weight * control)
    auc = (pairs * (np.sign(RISK[:, None] - RISK) + 1) / 2).sum() / pairs.sum()
    assert TARGET.own_metrics["auc_at_horizon"](sample()) == pytest.approx([auc])
    brier = np.mean(weight * (case - CHANCE) ** 2)
    assert TARGET.own_metrics["neg_brier_at_horizon"](sample()) == pytest.approx([-brier])


def test_kaplan_meier_and_calibration_match_their_oracles():
    at = np.array([0, 4.5, 15, 40])
    expected = KaplanMeierFitter().fit(TIME, EVENT).survival_function_at_times(at).to_numpy()
    assert kaplan_meier(Y, at)[0] == pytest.approx(expected)
    assert observed_over_expected(sample(), 15) == pytest.approx([(1 - expected[2]) / CHANCE.mean()])
    hazard = np.log(-np.log(1 - CHANCE))[:, None]
    slope = PHReg(np.minimum(TIME, 15), hazard, EVENT & (TIME <= 15), ties="breslow").fit().params
    assert hazard_slope(sample(), 15) == pytest.approx(slope, rel=1e-5)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("alpha", [0, 30])
def test_the_cox_model_maximises_efrons_penalised_likelihood(form, alpha):
    model = CoxRegression(alpha).fit(form(X + 3), structured(Y))
    slope = PHReg(TIME, X, EVENT, ties="efron").score(model.coef_)
    assert slope == pytest.approx(alpha * model.coef_, abs=1e-4)


def test_without_an_effect_the_cox_models_risk_is_nelson_and_aalens():
    hazard = NelsonAalenFitter().fit(TIME, EVENT).cumulative_hazard_at_times(15).item()
    risk = CoxRegression(1e12).fit(X, structured(Y)).predict_risk(X[:2], 15)
    assert risk == pytest.approx([1 - np.exp(-hazard)] * 2)


@pytest.mark.parametrize(("name", "width"), [("cox", 4), ("cox", 300), ("knn", 4), ("ridge", 4)])
def test_block_solvers_give_what_real_fits_give(name, width):
    rng = np.random.default_rng(3)
    features = pd.DataFrame(np.column_stack([X, rng.standard_normal((150, width - 4))])).add_prefix("x")
    labels = np.array([Y, rng.permutation(Y), -np.abs(Y)][: 3 if name == "cox" else 2])
    model, folds = with_preprocessing(builtin(name, False, survival=True)), partition(np.arange(150) % 3)
    fast, real = (
        CrossFit(model, features, folds, classes=None, probabilities=True, horizon=15.0, fast=fast)
        for fast in (True, False)
    )
    found, expected = fast.predict(labels), real.predict(labels)
    assert fast.solver
    assert found.scores == pytest.approx(expected.scores, abs=1e-3)
    if name == "cox":
        assert found.probabilities == pytest.approx(expected.probabilities, abs=1e-3)
