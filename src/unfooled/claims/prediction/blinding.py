"""The plain run of a registered test: every row is used, but no real label."""

import re

import pandas as pd

from unfooled.design import Design
from unfooled.design.folds import make_folds
from unfooled.design.shuffles import Shuffler
from unfooled.errors import UserError
from unfooled.plan.model import Plan
from unfooled.records.base import Check

_FIGURE = re.compile(r"(`[^`]*`)|\d[\d,]*(?:\.\d+)?")


def blinded(plan: Plan, rows: pd.DataFrame, design: Design) -> tuple[pd.DataFrame, list[int]]:
    """The rows with their labels shuffled, and each row's fold.

    Labels move as they do in the test itself. So shuffles of these labels are shuffles of the real ones, and
    the plain run can work out the whole null distribution.
    """
    seed, column = plan.replicates.seeds[0], plan.table.target
    try:
        folding = make_folds(design, plan.replicates.folds, seed)
    except UserError:  # `class_size` blocks such a study
        return rows, []
    [labels] = Shuffler(folding, seed + 1).labels(1, 1)
    shown = pd.Series(design.target.stored(labels), rows.index).astype(rows[column].dtype)
    return rows.assign(**{column: shown}), folding.fold.tolist()


def without_figures(check: Check) -> Check:
    """A scan must see the real labels to find a leak. What it measured stays unsaid."""
    if check.status == "pass":
        return check.model_copy(update={"summary": "It found nothing."})
    masked = _FIGURE.sub(lambda found: found[1] or "…", check.summary)
    note = "" if masked == check.summary else " The figures are withheld, since the run is blind."
    return check.model_copy(update={"summary": masked + note})
