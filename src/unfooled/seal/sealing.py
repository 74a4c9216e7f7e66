"""Settling each row's side against the ledger, and which sealed rows a confirmation may score."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from unfooled.data import structure
from unfooled.data.table import StudyTable
from unfooled.data.thresholds import FEW
from unfooled.features.hashes import column_totals, total, value_hashes
from unfooled.ledger.looks import same_target
from unfooled.plan.model import Plan
from unfooled.records.entries import Opening, Seal
from unfooled.seal.lookalikes import recodes
from unfooled.seal.past import Past
from unfooled.seal.sides import BLIND, Units, rule, rule_of_groups, sealed_across, sealed_side, straddling
from unfooled.stats.holdout import next_rows
from unfooled.stats.outputs import Bools
from unfooled.stats.survival import signed


def _ends(ending: pd.Series, time: pd.Series, tally: str) -> bool:
    """Whether the two columns make up the times to an event that have this digest."""
    levels = ending.dropna().unique()
    if time.dtype.kind != "f" or len(levels) > FEW:
        return False
    labels = (pd.Series(signed(time.to_numpy(), (ending == level).to_numpy())) for level in levels)
    return any(total(value_hashes(each.where(ending.notna().to_numpy()))) == tally for each in labels)


@dataclass
class Sealing:
    """The split of today's table, given the sides that its rows have had."""

    plan: Plan
    table: StudyTable
    units: Units
    past: Past

    def interleaved(self, sealed: Bools) -> bool:
        moment = structure.moments(self.table.frame, self.plan.table)
        forward = self.plan.table.forward and sealed.any() and not sealed.all()
        return bool(forward and moment[~sealed].max() >= moment[sealed].min())

    def straddling(self, sealed: Bools) -> int:
        group = structure.groups(self.table.frame, self.plan.table)
        return 0 if group is None else straddling(group, sealed)

    def tied_to(self, rows: Bools) -> Bools:
        """These rows, their copies and the rest of their groups."""
        ties = [self.units.tied] if self.units.copies is None else [self.units.tied, self.units.copies]
        return np.any([np.isin(tie, tie[rows]) for tie in ties], axis=0)

    def _standing_rule(self) -> str:
        """A plan that is silent on the holdout shares the last split. A split by groups outlasts `time`."""
        own, rules = rule(self.plan), [match.seal.rule for match in self.past.matches]
        splits = [each for each in rules if each != BLIND]
        if splits and not self.plan.holdout.model_fields_set - {"new_rows"}:
            return splits[0]
        by_groups = rule_of_groups(self.plan)
        return by_groups if self.plan.table.group and own not in rules and by_groups in rules else own

    def _across(self, chosen_by: str) -> bool:
        """Whether a split by this rule runs across both groups and time."""
        return bool(self.plan.table.group and self.plan.table.time) and chosen_by == rule(self.plan)

    def _dealt(self, kept: np.ndarray, chosen_by: str) -> Bools | None:
        """None if the `kept` sides cannot stand."""
        if self._across(chosen_by):
            return sealed_across(self.plan, self.table, self.units, kept)
        sealed = sealed_side(self.plan, self.table, self.units, kept)
        return (
            None if (kept != "").any() and (self.straddling(sealed) or self.interleaved(sealed)) else sealed
        )

    @cached_property
    def sides(self) -> tuple[Bools, str]:
        """The sealed rows and their rule."""
        own, past = rule(self.plan), self.past
        if past.named is not None:
            return past.named, own
        if self.plan.registered:
            return np.ones(len(self.table.frame), dtype=bool), own
        standing = self._standing_rule()
        kept = past.sides(standing)
        if (kept != "").any():
            kept[(kept == "") & past.explored] = "E"
            # Exploring a few doubtful rows keeps the rest of the holdout independent.
            if (doubtful := self.tied_to(past.presumed)).mean() <= 0.5:
                kept[doubtful] = "E"
            if (sealed := self._dealt(kept, standing)) is not None:
                return sealed, standing
        sealed = self._dealt(np.full(len(kept), ""), own)
        assert sealed is not None
        return sealed, own

    @cached_property
    def aside(self) -> Bools:
        """Of a split across groups and time, the rows that are not explored but cannot confirm."""
        sealed, chosen_by = self.sides
        if not self._across(chosen_by) or self.past.named is not None or sealed.all():
            return np.zeros_like(sealed)
        step, tied = structure.steps(self.table.frame, self.plan.table), self.units.tied
        return sealed & ((step <= step[~sealed].max()) | np.isin(tied, tied[~sealed]))

    @cached_property
    def seen(self) -> Bools:
        """Rows that have been, or may have been, open to exploration before."""
        explored = self.past.explored | self.past.presumed
        return explored | self.tied_to(explored & self.sides[0])

    @cached_property
    def labels(self) -> str:
        """A digest of each labelled row's label."""
        column = self.table.frame[[self.plan.table.target]]
        labelled = column.notna().all(axis=1).to_numpy()
        return column_totals(column[labelled], self.past.prints[labelled]).popitem()[1]

    def _same_target(self, opening: Opening) -> bool:
        """A target is presumed to be the opened one, unless that is still in the table and differs."""
        target, rows = self.plan.table.target, self.past.rows
        if same_target(opening, target, self.labels):
            return True
        seal = next(match.seal for match in self.past.matches if match.seal.id == opening.seal)
        opened = rows.column(opening.target, seal.tally if seal.target == opening.target else None)
        explored = ~self.sides[0] | self.plan.registered
        if opened is None or opened == target:
            return True
        earlier, today = rows.frame[opened], rows.frame[target]
        return _ends(today, earlier, seal.tally) or recodes(earlier[explored], today[explored])

    @cached_property
    def earlier(self) -> dict[str, bool]:
        """For each opening in the ledger, whether it was a look at this target."""
        related = {entry.hash: self._same_target(opening) for entry, opening in self.past.openings}
        return {entry.hash: related.get(entry.hash, False) for entry, _ in self.past.ledger.of(Opening)}

    def unopened(self, sealed: Bools) -> tuple[Bools, list[str]]:
        """A copy of an opened row, or a new row of an opened group, counts as opened too."""
        read = {
            entry.hash: self.tied_to(self.past.read_by(opening))
            for entry, opening in self.past.openings
            if self.earlier[entry.hash]
        }
        return next_rows(sealed, read)

    def seal(self, source: str) -> Seal:
        sealed, chosen_by = self.sides
        return self.past.seal(np.where(sealed, np.where(self.seen, "S", "H"), "E"), chosen_by, source)
