"""In a study, commands run the copy of unfooled that its workflow runs."""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import click

from unfooled.errors import UserError

_INSTALLED = Path(__file__).parents[1]
_LAST_USED = Path(".snakemake", "unfooled", "last-used")
"""workflow/rules/library.smk writes the library's folder here."""
_RUN = (
    "import sys; sys.path.insert(0, sys.argv.pop(1)); import unfooled.cli as c; c.main(prog_name='unfooled')"
)


def _contents(package: Path) -> dict[Path, bytes]:
    names = (path.relative_to(package) for path in package.rglob("*") if path.is_file())
    own = (name for name in names if not {"__pycache__", "template"} & set(name.parts))
    return {name: (package / name).read_bytes() for name in own}


def _library_folder(scratch: Path) -> Path | None:
    """The study's wheel, unpacked in `scratch`; else what a module last ran; else the study's src/."""
    wheels = list(Path("envs").glob("unfooled-*.whl"))
    if len(wheels) > 1:
        raise UserError("envs/ holds several unfooled-*.whl. Keep the one that pyproject.toml names.")
    if wheels:
        try:
            with zipfile.ZipFile(wheels[0]) as wheel:
                wheel.extractall(scratch)
        except zipfile.BadZipFile:
            raise UserError(f"{wheels[0]} is damaged. Restore it from git.") from None
        return scratch
    folders = [Path("src")]
    if _LAST_USED.exists():
        folders.insert(0, Path(os.fsdecode(_LAST_USED.read_bytes())))
    return next((folder for folder in folders if (folder / "unfooled" / "__init__.py").exists()), None)


def delegate(arguments: list[str]) -> None:
    """If the study's copy differs from this one, run the command with it and exit. Writes nothing there."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = _library_folder(Path(scratch))
        if folder is None or _contents(folder / "unfooled") == _contents(_INSTALLED):
            return
        click.echo("Using this study's copy of unfooled, which differs from the installed one.", err=True)
        sys.exit(subprocess.call([sys.executable, "-P", "-c", _RUN, folder.absolute(), *arguments]))
