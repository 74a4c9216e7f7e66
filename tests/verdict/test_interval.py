"""The interval on a gain, against closed forms and simulation."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from unfooled.metrics import find_metric
from unfooled.stats.metrics import METRICS
from unfooled.stats.weights import Weighting, luck
from unfooled.targets.classes import Classes
from unfooled.targets.numbers import Numbers

CLASSES, NUMBERS = Classes.of("y", [0, 1]).with_positive(None), Numbers()


def of_chances(y, chances, cell=None):
    outputs = CLASSES.guessed(np.column_stack([1 - chances, chances]))
    return CLASSES.sample(y[None], outputs, np.zeros(len(y), int) if cell is None else cell)


def of_values(y, values):
    return NUMBERS.sample(y[None], NUMBERS.guessed(values[:, None]), np.zeros(len(y), int))


def limits(target, metric, candidate, baseline, unit=None):
    metric = METRICS[metric] if isinstance(metric, str) else metric
    weighting = Weighting(metric, candidate, baseline, lambda *pair: target.phantoms(*pair, []), 0.05)
    below, above = weighting.margins(np.arange(candidate.y.size) if unit is None else unit)
    return weighting.gain - below, weighting.gain + above


@pytest.mark.parametrize("size", [1, 5])
def test_with_many_units_it_is_students_interval_over_them(size):
    rng, unit = np.random.default_rng(0), np.arange(600 * size) // size
    signal, noise = rng.standard_normal((2, 600))[:, unit]
    y = signal + noise
    gains = (np.abs(y) - np.abs(noise))[::size]
    expected = stats.ttest_1samp(gains, 0).confidence_interval()
    found = limits(NUMBERS, "neg_mean_absolute_error", of_values(y, signal), of_values(y, 0 * y), unit)
    assert found == pytest.approx(tuple(expected), abs=0.2 * stats.sem(gains) * 2)


def test_an_auc_inside_blocks_has_students_interval_over_the_blocks():
    rng, block, y = np.random.default_rng(0), np.arange(4000) // 40, np.arange(4000) % 2
    chances = stats.norm.cdf(rng.standard_normal(4000) + y * rng.uniform(0, 2, 100)[block])
    gains = [roc_auc_score(y[block == each], chances[block == each]) - 0.5 for each in range(100)]
    expected = stats.ttest_1samp(gains, 0).confidence_interval()
    ours, theirs = of_chances(y, chances, block), of_chances(y, np.full(4000, 0.5), block)
    assert limits(CLASSES, "roc_auc", ours, theirs, block) == pytest.approx(
        tuple(expected), abs=0.3 * stats.sem(gains)
    )


def test_no_mistake_in_a_small_holdout_is_not_perfection():
    y = np.arange(20) % 2
    lower, upper = limits(CLASSES, "accuracy", of_chances(y, 0.1 + 0.8 * y), of_chances(y, np.full(20, 0.4)))
    assert 0.1 < lower < 0.4 and upper <= 1
    lower, upper = limits(CLASSES, "roc_auc", of_chances(y, 0.1 + 0.8 * y), of_chances(y, np.full(20, 0.4)))
    assert 0.25 < lower < 0.45 and upper == pytest.approx(0.5)


@pytest.mark.parametrize("wins", [2, 3, 9])
def test_it_agrees_with_mcnemar_on_how_many_disagreements_it_takes(wins):
    y = np.arange(200) % 2
    theirs = np.where(np.arange(200) < wins, 1 - y, y)
    lower, _ = limits(CLASSES, "accuracy", of_chances(y, 0.1 + 0.8 * y), of_chances(y, 0.1 + 0.8 * theirs))
    assert (lower > 0) == (stats.binomtest(wins, wins).pvalue < 0.05)


@pytest.mark.parametrize(("cases", "auc"), [(5, 0.5), (8, 0.8), (15, 0.97)])
def test_the_lower_limit_of_an_auc_seldom_exceeds_the_truth(cases, auc):
    rng, y = np.random.default_rng(1), (np.arange(30) < cases).astype(int)
    constant, wrong = of_chances(y, np.full(30, 0.5)), 0
    for _ in range(60):
        chances = stats.norm.cdf((rng.standard_normal(30) + y * np.sqrt(2) * stats.norm.ppf(auc)) / 3)
        wrong += limits(CLASSES, "roc_auc", of_chances(y, chances), constant)[0] > auc - 0.5
    assert stats.binomtest(wrong, 60, 0.05, alternative="greater").pvalue > 0.05


def test_sorting_the_rows_does_not_move_it():
    rng = np.random.default_rng(2)
    y, chances, order = rng.integers(2, size=80), rng.random(80), rng.permutation(80)
    found = [
        limits(
            CLASSES,
            "average_precision",
            of_chances(y[rows], chances[rows]),
            of_chances(y[rows], np.full(80, 0.5)),
        )
        for rows in (np.arange(80), order)
    ]
    assert found[0] == pytest.approx(found[1], abs=0.01)


def test_luck_is_what_random_rankings_score_above_a_tie():
    rng, y, cell = np.random.default_rng(3), np.tile([1, 0, 0, 0, 0], 40), np.arange(200) // 5
    expected = (
        np.mean([average_precision_score(y[:5], np.roll(np.arange(5), shift)) for shift in range(5)]) - 0.2
    )
    sample = of_chances(y, rng.random(200), cell)
    assert luck(METRICS["average_precision"], sample) == pytest.approx(expected, abs=0.015)
    assert luck(replace(METRICS["roc_auc"], rewards_luck=True), sample) == pytest.approx(0, abs=0.015)


def test_a_metric_that_takes_only_whole_rows_gets_about_the_same_interval():
    rng = np.random.default_rng(4)
    signal = rng.standard_normal(150)
    y = signal + rng.standard_normal(150)
    pair = of_values(y, signal), of_values(y, 0 * y)
    own = find_metric("sklearn.metrics:mean_absolute_error", "metric", NUMBERS, y=y)
    assert limits(NUMBERS, own, *pair) == pytest.approx(
        limits(NUMBERS, "neg_mean_absolute_error", *pair), abs=0.04
    )
