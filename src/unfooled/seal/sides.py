"""Which side of the seal each row lies on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from unfooled.data import structure
from unfooled.data.order import order_blocks
from unfooled.data.reading import parse_moment
from unfooled.data.table import StudyTable
from unfooled.data.ties import copies_in
from unfooled.design import Design
from unfooled.design.folds import random_holdout
from unfooled.errors import UserError
from unfooled.files import digest
from unfooled.plan.model import Plan
from unfooled.stats.holdout import default_fraction, latest_window
from unfooled.stats.outputs import Bools, Ints
from unfooled.stats.segments import merged
from unfooled.targets import find_target
from unfooled.targets.contract import Target
from unfooled.targets.numbers import Numbers

BLOCK = "block of rows"
BLIND = digest("none")
"""The rule of a registered test, which seals every row."""


@dataclass(frozen=True)
class Units:
    """The independent things among some rows."""

    unit: Ints
    kind: str
    tied: Ints
    """Groups and exact copies: what must never lie on both sides."""
    copies: Ints | None


def find_units(plan: Plan, table: StudyTable, frame: pd.DataFrame, target: Target) -> Units:
    """Among the rows of `frame`. Time blocks are not found here: they depend on the folds."""
    data, labelled = plan.table, frame[plan.table.target].notna().to_numpy()
    profile = table.features_of(frame).profile()
    group, copies = structure.groups(frame, data), copies_in(profile)
    tied = np.arange(len(frame)) if group is None else group
    tied = tied if copies is None else merged(tied, copies)
    if data.forward:
        return Units(np.arange(len(frame)), "time block", np.arange(len(frame)), copies)
    if group is not None:
        return Units(tied, "group", tied, copies)
    rows = frame[labelled]
    blocks = order_blocks(
        profile.take(np.flatnonzero(labelled)), target.encode(rows), target, structure.sites(rows, data)
    )
    if blocks is None:
        return Units(tied, "row" if copies is None else "distinct row", tied, copies)
    block = np.arange(len(frame)) + len(frame)
    block[labelled] = blocks
    return Units(merged(tied, block), BLOCK, tied, copies)


def rule(plan: Plan) -> str:
    """A digest of how the holdout is chosen. Rows keep their sides while it stays the same."""
    holdout, data = plan.holdout, plan.table
    if holdout.declared:
        return digest("declared")
    if plan.registered:
        return BLIND
    if data.group and data.time:
        return digest(holdout.fraction, holdout.seed, "latest")
    return digest(holdout.fraction, "latest" if data.forward else holdout.seed)


def rule_of_groups(plan: Plan) -> str:
    """The rule that would be the plan's if it declared no time."""
    return digest(plan.holdout.fraction, plan.holdout.seed)


def declared(plan: Plan, table: StudyTable) -> tuple[Bools, Bools] | None:
    """The rows that the plan seals by name, and those that then fit on neither side."""
    data, frame = plan.table, table.frame
    sealed, late = table.named, np.zeros(len(frame), dtype=bool)
    if plan.holdout.after is not None:
        moment = frame[str(data.time)]
        sealed = (moment > parse_moment(plan.holdout.after, moment, data.read)).to_numpy()
        if (group := structure.groups(frame, data)) is not None:
            late = sealed & np.isin(group, group[~sealed])
    if sealed is not None and (sealed.all() or not sealed.any()):
        raise UserError(f"`holdout` seals {'every' if sealed.any() else 'no'} row. Leave rows on both sides.")
    return None if sealed is None else (sealed, late)


def _follow(sides: np.ndarray, tied: Ints) -> np.ndarray:
    """Rows with no side yet join the rest of their group, or their copies."""
    for side in ("E", "H"):
        sides = np.where((sides == "") & np.isin(tied, tied[sides == side]), side, sides)
    return sides


def sealed_side(plan: Plan, table: StudyTable, units: Units, kept: np.ndarray) -> Bools:
    """The sealed rows, when those with a side in `kept` stay there and the rest are split."""
    data, holdout, frame = plan.table, plan.holdout, table.frame
    labelled, fresh = frame[data.target].notna().to_numpy(), not (kept != "").any()
    sides = _follow(np.where(kept == "S", "H", kept), units.tied)
    if data.forward:
        moment = structure.moments(frame, data)
        window = latest_window(moment[labelled], holdout.fraction) if fresh else sides == "H"
        start = (moment[labelled] if fresh else moment)[window]
        return np.where(sides == "", moment >= start.min() if len(start) else False, sides == "H")
    if not fresh and holdout.new_rows == "holdout":
        return sides != "E"
    fraction = holdout.fraction or (None if fresh else default_fraction(len(np.unique(units.unit))))
    seed: int | list[int] = holdout.seed if fresh else [holdout.seed, len(frame)]
    target, site = find_target(frame, data), structure.sites(frame, data)
    parts = [(labelled, target, target.encode(frame)), (~labelled, Numbers(), np.zeros(len(frame)))]
    for rows, kind, y in parts:
        new = np.flatnonzero(rows & (sides == ""))
        if len(new):
            design = Design.of(y[new], kind, unit=units.unit[new], site=None if site is None else site[new])
            sides[new] = np.where(random_holdout(design, fraction, seed), "H", "E")
            sides = _follow(sides, units.tied)
    return sides == "H"


def sealed_across(plan: Plan, table: StudyTable, units: Units, kept: np.ndarray) -> Bools:
    """With groups in time, only the early rows of some groups are explored.

    A group that lies wholly before the cut is explored, and one that lies wholly after it is not. Those that
    run through it are dealt. `kept` rows keep their sides.
    """
    data, frame = plan.table, table.frame
    step, explored = structure.steps(frame, data), kept == "E"
    if explored.any():
        fits = (step <= step[explored].max()) & np.isin(units.tied, units.tied[explored])
        return np.where(kept == "", ~fits, ~explored)
    labelled = frame[data.target].notna().to_numpy()
    share = plan.holdout.fraction or default_fraction(len(np.unique(units.tied)))
    late = step >= step[labelled][latest_window(step[labelled], share)].min()
    through = np.flatnonzero(
        labelled & np.isin(units.tied, np.intersect1d(units.tied[late], units.tied[~late]))
    )
    if not len(through):
        return late
    target = find_target(frame, data)
    design = Design.of(target.encode(frame)[through], target, unit=units.tied[through])
    dealt = through[random_holdout(design, share, plan.holdout.seed)]
    return late | np.isin(units.tied, units.tied[dealt])


def straddling(unit: Ints, sealed: Bools) -> int:
    """How many units have rows on both sides."""
    return len(np.intersect1d(unit[sealed], unit[~sealed]))
