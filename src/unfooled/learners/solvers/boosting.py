"""Histogram boosting: the columns are binned once, and compiled code grows each label vector's trees.

The rules are the estimator's. Sums are in single precision, so splits that nearly tie may fall the other way.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from unfooled.learners.folds import FoldFeatures, Pair, Unsuited
from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import IN_DISTRIBUTION, Solver, indicators, is_valid, row_weights
from unfooled.stats.outputs import Floats, Outputs

if TYPE_CHECKING:
    from unfooled.learners.compiled.boosting import Bins

NAME = "compiled boosting grower"
MOST_BINS = 255
MOST_ROWS = 2**24
"""Counts must be exact as 32-bit floats."""
_UNDERSTOOD = (
    *("learning_rate", "max_iter", "max_leaf_nodes", "max_depth", "min_samples_leaf", "l2_regularization"),
    *("max_bins", "early_stopping", "random_state", "class_weight"),
)
_STOPS_EARLY_ABOVE = 10_000
"""With `early_stopping="auto"`, rows are then set aside, and which ones depends on the labels."""


@dataclass(frozen=True)
class Recipe:
    """How to boost, in terms that the libraries share."""

    rounds: int
    rate: float
    leaves: int | None
    depth: int | None
    least_rows: int
    l2: float
    bins: int
    least_hessian: float = 1e-3
    least_gain: float = 0
    class_weight: object = None
    positive_weight: float = 1
    """Of the second of two classes."""
    rows_by_hessian: bool = False
    """Whether a row counts toward `least_rows` by its hessian, against the mean in the leaf that is split."""
    damping: float = 1
    """A factor on the hessians."""
    row_share: float = 1
    column_share: float = 1
    """What each round samples."""
    rounds_columns: bool = False
    """Whether the number of columns is rounded to the nearest, rather than down."""
    seed: int = 0


def _edges(ordered: Floats, most: int) -> Floats:
    """Halfway between a column's distinct values or, if it has too many, at its quantiles."""
    steps = np.flatnonzero(ordered[1:] > ordered[:-1])
    if len(steps) < most:
        return (ordered[steps] + ordered[steps + 1]) / 2
    whole, part = np.divmod(np.arange(1, most) * len(ordered), most)
    return np.unique(np.where(part, ordered[whole], (ordered[whole - 1] + ordered[whole]) / 2))


def _bins(pair: Pair, most: int) -> "Bins":
    from unfooled.learners.compiled.boosting import LANES, Bins

    if any(kind.kind not in "fiub" for kind in getattr(pair.train, "dtypes", [])):
        raise Unsuited  # categories are split by sets, not by order
    parts = [np.asarray(part) for part in pair]
    if any(part.ndim != 2 or part.dtype.kind not in "fiub" or np.isinf(part).any() for part in parts):
        raise Unsuited
    rows, width = parts[0].shape
    if rows > MOST_ROWS or not width:
        raise Unsuited
    columns = np.hstack([part.T for part in parts], dtype=np.float64)
    gaps = np.isnan(columns)
    present = rows - gaps[:, :rows].sum(axis=1)
    codes = np.ones((width + -width % LANES, columns.shape[1]), np.uint8)
    for at, ordered in enumerate(np.sort(columns[:, :rows])):
        codes[at] = 1 + _edges(ordered[: present[at]], most).searchsorted(columns[at])
    codes[:width][gaps] = 0
    codes = np.ascontiguousarray(codes.reshape(-1, LANES, columns.shape[1]).mT)
    widths = codes.max(axis=(1, 2)).astype(np.int64) + 1
    return Bins(codes, width, widths, gappy=(codes[:, :rows] == 0).any(axis=(1, 2)))


def _start(targets: Floats, weights: Floats, classes: int) -> Floats:
    """(B, lines, 1): the best constant."""
    means = (targets * weights).sum(axis=-1, keepdims=True) / weights.sum(axis=-1, keepdims=True)
    if not classes:
        return means
    return np.log(means / (1 - means)) if classes == 2 else np.log(means)


