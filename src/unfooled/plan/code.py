"""Digests of users' code: the named file and the local modules that it imports, less comments."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from unfooled.errors import UserError
from unfooled.plan.candidates import CandidatePlan

_SCRIPT_SUFFIXES = {".py", ".r", ".jl", ".m", ".sh", ".js", ".pl", ".do", ".stan"}
_CODE_SUFFIXES = {*_SCRIPT_SUFFIXES, ".pyc", ".pyx", ".so", ".c", ".cpp", ".h", ".jar", ".nbi", ".nbc"}
_WORD = re.compile(r"""(?:"([^"]+)"|'([^']+)'|([^\s=]+))""")


def split_reference(reference: str) -> tuple[str, str]:
    """`scripts/x.py:f` or `package.module:f` as (place, name)."""
    place, _, name = reference.rpartition(":")
    if not place or not name.replace(".", "_").isidentifier():
        raise UserError(f"`{reference}` should name a function, as in `scripts/models.py:build`.")
    return place, name


def _module_files(module: str, roots: Sequence[Path]) -> Iterator[Path]:
    """The files that importing `module` from these folders would run."""
    folders = [str(root.absolute()) for root in roots]
    for part in module.split("."):
        spec = PathFinder.find_spec(part, folders) if part else None
        if spec and spec.origin and spec.origin.endswith(".py"):
            yield Path(spec.origin)
        folders = [str(Path(folder, part)) for folder in folders]


def _outline(node: object) -> str:
    """A syntax tree without docstrings. Unlike `ast.dump` and `ast.unparse`, it is alike on every Python."""
    if isinstance(node, list):
        return f"[{','.join(filter(None, map(_outline, node)))}]"
    if not isinstance(node, ast.AST):
        return ascii(node)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return ""
    if isinstance(node, ast.JoinedStr):
        return f"f{_outline([part for part in node.values if getattr(part, 'value', None) != ''])}"
    fields = ((name, value) for name, value in ast.iter_fields(node) if value not in (None, []))
    return f"{type(node).__name__}({','.join(f'{name}={_outline(value)}' for name, value in fields)})"


def _imports(tree: ast.Module, path: Path, roots: Sequence[Path], only: str | None) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            level, parent = getattr(node, "level", 0), getattr(node, "module", None)
            for alias in node.names:
                module = f"{parent}.{alias.name}" if parent else alias.name
                if level:
                    yield from _module_files(module, path.parents[level - 1 : level])
                elif only in (None, module.partition(".")[0]):
                    yield from _module_files(module, roots)


def _closure(files: list[Path], roots: Sequence[Path], only: str | None = None) -> dict[Path, str]:
    found: dict[Path, str] = {}
    while files:
        path = files.pop().absolute()
        if path in found:
            continue
        content = path.read_bytes().replace(b"\r\n", b"\n")
        if path.suffix == ".py":
            try:
                tree = ast.parse(content)
            except (SyntaxError, ValueError):
                pass  # Running it will report the error, as that candidate's failure.
            else:
                files += _imports(tree, path, roots, only)
                content = _outline(tree).encode()
        found[path] = hashlib.sha256(content).hexdigest()
    return found


def files_in(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        inside = (file for file in path.rglob("*") if file.is_file() and "__pycache__" not in file.parts)
        yield from inside if path.is_dir() else [path]


def local_code(paths: Sequence[str], module: str | None = None) -> dict[Path, str]:
    """Digests of these files or folders, of `module` if the study holds it, and of their local imports."""
    files = [] if module is None else list(_module_files(module, [Path()]))
    files += files_in(map(Path, paths))
    return _closure(files, [*dict.fromkeys(file.parent for file in files), Path()])


def imported_by(cells: Iterable[str], path: Path) -> list[Path]:
    """The local modules that the cells of a notebook at this path import."""
    found: list[Path] = []
    for cell in cells:
        with suppress(SyntaxError, ValueError):
            found += _imports(ast.parse(cell), path, [path.parent, Path()], None)
    return found


def package_code(module: str) -> list[str]:
    """Digests of an installed module and of what it imports from its own package; nothing is imported."""
    package = module.partition(".")[0]
    spec = find_spec(package) if package.isidentifier() and package != "__main__" else None
    homes = [] if spec is None else [*(spec.submodule_search_locations or [spec.origin or ""])]
    roots = [Path(home).parent for home in homes] or [Path(entry) for entry in sys.path]
    return sorted(_closure(list(_module_files(module, roots)), roots, package).values())


def is_code(path: Path) -> bool:
    return path.suffix.lower() in _CODE_SUFFIXES


def command_words(command: str) -> list[str]:
    return ["".join(match) for match in _WORD.findall(command)]


def command_scripts(command: str | None) -> list[str]:
    """The study's scripts that a command names, so that an edit is noticed even without `code`."""
    words = command_words(command or "")
    return [word for word in words if Path(word).suffix.lower() in _SCRIPT_SUFFIXES and os.path.isfile(word)]


def referenced(reference: str | None) -> tuple[list[str], str | None]:
    """The file or else the module that a reference in the plan names; neither for a built-in name."""
    if reference and ":" in reference:
        place = split_reference(reference)[0]
        return ([os.path.expanduser(place)], None) if place.endswith(".py") else ([], place)
    return [], (reference or "").rpartition(".")[0] or None


def own_code(entry: CandidatePlan) -> dict[Path, str]:
    """Digests of a candidate's files: its script, the local modules that this imports, and its `code`."""
    files, module = (command_scripts(entry.command), None) if entry.command else referenced(entry.source)
    listed = map(os.path.expanduser, [*files, *entry.code])
    return local_code([name for name in listed if os.path.exists(name)], module)
