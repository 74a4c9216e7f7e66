"""A length of follow-up. It ends when the event happens, so the outcome sets it."""

import re
from collections.abc import Iterator

import numpy as np

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, by_urgency, literal
from unfooled.data.thresholds import CLEAR, FEW, MARKED, MOST
from unfooled.features.profile import words
from unfooled.records.base import Gate, Status
from unfooled.stats import association

GATE: Gate = "correctness"
SPAN = "time|days|weeks|months|years"
FOLLOW_UP = re.compile(
    rf"^time$|^({SPAN}) (to|until) |follow ?up|(^| )(fu|surv|survival|os|pfs|dfs|rfs|efs|dss) ?({SPAN})$"
)
DURATION = re.compile(rf"({SPAN}|duration|tenure|survival)$|^(time|days|duration) ")
TIMED = re.compile(f"{FOLLOW_UP.pattern}|{DURATION.pattern}")
ENDPOINTS = "os|pfs|dfs|rfs|efs|dss|pfi|dfi|mfs|dmfs"
ENDPOINT = re.compile(
    rf"{FOLLOW_UP.pattern}|^[dr] ?time$|^(overall )?survival$|(^| )({ENDPOINTS}|event|death|relapse)"
    rf" ?({SPAN})$"
)
"""The time of a study's outcome."""
ENDING = re.compile(
    rf"^((vital|survival|patient|{ENDPOINTS})"
    rf" )?(status|event)$|^({ENDPOINTS}|fustat|fstat|cens|cnsr|censor(ed|ing)?)$"
    r"|^(is )?(death|dead|died|deceased|alive|relapsed?|recur(red|rence)?)( (event|status|observed))?$"
)
"""How such a time ended."""


def _other_outcomes(table: Scanned) -> Iterator[Finding]:
    """Beside a time to event: a second endpoint, which the same follow-up recorded."""
    for part in table.parts:
        columns = part.columns
        endings = columns.named(ENDING, part.well_filled & (columns.levels <= 3))
        spans = columns.named(ENDPOINT, part.well_filled & (columns.kinds == "f") & (columns.levels > FEW))
        for at in np.flatnonzero(endings if part.classes else spans):
            name, (strength, how) = columns.names[at], part.following(at)
            if strength >= MARKED:
                summary = (
                    f"{literal(name)} looks like another outcome of the same follow-up, and it goes with the"
                    f" label ({how})."
                )
                advice = "If it is not known when follow-up starts"
                scope = f"It holds only where {literal(name)} is known when follow-up starts."
                status: Status = "fail" if strength >= CLEAR else "warn"
                yield Finding(status, summary, name, advice, exclude=(name,), scope=scope)


def scan(table: Scanned) -> list[Finding]:
    if table.data.event:
        return by_urgency(list(_other_outcomes(table)), "No feature looks like another outcome.")
    if not table.classes:
        return [Finding("not_applicable", "Follow-up gives an event away, and this target has no classes.")]
    columns = table.columns
    spans = table.well_filled & (columns.kinds == "f") & (columns.levels > FEW) & ~columns.index
    spans[spans] = ~(columns.values[spans] < 0).any(axis=1)
    aucs = np.zeros(len(spans))
    aucs[table.well_filled] = association.class_aucs(columns.ranks[table.well_filled], table.strata).max(
        axis=1
    )
    rare = table.strata == np.bincount(table.strata).argmin()
    best = aucs == aucs.max(initial=0)
    # Beside a target that says how follow-up ended, such a name is enough.
    paired = columns.named(ENDPOINT, spans & bool(ENDING.search(words(table.data.target))))
    findings = []
    for at in np.flatnonzero(
        paired | spans & (aucs >= (1 + MARKED) / 2) & (best | columns.named(TIMED, spans))
    ):
        name, named = columns.names[at], paired[at] or bool(FOLLOW_UP.search(words(columns.names[at])))
        # Under another name it is short for the rare class, the best predictor, or the file's order.
        early = association.rank_test(columns.ranks[at], rare).auc < MOST
        lasting, ordered = bool(DURATION.search(words(name))), (np.diff(columns.values[at]) >= 0).all()
        hinted = (lasting and (best[at] or early)) or (best[at] and early and ordered)
        clear = paired[at] or table.following(at)[0] >= CLEAR
        if named or (hinted and clear):
            summary = (
                f"{literal(name)} {'looks like' if named and clear else 'may be'} a length of follow-up, and"
                f" it goes with the label (AUC {aucs[at]:.2f}). Follow-up ends at the event, so the outcome"
                " sets it."
            )
            advice = "If a length of time is known only once the outcome is"
            scope = f"It holds only where {literal(name)} is known before the outcome is."
            status: Status = "fail" if named and clear else "warn"
            findings.append(Finding(status, summary, name, advice, exclude=(name,), scope=scope))
    return by_urgency(findings, "No feature looks like a length of follow-up.")
