import filecmp

import pytest
from deploy.sources import cookiecutter, files, generate, git
from studies import ROOT, Folder, signal_table

from unfooled.plan.loading import load_plan

OF_EVERY_STUDY = {
    ".gitattributes", ".github/workflows/gate.yml", ".gitignore", "README.md", "config/README.md",
    "config/config.yaml", "envs/unfooled.yaml", "profiles/slurm/config.yaml", "pyproject.toml",
    "requirements.txt", "workflow/Snakefile",
}  # fmt: skip


def data_of(study):
    return load_plan(study.path / "config" / "config.yaml").plan.table


def test_the_defaults_give_the_example(tmp_path):
    cookiecutter(tmp_path)
    study = tmp_path / "breast-cancer-example"
    assert files(study) >= OF_EVERY_STUDY
    for name in (
        "config/config.yaml",
        "scripts/old_script.py",
        "resources/breast_cancer.csv",
        "workflow/Snakefile",
    ):
        assert filecmp.cmp(study / name, ROOT / name, shallow=False)


@pytest.mark.parametrize("absolute", [True, False])
def test_a_users_study_holds_their_table_and_nothing_of_the_example(tmp_path, table, absolute):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw" / "mine.csv").write_bytes(table.read_bytes())
    path = tmp_path / "raw" / "mine.csv" if absolute else "raw/mine.csv"
    study = generate(tmp_path, project_name="Mine", data_path=path, target="y")
    assert {name for name in files(study.path) if name.startswith(("resources", "scripts"))} == {
        "resources/mine.csv"
    }
    assert (study.path / "resources" / "mine.csv").read_bytes() == table.read_bytes()
    assert data_of(study).model_dump(exclude_defaults=True) == {"path": ["resources/mine.csv"], "target": "y"}
    assert "The plan is ready" in study.unfooled("check")


def test_a_table_that_is_only_named_like_the_example_is_the_users(tmp_path, table):
    (tmp_path / "resources").mkdir()
    (tmp_path / "resources" / "breast_cancer.csv").write_bytes(table.read_bytes())
    study = generate(tmp_path)
    assert (study.path / "resources" / "breast_cancer.csv").read_bytes() == table.read_bytes()
    assert not (study.path / "scripts").exists()


@pytest.mark.parametrize(
    "text", ["yes", "007", "Größe (cm): #1", 'a\'b"""c\\', "{{ x }} {% y {#", "$HOME `z`\xa0😀"]
)
def test_odd_characters_stay_text(tmp_path, text):
    signal_table(10).to_csv(tmp_path / f"{text}.csv")
    study = generate(tmp_path, project_slug=text, project_name=text, data_path=f"{text}.csv", target=text)
    data = data_of(study)
    assert (data.path, data.target) == ([f"resources/{text}.csv"], text)
    assert (study.path / data.path[0]).is_file()
    assert (study.path / "README.md").read_text(encoding="utf-8").startswith(f"# {text}\n")


def test_a_missing_table_is_refused_before_anything_is_made(tmp_path):
    said = cookiecutter(tmp_path, ok=False, project_slug="study", data_path="nowhere.csv", target="y")
    assert said == "`data_path` is `nowhere.csv`, which is no file. Give the path of your table.\n"
    assert not (tmp_path / "study").exists()


def test_without_hooks_the_study_says_that_it_is_incomplete(tmp_path):
    cookiecutter(tmp_path, options=["--accept-hooks", "no"], project_slug="study")
    assert "This study is incomplete" in Folder(tmp_path / "study").snakemake(ok=False)


def test_git_keeps_and_merges_the_ledger_but_ignores_results(small):
    git(small.path, "init")
    names = ["ledger.jsonl", "config/config.yaml", "results/audit.json", "logs/split.log", ".snakemake/log"]
    assert git(small.path, "check-ignore", *names).split() == names[2:]
    assert git(small.path, "check-attr", "merge", "ledger.jsonl") == "ledger.jsonl: merge: union\n"


def tracked_data(study):
    git(study, "init")
    git(study, "add", ".")
    return git(study, "ls-files", "resources").split()


@pytest.mark.parametrize("name", ["mine.dat", "README.md", "breast_cancer.csv"])
def test_git_takes_a_users_data_only_when_told_to(tmp_path, table, name):
    (tmp_path / name).write_bytes(table.read_bytes())
    study = generate(tmp_path, data_path=name, target="y").path
    (study / "resources" / "later").mkdir()
    for later in ("second site.xlsx", "later/third.parquet"):
        (study / "resources" / later).write_text("private")
    assert tracked_data(study) == []
    git(study, "add", "--force", f"resources/{name}")
    assert tracked_data(study) == [f"resources/{name}"]


def test_git_takes_the_public_example_and_no_table_beside_it(tmp_path):
    study = generate(tmp_path).path
    (study / "resources" / "mine.csv").write_text("private")
    assert tracked_data(study) == ["resources/README.md", "resources/breast_cancer.csv"]


def test_the_gate_of_a_clone_names_the_table_that_it_lacks(small, tmp_path):
    tracked_data(small.path)
    git(small.path, "commit", "-m", "First")
    git(tmp_path, "clone", small.path, "clone")
    said = Folder(tmp_path / "clone").snakemake("gate", ok=False)
    assert "`resources/table.csv`, which does not exist" in said and "Traceback" not in said
