"""A measurement: regression."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.errors import UserError, listing
from unfooled.plan.table import Data
from unfooled.records.diagnostics import Diagnostics, ResidualBin
from unfooled.stats.association import rank_scores
from unfooled.stats.metrics import Metric, attempt
from unfooled.stats.outputs import Floats, Ints, Outputs
from unfooled.stats.sample import Sample
from unfooled.stats.search import GRID, Found, once, peak
from unfooled.stats.segments import deciles, quantile_bins, segment_means
from unfooled.stats.weights import Phantoms
from unfooled.targets.contract import Target, as_floats

MOST_GROWTH = 10


def _growth(sizes: Floats) -> float:
    """How far the next record may outgrow the largest size: as far as that outgrew the tenth largest."""
    ordered = np.sort(sizes)[::-1]
    tenth = ordered[min(9, len(ordered) // 4)]
    return min(MOST_GROWTH, ordered[0] / tenth) if tenth > 0 else 1.0


class Numbers(Target):
    """`y` is the values themselves. It takes any column that no other kind recognises."""

    task = "regression"
    order = 100
    plain_metric = "r2"
    usual_score = "an R²"
    metric_tasks = ("regression",)

    def __str__(self) -> str:
        return "a regression"

    @classmethod
    def recognises(cls, frame: pd.DataFrame, data: Data) -> bool:
        return True

    @classmethod
    def read(cls, frame: pd.DataFrame, data: Data) -> Self:
        labels = frame[data.target].dropna()
        if labels.dtype.kind != "f":
            raise not_numbers(labels)
        return cls(data.target)

    def encode(self, frame: pd.DataFrame) -> Floats:
        return frame[self.column].to_numpy(dtype=float)

    def unit_strata(self, y: Floats, unit: Ints) -> Ints:
        """A quantile of each unit's mean."""
        means = segment_means(y, unit)
        return quantile_bins(means, int(np.clip(len(means) // 20, 1, 10)))

    def traded(self, y: Floats, unit: Ints, stratum: Ints, source: Ints, donor: Ints) -> Floats:
        """Units trade their means, and keep their own deviations."""
        means = segment_means(y, unit)
        return means[donor][:, unit] + (y - means[unit])[source]

    def outputs(self, values: NDArray) -> Outputs:
        return self.guessed(as_floats(values, values[0, 0]))

    def made_up(self, places: Floats, like: Floats | None) -> tuple[Floats, Floats, Floats]:
        y = np.exp(6 * places - 2) if like is None else np.quantile(like, places)
        return y, y[:, None], np.random.default_rng(1).uniform(y.min(), y.max(), (3, len(y), 1))

    def guessed(self, guess: Floats) -> Outputs:
        return Outputs(guess.T, guess[None])

    def constant(self, metric: Metric, known: Floats, site: Ints, sites: int, found: Found) -> Outputs:
        def search(y: Floats) -> float:
            def score(value: float) -> float:
                outputs = self.guessed(np.full((len(y), 1), value))
                return attempt(metric, self.sample(y[None], outputs, np.zeros(len(y), np.intp)))

            return peak(score, y.mean(), np.unique(np.quantile(y, GRID, method="nearest")))

        centre = np.mean if metric.compares_rows else metric.centre
        parts = (known[:, site == code] if code in site else known for code in range(sites))
        values = np.column_stack(
            [centre(part, axis=1) if centre else [once(found, search, y) for y in part] for part in parts]
        )
        return Outputs(values, values[..., None])

    def carried(self, earlier: Floats, known_earlier: Floats, known: Floats) -> Outputs:
        return self.guessed(earlier[:, None])

    def phantoms(self, ours: Sample, theirs: Sample, explored: list[Sample]) -> Phantoms:
        """The next record in two tails: a label that both models miss, and a wild prediction of ours."""
        samples = [ours, *explored]
        our_errors = np.abs(np.hstack(list(map(self.errors, samples))))
        predictions = np.hstack([sample.outputs.predictions[0] for sample in samples])
        reach = np.abs(predictions - np.median(predictions))
        wildest, level = reach.argmax(), np.median(ours.y)
        growth = _growth(reach)
        wildness = min(2 * MOST_GROWTH, growth * (growth - 1) / 2)  # next to nothing where the tail is light
        y = level + np.array([our_errors.max() * _growth(our_errors), 0])
        our_guess = level + np.array([0, our_errors[wildest] * wildness])
        their_guess = np.full(2, level)
        cells = np.full(2, np.bincount(ours.cell).argmax())
        return Phantoms(y, self.guessed(our_guess[:, None]), self.guessed(their_guess[:, None]), cells, 0.5)

    def errors(self, sample: Sample) -> Floats:
        return sample.y[0] - sample.outputs.predictions[0]

    def diagnostics(self, candidate: str, sample: Sample) -> Diagnostics:
        predicted = sample.outputs.predictions[0]
        bins = deciles(predicted)
        residuals = []
        for number, middle in enumerate(segment_means(predicted, bins)):
            low, median, high = np.quantile(self.errors(sample)[bins == number], [0.1, 0.5, 0.9])
            residuals.append(ResidualBin(predicted=middle, low=low, median=median, high=high))
        return Diagnostics(candidate=candidate, residuals=residuals)

    def prediction_columns(self, sample: Sample) -> dict[str, Any]:
        return {"truth": sample.y[0], "prediction": sample.outputs.predictions[0], "score": None}

    def leak_pairs(self, sample: Sample, *, hard: bool) -> list[tuple[NDArray, NDArray]]:
        return [(sample.y, sample.outputs.predictions)]

    def wrong_labels(
        self, y: Floats, unseen: Ints, test: Ints, rng: np.random.Generator, *, real: bool
    ) -> list[NDArray]:
        wrong, lopsided = y.copy(), y.copy()
        wrong[unseen] = y.min() + y.max() - y[unseen]
        lopsided[unseen] = rng.choice(y[y >= np.median(y)], len(unseen))
        return [wrong, lopsided]

    def output_scale(self, y: Floats, scores: Floats) -> float:
        return y.std()

    def control(self, column: pd.Series) -> tuple[Self, Floats]:
        values = column if column.dtype.kind == "f" else pd.factorize(column, sort=True)[0]
        return self, np.asarray(values, dtype=float)

    def lines(self, y: Floats) -> Floats:
        return y[None]

    def label_scores(self, y: Floats) -> Floats:
        return rank_scores(np.asarray(y, dtype=float)[None])

    def strata(self, y: Floats) -> Ints:
        """Deciles, or fewer levels with under 50 rows."""
        return quantile_bins(y, int(np.clip(len(y) // 5, 2, 10)))


def not_numbers(labels: pd.Series) -> UserError:
    return UserError(
        f"`{labels.name}` holds {listing(sorted(labels.unique()), most=3)}, which are not numbers. "
        "Name a numeric target, list its missing marks in `data.missing`, or use `task: classification`."
    )


TARGET = Numbers
