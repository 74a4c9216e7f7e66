"""The plan's section on recovery: of one model's parameters, or of which model made the data."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, WithJsonSchema, model_validator

from unfooled import limits
from unfooled.plan.candidates import Seed
from unfooled.plan.decision import Direction
from unfooled.plan.values import Free, Section, Text, Texts

DISTRIBUTION = "distribution"
_FORMS = "give [low, high], or a SciPy distribution such as {distribution: beta, a: 2, b: 5}"


def _number(value: Any) -> float:
    try:
        number = float(value if isinstance(value, Real | str) else "")
    except ValueError:
        raise ValueError(f"`{str(value)[:40]}` is no number; {_FORMS}") from None
    if not math.isfinite(number):
        raise ValueError(f"a limit or an argument is not finite; {_FORMS}")
    return number


def _range(value: Any) -> Any:
    """Two limits, a distribution's name with its arguments, or from Python the distribution itself."""
    if hasattr(value, "rvs") or hasattr(value, "icdf"):
        return value
    if isinstance(value, Mapping) and isinstance(value.get(DISTRIBUTION), str):
        return {str(key): str(each) if key == DISTRIBUTION else _number(each) for key, each in value.items()}
    if isinstance(value, str | Mapping) or not hasattr(value, "__len__") or len(value) != 2:
        raise ValueError(_FORMS)
    low, high = map(_number, value)
    if low >= high:
        raise ValueError("a range must be [low, high], with low below high")
    return low, high


_LIMITS = {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}
Range = Annotated[
    Any,
    AfterValidator(_range),
    WithJsonSchema({"anyOf": [_LIMITS, {"type": "object", "required": [DISTRIBUTION]}]}),
]


class RecoveryRule(Section):
    ranges: dict[Text, Range] = {}
    draws: Annotated[int, Field(ge=10, le=limits.DRAWS)] = 100
    seed: Seed = 0
    tolerance: Annotated[float, Field(gt=0)] = 0.1
    minimum_correlation: Annotated[float, Field(ge=0, le=1)] | None = None
    interval_level: Annotated[float, Field(gt=0, lt=1)] = 0.95
    """The coverage that the fit's own intervals claim."""
    criterion: Text = "bic"
    direction: Direction = "lower"
    """Of a model recovery: the entry of each fit's result that picks the winner, and which way is better."""
    minimum_share: Annotated[float, Field(gt=0, lt=1)] = 0.8
    """How often each true model must win."""


class Simulated(Section):
    """One model of a model recovery."""

    simulate: Text
    fit: Text
    ranges: dict[Text, Range] = {}
    settings: dict[Text, Free] = {}


class RecoveryPlan(RecoveryRule):
    simulate: Text | None = None
    fit: Text | None = None
    models: Annotated[dict[Text, Simulated], Field(max_length=limits.MODELS)] = {}
    settings: dict[Text, Free] = {}
    code: Texts = []
    env: Text | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        own = {key: bool(getattr(self, key)) for key in ("simulate", "fit", "ranges")}
        if not self.models and not all(own.values()):
            raise ValueError(
                f"`{min(own, key=own.__getitem__)}` is required, unless there are `models`. Add it"
            )
        if self.models and any(own.values()):
            raise ValueError(
                f"with `models`, each has its own `{max(own, key=own.__getitem__)}`; move it there"
            )
        if len(self.models) == 1:
            raise ValueError("`models` needs at least two, to be told apart")
        if not all(isinstance(each, tuple | dict) for ranges in self.all_ranges for each in ranges.values()):
            raise ValueError(f"a plan holds no Python objects; in `ranges`, {_FORMS}")
        return self

    @property
    def all_ranges(self) -> list[dict[str, Any]]:
        return [self.ranges, *(each.ranges for each in self.models.values())]

    @property
    def functions(self) -> list[str]:
        entries: list[Any] = list(self.models.values()) or [self]
        return [name for each in entries for name in (each.simulate, each.fit)]
