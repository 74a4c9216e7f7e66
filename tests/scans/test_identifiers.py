import numpy as np
import pandas as pd
import pytest
from inprocess import Quick
from scans.tables import typed
from studies import signal_table, small_plan

from unfooled.data.identifiers import identifiers


def test_what_names_rows_is_told_from_what_measures_them():
    rng = np.random.default_rng(0)
    naming = {
        "customerID": [f"C{at}X" for at in rng.permutation(500)],
        "token": [f"{at:x}-1" for at in rng.choice(10**9, 500, replace=False)],
        "instant": rng.choice(2_000, 500, replace=False),
        "entry": np.sort(np.r_[np.arange(450), np.arange(0, 450, 9)]),
        "CLIENTNUM": rng.choice(10**9, 500, replace=False),
        "patient id": np.minimum(np.arange(500), 450),
        "name": [f"Person {at}" for at in range(500)],
    }
    measuring = {
        "income": rng.choice(10**7, 500, replace=False),
        "weight": rng.integers(2_000, 5_000, 500),
        "dose": 10 * np.arange(500),
        "day": np.arange(500),
        "store_id": rng.integers(20, size=500),
        "ID1": rng.choice(10**7, 500, replace=False),
        "review": [f"It broke after {at} days" for at in range(500)],
        "sequence": ["".join(rng.choice(list("ACGT"), 30)) for _ in range(500)],
    }
    assert identifiers(typed(pd.DataFrame(naming | measuring))) == list(naming)


@pytest.mark.parametrize(("data", "features"), [({}, 4), ({"features": [{"pattern": "."}, "code"]}, 5)])
def test_an_identifier_is_no_feature_unless_the_plan_names_it(tmp_path, data, features):
    table = signal_table().assign(code=[f"C{at}X" for at in range(160)])
    audit = Quick(tmp_path, table, small_plan(data=data)).run()
    assert audit["data"]["features"] == features
    assert any("`code`" in note for note in audit["data"]["notes"]) == (features == 4)


def test_a_confirmation_stays_current_without_its_identifier(tmp_path):
    study = Quick(tmp_path, signal_table().assign(id=range(160)), small_plan())
    study.run("confirm")
    audit = study.run("confirm")
    assert (audit["confirmation"]["current"], audit["data"]["features"]) == (True, 4)
