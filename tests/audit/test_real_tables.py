"""Public tables with known right answers. They may not be redistributed, so these tests skip without them."""

import re

import pytest
import yaml
from inprocess import Quick, candidate, findings

pytestmark = pytest.mark.slow

GOLUB = """
import pandas as pd

def load(train, test, labels):
    genes = [pd.read_csv(path).filter(regex=r"^\\d+$").T for path in (train, test)]
    table = pd.concat(genes).add_prefix("gene_").rename(index=int)
    return table.join(pd.read_csv(labels, index_col="patient")).rename_axis("patient").reset_index()
"""
ABIDE = """
import pandas as pd

def load(people, volumes):
    kept = ["FILE_ID", "SITE_ID", "DX_GROUP", "AGE_AT_SCAN", "DSM_IV_TR", "ADOS_TOTAL"]
    volumes = pd.read_csv(volumes, sep="\\t").rename(columns={"Measure:volume": "FILE_ID"})
    return pd.read_csv(people)[kept].merge(volumes, on="FILE_ID")
"""
MICE = {
    "target": "class",
    "group": {"column": "MouseID", "pattern": r"(.*)_\d+"},
    "exclude": ["Genotype", "Treatment", "Behavior"],
}


@pytest.fixture
def study(shared, tmp_path):
    def make(path, script=None, plan=None, name="study", **data):
        paths = [str(shared / each) for each in ([path] if isinstance(path, str) else path)]
        folder = Quick(tmp_path / name)
        if script:
            (folder.path / "load.py").write_text(script)
            data["prepare"] = "load.py:load"
        folder.write_plan({"data": {"path": paths, **data}, "shuffles": {"count": 99}} | (plan or {}))
        return folder

    return make


def outcome(audit):
    return audit["verdict"]["outcome"]


def failing(audit):
    return {(check["id"], check["subject"]) for check in audit["checks"] if check["status"] == "fail"}


def test_heart_is_accepted_from_path_and_target(study):
    audit = study("heart/Heart.csv", target="AHD").run("confirm")
    assert (outcome(audit), audit["data"]["rows"], audit["data"]["features"]) == ("accept", 303, 13)
    assert candidate(audit, "linear")["score"] == pytest.approx(0.9, abs=0.04)


def test_bank_marketing_is_accepted_with_and_without_duration(study):
    plan = {"candidates": {"linear": "linear"}}
    for exclude, auc in (([], 0.93), (["duration"], 0.76)):
        audit = study(
            "bank_marketing/bank-additional.csv", plan=plan, name=str(auc), target="y", exclude=exclude
        ).run("confirm")
        assert outcome(audit) == "accept"
        assert candidate(audit, "linear")["score"] == pytest.approx(auc, abs=0.03)


def test_parkinsons_is_blocked_until_the_pasted_group_makes_it_abstain(study):
    folder = study("parkinsons_voice/parkinsons.data", target="status")
    audit = folder.run()
    assert outcome(audit) == "blocked"
    [line] = re.findall(r"`(group: .*?)`", findings(audit, "undeclared_group", "fail")[0]["remedy"])
    audit = study("parkinsons_voice/parkinsons.data", target="status", **yaml.safe_load(line)).run()
    assert outcome(audit) == "abstain"
    assert audit["data"]["exploration_units"] + audit["data"]["holdout_units"] == 32


def test_mice_are_blocked_undeclared_and_accepted_alike_from_both_files(study):
    assert outcome(study("mice_protein/Data_Cortex_Nuclear.csv", target="class").run()) == "blocked"
    plan = {"candidates": {"lda": "lda", "knn": "knn"}}
    text, excel = (
        study(f"mice_protein/Data_Cortex_Nuclear.{kind}", plan=plan, name=kind, **MICE).run("confirm")
        for kind in ("csv", "xls")
    )
    assert outcome(text) == outcome(excel) == "accept"
    assert text["confirmation"]["gain"] == pytest.approx(excel["confirmation"]["gain"])
    assert candidate(text, "knn")["score"] == pytest.approx(0.46, abs=0.12)


