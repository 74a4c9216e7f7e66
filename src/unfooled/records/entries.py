"""Format 1 of the ledger's entries. A released format must stay readable: add optional fields only."""

from typing import Annotated, Any, Literal

from pydantic import Field

from unfooled.records.audit import SafeguardResult
from unfooled.records.base import Record
from unfooled.records.effects import EffectsTest
from unfooled.records.paper import Evaluation

FORMAT = 1
RUNS = "runs"
"""The `Seal.rule` of imported runs, and what their other entries carry in place of a seal's id."""


class Identity(Record):
    """One way to recognise the rows of a seal."""

    columns: list[str]
    contents: list[str]
    """A digest of each column's values, by which a renamed column is found again."""
    rows: str
    """A 64-bit hash a row, in base64, in the order of `Seal.sides`."""


class Seal(Record):
    kind: Literal["seal"] = "seal"
    id: str
    """A digest of which rows lie on which side."""
    source: str
    """The key of the files and plan sections that first gave this seal."""
    files: str
    """A digest of the files alone. While it holds, rows are known by their position."""
    rule: str
    """A digest of how the holdout was chosen."""
    target: str
    labels: str
    tally: str
    """Digests of the labels, in file order and in none, by which a rewritten table is recognised."""
    fingerprint: Identity
    identifier: Identity | None
    sides: str
    """A letter a row, in file order: E for exploration, H for the holdout, S for sealed but seen before."""
    reseal: str | None
    """The hash of the record that allowed rows seen before, or a table in doubt."""
    versions: dict[str, str] = {}
    presumed: bool = False
    """Whether it took in unrecognised rows that may be older ones in another form."""
    formerly: str | None = None
    """The hash that each row had in the seal before, laid out like `Identity.rows`, with 0 for none."""
    sketch: str = ""
    """64 bits for each of a few columns on how they rank the ids, which shows when ids are made again."""
    twins: str | None = None
    """A digest of the rows that have equal values, with their labels."""

    @property
    def row_hashes(self) -> list[str]:
        return [self.fingerprint.rows, *filter(None, [self.formerly])]


class Rule(Record):
    kind: Literal["rule"] = "rule"
    seal: str
    plan: str | None
    settings: dict[str, Any]


class Trial(Record):
    kind: Literal["trial"] = "trial"
    seal: str
    plan: str | None
    target: str
    name: str
    version: str
    status: Literal["ran", "blocked", "failed"]
    metric: str
    score: float | None


class Opening(Record):
    """Written before any sealed label is read."""

    kind: Literal["opening"] = "opening"
    seal: str
    source: str
    frozen: str
    target: str
    candidate: str
    metric: str
    minimum_gain: float
    alpha: float
    """As declared, before it is halved for earlier looks."""
    rows: str
    labels: str
    seen_share: float
    planned_error: float
    """The standard error foreseen from exploration."""
    units: int
    earlier: dict[str, bool] = {}
    """For each opening that was known at the time, by its hash, whether it was a look at the same target."""
    anyway: str | None = None
    """The recorded reason, where exploration had abstained."""


class Estimate(Record):
    """A gain whose interval reaches Student's t times the error to each side."""

    gain: float
    error: float
    df: float
    error_above: float | None = None
    """Where the upper side differs from the lower."""


class ShuffleTest(Record):
    """The registered test of all the candidates."""

    best: str
    shuffles: int
    scores: dict[str, float | None]
    p_values: dict[str, float | None]
    """Each against the best candidate of every shuffle."""


class Measurement(Record):
    """What the holdout showed. The interval follows from this and the number of the look."""

    score: float | None
    baseline_score: float | None
    gain: float | None
    estimate: Estimate | None
    """None when no interval can be trusted; `doubt` says why."""
    doubt: str | None = None
    over_constant: Estimate | None = None
    """With sites or time: the gain over knowing only each site's, or the window's, own typical label."""
    constant_minimum: float = 0.0
    reference: str | None = None
    """In words, the rule without features that stood in for the baseline, or that `over_constant` is over."""
    foresight: Estimate | None = None
    """With time, where hindsight could earn the score: a statistic that only foresight lifts above 0."""
    untrended: Estimate | None = None
    """With time, for other metrics: how well predictions go with labels once a straight trend is off both."""
    shuffle_test: ShuffleTest | None = None
    effects: EffectsTest | None = None
    best: str | None = None
    scores: dict[str, float | None] = {}
    """Of saved predictions: the candidate that this is about, and the scores that it was picked by."""
    rows: int
    units: int
    safeguards: list[SafeguardResult] = []
    evaluation: Evaluation | None = None
    """What a paper reports beside the gain. The verdict never reads it."""


class Result(Record):
    kind: Literal["result"] = "result"
    opening: str
    labels: str
    amend: str | None
    """The hash of the record that allowed a rescoring."""
    measurement: Measurement


class Note(Record):
    """What `unfooled record` writes."""

    kind: Literal["reseal", "amend", "approve", "open"]
    reason: str
    plan: str | None = None
    """With `open`: the plan whose next `confirm` it is for."""
    by: str | None = None
    result: str | None = None
    """The hash of the result that is approved."""
    fresh: bool = False
    """With a reseal: the author's word that unrecognised rows are new ones."""
    same_ids: bool = False
    """With a reseal: the author's word that each id names the same row as in the last seal."""


Body = Seal | Rule | Trial | Opening | Result | Note


class Entry(Record):
    format: Literal[1] = 1
    time: str
    parent: str | None
    """The hash of an earlier entry: the one before, unless branches were merged."""
    body: Annotated[Body, Field(discriminator="kind")]
    hash: str


class Lineage(Record):
    """Where a holdout stands in the ledger."""

    seal: str
    seals: list[str]
    """Every seal of this table, in any of its versions. Entries of other tables do not count."""
    source: str
    target: str
    rows: str
    """The hashes of the rows that a confirmation would score."""
    labels: str
    opened: list[str]
    """Openings for this target that read any of those rows."""
    seen_share: float
    earlier: dict[str, bool]
    """For each opening that the ledger had when this was worked out, whether it was for this target."""
