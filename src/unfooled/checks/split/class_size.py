"""Does every class have enough units for the folds?"""

from collections.abc import Iterator

from unfooled.checks.split import Splitting
from unfooled.design.folds import make_folds, scarcest
from unfooled.errors import UserError, listing
from unfooled.records.base import Check, Finder

finding = Finder("class_size", "comparability")
FEW = 8


def check(seen: Splitting) -> Iterator[Check]:
    design, replicates = seen.explored, seen.plan.replicates
    try:
        foldings = [make_folds(design, replicates.folds, seed) for seed in replicates.seeds[:5]]
    except UserError as error:
        yield finding(
            "fail", f"Among the exploration rows: {error}", "Add rows, or leave the rare class out."
        )
        return
    count = len(foldings[0].folds)
    totals = design.size.per_class + (0 if seen.plan.registered else seen.held.per_class)
    rare = [name for name, total in zip(design.target.counted, totals, strict=True) if total < FEW]
    if count < replicates.folds:
        why = "an early period has one label only" if design.clock else scarcest(design)[1]
        yield finding("warn", f"There are {count} folds, not {replicates.folds}: in exploration {why}.")
    elif rare and seen.plan.table.event:
        yield finding("warn", f"Fewer than {FEW} units have an event, so scores rest on very few.")
    elif rare:
        yield finding(
            "warn", f"Class {listing(rare)} has fewer than {FEW} units, so scores rest on very few."
        )
    else:
        yield finding("pass", f"There are enough units for {count} folds.")
