import warnings
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from report.audits import MAKERS, audit_of
from report.extremes import changed
from report.written import all_words, report_of, words, written

from unfooled.report import write_report

EVIDENCE = (
    "gain null replicates sensitivity ppv-power ppv-prior-odds ppv-alpha importance coefficients"
    " learning-curve"
)
CURVES = "roc precision-recall calibration confusion"
LOOK = " ".join(f"confirmation-{name}" for name in CURVES.split())


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def close(expected):
    return pytest.approx(expected, rel=1e-12)


def labels(svg):
    return [node.text for node in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize(
    ("case", "figures"),
    [
        ("accept", f"{EVIDENCE} null-2 {CURVES} {LOOK} confirmation-decision-curve"),
        ("nominate", f"{EVIDENCE} residuals"),
        ("unpaired", "gain replicates"),
        ("fail", "recovery-1-toy-drift recovery-2-toy-bound"),
        ("blocked", ""),
    ],
)
def test_the_figures_of_each_kind_of_audit(case, figures):
    assert {path.stem for path in (report_of(case) / "figures").iterdir()} == set(figures.split())


@pytest.mark.parametrize("case", MAKERS)
def test_every_figure_is_sound_svg(case):
    assert all(labels(path) for path in (report_of(case) / "figures").iterdir())
    assert "could not be computed" not in all_words(report_of(case))


def test_a_figure_that_fails_costs_only_its_section():
    audit, [recovery] = audit_of("paired"), audit_of("pass").recovery
    uneven = changed(recovery.parameters[0], estimates=[0.0])
    folder = written(changed(audit, recovery=[changed(recovery, parameters=[uneven])]))
    assert (
        "figures of the section recovery could not" in words(folder)
        and (folder / "figures" / "gain.svg").exists()
    )


def test_names_stay_text_in_figures_with_no_warning():
    audit = audit_of("hostile")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        figures = written(audit) / "figures"
    assert "</svg>$x_$" in labels(figures / "importance.svg")
    assert {"Class $", "Class <b>", "Class ü日本"} <= set(labels(figures / "calibration.svg"))


def test_a_name_with_a_leading_underscore_stays_in_the_legend():
    audit = audit_of("abstain")
    best = audit.candidates[0]
    plan = audit.plan | {"candidates": {"_mine": {"model": "ridge"}}}
    folder = written(changed(audit, plan=plan, candidates=[changed(best, name="_mine")]))
    assert "_mine" in [label.strip() for label in labels(folder / "figures" / "sensitivity.svg")]


def test_a_name_cannot_choose_a_figures_path():
    audit = audit_of("pass")
    folder = written(changed(audit, recovery=[changed(audit.recovery[0], name="../../Ü $x")]))
    assert (folder / "figures" / "recovery-1-x-drift.svg").exists()


def test_one_audit_gives_the_same_bytes_whatever_the_users_style():
    expected = contents(report_of("accept"))
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        assert contents(written(audit_of("accept"))) == expected
        assert matplotlib.rcParams["font.size"] == 30


def test_a_new_report_leaves_nothing_of_the_old():
    folder = written(audit_of("paired"))
    write_report(audit_of("blocked"), folder)
    assert contents(folder) == contents(report_of("blocked"))


@pytest.mark.parametrize("value", [0.0, 1e-300, -1e18])
def test_equal_values_of_any_size_can_be_drawn(value):
    audit = audit_of("pass")
    flat = changed(audit.recovery[0].parameters[0], truth=[value] * 3, estimates=[value] * 3, slope=None)
    folder = written(changed(audit, recovery=[changed(audit.recovery[0], parameters=[flat])]))
    [figure] = (folder / "figures").iterdir()
    assert len(labels(figure)) >= 7 and "nan" not in figure.read_text()


def test_performance_holds_every_number_at_full_precision():
    audit = audit_of("accept")
    table = pd.read_csv(report_of("accept") / "performance.csv")
    explored = table[table.stage == "exploration"]
    for candidate in [audit.baseline, *audit.candidates]:
        own = explored[explored.candidate == candidate.name]
        assert own[own.row == "summary"].outcome.tolist() == [candidate.outcome]
        assert own[own.row == "replicate"].score.tolist() == close([r.score for r in candidate.replicates])
    ridge, found = audit.candidates[0], audit.confirmation
    row = explored[explored.candidate == "ridge"].iloc[0]
    assert (row.gain, row.sd, row.p_adjusted) == close(
        (ridge.gain, ridge.spread.sd, ridge.shuffles.p_adjusted)
    )
    assert set(explored[explored.candidate == "cheat"].metric) == {"accuracy"}
    own, baseline = table[table.stage == "confirmation"].itertuples()
    assert (own.gain, own.lower, own.upper) == close((found.gain, found.lower, found.upper))
    assert (own.outcome, baseline.outcome) == ("accept", "baseline")
    assert baseline.score == close(found.baseline_score) and pd.isna(baseline.gain)


def test_a_name_is_no_formula_in_performance():
    audit = audit_of("paired")
    folder = written(changed(audit, candidates=[changed(audit.candidates[0], name="=1+1")]))
    assert "'=1+1" in set(pd.read_csv(folder / "performance.csv").candidate)
