"""Rows that were made up between others of their class, as SMOTE does, before the table was saved.

A made-up row lies between its parents in every column, or on the line through them. Real rows do so by
luck, and then miss narrowly at least as often, so the near misses measure the luck. Where its parents
are sealed, it still shows by its fractions in columns of whole numbers.
"""

from collections.abc import Iterator

import numpy as np
from scipy import special

from unfooled.checks.scans._table import STRUCTURE, Scanned
from unfooled.checks.scans.findings import Finding
from unfooled.data.thresholds import CHANCE, CLEAR, ENOUGH, FEW, MARKED, MOST, STRAIGHT
from unfooled.records.base import Gate, Status
from unfooled.stats import association
from unfooled.stats.neighbours import between, in_line, nearest, sampled
from unfooled.stats.outputs import Bools, Floats, Ints
from unfooled.stats.ranks import level_codes

GATE: Gate = "independent_repeats"
NEIGHBOURS = 16
MOST_COLUMNS = 24
MOST_CLASSES = 10


def _unlike(points: Floats, classes: Ints) -> Ints:
    """Lines that are not mostly another line again. Along one trait, every row lies between two others."""
    scores = association.standardised(association.centred_within(association.rank_scores(points), classes))
    shared = (scores @ scores.T / len(classes)) ** 2
    kept: list[int] = []
    for at in range(len(points)):
        if (shared[at, kept] < MOST).all():
            kept.append(at)
    return np.array(kept[:MOST_COLUMNS])


def _trials(points: Floats, classes: Ints) -> Iterator[list[Bools]]:
    """For each class and each shape: which rows have it, then which miss it in each way."""
    unlike = _unlike(points, classes)
    for code in np.argsort(-np.bincount(classes), kind="stable")[:MOST_CLASSES]:
        rows = np.flatnonzero(classes == code)
        own = points[:, rows[sampled(len(rows), 20_000)]]
        if len(rows) > 2 * NEIGHBOURS:
            # Values on a grid fall into lines by themselves.
            continuous = unlike[level_codes(own[unlike]).max(axis=1) >= MOST * own.shape[1]]
            # The more columns, the wider the angle that luck meets as seldom.
            angle = min(MARKED, STRAIGHT ** (2 / max(len(continuous) - 1, 2)))
            found = nearest(own, np.arange(own.shape[1]), NEIGHBOURS)
            offsets = own[:, found.rows] - own[:, found.queries, None]
            yield [between(offsets[unlike]), in_line(offsets[continuous], angle)]


def _excess(trial: Bools, times: int) -> float:
    """The share of rows by which hits outnumber `times` the commonest near miss; 0 if luck could do that."""
    hit, miss = trial[0], trial[1:][trial[1:].sum(axis=1).argmax()]
    wins, losses = int((hit & ~miss).sum()), int((miss & ~hit).sum())
    return (
        (wins - losses) / len(hit) if special.bdtr(losses, wins + losses, 1 / (1 + times)) < CHANCE else 0.0
    )


def _share_between_others(points: Floats, classes: Ints) -> float:
    trials = list(_trials(points, classes))
    trials += [[np.hstack(shape) for shape in zip(*trials, strict=True)]] if trials else []
    # Rows that cling to a curve are often nearly straight, so there the hits must lead by more.
    return max((max(_excess(box, 1), _excess(line, 2)) for box, line in trials), default=0.0)


def _share_between_answers(values: Floats, classes: Ints) -> float:
    """The share of a class with fractions of their own where other rows have answers such as 1, 2 or 3."""
    fractions, graded = [], False
    for line in values:
        whole = line == np.round(line)
        answers = np.unique(line[whole])
        asked = whole.mean() >= MARKED and 1 < len(answers) <= FEW and np.ptp(answers) == np.ptp(line)
        if asked and len(np.unique(line[~whole])) >= max(FEW, MOST * (~whole).sum()):
            fractions.append(~whole)
            graded |= len(answers) > 2 and answers[0] >= 0  # -1, 0 and 1 are the ends of a clipped scale
    if len(fractions) <= 2 or not graded:
        return 0.0
    made_up = (np.sum(fractions, axis=0) > 1).astype(np.intp)
    counts = association.cross_tables(made_up[None], classes)
    # Filling in gaps also leaves fractions, but in a minority of rows, and in every class alike.
    share = float((counts[0, -1] / counts[0].sum(axis=0)).max())
    return share if share >= CLEAR and association.dependence_p_values(counts, 1.0)[0] < CHANCE else 0.0


def scan(table: Scanned) -> list[Finding]:
    columns, rows = table.unit_columns, len(table.rows)
    found = np.flatnonzero(columns.measured & (columns.levels > FEW) & (columns.known == rows))
    found = found[sampled(len(found), 200)]
    if len(found) <= 2 or rows < ENOUGH:
        return [
            Finding("not_applicable", "Finding interpolated rows takes 3 continuous features and 50 units.")
        ]
    classes = association.renumbered(table.target.class_of(table.y[table.rows]))
    points = association.standardised(columns.values[found])
    excess = max(
        _share_between_others(points, classes), _share_between_answers(columns.values[found], classes)
    )
    if excess < MARKED:
        return [Finding("pass", "Rows lie between others no more often than chance allows.")]
    summary = (
        "Many rows look interpolated: they lie between two others, as oversampling with SMOTE leaves"
        f" them (at least {excess:.0%} of {'one class' if table.classes else 'the rows'}). A model could"
        " score by recalling the rows that they were made from."
    )
    advice = (
        "If rows were made up, point `data.path` at the table as it was collected, and oversample inside a "
        "candidate's pipeline instead."
    )
    scope = "It covers rows that were interpolated as these were, and says little of real ones."
    # A smooth series passes between its neighbours, and a split by time keeps those together.
    status: Status = "warn" if table.timed else "fail"
    return [Finding(status, summary, None, advice, causes=STRUCTURE, scope=scope)]
