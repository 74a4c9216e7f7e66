# Puts the copy of unfooled that came with this workflow first on the path, whatever is installed.

import hashlib
import importlib
import io
import os
import sys
import uuid
import zipfile
from pathlib import Path

import git
from snakemake.exceptions import WorkflowError
from snakemake.sourcecache import HostingProviderFile, LocalGitFile

UNPACKED = Path(".snakemake", "unfooled")


def keep_file(path, content):
    """Write by renaming, since other jobs may be reading. A file that is right is left alone."""
    if path.exists() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = UNPACKED / uuid.uuid4().hex
    scratch.write_bytes(content)
    scratch.replace(path)


def unpacked(archive):
    """A zip's files, in a folder named after them. Python caches no bytecode for a zip itself."""
    with zipfile.ZipFile(archive) as files:
        contents = {file.filename: files.read(file) for file in files.infolist() if not file.is_dir()}
    folder = UNPACKED / hashlib.sha256(repr(contents).encode()).hexdigest()[:16]
    for name, content in contents.items():
        keep_file(folder / name, content)
    return folder


def from_git(repository, source):
    archive = io.BytesIO()
    repository.archive(archive, f"{source.ref}:{source.path}", format="zip")
    return unpacked(archive)


def library_folder(rules_folder):
    """The folder that holds the package: from a git tag, a study's wheel or a checkout."""
    source = rules_folder.join("../../src")
    if isinstance(source, HostingProviderFile):
        return from_git(source.hosted_repo.repo, source)
    if isinstance(source, LocalGitFile):
        return from_git(git.Repo(source.repo_path), source)
    root = Path(str(rules_folder)).resolve().parents[1]
    wheels = sorted(root.glob("envs/unfooled-*.whl"))
    if len(wheels) == 1:
        return unpacked(wheels[0])
    if not wheels and (root / "src" / "unfooled" / "__init__.py").exists():
        return root / "src"
    raise WorkflowError(
        f"{root / 'envs'} must hold one unfooled-*.whl, and holds {len(wheels)}. "
        "Keep the one that pyproject.toml names, or restore it from git."
    )


def import_from(folder):
    """A Snakefile that uses this one as a module may have imported another copy already."""
    loaded = sys.modules.get("unfooled")
    if loaded and Path(loaded.__file__).parents[1] != folder:
        for name in [name for name in sys.modules if name.partition(".")[0] == "unfooled"]:
            del sys.modules[name]
    sys.path.insert(0, str(folder))
    importlib.import_module("unfooled.study.workflow")


def load_library():
    try:
        folder = library_folder(workflow.current_basedir)
        keep_file(UNPACKED / "last-used", bytes(folder))  # for the `unfooled` command
        import_from(folder.absolute())
    except zipfile.BadZipFile:
        raise WorkflowError("envs/unfooled-*.whl is damaged. Restore it from git.") from None
    except OSError as error:
        remedy = "Free some space, or copy the study to a folder that you can write to."
        print(f"\n{error.filename or 'A file'}: {error.strerror}. {remedy}\n", file=sys.stderr, flush=True)
        os._exit(1)  # Snakemake would bury the message under a traceback of the Snakefile.


load_library()
