"""What can be wrong with saved predictions that no scan of features would show."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from unfooled.checks.scans.findings import literal, scalar
from unfooled.claims.saved.columns import outputs_of
from unfooled.data import structure
from unfooled.data.thresholds import CHANCE
from unfooled.design import Design
from unfooled.plan.model import BASELINE, Plan
from unfooled.records.base import Check, Finder
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.segments import codes, first_rows, segment_means

copied = Finder("proxy_feature", "correctness")
clustered = Finder("undeclared_group", "independent_repeats")
FEWEST_ROWS = 100
"""For flawless predictions to be suspect."""
FEWEST_CLUSTERS = 6
INFLATION = 1.4
"""Of the variance. Beyond it, wrong accepts would pass 5%."""


def _unless_acknowledged(check: Check, line: str, plan: Plan) -> Check:
    assert check.subject
    if reason := plan.acknowledge.get(check.id, {}).get(check.subject):
        return check.model_copy(update={"status": "warn", "acknowledged": reason})
    pasted = f"acknowledge: {{{check.id}: {{{scalar(check.subject)}: REASON}}}}"
    return check.model_copy(
        update={"remedy": f"{line} If not, add `{pasted}` to the plan, with your reason."}
    )


def _errors(frame: pd.DataFrame, columns: list[str], design: Design) -> Floats:
    """The size of each row's error, as a mean over the seeds."""
    target, y = design.target, design.y[None]
    samples = (target.sample(y, outputs_of(frame[column], target), design.stratum) for column in columns)
    return np.mean([np.abs(target.errors(sample).astype(float)) for sample in samples], axis=0)


def _moves_together(gains: Floats, level: Ints, design: Design, tests: int) -> bool:
    """By an analysis of variance on the declared units, inside classes and sites."""
    cell = codes(design.target.class_of(design.y), design.stratum)
    gains = segment_means(gains - segment_means(gains, cell)[cell], design.unit)
    if codes(design.unit, level).max() >= design.units:  # It cuts across the units.
        return False
    level = codes(level[first_rows(design.unit)])
    sizes = np.bincount(level)
    if len(sizes) < max(FEWEST_CLUSTERS, len(design.target.names) + 1) or len(sizes) == len(gains):
        return False
    means = segment_means(gains, level)
    between, inside = sizes @ means**2 / (len(sizes) - 1), np.sum((gains - means[level]) ** 2)
    ratio = between / max(inside / (len(gains) - len(sizes)), 1e-300)
    inflation = np.sum((sizes * means) ** 2) / max(gains @ gains, 1e-300)
    return bool(
        inflation > INFLATION and tests * fdtrc(len(sizes) - 1, len(gains) - len(sizes), ratio) < CHANCE
    )


def scan_predictions(plan: Plan, frame: pd.DataFrame, design: Design, others: list[str]) -> Iterator[Check]:
    """`frame` has the real labels. No finding gives a figure, since the run may be blind."""
    errors = {name: _errors(frame, columns, design) for name, columns in plan.saved.items()}
    for column in dict.fromkeys(column for columns in plan.saved.values() for column in columns):
        if len(frame) >= FEWEST_ROWS and not _errors(frame, [column], design).any():
            summary = f"{literal(column)} equals the target in every row, so it may be a copy of it."
            found = copied("fail", summary, subject=column)
            yield _unless_acknowledged(found, "If it is, save the model's own predictions.", plan)
    gains = [errors.get(BASELINE, 0) - each for name, each in errors.items() if name != BASELINE]
    names = [name for name in others if frame[name].dtype.kind != "f" or not (frame[name].dropna() % 1).any()]
    for name in names:
        level = structure.levels(frame[name])
        if any(_moves_together(each, level, design, len(gains) * len(names)) for each in gains):
            summary = (
                f"The gain over the baseline is alike among rows that share a value of {literal(name)}, so"
                " they may not be independent."
            )
            scope = f"It covers the values of {literal(name)} that this table has, and not new ones."
            line = f"If rows were collected by it, add `group: {scalar(name)}` under `data`."
            yield _unless_acknowledged(clustered("fail", summary, subject=name, scope=scope), line, plan)
