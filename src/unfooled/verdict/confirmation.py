"""From a measurement in the ledger to accept, reject or abstain."""

from typing import Literal

from unfooled.checks.candidate.safeguards import described
from unfooled.ledger.looks import Look
from unfooled.records.audit import Confirmation
from unfooled.records.entries import Entry, Measurement, Result
from unfooled.stats.intervals import judged, t_interval

Outcome = Literal["accept", "reject", "abstain"]


def _on_the_interval(
    gain: float, lower: float, upper: float, minimum: float, alpha: float
) -> tuple[Outcome, str]:
    outcome = judged(lower, upper, minimum)
    seen = (
        f"At confirmation the gain is {gain:.3g} ({100 * (1 - alpha):g}% interval {lower:.3g} to {upper:.3g})"
    )
    if outcome != "abstain":
        return (
            outcome,
            f"{seen}, wholly {'above' if outcome == 'accept' else 'below'} the minimum of {minimum:g}.",
        )
    if lower > 0:
        return outcome, f"{seen}: better than the baseline; a practical gain of {minimum:g} is not shown."
    return outcome, f"{seen}, so a gain above {minimum:g} is neither shown nor ruled out."


def judge(
    found: Measurement, minimum: float, alpha: float
) -> tuple[Outcome, list[str], tuple[float, float] | None]:
    outcome: Outcome = "abstain"
    interval, reasons = None, [str(found.doubt)]
    if found.estimate:
        interval = t_interval(found.estimate.gain, found.estimate.error, found.estimate.df, alpha)
        outcome, reason = _on_the_interval(found.estimate.gain, *interval, minimum, alpha)
        reasons = [reason]
    if broken := [result for result in found.safeguards if result.holds is False]:
        return (
            "reject",
            [*(f"A safeguard is broken: {described(result)}" for result in broken), *reasons],
            interval,
        )
    doubts = [
        f"A safeguard is not shown: {described(result)}"
        for result in found.safeguards
        if result.holds is None
    ]
    if level := found.over_constant:
        lower = t_interval(level.gain, level.error, level.df, alpha)[0]
        if lower <= found.constant_minimum:
            doubts.append(
                "It is not shown to beat the typical label of the holdout's own window or sites "
                f"(gain {level.gain:.3g}, lower limit {lower:.3g}), so it may only track a trend or the site."
            )
    if outcome == "accept" and doubts:
        return "abstain", [*doubts, *reasons], interval
    return outcome, reasons, interval


def confirmation(look: Look, entry: Entry, result: Result, *, current: bool) -> Confirmation:
    opening, found = look.opening, result.measurement
    outcome, reasons, interval = judge(found, opening.minimum_gain, look.alpha)
    if opening.seen_share:
        reasons.insert(
            0,
            f"This is not an independent confirmation: {opening.seen_share:.0%} of the holdout was seen"
            " before.",
        )
    if look.number > 1:
        reasons.append(f"This is look {look.number} at `{opening.target}`, so alpha is {look.alpha:g}.")
    if result.amend:
        reasons.append("Labels were corrected after the opening, and the same frozen plan was scored again.")
    return Confirmation(
        candidate=opening.candidate,
        target=opening.target,
        metric=opening.metric,
        outcome=outcome,
        reasons=reasons,
        score=found.score,
        baseline_score=found.baseline_score,
        gain=found.gain,
        lower=interval[0] if interval else None,
        upper=interval[1] if interval else None,
        minimum_gain=opening.minimum_gain,
        alpha=look.alpha,
        look=look.number,
        rows=found.rows,
        units=found.units,
        independent=not opening.seen_share,
        seen_share=opening.seen_share,
        safeguards=found.safeguards,
        amended=result.amend is not None,
        current=current,
        time=entry.time,
    )
