"""The plan's section on results that were computed elsewhere."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_serializer, model_validator

from unfooled.plan.decision import Direction
from unfooled.plan.table import ReadOptions
from unfooled.plan.values import Section, Text, Texts


class RunStatus(Section):
    column: Text
    ok: Annotated[Texts, Field(min_length=1)]


class RunPhase(Section):
    column: Text
    values: Annotated[Texts, Field(min_length=1)]


class Runs(Section):
    path: Annotated[Texts, Field(min_length=1)]
    read: ReadOptions = ReadOptions()
    missing: Texts = []
    candidate: Texts = []
    columns: Texts = []
    baseline: Text
    replicate: Text | None = None
    direction: Direction | None = None
    within: Text | None = None
    controls: Texts = []
    fingerprint: Text | None = None
    status: RunStatus | None = None
    on_failure: Literal["block", "worst", "drop"] = "block"
    planned: Texts = []
    confirmation: RunPhase | None = None

    @model_validator(mode="after")
    def _one_layout(self) -> Self:
        if bool(self.candidate) == bool(self.columns):
            raise ValueError("give `candidate` (one row a run) or `columns` (one column a candidate)")
        if self.planned and self.replicate is None:
            raise ValueError("`planned` lists values of the `replicate` column, so name that column too")
        return self

    @field_serializer("candidate")
    def _plain_if_one(self, columns: list[str]) -> str | list[str] | None:
        """The form that the ledger's rules and sources hold."""
        return columns if len(columns) > 1 else next(iter(columns), None)
