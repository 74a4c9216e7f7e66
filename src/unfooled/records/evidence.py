"""What each job hands to the next. These files are caches: only `audit.json` and the ledger must last."""

from typing import Any, Literal

from unfooled.records.audit import DataSummary, Verdict
from unfooled.records.base import Check, Record, blocking
from unfooled.records.candidates import CandidateRecord, Sensitivity
from unfooled.records.diagnostics import Diagnostics
from unfooled.records.effects import Effect
from unfooled.records.entries import Lineage, Seal
from unfooled.records.paper import Explanation
from unfooled.records.recovery import Recovery


class Evidence(Record):
    """The result of one job."""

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
    """The hashes of the entries that a job made sure are in the ledger."""

    entries: list[str] = []


class Split(Evidence):
    """How the table was read and split, and what the scans found."""

    checks: list[Check]
    summary: DataSummary
    features: list[str]
    classes: list[str] | list[int] | list[float]
    default_metric: str
    seal: Seal
    lineage: Lineage
    fingerprint: list[str]
    """The names that the seal's fingerprint columns have in this table."""
    exploration_units: list[int]
    holdout_units: list[int]
    holdout_class_units: list[int]
    holdout_steps: int = 0
    """Distinct times in the holdout."""
    horizon: int | None = None
    """The steps until a label is known, or 0 if earlier ones never are. None without a forecast."""
    folds: list[int] = []
    """Of a registered test: each row's fold. The exploration rows' labels are shuffled inside these."""
    contents: dict[str, str]
    """A digest of each feature's values, and under the empty name of the rows and their structure."""

    @property
    def usable(self) -> bool:
        return not blocking(self.checks)


class Screen(Evidence):
    """What the probes and the positive controls found in one candidate."""

    checks: list[Check] = []
    settings: dict[str, Any] = {}
    sensitivity: list[Sensitivity] = []
    library_only: bool = False
    """Whether it holds no code of the user's."""
    fast: bool = True
    """False once a block solver has disagreed with the real estimator."""
    sign: int = 1
    """-1 where its score is a loss."""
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
    """One batch of scores on shuffled labels."""

    scores: list[float | None] = []
    leaks: list[list[float]] = []
    """Series that average 0, or less, for an honest candidate."""
    path: str = ""
    enough: bool = True
    conclusive: bool = True
    """Whether the lack of an alarm means that there is no leak."""


class Drawn(Evidence):
    """A batch of a recovery's draws. A fit that raised has no estimates."""

    truth: list[dict[str, float]] = []
    estimates: list[dict[str, list[float]] | None] = []
    criteria: list[dict[str, float]] = []
    """Of a model's data sets: the criterion of each fit that did not fail."""
    models: dict[str, "Drawn"] = {}
    """Of a model recovery: the draws from each model."""


class Forecast(Record):
    """What exploration expects of the best candidate: its gain, and that gain's error on the holdout."""

    apparent_gain: float
    shrunk_gain: float
    lower: float | None
    upper: float | None
    exploration_error: float | None = None
    planned_error: float | None = None
    df: float = 1.0
    units: int = 0
    sized: bool = False
    """Whether the holdout's size is known beforehand, so that its power can be worked out."""
    blocks: int | None = None
    """With time: how many independent blocks the holdout's window holds."""


class Tested(Record):
    """A version of a candidate, as the ledger is to remember it."""

    name: str
    version: str
    status: Literal["ran", "blocked", "failed"]
    score: float | None


class Wording(Record):
    """A claim's own words, for the verdict."""

    labels: str = "Labels"
    more: str = "more units or better features"
    nominated: str | None = None
    """Why it is ready for the one look, where that is not a candidate's gain or its shuffled labels."""
    undecided: str = "Report the p-value. It does not show that there is no signal."
    """What to do when a registered test abstains."""
    other_target: str = (
        "Add fresh rows to confirm it. If it is really another outcome, keep `{old}` in the table, with "
        "`exclude: [{old}]`."
    )


class Family(Record):
    """The candidates of a registered test, which are frozen together."""

    members: dict[str, str]
    """Each one's own key."""
    settings: list[int]


class Selected(Evidence):
    """All that a claim hands to the verdict: its findings, its candidates and where its holdout stands."""

    checks: list[Check] = []
    """On the table, the baseline and recovery: a blocking failure here voids the whole audit."""
    candidate_checks: list[Check] = []
    metric: str | None = None
    summary: DataSummary | None = None
    lineage: Lineage | None = None
    seal: Seal | None = None
    """Of imported runs, which have no split of their own to record it."""
    baseline: CandidateRecord | None = None
    candidates: list[CandidateRecord] = []
    scripts: list[CandidateRecord] = []
    """Traced scripts. They are reported among the candidates, and have no say in the verdict."""
    effects: list[Effect] = []
    best: str | None = None
    eligible: bool = False
    """Whether the best candidate has passed all but the gates on the holdout's size and power."""
    forecast: Forecast | None = None
    frozen: dict[str, str] = {}
    family: Family | None = None
    blind: bool = False
    """Whether no real label has been used, so that there is a nominee but no score."""
    unconfirmable: dict[str, str] = {}
    """Candidates that lack what a confirmation needs, each with the step that would supply it."""
    seeds: list[int] = []
    wording: Wording = Wording()
    verdict: Verdict | None = None
    """Given outright by a claim that has no holdout."""
    tested: list[Tested] = []
    recovery: list[Recovery] = []
    diagnostics: Diagnostics | None = None
    environments: dict[str, dict[str, str]] = {}
    """Package versions by job."""


class Exported(Evidence):
    explanation: Explanation | None = None
    checks: list[Check] = []
    """Warnings about the best candidate."""


class HeldOut(Evidence):
    """Packed outputs for the sealed rows, by candidate."""

    outputs: dict[str, str] = {}
    omitted: list[str] = []
    """A sentence for each secondary candidate that could not predict them."""
