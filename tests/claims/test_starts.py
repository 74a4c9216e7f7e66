"""`unfooled new` starts each kind of study, with a plan that runs as it is."""

import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from inprocess import Quick
from studies import signal_table

from unfooled.cli.new import command
from unfooled.errors import UserError


@pytest.fixture
def new(tmp_path):
    rng, table = np.random.default_rng(0), signal_table(200)
    tables = {
        "scales": table,
        "counts": table.assign(x0=np.exp(2 * table.x0)),
        "saved": pd.DataFrame({"y": table.y, "old: 1": table.x0, "new": table.x0 + table.x1}),
        "runs": pd.DataFrame({"model": ["a", "b"] * 8, "seed": np.arange(16) // 2}).assign(
            f1=np.tile([0.7, 0.8], 8) + rng.normal(0, 0.01, 16)
        ),
    }
    for name, frame in tables.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)

    def start(*options):
        arguments = [str(tmp_path / each) if each.endswith(".csv") else each for each in options]
        return CliRunner().invoke(command, [str(tmp_path / "study"), *arguments])

    return start


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        (["--data", "scales.csv", "--target", "y", "--effects"], "nominate"),
        (
            ["--data", "saved.csv", "--target", "y", "--predictions", "new", "--baseline", "old: 1"],
            "nominate",
        ),
        (["--runs", "runs.csv", "--candidate", "model", "--baseline", "a", "--metric", "f1"], "nominate"),
        (["--recovery", "parameters"], "pass"),
        (["--recovery", "models"], "pass"),
    ],
)
def test_each_kind_runs_as_it_was_started(new, tmp_path, options, outcome):
    assert new(*options).exit_code == 0
    audit = Quick(tmp_path / "study").run()
    assert audit["verdict"]["outcome"] == outcome
    assert [check for check in audit["checks"] if check["id"] == "unused_key"] == []


def test_skewed_features_get_ranks_and_a_study_can_start_blind(new, tmp_path):
    assert "`rank: true`" in new("--data", "counts.csv", "--target", "y", "--effects", "--no-holdout").output
    plan = yaml.safe_load((tmp_path / "study" / "config" / "config.yaml").read_text())
    assert (plan["effects"]["rank"], plan["holdout"]) == (True, "none")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--data", "scales.csv", "--target", "y", "--effects", "--recovery", "models"], "Keep one"),
        (["--data", "scales.csv", "--target", "y", "--baseline", "x0"], "goes with --predictions or --runs"),
        (["--recovery", "models", "--group", "x0"], "does not go with --recovery"),
        (["--runs", "runs.csv", "--candidate", "model"], "Missing option '--baseline'"),
        (["--data", "scales.csv"], "Missing option '--target'"),
    ],
)
def test_options_that_do_not_suit_are_refused_before_anything_is_made(new, tmp_path, options, message):
    assert message in new(*options).output
    assert not (tmp_path / "study").exists()


def test_a_mistyped_column_is_named(new):
    error = new("--data", "saved.csv", "--target", "y", "--predictions", "nwe").exception
    assert isinstance(error, UserError)
    assert "`nwe`, which is not a column" in str(error)
