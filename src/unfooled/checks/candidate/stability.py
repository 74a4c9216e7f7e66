"""Do the replicates agree?"""

from collections.abc import Iterator

from unfooled.checks.candidate import Results
from unfooled.records.base import Check, Finder

agreement = Finder("agreement", "stability")
interval = Finder("replicate_interval", "stability")


def check(seen: Results) -> Iterator[Check]:
    spread, needed = seen.candidate.spread, seen.decision.minimum_agreement
    if spread is None:
        return
    if spread.agreement is None:
        yield agreement("not_applicable", "The runs are unpaired, so no single one has a gain.")
    else:
        seeds = ", ".join(f"seed {seed}" for seed in spread.reversals[:10])
        if len(spread.reversals) > 10:
            seeds += ", ..."
        summary = (
            f"The gain is positive in {spread.agreement:.0%} of the replicates; the plan asks for"
            f" {needed:.0%}."
        )
        summary += f" Reversals: {seeds}." if seeds else ""
        yield agreement("pass" if spread.agreement >= needed - 1e-9 else "fail", summary)
    if spread.lower is None or spread.upper is None:
        yield interval("not_applicable", f"There is no interval over replicates. {spread.varies}")
    else:
        zero = spread.lower <= 0 <= spread.upper
        yield interval(
            "warn" if zero else "pass",
            f"The approximate interval over replicates, {spread.lower:.3g} to {spread.upper:.3g}, "
            f"{'includes' if zero else 'excludes'} zero.",
        )
