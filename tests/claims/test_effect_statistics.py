"""The numbers of effects, against SciPy and brute force."""

import numpy as np
import pytest
from scipy import stats

from unfooled.stats.adjustment import adjustment
from unfooled.stats.effects import Association, Ranking
from unfooled.stats.halves import half_sample_errors

ROWS = 90


def association(X, label, *, confounds=None, unit=None, rank=False):
    confounds = np.zeros((len(X), 0)) if confounds is None else confounds
    unit = np.arange(len(X)) if unit is None else unit
    basis = adjustment(label, np.zeros(len(X), dtype=int), confounds, unit)
    return Association(X, label, basis, unit, len(set(label)) == 2, rank)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_two_classes_give_cohens_d_on_the_rows_that_have_a_value(rng):
    X, case = rng.standard_normal((ROWS, 5)), np.arange(ROWS) < 30
    X[rng.random(X.shape) < 0.1] = np.nan
    t = stats.ttest_ind(X[case], X[~case], nan_policy="omit").statistic
    sizes = [np.isfinite(X[rows]).sum(axis=0) for rows in (case, ~case)]
    assert association(X, case * 1.0).estimates.estimates == pytest.approx(
        t * np.sqrt(1 / sizes[0] + 1 / sizes[1])
    )


def test_a_wider_small_class_gets_welchs_error(rng):
    case = np.arange(ROWS) < 20
    X = rng.standard_normal((ROWS, 5)) * (1 + 3 * case[:, None])
    found, welch = association(X, case * 1.0).estimates, stats.ttest_ind(X[case], X[~case], equal_var=False)
    assert found.value / found.error_at_zero == pytest.approx(welch.statistic)
    assert (found.df <= welch.df).all()


@pytest.mark.parametrize(("rank", "oracle"), [(False, stats.pearsonr), (True, stats.spearmanr)])
def test_numbers_give_correlations(rng, rank, oracle):
    y = rng.standard_normal(ROWS).round(1)
    X = (y[:, None] + rng.standard_normal((ROWS, 3))).round(1)
    assert association(X, y, rank=rank).estimates.estimates == pytest.approx(
        [oracle(x, y).statistic for x in X.T]
    )


def test_a_confound_is_partialled_out(rng):
    sex = rng.integers(2, size=ROWS) * 1.0
    x, y = 2 * sex + rng.standard_normal((2, ROWS))
    xy, xz, yz = np.corrcoef([x, y, sex])[np.triu_indices(3, 1)]
    found = association(x[:, None], y, confounds=sex[:, None]).estimates.estimates
    assert found == pytest.approx((xy - xz * yz) / np.sqrt((1 - xz**2) * (1 - yz**2)))


def test_ranks_share_ties(rng):
    values = rng.integers(5, size=(ROWS, 3)) * 1.0
    assert Ranking(values).shares * ROWS + 0.5 == pytest.approx(stats.rankdata(values, axis=0))


def test_copies_of_a_unit_take_in_no_more_shapes(rng):
    age, y, unit = rng.standard_normal((40, 1)), np.arange(40) % 2 * 1.0, np.arange(40).repeat(5)
    copied = association(age[unit], y[unit], confounds=age[unit], unit=unit)
    assert copied.basis.shape[1] == association(age, y, confounds=age).basis.shape[1]


def test_copies_of_a_unit_add_no_certainty(rng):
    X, y = rng.standard_normal((30, 4)), np.arange(30) % 2 * 1.0
    unit = np.arange(30).repeat(5)
    once, copied = association(X, y).estimates, association(X[unit], y[unit], unit=unit).estimates
    assert copied.value / copied.error_at_zero == pytest.approx(once.value / once.error_at_zero)
    assert copied.df == pytest.approx(once.df)


@pytest.mark.parametrize("rank", [False, True])
@pytest.mark.parametrize("classes", [False, True])
def test_intervals_cover_a_real_effect(rng, classes, rank):
    def fitted(rows, features):
        y = rng.integers(2, size=rows) * 1.0 if classes else rng.standard_normal(rows)
        return association(y[:, None] + rng.standard_normal((rows, features)), y, rank=rank).estimates

    truth = fitted(50_000, 2).estimates.mean()
    lower, upper = np.hstack([fitted(ROWS, 20).intervals(0.05) for _ in range(40)])
    assert 0.94 <= np.mean((lower < truth) & (truth < upper)) <= 0.99


def test_a_large_effect_is_not_overstated_far_in_the_tail(rng):
    y = np.arange(60) % 2 * 1.0
    lower, _ = association(y[:, None] + rng.standard_normal((60, 30_000)), y).estimates.intervals(0.005)
    assert np.mean(lower > 1) < 1.3 * 0.0025


def test_halves_give_the_standard_error_of_a_mean(rng):
    values, unit = rng.standard_normal(200), np.arange(200)
    found = half_sample_errors(lambda rows: values[rows].mean(keepdims=True), values.mean(), unit, unit * 0)
    assert found == pytest.approx(stats.sem(values), rel=0.1)
