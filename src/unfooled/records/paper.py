"""What a paper reports beside the verdict. All of it describes; none of it decides, or holds a row."""

from unfooled.records.base import Record
from unfooled.records.diagnostics import Curve, Diagnostics, Importance


class Measured(Record):
    """A metric under its plain name, with an interval over the units. None is undefined on these rows."""

    name: str
    value: float | None
    lower: float | None = None
    upper: float | None = None


class Headcount(Record):
    rows: int
    units: int
    classes: dict[str, int] = {}
    """Rows of each class; empty for regression."""
    class_units: dict[str, int] = {}
    """Units that hold each class. A unit with rows of two classes counts for both."""


class Band(Curve):
    """A curve with an interval on each `y`."""

    lower: list[float | None]
    upper: list[float | None]


class Curves(Diagnostics):
    """One model's predictions, thinned or binned."""

    calibration: list[Band] = []  # type: ignore[assignment]
    net_benefit: list[Curve] = []
    """x is the probability above which one acts, and y is true less weighted false positives, per row."""


class Secondary(Record):
    """A sound candidate that was scored at the look, but not chosen for it."""

    candidate: str
    metrics: list[Measured]


class Subgroup(Record):
    column: str
    level: str
    counts: Headcount
    metrics: list[Measured] = []
    baseline_metrics: list[Measured] = []
    """Both are empty where the units are too few."""


class Summary(Record):
    """One column, or one level of it, in one cohort."""

    known: int
    missing: int
    count: int | None = None
    """Rows at the level. The rest is for a measurement."""
    mean: float | None = None
    sd: float | None = None
    lower_quartile: float | None = None
    median: float | None = None
    upper_quartile: float | None = None


class Characteristic(Record):
    """One line of the table of cohorts."""

    column: str
    level: str | None = None
    fitted: Summary | None
    scored: Summary
    difference: float | None = None
    """The scored cohort's mean or share less the other's, in pooled standard deviations."""


class Evaluation(Record):
    """All that the one look records beside the gain. Empty for imported runs, and for looks by 0.1.0."""

    metrics: list[Measured] = []
    """The nominee's. The declared metric comes first, and losses are positive."""
    baseline_metrics: list[Measured] = []
    interval_level: float | None = None
    positive: str | None = None
    """Of two classes, the one that sensitivity, calibration and net benefit are about."""
    counts: Headcount | None = None
    """The rows that were scored."""
    fitted_counts: Headcount | None = None
    """The other rows, on which the models were fitted. None without a holdout."""
    curves: Curves | None = None
    baseline_curves: Curves | None = None
    secondary: list[Secondary] = []
    subgroups: list[Subgroup] = []
    cohorts: list[Characteristic] = []
    omitted: list[str] = []
    """A sentence for each part that could not be had."""


class Coefficient(Record):
    level: str | None = None
    """The category, for a column of text."""
    label: str | None = None
    """The class that it speaks for."""
    fitted: float
    """As the model has it: behind the built-in scaling, per standard deviation."""
    per_unit: float | None = None
    """Per unit of the column as it stands in the table, where the model's steps allow that reading."""


class Feature(Record):
    name: str
    coefficients: list[Coefficient] = []
    selected: float | None = None
    """The share of training folds whose model used it."""
    importance: float | None = None
    importance_sd: float | None = None
    """The mean loss of score when it is permuted among a fold's test rows, and its SD over folds."""


class LearningPoint(Record):
    rows: int
    units: int
    """Both are the mean size of a training fold."""
    score: float
    lowest: float
    highest: float
    """The declared centre and the range, over replicates."""


class Explanation(Record):
    """What one candidate relies on, and how it learns. All from the explored rows."""

    candidate: str
    saved: bool = False
    """Whether `model.pkl` holds it."""
    features: list[Feature] = []
    """The leading ones. `features.csv` has them all."""
    feature_count: int = 0
    fits: int = 0
    """The training folds that `selected` is a share of."""
    selects: bool = False
    """Whether any of them left a feature out."""
    learning_curve: list[LearningPoint] = []
    omitted: list[str] = []

    @property
    def importance(self) -> list[Importance]:
        """Of the leading features for which it was measured, the largest first."""
        measured = [
            Importance(feature=each.name, drop=each.importance, sd=each.importance_sd or 0.0)
            for each in self.features
            if each.importance is not None
        ]
        return sorted(measured, key=lambda each: -each.drop)
