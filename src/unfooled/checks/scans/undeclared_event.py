"""A time and how it ended, in a plan with no `event`. A censored row then passes for one that is known."""

import re

import numpy as np

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, literal, scalar
from unfooled.checks.scans.follow_up import DURATION, ENDING, ENDPOINT
from unfooled.data.thresholds import FEW
from unfooled.features.profile import words
from unfooled.records.base import Gate

GATE: Gate = "correctness"


def _named(table: Scanned, pattern: re.Pattern[str], *, times: bool) -> str | None:
    """A column so named, even an excluded one, that holds lengths of time or else two or three values."""
    for columns in (table.columns, table.other_columns):
        among = (columns.levels > 1) & (columns.levels <= 3)
        if times:
            among = (columns.kinds == "f") & (columns.levels > FEW) & ~(columns.values < 0).any(axis=1)
        for at in np.flatnonzero(columns.named(pattern, among)):
            return columns.names[at]
    return None


def scan(table: Scanned) -> list[Finding]:
    target, spoken = table.data.target, words(table.data.target)
    if table.data.event:
        return [Finding("not_applicable", "The plan declares the event.")]
    if not table.classes and table.y.min() >= 0 and (ENDPOINT.search(spoken) or DURATION.search(spoken)):
        if ending := _named(table, ENDING, times=False):
            summary = (
                f"This looks like survival data: {literal(target)} is a length of time, and {literal(ending)}"
                " may say how it ended. A regression would take a censored time for the time of the event."
            )
            advice = f"If {literal(ending)} says whether the event was seen"
            scope = f"It is about {literal(target)} as recorded, and not about the time to an event."
            line = f"event: {scalar(ending)}"
            if ENDPOINT.search(spoken):
                return [Finding("fail", summary, ending, advice, line, scope=scope)]
            return [Finding("warn", summary, ending, advice, line, scope=scope)]
    elif (
        2 <= len(table.classes) <= 3
        and ENDING.search(spoken)
        and (time := _named(table, ENDPOINT, times=True))
    ):
        summary = (
            f"This looks like survival data: {literal(time)} is a length of follow-up, and"
            f" {literal(target)} says how it ended. As a class, a row that was followed briefly counts"
            " as one that never had the event."
        )
        advice = (
            f"If follow-up differs between rows, set `target: {scalar(time)}` and"
            f" `event: {scalar(target)}` under `data`."
        )
        scope = "It is about whether the event was seen during follow-up, and not about who is at risk."
        return [Finding("warn", summary, target, advice, scope=scope)]
    return [Finding("pass", "No two columns look like a length of follow-up and how it ended.")]
