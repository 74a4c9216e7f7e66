"""Targets for tests that build their own labels."""

import numpy as np

from unfooled.targets.classes import Classes
from unfooled.targets.numbers import Numbers


def target_of(classes, positive=None):
    """`classes` is their labels, or their number; none for a regression."""
    if isinstance(classes, int):
        classes = np.arange(classes) if classes else None
    return Numbers() if classes is None else Classes("y", np.asarray(classes), positive)
