"""Real audits of every outcome, each made once."""

import contextlib
import tempfile
from functools import cache

import numpy as np
import pandas as pd
from click.testing import CliRunner
from inprocess import Quick
from studies import signal_table, small_plan

from unfooled.cli import main
from unfooled.records.audit import Audit

HOSTILE = '<script>x</script>$a^$ `日本語 हिन्दी"&\x0b*[z](u)'
SCRIPT = """
import numpy as np
from sklearn.neighbors import KNeighborsClassifier

def cheat(X, y):
    return KNeighborsClassifier().fit(X, y).score(X, y)

def crash(X, y, folds, seed):
    raise ValueError("no <such> thing")

def simulate(params, rng, noise):
    return {name: value + noise * rng.standard_normal() for name, value in params.items()}

def fit(data):
    return data

def doubled(data):
    return {name: 2 * value for name, value in data.items()}
"""
RUNS = {"path": "table.csv", "candidate": "model", "baseline": "old", "direction": "higher"}
SCRATCH = tempfile.TemporaryDirectory()


def study(table, plan):
    made = Quick(tempfile.mkdtemp(dir=SCRATCH.name), table, plan)
    (made.path / "mine.py").write_text(SCRIPT)
    return made


def runs_table(**scores):
    seeds = [11, 23, 37, 41, 53]
    rows = [
        (name, seed, value) for name, each in scores.items() for seed, value in zip(seeds, each, strict=True)
    ]
    return pd.DataFrame(rows, columns=["model", "seed", "f1"])


def _runs(**section):
    table = runs_table(old=[0.741, 0.752, 0.738, 0.747, 0.744], new=[0.756, 0.749, 0.761, 0.754, 0.760])
    return study(table, {"runs": RUNS | section, "decision": {"metric": "f1", "minimum_gain": 0.01}}).run()


def _recovery(fit, noise, draws=60):
    entry = {
        "simulate": "mine.py:simulate",
        "fit": f"mine.py:{fit}",
        "draws": draws,
        "settings": {"noise": noise},
    }
    return study(None, {"recovery": {"toy": entry | {"ranges": {"drift": [0, 1], "bound": [2, 3]}}}}).run()


def _accept():
    candidates = {
        "ridge": {"model": "ridge"},
        "lda": {"model": "lda"},
        "cheat": {"score": "mine.py:cheat", "metric": "accuracy"},
        "crash": {"procedure": "mine.py:crash"},
    }
    plan = small_plan(
        claim="Two of the four measures predict the class.",
        candidates=candidates,
        decision={
            "minimum_gain": 0.05,
            "prior_odds": 0.5,
            "safeguards": [{"metric": "recall", "at_least": 0.5}],
        },
        report={"metrics": ["accuracy", "f1"], "importance": True},
    )
    return study(signal_table(240), plan).run("confirm")


def _reject():
    table = signal_table(240).assign(part=["explore"] * 160 + ["test"] * 80)
    table.loc[160:, "y"] = 1 - table.y[160:]
    return study(table, small_plan(holdout={"column": "part", "values": ["test"]})).run("confirm")


def _unsure():
    """Far better than chance, and about as good as a baseline that lacks only a weak feature."""
    table = signal_table(240).assign(part=["explore"] * 200 + ["test"] * 40, sex=["f", "m"] * 120)
    table["x2"] = table.x2 + table.y
    sections = {"baseline": {"model": "ridge", "features": ["x0", "x1"]}, "report": {"subgroups": ["sex"]}}
    return study(table, small_plan(holdout={"column": "part", "values": ["test"]}, **sections)).run("confirm")


def _registered(target=None):
    return study(signal_table(60), small_plan(holdout="none")).run(target)


def _stale():
    made = study(signal_table(), small_plan())
    made.run("confirm")
    made.write_plan(small_plan(candidates={"lda": {"model": "lda"}}, decision={"minimum_gain": 0.01}))
    return made.run()


def _ledger_fault():
    made = study(signal_table(), small_plan())
    (made.path / "ledger.jsonl").write_text("not a ledger\n")
    return made.run()


def _regression():
    table = signal_table()
    table["y"] = 1e4 * (table.x0 + np.random.default_rng(1).standard_normal(len(table)))
    return study(table, small_plan(decision={"spread": "sd", "center": "median", "expected_gain": 0.4})).run()


def _hostile():
    table = signal_table(240)
    table["y"] = pd.cut(table.x0 + table.x1 + table.x2, [-9, -0.7, 0.7, 9], labels=["$", "<b>", "ü日本"])
    plan = small_plan(claim=HOSTILE, candidates={HOSTILE: {"model": "lda"}}, report={"importance": True})
    return study(table.rename(columns={"x0": "</svg>$x_$"}), plan).run("confirm")


def _resealed():
    made = study(signal_table(), small_plan())
    made.run()
    made.write_plan(small_plan(holdout={"seed": 2}))
    with contextlib.chdir(made.path):
        assert CliRunner().invoke(main, ["record", "reseal", "--reason", "a new seed"]).exit_code == 0
    return made.run("confirm")


def _acknowledged():
    table = signal_table(240).assign(person=np.arange(240) // 2, grade=lambda t: t.y * 2)
    acknowledge = {"proxy_feature": {"grade": "measured <before> diagnosis"}}
    return study(table, small_plan(data={"group": "person"}, acknowledge=acknowledge)).run()


def _confirmed_runs():
    first = runs_table(old=[5.1, 5.2, 5.0, 5.3, 5.1], new=[4.1, 4.3, 4.2, 4.0, 4.4])
    table = pd.concat([first.assign(phase="try"), first.assign(phase="confirm", seed=first.seed + 100)])
    phase = {"column": "phase", "values": ["confirm"]}
    runs = RUNS | {"replicate": "seed", "direction": "lower", "confirmation": phase}
    return study(table, {"runs": runs, "decision": {"metric": "f1", "spread": "range"}}).run("confirm")


MAKERS = {
    "blocked": lambda: study(signal_table().assign(grade=lambda t: t.y * 2), small_plan()).run(),
    "abstain": lambda: study(signal_table(effect=0), small_plan()).run(),
    "nominate": _regression,
    "accept": _accept,
    "reject": _reject,
    "unsure": _unsure,
    "blind": _registered,
    "registered": lambda: _registered("confirm"),
    "pass": lambda: _recovery("fit", 0.02),
    "fail": lambda: _recovery("doubled", 0.02),
    "inconclusive": lambda: _recovery("fit", 0.2, draws=12),
    "stale": _stale,
    "ledger_fault": _ledger_fault,
    "paired": lambda: _runs(replicate="seed"),
    "unpaired": lambda: _runs(direction="lower"),
    "confirmed_runs": _confirmed_runs,
    "resealed": _resealed,
    "acknowledged": _acknowledged,
    "ordered": lambda: study(signal_table(400), small_plan(data={"ordered": True})).run(),
    "hostile": _hostile,
}


@cache
def audit_of(case):
    return Audit.model_validate(MAKERS[case]())
