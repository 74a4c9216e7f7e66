"""Complete a new study with the files that it shares with the template's root, the library and the table."""

import base64
import hashlib
import json
import shutil
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT, TABLE, COPY, IS_EXAMPLE = json.loads(r"""{{ cookiecutter | hook_arguments | tojson }}""")

SHARED = ["workflow", "envs", "profiles", "config/*.md", "requirements.txt", ".gitattributes"]
EXAMPLE = ["config/config.yaml", "scripts", "resources"]
SKIPPED = {"__pycache__", "template"}
WHEEL = "Wheel-Version: 1.0\nGenerator: unfooled\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir()):
        if child.name not in SKIPPED and not child.name.startswith("."):
            yield from files_in(child)


def copy(source: Path, target: Path) -> None:
    """Contents only: an installed template may be read-only, and a study must not be."""
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(content)}\n"


def wheel_contents(root: Path) -> tuple[str, dict[str, bytes]]:
    """A wheel's version and files. The version ends in a digest, so that pip can tell two commits apart."""
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    # Once installed, the template lies inside the package.
    package = root / "src" / "unfooled" if (root / "src").is_dir() else root.parent
    contents = {path.relative_to(package.parent).as_posix(): path.read_bytes() for path in files_in(package)}
    digest = hashlib.sha256(repr([contents, project["dependencies"]]).encode()).hexdigest()
    version = f"{project['version']}+h{digest[:10]}"
    metadata = [
        "Metadata-Version: 2.4",
        "Name: unfooled",
        f"Version: {version}",
        f"License-Expression: {project['license']}",
        "License-File: LICENSE",
        f"Requires-Python: {project['requires-python']}",
        *(f"Requires-Dist: {dependency}" for dependency in project["dependencies"]),
    ]
    info = f"unfooled-{version}.dist-info"
    contents[f"{info}/METADATA"] = "".join(f"{line}\n" for line in metadata).encode()
    contents[f"{info}/WHEEL"] = WHEEL.encode()
    contents[f"{info}/licenses/LICENSE"] = (root / "LICENSE").read_bytes()
    script = project["scripts"]["unfooled"]
    contents[f"{info}/entry_points.txt"] = f"[console_scripts]\nunfooled = {script}\n".encode()
    record = "".join(record_line(name, content) for name, content in contents.items())
    contents[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    return version, contents


def write_wheel(root: Path) -> Path:
    """cruft builds the old wheel again to patch it, so its bytes may depend on no clock and no zlib."""
    version, contents = wheel_contents(root)
    path = Path("envs", f"unfooled-{version}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_STORED) as wheel:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, content)
    return path


root = Path(ROOT)
for pattern in SHARED + (EXAMPLE if IS_EXAMPLE else []):
    for match in root.glob(pattern):
        for path in files_in(match):
            copy(path, path.relative_to(root))
settings = Path("pyproject.toml")
settings.write_text(settings.read_text().replace("WHEEL", write_wheel(root).as_posix()))
if Path(TABLE).is_file():
    copy(Path(TABLE), Path(COPY))
