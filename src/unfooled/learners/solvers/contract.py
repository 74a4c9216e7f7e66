"""What every block solver offers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.learners.folds import FoldFeatures, Pair
from unfooled.learners.refits import Request
from unfooled.stats.outputs import Bools, Floats, Ints, Outputs, joined

EXACT = 1e-6
"""The tolerance of a direct solver, as a share of the outputs' size."""
IN_DISTRIBUTION = math.inf
"""The tolerance of a solver that grows trees by the estimator's rules, but not the very same trees."""
WORKING_FLOATS = 2**17
"""A solver's working arrays are about this long, so that they stay in the processor's cache."""


@dataclass(frozen=True)
class Solver:
    """A faster way to a stock estimator's outputs, which real fits must confirm to within `tolerance`."""

    name: str
    solve: Callable[[FoldFeatures, NDArray, Request], Outputs]
    """Takes training labels (B, n) that hold every class, and is always asked for scores.

    It raises `Unsuited` to decline the features, and gives NaN scores to decline one label vector.
    """
    tolerance: float = EXACT
    batched: bool = True
    """Whether many label vectors at once cost little more than one."""
    points: Sequence[Any] = ()
    """A search's route at each of its grid points."""


def is_valid(model: Any) -> bool:
    """Whether scikit-learn accepts its settings. If not, a real fit says what is wrong with them."""
    try:
        model._validate_params()
    except ValueError:
        return False
    return True


def pieces(count: int, floats_each: int, least: int = 1) -> list[slice]:
    """Runs of label vectors that are small enough to work on together."""
    size = max(least, WORKING_FLOATS // max(1, floats_each))
    return [slice(start, start + size) for start in range(0, count, size)]


def indicators(labels: NDArray, classes: int) -> Bools:
    """(B, K, n)."""
    return labels[:, None, :] == np.arange(classes, dtype=labels.dtype)[:, None]


def class_counts(labels: NDArray, classes: int) -> Ints:
    """(B, K)."""
    return np.stack([(labels == code).sum(axis=1, dtype=np.int32) for code in range(classes)], axis=1)


def row_weights(class_weight: object, labels: NDArray, request: Request) -> Floats | None:
    """(B, n): scikit-learn's reading of `class_weight`."""
    if class_weight is None or request.classes is None:
        return None
    if isinstance(class_weight, dict):
        return np.array([float(class_weight.get(label, 1)) for label in request.classes.tolist()])[labels]
    weights = labels.shape[1] / (request.class_count * class_counts(labels, request.class_count))
    return np.take_along_axis(weights, labels, axis=1)


def _duplicates(pair: Pair) -> tuple[Ints, Ints]:
    """The test rows that repeat an earlier one, and which one."""
    test = np.asarray(pair.test, dtype=np.float64)
    _, kinds, counts = np.unique(test.sum(axis=1), return_inverse=True, return_counts=True)
    suspects = np.flatnonzero(counts[kinds] > 1)
    seen: dict[bytes, int] = {}
    firsts = np.array(
        [seen.setdefault((test[at] + 0.0).tobytes(), at) for at in suspects.tolist()], dtype=np.intp
    )
    return suspects[firsts != suspects], firsts[firsts != suspects]


def with_duplicates_tied(values: Floats, features: FoldFeatures) -> Floats:
    """A matrix product can round identical test rows apart, which would break their tie in a ranking."""
    repeats, firsts = features.shared(_duplicates)
    values[..., repeats] = values[..., firsts]
    return values


def in_order(parts: Sequence[Outputs], positions: Sequence[Ints]) -> Outputs:
    """One block from parts that hold the label vectors at `positions`."""
    if len(parts) == 1:
        return parts[0]
    return vectors_of(joined(parts, axis=0), np.argsort(np.concatenate(positions)))


def vectors_of(block: Outputs, chosen: Ints) -> Outputs:
    probabilities = None if block.probabilities is None else block.probabilities[chosen]
    return Outputs(block.predictions[chosen], block.scores[chosen], probabilities)
