from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from made_targets import target_of
from scipy import stats

from unfooled.design import Design
from unfooled.design.folds import Folding, checked_folds, make_folds, random_holdout
from unfooled.design.shuffles import Shuffler, shuffle_p_value
from unfooled.errors import UserError
from unfooled.stats.holdout import exploration_blocks, latest_window
from unfooled.stats.leak import above_zero
from unfooled.stats.outputs import Outputs
from unfooled.stats.sample import Sample

seeded = settings(derandomize=True, deadline=None, max_examples=60)


@st.composite
def designs(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    units, classes = draw(st.integers(12, 40)), draw(st.sampled_from([0, 2, 3]))
    unit = rng.permutation(np.repeat(np.arange(units), rng.integers(1, draw(st.integers(2, 5)), units)))
    owner = unit if draw(st.booleans()) else np.arange(len(unit))
    y = (rng.integers(classes, size=len(unit)) if classes else rng.standard_normal(len(unit)))[owner]
    site = rng.integers(draw(st.integers(1, 3)), size=len(unit))[unit if draw(st.booleans()) else owner]
    design = Design.of(y, target_of(classes), unit=unit, site=site)
    assume(not classes or design.size.per_class.min() >= 5)
    return design


@seeded
@given(designs(), st.integers(2, 6))
def test_folds_and_inner_folds_never_split_a_unit(design, count):
    folding = make_folds(design, count, 0)
    assert sorted(folding.tested) == list(range(len(design.y)))
    for (train, test), inner in zip(folding.folds, folding.inner, strict=True):
        assert not set(design.unit[train]) & set(design.unit[test])
        assert len(inner) >= 2
        for fit, check in inner:
            assert {*fit, *check} == set(train)
            assert not set(design.unit[fit]) & set(design.unit[check])


@seeded
@given(designs())
def test_a_shuffle_depends_on_its_number_alone(design):
    shuffler = Shuffler(make_folds(design, 3, 0), 7)
    whole = shuffler.labels(0, 12)
    assert np.array_equal(whole[0], design.y)
    assert np.array_equal(
        whole, np.vstack([shuffler.labels(0, 4), shuffler.labels(5, 5), shuffler.labels(6, 12)])
    )


@seeded
@given(designs())
def test_shuffles_keep_the_structure(design):
    folding = make_folds(design, 3, 0)
    pure = all(np.ptp(design.y[design.unit == unit]) == 0 for unit in range(design.units))
    for labels in Shuffler(folding, 1).labels(1, 5):
        for _, test in folding.folds:
            before, after = (
                [y[design.unit == u].mean() for u in set(design.unit[test])] for y in (design.y, labels)
            )
            assert sorted(after) == pytest.approx(sorted(before))
        if pure:
            assert all(np.ptp(labels[design.unit == unit]) < 1e-12 for unit in range(design.units))
        if design.units == len(labels):
            assert Counter(zip(folding.cell, labels, strict=True)) == Counter(
                zip(folding.cell, design.y, strict=True)
            )


def test_every_arrangement_is_equally_likely():
    shuffled = Shuffler(Folding(Design.of(np.arange(4.0), target_of(0)), []), 0).labels(1, 12_000)
    counts = Counter(map(tuple, shuffled))
    assert len(counts) == 24
    assert stats.chisquare(list(counts.values())).pvalue > 0.001


def test_one_label_a_subject_swaps_whole_subjects():
    subject = np.repeat(np.arange(20), np.arange(20) % 3 + 2)
    shuffler = Shuffler(make_folds(Design.of(subject % 2, target_of(2), unit=subject), 5, 0), 0)
    assert shuffler.enough
    assert len({tuple(row) for row in shuffler.labels(1, 50)}) > 45


@pytest.mark.parametrize(("rows", "enough"), [(5, False), (6, True)])
def test_twenty_arrangements_are_needed(rows, enough):
    assert Shuffler(Folding(Design.of(np.arange(rows) % 2, target_of(2)), []), 0).enough == enough


def test_ties_in_the_last_bits_give_p_one_and_nan_gives_none():
    assert shuffle_p_value(0.1 + 0.2, np.full(99, 0.3)) == 1
    assert shuffle_p_value(1e-17, np.zeros(99)) == 1
    assert shuffle_p_value(-1e-20, np.full(99, -2e-20)) == 1
    assert shuffle_p_value(0.9, np.array([0.5, 0.95, 0.1])) == 0.5
    assert shuffle_p_value(np.nan, np.zeros(99)) is None
    assert shuffle_p_value(0.9, np.array([0.5, np.nan])) is None


def test_forward_folds_train_on_the_past_only():
    moment = np.random.default_rng(0).permutation(np.arange(300) // 3)
    design = Design.of(np.sin(moment), target_of(0), unit=exploration_blocks(moment, 5), forward=True)
    folding = make_folds(design, 5, 0)
    assert len(folding.folds) == 5
    for train, test in [*folding.folds, *(fold for inner in folding.inner for fold in inner)]:
        assert moment[train].max() < moment[test].min()
    sealed = latest_window(moment, None)
    assert sealed.sum() == 150
    assert moment[sealed].min() > moment[~sealed].max()


def test_unusable_folds_are_named_before_any_fit():
    y, rows = np.array([0] * 9 + [1]), np.arange(10)
    named = target_of(["common", "rare"])
    with pytest.raises(UserError, match="class `rare` has only 1 independent unit"):
        make_folds(Design.of(y, named), 5, 0)
    with pytest.raises(UserError, match="Class `rare` is absent from the training rows of fold 1"):
        checked_folds(Design.of(y, named), [(rows[:5], rows[5:])])
    with pytest.raises(UserError, match="Fold 1 is empty"):
        checked_folds(Design.of(y, target_of(2)), [(rows, rows[:0])])
    assert len(make_folds(Design.of(rows * 1.0, target_of(0), unit=rows // 4), 5, 0).folds) == 3


@pytest.mark.parametrize(
    ("sizes", "fraction", "sealed"),
    [
        ((200, 200), None, [100, 100]),
        ((450, 450), None, [150, 150]),
        ((1000, 1000), None, [250, 250]),
        ((25, 25), None, [12, 13]),
        ((184, 16), None, [92, 8]),
        ((1900, 100), None, [950, 50]),
        ((180, 20), 0.1, [18, 2]),
    ],
)
def test_the_holdout_is_stratified_and_sized_by_the_rarest_class(sizes, fraction, sealed):
    y = np.repeat([0, 1], sizes)
    assert np.bincount(y[random_holdout(Design.of(y, target_of(2)), fraction, 1)]).tolist() == sealed


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_the_leak_statistic_is_the_mean_of_scipys_spearman(classes):
    rng = np.random.default_rng(0)
    design = Design.of(np.arange(60) % classes if classes else rng.standard_normal(60), target_of(classes))
    folding = make_folds(design, 5, 0)
    shuffler = Shuffler(folding, 0)
    y, cell = shuffler.labels(1, 3)[:, folding.tested], folding.cell[folding.tested]
    scores = rng.integers(6, size=(3, 60, 3 if classes == 3 else 1)).astype(float)
    sample = Sample(y, Outputs(scores[..., 0], scores), cell, classes)
    targets = {0: [y], 2: [y == 1], 3: [y == code for code in range(3)]}[classes]
    expected = [
        np.mean(
            [
                stats.spearmanr(t[b, cell == c], scores[b, cell == c, k])[0]
                for k, t in enumerate(targets)
                for c in range(5)
            ]
        )
        for b in range(3)
    ]
    assert shuffler.leak_statistic(sample, hard=False) == pytest.approx(expected)


def test_the_leak_alarm_holds_its_level_on_skewed_noise():
    rng = np.random.default_rng(0)
    assert np.mean([above_zero(1 - rng.exponential(size=199), 0.01) for _ in range(4000)]) < 0.015
    assert above_zero(np.full(50, 0.2), 0.002)
    assert not above_zero(np.zeros(50), 0.002)
