import shutil

import pytest
import yaml
from deploy.sources import SMALL, generate, module_study
from studies import ROOT, signal_table

pytestmark = [
    pytest.mark.skipif(shutil.which("conda") is None, reason="conda is not installed"),
    pytest.mark.slow,
]
ENVIRONMENT = (ROOT / "envs" / "unfooled.yaml").read_text()
PINS = dict(line.split("=") for line in yaml.safe_load(ENVIRONMENT)["dependencies"])
OLDER = "1.7.2"


@pytest.fixture(scope="module")
def conda(tmp_path_factory):
    """Snakemake's options. The environments are built once."""
    prefix = tmp_path_factory.mktemp("conda")
    yield ["--sdm", "conda", "--conda-prefix", prefix]
    shutil.rmtree(prefix)


def used(audit, package):
    return {each["versions"].get(package) for each in audit["provenance"]["environments"]} - {None}


def drift(audit):
    return next(check for check in audit["checks"] if check["id"] == "version_drift")


def test_the_example_runs_in_environments_that_were_built_ahead(tmp_path, conda):
    study = generate(tmp_path, project_slug="étude 1")
    study.snakemake("--conda-create-envs-only", *conda)
    assert "Creating conda environment" not in study.snakemake("confirm", *conda)
    audit = study.audit()
    assert audit["verdict"]["stage"] == "confirmation" and drift(audit)["status"] == "pass"
    for package in ("numpy", "pandas", "scikit-learn"):
        assert used(audit, package) == {PINS[package]}
    assert "Nothing to be done" in study.snakemake(*conda)


def test_two_candidates_run_under_different_versions_and_the_report_shows_both(small, conda):
    current = PINS["scikit-learn"]
    (small.path / "envs" / "older.yaml").write_text(ENVIRONMENT.replace(f"learn={current}", f"learn={OLDER}"))
    candidates = {"new": {"model": "lda"}, "old": {"model": "ridge", "env": "envs/older.yaml"}}
    small.write_plan(SMALL | {"candidates": candidates, "decision": {"select": "old"}})
    small.snakemake("confirm", *conda)
    audit, page = small.audit(), (small.path / "results" / "audit.html").read_text()
    assert (audit["verdict"]["outcome"], audit["verdict"]["candidate"]) == ("accept", "old")
    assert used(audit, "scikit-learn") == {current, OLDER}
    assert drift(audit)["status"] == "warn"
    assert current in page and OLDER in page


def write_arff(frame, path):
    attributes = "".join(f"@attribute {name} numeric\n" for name in frame)
    path.write_text(f"@relation table\n{attributes}@data\n{frame.to_csv(index=False, header=False)}")


WRITERS = {
    "table.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "table.txt": lambda frame, path: frame.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "table.xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "table.parquet": lambda frame, path: frame.to_parquet(path),
    "table.arff": write_arff,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_is_read(small, conda, name):
    WRITERS[name](signal_table(), small.path / "resources" / name)
    small.write_plan(SMALL | {"data": {"path": f"resources/{name}", "target": "y"}})
    small.snakemake("--until", "record_seal", *conda)
    assert len(small.entries("seal")) == 1


def test_a_module_from_a_git_tag_brings_its_environment(tmp_path, table, repository, conda):
    study = module_study(
        tmp_path / "study", table, f'gitfile("{repository}", path="workflow/Snakefile", tag="v1")'
    )
    study.snakemake(*conda)
    assert study.outcome == "nominate"
    assert used(study.audit(), "pandas") == {PINS["pandas"]}


def test_drift_since_the_seal_is_flagged(small, conda):
    small.snakemake(*conda)
    assert drift(small.audit())["status"] == "pass"
    path = small.path / "envs" / "unfooled.yaml"
    path.write_text(ENVIRONMENT.replace(f"numpy={PINS['numpy']}", f"numpy<{PINS['numpy']}"))
    small.snakemake(*conda)
    assert drift(small.audit())["status"] == "warn" and "seal" in drift(small.audit())["summary"]
