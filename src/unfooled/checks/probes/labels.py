"""Give a fold's unseen rows other labels, and watch that fold's outputs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from unfooled.candidates.contract import Setup
from unfooled.checks.probes.bench import REAL, Bench, Trial, toward
from unfooled.checks.probes.planting import starting_labels
from unfooled.stats.folds import Folding
from unfooled.stats.leak import LEVEL, above_zero
from unfooled.stats.outputs import Fold, tested_rows

MOST_FOLDS = 20
DIRECTION_TRIALS = 30
Variants = Callable[[Trial, np.random.Generator], Iterator[Trial]]


@dataclass(frozen=True)
class Moved:
    change: float
    trial: Trial | None = None
    """The trial whose outputs moved most."""
    doubtful: bool = False
    """Whether a random generator that the folds share could explain it."""


def _permuted(trial: Trial, rng: np.random.Generator) -> Trial:
    labels = trial.labels.copy()
    labels[trial.test] = rng.permutation(labels[trial.test])
    return replace(trial, labels=labels)


def _permutations(trial: Trial, rng: np.random.Generator) -> Iterator[Trial]:
    return (_permuted(trial, rng) for _ in range(2))


def _replacements(trial: Trial, rng: np.random.Generator) -> Iterator[Trial]:
    """Other labels for every row outside the training set, later time blocks included.

    All wrong, to upset selection and tuning; and lopsided, to upset class weights and means. Code that counts
    on the class balance may refuse those, so also with a single label changed, and merely permuted.
    """
    y, classes = trial.labels, trial.setup.problem.design.classes
    unseen = np.setdiff1d(np.arange(len(y)), trial.setup.folds[0][0])
    wrong, lopsided = y.copy(), y.copy()
    if classes:
        wrong[unseen] = (y[unseen] + rng.integers(1, classes, len(unseen))) % classes
        lopsided[unseen] = np.bincount(y[unseen], minlength=classes).argmin()
        if len(trial.test) > 2 * classes:
            lopsided[rng.choice(trial.test, classes, replace=False)] = np.arange(classes)
    else:
        wrong[unseen] = y.min() + y.max() - y[unseen]
        lopsided[unseen] = rng.choice(y[y >= np.median(y)], len(unseen))
    changed = [wrong, lopsided]
    if classes and np.array_equal(y, trial.setup.problem.design.y):
        counts = np.bincount(y)
        changed.append(y.copy())
        changed[-1][trial.test[counts[y[trial.test]].argmin()]] = counts.argmax()
    valid = [labels for labels in changed if not classes or np.isin(y, labels).all()]
    return iter([*(replace(trial, labels=labels) for labels in valid), _permuted(trial, rng)])


def _refolded(trial: Trial, folds: list[Fold], only: int) -> Trial:
    folding = Folding(trial.setup.folding.design, folds)
    return replace(trial, setup=replace(trial.setup, folding=folding, only=only))


def _merged_folds(folding: Folding) -> list[Fold]:
    """Most folds merged into the first, whose labels then dominate any choice made on all rows."""
    kept = len(folding.folds) * 2 // 5
    if folding.design.forward or not kept:
        return list(folding.folds)
    tests = [np.sort(tested_rows(folding.folds[kept:])), *(test for _, test in folding.folds[:kept])]
    return [(np.setdiff1d(np.arange(len(folding.fold)), test), test) for test in tests]


def _trials(setup: Setup, effort: int) -> list[list[Trial]]:
    """Rounds over the real folds, each from other labels; then a round on one very large test fold."""
    total = len(setup.folding.folds)
    numbers = np.unique(np.linspace(0, total - 1, min(total, MOST_FOLDS)).round().astype(int)).tolist()
    vectors, large = list(islice(starting_labels(setup), 4 * effort)), _merged_folds(setup.folding)
    rounds = [[Trial(replace(setup, only=number), y) for number in numbers] for y in vectors[: effort + 1]]
    return [*rounds, [_refolded(Trial(setup, y), large, 0) for y in vectors]]


def _search(bench: Bench, rounds: list[list[Trial]], variants: Variants) -> Moved | None:
    """None if there is a real fold on which no variant ran."""
    found, unprobed = Moved(0.0), {trial.test.tobytes() for trial in rounds[0]}
    rng = np.random.default_rng([rounds[0][0].setup.seed, 3])
    for trial in chain(*rounds):
        if (moved := bench.largest(trial, variants(trial, rng))) is not None:
            unprobed.discard(trial.test.tobytes())
            found = Moved(moved, trial) if moved > found.change else found
        if found.change > REAL:
            return found
    return None if unprobed else found


def _delayed(trial: Trial, rng: np.random.Generator) -> Iterator[Trial]:
    """The same fold with the first one run again before it, which only code with a memory can notice."""
    folds, place = trial.setup.folding.folds, trial.setup.only or 0
    return (_refolded(trial, [folds[0]] * extra + list(folds), place + extra) for extra in (1, 2))


def _follows_labels(bench: Bench, trial: Trial) -> bool:
    """Whether the outputs move toward the test labels, as a shifted random stream has no reason to."""
    rng, first = np.random.default_rng([trial.setup.seed, 5]), bench.outputs(trial)
    pulls = [
        toward(other.labels[trial.test], (outputs.scores - first.scores)[0])
        for other in (_permuted(trial, rng) for _ in range(DIRECTION_TRIALS))
        if (outputs := bench.attempt(other))
    ]
    return len(pulls) > 2 and above_zero(np.array(pulls), LEVEL)


def probe_labels(bench: Bench, setup: Setup, effort: int) -> Moved | None:
    """An honest fold's outputs stay as they were, with one exception that has to be told from a leak.

    One fold's test rows are the others' training rows. If the folds share a random generator, their labels
    can set how many numbers the earlier folds draw, as in oversampling. That cannot happen to a fold that is
    run alone, and hardly when the class counts are kept. A model carried from fold to fold is clean when run
    alone too, but not with the counts kept.
    """
    rounds = _trials(setup, effort)
    found = _search(bench, rounds, _replacements)
    if found is None or not found.change:
        return found
    apart = [[_refolded(trial, trial.setup.folds, 0) for trial in trials] for trials in rounds]
    alone = _search(bench, apart, _replacements)
    if alone and alone.change:
        return alone
    kept, memory = _search(bench, rounds, _permutations), _search(bench, rounds, _delayed)
    if not (memory and memory.change):
        # Coarse outputs, which get more effort, can hide a shared generator by luck.
        return replace(found, doubtful=effort > 1 and not (kept and kept.change))
    if kept and kept.trial:
        return replace(kept, doubtful=not _follows_labels(bench, kept.trial))
    return kept if alone and kept else replace(found, doubtful=True)
