"""Histogram boosting: the columns are binned once, and scikit-learn boosts each label vector.

scikit-learn has no public way to hand over bins, so its private `_bin_data` is replaced on each fit.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from unfooled.learners.folds import FoldFeatures, Pair, Unsuited
from unfooled.learners.libraries import only_sets
from unfooled.learners.refits import Request, read_outputs
from unfooled.learners.solvers.contract import Solver
from unfooled.stats.outputs import Outputs, joined

_UNDERSTOOD = (
    *("learning_rate", "max_iter", "max_leaf_nodes", "max_depth", "min_samples_leaf", "l2_regularization"),
    *("max_bins", "early_stopping", "random_state"),
)
_STOPS_EARLY_ABOVE = 10_000
"""With `early_stopping="auto"`, rows are then set aside, and which ones depends on the labels."""
_SAMPLES_ABOVE = 200_000
"""Bin edges then come from a random sample."""


def _bins(pair: Pair, model: Any) -> tuple[Any, NDArray]:
    rows = pair.train.shape[0]
    if (model.early_stopping and rows > _STOPS_EARLY_ABOVE) or rows > _SAMPLES_ABOVE:
        raise Unsuited
    if not isinstance(pair.train, np.ndarray) or not hasattr(model, "_bin_data"):
        raise Unsuited
    mapper = clone(model).set_params(max_iter=1, max_depth=1).fit(pair.train, np.arange(rows) % 2)._bin_mapper
    return mapper, mapper.transform(pair.train.astype(np.float64))


def _fitted(model: Any, mapper: Any, binned: NDArray, X: NDArray, y: NDArray) -> Any:
    fitted = clone(model)

    def bin_data(*_: Any, **__: Any) -> NDArray:
        fitted._bin_mapper = mapper
        return binned

    fitted._bin_data = bin_data
    fitted.fit(X, y)
    del fitted._bin_data
    return fitted


def solver(steps: list[Any]) -> Solver | None:
    model = steps[0]
    if type(model) not in {HistGradientBoostingClassifier, HistGradientBoostingRegressor}:
        return None
    if not only_sets(model, *_UNDERSTOOD) or model.early_stopping not in {False, "auto"}:
        return None

    def solve(features: FoldFeatures, labels: NDArray, request: Request) -> Outputs:
        mapper, binned = features.shared(_bins, model)
        train, test = features.kept()
        fits = (_fitted(model, mapper, binned, train, request.targets(vector)) for vector in labels)
        return joined([read_outputs(fitted, test, request) for fitted in fits], axis=0)

    return Solver("shared bins", solve, batched=False)
