"""Give a fold's unseen rows other labels, and watch that fold's outputs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from unfooled.candidates.contract import Setup
from unfooled.checks.probes.planting import starting_labels
from unfooled.checks.probes.prober import REAL, Attempt, Prober, toward
from unfooled.design.folds import Folding
from unfooled.stats.leak import LEVEL, above_zero
from unfooled.stats.outputs import Fold, tested_rows

MOST_FOLDS = 20
DIRECTION_ATTEMPTS = 30
Variants = Callable[[Attempt, np.random.Generator], Iterator[Attempt]]


@dataclass(frozen=True)
class Moved:
    change: float
    attempt: Attempt | None = None
    """The attempt whose outputs moved most."""
    doubtful: bool = False
    """Whether a random generator that the folds share could explain it."""


def _permuted(attempt: Attempt, rng: np.random.Generator) -> Attempt:
    labels = attempt.labels.copy()
    labels[attempt.test] = rng.permutation(labels[attempt.test])
    return replace(attempt, labels=labels)


def _permutations(attempt: Attempt, rng: np.random.Generator) -> Iterator[Attempt]:
    return (_permuted(attempt, rng) for _ in range(2))


def _replacements(attempt: Attempt, rng: np.random.Generator) -> Iterator[Attempt]:
    """Other labels for every row outside the training set, later time blocks included."""
    y, design = attempt.labels, attempt.setup.problem.design
    unseen = np.setdiff1d(np.arange(len(y)), attempt.setup.folds[0][0])
    wrong = design.target.wrong_labels(y, unseen, attempt.test, rng, real=np.array_equal(y, design.y))
    return iter([*(replace(attempt, labels=labels) for labels in wrong), _permuted(attempt, rng)])


def _refolded(attempt: Attempt, folds: list[Fold], only: int) -> Attempt:
    folding = Folding(attempt.setup.folding.design, folds)
    return replace(attempt, setup=replace(attempt.setup, folding=folding, only=only))


def _merged_folds(folding: Folding) -> list[Fold]:
    """Most folds merged into the first, whose labels then dominate any choice made on all rows."""
    kept = len(folding.folds) * 2 // 5
    if folding.design.timed or not kept:
        return list(folding.folds)
    tests = [np.sort(tested_rows(folding.folds[kept:])), *(test for _, test in folding.folds[:kept])]
    return [(np.setdiff1d(np.arange(len(folding.fold)), test), test) for test in tests]


def _attempts(setup: Setup, effort: int) -> list[list[Attempt]]:
    """Rounds over the real folds, each from other labels; then a round on one very large test fold."""
    total = len(setup.folding.folds)
    numbers = np.unique(np.linspace(0, total - 1, min(total, MOST_FOLDS)).round().astype(int)).tolist()
    vectors, large = list(islice(starting_labels(setup), 4 * effort)), _merged_folds(setup.folding)
    rounds = [[Attempt(replace(setup, only=number), y) for number in numbers] for y in vectors[: effort + 1]]
    return [*rounds, [_refolded(Attempt(setup, y), large, 0) for y in vectors]]


def _search(prober: Prober, rounds: list[list[Attempt]], variants: Variants) -> Moved | None:
    """None if there is a real fold on which no variant ran."""
    found, unprobed = Moved(0.0), {attempt.test.tobytes() for attempt in rounds[0]}
    rng = np.random.default_rng([rounds[0][0].setup.seed, 3])
    for attempt in chain(*rounds):
        if (moved := prober.largest(attempt, variants(attempt, rng))) is not None:
            unprobed.discard(attempt.test.tobytes())
            found = Moved(moved, attempt) if moved > found.change else found
        if found.change > REAL:
            return found
    return None if unprobed else found


def _delayed(attempt: Attempt, rng: np.random.Generator) -> Iterator[Attempt]:
    """The same fold with the first one run again before it, which only code with a memory can notice."""
    folds, place = attempt.setup.folding.folds, attempt.setup.only or 0
    return (_refolded(attempt, [folds[0]] * extra + list(folds), place + extra) for extra in (1, 2))


def _follows_labels(prober: Prober, attempt: Attempt) -> bool:
    """Whether the outputs move toward the test labels, as a shifted random stream has no reason to."""
    rng, first = np.random.default_rng([attempt.setup.seed, 5]), prober.outputs(attempt)
    ordinal = attempt.setup.problem.target.ordinal
    pulls = [
        toward(ordinal(other.labels[attempt.test]), (outputs.scores - first.scores)[0])
        for other in (_permuted(attempt, rng) for _ in range(DIRECTION_ATTEMPTS))
        if (outputs := prober.tried(other))
    ]
    return len(pulls) > 2 and above_zero(np.array(pulls), LEVEL)


def probe_labels(prober: Prober, setup: Setup, effort: int) -> Moved | None:
    """An honest fold's outputs stay as they were, with one exception that has to be told from a leak.

    One fold's test rows are the others' training rows. If the folds share a random generator, their labels
    can set how many numbers the earlier folds draw, as in oversampling. That cannot happen to a fold that is
    run alone, and hardly when the class counts are kept. A model carried from fold to fold is clean when run
    alone too, but not with the counts kept.
    """
    rounds = _attempts(setup, effort)
    found = _search(prober, rounds, _replacements)
    if found is None or not found.change:
        return found
    apart = [[_refolded(attempt, attempt.setup.folds, 0) for attempt in attempts] for attempts in rounds]
    alone = _search(prober, apart, _replacements)
    if alone and alone.change:
        return alone
    kept, memory = _search(prober, rounds, _permutations), _search(prober, rounds, _delayed)
    if not (memory and memory.change):
        # Coarse outputs, which get more effort, can hide a shared generator by luck.
        return replace(found, doubtful=effort > 1 and not (kept and kept.change))
    if kept and kept.attempt:
        return replace(kept, doubtful=not _follows_labels(prober, kept.attempt))
    return kept if alone and kept else replace(found, doubtful=True)
