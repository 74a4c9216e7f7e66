"""The plan's decision rule."""

from typing import Annotated, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from unfooled.plan.table import AT_THE_HORIZON
from unfooled.plan.values import OneOrMore, Section, Text, Texts
from unfooled.records.audit import Outcome

TIMED = "predict_seconds"
"""The one safeguard that is a time rather than a score."""
Direction = Literal["higher", "lower"]
SIGNS = {"higher": 1, "lower": -1}
Share = Annotated[float, Field(ge=0, le=1)]


class Safeguard(Section):
    metric: Text
    at_least: float | None = None
    at_most: float | None = None
    by: Text | None = None

    @model_validator(mode="after")
    def _bounded(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise ValueError("a safeguard needs `at_least` or `at_most`")
        return self

    def holds(self, value: float) -> bool:
        rounding = 1e-12 * max(1.0, abs(value))
        return (self.at_least is None or value >= self.at_least - rounding) and (
            self.at_most is None or value <= self.at_most + rounding
        )

    @property
    def bound(self) -> str:
        limits = {"at least": self.at_least, "at most": self.at_most}
        return " and ".join(f"{words} {limit:g}" for words, limit in limits.items() if limit is not None)


class Decision(Section):
    metric: Text | None = None
    direction: Direction | None = None
    minimum_gain: Annotated[float, Field(ge=0)] = 0.0
    alpha: Annotated[float, Field(gt=0, le=0.5)] = 0.05
    center: Literal["mean", "median"] = "mean"
    minimum_agreement: Share = 0.8
    spread: Literal["interval", "sd", "range"] = "interval"
    minimum_power: Share = 0.0
    expected_gain: float | None = None
    prior_odds: Annotated[float, Field(ge=0)] | None = None
    prior_probability: Annotated[float, Field(ge=0, lt=1)] | None = None
    select: Text = "best"
    safeguards: list[Safeguard] = []
    approvers: Texts = []
    require: Annotated[list[Outcome], OneOrMore] = []

    @model_validator(mode="after")
    def _one_prior(self) -> Self:
        if self.prior_odds is not None and self.prior_probability is not None:
            raise ValueError("`prior_odds` and `prior_probability` say the same thing; keep one")
        return self

    @model_serializer(mode="wrap")
    def _without_empty_direction(self, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        """A rule in the ledger that lacks the key must not look changed."""
        return {key: value for key, value in dump(self).items() if key != "direction" or value}

    @property
    def odds(self) -> float | None:
        chance = self.prior_probability
        return self.prior_odds if chance is None else chance / (1 - chance)

    @property
    def at_the_horizon(self) -> bool:
        """Whether it rests on the risk of an event by some time."""
        return any(
            name in AT_THE_HORIZON for name in [self.metric, *(each.metric for each in self.safeguards)]
        )

    @property
    def timed(self) -> bool:
        return any(safeguard.metric == TIMED for safeguard in self.safeguards)
