"""One copy of the library runs a study: the one that came with its workflow."""

import shutil

import pytest
from deploy.sources import SMALL, append, commit, files, generate, git, module_study, run
from studies import BIN, Folder

pytestmark = pytest.mark.slow

SEAL = ("--until", "record_seal")


def wheel(study):
    (path,) = study.path.glob("envs/*.whl")
    return path


@pytest.fixture
def another_installed(tmp_path):
    """An environment in which the installed unfooled cannot be used."""
    package = tmp_path / "site" / "unfooled"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    return {"PYTHONPATH": str(package.parent)}


@pytest.fixture
def marked(repository):
    """A template whose tag `v2` says so in every command."""
    append(repository / "src" / "unfooled" / "errors.py", "print('This is v2.')\n")
    commit(repository)
    git(repository, "tag", "v2")
    git(repository, "checkout", "v1")
    return repository


def test_a_study_is_small_and_its_wheel_is_the_same_from_any_copy_of_the_template(tmp_path, repository):
    (repository / "src" / "unfooled" / ".DS_Store").touch()
    (repository / "src" / "unfooled" / "errors.py").chmod(0o700)
    first, second = generate(tmp_path), generate(tmp_path, repository, "second")
    assert len(files(first.path)) <= 40
    assert wheel(first).read_bytes() == wheel(second).read_bytes()


def test_an_archived_study_runs_from_its_wheel_and_mends_what_it_unpacked(small, tmp_path, another_installed):
    small.path = small.path.rename(tmp_path / "l'étude $1")
    small.snakemake(*SEAL, env=another_installed)
    assert len(small.entries("seal")) == 1
    (package,) = small.path.glob(".snakemake/unfooled/*/unfooled")
    (package / "errors.py").unlink()
    (package / "files.py").write_text("cut sh")
    small.snakemake(*SEAL, env=another_installed)
    assert "rule split" not in small.last_log


def test_commands_run_the_studys_wheel_and_write_nothing(tmp_path, table, marked):
    git(marked, "checkout", "v2")
    study = generate(tmp_path, marked, data_path=table, target="y")
    before = files(study.path)
    said = study.unfooled("check")
    assert "This is v2." in said and "The plan is ready" in said
    assert "This is v2." in study.unfooled("verify", ok=False)
    assert "This is v2." in study.unfooled("record", "--help")
    assert "This is v2." not in study.unfooled("power", "--help")
    assert files(study.path) == before


def test_a_study_of_the_first_release_has_its_commands_run_from_its_src(tmp_path, marked):
    git(marked, "checkout", "v2")
    shutil.copytree(marked / "src", tmp_path / "study" / "src")
    assert "This is v2." in Folder(tmp_path / "study").unfooled("verify", ok=False)


def test_a_module_runs_its_tags_library_and_so_do_later_commands(tmp_path, table, marked):
    source = f'gitfile("{marked}", path="workflow/Snakefile", tag="v2")'
    study = module_study(tmp_path / "study", table, source)
    snakefile = study.path / "workflow" / "Snakefile"
    snakefile.write_text(f"import unfooled.errors\n{snakefile.read_text()}")
    assert "This is v2." in study.snakemake(*SEAL)
    assert "This is v2." in study.unfooled("verify")


def test_a_second_or_damaged_or_lost_wheel_is_refused_until_it_is_put_right(small):
    own, content = wheel(small), wheel(small).read_bytes()
    other = shutil.copy(own, own.with_name("unfooled-0.0.1-py3-none-any.whl"))
    for said in (small.snakemake("-n", ok=False), small.unfooled("check", ok=False)):
        assert "Keep the one that pyproject.toml names" in said
    assert own.name in (small.path / "pyproject.toml").read_text()
    other.unlink()
    own.write_bytes(content[:1000])
    for said in (small.snakemake("-n", ok=False), small.unfooled("check", ok=False)):
        assert "is damaged. Restore it from git" in said and "Traceback" not in said
    own.unlink()
    assert "restore it from git" in small.snakemake("-n", ok=False)
    own.write_bytes(content)
    small.snakemake("-n")


def test_a_missing_dependency_is_named(small, tmp_path_factory):
    without = tmp_path_factory.mktemp("without")
    (without / "sitecustomize.py").write_text("import sys; sys.modules['pyarrow'] = None")
    said = small.snakemake(ok=False, env={"PYTHONPATH": str(without)})
    assert "`pyarrow` is not installed" in said and "pip install -r requirements.txt" in said


def test_the_workflow_catalogs_recipe_needs_no_installed_unfooled(
    tmp_path, table, repository, another_installed
):
    """Git is told that the address stands for a local repository, and may use no other protocol."""
    address = "https://github.com/lab/unfooled"
    env = another_installed | {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{repository}.insteadOf",
        "GIT_CONFIG_VALUE_0": address,
        "GIT_ALLOW_PROTOCOL": "file",
        "GITHUB_TOKEN": "",
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
    }
    run(tmp_path, BIN / "snakedeploy", "deploy-workflow", address, "study", "--tag", "v1", env=env)
    study = Folder(tmp_path / "study", plan=SMALL | {"data": {"path": str(table), "target": "Y"}})
    assert "Did you mean `y`?" in study.snakemake(ok=False, env=env)
    study.write_plan(SMALL | {"data": {"path": str(table), "target": "y"}})
    assert "Verdict: accept" in study.snakemake("confirm", env=env)
    assert "agrees with the ledger" in study.unfooled("verify")
