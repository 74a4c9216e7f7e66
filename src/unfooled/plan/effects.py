"""The plan's section on effects, and the designs that it cannot be held to."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from unfooled import limits
from unfooled.plan.values import Section, Text, Texts

FEATURES = "features"


class Effects(Section):
    of: Text = FEATURES
    """`features`, or `FILE.py:f`, where `f(table)` returns `{name: estimate}`."""
    carry: Annotated[int, Field(ge=1, le=limits.COLUMNS)] = 10
    minimum: Annotated[float, Field(ge=0)] = 0.0
    rank: bool = False
    code: Texts = []

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.own and ":" not in self.of:
            raise ValueError(
                "`of` must be `features`, or a function such as `FILE.py:f`. To test only some columns, list"
                " them in `data.features`"
            )
        if self.own and self.rank:
            raise ValueError("`rank` applies to `of: features`. Remove it, and take ranks in your function")
        return self

    @property
    def own(self) -> bool:
        """Whether the statistic is the user's."""
        return self.of != FEATURES
