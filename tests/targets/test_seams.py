"""What every kind of target and every source of features must do."""

import numpy as np
import pandas as pd
import pytest

from unfooled import shuffle_test, targets
from unfooled.design import Design
from unfooled.design.folds import make_folds
from unfooled.design.shuffles import Shuffler
from unfooled.discovery import modules_with
from unfooled.features import features_of
from unfooled.metrics import find_metric
from unfooled.plan.table import Data

RNG = np.random.default_rng(0)
LABELS = {"two": ["no", "no", "yes"] * 20, "three": list("aabc") * 15, "amounts": RNG.standard_normal(60)}
NEW_KIND = """
from unfooled.stats.metrics import Metric
from unfooled.targets.numbers import Numbers

class Shares(Numbers):
    task, order, plain_metric = "shares", 10, "worst"
    own_metrics = {"worst": Metric("worst", lambda s: -abs(s.y - s.outputs.predictions).max(axis=1), "any")}

    @classmethod
    def recognises(cls, frame, data):
        return frame[data.target].between(0, 1).all()

TARGET = Shares
"""


@pytest.fixture(params=LABELS)
def design(request):
    frame = pd.DataFrame({"y": LABELS[request.param]})
    target = targets.find_target(frame, Data(path="t.csv", target="y")).with_positive(None)
    assert target.shown(target.encode(frame)).tolist() == frame["y"].tolist()
    return Design.of(target.encode(frame), target, unit=np.arange(60) // 2)


def test_the_true_labels_as_returned_score_best_and_the_constant_scores_chance(design):
    target, y, cell = design.target, design.y[None], design.site
    metric = find_metric(None, "metric", target)
    perfect = target.outputs(target.shown(design.y)[:, None])
    assert metric(target.sample(y, perfect, cell)) == pytest.approx(1)
    assert not target.errors(target.sample(y, perfect, cell)).any()
    constant = target.constant(metric, y, cell, 1, {}).rows(cell)
    chance = 1 / len(target.names) if target.names else 0
    assert metric(target.sample(y, constant, cell)) == pytest.approx(chance)


def test_shuffled_planted_and_wrong_labels_differ_only_as_they_should(design):
    target, y, folding = design.target, design.y, make_folds(design, 3, 0)
    assert Shuffler(folding, 0).labels(1, 5).mean(axis=1) == pytest.approx(y.mean())
    assert target.planted(y, np.arange(60.0), equal=False).tolist() == sorted(y)
    train, test = folding.folds[0]
    for labels in target.wrong_labels(y, test, test, RNG, real=True):
        assert np.array_equal(labels[train], y[train])
        assert not np.array_equal(labels[test], y[test])


def test_a_new_kind_is_one_file(tmp_path, monkeypatch):
    (tmp_path / "shares.py").write_text(NEW_KIND)
    monkeypatch.setattr(targets, "__path__", [*targets.__path__, str(tmp_path)])
    monkeypatch.setattr(targets, "modules_with", modules_with.__wrapped__)
    y = RNG.random(60)
    result = shuffle_test(lambda X, y, folds, seed: X[:, 0], y[:, None] + 2, y, "procedure", shuffles=19)
    assert result.score == pytest.approx(-2)


def test_an_array_and_a_table_of_the_same_numbers_behave_alike():
    X, rows = RNG.standard_normal((20, 3)), RNG.permutation(20)
    array, table = features_of(X), features_of(pd.DataFrame(X, index=rows))
    ranks, steps = np.column_stack([rows] * 3), np.ones(X.shape)
    for change, argument in {"take": rows, "rearranged": rows, "shifted": steps, "sorted_by": ranks}.items():
        first, second = (getattr(features, change)(argument) for features in (array, table))
        assert first.array() == pytest.approx(second.array())
        assert not np.array_equal(first.array(), X)
    keys = rows.astype(np.uint64)
    assert array.digests(keys) == table.digests(keys) == table.take(rows).digests(keys[rows])
