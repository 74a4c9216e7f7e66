"""Exact copies of rows, which must stay on one side of every split."""

import numpy as np
from scipy import special

from unfooled.features.profile import Profile
from unfooled.stats import association
from unfooled.stats.neighbours import row_hashes
from unfooled.stats.outputs import Ints


def copies_in(table: Profile) -> Ints | None:
    """A code a row, equal for exact copies; None without copies, or where chance would give them.

    Text or whole numbers that never repeat may be identifiers, so they do not tell copies apart.
    """
    naming = (table.whole | (table.kinds == "O")) & (table.levels == table.known)
    if (table.levels[~naming] == table.values.shape[1]).any():
        return None
    codes = association.renumbered(row_hashes(table.values[~naming]))
    copies = len(codes) - len(np.unique(codes))
    if not copies:
        return None
    expected = _chance_copies(table.codes[~naming])
    surprising = copies > 3 * expected and special.pdtrc(copies - 1, expected) < 0.001
    return codes if surprising and expected < 0.01 * len(codes) else None


def _chance_copies(codes: Ints) -> float:
    """Rows expected to repeat another if the columns were independent. A one-hot set is one column."""
    rows = codes.shape[1]
    binary = (codes.max(axis=1) == 1) & (codes.min(axis=1) == 0)
    factors: list[Ints] = []
    for level, flag in enumerate(codes[binary], start=1):
        if not factors or (factors[-1] @ flag):
            factors.append(np.zeros(rows, dtype=np.intp))
        factors[-1] += level * flag
    columns = np.vstack([codes[~binary], *map(association.renumbered, factors)])
    alike = np.take_along_axis(association.level_counts(columns), columns + 1, axis=1) - 1
    matching = np.prod(alike / (rows - 1), axis=0)
    return float((1 - (1 - matching) ** (rows - 1)).sum() / 2)
