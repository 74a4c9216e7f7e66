"""Metrics that are not built in: their direction, their labels, their cells and their best constant."""

import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, candidate
from made_targets import target_of
from scipy import stats
from sklearn import metrics as oracle
from studies import signal_table, small_plan

from unfooled.candidates.constant import constant_outputs
from unfooled.candidates.contract import Problem
from unfooled.design import Design
from unfooled.errors import UserError
from unfooled.metrics import find_metric
from unfooled.stats.metrics import METRICS
from unfooled.stats.outputs import Outputs
from unfooled.stats.sample import Sample

SOURCE = """
import numpy as np
from scipy import stats
from sklearn import metrics

def cost(y, guess): return np.mean(5 * ((y == 1) & (guess == 0)) + ((y == 0) & (guess == 1)))
def named(y, guess): return np.mean(5 * ((y == "case") & (guess != "case")) + (y != guess))
def twos(y, guess): return np.mean(guess[y == 2] == 2) + np.mean(guess[y == 1] == 1)
def brier(y, prob): return np.mean((y - prob) ** 2)
def bias(y, guess): return np.mean(guess - y)
def squares(y, guess): return np.mean((guess - y) ** 2)
def near(y, guess): return np.mean(abs(y - guess) < 0.3)
def pinball(y, guess): return metrics.mean_pinball_loss(y, guess, alpha=0.9)
def spearman(y, guess): return stats.spearmanr(y, guess).statistic
def concordance(y, score): return np.mean((score[:, None] > score)[y[:, None] > y])
def benefit(y, prob): return np.mean((prob > 0.6) * (4 * y - 1))
def broken(y, guess): return y.nothing

unturned = metrics.make_scorer(metrics.mean_absolute_error)
by_label = metrics.make_scorer(metrics.f1_score, pos_label="case")
"""
LABELS = np.array(["case", "control"], dtype=object)


@pytest.fixture
def own(tmp_path):
    (tmp_path / "own.py").write_text(SOURCE)

    def find(name, classes=None, positive=None, **options):
        return find_metric(
            name.replace("own:", f"{tmp_path}/own.py:"), "metric", target_of(classes, positive), **options
        )

    return find


def cases(cells=1):
    """Whether each row is a case, its chance of being one, and the sample, in which `case` has code 0."""
    rng = np.random.default_rng(0)
    case, cell = rng.random(90) < 0.3, np.arange(90) % cells
    chance = 1 / (1 + np.exp(1 - 1.5 * case - rng.standard_normal(90) + cell))
    chances = np.column_stack([chance, 1 - chance])[None]
    outputs = Outputs(chances.argmax(axis=2), chances[..., 1:], chances)
    return case, chance, Sample(1 - case[None], outputs, cell, 2, positive=0)


@pytest.mark.parametrize(
    ("name", "classes", "sign"),
    [
        ("sklearn.metrics:mean_squared_error", 0, -1),
        ("sklearn.metrics:max_error", 0, -1),
        ("sklearn.metrics:r2_score", 0, 1),
        ("sklearn.metrics:log_loss", 2, -1),
        ("sklearn.metrics:log_loss", 3, -1),
        ("sklearn.metrics:recall_score", 2, 1),
        ("sklearn.metrics:cohen_kappa_score", 3, 1),
        ("own:cost", 2, -1),
        ("own:unturned", 0, -1),
        ("own:near", 0, 1),
        ("own:spearman", 0, 1),
    ],
)
def test_the_direction_is_measured(own, name, classes, sign):
    assert own(name, np.arange(classes) if classes else None, 1).sign == sign


def test_a_direction_that_cannot_be_measured_is_asked_for(own):
    with pytest.raises(UserError, match="`direction: lower` under `decision`"):
        own("own:bias")
    assert own("own:bias", direction="lower").sign == -1
    with pytest.raises(UserError, match="no attribute 'nothing'"):
        own("own:broken")


@pytest.mark.parametrize(
    ("name", "expected", "one_sided"),
    [
        ("sklearn.metrics:roc_auc_score", oracle.roc_auc_score, False),
        ("sklearn.metrics:average_precision_score", oracle.average_precision_score, True),
        ("sklearn.metrics:brier_score_loss", lambda y, p: -oracle.brier_score_loss(y, p), False),
        ("sklearn.metrics:log_loss", lambda y, p: -oracle.log_loss(y, p), False),
        ("sklearn.metrics:f1_score", lambda y, p: oracle.f1_score(y, p > 0.5), True),
        ("sklearn.metrics:jaccard_score", lambda y, p: oracle.jaccard_score(y, p > 0.5), True),
        ("positive_likelihood_ratio", lambda y, p: oracle.class_likelihood_ratios(y, p > 0.5)[0], True),
        ("neg_negative_likelihood_ratio", lambda y, p: -oracle.class_likelihood_ratios(y, p > 0.5)[1], True),
        ("own:by_label", lambda y, p: oracle.f1_score(y, p > 0.5), False),
        ("own:named", lambda y, p: -np.mean(5 * (y & (p < 0.5)) + (y != (p > 0.5))), False),
    ],
)
def test_two_classes_arrive_as_positive_or_not(own, name, expected, one_sided):
    case, chance, sample = cases()
    metric = own(name, LABELS, 0)
    assert (metric(sample)[0], metric.one_sided) == (pytest.approx(expected(case, chance)), one_sided)
    if one_sided:
        with pytest.raises(UserError, match="Add `positive: LABEL`"):
            own(name, LABELS)