def test_golub_is_accepted_through_prepare(study):
    files = [
        f"golub/{name}.csv" for name in ("data_set_ALL_AML_train", "data_set_ALL_AML_independent", "actual")
    ]
    audit = study(files, GOLUB, target="cancer", id="patient").run("confirm")
    assert (outcome(audit), audit["data"]["rows"], audit["data"]["features"]) == ("accept", 72, 7129)


def test_abide_fails_on_its_proxies_and_only_warns_of_its_sites(study):
    files = ["abide/Phenotypic_V1_0b_preprocessed1.csv", "abide/aseg_table.tsv"]
    data = {"target": "DX_GROUP", "id": "FILE_ID", "missing": [-9999]}
    audit = study(files, ABIDE, **data).run()
    assert failing(audit) == {("proxy_feature", "DSM_IV_TR"), ("telling_missingness", "ADOS_TOTAL")}
    assert findings(audit, "undeclared_site", "warn")
    audit = study(files, ABIDE, **data, exclude=["DSM_IV_TR", "ADOS_TOTAL"], site="SITE_ID").run()
    assert outcome(audit) != "blocked"
    assert candidate(audit, "linear")["score"] == pytest.approx(0.61, abs=0.05)


def test_eeg_is_blocked_undeclared_and_not_nominated_in_order(study):
    path = "eeg_eye_state/EEG Eye State.arff.txt"
    assert ("row_order", None) in failing(study(path, target="eyeDetection").run())
    assert outcome(study(path, target="eyeDetection", ordered=True).run()) == "abstain"


def test_air_quality_twins_agree_and_benzene_has_a_proxy(study):
    data, plan = (
        {"time": "Date", "missing": [-200], "exclude": ["Time"]},
        {"candidates": {"linear": "linear"}},
    )
    text, excel = (
        study(f"air_quality/AirQualityUCI.{kind}", plan=plan, name=kind, target="CO(GT)", **data).run()
        for kind in ("csv", "xlsx")
    )
    assert outcome(text) == outcome(excel) == "nominate"
    assert text["data"]["exploration_rows"] == excel["data"]["exploration_rows"]
    assert candidate(text, "linear")["score"] == pytest.approx(candidate(excel, "linear")["score"], abs=0.005)
    assert ("proxy_feature", "PT08.S2(NMHC)") in failing(
        study("air_quality/AirQualityUCI.csv", target="C6H6(GT)", **data).run()
    )


@pytest.mark.parametrize("name", ["otu-micro", "otu-mini-bin"])
def test_weak_microbiome_tables_abstain_with_the_seal_intact(study, name):
    folder = study(f"mikropml_otu/{name}.csv", target="dx")
    audit = folder.run()
    assert (outcome(audit), audit["confirmation"], folder.entries("opening")) == ("abstain", None, [])
    assert "unlikely to exceed" in audit["verdict"]["reasons"][-1] and audit["verdict"]["answers"]


def test_published_medians_and_unequal_run_counts(shared, tmp_path):
    runs = {
        "path": sorted(map(str, shared.glob("runs_topcuoglu/*.csv"))),
        "candidate": "model",
        "baseline": "L2_Logistic_Regression",
    }
    audit = Quick(
        tmp_path, plan={"runs": runs, "decision": {"metric": "test_aucs", "center": "median"}}
    ).run()
    medians = sorted(each["score"] for each in [audit["baseline"], *audit["candidates"]])
    assert medians == pytest.approx([0.601, 0.650, 0.668, 0.678, 0.679, 0.680, 0.695], abs=0.00051)
    [unequal] = findings(audit, "run_counts", "warn")
    assert unequal["subject"] == "XGBoost"
    assert "98 runs" in unequal["summary"]


def test_a_table_of_runs_with_summary_rows_has_exactly_its_runs(shared, tmp_path):
    columns = ["Lexical (nonent)", "Subseq (nonent)"]
    runs = {
        "path": str(next(shared.glob("runs_berts/*.csv"))),
        "columns": columns,
        "baseline": columns[1],
        "replicate": "Run",
        "direction": "higher",
    }
    assert len(Quick(tmp_path, plan={"runs": runs}).run()["candidates"][0]["replicates"]) == 100