def _slopes(raw: Floats, targets: Floats, classes: int) -> tuple[Floats, Floats]:
    """The gradient and hessian of the squared error or the log loss."""
    if not classes:
        return raw - targets, np.ones(raw.shape)
    chances = expit(raw) if classes == 2 else softmax(raw, axis=1)
    return chances - targets, chances * (1 - chances)


def boosted(recipe: Recipe, features: FoldFeatures, labels: NDArray, request: Request) -> Floats:
    """(B, lines, m): values, or log odds, with one line unless there are more than two classes."""
    from unfooled.learners.compiled.boosting import LANES, Rules, add_trees, room_for

    bins = features.shared(_bins, recipe.bins)
    classes, rows = request.class_count, labels.shape[1]
    blocks, all_rows, _ = bins.codes.shape
    depth = min(recipe.depth or rows, rows)
    smallest = 1 if recipe.rows_by_hessian else recipe.least_rows
    room = room_for(bins, max(1, min(recipe.leaves or rows, 2**depth, rows // smallest)))
    rules = Rules(
        rate=float(recipe.rate),
        depth=int(depth),
        least_rows=int(recipe.least_rows),
        rows_by_hessian=recipe.rows_by_hessian,
        least_hessian=float(recipe.least_hessian),
        least_gain=float(recipe.least_gain),
        l2=float(recipe.l2),
    )
    targets = (indicators(labels, classes) if classes > 2 else labels[:, None]).astype(np.float64)
    weights = row_weights(recipe.class_weight, labels, request)
    weights = (np.ones(labels.shape) if weights is None else weights)[:, None]
    if classes == 2:
        weights = weights * np.where(targets, recipe.positive_weight, 1)
    raw = np.ascontiguousarray(np.repeat(_start(targets, weights, classes), all_rows, axis=-1))
    order, allowed = np.arange(all_rows, dtype=np.uint32), np.zeros(blocks * LANES, np.float32)
    allowed[: max(1, int(recipe.column_share * bins.columns + 0.5 * recipe.rounds_columns))] = 1
    sampled, rng = max(1, int(recipe.row_share * rows)), np.random.default_rng(recipe.seed)
    for _ in range(recipe.rounds):
        if recipe.row_share < 1:
            rng.shuffle(order[:rows])
        if recipe.column_share < 1:
            rng.shuffle(allowed[: bins.columns])
        gradients, hessians = _slopes(raw[..., :rows], targets, classes)
        slopes = (gradients * weights, hessians * weights * recipe.damping)
        g, h = (each.astype(np.float32, order="C").reshape(-1, rows) for each in slopes)
        add_trees(bins, order, sampled, allowed, g, h, rules, room, raw.reshape(-1, all_rows))
    return raw[..., rows:]


def outputs(raw: Floats, request: Request) -> Outputs:
    if request.classes is None:
        return request.of_values(raw[:, 0])
    if request.class_count > 2:
        return request.of_probabilities(softmax(raw, axis=1).mT)
    return request.outputs(raw[:, 0] > 0, raw.mT, expit(np.concatenate([-raw, raw], axis=1)).mT)


def solver(steps: list[Any]) -> Solver | None:
    model = steps[0]
    if type(model) not in {HistGradientBoostingClassifier, HistGradientBoostingRegressor}:
        return None
    if (
        not only_sets(model, *_UNDERSTOOD)
        or not is_valid(model)
        or model.early_stopping not in {False, "auto"}
    ):
        return None
    class_weight = getattr(model, "class_weight", None)
    if class_weight not in (None, "balanced"):
        return None
    recipe = Recipe(
        rounds=model.max_iter,
        rate=model.learning_rate,
        leaves=model.max_leaf_nodes,
        depth=model.max_depth,
        least_rows=model.min_samples_leaf,
        l2=model.l2_regularization,
        bins=model.max_bins,
        class_weight=class_weight,
    )

    def solve(features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        if model.early_stopping and labels.shape[1] > _STOPS_EARLY_ABOVE:
            raise Unsuited
        return outputs(boosted(recipe, features, labels, request), request)

    return Solver(NAME, solve, IN_DISTRIBUTION, batched=False)
