"""A notebook's cell as plain Python. Every line keeps its number, and no shell line is run."""

import ast
import re

PYTHON_CELLS = ("%%time", "%%capture", "%%prun")
_LINE_MAGIC = re.compile(
    r"""(?P<indent>[ \t]*)
    (?: %time\ (?P<timed>.*)
      | %run\ +(?:-i\ +)?["']?(?P<file>[^"']+?)["']?\ *
      | (?P<name>\w+)\ *=\ *[%!].*
      | [%!?].* | [\w.]+\?\??\ * | (?:pip|conda|ls|cd|cat)\ .*
    )""",
    re.VERBOSE,
)


def _python(magic: re.Match[str]) -> str:
    if magic["file"]:
        return f"_run_file({magic['file']!r})"
    return magic["timed"] or (f"{magic['name']} = []" if magic["name"] else "pass")


def without_magics(cell: str) -> str:
    """Only a line that Python cannot parse is taken for a magic.

    >>> without_magics("x = (7\\n% 2)\\n!pip install a \\\\\\n  b\\n%time y = x")
    'x = (7\\n% 2)\\npass\\n\\ny = x'
    """
    cell = cell.replace("\r\n", "\n")
    first, _, rest = cell.lstrip().partition("\n")
    if first.startswith("%%writefile "):
        return f"_write_file({first.split()[-1]!r}, {rest!r}, {'a' if '-a' in first.split() else 'w'!r})"
    if first.startswith("%%") and first.split()[0] not in PYTHON_CELLS:
        return ""
    margin = cell[: len(cell) - len(cell.lstrip())].rpartition("\n")[2]
    lines = [line.removeprefix(margin) for line in cell.split("\n")]
    while True:
        try:
            ast.parse("\n".join(lines))
            break
        except SyntaxError as error:
            at = min(error.lineno or 1, len(lines)) - 1
        magic = _LINE_MAGIC.fullmatch(lines[at])
        if magic is None:
            break
        end = at
        while not magic["timed"] and lines[end].endswith("\\") and end + 1 < len(lines):
            end += 1
        lines[at : end + 1] = [magic["indent"] + _python(magic), *[""] * (end - at)]
    return "\n".join(lines)
