"""What each job hands to the next. These files are caches: only `audit.json` and the ledger must last."""

from typing import Any, Literal

from unfooled.ledger.entries import Seal
from unfooled.ledger.looks import Lineage
from unfooled.plan.decision import default_metric
from unfooled.plan.model import Plan
from unfooled.records.audit import DataSummary
from unfooled.records.base import Check, Record, blocking
from unfooled.records.candidates import Candidate, Sensitivity
from unfooled.records.diagnostics import Diagnostics, Importance
from unfooled.records.recovery import Recovery


class Evidence(Record):
    versions: dict[str, str] = {}
    """The packages that the job really ran with."""
    skipped: bool = False
    failure: str | None = None
    """Why the user's code gave nothing."""
    traceback: str | None = None

    @property
    def usable(self) -> bool:
        return not self.skipped and self.failure is None


class Receipt(Evidence):
    entries: list[str] = []


class Split(Evidence):
    checks: list[Check]
    summary: DataSummary
    features: list[str]
    classes: list[str] | list[int] | list[float]
    seal: Seal
    lineage: Lineage
    fingerprint: list[str]
    """The names that the seal's fingerprint columns have in this table."""
    exploration_units: list[int]
    holdout_units: list[int]
    holdout_class_units: list[int]
    contents: dict[str, str]
    """A digest of each feature's values, and under the empty name of the rows and their structure."""

    @property
    def usable(self) -> bool:
        return not blocking(self.checks)

    def metric(self, plan: Plan) -> str:
        return plan.decision.metric or default_metric(len(self.classes))


class Screen(Evidence):
    checks: list[Check] = []
    settings: dict[str, Any] = {}
    sensitivity: list[Sensitivity] = []
    stock: bool = False
    fast: bool = True
    """False once a block solver has disagreed with the real estimator."""
    predict_seconds: float | None = None

    @property
    def usable(self) -> bool:
        return super().usable and not blocking(self.checks)


class Predicted(Record):
    """One run's outputs, as packed arrays, or a `score` function's number."""

    seed: int
    score: float | None
    outputs: str | None = None


class Replicated(Evidence):
    runs: list[Predicted] = []


class Shuffled(Evidence):
    scores: list[float | None] = []
    leaks: list[list[float]] = []
    """Series that average 0, or less, for an honest analysis."""
    path: str = ""
    enough: bool = True
    conclusive: bool = True
    """Whether the lack of an alarm means that there is no leak."""


class Drawn(Evidence):
    """A batch of a recovery's draws. A fit that raised has no estimates."""

    truth: list[dict[str, float]] = []
    estimates: list[dict[str, list[float]] | None] = []


class Outlook(Record):
    """What exploration foresees for the best candidate."""

    apparent_gain: float
    shrunk_gain: float
    lower: float | None
    upper: float | None
    exploration_error: float | None = None
    planned_error: float | None = None
    df: float = 1.0
    units: int = 0


class Tested(Record):
    """A version of a candidate, as the ledger is to remember it."""

    name: str
    version: str
    status: Literal["ran", "blocked", "failed"]
    score: float | None


class Selected(Evidence):
    checks: list[Check] = []
    """On the table, the baseline and recovery: a blocking failure here voids the whole audit."""
    candidate_checks: list[Check] = []
    metric: str | None = None
    summary: DataSummary | None = None
    lineage: Lineage | None = None
    seal: Seal | None = None
    """Of imported runs, which have no split of their own to record it."""
    baseline: Candidate | None = None
    candidates: list[Candidate] = []
    best: str | None = None
    eligible: bool = False
    """Whether the best candidate has passed all but the gates on the holdout's size and power."""
    outlook: Outlook | None = None
    frozen: dict[str, str] = {}
    unconfirmable: list[str] = []
    """Candidates with no imported confirmation runs."""
    tested: list[Tested] = []
    recovery: list[Recovery] = []
    diagnostics: Diagnostics | None = None
    environments: dict[str, dict[str, str]] = {}
    """Package versions by job."""


class Exported(Evidence):
    importance: list[Importance] = []


class HeldOut(Evidence):
    """Packed outputs for the sealed rows, by candidate."""

    outputs: dict[str, str] = {}
