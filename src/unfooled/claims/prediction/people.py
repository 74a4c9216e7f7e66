"""How many people, or other units, in words."""

import math

from unfooled.claims.describe import code, counted
from unfooled.claims.prediction.outcome_words import outcome_words
from unfooled.plan.model import Plan
from unfooled.records.audit import DataSummary
from unfooled.records.paper import Headcount

_BLOCKS = {
    "time block": ("block of time", "blocks of time"),
    "block of rows": ("block of neighbouring rows", "blocks of neighbouring rows"),
    "distinct row": ("set of identical rows", "sets of identical rows"),
}


def _groups(plan: Plan, count: int) -> str:
    assert plan.table.group
    if plan.report.subjects:
        return f"{count:,} {plan.report.subjects}"
    return f"{counted(count, 'group')} by {code(plan.table.group.column)}"


def size(plan: Plan, data: DataSummary, counts: Headcount) -> str:
    """Such as "557 patients", or "195 rows from 32 speakers"."""
    if plan.table.group:
        return f"{counted(counts.rows, 'row')} from {_groups(plan, counts.units)}"
    if counts.units == counts.rows or data.unit not in _BLOCKS:
        return rows(plan, counts.rows)
    return f"{rows(plan, counts.rows)} in {counted(counts.units, *_BLOCKS[data.unit])}"


def _by_class(plan: Plan, counts: dict[str, int]) -> str:
    return outcome_words(plan.table).counts(counts)


def rows(plan: Plan, count: int) -> str:
    """A number of rows, under the name of their subjects where each row is one."""
    subjects = plan.report.subjects
    return f"{count:,} {subjects}" if subjects and not plan.table.group else counted(count, "row")


def with_classes(plan: Plan, data: DataSummary, counts: Headcount) -> str:
    """With groups, a class is counted in groups. One that has several classes counts for each."""
    whole = size(plan, data, counts)
    if plan.table.group and counts.class_units:
        mixed = "; some have several" if sum(counts.class_units.values()) > counts.units else ""
        return f"{whole} (of these, {_by_class(plan, counts.class_units)}{mixed})"
    if not counts.classes:
        return whole
    return f"{whole} ({'' if counts.rows == counts.units else 'by row, '}{_by_class(plan, counts.classes)})"


def recruits(plan: Plan, data: DataSummary, units: int, like: Headcount, rows_a_unit: float) -> str:
    """So many further units, rounded up to two digits, with their classes as common as in `like`."""
    grouped = plan.table.group is not None
    wanted = units if grouped else math.ceil(units * rows_a_unit)
    step = 10 ** max(0, len(str(wanted)) - 2)
    wanted = step * math.ceil(wanted / step)
    words = _groups(plan, wanted) if grouped else rows(plan, wanted)
    if plan.table.forward:
        words += " from later times"
    classes, whole = (like.class_units, like.units) if grouped else (like.classes, like.rows)
    if classes:
        rarest = min(classes, key=classes.__getitem__)
        words += f", of which {_by_class(plan, {rarest: math.ceil(wanted * classes[rarest] / whole)})}"
    return words
