"""What the template needs of Jinja. Only cookiecutter and its own dependencies can be imported here."""

import filecmp
import json
import re
import sys
from pathlib import Path

import yaml
from jinja2 import Environment
from jinja2.ext import Extension

ROOT = Path(__file__).resolve().parent
EXAMPLE = "resources/breast_cancer.csv"


def located(name: str) -> str:
    """The table's absolute path. This runs in the caller's folder, which the hook does not."""
    path = Path(name).expanduser().absolute()
    if name == EXAMPLE and (not path.exists() or filecmp.cmp(path, ROOT / EXAMPLE)):
        path = ROOT / EXAMPLE
    # cruft generates the study anew to compare versions, long after the table may have moved.
    if not path.is_file() and "cruft" not in sys.modules:
        raise SystemExit(f"`data_path` is `{name}`, which is no file. Give the path of your table.")
    return str(path)


def in_study(path: str) -> str:
    return f"resources/{Path(path).name}"


def yaml_text(text: str) -> str:
    """YAML that a plan reads back as exactly this text."""
    if re.fullmatch(r"[^\W\d][\w./-]*", text) and yaml.safe_load(text) == text:
        return text
    return yaml.safe_dump(text, default_style='"', allow_unicode=text.isprintable(), width=2**31).strip()


def is_example(answers: dict[str, str]) -> bool:
    given = (answers["data_path"], answers["__table"], answers["target"])
    return given == (EXAMPLE, str(ROOT / EXAMPLE), "diagnosis")


def hook_arguments(answers: dict[str, str]) -> tuple[str, str, str, bool]:
    """The template's root, the table, its place in the study, and whether the study is the example."""
    table = answers["__table"]
    return str(ROOT), table, in_study(table), is_example(answers)


class StudyExtension(Extension):
    def __init__(self, environment: Environment) -> None:
        super().__init__(environment)
        for function in (located, in_study, yaml_text, is_example, hook_arguments):
            environment.filters[function.__name__] = function

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        """Cookiecutter renders command-line answers as templates. Keep them text, braces and all."""
        if name is None and not re.search(r"\{\{ ?cookiecutter\b", source):
            return "{{ " + json.dumps(source, ensure_ascii=False) + " }}"
        return source
