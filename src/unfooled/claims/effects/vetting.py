"""Vetting a statistic of the user's before it meets a real label: on shuffles, and on planted effects."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from unfooled.claims.effects.evidence import Screened
from unfooled.claims.effects.family import PILOT, shuffler_of
from unfooled.claims.effects.own import Own, called
from unfooled.design import Design
from unfooled.errors import listing
from unfooled.records.base import Check, Finder
from unfooled.stats.outputs import Floats

repeats = Finder("determinism", "correctness")
on_shuffles = Finder("shuffled_statistic", "correctness")
on_planted = Finder("positive_control", "correctness")
PLANTINGS = 18
TOLERATED_OFFSET = 0.5
"""In standard deviations of the shuffles."""


def _planted(table: pd.DataFrame, features: list[str], label: Floats, seed: int) -> Iterator[pd.DataFrame]:
    """Tables whose features keep their values, in an order that follows the label.

    In turn it sets their level, their spread and how they go together, or it acts through another column.
    """
    rng = np.random.default_rng([seed, 4])
    for number in range(PLANTINGS):
        noise, signs = (
            rng.standard_normal((len(features), len(label))),
            rng.choice([-1, 1], (len(features), 1)),
        )
        other = rng.choice(table.columns)
        through = pd.factorize(table[other], sort=True)[0]
        latent = [
            signs * label + noise / 4,
            (signs * rng.standard_normal(len(label)) + noise / 4) * (label > 0) + noise / 8,
            signs * label * np.sign(through - through.mean()) + noise / 4,
        ][number % 3]
        moved = {
            name: table[name].sort_values().array[np.argsort(np.argsort(order))]
            for name, order in zip(features, latent, strict=True)
            if name != other or number % 3 < 2
        }
        kept = table.drop(columns=list(moved))
        yield pd.concat([kept, pd.DataFrame(moved, table.index)], axis=1)[table.columns]


def _centred(own: Own) -> Check:
    offsets = np.abs(own.centres) / own.scales
    limit = TOLERATED_OFFSET - ndtri(0.001 / len(offsets)) / np.sqrt(PILOT)
    if offsets.max() <= limit:
        return on_shuffles("pass", f"On {PILOT} shuffles of the labels, every estimate averages about 0.")
    worst = offsets.argmax()
    return on_shuffles(
        "fail",
        f"On shuffled labels `{own.names[worst]}` averages {own.centres[worst]:.3g}, not 0, so it would"
        " show an effect where there is none.",
        "Make it 0 when there is no effect: keep its sign, take 0.5 from an AUC or the logarithm of a ratio,"
        " compare inside each site, and choose nothing by the label.",
    )


def _finds(own: Own, features: list[str], y: np.ndarray, bar: float) -> Check:
    label = own.design.target.label_scores(y)[-1]
    for table in _planted(own.labelled(y), features, label / label.std(), own.seed):
        if (np.abs(own.of_table(table, whole=False) - own.centres) > bar * own.scales).any():
            return on_planted("pass", "It found an effect that was planted in the features.")
    return on_planted(
        "fail",
        f"It found none of {PLANTINGS} strong effects that were planted in the features.",
        "Work the estimates out from the features and the target of the table that it is given.",
    )


def vetted(
    function: Callable, table: pd.DataFrame, design: Design, features: list[str], seed: int
) -> Screened:
    """The names that move with the labels, their scales, and the findings. No real label is used."""
    labels = shuffler_of(design, seed + 2).labels(1, PILOT)
    own = Own(table, design, [], seed, function, np.zeros(1), np.ones(1))
    own = replace(own, names=list(called(function, own.labelled(labels[0]))))
    pilot = own.statistics(labels)
    if not np.allclose(own.statistics(labels[:1]), pilot[:1], rtol=1e-9, atol=0, equal_nan=True):
        summary = "It gave two answers for one table, so a result could not be checked."
        return Screened(checks=[repeats("fail", summary, "Fix the seed of whatever is random in it.")])
    spread = pd.DataFrame(pilot)
    centres, scales = spread.mean().to_numpy(), spread.std().to_numpy()
    moves = (spread.count().to_numpy() >= 0.9 * PILOT) & (scales > 1e-9 * np.abs(centres))
    if not moves.any():
        summary = f"Shuffling the labels changes none of its estimates: {listing(own.names, most=3)}."
        remedy = f"Use the column `{design.target.column}` of the table that it is given, and read no file."
        return Screened(checks=[on_shuffles("fail", summary, remedy)])
    names = np.array(own.names, dtype=object)
    own = replace(own, names=list(names[moves]), centres=centres[moves], scales=scales[moves])
    bar = np.nanquantile(np.fmax.reduce(np.abs(pilot[:, moves] - own.centres) / own.scales, axis=1), 0.995)
    return Screened(
        checks=[
            repeats("pass", "It gives the same answer twice."),
            _centred(own),
            _finds(own, features, labels[0], bar * (1 - 1e-9)),
        ],
        names=own.names,
        untested=list(names[~moves]),
        centres=own.centres.tolist(),
        scales=own.scales.tolist(),
    )
