"""Harrell's C-index, for a block of label vectors or of resamples at once."""

import numpy as np

from unfooled.stats.outputs import Floats
from unfooled.stats.ranks import Ranked, level_codes
from unfooled.stats.sample import Sample
from unfooled.stats.survival import exits

MOST_PAIRED = 1_500
"""Up to this many rows, one table of all pairs serves every resample."""


def _by_pairs(y: Floats, risks: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For (n,) labels and risks under (R, n) weights: right less wrong pairs, and all comparable pairs."""
    event, order = y > 0, exits(y)
    comparable = order[event, None] < order
    signs = comparable * np.sign(risks[event, None] - risks)
    own = weights[:, event]
    return np.vecdot(own @ signs, weights), np.vecdot(own @ comparable.astype(float), weights)


def _later(keys: np.ndarray, weights: Floats) -> Floats:
    """The weight after each row's run of equal keys, which are in rising order."""
    ranked = Ranked(keys, np.arange(keys.shape[1])[None])
    return weights.sum(axis=1, keepdims=True) - ranked.around(weights[:, None])[1][:, 0]


def _by_halves(y: Floats, risks: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The same in n log² n steps, for (B, n) labels and risks: each pair parts at one halving of time."""
    rows = y.shape[1]
    keys = level_codes(exits(y)) * rows + level_codes(risks)
    order = keys.argsort(axis=1)
    keys, weights = np.take_along_axis(keys, order, 1), np.take_along_axis(weights, order, 1)
    events = weights * np.take_along_axis(y > 0, order, 1)
    pairs = np.vecdot(events, _later(keys // rows, weights))
    # Tied events stand in rising order of risk, so the halving counts each such pair as wrong.
    lead = np.vecdot(events, _later(keys, weights)) - pairs
    places = np.arange(1 << (rows - 1).bit_length())
    padding = ((0, 0), (0, len(places) - rows))
    levels, events, weights = (np.pad(each, padding) for each in (keys % rows, events, weights))
    for half in 1 << np.arange((rows - 1).bit_length()):
        ranked, second = Ranked(levels, places.reshape(-1, 2 * half)), places & half > 0
        later = ranked.sort(weights * second)
        below, through = ranked.around(later)
        balance = below + through - later.sum(axis=-1, keepdims=True)
        lead += (ranked.sort(events * ~second) * balance).sum(axis=(1, 2))
    return lead, pairs


def c_index(sample: Sample) -> Floats:
    """Of the pairs in a cell whose order is known, the share in which the first event had the higher risk.

    Equal risks count a half, and two events at one time are no pair (Harrell et al. 1982).
    """
    risks = sample.outputs.scores[..., 0]
    weights = np.ones(sample.y.shape) if sample.weights is None else sample.weights
    lead, pairs = np.zeros((2, len(weights)))
    by_cell = np.argsort(sample.cell, kind="stable")
    for rows in np.split(by_cell, np.flatnonzero(np.diff(sample.cell[by_cell])) + 1):
        if len(sample.y) == 1 and len(rows) <= MOST_PAIRED:
            found = _by_pairs(sample.y[0, rows], risks[0, rows], weights[:, rows])
        else:
            found = _by_halves(sample.y[:, rows], risks[:, rows], weights[:, rows])
        lead += found[0]
        pairs += found[1]
    return np.where(pairs > 1e-9, 0.5 + lead / np.maximum(2 * pairs, 1e-9), np.nan)
