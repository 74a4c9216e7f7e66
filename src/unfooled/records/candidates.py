"""What is known of one candidate."""

from typing import Any, Literal

from unfooled.records.base import Record

Kind = Literal["model", "procedure", "score", "command", "script", "predictions", "runs"]
CandidateOutcome = Literal["nominated", "retained", "discarded", "blocked", "failed", "baseline"]


class Replicate(Record):
    seed: int | str | None
    """None for an imported run that names no replicate."""
    score: float
    gain: float | None = None
    level: str | None = None
    """The level of `runs.within`."""


class Spread(Record):
    """How the replicates' gains vary. The interval is approximate, and never decides an accept."""

    agreement: float | None
    """Share of replicates with a positive gain; None when runs are unpaired."""
    reversals: list[int | str]
    """Seeds whose gain is not positive."""
    sd: float | None
    minimum: float | None
    maximum: float | None
    lower: float | None
    upper: float | None
    varies: str
    """A sentence: what differs between replicates, and what was not measured."""


class Shuffles(Record):
    count: int
    observed: float
    """The real labels' score on the first replicate's folds, by the shuffles' own code."""
    mean: float
    sd: float
    p_value: float | None
    p_adjusted: float | None
    """Against the best candidate of each shuffle."""
    edges: list[float]
    counts: list[int]
    """A histogram of the shuffled scores."""
    path: str
    """How they were computed: the block solver's name, or plain refits."""


class Sensitivity(Record):
    """One point of the positive control: how much of a planted effect came back."""

    planted: float
    """Correlation between the planted signal and the planted label."""
    recovered: float
    """Correlation between the out-of-fold outputs and the planted label."""


class CandidateRecord(Record):
    name: str
    kind: Kind
    outcome: CandidateOutcome
    reason: str = ""
    settings: dict[str, Any] = {}
    """The effective settings, defaults included."""
    score: float | None = None
    gain: float | None = None
    replicates: list[Replicate] = []
    spread: Spread | None = None
    shuffles: Shuffles | None = None
    sensitivity: list[Sensitivity] = []
    metrics: dict[str, float | None] = {}
    """Secondary metrics; exploratory."""
    traceback: str | None = None
    after_look: bool = False
    """Whether it was first tried after the confirmation, and so can only be exploratory."""


class Tried(Record):
    """One version of a candidate that the ledger remembers, whether or not the plan still has it."""

    name: str
    version: str
    state: Literal["current", "edited", "dropped", "elsewhere"]
    """`elsewhere`: tried by another plan of this study."""
    status: Literal["ran", "blocked", "failed"]
    metric: str
    score: float | None
    time: str