def test_numbered_classes_are_coded_unless_the_metric_is_written_for_them(own):
    case, chance, sample = cases()
    twos, brier = (own(name, np.array([1, 2]), 0)(sample)[0] for name in ("own:twos", "own:brier"))
    assert twos == pytest.approx(2 * oracle.balanced_accuracy_score(case, chance > 0.5))
    assert brier == pytest.approx(-oracle.brier_score_loss(case, chance))
    found = own("sklearn.metrics:recall_score", np.array([-1, 1]), 0)(sample)[0]
    assert found == pytest.approx(np.mean(chance[case] > 0.5))


@pytest.mark.parametrize("name", ["sklearn.metrics:roc_auc_score", "own:concordance"])
def test_a_ranking_metric_is_taken_in_cells_like_auc(own, name):
    sample = cases(cells=3)[2]
    weighted = sample.weighted(np.random.default_rng(1).poisson(1, (3, 90)).astype(float))
    for each in (sample, weighted):
        assert own(name, LABELS, 0)(each) == pytest.approx(METRICS["roc_auc"](each))


def test_a_rank_correlation_ignores_each_cells_level_and_gives_a_constant_chance(own):
    rng, cell = np.random.default_rng(0), np.arange(60) % 3
    y = rng.standard_normal(60)
    guesses = np.array([y + rng.standard_normal(60) + 9 * cell, cell])
    sample = Sample(np.array([y, y]), Outputs(guesses, guesses[..., None]), cell, 0)
    within = np.mean([stats.spearmanr(y[cell == at], guesses[0, cell == at]).statistic for at in range(3)])
    assert own("own:spearman")(sample) == pytest.approx([within, 0])
    assert own("own:concordance")(sample)[1] == pytest.approx(0.5)
    assert own("own:near").averages_over is None


def constant_score(metric, y, classes=None):
    problem = Problem(None, Design.of(y, target_of(classes)), metric)
    rows, labels = np.arange(len(y)), problem.design.y[None]
    return metric(problem.sample(labels, constant_outputs(problem, labels, rows, rows), rows * 0))[0]


@pytest.mark.parametrize(
    "name",
    [
        "neg_mean_squared_log_error",
        "neg_mean_absolute_percentage_error",
        "neg_max_error",
        "neg_median_absolute_error",
        "neg_mean_gamma_deviance",
        "neg_mean_absolute_error",
        "own:pinball",
    ],
)
def test_no_other_constant_does_better(own, name):
    y, metric = np.random.default_rng(0).lognormal(1, 1.5, 200), own(name)
    others = np.tile(np.geomspace(y.min(), y.max(), 300)[:, None], len(y))
    scores = metric(Sample(np.tile(y, (300, 1)), Outputs(others, others[..., None]), np.zeros(200, int), 0))
    assert constant_score(metric, y) >= scores.max() - 1e-4 * abs(scores.max())


def test_the_best_constant_chance_need_not_be_the_share(own):
    y, classes = (np.arange(100) < 40).astype(int), np.arange(2)
    assert constant_score(own("own:benefit", classes, 1), y, classes) == pytest.approx(4 * 0.4 - 1)
    entropy = stats.entropy([0.4, 0.6])
    assert constant_score(own("sklearn.metrics:log_loss", classes, 1), y, classes) == pytest.approx(-entropy)


def regression_table():
    table = signal_table(200)
    return table.assign(y=table.x0 + 0.5 * np.random.default_rng(1).standard_normal(200))


def test_a_loss_picks_the_better_model_and_keeps_its_sign(tmp_path):
    (tmp_path / "own.py").write_text(SOURCE)
    name = "own.py:squares"
    plan = small_plan(
        candidates={"blind": {"model": "ridge", "features": ["x3"]}, "ridge": "ridge"},
        decision={"metric": name, "safeguards": [{"metric": name, "at_least": 0, "at_most": 0.5}]},
        report={"metrics": [name, "neg_mean_squared_error"]},
    )
    audit = Quick(tmp_path, regression_table(), plan).run("confirm")
    ridge, verdict = candidate(audit, "ridge"), audit["verdict"]
    assert (verdict["outcome"], verdict["candidate"]) == ("accept", "ridge")
    assert "lower is better" in verdict["reasons"][-1]
    assert list(ridge["metrics"].values()) == pytest.approx([ridge["score"], -ridge["score"]])
    assert ridge["gain"] == pytest.approx(audit["baseline"]["score"] - ridge["score"])
    found = audit["confirmation"]
    assert found["gain"] == pytest.approx(found["baseline_score"] - found["score"])
    assert min(found["score"], *(each["score"] for each in audit["inventory"])) > 0
    assert 0 < ridge["shuffles"]["observed"] < ridge["shuffles"]["edges"][0] < ridge["shuffles"]["mean"]


def test_a_rank_correlation_is_confirmed_against_a_constant(tmp_path):
    (tmp_path / "own.py").write_text(SOURCE)
    plan = small_plan(decision={"metric": "own.py:spearman"})
    audit = Quick(tmp_path, regression_table(), plan).run("confirm")
    assert (audit["verdict"]["outcome"], audit["baseline"]["score"]) == ("accept", 0)
    rows = pd.read_csv(tmp_path / "results" / "predictions.csv").query(
        "candidate == 'ridge' and stage == 'exploration'"
    )
    folds = [stats.spearmanr(fold.truth, fold.prediction).statistic for _, fold in rows.groupby("fold")]
    assert candidate(audit, "ridge")["replicates"][0]["score"] == pytest.approx(np.mean(folds), abs=1e-3)
