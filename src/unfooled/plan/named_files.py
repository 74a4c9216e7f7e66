"""The data files that users' code names, found without running it."""

import ast
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from unfooled.plan.code import files_in, is_code, local_code, referenced
from unfooled.plan.table import Data

_READER = re.compile(r"(read|load|open|scan|connect|File|dataset|fromtxt)\w*$")
_WATCHED = re.compile(r"(pd|pandas|np|numpy|sqlite3)\.|open$|read_csv$")
_WRITING = re.compile(r"""(, |mode=|\()'[wax][bt+]*'""")
_QUOTED = re.compile(r"""^[ \t]*(?:#|%|//).*|"([^"\n\0]{0,300})"|'([^'\n\0]{0,300})'|#.*""", re.MULTILINE)


def _python_paths(tree: ast.Module, unwatched: bool) -> Iterator[str]:
    """The texts that reach a call to a reader, as they are or through a variable, outside the main guard."""
    statements = [
        each for each in tree.body if "__main__" not in ast.unparse(getattr(each, "test", ast.Pass()))
    ]
    nodes = [node for statement in statements for node in ast.walk(statement)]
    assigned = {ast.unparse(node.targets[0]): node.value for node in nodes if isinstance(node, ast.Assign)}
    calls = [node for node in nodes if isinstance(node, ast.Call) and _READER.search(ast.unparse(node.func))]
    calls = [call for call in calls if not (unwatched and _WATCHED.match(ast.unparse(call.func)))]
    reached: list[ast.AST] = [call for call in calls if not _WRITING.search(ast.unparse(call))]
    while reached:
        node = reached.pop()
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value[:300]
        elif isinstance(node, ast.Name) and node.id in assigned:
            reached.append(assigned.pop(node.id))
        reached += ast.iter_child_nodes(node)


def _quoted(script: Path, unwatched: bool) -> Iterator[str]:
    """The texts in a script that may be the paths of its inputs."""
    content = script.read_bytes()[:1_000_000]
    if script.suffix != ".py":
        yield from map("".join, _QUOTED.findall(content.decode(errors="replace")))
        return
    with suppress(SyntaxError, ValueError):
        yield from _python_paths(ast.parse(content), unwatched)


def named_files(
    scripts: Sequence[Path], texts: Sequence[str], folders: Iterable[Path], *, unwatched: bool = False
) -> set[Path]:
    """The files that these scripts and texts name, from these folders or from a folder that they name.

    With `unwatched`, Python's own readers are passed over, since a watch shows whether they really run.
    """
    quoted = [text for script in scripts for text in _quoted(script, unwatched)]
    names = {os.path.expanduser(text) for text in [*texts, *quoted] if "\0" not in text}
    folders = list(folders)
    named = [folder / name for folder in folders for name in names if name.strip("./")]
    named += [Path(name) for name in names if os.path.isabs(name)]
    inside = [folder / name for folder in named if os.path.isdir(folder) for name in names]
    return {path.resolve() for path in [*named, *inside] if os.path.isfile(path) and not is_code(path)}


def prepare_inputs(data: Data) -> list[Path]:
    """What `prepare` depends on besides its arguments: its code, the files named there, and `data.reads`."""
    files, module = referenced(data.prepare)
    scripts = list(local_code([name for name in files if os.path.exists(name)], module))
    tables = [Path(name).expanduser().resolve() for name in data.path]
    named = named_files(scripts, [], {Path(), *(path.parent for path in [*scripts, *tables])})
    listed = files_in([Path(name).expanduser().absolute() for name in data.reads])
    return [*scripts, *sorted({*named, *listed} - set(tables))]
