"""Tests of a forecast that owe nothing to hindsight, or to a trend.

Inside any stretch of a random walk, the low points are followed by rises. So a score that compares the rows
of a stretch, as AUC does, credits a model that only knows the level.
"""

import numpy as np
import pandas as pd

from unfooled.stats.outputs import Floats, Ints


def _mean_so_far(values: Floats, cell: Ints, step: Ints) -> Floats:
    """For each row, the mean of the (n, k) values in its cell up to and including its own step."""
    steps = pd.DataFrame(values).assign(rows=1).groupby([cell, step])
    totals = steps.sum().groupby(level=0).cumsum().to_numpy()[steps.ngroup()]
    return totals[:, :-1] / totals[:, -1:]


def foresight(scores: Floats, lines: Floats, cell: Ints, step: Ints, block: Ints) -> Floats:
    """For each block: do scores that are high for their past go with labels that are high for their future?

    `scores` and `lines` are (n, k). The first factor is known at the time, and the second averages 0 unless
    the label can be foreseen. So each block's sum averages 0 too (Hjalmarsson 2010).
    """
    surprise = scores - _mean_so_far(scores, cell, step)
    outcome = lines - _mean_so_far(lines, cell, -step)
    return np.bincount(block, np.vecdot(surprise, outcome)).astype(float)


def beyond_trend(scores: Floats, lines: Floats, step: Ints, block: Ints) -> Floats:
    """For each block, how well the (n, k) scores go with the labels, with a straight trend off both."""
    trend = np.column_stack([np.ones(len(step)), step - step.mean()])
    ours, theirs = (values - trend @ np.linalg.lstsq(trend, values)[0] for values in (scores, lines))
    shared, own, other = (
        np.bincount(block, np.vecdot(*pair)) for pair in [(ours, theirs), (ours, ours), (theirs, theirs)]
    )
    return shared / np.maximum(np.sqrt(own * other), 1e-300)
