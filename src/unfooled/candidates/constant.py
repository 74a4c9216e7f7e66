"""The best that can be done without features: one prediction for each site."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unfooled.candidates.contract import Candidate, Predictor, Problem, Setup
from unfooled.candidates.replay import attempt
from unfooled.stats.outputs import Floats, Ints, Outputs, joined

GRID = np.linspace(0, 1, 33)
Found = dict[bytes, Any]
"""Searches that are done. Shuffles move labels inside folds, so most repeat the first one's."""


def _peak(score: Callable[[float], float], usual: float, grid: Floats) -> float:
    """The best point of an ascending grid, refined between its neighbours. `usual` wins any tie."""
    from scipy.optimize import minimize_scalar

    def loss(point: float) -> float:
        return float(np.nan_to_num(-score(point), nan=1e100, posinf=1e100, neginf=-1e100))

    at = int(np.argmin([loss(point) for point in grid]))
    low, high = grid[max(at - 1, 0)], grid[min(at + 1, len(grid) - 1)]
    share = minimize_scalar(lambda share: loss(low + share * (high - low)), bounds=(0, 1)).x
    best = min(grid[at], low + share * (high - low), key=loss)
    return best if loss(best) < loss(usual) - 1e-9 * abs(loss(usual)) else usual


def _once(found: Found, search: Callable[[NDArray], Any], labels: NDArray) -> Any:
    labels = np.sort(labels)
    if (key := hashlib.sha256(labels.tobytes()).digest()) not in found:
        found[key] = search(labels)
    return found[key]


def _typical_values(problem: Problem, known: NDArray, site: Ints, sites: int, found: Found) -> NDArray:
    def search(y: Floats) -> float:
        def score(value: float) -> float:
            values = np.full((1, len(y)), value)
            outputs = Outputs(values, values[..., None])
            return attempt(problem.metric, problem.sample(y[None], outputs, np.zeros(len(y), np.intp)))

        return _peak(score, y.mean(), np.unique(np.quantile(y, GRID, method="nearest")))

    centre = np.mean if problem.metric.rests_on == "pairs" else problem.metric.centre
    parts = (known[:, site == code] if code in site else known for code in range(sites))
    return np.column_stack(
        [centre(part, axis=1) if centre else [_once(found, search, y) for y in part] for part in parts]
    )


def _priors(known: NDArray, site: Ints, sites: int, classes: int) -> NDArray:
    """(B, sites, K) class shares, with one row's worth of the overall shares added to each site."""
    parts = [known[:, site == code] for code in range(sites)]
    counts = np.array([[(part == k).sum(axis=1) for k in range(classes)] for part in parts]).transpose(
        2, 0, 1
    )
    counts = counts + counts.sum(axis=1, keepdims=True) / known.shape[1]
    return counts / counts.sum(axis=2, keepdims=True)


def _best_classes(problem: Problem, known: NDArray, site: Ints, priors: NDArray) -> Ints:
    """The class to predict at each site. For F1 or balanced accuracy it need not be the commonest."""
    choice = priors.argmax(axis=2)

    def score(trial: Ints) -> NDArray:
        outputs = Outputs(trial[:, site], np.zeros((*known.shape, 0)))
        return np.nan_to_num(problem.metric(problem.sample(known, outputs, site)), nan=-np.inf)

    best, sites = score(choice), np.unique(site)
    for changed in [slice(None), *sites.tolist() * (2 if len(sites) > 1 else 0)]:
        for code in range(problem.design.classes):
            trial = choice.copy()
            trial[:, changed] = code
            scores = score(trial)
            better = scores > best + 1e-12
            choice[better], best[better] = trial[better], scores[better]
    return choice


def _outputs(chances: Floats, choice: Ints, site: Ints) -> Outputs:
    chances = chances[:, site]
    return Outputs(choice[:, site], chances[..., 1:] if chances.shape[2] == 2 else chances, chances)


def _best_chances(problem: Problem, known: NDArray, site: Ints, sites: int, found: Found) -> Floats:
    """The class shares, moved towards each class in turn for as long as the metric gains."""
    classes = problem.design.classes

    def search(coded: Ints) -> Floats:
        at, y = np.divmod(coded, classes)
        chances = _priors(y[None], at, sites, classes)
        for certain in np.tile(np.eye(classes), (1 if classes == 2 else 3, 1)):

            def score(step: float, start: Floats = chances, end: Floats = certain) -> float:
                trial = start + step * (end - start)
                outputs = _outputs(trial, trial.argmax(axis=2), at)
                return attempt(problem.metric, problem.sample(y[None], outputs, at))

            chances = chances + _peak(score, 0.0, GRID) * (certain - chances)
        return chances[0]

    return np.array([_once(found, search, site * classes + y) for y in known])


def constant_outputs(
    problem: Problem, labels: NDArray, train: Ints, test: Ints, found: Found | None = None
) -> Outputs:
    design, metric, known = problem.design, problem.metric, labels[:, train]
    site, sites = design.site[train], int(design.site.max()) + 1
    found = {} if found is None else found
    if not design.classes:
        values = _typical_values(problem, known, site, sites, found)[:, design.site[test]]
        return Outputs(values, values[..., None])
    chances = _priors(known, site, sites, design.classes)
    if metric.centre or metric.rests_on == "pairs":
        choice = chances.argmax(axis=2)
    elif metric.needs == "predictions":
        choice = _best_classes(problem, known, site, chances)
    else:
        chances = _best_chances(problem, known, site, sites, found)
        choice = chances.argmax(axis=2)
    return _outputs(chances, choice, design.site[test])


class _Bound(Predictor):
    path = "closed form"
    stock = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.found: Found = {}

    def predict(self, labels: NDArray, *, scores: bool = True) -> Outputs:
        return joined(
            [constant_outputs(self.setup.problem, labels, *fold, self.found) for fold in self.setup.folds],
            axis=1,
        )


class Constant(Candidate):
    uses_features = False
    settings = {"model": "constant"}

    def bind(self, setup: Setup) -> Predictor:
        return _Bound(setup)
