"""YAML text to plain values, with the line of each."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from unfooled import limits
from unfooled.errors import UserError
from unfooled.plan.encoding import find_encoding
from unfooled.plan.values import Bare

Place = tuple[str | int, ...]


@dataclass
class Document:
    """A plan as typed: its values, and the line on which each stands."""

    path: Path
    values: dict[str, Any] = field(default_factory=dict)
    lines: dict[Place, int] = field(default_factory=dict)

    def _refuse(self, node: yaml.Node, problem: str) -> UserError:
        return UserError(f"{self.path}, line {node.start_mark.line + 1}: {problem}")

    def build(self, node: yaml.Node, place: Place = ()) -> Any:
        self.lines.setdefault(place, node.start_mark.line + 1)
        if len(self.lines) > limits.PLAN_VALUES:
            raise self._refuse(node, f"the plan has more than the limit of {limits.PLAN_VALUES:,} values.")
        if len(place) > limits.PLAN_DEPTH:
            raise self._refuse(node, f"the plan is nested deeper than the limit of {limits.PLAN_DEPTH}.")
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else Bare(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, (*place, index)) for index, item in enumerate(node.value)]
        return self._mapping(node, place)

    def _mapping(self, node: yaml.Node, place: Place) -> dict[str, Any]:
        inherited: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._refuse(key, "a key must be plain text. Put quotes around text that has braces.")
            if key.value in own:
                raise self._refuse(key, f"`{key.value}` appears twice. Merge the two, or remove one.")
            self.lines[(*place, key.value)] = key.start_mark.line + 1
            built = None if value.tag.endswith(":null") else self.build(value, (*place, key.value))
            if key.tag.endswith(":merge") and isinstance(built, dict):
                inherited |= built
            else:
                own[key.value] = built
        return inherited | own


def read_document(path: Path) -> Document:
    if not path.is_file():
        raise UserError(f"{path}: there is no such plan. Run from the study's folder, or see `unfooled new`.")
    if path.stat().st_size > limits.PLAN_BYTES:
        raise UserError(f"{path}: a plan is limited to {limits.PLAN_BYTES:,} bytes. List columns by pattern.")
    content = path.read_bytes()
    try:
        text = content.decode(find_encoding(content) or "utf_8")
        node = yaml.compose(text.replace("\t", "  ").replace("\xa0", " "), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        marks = [mark.line + 1 for mark in (error.context_mark, error.problem_mark) if mark]
        raise UserError(
            f"{path}, line {' to '.join(map(str, sorted(set(marks))))}: this is not valid YAML "
            f"({error.problem}). Check the indentation, and put quotes around text with `: ` or brackets."
        ) from None
    except (yaml.YAMLError, ValueError, OverflowError):
        raise UserError(f"{path}: this is not plain text. Save the plan as UTF-8.") from None
    except RecursionError:
        raise UserError(f"{path}: the plan is nested deeper than the limit of {limits.PLAN_DEPTH}.") from None
    if not isinstance(node, yaml.MappingNode):
        raise UserError(f"{path}: a plan is a set of `key: value` lines, starting with `data:` for instance.")
    document = Document(path)
    document.values = document.build(node)
    return document
