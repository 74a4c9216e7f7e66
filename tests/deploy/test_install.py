"""Each way to install, in a new environment, and each on another of the declared versions of Python."""

import shutil
import subprocess
import tomllib

import pytest
from deploy.sources import SMALL, files, generate, git, run
from studies import ROOT, Folder

CLEAN = {"PYTHONPATH": "", "MAKEFLAGS": ""}
PYTHONS = {"wheel": "3.11", "template": "3.12", "make": "3.13", "git": "3.14"}


def python(route):
    name = f"python{PYTHONS[route]}"
    if shutil.which(name) is None or subprocess.run([name, "-V"], capture_output=True).returncode:
        pytest.skip(f"{name} is not installed")
    return name


def installed(folder, route, *requirements):
    """The programs' folder of a new environment."""
    run(folder, python(route), "-m", "venv", ".venv")
    programs = folder / ".venv" / "bin"
    run(folder, programs / "python", "-m", "pip", "install", "-q", "--no-compile", *requirements, env=CLEAN)
    return programs


def confirms(programs, path):
    Folder(path, plan=SMALL)
    assert "The plan is ready" in run(path, programs / "unfooled", "check", env=CLEAN)
    assert "Verdict: accept" in run(path, programs / "snakemake", "-c2", "confirm", env=CLEAN)
    shutil.rmtree(programs.parent)


def test_every_declared_python_has_a_route():
    classifiers = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["classifiers"]
    assert [line.split()[-1] for line in classifiers if "Python ::" in line] == sorted(PYTHONS.values())


@pytest.mark.parametrize("name", ["requirements.txt", "requirements-dev.txt"])
def test_a_lock_has_only_exact_versions(name):
    lines = [line for line in (ROOT / name).read_text().splitlines() if not line.startswith("#")]
    assert lines and all("==" in line.partition(";")[0] and "://" not in line for line in lines)


@pytest.mark.slow
def test_from_a_wheel(tmp_path, table, repository):
    expected = files(generate(tmp_path, repository, data_path=table, target="y").path)
    run(tmp_path, python("wheel"), "-m", "pip", "wheel", "--quiet", "--no-deps", repository)
    shutil.rmtree(repository)
    programs = installed(tmp_path, "wheel", *tmp_path.glob("*.whl"), "-c", ROOT / "requirements.txt")
    run(tmp_path, programs / "unfooled", "new", "étude 1", "--data", table, "--target", "y", env=CLEAN)
    assert files(tmp_path / "étude 1") == expected  # the wheel's name holds its digest
    confirms(programs, tmp_path / "étude 1")


@pytest.mark.slow
def test_from_git(tmp_path, table, repository):
    programs = installed(tmp_path, "git", f"git+{repository.as_uri()}@v1", "-c", ROOT / "requirements.txt")
    shutil.rmtree(repository)
    run(tmp_path, programs / "unfooled", "new", "étude 1", "--data", table, "--target", "y", env=CLEAN)
    confirms(programs, tmp_path / "étude 1")


@pytest.mark.slow
def test_a_study_from_a_git_url_sets_itself_up_after_the_template_is_gone(tmp_path, table, repository):
    study = generate(tmp_path, f"git+{repository.as_uri()}", "étude 1", data_path=table, target="y")
    shutil.rmtree(repository)
    shutil.rmtree(tmp_path / ".cookiecutter")
    study.path = study.path.rename(tmp_path / "archived é")
    programs = installed(study.path, "template", "-r", "requirements.txt")
    Folder(study.path, plan=SMALL)
    assert "Verdict: nominate" in run(study.path, programs / "snakemake", "-c2", env=CLEAN)
    assert "pip install -r requirements.txt envs/unfooled-*.whl" in (study.path / "README.md").read_text()
    run(study.path, programs / "pip", "install", *study.path.glob("envs/unfooled-*.whl"), env=CLEAN)
    assert "differs" not in run(study.path, programs / "unfooled", "verify", env=CLEAN)
    run(study.path, programs / "pip", "uninstall", "--yes", "unfooled", env=CLEAN)
    run(study.path, programs / "pip", "install", "-r", "requirements.txt", "-e", ".", env=CLEAN)
    confirms(programs, study.path)


@pytest.mark.slow
def test_make_demo_ends_with_a_confirmation_and_leaves_the_clone_clean(tmp_path, repository):
    clone = tmp_path / "clône 1"
    git(tmp_path, "clone", repository, clone)
    ending = run(clone, "make", "demo", f"PYTHON={python('make')}", env=CLEAN).splitlines()[-12:]
    assert any(line.startswith("Verdict:") and line.endswith("(confirmation)") for line in ending)
    assert f"Report: {clone}/demo/results/audit.html" in ending
    assert git(clone, "status", "--short") == ""
    shutil.rmtree(clone / ".venv")
