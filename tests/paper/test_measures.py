"""The usual metrics and their intervals, against scikit-learn, SciPy and brute force."""

import doctest

import numpy as np
import pytest
from made_targets import target_of
from scipy import optimize, special, stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression

from unfooled.metrics import find_metric
from unfooled.paper import intervals, names
from unfooled.paper.curves import curves_of
from unfooled.paper.measures import measure_of, measured, usual_measures
from unfooled.stats.metrics import METRICS

TWO = target_of(2, positive=1)


def risks(rows=300, seed=0, effect=1.5):
    rng = np.random.default_rng(seed)
    odds = effect * rng.standard_normal(rows) - 0.7
    return (rng.random(rows) < special.expit(odds)).astype(int), special.expit(1.4 * odds + 0.3)


def sample_of(y, guess, target=TWO, cell=None):
    if target.names and guess.ndim == 1:
        guess = np.column_stack([1 - guess, guess])
    outputs = target.guessed(guess.reshape(len(y), -1))
    return target.sample(y[None], outputs, np.zeros(len(y), dtype=int) if cell is None else cell)


def table(y, guess, target=TWO, unit=None):
    unit = np.arange(len(y)) if unit is None else unit
    found = measured(usual_measures(target), sample_of(y, guess, target), unit, 0.05)
    return {each.name: each for each in found}


def values(found):
    return {name: each.value for name, each in found.items()}


@pytest.mark.parametrize("positive", [1, 0])
def test_two_classes(positive):
    y, risk = risks()
    found = table(y, risk, target_of(2, positive))
    y, risk = (y, risk) if positive else (1 - y, 1 - risk)
    odds, called = special.logit(risk), risk > 0.5
    assert values(found) == pytest.approx(
        {
            "AUC": metrics.roc_auc_score(y, risk),
            "average precision": metrics.average_precision_score(y, risk),
            "Brier score": metrics.brier_score_loss(y, risk),
            "log loss": metrics.log_loss(y, risk),
            "calibration slope": LogisticRegression(C=np.inf, tol=1e-10).fit(odds[:, None], y).coef_[0, 0],
            "calibration intercept": optimize.brentq(lambda a: (special.expit(a + odds) - y).sum(), -9, 9),
            "sensitivity": metrics.recall_score(y, called),
            "specificity": metrics.recall_score(y, called, pos_label=0),
            "positive predictive value": metrics.precision_score(y, called),
            "negative predictive value": metrics.precision_score(y, called, pos_label=0),
            "accuracy": metrics.accuracy_score(y, called),
            "balanced accuracy": metrics.balanced_accuracy_score(y, called),
            "F1": metrics.f1_score(y, called),
        },
        rel=1e-6,
    )


def test_three_classes():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=200)
    chances = special.softmax(np.eye(3)[y] + rng.standard_normal((200, 3)), axis=1)
    called, found = chances.argmax(axis=1), values(table(y, chances, target_of(["a", "b", "c"])))
    assert found["mean one-against-rest AUC"] == pytest.approx(
        metrics.roc_auc_score(y, chances, multi_class="ovr")
    )
    assert found["macro F1"] == pytest.approx(metrics.f1_score(y, called, average="macro"))
    assert found["Brier score"] == pytest.approx(metrics.brier_score_loss(y, chances))
    assert found["sensitivity for c"] == pytest.approx(metrics.recall_score(y, called, average=None)[2])


def test_a_measurement():
    rng = np.random.default_rng(0)
    guess = 1e6 + rng.standard_normal(200)
    y = 1e6 + 0.7 * (guess - 1e6) + 0.2 + rng.standard_normal(200)
    line, found = stats.linregress(guess, y), table(y, guess, target_of(0))
    assert values(found) == pytest.approx(
        {
            "R²": metrics.r2_score(y, guess),
            "root mean squared error": metrics.root_mean_squared_error(y, guess),
            "mean absolute error": metrics.mean_absolute_error(y, guess),
            "correlation": line.rvalue,
            "calibration slope": line.slope,
            "calibration intercept": np.mean(y - guess),
        }
    )
    shift = found["calibration intercept"]
    assert (shift.lower, shift.upper) == pytest.approx(stats.ttest_1samp(y - guess, 0).confidence_interval())


def test_independent_rows_get_wilsons_and_delongs_intervals():
    y, risk = risks(1000)
    found = table(y, risk)
    wilson = stats.binomtest(int((risk[y == 1] > 0.5).sum()), int(y.sum())).proportion_ci(method="wilson")
    assert (found["sensitivity"].lower, found["sensitivity"].upper) == pytest.approx(wilson, abs=5e-4)
    wins = risk[y == 1, None] > risk[y == 0]
    error = np.sqrt(sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1)))
    assert found["AUC"].upper - found["AUC"].lower == pytest.approx(2 * 1.96 * error, rel=0.01)


