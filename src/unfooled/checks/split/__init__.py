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
