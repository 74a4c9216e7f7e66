"""Each kind of leak is caught and its columns are named; each look-alike goes on, with a narrower scope."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scans import kinds, worlds
from scans.tables import failures, pasted, scanned

from unfooled.checks.scans import run_scans

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def raised(frame, **plan):
    checks = run_scans(scanned(frame, **plan), {})
    return {check.id: check for check in checks if check.status in ("warn", "fail")}


@pytest.mark.parametrize(
    ("make", "scan", "excluded"),
    [
        (kinds.sum_of_parts, "proxy_feature", {"members", "guests"}),
        (kinds.ratio, "proxy_feature", {"weight"}),
        (kinds.rolling_mean, "proxy_feature", {"roll"}),
        (kinds.mean_of_items, "proxy_feature", {f"q{at}" for at in range(9)}),
        (kinds.total_of_items, "proxy_feature", {f"q{at}" for at in range(7)}),
        (kinds.any_of_flags, "proxy_feature", {f"cause{at}" for at in range(4)}),
        (kinds.either_cut, "proxy_feature", {"x2", "x3"}),
        (kinds.zero_for_one_class, "proxy_feature", {"spent"}),
        (kinds.filled_for_one_class, "telling_missingness", {"later"}),
        (kinds.follow_up, "follow_up", {"time"}),
        (kinds.restarting_counter, "index_column", {"patch"}),
    ],
)
def test_a_leak_fails_and_only_its_columns_are_excluded(rng, make, scan, excluded):
    frame = make(rng)
    [check] = failures(frame)
    assert (check.id, set(pasted(check)["exclude"])) == (scan, excluded)
    assert not failures(frame, exclude=sorted(excluded))


def test_a_formula_is_found_among_many_columns_with_gaps_and_slips(rng):
    frame = worlds.plain(rng, 300, 2_000).assign(y=lambda t: t.x5 + t.x70 - t.x900)
    frame.loc[::40, "y"] += 3
    frame.loc[::9, "x70"] = np.nan
    assert set(pasted(failures(frame)[0])["exclude"]) == {"x5", "x70", "x900"}


def test_the_remedy_leaves_a_feature(rng):
    [check] = failures(kinds.sum_of_parts(rng)[["members", "guests", "y"]])
    assert len(pasted(check)["exclude"]) == 1


@pytest.mark.parametrize(
    "make",
    [
        kinds.interpolated,
        partial(kinds.interpolated, columns=3),
        partial(kinds.interpolated, each_column=True),
        kinds.fractional_answers,
    ],
)
def test_interpolated_rows_fail(rng, make):
    assert "interpolated_rows" in {check.id for check in failures(make(rng))}


@pytest.mark.parametrize(
    ("name", "count", "listed", "status"),
    [("source_location", 4, False, "fail"), ("site", 17, True, "fail"), ("k", 4, False, "warn")],
)
def test_a_site_is_named_under_any_name_and_among_blocks(rng, name, count, listed, status):
    frame = kinds.sites(rng, name, count, listed)
    assert (scanned(frame).unit_kind == "block of rows") == listed
    check = raised(frame)["undeclared_site"]
    assert (check.subject, check.status, pasted(check)["site"]) == (name, status, name)


@pytest.mark.parametrize(
    ("make", "plan", "scan", "scope"),
    [
        (kinds.real_category, {}, "undeclared_site", "`build`"),
        (kinds.absent_amenity, {}, "telling_missingness", "`hearth`"),
        (kinds.collected_in_runs, {}, "row_order", "later period"),
        (kinds.honest_lags, {"ordered": True}, "proxy_feature", "`last`"),
        (kinds.mixes_at_several_ages, {}, "duplicates", "`age`"),
        (
            lambda rng: kinds.follow_up(rng).rename(columns={"time": "days_seen"}),
            {},
            "follow_up",
            "days_seen",
        ),
        (lambda rng: kinds.sound(rng).assign(y=lambda t: 1 * (t.x0 > t.x1)), {}, "proxy_feature", "`x1`"),
    ],
)
def test_what_an_ordinary_table_could_give_warns_and_narrows_the_scope(rng, make, plan, scan, scope):
    found = raised(make(rng), **plan)
    assert found[scan].status == "warn"
    assert scope in found[scan].scope


def test_an_acknowledged_failure_narrows_the_scope(rng):
    checks = run_scans(scanned(kinds.follow_up(rng)), {"follow_up": {"time": "planned in advance"}})
    assert [check.subject for check in checks if check.scope] == ["time"]


def test_a_nearly_perfect_category_fails_alone_and_not_in_an_easy_table(rng):
    for effect, status in ((0, "fail"), (2, "warn")):
        frame = worlds.plain(rng, 600, effect=effect)
        frame["vote"] = frame.y ^ (np.arange(600) % 25 == 0)
        assert raised(frame)["proxy_feature"].status == status


def test_a_file_sorted_by_label_is_never_offered_as_ordered(rng):
    frame = worlds.series(rng, 600).assign(y=np.arange(600) // 300)
    assert "ordered" not in raised(frame)["row_order"].remedy


def test_a_calendar_in_several_columns_is_a_time_order(rng):
    frame = kinds.sound(rng, 150, classes=False).assign(month=np.arange(150) // 30, day=np.arange(150) % 30)
    [check] = failures(frame.assign(y=frame.y + 6 * np.sin(np.arange(150) / 8)))
    assert pasted(check)["ordered"] is True


def test_a_named_subject_fails_even_where_the_label_hardly_follows_it(rng):
    [check] = failures(kinds.sound(rng).assign(patient=rng.permutation(400) // 2))
    assert pasted(check)["group"] == "patient"


@pytest.mark.parametrize("row", range(4))
def test_one_copy_is_no_warning(rng, row):
    assert raised(kinds.sound(rng).iloc[[*range(400), row]]) == {}


def test_only_copies_that_crowd_in_one_class_bring_up_oversampling(rng):
    frame = kinds.sound(rng)
    for rows, advised in ((np.flatnonzero(frame.y), True), (np.arange(200), False)):
        remedy = raised(frame.iloc[[*range(400), *rows]])["duplicates"].remedy
        assert ("oversampled" in (remedy or "")) == advised


def test_a_blood_pressure_is_no_subject(rng):
    frame = worlds.shuffled(worlds.subjects(rng, 15, 20, likeness=0.2), rng)
    who = frame.pop("who")
    frame["y"] ^= rng.random(300) < 0.2
    for pressure in (100 + 3 * who, [f"{100 + 3 * one}/80" for one in who]):
        assert "undeclared_group" not in raised(frame.assign(pressure=pressure))


def test_near_copies_that_add_little_to_a_score_only_warn(rng):
    frame = worlds.plain(rng, 800, effect=1.2)
    noisy = frame[:100] + np.c_[0.01 * rng.normal(size=(100, 10)), np.zeros(100)]
    assert raised(worlds.shuffled(pd.concat([frame, noisy]), rng))["near_duplicates"].status == "warn"


def test_values_clipped_at_one_and_minus_one_are_not_interpolated(rng):
    y = np.arange(400) % 2
    values = np.where(y[:, None], rng.uniform(-1, 1, (400, 6)), rng.integers(-1, 2, (400, 6)))
    assert "interpolated_rows" not in raised(worlds.table(values, y))
