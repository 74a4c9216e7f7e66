"""The tiny models against scikit-learn, SciPy and brute force."""

import itertools

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression, LogisticRegression

from unfooled.stats import association, neighbours, tiny_models
from unfooled.stats.ranks import midranks


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_forward_selection_is_that_of_refitting_every_choice(rng):
    values = rng.normal(size=(8, 8)) @ rng.normal(size=(8, 60))
    target = rng.normal(size=8) @ values + rng.normal(size=60)

    def fit(lines):
        return LinearRegression().fit(values[lines].T, target)

    chosen = []
    for _ in range(8):
        left = set(range(8)) - set(chosen)
        chosen.append(max(left, key=lambda at: fit([*chosen, at]).score(values[[*chosen, at]].T, target)))
    assert tiny_models.forward_order(values, target) == chosen
    assert tiny_models.weights_of(values, target) == pytest.approx(fit(list(range(8))).coef_)


def test_logistic_margins_are_scikit_learns(rng):
    values = rng.normal(size=(3, 200))
    classes = (values[0] + rng.logistic(size=200) > 0).astype(int)
    expected = LogisticRegression(C=1e6, tol=1e-10).fit(values.T, classes).decision_function(values.T)
    assert tiny_models.logistic_margins(values, classes) == pytest.approx(expected, abs=1e-3)


def test_the_rank_test_is_mann_and_whitneys(rng):
    values, marked = rng.integers(9, size=80).astype(float), rng.random(80) < 0.3
    found = association.rank_test(midranks(values[None])[0], marked)
    expected = stats.mannwhitneyu(values[marked], values[~marked], use_continuity=False)
    assert found.auc == pytest.approx(expected.statistic / marked.sum() / (~marked).sum())
    assert found.p_value == pytest.approx(expected.pvalue)


def test_between_and_its_near_misses_by_brute_force(rng):
    offsets = rng.normal(size=(4, 30, 5))
    expected = np.zeros((5, 30), dtype=bool)
    for row, (one, two) in itertools.product(range(30), itertools.combinations(range(5), 2)):
        missed = np.flatnonzero(offsets[:, row, one] * offsets[:, row, two] > 0)
        if len(missed) <= 1:
            expected[1 + missed[0] if len(missed) else 0, row] = True
    np.testing.assert_array_equal(neighbours.between(offsets), expected)


def test_distinct_rows_without_each_column_by_brute_force(rng):
    values = rng.integers(3, size=(4, 50)).astype(float)
    expected = [np.unique(np.delete(values, at, axis=0), axis=1).shape[1] for at in range(4)]
    assert neighbours.distinct_without_each(values).tolist() == expected
