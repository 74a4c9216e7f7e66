"""Change a fold's test rows, and watch the outputs of those that were left alone."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from unfooled.candidates.contract import Setup
from unfooled.checks.probes.planting import starting_labels
from unfooled.checks.probes.prober import REAL, Attempt, Prober, change, toward
from unfooled.stats.outputs import Ints


@dataclass(frozen=True)
class Reordered:
    change: float
    help: float
    """How far the part of the outputs that stays with the position follows the labels, as a z score."""


def _halves(attempt: Attempt) -> tuple[Ints, Ints]:
    """Places in the test fold to watch, and rows to change. In time, a row may draw on those before it."""
    design, (train, test) = attempt.setup.problem.design, attempt.setup.folds[0]
    when = design.clock.step if design.clock else design.block
    order = np.argsort(when[test], kind="stable")
    watched = order[: (len(test) + 1) // 2]
    return watched, np.setdiff1d(np.arange(len(design.y)), np.concatenate([train, test[watched]]))


def _outlying(attempt: Attempt, rows: Ints, rng: np.random.Generator) -> Attempt:
    """Columns move by very different amounts, since moving all alike leaves nearest neighbours alone."""
    features = attempt.setup.problem.features
    steps = np.zeros((len(features), features.changeable), dtype=np.float32)
    steps[rows] = rng.uniform(1, 5, steps[rows].shape) * 10 ** rng.uniform(-1, 1, features.changeable)
    return attempt.on_features(features.shifted(steps))


def _copied(attempt: Attempt, rows: Ints, rng: np.random.Generator) -> Attempt:
    """The rows become copies of a training row: this reaches text, and no code can call it out of range."""
    features, train = attempt.setup.problem.features, attempt.setup.folds[0][0]
    source = np.arange(len(features))
    source[features.replaceable(rows, train)] = rng.choice(train)
    return attempt.on_features(features.rearranged(source))


def probe_features(prober: Prober, setups: list[Setup], count: int) -> float | None:
    """The largest change in `count` attempts; None if the candidate took none of the changed tables."""
    rng = np.random.default_rng([setups[0].seed, 6])
    changes = []
    for number, labels in enumerate(islice(starting_labels(setups[0]), count)):
        attempt = Attempt(setups[number % len(setups)], labels)
        watched, rows = _halves(attempt)
        attempt = replace(attempt, watched=watched)
        moved = prober.largest(attempt, (alter(attempt, rows, rng) for alter in (_outlying, _copied)))
        if moved is not None:
            changes.append(moved)
        if moved and moved > REAL:
            break
    return max(changes, default=None)


def probe_order(prober: Prober, setups: list[Setup]) -> Reordered | None:
    """Reverse each fold's test rows. Their outputs should go with them."""
    changes, pulls = [], []
    for setup in setups:
        attempt, features = Attempt(setup, setup.problem.design.y), setup.problem.features
        source = np.arange(len(features))
        source[attempt.test] = attempt.test[::-1]
        mirrored = replace(attempt.on_features(features.rearranged(source)), labels=attempt.labels[source])
        before, after = prober.tried(attempt), prober.tried(replace(mirrored, watched=slice(None, None, -1)))
        if before is None or after is None:
            return None
        changes.append(change(setup.problem, before, after))
        labels = setup.problem.target.ordinal(attempt.labels[attempt.test])
        pull = toward(labels, (before.scores - after.scores)[0])
        pulls.append(pull * np.sqrt(len(np.unique(setup.problem.design.unit[attempt.test])) / 2))
    return Reordered(max(changes), float(np.sum(pulls) / np.sqrt(len(pulls))))
