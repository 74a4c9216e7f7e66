"""The layout of `audit.json`. Gains are signed so that higher is better; scores keep their natural sign."""

from typing import Any, Literal

from unfooled.records.base import Check, Record
from unfooled.records.candidates import CandidateRecord, Tried
from unfooled.records.diagnostics import Diagnostics
from unfooled.records.effects import Effect
from unfooled.records.paper import Evaluation, Explanation, Headcount
from unfooled.records.recovery import Recovery

Outcome = Literal["blocked", "abstain", "nominate", "accept", "reject", "pass", "fail", "inconclusive"]


class Answer(Record):
    question: str
    answer: str


class Verdict(Record):
    stage: Literal["exploration", "confirmation", "recovery"]
    outcome: Outcome
    candidate: str | None = None
    reasons: list[str]
    next_step: str
    scope: str | None = None
    """What the verdict is true of, and what it takes on trust. None in an audit from 0.1.0."""
    answers: list[Answer] = []
    """Of an abstention: whether it works at all, what may be written, and how many more are needed."""


class DataSummary(Record):
    rows: int
    """Rows with a label."""
    features: int
    exploration_rows: int
    holdout_rows: int
    exploration_units: int
    holdout_units: int
    unlabelled_rows: int
    left_out_rows: int
    """Rows on neither side: sealed copies of explored rows, rows opened before, late rows of a group."""
    target: str
    task: str
    classes: dict[str, int]
    """Exploration rows of each class; empty for regression."""
    class_units: dict[str, int] = {}
    """Exploration units that hold each class."""
    positive: str | None
    unit: str
    """The independent thing: row, group, time block, block of rows or distinct row."""
    roles: dict[str, str]
    """Columns that are not plain features, and why."""
    notes: list[str]
    """Each guess made in reading the table."""

    @property
    def explored(self) -> Headcount:
        """The rows that `classes` counts. A registered test has them all on the other side."""
        rows, units = self.exploration_rows or self.holdout_rows, self.exploration_units or self.holdout_units
        return Headcount(rows=rows, units=units, classes=self.classes, class_units=self.class_units)


class Contract(Record):
    """The experiment as declared, a sentence an item."""

    intervention: str
    controls: str
    replicates: str
    metric: str
    summary: str
    rule: str


class Selection(Record):
    tried: int
    """Versions of candidates in the ledger, those since edited or dropped included."""
    compared: int
    """Candidates in the max-statistic."""
    best: str | None
    apparent_gain: float | None
    shrunk_gain: float | None
    lower: float | None
    upper: float | None
    """Approximate limits on the best candidate's gain, from exploration alone."""


class Power(Record):
    forecast: float | None
    """The chance of an accept, from the shrunk gain."""
    design: float | None
    """The power at `decision.expected_gain`."""
    units: int
    units_needed: int | None
    """Holdout units for 80% power; None when no number would do."""
    standard_error: float | None
    alpha: float
    prior_odds: float | None
    ppv: float | None
    """From the design power if there is one, else the forecast; None with no declared prior."""


class SafeguardResult(Record):
    metric: str
    level: str | None
    value: float | None
    holds: bool | None
    """None where the metric is undefined on these rows."""
    bound: str


class Confirmation(Evaluation):
    candidate: str
    target: str
    metric: str
    outcome: Literal["accept", "reject", "abstain"]
    reasons: list[str]
    score: float | None
    baseline_score: float | None
    gain: float | None
    lower: float | None
    upper: float | None
    minimum_gain: float
    alpha: float
    """The alpha of this look: half that of the look before."""
    look: int
    rows: int
    units: int
    independent: bool
    seen_share: float
    """Share of these rows that were explored under an earlier split."""
    safeguards: list[SafeguardResult] = []
    amended: bool = False
    """Whether this is a rescoring on corrected labels."""
    current: bool = True
    """False once the plan, the rows or the labels differ from those that were scored."""
    time: str = ""
    baseline: str | None = None
    """In words, what the gain is over, where that is stronger than the plan's default baseline."""
    weighted: bool = False
    """Whether the interval is from random weights on the units, and not a t interval."""
    opened_anyway: str | None = None
    """The recorded reason, where exploration had abstained."""
    p_value: float | None = None
    """Of a registered test, which has no interval: adjusted over the candidates."""
    candidate_scores: dict[str, float | None] = {}
    """Of a registered test: each candidate's score."""


class Event(Record):
    """A ledger entry in words."""

    time: str
    kind: Literal["seal", "rule", "trial", "opening", "result", "reseal", "amend", "approve", "open"]
    summary: str
    after_results: bool = False
    """Marks a change of the rule that was made once results had been seen."""
    hash: str


class Environment(Record):
    versions: dict[str, str]
    jobs: list[str]


class Provenance(Record):
    unfooled: str
    plan_key: str
    plan_name: str | None
    """None for the main plan."""
    commit: str | None
    hashes: dict[str, str]
    """SHA-256 of each input table and script."""
    seeds: list[int]
    environments: list[Environment]
    ledger_start: str | None
    ledger_head: str | None
    ledger_entries: int


class Audit(Record):
    format: Literal[1] = 1
    claim: str | None
    verdict: Verdict
    metric: str | None
    contract: Contract | None
    data: DataSummary | None
    checks: list[Check]
    baseline: CandidateRecord | None
    candidates: list[CandidateRecord]
    effects: list[Effect] = []
    """Of a plan with `effects`: those that were carried or accepted first, and then the strongest."""
    inventory: list[Tried]
    selection: Selection | None
    power: Power | None
    confirmation: Confirmation | None
    """The latest look at these rows for this target, with `current` false if the plan has since changed."""
    looks: list[Confirmation]
    """Every result in the ledger, for any table or target, oldest first."""
    recovery: list[Recovery]
    diagnostics: Diagnostics | None
    explanation: Explanation | None = None
    """Of the candidate that the verdict is about."""
    plan: dict[str, Any]
    """The plan with its defaults filled in."""
    history: list[Event]
    provenance: Provenance
    limitations: list[str]
