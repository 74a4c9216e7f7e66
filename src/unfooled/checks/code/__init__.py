"""Checks of one candidate's code, made before the costly jobs."""

from dataclasses import dataclass, field

from unfooled.candidates.contract import Candidate
from unfooled.checks.probes import Probes
from unfooled.checks.probes.controls import Planted
from unfooled.checks.probes.files import Reads


@dataclass(frozen=True)
class Screening:
    """What the probes and controls saw of one candidate."""

    candidate: Candidate
    probes: Probes
    library_only: bool = False
    baseline: bool = False
    wide: bool = False
    """Whether features outnumber rows."""
    tiny: bool = False
    """Whether there are too few rows for a sound model to be sure of finding a planted effect."""
    planted: Planted | None = None
    effects: dict[str, tuple[float, int] | None] = field(default_factory=dict)
    """For each of the plan's controls: the correlation found and the number of units."""
    path: str | None = None
    mismatch: str | None = None
    reads: Reads | None = None
