import pytest
from deploy.sources import SMALL, module_study
from studies import ROOT

SHARED_MODEL = (
    "from sklearn.linear_model import RidgeClassifier\n\ndef build(seed):\n    return RidgeClassifier({})\n"
)


def standards(audit):
    return [(check["status"], check["subject"]) for check in audit["checks"] if check["id"] == "standards"]


@pytest.mark.slow
def test_two_studies_share_a_module_and_standards_and_the_weaker_is_flagged(tmp_path, table, repository):
    (tmp_path / "lab.yaml").write_text("decision: {minimum_gain: 0.05}\n")
    by_path = f'"{ROOT / "workflow" / "Snakefile"}"'
    by_tag = f'gitfile("{repository}", path="workflow/Snakefile", tag="v1")'
    keeps = module_study(tmp_path / "keeps", table, by_path, extends="../../lab.yaml")
    weakens = module_study(
        tmp_path / "weakens", table, by_tag, extends="../../lab.yaml", decision={"minimum_gain": 0}
    )
    assert "Verdict: accept" in keeps.snakemake("confirm")
    assert "Verdict: nominate" in weakens.snakemake()
    assert keeps.audit()["plan"]["decision"]["minimum_gain"] == 0.05
    assert standards(keeps.audit()) == [("pass", None)]
    assert standards(weakens.audit()) == [("warn", "decision.minimum_gain")]
    assert not weakens.entries("opening")


@pytest.mark.slow
def test_a_second_plan_shares_the_split_and_uses_a_labs_package(small, tmp_path):
    package = tmp_path / "site" / "ourlab"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "models.py").write_text(SHARED_MODEL.format(""))
    small.write_plan(SMALL | {"candidates": {"ours": {"model": "ourlab.models:build"}}}, "second")
    second, env = ("--config", "plan=second"), {"PYTHONPATH": str(package.parent)}
    small.snakemake()
    small.snakemake(*second, env=env)
    assert "rule split" not in small.last_log
    assert len(small.entries("seal")) == 1
    assert (small.audit()["selection"]["tried"], small.audit("second")["selection"]["tried"]) == (1, 2)
    (package / "models.py").write_text(SHARED_MODEL.format("alpha=5"))
    assert "rule screen" in small.snakemake("-n", *second, env=env)
