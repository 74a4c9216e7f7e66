"""Subgroups, the table of cohorts, and parts that fail."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from paper.test_measures import TWO, risks, sample_of
from sklearn.metrics import roc_auc_score

from unfooled.design import Design
from unfooled.paper.evaluation import Scoring, evaluate
from unfooled.paper.measures import Measure, measure_of
from unfooled.stats.metrics import METRICS, Metric

Y, RISK = risks(400)
RNG = np.random.default_rng(1)
FRAME = pd.DataFrame(
    {
        "age": np.where(RNG.random(400) < 0.1, np.nan, RNG.normal(60, 10, 400) + 5 * (np.arange(400) >= 200)),
        "sex": RNG.choice(["f", "m"], 400),
        "name": [f"Person {number}" for number in range(400)],
        "ward": ["rare"] * 3 + ["usual"] * 391 + ["small"] * 6,
        "day": pd.date_range("2020-01-01", periods=400),
    }
)
HELD = FRAME[200:].assign(y=Y[200:], risk=RISK[200:])
SCORING = Scoring(
    frame=FRAME,
    design=Design.of(Y, TWO),
    rows=np.arange(200, 400),
    samples={
        name: sample_of(Y[200:], guess)
        for name, guess in {
            "mine": RISK[200:],
            "baseline": np.full(200, 0.4),
            "other": 1 - RISK[200:],
        }.items()
    },
    declared=measure_of(METRICS["roc_auc"], TWO),
    alpha=0.05,
    columns=list(FRAME),
    subgroups=list(FRAME),
)


@pytest.fixture(scope="module")
def found():
    return evaluate(SCORING)


def test_the_declared_metric_comes_first_and_once(found):
    assert [each.name for each in found.metrics].count("AUC") == 1 and found.omitted == []
    [other] = found.secondary
    assert found.metrics[0].value == pytest.approx(1 - other.metrics[0].value)
    assert found.counts.classes == {"0": (Y[200:] == 0).sum(), "1": Y[200:].sum()}


def test_subgroups_are_scored_on_their_own_rows(found):
    by = {(each.column, each.level): each for each in found.subgroups}
    low = float(f"{FRAME.age[:200].quantile(1 / 3):.3g}")
    for key, rows in [
        (("sex", "f"), HELD.sex == "f"),
        (("age", f"up to {low:g}"), HELD.age <= low),
        (("age", "(missing)"), HELD.age.isna()),
    ]:
        assert by[key].counts.rows == rows.sum()
        assert by[key].metrics[0].value == pytest.approx(roc_auc_score(HELD.y[rows], HELD.risk[rows]))
    assert by["ward", "small"].metrics == []
    for column in FRAME:
        assert sum(each.counts.rows for each in found.subgroups if each.column == column) == 200


def test_the_cohorts_side_by_side(found):
    lines = {(each.column, each.level): each for each in found.cohorts}
    age, before, after = lines["age", None], FRAME.age[:200], FRAME.age[200:]
    assert (age.fitted.mean, age.scored.sd, age.scored.median, age.scored.missing) == pytest.approx(
        (before.mean(), after.std(), after.median(), after.isna().sum())
    )
    assert age.difference == pytest.approx(
        (after.mean() - before.mean()) / np.sqrt((before.var() + after.var()) / 2)
    )
    assert lines["sex", "m"].scored.count == (HELD.sex == "m").sum()


def test_nothing_names_a_few_people(found):
    assert "Person" not in found.model_dump_json() and "rare" not in found.model_dump_json()
    person = Design.of(Y, TWO, unit=np.arange(400) // 20)
    named = FRAME.assign(name=[f"Person {number // 20}" for number in range(400)])
    assert "Person" not in evaluate(replace(SCORING, frame=named, design=person)).model_dump_json()


def test_without_a_holdout_there_is_one_cohort():
    samples = {name: sample_of(Y, RISK) for name in ("mine", "baseline")}
    alone = evaluate(replace(SCORING, rows=np.arange(400), samples=samples, held_out=False))
    assert (alone.fitted_counts, alone.cohorts[0].fitted, alone.counts.rows, alone.omitted) == (
        None,
        None,
        400,
        [],
    )


def test_a_part_that_fails_costs_only_itself_and_quotes_no_row(found):
    def fragile(sample):
        raise ValueError("Person 7")

    further = [Measure("fragile", Metric("fragile", fragile, "any"))]
    partly = evaluate(replace(SCORING, further=further, subgroups=["absent", "sex"]))
    assert partly.metrics == found.metrics and {each.column for each in partly.subgroups} == {"sex"}
    assert len(partly.omitted) == 4 and "Person" not in str(partly.omitted)
