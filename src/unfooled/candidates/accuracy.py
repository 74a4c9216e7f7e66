"""Second tests of a function that returns plain accuracy, whose chance level depends on how it splits."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from unfooled.candidates.shuffles import Null
from unfooled.stats.leak import CEILING_MARGIN
from unfooled.stats.outputs import Floats

Accuracy = Callable[[NDArray, NDArray], float]
STANDARD_ERRORS = 3
NEAR = 0.1
"""How far from a half the weight may be for the scored rows to count as balanced."""


def _weights(accuracy: Accuracy, X: NDArray, y: NDArray, runs: int, seed: int) -> Floats:
    """For each run, the common class's share of the scored rows, overstated by any needless errors.

    The rows are moved into clusters of one size. One holds every rare row, and as many common ones. An honest
    model at its best gets just those common rows wrong, so its error rate tells how much they count.
    """
    rng, rare = np.random.default_rng(seed), int(y.sum())
    columns = np.arange(X.shape[1]) % (len(y) // (2 * rare))
    errors = []
    for _ in range(runs):
        rank = rng.permutation(len(y))
        cluster = rank // (2 * rare)
        moved = X + np.ceil(6 * X.std()) * (cluster[:, None] == columns)
        errors.append(1 - accuracy(moved, (rank < rare).astype(int)))
    return np.array(errors) * (len(y) - rare) / rare


def against_own_chance(accuracy: Accuracy, X: NDArray, y: NDArray, accuracies: Floats, seed: int) -> Null:
    """The real and shuffled `accuracies`, beside the chance level of the rows that the function scores.

    A function that balances the classes before its split is scored on balanced rows, where chance is a half
    and not the majority's share. `y` is 1 for the rarer class.
    """
    weights, majority = _weights(accuracy, X, y, len(accuracies), seed), 1 - y.mean()
    doubt = STANDARD_ERRORS * weights.std(ddof=1) / np.sqrt(len(weights))
    low, high = weights.mean() - doubt, weights.mean() + doubt
    chance = min(majority, max(high, 1 - low))
    as_given = high > majority - CEILING_MARGIN
    balanced = abs(weights.mean() - 0.5) < NEAR or accuracies[1:].mean() < 0.5 + CEILING_MARGIN
    return Null(accuracies, accuracies[None] - chance - CEILING_MARGIN, True, as_given or balanced)


def on_tossed_labels(accuracy: Accuracy, X: NDArray, runs: int, seed: int) -> Null:
    """Accuracy on labels that are each the toss of a coin.

    A shuffle keeps the classes' sizes, so after an unstratified split the class that is short in training is
    common in the test rows. An honest model that favours it, as kNN after SMOTE does, beats a half on
    shuffled labels but not on these.
    """
    labels = np.random.default_rng(seed).integers(2, size=(runs, len(X)))
    accuracies = np.array([accuracy(X, y) for y in labels])
    return Null(accuracies, accuracies[None] - 0.5 - CEILING_MARGIN, True)
