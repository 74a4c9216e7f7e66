"""Is one run counted several times? Equal scores alone prove nothing: a candidate may be deterministic."""

from collections.abc import Iterator

from unfooled.checks.runs import Imported
from unfooled.records.base import Check, Finder

finding = Finder("cached_duplicate", "independent_repeats")
REMEDY = "Remove the copies, and run each replicate afresh with any cache turned off."


def check(seen: Imported) -> Iterator[Check]:
    own, plan = seen.finished, seen.plan
    baseline = seen.runs_of(plan.baseline)
    printed = own[own.fingerprint != ""]
    repeats = {plan.fingerprint: printed[printed.duplicated(["level", "fingerprint"])]}
    if plan.candidate and seen.name != plan.baseline and repeats[plan.fingerprint].empty:
        repeats[plan.fingerprint] = printed[printed.fingerprint.isin(baseline.fingerprint)]
    if plan.replicate:
        keys = ["level", "replicate"]
        repeats[plan.replicate] = own[own.duplicated([*keys, "sealed"]) | own.duplicated([*keys, "score"])]
    for column, rows in repeats.items():
        if len(rows):
            summary = (
                f"{len(rows)} of its runs repeat another run's `{column}`, first at {rows.place.iloc[0]}."
            )
            yield finding("fail", f"{summary} They are copies, not repeats.", REMEDY)
            return
    if plan.replicate and own.duplicated(["level", "replicate"]).any():
        yield finding(
            "warn", "Confirmation runs reuse seeds from exploration.", "Confirm on fresh seeds or fresh data."
        )
    elif plan.replicate or plan.fingerprint:
        yield finding("pass", "No run repeats another.")
    else:
        yield finding(
            "not_applicable", "Without `replicate` or `fingerprint`, a copy cannot be told from a repeat."
        )
