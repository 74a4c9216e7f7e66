import numpy as np
import pandas as pd
import pytest
from inprocess import Quick, findings
from studies import signal_table, small_plan

from unfooled.api.rehearsal import Rehearsal
from unfooled.checks.unused_keys import unused_keys

RUNS = {"runs": {"path": "runs.csv", "columns": ["a", "b"], "baseline": "a"}}
RECOVERY = {"recovery": {"r": {"simulate": "m.py:s", "fit": "m.py:f", "ranges": {"a": [0, 1]}}}}
IMPORTANCE = {"report": {"importance": True}}


@pytest.mark.parametrize(
    ("plan", "keys"),
    [
        (small_plan(holdout={"seed": 4}, **IMPORTANCE), ""),
        (RUNS | {"decision": {"minimum_gain": 0.1}}, ""),
        (RUNS | IMPORTANCE | {"candidates": {"a": "lda"}}, "candidates report.importance"),
        (
            RUNS | {"holdout": {"seed": 0}, "shuffles": {"count": 99}, "controls": ["x"]},
            "holdout shuffles controls",
        ),
        (RECOVERY | {"decision": {"alpha": 0.01, "require": "pass"}}, "decision.alpha"),
        (small_plan(holdout={"path": "test.csv", "seed": 4}), "holdout.seed"),
        (small_plan(data={"ordered": True}, holdout={"new_rows": "holdout"}), "holdout.new_rows"),
        (small_plan(candidates={"p": {"procedure": "m.py:p"}}, **IMPORTANCE), "report.importance"),
        (small_plan(candidates={"m": {"model": "lda", "frame": True}}), "candidates.m.frame"),
        (small_plan(baseline={"model": "constant", "features": ["x0"]}), "baseline.features"),
        (small_plan(decision={"direction": "lower"}), "decision.direction"),
    ],
)
def test_a_key_with_no_effect_is_named(plan, keys):
    workspace = Rehearsal.of(signal_table(), plan)
    found = unused_keys(workspace.plan, workspace.claims[0].idle_keys(None))
    assert [check.subject for check in found] == keys.split()


def test_importance_finds_the_telling_features_of_a_wide_table(tmp_path):
    table = signal_table(200, effect=4)
    noise = pd.DataFrame(np.random.default_rng(1).standard_normal((200, 206)).round(3)).add_prefix("n")
    candidates = {"lda": {"model": "logistic", "frame": True}}
    plan = small_plan(candidates=candidates, replicates={"seeds": [1], "folds": 2}, **IMPORTANCE)
    audit = Quick(tmp_path, pd.concat([noise, table], axis=1), plan).run()
    assert {each["feature"] for each in audit["diagnostics"]["importance"][:2]} == {"x0", "x1"}
    assert [check["subject"] for check in findings(audit, "unused_key", "warn")] == ["candidates.lda.frame"]
