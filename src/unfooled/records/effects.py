"""Effects: what exploration made of each, and what the one look did."""

from typing import Literal

from unfooled.records.base import Record


class EffectResult(Record):
    """One effect at the one look."""

    estimate: float | None
    lower: float | None
    upper: float | None
    """The limits of all the effects that were tested hold together, at the level of the look."""
    p_adjusted: float | None
    outcome: Literal["accept", "reject", "abstain"]


class Effect(Record):
    name: str
    estimate: float | None = None
    """From exploration, or from a registered test's one look."""
    p_adjusted: float | None = None
    """Against the strongest effect of each shuffle."""
    direction: Literal[-1, 1] | None = None
    """The sign that was frozen for confirmation."""
    outcome: Literal["nominate", "accept", "reject", "abstain", "discarded", "untested"]
    """`discarded`: not carried to confirmation. `untested`: it does not vary, or has too few values."""
    confirmation: EffectResult | None = None


class EffectsTest(Record):
    """What the one look measured, a list for each field, so that the ledger stays small."""

    names: list[str]
    directions: list[int]
    """As frozen; 0 where either would count."""
    estimates: list[float | None]
    lower: list[float | None]
    upper: list[float | None]
    p_values: list[float | None]
    shuffles: int