def test_copies_of_a_unit_add_no_certainty():
    y, risk = risks(80)
    once, copied = table(y, risk), table(np.repeat(y, 9), np.repeat(risk, 9), unit=np.arange(720) // 9)
    for name, each in once.items():
        assert (copied[name].lower, copied[name].upper) == pytest.approx((each.lower, each.upper))


def test_many_rows_are_left_out_in_sets_to_much_the_same_effect():
    y, risk = risks(20_000)
    found = table(y, risk)["accuracy"]
    assert found.upper - found.lower == pytest.approx(
        3.92 * np.sqrt(found.value * (1 - found.value) / 2e4), rel=0.15
    )


def test_a_perfect_model_is_not_certain_to_be_perfect():
    y = np.arange(40) % 2
    found = table(y, 0.1 + 0.8 * y)
    assert found["calibration slope"].value is None
    for name in ("AUC", "sensitivity", "specificity"):
        assert (found[name].value, found[name].upper) == (1, 1) and 0.75 < found[name].lower < 0.9


def test_what_is_undefined_is_not_made_up():
    y, _ = risks(50)
    constant = table(y, np.full(50, 0.3))
    assert (constant["AUC"].value, constant["AUC"].lower) == (0.5, None)
    assert constant["positive predictive value"].value is constant["calibration slope"].value is None
    one_class = values(table(np.zeros(50, dtype=int), risks(50)[1]))
    assert one_class["AUC"] is one_class["sensitivity"] is one_class["calibration intercept"] is None
    assert all(each.lower is None for each in table(*risks(50), unit=np.zeros(50, dtype=int)).values())


@pytest.mark.parametrize("seed", range(12))
def test_no_limit_leaves_its_range(seed):
    y, risk = risks(8 + seed, seed, effect=seed / 2)
    rng = np.random.default_rng(seed)
    amounts = rng.standard_cauchy(len(y))
    for target, labels, guess in [
        (TWO, y, risk.round(1)),
        (target_of(0), amounts, amounts + rng.random(len(y))),
    ]:
        bounds = {each.name: each.bounds for each in usual_measures(target)}
        for name, each in table(labels, guess, target).items():
            if each.lower is not None:
                assert bounds[name][0] <= each.lower <= each.value <= each.upper <= bounds[name][1]


def test_a_metric_of_unknown_range_gets_limits_that_it_really_took():
    y, risk = risks(60, effect=4)
    metric = find_metric("sklearn.metrics:cohen_kappa_score", "metric", TWO)
    [found] = measured([measure_of(metric, TWO)], sample_of(y, risk), np.arange(60), 0.05)
    assert found.value == pytest.approx(metrics.cohen_kappa_score(y, risk > 0.5))
    assert 0 < found.lower < found.value < found.upper <= 1


def test_auc_within_sites_has_its_own_name():
    y, risk = risks()
    site = np.arange(300) % 2
    both = [measure_of(METRICS["roc_auc"], TWO, "sites"), measure_of(METRICS["roc_auc"], TWO)]
    within, pooled = measured(both, sample_of(y, risk, cell=site), np.arange(300), 0.05)
    each = [metrics.roc_auc_score(y[site == k], risk[site == k]) for k in (0, 1)]
    pairs = [np.prod(np.bincount(y[site == k])) for k in (0, 1)]
    assert (within.name, within.value) == ("AUC within sites", pytest.approx(np.average(each, weights=pairs)))
    assert (pooled.name, pooled.value) == ("AUC", pytest.approx(metrics.roc_auc_score(y, risk)))


def test_curves():
    y, risk = risks(557)
    found = curves_of("m", sample_of(y, risk), TWO, np.arange(557), 0.05)
    [roc], [band], [benefit] = found.roc, found.calibration, found.net_benefit
    assert len(roc.x) <= 100
    assert metrics.auc(roc.x, roc.y) == pytest.approx(metrics.roc_auc_score(y, risk), abs=0.002)
    observed, predicted = calibration_curve(y, risk, n_bins=10, strategy="quantile")
    assert [*band.x, *band.y] == pytest.approx([*predicted, *observed], abs=1e-4)
    assert all(low <= share <= high for low, share, high in zip(band.lower, band.y, band.upper, strict=True))
    for threshold, value in zip(benefit.x, benefit.y, strict=True):
        _, false, _, true = metrics.confusion_matrix(y, risk >= threshold).ravel()
        assert value == pytest.approx((true - false * threshold / (1 - threshold)) / 557, abs=1e-4)


def test_every_built_in_metric_has_a_plain_name_that_knows_whether_it_ranks():
    for name, metric in METRICS.items():
        assert names.plain(name).bounds and names.plain(name).ranks == metric.compares_rows


@pytest.mark.parametrize("module", [intervals, names])
def test_the_examples_in_docstrings(module):
    result = doctest.testmod(module)
    assert result.attempted and not result.failed
