"""A candidate must gain nothing from a confound's shape, and a verdict says what it is true of."""

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from studies import signal_table, small_plan

from unfooled import rehearse
from unfooled.stats.curves import bends, knots_of

PLAN = {
    "data": {"target": "y", "confounds": ["age"]},
    "replicates": {"seeds": [1, 2]},
    "shuffles": {"count": 39},
}


def test_the_bends_span_the_natural_cubic_splines():
    rng = np.random.default_rng(0)
    values = rng.lognormal(size=200)
    knots = knots_of(values)
    inside = values[(values >= knots[0]) & (values <= knots[-1])]
    spline = CubicSpline(knots, rng.normal(size=5), bc_type="natural")(inside)
    basis = np.column_stack([np.ones(len(inside)), inside, bends(inside, knots)])
    assert basis @ np.linalg.lstsq(basis, spline)[0] == pytest.approx(spline)


def aged(seed, curve, effect=0.0):
    """`marker` measures the curve in age again, and `x` has an effect of its own."""
    rng = np.random.default_rng(seed)
    age, x, noise, blur = rng.uniform(-1.7, 1.7, 400), *rng.normal(size=(3, 400))
    shape = curve(age) / curve(age).std()
    columns = {"age": 50 + 15 * age, "marker": shape + 0.3 * blur, "x": x}
    return pd.DataFrame(columns | {"y": shape + effect * x + 0.6 * noise})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("curve", [np.square, lambda age: np.exp(1.5 * age)], ids=["U", "rising"])
def test_a_marker_of_a_curved_confound_adds_nothing(curve, seed):
    assert rehearse(aged(seed, curve), PLAN).verdict.outcome == "abstain"


def test_a_real_effect_beside_a_curved_confound_is_accepted():
    table = aged(0, np.square, effect=0.7)
    table.loc[::20, "age"] = np.nan
    assert rehearse(table, PLAN).verdict.outcome == "accept"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"exclude": "k"}, "not new subjects or sites"),
        ({"group": "k"}, "new levels of `k` from the same source"),
        ({"site": "k"}, "at these levels of `k`, not new sites"),
        ({"time": "k"}, "the period that follows"),
    ],
)
def test_the_scope_follows_the_design(data, words):
    table = signal_table().assign(k=np.arange(160) % 2 if "site" in data else np.arange(160) // 2)
    assert words in rehearse(table, small_plan(data=data)).verdict.scope
