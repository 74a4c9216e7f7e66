"""Smaller forests and searches, for a run that need not give the author's scores."""

from __future__ import annotations

from typing import Any

TREES = 10
SETTINGS = 4
TURNS = 30
SEARCH_FOLDS = 3
MOST_FOLDS = 10


def _small_grid(grid: dict[str, Any]) -> dict[str, list]:
    """The ends of the first ranges, and the middle of the others."""
    small = {}
    size = 1
    for name, given in grid.items():
        values = [TREES] if name.endswith("n_estimators") else list(given)
        ends = len(values) > 1 and size < SETTINGS
        small[name] = [values[0], values[-1]] if ends else [values[len(values) // 2]]
        size *= len(small[name])
    return small


def shrink(model: Any) -> bool:
    """Returns whether the model may have become smaller."""
    if not hasattr(model, "get_params") or not hasattr(model, "set_params"):
        return False
    smaller = hasattr(model, "cv")
    for name, value in model.get_params().items():
        if name.endswith("n_estimators") and (value is None or value > TREES):
            smaller = True
            model.set_params(**{name: TREES})
    if isinstance(getattr(model, "cv", None), int):
        model.cv = min(model.cv, SEARCH_FOLDS)
    grid = getattr(model, "param_grid", None)
    if grid is not None:
        model.param_grid = _small_grid(grid) if isinstance(grid, dict) else [_small_grid(g) for g in grid]
    ranges = getattr(model, "param_distributions", None)
    if isinstance(ranges, dict):
        model.param_distributions = {n: [TREES] if n.endswith("n_estimators") else ranges[n] for n in ranges}
        model.n_iter = SETTINGS
    return smaller
