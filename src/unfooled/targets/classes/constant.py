"""The class and the probabilities to predict at each site, without features."""

import numpy as np
from numpy.typing import NDArray

from unfooled.stats.metrics import Metric, attempt
from unfooled.stats.outputs import Floats, Ints, Outputs
from unfooled.stats.search import GRID, Found, once, peak
from unfooled.targets.classes.reading import from_chances
from unfooled.targets.contract import Target


def _priors(known: NDArray, site: Ints, sites: int, classes: int) -> NDArray:
    """(B, sites, K) class shares, with one row's worth of the overall shares added to each site."""
    parts = [known[:, site == code] for code in range(sites)]
    counts = np.array([[(part == code).sum(axis=1) for code in range(classes)] for part in parts])
    counts = counts.transpose(2, 0, 1)
    counts = counts + counts.sum(axis=1, keepdims=True) / known.shape[1]
    return counts / counts.sum(axis=2, keepdims=True)


def _best_classes(target: Target, metric: Metric, known: NDArray, site: Ints, priors: NDArray) -> Ints:
    """The class to predict at each site. For F1 or balanced accuracy it need not be the commonest."""
    choice = priors.argmax(axis=2)

    def score(trial: Ints) -> NDArray:
        outputs = Outputs(trial[:, site], np.zeros((*known.shape, 0)))
        return np.nan_to_num(metric(target.sample(known, outputs, site)), nan=-np.inf)

    best = score(choice)
    present = np.unique(site).tolist()
    each_site_twice = present * 2 if len(present) > 1 else []
    for changed in [slice(None), *each_site_twice]:
        for code in range(len(target.names)):
            trial = choice.copy()
            trial[:, changed] = code
            scores = score(trial)
            better = scores > best + 1e-12
            choice[better], best[better] = trial[better], scores[better]
    return choice


def _best_chances(
    target: Target, metric: Metric, known: NDArray, site: Ints, sites: int, found: Found
) -> Floats:
    """The class shares, moved towards each class in turn for as long as the metric gains."""
    classes = len(target.names)

    def search(coded: Ints) -> Floats:
        at, y = np.divmod(coded, classes)
        chances = _priors(y[None], at, sites, classes)
        for certain in np.tile(np.eye(classes), (1 if classes == 2 else 3, 1)):

            def score(step: float, start: Floats = chances, end: Floats = certain) -> float:
                trial = start + step * (end - start)
                outputs = from_chances(trial.argmax(axis=2), trial).rows(at)
                return attempt(metric, target.sample(y[None], outputs, at))

            chances = chances + peak(score, 0.0, GRID) * (certain - chances)
        return chances[0]

    return np.array([once(found, search, site * classes + y) for y in known])


def best_constant(
    target: Target, metric: Metric, known: Ints, site: Ints, sites: int, found: Found
) -> Outputs:
    chances = _priors(known, site, sites, len(target.names))
    if not (metric.centre or metric.compares_rows):
        if metric.needs == "predictions":
            return from_chances(_best_classes(target, metric, known, site, chances), chances)
        chances = _best_chances(target, metric, known, site, sites, found)
    return from_chances(chances.argmax(axis=2), chances)
