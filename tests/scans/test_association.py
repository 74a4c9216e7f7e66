import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_targets import target_of
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from unfooled.stats import association, neighbours
from unfooled.stats.ranks import level_codes, midranks

seeds = given(st.integers(0, 10**6))
quick = settings(derandomize=True, deadline=None, max_examples=20)


def gappy(rng):
    values = rng.integers(0, 9, (4, 60)).astype(float)
    values[rng.random(values.shape) < 0.2] = np.nan
    return values


@quick
@seeds
def test_ranks_aucs_and_correlations_match_the_references_despite_ties_and_gaps(seed):
    rng = np.random.default_rng(seed)
    values, y, other = gappy(rng), np.arange(60) % 3, rng.normal(size=60)
    ranks = midranks(values)
    dense = stats.rankdata(values, "dense", axis=1, nan_policy="omit")
    np.testing.assert_array_equal(level_codes(values), np.nan_to_num(dense) - 1)
    np.testing.assert_allclose(ranks, stats.rankdata(values, axis=1, nan_policy="omit"))
    known = ~np.isnan(values[0])
    auc = roc_auc_score(y[known] == 1, values[0, known])
    assert association.class_aucs(ranks, y)[0, 1] == pytest.approx(max(auc, 1 - auc))
    assert association.correlations(values, other)[0] == pytest.approx(
        stats.pearsonr(values[0, known], other[known])[0]
    )


@quick
@seeds
def test_tables_match_scipy(seed):
    rng = np.random.default_rng(seed)
    codes, y = rng.integers(-1, 3, (2, 200)), rng.integers(0, 3, 200)
    expected = stats.contingency.crosstab(codes[0, codes[0] >= 0], y[codes[0] >= 0]).count
    tables = association.cross_tables(codes, y)
    np.testing.assert_array_equal(tables[0], expected)
    p_value = stats.chi2_contingency(expected, lambda_="log-likelihood").pvalue
    assert association.dependence_p_values(tables, 1)[0] == pytest.approx(p_value)


def test_lambda_is_the_share_of_errors_removed():
    assert association.error_reduction(np.array([[[40, 10], [5, 45]]]))[0] == pytest.approx((45 - 15) / 45)


def test_clustering_is_one_way_anova():
    rng = np.random.default_rng(0)
    codes = np.repeat(np.arange(30), 5)
    y = rng.normal(size=30)[codes] + rng.normal(size=150)
    f, p_value = stats.f_oneway(*y.reshape(30, 5))
    found = association.clustering(y[None], codes)
    assert (found.icc, found.p_value) == pytest.approx(((f - 1) / (f + 4), p_value), rel=1e-6, abs=0)


def test_a_rare_class_that_misses_every_repeat_is_no_clustering():
    codes = np.r_[np.arange(180), np.arange(20)]
    label = target_of(2).label_scores(np.isin(np.arange(200), [50, 60, 70]))
    assert association.clustering(label, codes).p_value == 1


@quick
@seeds
def test_neighbours_match_brute_force_and_skip_the_own_unit(seed):
    points, unit = np.random.default_rng(seed).normal(size=(5, 80)), np.arange(80) // 4
    distances = np.where(unit[:, None] == unit, np.inf, cdist(points.T, points.T))
    found = neighbours.nearest(points, unit, 6)
    np.testing.assert_allclose(found.distances, np.sort(distances)[:, :6], atol=1e-4)
    np.testing.assert_allclose(np.take_along_axis(distances, found.rows, 1), found.distances, atol=1e-4)


@quick
@seeds
def test_hashes_are_equal_exactly_for_equal_rows(seed):
    rng = np.random.default_rng(seed)
    values = rng.choice([0.0, -0.0, 1.0, -1.0, np.nan], (3, 200))
    expected = np.unique(np.nan_to_num(values, nan=9) + 0.0, axis=1, return_inverse=True)[1]
    assert adjusted_rand_score(expected, association.renumbered(neighbours.row_hashes(values))) == 1


def test_clumps_are_found_but_not_invented_in_many_columns():
    rng = np.random.default_rng(0)
    truth, noise = np.arange(90) % 3, rng.normal(size=(200, 90))
    codes, gap = neighbours.clumps(noise + rng.normal(size=(200, 3))[:, truth], 12)
    assert adjusted_rand_score(truth, codes) == 1
    assert gap > 5 > 3 > neighbours.clumps(noise, 12)[1]
