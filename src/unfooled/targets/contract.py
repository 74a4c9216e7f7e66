"""All that depends on what is predicted."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.errors import AnalysisError, UserError
from unfooled.plan.model import Plan
from unfooled.plan.table import Data
from unfooled.records.diagnostics import Diagnostics
from unfooled.stats.leak import Correlations, segment_correlations
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Bools, Floats, Ints, Outputs
from unfooled.stats.sample import Sample
from unfooled.stats.search import Found
from unfooled.stats.weights import Phantoms


def as_floats(values: NDArray, stray: object) -> Floats:
    """Returned values as finite numbers. `stray` is the one to show if they are not."""
    try:
        numbers = values.astype(float)
    except (TypeError, ValueError):
        raise AnalysisError(f"It predicted `{stray}`, which is neither a label nor a number.") from None
    if not np.isfinite(numbers).all():
        raise AnalysisError("Some of its predictions are infinite. Look for overflow.")
    return numbers


def traded_whole(y: NDArray, unit: Ints, stratum: Ints, source: Ints, donor: Ints) -> NDArray:
    """Each row takes the label at its source's place in the donor, or else the donor's last."""
    order = np.lexsort((stratum, unit))
    sizes = np.bincount(unit)
    starts = np.cumsum(sizes) - sizes
    offset = np.argsort(order) - starts[unit]
    giver = donor[:, unit]
    return y[order][starts[giver] + np.minimum(offset[source], sizes[giver] - 1)]


class Part(NamedTuple):
    """One thing that a label says of some rows, as classes or numbers."""

    target: "Target"
    y: NDArray
    rows: Ints


@dataclass(frozen=True)
class Target(ABC):
    """What is predicted, and how its labels are read, split, shuffled, scored and shown.

    It holds no rows. Methods take `y`, the labels as `encode` gives them. The defaults suit a target that
    has no classes.
    """

    task: ClassVar[str]
    """Its name in a plan and in `audit.json`."""
    order: ClassVar[int]
    """Kinds with a lower number are offered a table first."""
    plain_metric: ClassVar[str]
    """The default of `shuffle_test`, as in scikit-learn."""
    usual_score: ClassVar[str]
    """What `stats.detectable` reckons in, with its article."""
    metric_tasks: ClassVar[tuple[str, ...]]
    """The values of `Metric.task` that can suit it."""
    leak_series: ClassVar[tuple[bool, ...]] = (False,)
    """For each series of the leak test, whether it is on hard predictions."""

    column: str = "y"
    classes: NDArray | None = None
    """The labels that codes stand for, as learners and users' code are given them."""
    positive: int | None = None
    """The code of the positive class, where the plan or the labels say."""
    horizon: float | None = None
    """Of a time to event: the time that probabilities are for."""

    # Reading and showing labels

    @classmethod
    @abstractmethod
    def recognises(cls, frame: pd.DataFrame, data: Data) -> bool:
        """Whether the target is of this kind, when the plan names no task."""

    @classmethod
    @abstractmethod
    def read(cls, frame: pd.DataFrame, data: Data) -> Self:
        """The target of these rows, or a `UserError` if they cannot be of this kind."""

    @classmethod
    def of(cls, column: str, names: list) -> Self:
        """The target whose `names` are these, as a split records them."""
        return cls(column)

    def with_positive(self, label: str | None) -> Self:
        if label is not None:
            raise UserError(
                f"`data.positive` needs a target with two classes, and `{self.column}` is not one. To set one"
                " value against all the others, give `data.against` as `rest`."
            )
        return self

    def settled(self, frame: pd.DataFrame, data: Data) -> Self:
        """With whatever else its scoring needs of the plan and of the exploration rows."""
        return self

    def check_plan(self, plan: Plan) -> None:
        """Raise a `UserError` if the plan's decision cannot be made soundly for this kind of target."""
        return

    @property
    def names(self) -> list:
        """The classes in the order of their codes, if there are any."""
        return [] if self.classes is None else self.classes.tolist()

    @property
    def positive_code(self) -> int:
        return 1 if self.positive is None else self.positive

    @property
    def dtype(self) -> type:
        """How blocks of shuffled labels are stored."""
        return float

    @abstractmethod
    def encode(self, frame: pd.DataFrame) -> NDArray:
        """`y` for these rows."""

    def known(self, y: NDArray) -> Bools:
        """The rows whose label a model could have been trained on."""
        return np.ones(len(y), dtype=bool)

    def shown(self, y: NDArray) -> NDArray:
        """The labels as users' code gets them."""
        return y

    def stored(self, y: NDArray) -> NDArray:
        """The labels as the target's column holds them."""
        return self.shown(y)

    def label_columns(self, y: NDArray) -> dict[str, NDArray]:
        """The labels as a file gives them to a program, or a paper to its reader."""
        return {self.column: self.shown(y)}

    def for_procedure(self, *, coded: bool) -> Self:
        """The target as a procedure knows it: by its own labels, or `coded` from 0."""
        return self

    def summary(self, y: NDArray) -> dict[str, Any]:
        """Its fields of `DataSummary`."""
        return {"task": self.task, "classes": {}, "positive": None}

    # Folds, the holdout and shuffles

    def class_of(self, y: NDArray) -> Ints:
        """A code that is equal for rows of one class."""
        return np.zeros(len(y), dtype=np.intp)

    @property
    def counted(self) -> list:
        """What `class_units` counts the units of."""
        return self.names

    def having(self, code: int) -> str:
        """Words for after "units", for one of those."""
        return f"of class `{self.counted[code]}`"

    def scarcity(self, code: int, count: int) -> str:
        """A clause that says how few units one of those has."""
        return (
            f"class `{self.counted[code]}` has only {count} independent {'unit' if count == 1 else 'units'}"
        )

    def class_units(self, y: NDArray, unit: Ints) -> Ints:
        """How many units hold each class."""
        return np.zeros(0, dtype=np.intp)

    @abstractmethod
    def unit_strata(self, y: NDArray, unit: Ints) -> Ints:
        """What to stratify units by."""

    @property
    def fewest_sealed(self) -> int:
        """The units of each class that a holdout needs."""
        return 0

    @abstractmethod
    def traded(self, y: NDArray, unit: Ints, stratum: Ints, source: Ints, donor: Ints) -> NDArray:
        """(B, n) labels after units trade with their `donor`, and rows with a `source` in their own unit."""

    # Metrics and outputs

    @property
    def own_metrics(self) -> dict[str, Metric]:
        """Metrics that it adds to those of `stats.metrics`."""
        return {}

    @property
    def returned_columns(self) -> list:
        """What users' code may give a column each for, in place of a single one."""
        return self.names

    @property
    def default_metric(self) -> str:
        return self.plain_metric

    def suits(self, metric: Metric) -> bool:
        return metric.task in ("any", *self.metric_tasks)

    @property
    def width(self) -> int:
        """The columns of `Outputs.scores`."""
        return 1

    def sample(self, labels: NDArray, outputs: Outputs, cell: Ints) -> Sample:
        return Sample(labels, outputs, cell, len(self.names), self.positive_code)

    @abstractmethod
    def outputs(self, values: NDArray) -> Outputs:
        """From the (rows, columns) values that users' code returned."""

    @abstractmethod
    def made_up(self, places: Floats, like: NDArray | None) -> tuple[NDArray, Floats, Floats]:
        """To try a metric on: labels at these quantiles, a perfect guess at them, and three blind ones."""

    @abstractmethod
    def guessed(self, guess: Floats) -> Outputs:
        """The outputs of one made-up guess, or of a blend of them."""

    @abstractmethod
    def constant(self, metric: Metric, known: NDArray, site: Ints, sites: int, found: Found) -> Outputs:
        """The best outputs without features, one a site, for (B, n) `known` labels."""

    @abstractmethod
    def carried(self, earlier: NDArray, known_earlier: NDArray, known: NDArray) -> Outputs:
        """The outputs that repeat these `earlier` labels, given how `known` ones followed theirs."""

    @abstractmethod
    def phantoms(self, ours: Sample, theirs: Sample, explored: list[Sample]) -> Phantoms:
        """Hard rows that a holdout may be too small to meet, and that count against the first model.

        `explored` has the first model's out-of-fold sample, if there is one.
        """

    @abstractmethod
    def errors(self, sample: Sample) -> NDArray:
        """Each row's error, whose memory sets the length of a time block."""

    @abstractmethod
    def diagnostics(self, candidate: str, sample: Sample) -> Diagnostics:
        """Curves and tables that describe out-of-fold predictions."""

    @abstractmethod
    def prediction_columns(self, sample: Sample) -> dict[str, Any]:
        """Its columns of `predictions.csv`."""

    # The leak test, the probes and the scans

    def ordinal(self, y: NDArray) -> NDArray:
        """Labels as numbers that rise with the outputs of a model that is right."""
        return y

    def parts(self, y: NDArray) -> list[Part]:
        """What a feature must not give away."""
        return [Part(self, y, np.arange(len(y)))]

    @abstractmethod
    def leak_pairs(self, sample: Sample, *, hard: bool) -> list[tuple[NDArray, NDArray]]:
        """(B, n) labels beside the outputs that would follow them if they leaked."""

    def leak_correlations(self, sample: Sample, *, hard: bool) -> Correlations:
        """Their rank correlations inside cells."""
        return segment_correlations(self.leak_pairs(sample, hard=hard), sample.cell)

    def planted(self, y: NDArray, latent: Floats, *, equal: bool) -> NDArray:
        """These labels in the order of `latent`, or with `equal` as many of each class."""
        labels = y.copy()
        labels[np.argsort(latent)] = np.sort(y)
        return labels

    @abstractmethod
    def wrong_labels(
        self, y: NDArray, unseen: Ints, test: Ints, rng: np.random.Generator, *, real: bool
    ) -> list[NDArray]:
        """Other labels for the `unseen` rows: all wrong, to upset selection and tuning; and lopsided, to
        upset weights and means. `real` says that `y` are the true labels."""

    @abstractmethod
    def output_scale(self, y: NDArray, scores: Floats) -> float:
        """What a change of outputs is measured in."""

    @abstractmethod
    def control(self, column: pd.Series) -> tuple[Self, NDArray]:
        """Another column as a target of this kind, with its `y`."""

    @abstractmethod
    def lines(self, y: NDArray) -> NDArray:
        """The label as (lines, n) amounts that can be averaged."""

    @abstractmethod
    def label_scores(self, y: NDArray) -> Floats:
        """The label as centred lines whose variances sum to 1."""

    @abstractmethod
    def strata(self, y: NDArray) -> Ints:
        """A few levels of the label, numbered without gaps."""
