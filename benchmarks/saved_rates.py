"""Saved predictions beside McNemar's and DeLong's tests, and their wrong accepts. Takes two minutes."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

from benchmarks.publish import markdown, publish
from unfooled.stats.metrics import METRICS
from unfooled.stats.seeds import SeedComparison
from unfooled.targets.classes import Classes
from unfooled.targets.numbers import Numbers
from unfooled.verdict.confirmation import interval_of

ALPHA = 0.05
Z = stats.norm.isf(ALPHA / 2)
Rng = np.random.Generator


@dataclass
class World:
    metric: str
    y: np.ndarray
    unit: np.ndarray
    baseline: list[np.ndarray]
    candidates: list[list[np.ndarray]]
    """Each has a column for each seed."""

    def interval(self) -> tuple[float, float]:
        target = Classes.of("y", [0, 1]) if self.y.dtype.kind == "i" else Numbers()

        def samples(columns: list[np.ndarray]) -> list:
            return [
                target.sample(self.y[None], target.outputs(each[:, None]), self.unit * 0) for each in columns
            ]

        each = (
            SeedComparison(METRICS[self.metric], samples(c), samples(self.baseline), self.unit)
            for c in self.candidates
        )
        best = max(each, key=lambda comparison: comparison.gain)
        estimate = best.estimate(lambda *pair: target.phantoms(*pair, []), ALPHA, len(self.candidates))
        return interval_of(estimate, ALPHA) if estimate else (-np.inf, np.inf)

    def classical(self) -> tuple[float, float]:
        """A z statistic and a standard error that take rows as independent, for the first seed of each."""
        new, old = self.candidates[0][0], self.baseline[0]
        if self.metric == "roc_auc":
            ours, theirs = (each[self.y == 1, None] > each[self.y == 0] for each in (new, old))
            wins = ours * 1.0 - theirs
            error = np.hypot(stats.sem(wins.mean(axis=0)), stats.sem(wins.mean(axis=1)))
            return wins.mean() / error, error
        if self.metric == "accuracy":
            wins = ((new > 0) == self.y) * 1.0 - ((old > 0) == self.y)
            return wins.sum() / np.sqrt(max(1, np.abs(wins).sum())), stats.sem(wins)
        wins = np.abs(old - self.y) - np.abs(new - self.y)
        return wins.mean() / stats.sem(wins), stats.sem(wins)


def classes(
    metric: str, sizes: list[int], *, lead: float = 0, seeds: int = 1, candidates: int = 1
) -> Callable[[Rng], World]:
    """Skill varies by cluster, and by seed where there are several. The candidates' is higher by `lead`."""

    def world(rng: Rng) -> World:
        unit = np.arange(len(sizes)).repeat(sizes)
        y, shared = rng.integers(2, size=len(unit)), rng.standard_normal(len(unit))

        def model(skill: float) -> list[np.ndarray]:
            skills = skill + (max(sizes) > 1) * rng.standard_normal(len(sizes))[unit]
            luck = (seeds > 1) * 0.4 * rng.standard_normal(seeds)
            return [
                (skills + each) * (y - 0.5) + 0.8 * shared + 0.6 * rng.standard_normal(len(y))
                for each in luck
            ]

        return World(metric, y, unit, model(1.5), [model(1.5 + lead) for _ in range(candidates)])

    return world


def numbers(rng: Rng) -> World:
    unit, y = np.arange(200) // 8, rng.standard_normal(200)
    old, new = y + np.exp(rng.standard_normal((2, 25)) / 2)[:, unit] * rng.standard_normal((2, 200))
    return World("neg_mean_absolute_error", y, unit, [old], [[new]])


AGREEMENT = {
    "Accuracy against McNemar, 500 rows": classes("accuracy", [1] * 500, lead=0.25),
    "AUC against DeLong, 300 rows": classes("roc_auc", [1] * 300, lead=0.2),
}
NO_GAIN = {
    "Accuracy, 100 independent rows": classes("accuracy", [1] * 100),
    "Accuracy, 30 clusters of 10": classes("accuracy", [10] * 30),
    "Accuracy, 12 clusters of 4 to 48": classes("accuracy", list(range(4, 52, 4))),
    "AUC, 20 clusters of 10": classes("roc_auc", [10] * 20),
    "Absolute error, 25 clusters of 8": numbers,
    "Accuracy, 200 rows, 3 seeds of each": classes("accuracy", [1] * 200, seeds=3),
    "Accuracy, 30 clusters, the best of 5": classes("accuracy", [6] * 30, candidates=5),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2027)
    arguments, agreement, wrong = parser.parse_args(), [], []
    for place, (name, make) in enumerate((AGREEMENT | NO_GAIN).items()):
        worlds = (make(np.random.default_rng([arguments.seed, place, n])) for n in range(arguments.worlds))
        lower, upper, z, error = np.array([[*each.interval(), *each.classical()] for each in worlds]).T
        row = [name, f"{np.mean(lower > 0):.1%}", f"{np.mean(z > Z):.1%}"]
        if name in AGREEMENT:
            widths = np.median((upper - lower) / (2 * Z * error))
            agreement.append([*row, f"{np.mean((lower > 0) == (z > Z)):.1%}", f"{widths:.2f}"])
        else:
            wrong.append(row)
        print(*(agreement if name in AGREEMENT else wrong)[-1], sep=" | ", flush=True)
    parts = [
        f"Each row is from {arguments.worlds} worlds. With independent rows and a small real gain:",
        markdown(
            ["World", "Accepted", "By that test", "Same decision", "Ratio of the intervals' widths"],
            agreement,
        ),
        (
            "With no gain. The usual test is McNemar's, DeLong's or a paired t, on the rows and the first"
            " column of each:"
        ),
        markdown(["World", "Wrongly accepted", "By the usual test"], wrong),
    ]
    publish("saved-predictions.md", "saved_rates", "\n\n".join(parts))


if __name__ == "__main__":
    main()
