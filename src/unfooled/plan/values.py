"""The kinds of value in a plan. YAML guesses at `yes`, `007` and `5e-2` only where no type is known."""

import math
import re
from typing import Annotated, Any

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, field_validator
from pydantic.json_schema import GenerateJsonSchema


class Bare(str):
    """A scalar that was typed without quotes."""


def _text(value: Any) -> Any:
    return str(value) if isinstance(value, str | int | float) or hasattr(value, "isoformat") else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _free(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _free(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_free(item) for item in value]
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+", value) and math.isfinite(float(value)):
        return float(value)
    if not isinstance(value, Bare) or not re.fullmatch(r"[-+.~]?[\w.]*", value):
        return str(value)
    typed = None if value == "None" else yaml.safe_load(value)
    if isinstance(typed, float) and not math.isfinite(typed):
        return str(typed)
    return typed if isinstance(typed, int | float | None) else str(value)


def _pattern(value: Any) -> Any:
    try:
        re.compile(str(value))
    except (re.error, OverflowError) as error:
        raise ValueError(f"this is not a regular expression ({error})") from None
    return _text(value)


Text = Annotated[str, BeforeValidator(_text)]
Regex = Annotated[str, BeforeValidator(_pattern)]
Free = Annotated[Any, BeforeValidator(_free)]
OneOrMore = BeforeValidator(_listed)
Texts = Annotated[list[Text], OneOrMore]


def flow_list(texts: list[str]) -> str:
    """A list of texts as it is typed in a plan, on one line."""
    return yaml.safe_dump(texts, default_flow_style=True, allow_unicode=True, width=math.inf).strip()


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _empty_means_default(cls, value: Any, info: Any) -> Any:
        field = cls.model_fields[info.field_name]
        if value is None and not field.is_required():
            return field.get_default(call_default_factory=True)
        return value


def shorthand(key: str) -> BeforeValidator:
    """Let a plain value stand for `{key: value}`."""

    def _spelled_out(value: Any) -> Any:
        return value if isinstance(value, dict | list | BaseModel | None) else {key: value}

    return BeforeValidator(_spelled_out)


class AsTyped(GenerateJsonSchema):
    """Describes a plan as people type it: a plain value is allowed wherever a validator spells it out."""

    def function_before_schema(self, schema: Any) -> dict[str, Any]:
        inner = super().function_before_schema(schema)
        if schema["function"]["function"].__name__ not in ("_text", "_listed", "_spelled_out"):
            return inner
        plain = {"type": ["string", "number", "boolean"]}
        return plain if inner == {"type": "string"} else {"anyOf": [inner, plain]}
