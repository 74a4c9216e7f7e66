"""What all records share, and the finding."""

import math
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

Status = Literal["pass", "warn", "fail", "not_applicable"]
Gate = Literal[
    "correctness",
    "comparability",
    "independent_repeats",
    "stability",
    "practical_significance",
    "safeguards",
    "honest_selection",
    "confirmation",
    "authority",
]
TRUST_GATES = ("correctness", "comparability", "independent_repeats")
"""A failure at one of these voids the measurements. At any other gate it only means "not sure"."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Check(Record):
    """One finding: what was seen, what it means and what to do. Text between backticks is literal."""

    id: str
    gate: Gate
    subject: str | None = None
    """The candidate, column or recovery that the finding is about."""
    status: Status
    summary: str
    remedy: str | None = None
    acknowledged: str | None = None
    """The plan's reason, where it turned a failure into a warning."""
    scope: str | None = None
    """A sentence for the verdict's scope, where the finding narrows what the result can be trusted for."""

    @property
    def named(self) -> str:
        """The summary, with the subject in it."""
        if self.subject and f"`{self.subject}`" not in self.summary:
            return f"`{self.subject}`: {self.summary}"
        return self.summary


def blocking(checks: list[Check]) -> list[Check]:
    return [check for check in checks if check.status == "fail" and check.gate in TRUST_GATES]


@dataclass(frozen=True)
class Finder:
    """Makes the findings of one check."""

    id: str
    gate: Gate

    def __call__(
        self,
        status: Status,
        summary: str,
        remedy: str | None = None,
        *,
        subject: str | None = None,
        scope: str | None = None,
    ) -> Check:
        return Check(
            id=self.id,
            gate=self.gate,
            subject=subject,
            status=status,
            summary=summary,
            remedy=remedy,
            scope=scope,
        )


def finite(value: float | None) -> float | None:
    """Records hold no NaN: an undefined number is None."""
    return float(value) if value is not None and math.isfinite(value) else None
