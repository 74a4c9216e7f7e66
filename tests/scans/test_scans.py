import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scans import worlds
from scans.tables import failures, pasted, scanned
from sklearn import datasets

from unfooled.checks.scans import likely_roles, run_scans, scan_ids

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def named_subjects(rng, name, template=None):
    frame = worlds.subjects(rng)
    who = frame.pop("who")
    return frame.assign(
        **{name: [template.format(one, at % 6) for at, one in enumerate(who)] if template else who}
    )


def with_column(rng, make, effect=1.0):
    frame = worlds.plain(rng, effect=effect)
    return frame.assign(extra=make(frame["y"]))


def regression_with(rng, make):
    frame = worlds.plain(rng).assign(y=rng.normal(size=200))
    return frame.assign(extra=make(frame["y"]))


DAYS = pd.date_range("2020-01-01", periods=400)
FAULTS = {
    "named": ("undeclared_group", lambda rng: named_subjects(rng, "PatientID")),
    "neutral number": ("undeclared_group", lambda rng: worlds.shuffled(named_subjects(rng, "k"), rng)),
    "neutral text": ("undeclared_group", lambda rng: named_subjects(rng, "tag", "k{}")),
    "prefix": ("undeclared_group", lambda rng: named_subjects(rng, "file", "a_{}_{}")),
    "deep prefix": ("undeclared_group", lambda rng: named_subjects(rng, "file", "s{0}-r{1}-t{1}.wav")),
    "joined prefix": ("undeclared_group", lambda rng: named_subjects(rng, "file", "S{}V{}")),
    "named site": ("undeclared_site", lambda rng: worlds.sites(rng).rename(columns={"origin": "centre"})),
    "neutral site": ("undeclared_site", lambda rng: worlds.sites(rng).rename(columns={"origin": "k"})),
    "order": ("row_order", worlds.series),
    "date": ("undeclared_time", lambda rng: worlds.series(rng).assign(seen=DAYS)),
    "shuffled date": (
        "undeclared_time",
        lambda rng: worlds.shuffled(worlds.series(rng).assign(seen=DAYS), rng),
    ),
    "numeric time": ("undeclared_time", lambda rng: worlds.series(rng).assign(day=np.arange(400) / 2)),
    "recoded": ("proxy_feature", lambda rng: with_column(rng, lambda y: y.map({0: "a", 1: "b"}))),
    "separating": ("proxy_feature", lambda rng: with_column(rng, lambda y: y + rng.random(200) / 2)),
    "transformed": ("proxy_feature", lambda rng: regression_with(rng, np.exp)),
    "banded": ("proxy_feature", lambda rng: regression_with(rng, lambda y: y > 0.3)),
    "gaps": (
        "telling_missingness",
        lambda rng: with_column(rng, lambda y: np.where(y, rng.random(200), np.nan)),
    ),
    "index": ("index_column", lambda rng: with_column(rng, lambda y: y.rank(method="first"))),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_and_either_pasted_remedy_clears_it(rng, fault):
    scan, make = FAULTS[fault]
    frame = make(rng)
    checks = failures(frame)
    lines = pasted(next(check for check in checks if check.id == scan))
    acknowledge = lines.pop("acknowledge")
    assert lines
    assert not failures(frame, **lines)
    excused = [check for check in run_scans(scanned(frame), acknowledge) if check.acknowledged]
    assert (scan, "warn") in [(check.id, check.status) for check in excused]
    assert not failures(frame, acknowledge=acknowledge)


def test_structure_that_no_column_names_fails(rng):
    noisy = worlds.plain(rng).iloc[np.tile(np.arange(200), 2)]
    noisy.iloc[:, :-1] += 0.01 * rng.normal(size=(400, 10))
    for scan, frame in {
        "twins": worlds.subjects(rng).drop(columns="who"),
        "undeclared_site": worlds.sites(rng, shift=2).drop(columns="origin"),
        "near_duplicates": noisy,
    }.items():
        frame = worlds.shuffled(frame, rng)
        assert scan in {check.id for check in failures(frame)}
        assert scan not in {check.id for check in failures(frame, acknowledge={scan: {"any": "known"}})}


@pytest.mark.parametrize("role", [{"exclude": ["subject"]}, {"id": "subject"}])
def test_a_column_set_aside_still_reveals_subjects(rng, role):
    frame = named_subjects(rng, "subject", "s{}_{}")
    assert ("undeclared_group", "subject") in {(check.id, check.subject) for check in failures(frame, **role)}


def test_a_coarser_group_fails_and_a_crossed_one_does_not(rng):
    frame = named_subjects(rng, "patient").assign(visit=np.arange(240) // 2, rater_id=np.arange(240) % 6)
    assert pasted(failures(frame, group="visit")[0])["group"] == "patient"
    assert not failures(frame, group="patient")


def test_subjects_fail_under_declared_time(rng):
    frame = worlds.shuffled(named_subjects(rng, "patient"), rng)
    assert [check.id for check in failures(frame, ordered=True)] == ["undeclared_group"]


@pytest.mark.parametrize(("measured", "status"), [((2, 57), "fail"), ((22, 77), "warn"), ((30, 60), "pass")])
def test_a_moderate_gap_fails_when_one_class_is_hardly_ever_measured(rng, measured, status):
    table = scanned(worlds.plain(rng, 800))
    place = pd.Series(table.y).groupby(table.y).rank(method="first", pct=True).to_numpy()
    table.features.X["x0"] = table.features.X["x0"].where(100 * place <= np.array(measured)[table.y])
    assert [check.status for check in run_scans(table, {}) if check.id == "telling_missingness"] == [status]


def test_tied_copies_are_reported_and_fail_nothing(rng):
    checks = run_scans(scanned(worlds.plain(rng).iloc[rng.integers(200, size=500)]), {})
    flagged = [check for check in checks if check.status in ("warn", "fail")]
    assert [(check.id, check.status) for check in flagged] == [("duplicates", "warn")]
    assert "tied" in flagged[0].summary


def test_many_failures_are_bounded_share_one_line_and_cannot_hide(rng):
    frame = worlds.plain(rng)
    frame = frame.assign(
        **{f"copy{at}": frame["y"] * (at + 1) for at in range(30)}, gap=frame["x0"].where(frame["y"] > 0)
    )
    plan = {"exclude": ["x9", {"pattern": r"^x[78]\b"}], "confounds": ["copy0", "x1"]}
    checks = failures(frame, **plan)
    assert len(checks) == 21
    (line,) = {yaml.safe_dump(pasted(check)["exclude"]) for check in checks}
    assert yaml.safe_load(line)[:2] == plan["exclude"]
    assert pasted(checks[0])["confounds"] == ["x1"]
    assert not failures(frame, exclude=yaml.safe_load(line))
    shown = {"proxy_feature": {check.subject: "known" for check in checks}}
    further = failures(frame, acknowledge=shown, **plan)
    assert len(further) == 11
    assert pasted(further[0])["acknowledge"]["proxy_feature"].keys() > shown["proxy_feature"].keys()


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    st.sampled_from(["no", "007", "null", "a: b", "it's", "a`b", "x, [1]", "1e3", "a\nb"])
    | st.text(min_size=1)
)
def test_any_column_name_survives_pasting(name):
    frame = worlds.plain(np.random.default_rng(0), 60, 2).set_axis([f"{name}1", name, f"{name}y"], axis=1)
    frame[name] = frame[f"{name}y"]
    (check,) = failures(frame, f"{name}y")
    assert pasted(check) == {"exclude": [name], "acknowledge": {"proxy_feature": {name: "your reason"}}}


ORDINARY = {
    "survey": worlds.survey,
    "factorial": worlds.factorial,
    "one trait": worlds.one_factor,
    "small": lambda rng: worlds.plain(rng, 24, 4),
    "easy": lambda rng: worlds.plain(rng, effect=2.5).sort_values("y"),
    "wide counts": lambda rng: worlds.table(rng.poisson(rng.gamma(1, 20, 600), (32, 600)), np.arange(32) % 2),
    "classes": lambda rng: worlds.table(*datasets.make_classification(300, random_state=rng.integers(999))),
    "values": lambda rng: worlds.table(*datasets.make_regression(200, 10, random_state=rng.integers(999))),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_tables_are_rarely_blocked(kind):
    assert sum(bool(failures(ORDINARY[kind](np.random.default_rng(seed)))) for seed in range(15)) <= 1


@pytest.mark.parametrize("name", ["breast_cancer", "wine", "iris", "digits", "diabetes"])
def test_bundled_tables_pass_as_they_are_and_sorted(name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame
    assert not failures(frame, "target")
    assert not failures(frame.sort_values("target", kind="stable"), "target")


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from([4, 9, 30, 130]))
def test_every_scan_reports_on_any_table(seed, rows):
    rng = np.random.default_rng(seed)
    pool = {
        "empty": np.nan,
        "constant": 1.0,
        "huge": rng.choice([1e300, -1e300, np.inf, 0], rows),
        "id": np.arange(rows),
        "subject": rng.integers(0, 8, rows),
        "site": rng.choice(["a", "b", None], rows),
        "file": [f"s{at // 3}_{at}" for at in range(rows)],
        "date": pd.Series(DAYS[:rows]).mask(rng.random(rows) < rng.choice([0, 0.5, 1])),
        "year": rng.integers(1990, 2020, rows),
    }
    frame = worlds.plain(rng, rows, rng.choice([0, 1, 6])).assign(
        **{k: v for k, v in pool.items() if rng.random() < 0.5}
    )
    frame["y"] = [
        np.arange(rows) % 2,
        np.arange(rows) * 3 // rows,
        rng.normal(size=rows),
        np.arange(rows) == 1,
    ][seed % 4]
    plan = {
        key: name
        for key, name in [("group", "subject"), ("site", "constant")]
        if name in frame and rng.random() < 0.5
    }
    table = scanned(frame, **plan, task="regression" if seed % 4 == 2 else None)
    assert {check.id for check in run_scans(table, {})} == set(scan_ids())
    assert all(len(yaml.safe_load(line)) == 1 for line, _ in likely_roles(table))


def test_roles_are_drafted_as_one_valid_plan(rng):
    frame = named_subjects(rng, "file", "s{}_{}")
    frame = frame.assign(row_id=rng.permutation(240), grade=frame["y"], clinic=rng.choice(["a", "b"], 240))
    plan = yaml.safe_load("\n".join(line for line, _ in likely_roles(scanned(frame))))
    group = {"column": "file", "pattern": r"(.*)_\d+"}
    assert plan == {"group": group, "site": "clinic", "id": "row_id", "exclude": ["grade"]}
    assert not failures(frame, **plan)
    assert likely_roles(scanned(worlds.plain(rng))) == []


def test_the_manual_lists_every_scan():
    manual = (Path(__file__).parents[2] / "docs" / "scans.md").read_text()
    assert set(scan_ids()) <= set(re.findall(r"^\| `(\w+)`", manual, re.MULTILINE))
