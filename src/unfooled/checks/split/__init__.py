"""Checks of the split, made before anything is fitted."""

from dataclasses import dataclass

from unfooled.data.prepare import PrepareProbe
from unfooled.design import Design
from unfooled.plan.model import Plan
from unfooled.stats.intervals import Size


@dataclass(frozen=True)
class Splitting:
    """The two sides of the seal, as a check of the split sees them."""

    plan: Plan
    explored: Design
    held: Size
    unknown_labels: int
    """Sealed rows whose label no exploration row has."""
    straddling: int
    """Groups with rows on both sides."""
    interleaved: bool
    """Whether, with time, some exploration row is as late as a sealed one."""
    copies: int
    """Sealed copies of exploration rows, which are left out."""
    prepare: PrepareProbe | None
    unit: str
    """What one unit is."""
    held_rows: int
    held_steps: int
    """Distinct times in the holdout."""
    horizon: int | None
    """The steps until a label is known, or 0 if earlier ones never are. None without a forecast."""
    follower: str | None
    """The feature that the horizon was inferred from."""
