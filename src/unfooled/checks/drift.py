"""Whether the holdout's features differ markedly from exploration's. No label is read."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import special

from unfooled.checks.scans.findings import literal
from unfooled.features.profile import Profile
from unfooled.records.base import Check, Finder
from unfooled.stats import association
from unfooled.stats.outputs import Ints
from unfooled.stats.ranks import level_codes, midranks

finding = Finder("holdout_drift", "comparability")
MARKED = 0.5
"""The smallest difference that is reported, in standard deviations."""
FALSE_ALARMS = 0.01
COMMONEST_LEVELS = 10
CELLS_AT_ONCE = 2**18


def _aspects(table: Profile) -> Iterator[tuple[Ints, NDArray]]:
    """Some features, and a line of values to compare for each. A few at a time, since tables are large."""
    step = max(1, CELLS_AT_ONCE // table.values.shape[1])
    for start in range(0, len(table.names), step):
        run = np.arange(start, min(start + step, len(table.names)))
        ordered, missing = run[table.kinds[run] != "O"], np.isnan(table.values[run])
        scores = association.standardised(midranks(table.values[ordered]))
        yield ordered, scores
        yield ordered, np.abs(scores)
        yield run[missing.any(axis=1)], missing[missing.any(axis=1)]
    for at in np.flatnonzero(table.kinds == "O"):
        codes = level_codes(table.values[at, None])
        levels = np.argsort(-association.level_counts(codes)[0, 1:])[:COMMONEST_LEVELS]
        yield np.full(len(levels), at), codes == levels[:, None]


def holdout_drift(table: Profile, explored: int, units: tuple[int, int]) -> Check:
    """Compare each feature's location, spread, missing rate and commonest levels across the seal.

    The first `explored` rows of `table` are exploration's. `units` counts the independent units on each side,
    which set how large a difference chance can give.
    """
    if not table.names:
        return finding("not_applicable", "There are no features to compare.")
    sealed = table.values.shape[1] - explored
    contrast = np.repeat([1 / explored, -1 / sealed], [explored, sealed])
    gaps, tests = np.zeros(len(table.names)), 0
    for owners, lines in _aspects(table):
        tests += len(owners)
        np.maximum.at(gaps, owners, np.abs(lines @ contrast) / np.maximum(lines.std(axis=1), 1e-6))
    chance = -special.ndtri(FALSE_ALARMS / (2 * tests)) * np.sqrt(1 / units[0] + 1 / units[1])
    drifted = [table.names[at] for at in np.argsort(-gaps, kind="stable") if gaps[at] >= max(MARKED, chance)]
    if not drifted:
        return finding("pass", "No feature differs markedly between the holdout and the exploration rows.")
    return finding(
        "warn",
        f"The holdout differs markedly from the exploration rows in {len(drifted)} of {len(gaps)} "
        f"features, most in {', '.join(map(literal, drifted[:3]))}. Scores may not carry over.",
        "Check that both parts were measured and coded alike. A holdout from a later time or another "
        "site is expected to differ, and the confirmation then tests that change too.",
        subject=drifted[0],
    )
