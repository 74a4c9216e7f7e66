"""Whether the holdout's features differ markedly from exploration's. No label is read."""

import numpy as np
from scipy import special

from unfooled.checks.scans.findings import literal
from unfooled.features.profile import Profile
from unfooled.records.base import Check, Finder
from unfooled.stats import association

finding = Finder("holdout_drift", "comparability")
MARKED = 0.5
"""The smallest difference that is reported, in standard deviations."""
FALSE_ALARMS = 0.01
COMMONEST_LEVELS = 10


def holdout_drift(table: Profile, explored: int, units: tuple[int, int]) -> Check:
    """Compare each feature's location, spread, missing rate and commonest levels across the seal.

    The first `explored` rows of `table` are exploration's. `units` counts the independent units on each side,
    which set how large a difference chance can give.
    """
    if not table.names:
        return finding("not_applicable", "There are no features to compare.")
    sealed = table.values.shape[1] - explored
    contrast = np.repeat([1 / explored, -1 / sealed], [explored, sealed])
    ordered, gappy = np.flatnonzero(table.kinds != "O"), np.flatnonzero(table.known < len(contrast))
    scores = association.standardised(table.ranks[ordered])
    aspects = [(ordered, scores), (ordered, np.abs(scores)), (gappy, table.codes[gappy] < 0)]
    for at in np.flatnonzero(table.kinds == "O"):
        counts = association.level_counts(table.codes[at, None])[0, 1:]
        levels = np.argsort(-counts)[:COMMONEST_LEVELS]
        aspects.append((np.full(len(levels), at), table.codes[at] == levels[:, None]))
    gaps = np.zeros(len(table.names))
    for owners, lines in aspects:
        np.maximum.at(gaps, owners, np.abs(lines @ contrast) / np.maximum(lines.std(axis=1), 1e-6))
    tests = sum(len(owners) for owners, _ in aspects)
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
