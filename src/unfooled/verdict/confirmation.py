"""From a measurement in the ledger to accept, reject or abstain."""

from typing import Literal

from unfooled.checks.candidate.safeguards import described
from unfooled.ledger.looks import Look
from unfooled.records.audit import Confirmation
from unfooled.records.entries import Entry, Estimate, Measurement, Result, ShuffleTest
from unfooled.stats.intervals import critical_t, judged
from unfooled.verdict.effects import on_the_effects

Outcome = Literal["accept", "reject", "abstain"]
FORESIGHT_SHARE = 0.1
"""Of alpha. The statistic is the better of two, and is skewed on a random walk; this keeps it near 2.5%."""
_TYPICAL = "the typical label of the holdout's own window or sites"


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


def interval_of(estimate: Estimate, alpha: float) -> tuple[float, float]:
    above = estimate.error if estimate.error_above is None else estimate.error_above
    critical = critical_t(alpha, estimate.df)
    return estimate.gain - critical * estimate.error, estimate.gain + critical * above


def _on_the_shuffles(test: ShuffleTest, gain: float | None, alpha: float) -> tuple[Outcome, str]:
    p = test.p_values[test.best]
    if p is None or gain is None:
        return "abstain", "The metric is undefined on the real labels, so there is no p-value."
    seen = f"(p = {p:.2g} for any signal, from {test.shuffles:,} shuffles, adjusted over the candidates)"
    if p > alpha:
        return "abstain", f"No candidate does better on the real labels than on shuffled ones {seen}."
    if gain <= 0:
        return "abstain", f"`{test.best}` beats shuffled labels {seen}, but not the best constant."
    return "accept", f"`{test.best}` does better on the real labels than on shuffled ones {seen}."


def judge(
    found: Measurement, minimum: float, alpha: float
) -> tuple[Outcome, list[str], tuple[float, float] | None]:
    outcome: Outcome = "abstain"
    interval, reasons = None, [str(found.doubt)]
    if found.estimate:
        interval = interval_of(found.estimate, alpha)
        outcome, reason = _on_the_interval(found.estimate.gain, *interval, minimum, alpha)
        reasons = [reason]
        if found.reference and not found.over_constant:
            reasons.append(f"The gain is over {found.reference}, the strongest baseline on these rows.")
        if len(found.scores) > 1:
            reasons.append(
                f"The interval is widened, since this is the best of {len(found.scores)} candidates."
            )
    if found.shuffle_test:
        outcome, reason = _on_the_shuffles(found.shuffle_test, found.gain, alpha)
        reasons = [reason]
    if found.effects:
        outcome, reasons = on_the_effects(found.effects, minimum, alpha)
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
        lower = interval_of(level, alpha)[0]
        if lower <= found.constant_minimum:
            doubts.append(
                f"It is not shown to beat {found.reference or _TYPICAL} "
                f"(gain {level.gain:.3g}, lower limit {lower:.3g}), so it may only track a trend or the site."
            )
    if found.foresight and interval_of(found.foresight, alpha * FORESIGHT_SHARE)[0] <= 0:
        doubts.append(
            "It is not shown to foresee the label. In a series that wanders, low points are followed by rises"
            " in hindsight, and that alone can give this gain."
        )
    if found.untrended and interval_of(found.untrended, alpha)[0] <= 0:
        doubts.append(
            "It may only track a trend: without that, its predictions are not shown to follow the label."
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
    if opening.anyway:
        reasons.append(f"Exploration had abstained, and the holdout was opened anyway: {opening.anyway}")
    if look.number > 1:
        reasons.append(f"This is look {look.number} at `{opening.target}`, so alpha is {look.alpha:g}.")
    if result.amend:
        reasons.append("Labels were corrected after the opening, and the same frozen plan was scored again.")
    test = found.shuffle_test
    return Confirmation(
        **dict(found.evaluation or {}),
        candidate=test.best if test else found.best or opening.candidate,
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
        baseline=None if found.over_constant else found.reference,
        weighted=bool(found.estimate and found.estimate.error_above is not None),
        opened_anyway=opening.anyway,
        p_value=test.p_values[test.best] if test else None,
        candidate_scores=test.scores if test else found.scores,
    )
