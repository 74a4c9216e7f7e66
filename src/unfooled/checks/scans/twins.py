"""Rows whose very nearest neighbours share their label while the next nearest do not: unnamed subjects.

A real effect is smooth, so agreement fades slowly with distance. Among subjects it stops where they end.
"""

import numpy as np
from scipy import special

from unfooled.checks.scans._table import STRUCTURE, Scanned
from unfooled.checks.scans.findings import Finding
from unfooled.data.thresholds import CHANCE, CLEAR, ENOUGH, HANDFUL, MARKED, MOST, TWINS
from unfooled.records.base import Gate, Status
from unfooled.stats.neighbours import directions, sampled, whitened
from unfooled.stats.outputs import Floats

GATE: Gate = "independent_repeats"


def _beyond(agreement: Floats) -> Floats:
    """Mean agreement with the second quarter of the neighbours, and with their further half."""
    count = agreement.shape[1]
    return np.maximum([agreement[:, count // 4 : count // 2].mean(), agreement[:, count // 2 :].mean()], 0)


def scan(table: Scanned) -> list[Finding]:
    enough = len(table.scores) >= HANDFUL and len(table.rows) >= ENOUGH
    found = table.neighbours(directions(table.scores)) if enough else None
    if found is None:
        return [Finding("not_applicable", "Finding twins takes 5 numeric features, 50 units and 18 a class.")]
    agreement = found[1]
    error = 1 / np.sqrt(len(agreement))
    luck = -special.ndtri(CHANCE) * error
    near, beyond = np.average(agreement[:, :2].mean(axis=0), weights=[3, 1]), _beyond(agreement)
    if near - beyond[1] >= luck:
        # One dominant factor, such as size, can hide a smooth effect from the further neighbours.
        again = table.neighbours(directions(whitened(table.scores[sampled(len(table.scores), 200)])))
        beyond = np.maximum(beyond, _beyond(again[1])) if again else beyond
    middle, far = beyond
    steep = near - middle - 3 * far >= 2 * error and near - far >= max(MARKED, luck)
    plain = near >= TWINS and near - far >= MOST
    stops = near - far >= max(CLEAR, luck) and far <= CLEAR * near
    if not (steep or plain or stops):
        return [Finding("pass", "The nearest row tells little more of a row's label than the next nearest.")]
    summary = (
        f"Rows seem to have twins. The label agrees with the nearest rows' ({near:.2f}, where 0 is chance "
        f"and 1 is always) far more than with the next nearest ({far:.2f}). A model could score by "
        "recognising subjects."
    )
    advice = (
        "If several rows come from one subject, add a column that names it and declare that as the `group`."
    )
    # With few rows, two or three real subtypes look the same as subjects.
    fails = (steep or plain) if len(agreement) >= 2 * ENOUGH else near - far >= TWINS
    scope = "It may rest on recognising this table's subjects, and says little of new ones."
    status: Status = "fail" if fails and not table.timed else "warn"
    return [Finding(status, summary, None, advice, causes=(*STRUCTURE, "interpolated_rows"), scope=scope)]
