"""Made-up labels for the real features and folds."""

from collections.abc import Iterator
from itertools import count

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.candidates.contract import Setup
from unfooled.design.folds import Folding
from unfooled.design.shuffles import Shuffler
from unfooled.features.contract import Features
from unfooled.stats.outputs import Floats


def components(features: Features, rng: np.random.Generator) -> Floats:
    """The three leading principal components of the standardised features, by subspace iteration."""
    frame = pd.DataFrame(features.dense())
    values = ((frame - frame.mean()) / frame.std()).to_numpy(dtype=np.float32, na_value=0)
    values = np.nan_to_num(values, posinf=0, neginf=0)
    basis = rng.standard_normal((len(values), min(8, *values.shape)), dtype=np.float32)
    for _ in range(4):
        basis = np.linalg.qr(values @ (values.T @ basis))[0]
    rotation, lengths, _ = np.linalg.svd(basis.T @ values, full_matrices=False)
    return (basis @ rotation * lengths)[:, :3].astype(float)


def as_labels(folding: Folding, latent: Floats, *, equal: bool) -> NDArray:
    """Each fold's own labels in the latent order, or with `equal` as many of each class."""
    design = folding.design
    labels = design.y.copy()
    for rows in (np.flatnonzero(folding.part == part) for part in np.unique(folding.part)):
        labels[rows] = design.target.planted(design.y[rows], latent[rows], equal=equal)
    return labels


def starting_labels(setup: Setup) -> Iterator[NDArray]:
    """Labels for probes to start from: the real ones, then in turn noise, a clear effect and a shuffle.

    A model of noise is easily tipped, so a leak that leaves confident predictions alone shows there. A clear
    effect gives a tuned setting something to lose.
    """
    folding, y = setup.folding, setup.problem.design.y
    rng = np.random.default_rng([setup.seed, 8])
    yield y
    for number in count(1):
        yield as_labels(folding, rng.random(len(y)), equal=True)
        axes = components(setup.problem.features, rng)
        yield as_labels(folding, axes @ rng.standard_normal(axes.shape[1]), equal=True)
        yield Shuffler(folding, setup.seed).labels(number, number)[0]
