import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from made_targets import target_of
from sklearn import metrics as oracle
from sklearn.linear_model import LinearRegression, LogisticRegression

from unfooled.errors import UserError
from unfooled.learners.engine import outputs_of
from unfooled.metrics import find_metric
from unfooled.stats.metrics import METRICS
from unfooled.stats.outputs import Outputs
from unfooled.stats.sample import Sample

SUITS = {"binary": [2], "classes": [2, 4], "regression": [0]}
CASES = [(name, classes) for name, metric in METRICS.items() for classes in SUITS[metric.task]]
OTHERS = [("roc_auc_ovo", 4), ("neg_median_absolute_error", 0), ("top_k_accuracy", 4), ("neg_max_error", 0)]


def fitted_sample(classes, seed, rows=60):
    """Features take few values, so that scores tie."""
    rng = np.random.default_rng(seed)
    X = rng.integers(3, size=(rows, 2)).astype(float)
    latent = X[:, 0] + rng.standard_normal(rows)
    y = np.argsort(np.argsort(latent)) ** 2 * classes // rows**2 if classes else latent
    model = (LogisticRegression() if classes else LinearRegression()).fit(X, y)
    outputs = outputs_of(model, X, classes=np.arange(classes) if classes else None, probabilities=True)
    return model, X, y, Sample(y[None], outputs, np.zeros(rows, dtype=int), classes)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "classes"), CASES + OTHERS)
def test_scores_and_resamples_are_scikit_learns(name, classes):
    metric = find_metric(name, "metric", target_of(classes, 1))
    for seed in range(3):
        model, X, y, sample = fitted_sample(classes, seed)
        assert metric(sample)[0] == pytest.approx(oracle.get_scorer(name)(model, X, y))
        counts = np.random.default_rng(seed).poisson(1.5, size=(2, len(y)))
        repeated = [np.repeat(np.arange(len(y)), row) for row in counts]
        expected = [oracle.get_scorer(name)(model, X[rows], y[rows]) for rows in repeated]
        assert metric(sample.weighted(counts.astype(float))) == pytest.approx(expected)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6), st.integers(2, 40), st.integers(1, 6), st.integers(1, 50))
def test_auc_counts_pairs_inside_cells(seed, rows, cells, levels):
    rng = np.random.default_rng(seed)
    y, scores = rng.integers(2, size=(3, rows)), rng.integers(levels, size=(3, rows)).astype(float)
    cell = rng.integers(cells, size=rows)
    found = METRICS["roc_auc"](Sample(y, Outputs(y, scores[..., None]), cell, 2))
    for labels, values, auc in zip(y, scores, found, strict=True):
        pairs = (labels[:, None] > labels) & (cell[:, None] == cell)
        wins = (np.sign(values[:, None] - values)[pairs] + 1) / 2
        assert auc == pytest.approx(wins.mean()) if pairs.any() else np.isnan(auc)


@pytest.mark.parametrize("name", ["recall", "precision", "f1", "average_precision"])
def test_the_first_class_can_be_the_positive_one(name):
    model, X, y, sample = fitted_sample(2, 0)
    flipped = Sample(sample.y, sample.outputs, sample.cell, 2, positive=0)
    given_to_oracle = -model.decision_function(X) if name == "average_precision" else model.predict(X)
    assert METRICS[name](flipped)[0] == pytest.approx(
        getattr(oracle, f"{name}_score")(y, given_to_oracle, pos_label=0)
    )


@pytest.mark.parametrize(
    ("name", "classes", "positive", "message"),
    [
        ("auc", 2, 1, "Did you mean `roc_auc`"),
        ("rmse", 0, 1, "Did you mean `neg_root_mean_squared_error`"),
        ("f1", 3, 1, "Use `f1_macro`"),
        ("r2", 2, 1, "does not suit 2 classes"),
        ("recall", 2, None, "Add `positive: LABEL`"),
    ],
)
def test_an_unsuitable_metric_is_refused_with_a_remedy(name, classes, positive, message):
    with pytest.raises(UserError, match=message):
        find_metric(name, "decision.metric", target_of(classes, positive))
