"""Two or more classes: classification."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.errors import UserError, listing
from unfooled.plan.table import Data
from unfooled.records.diagnostics import Diagnostics
from unfooled.stats.association import TINY, renumbered
from unfooled.stats.leak import Correlations
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Bools, Floats, Ints, Outputs
from unfooled.stats.ranks import correlation
from unfooled.stats.sample import Sample
from unfooled.stats.search import Found
from unfooled.stats.segments import quantile_bins
from unfooled.stats.weights import Phantoms
from unfooled.targets.classes.constant import best_constant
from unfooled.targets.classes.diagnostics import diagnose
from unfooled.targets.classes.reading import (
    PLAIN_PAIRS,
    class_codes,
    class_names,
    from_chances,
    numbers_are_classes,
    read_outputs,
)
from unfooled.targets.contract import Target, traded_whole
from unfooled.targets.spelling import as_text, spelling


class Classes(Target):
    """`y` is class codes in the sorted order of the labels, and -1 for any other label."""

    task = "classification"
    order = 50
    plain_metric = "accuracy"
    usual_score = "an AUC"
    metric_tasks = ("classes", "binary")
    leak_series = (False, True)

    classes: NDArray

    def __str__(self) -> str:
        return f"{self.count} classes"

    @property
    def count(self) -> int:
        return len(self.classes)

    @classmethod
    def recognises(cls, frame: pd.DataFrame, data: Data) -> bool:
        labels = frame[data.target].dropna()
        return labels.dtype.kind != "f" or numbers_are_classes(labels)

    @classmethod
    def read(cls, frame: pd.DataFrame, data: Data) -> Self:
        return cls.of(data.target, class_names(frame[data.target].dropna()))

    @classmethod
    def of(cls, column: str, names: list) -> Self:
        return cls(column, np.array(names, dtype=object if isinstance(names[0], str) else None))

    def with_positive(self, label: str | None) -> Self:
        spelt = list(map(spelling, self.names))
        if label is None:
            usual = (spelt.index(pair[1]) for pair in PLAIN_PAIRS if set(pair) == set(spelt))
            return replace(self, positive=next(usual, None))
        if self.count != 2:
            return super().with_positive(label)
        if spelling(label) not in spelt:
            raise UserError(f"`data.positive` is `{label}`, but the classes are {listing(self.names)}.")
        return replace(self, positive=spelt.index(spelling(label)))

    @property
    def dtype(self) -> type:
        return np.int8 if self.count < 128 else np.intp

    def encode(self, frame: pd.DataFrame) -> Ints:
        return class_codes(frame[self.column], self.names)

    def known(self, y: Ints) -> Bools:
        return y >= 0

    def shown(self, y: Ints) -> NDArray:
        return self.classes[y]

    def for_procedure(self, *, coded: bool) -> Self:
        """Coded, 1 is the positive one of two classes. A single score is that of the highest label."""
        classes = self.classes
        if coded:
            classes = np.array([1, 0]) if self.positive == 0 else np.arange(self.count)
        return replace(self, classes=classes, positive=int(np.argsort(classes)[-1]))

    @property
    def _texts(self) -> list[str]:
        return list(map(as_text, self.names))

    def summary(self, y: Ints) -> dict[str, Any]:
        counts = dict(zip(self._texts, np.bincount(y, minlength=self.count).tolist(), strict=True))
        positive = None if self.positive is None else self._texts[self.positive]
        return {"task": self.task, "classes": counts, "positive": positive}

    def class_of(self, y: Ints) -> Ints:
        return renumbered(y)

    strata = class_of

    def _presence(self, y: Ints, unit: Ints) -> Bools:
        present = np.zeros((unit.max(initial=-1) + 1, self.count), dtype=bool)
        present[unit, y] = True
        return present

    def class_units(self, y: Ints, unit: Ints) -> Ints:
        return self._presence(y, unit).sum(axis=0)

    def unit_strata(self, y: Ints, unit: Ints) -> Ints:
        """The rarest class that each unit holds."""
        present = self._presence(y, unit)
        return np.where(present, present.sum(axis=0), np.inf).argmin(axis=1)

    @property
    def fewest_sealed(self) -> int:
        return 3 if self.count == 2 else 2

    def traded(self, y: Ints, unit: Ints, stratum: Ints, source: Ints, donor: Ints) -> Ints:
        return traded_whole(y, unit, stratum, source, donor)

    @property
    def default_metric(self) -> str:
        return "roc_auc" if self.count == 2 else "balanced_accuracy"

    def suits(self, metric: Metric) -> bool:
        return self.count == 2 if metric.task == "binary" else super().suits(metric)

    @property
    def _scored(self) -> list[int]:
        """The class of each column of scores."""
        return [1] if self.count == 2 else list(range(self.count))

    @property
    def width(self) -> int:
        return len(self._scored)

    def outputs(self, values: NDArray) -> Outputs:
        return read_outputs(values, self.classes, self.positive_code)

    def made_up(self, places: Floats, like: NDArray | None) -> tuple[Ints, Floats, Floats]:
        """Classes of unequal size. A guess is their probabilities."""
        y = np.concatenate([np.arange(self.count), (places**2 * self.count).astype(int)])
        perfect = 0.999 * np.eye(self.count)[y] + 0.001 / self.count
        return y, perfect, np.random.default_rng(1).dirichlet(np.ones(self.count), (3, len(y)))

    def guessed(self, guess: Floats) -> Outputs:
        scores = np.diff(guess) if self.count == 2 else guess
        return Outputs(guess.argmax(axis=1)[None], scores[None], guess[None])

    def constant(self, metric: Metric, known: Ints, site: Ints, sites: int, found: Found) -> Outputs:
        return best_constant(self, metric, known, site, sites, found)

    def carried(self, earlier: Ints, known_earlier: Ints, known: Ints) -> Outputs:
        """The same class again, with the probabilities of what has followed it."""
        counts = np.full((self.count, self.count), 0.5)
        np.add.at(counts, (known_earlier, known), 1)
        chances = counts / counts.sum(axis=1, keepdims=True)
        return from_chances(earlier[None].astype(np.intp), chances[earlier][None])

    def phantoms(self, ours: Sample, theirs: Sample, explored: list[Sample]) -> Phantoms:
        """Two rows of each class, which we predict as badly and as well as we ever do, and they as usual."""
        present, extremes, usual = np.unique(ours.y[0]), [], []
        for code in present:
            members = np.flatnonzero(ours.y[0] == code)
            median = members[np.argsort(theirs.scores_of(code)[0, members])[len(members) // 2]]
            extremes += [ours.scores_of(code)[0].argmin(), ours.scores_of(code)[0].argmax()]
            usual += [median, median]
        own, other = ours.outputs.rows(np.array(extremes)), theirs.outputs.rows(np.array(usual))
        return Phantoms(present.repeat(2), own, other, ours.cell[extremes], 0.25)

    def errors(self, sample: Sample) -> NDArray:
        y, outputs = sample.y[0], sample.outputs
        if self.count > 2:
            return y != outputs.predictions[0]
        return y - (
            outputs.predictions[0] if outputs.probabilities is None else outputs.probabilities[0, :, 1]
        )

    def diagnostics(self, candidate: str, sample: Sample) -> Diagnostics:
        return diagnose(candidate, sample, self._texts)

    def prediction_columns(self, sample: Sample) -> dict[str, Any]:
        texts, chances = np.array(self._texts, dtype=object), sample.outputs.probabilities
        columns = {
            "truth": texts[sample.y[0]],
            "prediction": texts[sample.outputs.predictions[0]],
            "score": sample.scores_of(sample.positive)[0] if self.count == 2 else None,
        }
        for code, text in enumerate(texts):
            columns[f"probability_{text}"] = None if chances is None else chances[0, :, code]
        return columns

    def leak_pairs(self, sample: Sample, *, hard: bool) -> list[tuple[NDArray, NDArray]]:
        """One pair for each class against the rest."""
        return [
            (sample.y == code, sample.outputs.predictions == code if hard else sample.scores_of(code))
            for code in self._scored
        ]

    def leak_correlations(self, sample: Sample, *, hard: bool) -> Correlations:
        """Scores are sorted once, for this and for the AUC."""
        if hard:
            return super().leak_correlations(sample, hard=hard)
        found = []
        for code in self._scored:
            for ranked in sample.ranked(code):
                members = ranked.sort(sample.y) == code
                found.append((correlation(members, ranked.midranks()), members.shape[-1]))
        return found

    def planted(self, y: Ints, latent: Floats, *, equal: bool) -> Ints:
        """Equal classes keep a sound classifier from answering with the majority alone."""
        return quantile_bins(latent, self.count) if equal else super().planted(y, latent, equal=False)

    def wrong_labels(
        self, y: Ints, unseen: Ints, test: Ints, rng: np.random.Generator, *, real: bool
    ) -> list[NDArray]:
        """Code that counts on the class balance may refuse those, so also with a single label changed."""
        wrong, lopsided = y.copy(), y.copy()
        wrong[unseen] = (y[unseen] + rng.integers(1, self.count, len(unseen))) % self.count
        lopsided[unseen] = np.bincount(y[unseen], minlength=self.count).argmin()
        if len(test) > 2 * self.count:
            lopsided[rng.choice(test, self.count, replace=False)] = np.arange(self.count)
        changed = [wrong, lopsided]
        if real:
            counts, single = np.bincount(y), y.copy()
            single[test[counts[y[test]].argmin()]] = counts.argmax()
            changed.append(single)
        return [labels for labels in changed if np.isin(y, labels).all()]

    def output_scale(self, y: Ints, scores: Floats) -> float:
        """Probability, or else the SD of the decision values."""
        return 1.0 if ((scores >= 0) & (scores <= 1)).all() else scores.std()

    def control(self, column: pd.Series) -> tuple[Self, Ints]:
        """A measurement is cut into quantiles."""
        values = pd.factorize(column, sort=True)[0]
        y = values if values.max() < self.count else quantile_bins(values, self.count)
        y = y if y.any() else np.sign(values)
        return replace(self, classes=self.classes[: y.max() + 1]), y.astype(self.dtype)

    def lines(self, y: Ints) -> Bools:
        return np.unique(y)[:, None] == y

    def label_scores(self, y: Ints) -> Floats:
        lines = self.lines(y).astype(float)
        lines -= lines.mean(axis=1, keepdims=True)
        return lines / max(np.sqrt((lines**2).sum() / len(y)), TINY)


TARGET = Classes
