"""The built-in `linear` for a time to event."""

import numpy as np
from numpy.typing import NDArray

from unfooled.learners.penalty import PENALTIES, SelfTuned
from unfooled.stats.outputs import Floats
from unfooled.stats.survival import log_rank_scores


class SelfTunedCox(SelfTuned):
    """Near no effect, a Cox model is ridge regression on the log-rank scores, so that is what is tuned."""

    def _lines(self, labels: NDArray) -> Floats:
        return log_rank_scores(labels)[:, None]

    def _penalties(self, labels: NDArray, number: int) -> list[float]:
        """Only events add to a Cox model's information, so ridge's penalty shrinks by their share."""
        shares = np.maximum((labels.take(self._folds[number][0], axis=1) > 0).mean(axis=1), 1e-6)
        matching = shares * super()._penalties(labels, number)
        return PENALTIES[np.abs(np.log(PENALTIES / matching[:, None])).argmin(axis=1)].tolist()
