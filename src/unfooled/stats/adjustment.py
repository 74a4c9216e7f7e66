"""What an effect is taken net of: the strata, and the confounds in whatever shape the label follows them.

A shape that is left out biases an effect only as far as both the feature and the label follow it. So shapes
are chosen by the label alone, and one basis serves every feature.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from unfooled.stats.outputs import Floats, Ints

ENTRY = 6.0
"""The squared t statistic at which a further shape is taken in."""
MOST_SHAPES = 40
MOST_FACTORS = 24
"""The columns, confounds first, whose products are tried."""
CUTS = np.linspace(0.05, 0.95, 37)


def orthonormal(columns: Floats) -> Floats:
    """A basis of what the columns span."""
    sizes = np.linalg.norm(columns, axis=0)
    basis, strength, _ = np.linalg.svd(columns[:, sizes > 0] / sizes[sizes > 0], full_matrices=False)
    return basis[:, strength > 1e-8]


def residuals(values: Floats, basis: Floats) -> Floats:
    return values - basis @ (basis.T @ values)


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / (values.std() or 1.0)


def _powers(values: Floats) -> Floats:
    return np.column_stack([values**2, values**3])


def _curves(values: Floats) -> Floats:
    """Steps, kinks and the pieces of a cubic spline, at many quantiles."""
    beyond = values[:, None] - np.unique(np.quantile(values, CUTS, method="nearest"))
    kinks = np.maximum(beyond, 0)
    return np.hstack([_powers(values), beyond > 0, kinks, kinks**3])


def _shapes(lines: list[Floats], levels: Floats, fitted: Floats) -> Iterator[Floats]:
    """Curves in each confound, products of two, and curves in their joint prediction of the label."""
    yield from map(_curves, lines)
    factors = [*lines, *levels.T][:MOST_FACTORS]
    yield from ((first * second)[:, None] for first, second in combinations(factors, 2))
    if len(lines) > 1 or (lines and levels.shape[1] > 1):
        yield _curves(_standardised(fitted))


def adjustment(label: Floats, stratum: Ints, confounds: Floats, unit: Ints) -> Floats:
    """An orthonormal (rows, columns) basis. `confounds` has numbers, and categories as indicators."""
    levels = (stratum[:, None] == np.unique(stratum)).astype(float)
    basis = orthonormal(np.hstack([levels, confounds]))
    if not confounds.shape[1]:
        return basis
    units = int(unit.max()) + 1
    curved = np.array([len(np.unique(column)) > 2 for column in confounds.T])
    lines = list(map(_standardised, confounds.T[curved]))
    shapes = np.hstack(
        [levels, *_shapes(lines, np.hstack([confounds[:, ~curved], levels]), basis @ (basis.T @ label))]
    )
    if lines and 3 * len(lines) <= units / 5:
        basis = orthonormal(np.hstack([basis, *map(_powers, lines)]))
    sizes = np.maximum(np.linalg.norm(shapes, axis=0), 1e-300)
    shapes, left = residuals(shapes / sizes, basis), residuals(label, basis)
    for _ in range(min(MOST_SHAPES, units // 5)):
        squares = np.sum(shapes**2, axis=0)
        gains = np.where(squares > 1e-10, (left @ shapes) ** 2 / np.maximum(squares, 1e-10), 0)
        best = gains.argmax()
        together = max(1.0, float(np.sum(np.bincount(unit, left) ** 2)) / max(float(left @ left), 1e-300))
        free = len(label) / together - basis.shape[1] - 1
        if gains[best] * free <= ENTRY * max(left @ left - gains[best], 1e-12):
            break
        added = shapes[:, [best]] / np.sqrt(squares[best])
        basis, shapes, left = np.hstack([basis, added]), residuals(shapes, added), residuals(left, added)
    return basis
