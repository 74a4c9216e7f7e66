import numpy as np
import pandas as pd
import pytest
from made_targets import target_of
from scans import worlds
from scans.tables import typed
from sklearn import datasets

from unfooled.data.order import order_blocks
from unfooled.data.ties import copies_in, runs_in
from unfooled.features.profile import Profile


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def blocks(frame, classification=True):
    return order_blocks(
        Profile.of(typed(frame.drop(columns="y"))),
        frame["y"].to_numpy(),
        target_of(2 if classification else 0),
    )


@pytest.mark.parametrize("name", [None, np.arange(130), [f"s{at}" for at in range(130)]])
def test_copies_are_tied_whatever_names_them_and_in_any_order(rng, name):
    source = np.r_[np.arange(100), rng.integers(100, size=30)]
    frame = worlds.plain(rng, 100).drop(columns="y").mask(rng.random((100, 10)) < 0.1).iloc[source]
    frame = typed(frame if name is None else frame.assign(label=name))
    codes, order = copies_in(Profile.of(frame)), rng.permutation(130)
    np.testing.assert_array_equal(codes[:, None] == codes, source[:, None] == source)
    np.testing.assert_array_equal(copies_in(Profile.of(frame.iloc[order])), codes[order])


def test_copies_that_chance_gives_are_not_tied(rng):
    answers = pd.DataFrame(rng.integers(0, 4, (300, 4)))
    one_hot = pd.get_dummies(pd.DataFrame(rng.integers(0, 12, (200, 3))).astype(str))
    for frame in (answers, one_hot, worlds.factorial(rng).drop(columns="y"), worlds.plain(rng)):
        assert copies_in(Profile.of(typed(frame))) is None


def test_runs_of_alike_rows_become_at_least_twelve_blocks_a_class(rng):
    frame = worlds.subjects(rng, likeness=0.3).drop(columns="who")
    codes = blocks(frame)
    assert (np.diff(codes) >= 0).all() and np.median(np.bincount(codes)) > 2
    for rows in frame.groupby("y").indices.values():
        assert len(set(codes[rows])) >= 12
    assert blocks(worlds.shuffled(frame, rng)) is None


def test_copies_share_a_block_and_do_not_make_order(rng):
    codes = blocks(worlds.series(rng).iloc[[*range(400), 0, 1]])
    np.testing.assert_array_equal(codes[-2:], codes[:2])
    assert blocks(worlds.plain(rng).iloc[np.repeat(np.arange(200), 3)]) is None


@pytest.mark.parametrize("name", ["breast_cancer", "wine", "iris", "digits", "diabetes"])
def test_sorting_by_the_label_makes_no_blocks(name):
    frame = worlds.table(*getattr(datasets, f"load_{name}")(return_X_y=True))
    assert blocks(frame.sort_values("y", kind="stable"), name != "diabetes") is None


def test_sorting_by_a_feature_or_a_design_makes_no_blocks(rng):
    assert blocks(worlds.one_factor(rng).sort_values("x0")) is None
    assert blocks(worlds.factorial(rng), classification=False) is None


def runs(frame):
    return runs_in(Profile.of(typed(frame.drop(columns="y"))), frame["y"].to_numpy())


def test_subjects_in_runs_are_found_by_their_length_or_by_a_counter(rng):
    frame = worlds.subjects(rng, 80, 3).sort_values("y", kind="stable")
    uneven = frame[rng.random(240) < 0.8]
    uneven = uneven.assign(take=uneven.groupby("who").cumcount())
    for table in (frame, uneven):
        np.testing.assert_array_equal(runs(table.drop(columns="who")), pd.factorize(table["who"])[0])


def test_a_sorted_file_or_a_series_that_counts_its_hours_has_no_runs(rng):
    assert runs(worlds.plain(rng).sort_values("y")) is None
    assert runs(worlds.series(rng, 480).assign(hour=np.arange(480) % 24, y=np.arange(480) // 48 % 2)) is None
