"""`cruft update`, from the first release and from this checkout."""

import shutil
import subprocess

import pytest
from deploy.sources import SMALL, append, commit, generate, git, numbers, private, run
from studies import BIN, ROOT, Folder

pytestmark = pytest.mark.slow
FIRST_RELEASE = "0dbe31f"
NEW_FILTER = """

class StudyExtension(StudyExtension):
    def __init__(self, environment):
        super().__init__(environment)
        environment.filters["shouted"] = str.upper
"""


def created(folder, table, template, *options):
    """A study in a git repository of its own, whose original table is gone."""
    shutil.copy(table, folder / "table.csv")
    answers = '{"project_slug": "study", "data_path": "table.csv", "target": "y"}'
    line = [BIN / "cruft", "create", template, "-y", "--extra-context", answers, *options]
    run(folder, *line, env=private(folder))
    (folder / "table.csv").unlink()
    git(folder / "study", "init")
    return Folder(folder / "study", plan=SMALL)


def update(study):
    commit(study.path)
    said = run(study.path, BIN / "cruft", "update", "-y", env=private(study.path.parent))
    assert "error" not in said and not list(study.path.rglob("*.rej")), said


def assert_has_the_library_of(repository, study):
    fresh = generate(study.path.parent, repository, "fresh")
    ours, theirs = (
        {path.name: path.read_bytes() for path in each.path.glob("envs/*")} for each in (study, fresh)
    )
    assert ours == theirs


def add_a_filter(repository):
    append(repository / "template_extension.py", NEW_FILTER)
    append(repository / "{{cookiecutter.project_slug}}" / ".gitignore", "# {{ 'newer' | shouted }}\n")


def test_an_update_from_the_first_release_keeps_the_ledger_and_the_confirmation(tmp_path, table, repository):
    if subprocess.run(["git", "cat-file", "-e", FIRST_RELEASE], cwd=ROOT, capture_output=True).returncode:
        pytest.skip("this copy has no history")
    git(repository, "fetch", ROOT, "HEAD")
    git(repository, "reset", "--soft", FIRST_RELEASE)
    add_a_filter(repository)
    commit(repository)
    study = created(tmp_path, table, repository, "--checkout", FIRST_RELEASE)
    study.snakemake("confirm")
    gain, ledger = study.audit()["confirmation"]["gain"], study.ledger

    update(study)

    assert_has_the_library_of(repository, study)
    assert [path for path in study.path.glob("src/**/*.*") if path.suffix != ".pyc"] == []
    assert "# NEWER" in (study.path / ".gitignore").read_text()
    assert "Verdict: accept" in study.snakemake()
    assert study.audit()["confirmation"]["gain"] == gain
    assert study.ledger.startswith(ledger) and len(study.entries("opening")) == 1
    assert "agrees with the ledger" in study.unfooled("verify")


def test_an_update_changes_the_workflow_and_keeps_the_study(tmp_path, table, repository):
    study = created(tmp_path, table, repository)
    study.snakemake("confirm")
    confirmed, ledger = numbers(study.audit()), study.ledger
    append(repository / "src" / "unfooled" / "errors.py", "print('This is newer.')\n")
    for name in [
        "workflow/Snakefile",
        "{{cookiecutter.project_slug}}/config/config.yaml",
        "config/config.yaml",
    ]:
        append(repository / name, "# Newer.\n")
    add_a_filter(repository)
    commit(repository)

    update(study)

    assert_has_the_library_of(repository, study)
    changed = git(study.path, "diff", "HEAD", "--name-only", "--", ":!envs").split()
    assert changed == [".cruft.json", ".gitignore", "pyproject.toml", "workflow/Snakefile"]
    assert "This is newer." in study.unfooled("verify")
    said = study.snakemake()
    assert "This is newer." in said and "Verdict: accept" in said
    assert numbers(study.audit()) == confirmed
    assert study.ledger == ledger
