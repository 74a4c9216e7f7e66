"""A plan from its file, the standards that it extends and any overrides, with errors in plain words."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from unfooled.errors import UserError, suggestion
from unfooled.plan.candidates import KINDS
from unfooled.plan.model import Plan
from unfooled.plan.reading import Document, Place, read_document

_ALTERNATIVES = [{"fraction", "column", "path", "after"}, {"prior_odds", "prior_probability"}]


@dataclass(frozen=True)
class LoadedPlan:
    plan: Plan
    standards: Plan | None
    """The plan as it would be if everything that `extends` sets had been kept."""


def _layered(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return under if over is None else over
    if set(KINDS) & set(under) and set(KINDS) & set(over):
        return over
    replaced = {key for keys in _ALTERNATIVES if keys & set(over) for key in keys - set(over)}
    kept = {key: value for key, value in under.items() if key not in replaced}
    return kept | {key: _layered(under.get(key), value) for key, value in over.items()}


def _keys_at(place: Place) -> list[str]:
    """The keys that the section at `place` knows."""

    def section(annotation: Any) -> Any:
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            return annotation
        return next(filter(None, map(section, get_args(annotation))), None)

    model = Plan
    for step in place:
        if step in model.model_fields:
            model = section(model.model_fields[str(step)].annotation) or model
    return list(model.model_fields)


def _explained(error: ErrorDetails, documents: list[Document]) -> str:
    place, kind = error["loc"], error["type"]
    if kind == "extra_forbidden":
        problem = f"is not a known key. {suggestion(str(place[-1]), _keys_at(place[:-1]))}"
    elif kind == "missing":
        problem = "is required. Add it."
    elif kind == "value_error":
        problem = f"- {error['ctx']['error']}."
    elif kind == "too_long":
        problem = f"has more than the limit of {error['ctx']['max_length']:,} entries."
    elif kind in ("model_type", "dict_type"):
        problem = "should be a set of `key: value` lines, indented under it."
    else:
        given = "empty" if error["input"] is None else f"`{str(error['input'])[:40]}`"
        problem = f"is {given}, but {error['msg'].removeprefix('Input ').removeprefix('Value ').lower()}."
    known = (
        f"{document.path}, line {document.lines[place[:depth]]}"
        for depth in range(len(place), 0, -1)
        for document in documents
        if place[:depth] in document.lines
    )
    key = ".".join(str(step) for step in place if isinstance(step, str))
    return f"{next(known, documents[0].path)}: " + (
        f"`{key}` {problem}" if key else problem.removeprefix("- ")
    )


def _validated(values: dict[str, Any], documents: list[Document]) -> Plan:
    try:
        return Plan.model_validate(values)
    except ValidationError as failure:
        errors = sorted(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise UserError("\n".join(_explained(error, documents) for error in errors[:5])) from None


def _extended(document: Document, seen: list[Path]) -> list[Document]:
    """A document, then the one that it extends, and so on. The path starts at the file, or the study."""
    name = document.values.get("extends")
    if not isinstance(name, str):
        return [document]
    path = next((path for path in (document.path.parent / name, Path(name)) if path.is_file()), None)
    if path is None:
        raise UserError(f"{document.path}: `extends` names `{name}`, which is not beside it or in the study.")
    if path.resolve() in seen:
        raise UserError(f"{document.path}: `extends` leads in a circle, back to {path}.")
    return [document, *_extended(read_document(path), [*seen, path.resolve()])]


def _whole(values: dict[str, Any]) -> bool:
    required = {"data": {"path", "target"}, "runs": {"path", "baseline"}}
    return any(
        isinstance(values.get(key), dict) and keys <= set(values[key]) for key, keys in required.items()
    )


def load_plan(path: Path, overrides: dict[str, Any] | None = None, *, main: bool = True) -> LoadedPlan:
    """`overrides` is Snakemake's `config`: laid over the file, unless it is a whole plan itself."""
    overrides = overrides or {}
    if not main and {"data", "runs"} & set(overrides):
        overrides = {}  # The importing Snakefile's `configfile` is the main plan, not this one.
    if _whole(overrides) or (overrides.get("recovery") and not path.exists()):
        own = Document(path, overrides)
    else:
        own = read_document(path)
        own.values = _layered(own.values, overrides)
    return _loaded(own)


def _loaded(own: Document) -> LoadedPlan:
    documents = _extended(own, [own.path.resolve()])
    inherited: dict[str, Any] = {}
    for document in reversed(documents[1:]):
        inherited = _layered(inherited, document.values)
    plan = _validated(_layered(inherited, own.values), documents)
    if not inherited:
        return LoadedPlan(plan, None)
    rules = {key: inherited[key] for key in inherited if key not in ("data", "runs", "candidates")}
    return LoadedPlan(plan, _validated(_layered(_layered(inherited, own.values), rules), documents[::-1]))


def load_values(values: dict[str, Any], origin: str) -> LoadedPlan:
    """A plan that has no file. `origin` stands in for one in messages."""
    return _loaded(Document(Path(origin), values))


def plan_from(values: dict[str, Any], origin: str) -> Plan:
    return load_values(values, origin).plan
