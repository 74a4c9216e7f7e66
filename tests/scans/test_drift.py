import numpy as np
import pandas as pd
import pytest
from scans import worlds
from scans.tables import typed

from unfooled.checks.drift import holdout_drift
from unfooled.features.profile import Profile


def drift(explored, sealed, units):
    return holdout_drift(Profile.of(pd.concat([explored, sealed])), len(explored), units)


def halves(seed=0):
    frame = typed(worlds.survey(np.random.default_rng(seed), 400).drop(columns="y").assign(ward="east"))
    return frame[:300], frame[300:]


@pytest.mark.parametrize(
    ("column", "change"),
    [
        ("pressure", lambda values: values + 25),
        ("pressure", lambda values: 5 * values - 4 * values.mean()),
        ("pressure", lambda values: values * np.nan),
        ("ward", lambda values: values + "SECRET"),
    ],
)
def test_a_marked_change_warns_without_quoting_the_holdout(column, change):
    explored, sealed = halves()
    check = drift(explored, sealed.assign(**{column: change(sealed[column])}), (300, 100))
    assert (check.status, check.subject) == ("warn", column)
    assert "SECRET" not in check.model_dump_json()


def test_random_splits_rarely_warn():
    assert sum(drift(*halves(seed), (300, 100)).status == "warn" for seed in range(40)) <= 1


def test_few_units_allow_larger_differences():
    frame = worlds.subjects(np.random.default_rng(0), 16, 30).drop(columns=["y", "who"])
    assert drift(frame[:360], frame[360:], (12, 4)).status == "pass"
    assert drift(frame[:360], frame[360:], (360, 120)).status == "warn"
