"""Each plan in docs/recipes.md, on a table of the kind that it describes."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from inprocess import Quick
from studies import ROOT

pytestmark = pytest.mark.slow
PLANS, UNFITTED = (
    re.findall(r"```yaml\n(.*?)```", part, re.DOTALL)
    for part in (ROOT / "docs" / "recipes.md").read_text().split("## Claims that fit no model")
)


def cohort(rng, rows):
    table = pd.DataFrame({"patient": rng.permutation(rows), "nodes": rng.poisson(3, rows)})
    table = table.assign(age=rng.normal(60, 9, rows), menopause=rng.choice(["pre", "post"], rows))
    table["grade"] = rng.standard_normal(rows)
    return table.assign(relapse=(0.2 * table.nodes + table.grade + rng.standard_normal(rows) > 1).astype(int))


def clinical(rng):
    return {"development": cohort(rng, 300), "external": cohort(rng, 200)}


def omics(rng):
    table = pd.DataFrame(rng.standard_normal((160, 250))).add_prefix("gene")
    tumour = rng.integers(2, size=160)
    table.iloc[:, :8] += tumour[:, None]
    names = [f"s{number}" for number in rng.permutation(160)]
    return {
        "expression": table.assign(
            tumour=tumour, sample=names, batch=rng.choice(["a", "b"], 160), age=rng.normal(60, 9, 160)
        )
    }


def small(rng):
    speaker = np.arange(120) // 3
    voices = (
        rng.standard_normal((40, 4))[speaker] + rng.standard_normal((120, 4)) / 2 + speaker[:, None] % 2 * 1.2
    )
    return {"voices": pd.DataFrame(voices).add_prefix("v").assign(speaker=speaker, disease=speaker % 2)}


def forecast(rng):
    days = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=800), "heat": rng.standard_normal(800)})
    return {"demand": days.assign(demand=50 + 4 * days.heat + 2 * rng.standard_normal(800))}


@pytest.mark.parametrize(
    ("plan", "tables"),
    list(zip(PLANS, [clinical, omics, small, forecast], strict=True)),
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_a_recipe_ends_in_a_paper(plan, tables, tmp_path):
    study = Quick(tmp_path, plan=yaml.safe_load(plan))
    (tmp_path / "resources").mkdir()
    for name, table in tables(np.random.default_rng(0)).items():
        study.write_table(table, f"resources/{name}.csv")
    audit = study.run("confirm")
    assert audit["verdict"]["outcome"] == "accept"
    assert audit["confirmation"]["omitted"] == audit["explanation"]["omitted"] == []
    assert [check["summary"] for check in audit["checks"] if check["id"] == "unused_key"] == []
    for name in ("cohorts.csv", "metrics.csv", "features.csv", "checklists.md"):
        assert (tmp_path / "results" / name).exists()


def scales(rng):
    table = pd.DataFrame(rng.standard_normal((240, 5))).add_prefix("scale").assign(age=rng.normal(40, 9, 240))
    return {"scales": table.assign(diagnosis=(table.scale0 + rng.standard_normal(240) > 0).astype(int))}


def species(rng):
    cancer = rng.integers(2, size=120)
    found = rng.random((120, 200)) < 0.2 + 0.6 * np.outer(cancer, np.arange(200) < 2)
    table = pd.DataFrame(found * rng.lognormal(size=(120, 200))).add_prefix("species")
    return {"abundances": table.assign(cancer=cancer, sample=[f"s{n}" for n in rng.permutation(120)])}


def networks(rng):
    label = rng.integers(3, size=600)
    skills = {"old": 0.6} | {f"new{seed}": 0.8 for seed in range(1, 6)}
    guesses = {
        name: np.where(rng.random(600) < skill, label, rng.integers(3, size=600))
        for name, skill in skills.items()
    }
    return {"test_set": pd.DataFrame(guesses).assign(label=label, document=np.arange(600) // 10)}


def runs(rng):
    table = pd.DataFrame({"model": ["production", "wider"] * 12, "seed": np.arange(24) // 2})
    phase = np.where(table.seed < 6, "explore", "confirm")
    return {"runs": table.assign(f1=np.tile([0.7, 0.8], 12) + rng.normal(0, 0.01, 24), phase=phase)}


@pytest.mark.parametrize(
    ("plan", "tables"),
    list(zip(UNFITTED, [scales, species, networks, runs, None], strict=True)),
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_a_recipe_that_fits_no_model_ends_well(plan, tables, tmp_path):
    study = Quick(tmp_path, plan=yaml.safe_load(plan))
    (tmp_path / "resources").mkdir()
    shutil.copytree(ROOT / "examples" / "learning_models", tmp_path / "scripts")
    for name, table in tables(np.random.default_rng(0)).items() if tables else ():
        study.write_table(table, f"resources/{name}.csv")
    audit = study.run("confirm" if tables else None)
    assert audit["verdict"]["outcome"] == ("accept" if tables else "pass")
    assert [check["summary"] for check in audit["checks"] if check["id"] == "unused_key"] == []
