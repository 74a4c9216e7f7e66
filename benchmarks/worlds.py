"""Simulated studies whose truth is known. Each draws a table, and many more rows from the same population."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import ndtri

from benchmarks.hard_worlds import Study

POPULATION = 8000


@dataclass(frozen=True)
class World:
    name: str
    rows: int = 200
    features: int = 8
    classes: int = 2
    """0 for regression."""
    effect: float = 0.7
    """The signal's SD, beside noise of SD 1."""
    informative: int = 3
    positives: float = 0.5
    factor: bool = False
    """Whether the informative features share one cause, as co-expressed genes do."""
    curved: bool = False
    skewed: bool = False
    group_size: int = 1
    group_labels: bool = False
    """Whether a group has one label."""
    sites: int = 0
    memory: float = 0.0
    """Lag-1 autocorrelation of the features and the noise."""
    trend: float = 0.0
    confound: bool = False
    models: tuple[str, ...] = ("linear",)
    metric: str | None = None

    @property
    def title(self) -> str:
        return self.name

    def data(self) -> dict:
        roles = {
            "group": "subject" if self.group_size > 1 else None,
            "site": "site" if self.sites else None,
            "time": "day" if self.memory else None,
            "confounds": ["age"] if self.confound else None,
        }
        return {
            "path": "simulated",
            "target": "y",
            "task": "classification" if self.classes else "regression",
        } | roles

    def plan(self) -> dict:
        """Of several candidates, each has one feature."""
        candidates = {f"m{n}": {"model": model} for n, model in enumerate(self.models)}
        if len(candidates) > 1:
            candidates = {name: each | {"features": [f"x{name[1:]}"]} for name, each in candidates.items()}
        return {"data": self.data(), "candidates": candidates, "decision": {"metric": self.metric}}

    def study(self, seed: int) -> Study:
        rng, count = np.random.default_rng([seed, *self.name.encode()]), self.rows + POPULATION
        values = rng.standard_normal((count, self.features + 1))
        if self.skewed:
            values[:, -1] = (np.exp(values[:, -1]) - np.exp(0.5)) / 2.16
        columns, subject = {}, np.arange(count) // self.group_size
        if self.memory:
            values = lfilter([np.sqrt(1 - self.memory**2)], [1, -self.memory], values, axis=0)
            values += self.trend * np.linspace(0, count / self.rows, count)[:, None]
            columns["day"] = np.arange(count, dtype=float)
        if self.group_size > 1:
            shared = rng.standard_normal((subject[-1] + 1, self.features + 1))[subject]
            values = np.sqrt(0.7) * shared + np.sqrt(0.3) * values
            columns["subject"] = pd.array([f"s{number}" for number in subject], dtype="str")
        X, source = values[:, :-1].copy(), shared if self.group_labels else values
        signal = source[:, : self.informative].sum(axis=1) / np.sqrt(self.informative)
        if self.curved:
            signal = source[:, 0] * source[:, 1]
        if self.factor:
            signal = values[:, 0]
            X[:, 1 : self.informative] += signal[:, None]
        latent = self.effect * signal + source[:, -1]
        if self.sites:
            site = rng.integers(self.sites, size=count)
            X += rng.standard_normal((self.sites, self.features))[site]
            latent += 0.7 * rng.standard_normal(self.sites)[site]
            columns["site"] = pd.array([f"c{number}" for number in site], dtype="str")
        if self.confound:
            columns["age"] = rng.standard_normal(count)
            X += 0.7 * columns["age"][:, None]
            latent += columns["age"]
        shares = (
            [1 - self.positives] if self.classes == 2 else np.arange(1, self.classes) / max(1, self.classes)
        )
        y = np.digitize(latent, ndtri(shares) * np.hypot(self.effect, 1)) if self.classes else latent
        frame = pd.DataFrame(X).add_prefix("x").assign(**columns, y=y.astype(float))
        return Study(frame[: self.rows], self.plan(), frame[self.rows :] if self.effect else None)


EFFECTS = [
    World("Binary, 60 rows", rows=60, effect=1.6),
    World("Imbalanced, 10% of 300", rows=300, positives=0.1, effect=1.2),
    World("Wide, 100 x 300", rows=100, features=300, informative=30, factor=True, effect=1.6),
    World("Three classes", rows=240, classes=3, effect=1),
    World("Regression, skewed errors", classes=0, skewed=True),
    World("Groups, one label each", rows=320, group_size=4, group_labels=True, effect=1.6),
    World("Groups, regression", rows=320, classes=0, group_size=4, effect=1.2),
    World("Sites, AUC", rows=240, sites=4, effect=0.9),
    World("Time, autocorrelation 0.8", rows=800, classes=0, memory=0.8, effect=1.2),
    World("Time, autocorrelation 0.95", rows=2000, classes=0, memory=0.95, effect=1.5, features=4),
    World("Curved, kNN", rows=300, features=3, curved=True, effect=1.5, models=("knn",)),
]
NULLS = [
    World("No effect: rows", effect=0),
    World("No effect: groups", rows=240, group_size=4, group_labels=True, effect=0, models=("knn",)),
    World("No effect: sites", rows=240, sites=4, effect=0, metric="accuracy"),
    World("No effect: groups and sites", rows=320, group_size=4, sites=3, effect=0),
    World("No effect: confound", classes=0, confound=True, effect=0),
    World("No effect: shared trend", rows=600, classes=0, memory=0.5, trend=2, effect=0),
    World("No effect: 20 candidates", rows=120, features=20, effect=0, models=("ridge",) * 20),
]
