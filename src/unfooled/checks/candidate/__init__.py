"""Checks of one candidate's results. A failure here means "no gain shown", never "cannot be trusted"."""

from dataclasses import dataclass, field

from unfooled.plan.decision import Decision
from unfooled.records.audit import SafeguardResult
from unfooled.records.candidates import CandidateRecord


@dataclass(frozen=True)
class Results:
    """What exploration measured of one sound candidate."""

    candidate: CandidateRecord
    decision: Decision
    safeguards: list[SafeguardResult] = field(default_factory=list)
    twin: str | None = None
    """Another candidate, or the baseline, with the very same predictions."""
    forward: bool = False
    shuffled: bool = False
    """Whether its claim tests it against shuffled labels."""
