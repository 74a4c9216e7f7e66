"""Each plan in docs/recipes.md, on a table of the kind that it describes."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from inprocess import Quick
from studies import ROOT

pytestmark = pytest.mark.slow
PLANS = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "recipes.md").read_text(), re.DOTALL)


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
