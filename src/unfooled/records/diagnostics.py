"""Summaries of the best candidate's out-of-fold predictions, coarse enough to hold no row."""

from unfooled.records.base import Record


class Curve(Record):
    label: str
    """The class that is scored against the rest."""
    x: list[float]
    y: list[float]


class RiskGroup(Curve):
    """A Kaplan-Meier curve: x is time, and y is the share that has not had the event."""

    at_risk: list[int]
    """The rows still followed at each time."""
    events: int
    lower: list[float | None] = []
    upper: list[float | None] = []
    """At the one look, an interval on each `y`."""


class ResidualBin(Record):
    predicted: float
    """The mean prediction of a bin of rows; the rest are quantiles of truth less prediction."""
    low: float
    median: float
    high: float
    """`low` and `high` are the 10% and 90% points."""


class Importance(Record):
    feature: str
    drop: float
    """The loss of score when the feature is permuted in the test folds."""
    sd: float


class Diagnostics(Record):
    """All exploratory. Parts that do not apply are empty."""

    candidate: str
    roc: list[Curve] = []
    precision_recall: list[Curve] = []
    """x is recall and y is precision."""
    calibration: list[Curve] = []
    """x is the mean predicted probability of a bin and y is its observed share."""
    confusion: list[list[int]] = []
    """Rows are true classes and columns predicted ones, in the order of `data.classes`."""
    residuals: list[ResidualBin] = []
    survival: list[RiskGroup] = []
    horizon: float | None = None
    """Of a time to event: the time that probabilities, and so `calibration`, are for."""
    importance: list[Importance] = []
