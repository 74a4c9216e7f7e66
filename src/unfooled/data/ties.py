"""Exact copies of rows, and runs of one subject's rows, which must stay on one side of every split."""

import numpy as np
from scipy import special

from unfooled.data.thresholds import CHANCE, FEW, HANDFUL, NEARLY
from unfooled.features.profile import Profile
from unfooled.stats import association
from unfooled.stats.neighbours import row_hashes, sampled
from unfooled.stats.outputs import Ints
from unfooled.stats.ranks import midranks


def _naming(table: Profile) -> np.ndarray:
    """Text or whole numbers that never repeat may be identifiers, so they do not tell copies apart."""
    return (table.whole | (table.kinds == "O")) & (table.levels == table.known)


def copies_in(table: Profile) -> Ints | None:
    """A code a row, equal for exact copies; None without copies, or where chance would give them."""
    return copies_among(table, ~_naming(table))


def copies_among(table: Profile, used: np.ndarray) -> Ints | None:
    """Copies in the `used` columns. Stored seals depend on the two levels here, so those are fixed."""
    if (table.levels[used] == table.values.shape[1]).any():
        return None
    codes = association.renumbered(row_hashes(table.values[used]))
    copies = len(codes) - len(np.unique(codes))
    if not copies:
        return None
    expected = _chance_copies(table.codes[used])
    surprising = copies > 3 * expected and special.pdtrc(copies - 1, expected) < CHANCE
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


def runs_in(table: Profile, y: np.ndarray) -> Ints | None:
    """A code a row, where the file lists each subject's rows together and each subject has one label.

    Runs may have one length, or start wherever a counter goes back to its first value. The features must
    jump between runs more than they do inside them, which a series that merely counts its hours does not.
    """
    rows = len(y)
    ends = [np.arange(1, rows) % length == 0 for length in range(2, FEW + 1) if rows % length == 0]
    counters = table.whole & (table.levels > 1)
    restarts = table.codes[counters, 1:] == 0
    counting = ((np.diff(table.codes[counters]) == 1) | restarts).all(axis=1)
    counters[counters] = counting
    ends += list(restarts[counting])
    ends = [end for end in ends if min(end.sum(), (~end).sum()) >= FEW and not (y[1:] != y[:-1])[~end].any()]
    measured = np.flatnonzero(~counters[table.measured])
    if not ends or len(measured) < HANDFUL:
        return None
    scores = table.scores[measured[sampled(len(measured), 200)]]
    steps = midranks((np.diff(scores) ** 2).sum(axis=0)[None])
    jumps = [association.rank_test(steps[0], end) for end in ends]
    best = max(range(len(ends)), key=lambda at: jumps[at].auc)
    if jumps[best].auc < NEARLY or jumps[best].p_value >= CHANCE:
        return None
    return np.concatenate([[0], np.cumsum(ends[best])])
