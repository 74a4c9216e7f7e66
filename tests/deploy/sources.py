"""The ways to get a study, and what several tests ask of one."""

import os
import subprocess
from pathlib import Path

from studies import BIN, ROOT, Folder, small_plan

SMALL = small_plan(data={"path": "resources/table.csv"}, replicates={"seeds": [1, 2]})


def run(folder, *line, ok=True, env=None):
    done = subprocess.run(
        line,
        cwd=folder,
        env=os.environ | (env or {}),
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert (done.returncode == 0) == ok, done.stdout
    return done.stdout


def git(folder, *arguments):
    return run(folder, "git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments)


def append(path, text):
    path.write_text(path.read_text() + text)


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Next")


def private(folder):
    """Keeps cookiecutter's clones and replay files out of the home folder."""
    path = Path(folder, ".cookiecutter", "config.yaml")
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"cookiecutters_dir: '{path.parent}'\nreplay_dir: '{path.parent}'\n", encoding="utf-8")
    return {"COOKIECUTTER_CONFIG": str(path)}


def cookiecutter(folder, template=ROOT, ok=True, options=(), **answers):
    given = (f"{key}={value}" for key, value in answers.items())
    line = [BIN / "cookiecutter", template, "--no-input", *options, *given]
    return run(folder, *line, ok=ok, env=private(folder))


def generate(folder, template=ROOT, project_slug="study", **answers):
    cookiecutter(folder, template, project_slug=project_slug, **answers)
    return Folder(folder / project_slug)


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def numbers(audit):
    """Every result, without the timings and paths that differ from run to run."""
    candidates = [
        {key: each[key] for key in ("name", "outcome", "score", "gain", "replicates", "shuffles")}
        for each in audit["candidates"]
    ]
    return (
        candidates,
        audit["selection"],
        audit["power"],
        audit["confirmation"] and audit["confirmation"]["gain"],
    )


def documented(page, start):
    """The block of code in a page of the docs that begins with these words."""
    blocks = (ROOT / "docs" / page).read_text().split("```")[1::2]
    return next(code for block in blocks if (code := block.partition("\n")[2]).startswith(start))


def module_study(path, table, snakefile, **sections):
    """A study with no copy of the workflow, whose Snakefile is the one in the docs."""
    study = Folder(path, plan=SMALL | sections | {"data": {"path": str(table), "target": "y"}})
    text = documented("lab.md", "module audit").replace('"/lab/unfooled/workflow/Snakefile"', snakefile)
    (path / "workflow").mkdir()
    (path / "workflow" / "Snakefile").write_text(text)
    return study
