"""The `data` section of a new plan: what the user gave, and what the table suggests, as comments."""

import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from unfooled.checks.scans import likely_roles
from unfooled.checks.scans.findings import scalar
from unfooled.claims.prediction.designs import what_designs_detect
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.split import scanned, split_table
from unfooled.data.table import StudyTable, load_table
from unfooled.errors import UserError, listing
from unfooled.ledger.store import Ledger
from unfooled.plan.loading import plan_from
from unfooled.plan.model import Plan
from unfooled.plan.table import Matrix
from unfooled.targets import find_target
from unfooled.targets.classes.reading import UnclearTask
from unfooled.targets.contract import Target
from unfooled.targets.spelling import as_text

Setting = str | tuple[str, ...] | Mapping[str, Any]
Settings = Mapping[str, Setting]
_NAME_FILES = ("sample_names", "feature_names")


def _yaml(value: Setting) -> str:
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{key}: {_yaml(each)}' for key, each in value.items())}}}"
    return scalar(value) if isinstance(value, str) else f"[{', '.join(map(scalar, value))}]"


@dataclass(frozen=True)
class Hint:
    """Something that the table suggests for the plan."""

    lines: list[str]
    """YAML for under `data`. Several lines are alternatives."""
    why: str
    needed: bool = False
    """Whether the plan cannot run until this is settled."""


@dataclass(frozen=True)
class Draft:
    """The `data` section of a new plan."""

    settings: Settings
    hints: list[Hint]
    designs: Sequence[str] = ()
    """Lines on what each design could detect."""
    copies: Mapping[str, str] = field(default_factory=dict)
    """The files beside the table, by their places in the study."""

    def text(self) -> str:
        """Lines for under `data`.

        >>> print(Draft({"id": "no"}, [Hint(["site: ward"], "Wards differ.")]).text())
          id: 'no'
        <BLANKLINE>
          # Wards differ.
          # site: ward
        """
        lines = [f"  {key}: {_yaml(value)}" for key, value in self.settings.items()]
        for hint in self.hints:
            why = "".join(letter if letter.isprintable() else " " for letter in hint.why)
            lines += ["", *(f"  # {line}" for line in [*textwrap.wrap(why, 100), *hint.lines])]
        return "\n".join(lines)


def _positive(target: Target) -> list[Hint]:
    if target.positive is not None or len(target.names) != 2:
        return []
    why = "Recall, precision and their kin need to know which class is the positive one."
    return [Hint([f"positive: {scalar(as_text(name))}" for name in target.names], why)]


def _from_the_split(plan: Plan, table: StudyTable) -> tuple[list[Hint], list[str]]:
    """Likely roles, from the rows that the plan leaves to explore, and what each design could detect."""
    split, rows = split_table(plan, table, Ledger(), "", "")
    exploration = Exploration(plan, split, rows)
    found = likely_roles(scanned(plan, table, rows, exploration.design, split.summary.unit))
    hints = [Hint([line], why) for line, why in found]
    # No single line mends a plan whose target should be another column, or ids that do not match.
    mistaken = [c for c in split.checks if c.id == "undeclared_event" and c.subject == plan.table.target]
    mistaken += [c for c in split.checks if c.id == "matrix_rows" and c.status == "warn"]
    return [*(Hint([], f"{c.summary} {c.remedy}") for c in mistaken), *hints], what_designs_detect(
        exploration, unexplored=True
    )


def _hints(data: Settings) -> tuple[list[Hint], list[str]]:
    plan = plan_from({"data": data}, "unfooled new")
    table = load_table(plan)
    try:
        target = find_target(table.frame, plan.table)
    except UnclearTask:
        labels = table.frame[plan.table.target]
        why = f"`{labels.name}` holds {labels.nunique()} whole numbers, which could be classes or amounts."
        task = Hint(["task: classification", "task: regression"], why, needed=True)
        roles, _ = _from_the_split(plan_from({"data": {**data, "task": "regression"}}, "unfooled new"), table)
        return [task, *roles], []
    roles, designs = _from_the_split(plan, table)
    return [*_positive(target.with_positive(plan.table.positive)), *roles], designs


def _as_option(key: re.Match[str]) -> str:
    return f"`--{key[1].replace('_', '-')}`"


def _with_matrix(settings: Settings, path: str, place: Callable[[str], str]) -> Settings:
    """The options about a matrix, gathered under its key. `place` says where a file lies."""
    matrix: dict[str, Any] = {key: settings[key] for key in Matrix.model_fields if key in settings}
    others = {key: value for key, value in settings.items() if key not in (*matrix, "matrix")}
    matrix |= {key: place(matrix[key]) for key in _NAME_FILES if key in matrix}
    if files := tuple(place(name) for name in settings.get("matrix", ()) if name != path):
        matrix = {"path": files if len(files) > 1 else files[0]} | matrix
    if list(matrix) == ["path"]:
        return {"matrix": matrix["path"]} | others
    return {"matrix": matrix} | others if matrix else others


def _in_study(name: str) -> str:
    return f"resources/{Path(name).name}"


def draft_plan(path: str, target: str, settings: Settings) -> Draft:
    """`settings` has the other keys of `data` and of its `matrix`, each given by the option of its name."""
    beside = [*settings.get("matrix", ()), *(str(settings[key]) for key in _NAME_FILES if key in settings)]
    copies = {_in_study(name): name for name in beside if name != path}
    if len({_in_study(path), *copies}) < len({path, *beside}):
        raise UserError(
            f"Two of {listing([path, *beside])} have one name, and the study keeps all. Rename one."
        )
    written = _with_matrix(settings, path, _in_study)
    try:
        return Draft(
            written, *_hints({"path": path, "target": target, **_with_matrix(settings, path, str)}), copies
        )
    except UserError as error:
        # Only a plan can hold these remedies, so the study is made for them to go in.
        if re.search(r"`data\.(read|missing|categorical)\b", str(error)):
            return Draft(written, [Hint([], str(error), needed=True)], copies=copies)
        raise UserError(re.sub(r"`data\.(?:matrix\.)?(\w+)`", _as_option, str(error))) from None
