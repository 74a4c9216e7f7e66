"""How often the intervals of `confirmation.metrics` hold the truth: `python -m benchmarks.coverage`."""

import argparse
from collections import Counter

import numpy as np
from scipy.special import expit

from unfooled.paper.measures import measured, usual_measures
from unfooled.stats.sample import Sample
from unfooled.targets.classes import Classes
from unfooled.targets.contract import Target
from unfooled.targets.numbers import Numbers

TWO, AMOUNT = Classes("y", np.arange(2), 1), Numbers()
WORLDS = {
    "300 rows, 35% events": (TWO, 300, 1, 1.2, -0.8),
    "300 rows, 8% events": (TWO, 300, 1, 1.2, -3.0),
    "50 rows": (TWO, 50, 1, 1.2, 0.0),
    "80 rows, AUC 0.95": (TWO, 80, 1, 4.0, 0.0),
    "30 people of 10 rows": (TWO, 30, 10, 1.2, 0.0),
    "a measurement, 100 rows": (AMOUNT, 100, 1, 1.0, 0.0),
    "a measurement, 30 people of 10 rows": (AMOUNT, 30, 10, 1.0, 0.0),
}
"""The target, the units, the rows of each, the effect and the offset."""


def draw(
    target: Target, units: int, size: int, effect: float, offset: float, seed: int
) -> tuple[Sample, np.ndarray]:
    """A unit's rows share half the variance of the prediction, and half that of what it misses."""
    rng, unit = np.random.default_rng(seed), np.repeat(np.arange(units), size)
    seen, unseen = (rng.standard_normal((2, units))[:, unit] + rng.standard_normal((2, len(unit)))) / np.sqrt(
        2
    )
    linear = effect * seen + offset
    if target is AMOUNT:
        y, guess = linear + unseen, linear[:, None]
    else:
        y, guess = (linear + 1.7 * unseen > 0).astype(int), expit(np.column_stack([-linear, linear]))
    return target.sample(y[None], target.guessed(guess), np.zeros(len(y), dtype=int)), unit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=400)
    for name, (target, units, *rest) in WORLDS.items():
        measures, held, given = usual_measures(target), Counter[str](), Counter[str]()
        population = draw(target, 300_000, 1, *rest[1:], seed=10**6)[0]
        truth = {measure.name: measure(population)[0] for measure in measures}
        for seed in range(parser.parse_args().samples):
            for each in measured(measures, *draw(target, units, *rest, seed=seed), 0.05):
                if each.lower is not None and each.upper is not None:
                    given[each.name] += 1
                    held[each.name] += each.lower <= truth[each.name] <= each.upper
        print(
            f"{name}: {', '.join(f'{metric} {held[metric] / count:.0%}' for metric, count in given.items())}"
        )


if __name__ == "__main__":
    main()
