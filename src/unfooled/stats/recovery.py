"""Do estimates match the true values that they were simulated from?"""

import numpy as np
from scipy.special import bdtr, betaincinv

from unfooled.records.base import finite
from unfooled.records.recovery import RecoveredParameter, RecoveryStatus
from unfooled.stats.intervals import t_interval
from unfooled.stats.outputs import Floats
from unfooled.stats.ranks import correlation

PASS_ALPHA, FAIL_ALPHA = 0.10, 0.005
SHOWN = 500
TIE = 1e-8


def _slope(truth: Floats, estimate: Floats) -> tuple[float, float]:
    """The least-squares slope and its HC3 standard error, as errors often grow with the parameter."""
    x = truth - truth.mean()
    slope = x @ estimate / (x @ x)
    residual = (estimate - estimate.mean() - slope * x) / (1 - 1 / len(x) - x**2 / (x @ x))
    return float(slope), float(np.linalg.norm(x * residual) / (x @ x))


def _within(offset: float, error: float, df: int, tolerance: float) -> RecoveryStatus:
    low, high = t_interval(offset, error, df, FAIL_ALPHA)
    if low > tolerance or high < -tolerance:
        return "fail"
    low, high = t_interval(offset, error, df, PASS_ALPHA)
    return "pass" if -tolerance <= low and high <= tolerance else "inconclusive"


def worst(statuses: list[RecoveryStatus]) -> RecoveryStatus:
    return "fail" if "fail" in statuses else "inconclusive" if "inconclusive" in statuses else "pass"


def winning_shares(scores: Floats) -> Floats:
    """Each model's share of the win on each data set, from (data sets, models) scores, higher for better.

    Ties are split. Where any score is NaN nobody wins, since a rival's failure is no success.

    >>> winning_shares(np.array([[2.0, 1.0], [3.0, 3.0], [1.0, np.nan]])).tolist()
    [[1.0, 0.0], [0.5, 0.5], [0.0, 0.0]]
    """
    best = scores.max(axis=1, keepdims=True)
    winners = scores >= best - TIE * np.abs(best)
    return winners / np.maximum(1, winners.sum(axis=1, keepdims=True))


def _exact_interval(share: float, count: int, alpha: float) -> tuple[float, float]:
    """Clopper and Pearson's."""
    wins, losses = share * count, (1 - share) * count
    lower = betaincinv(wins, losses + 1, alpha / 2) if wins > 0 else 0.0
    upper = betaincinv(wins + 1, losses, 1 - alpha / 2) if losses > 0 else 1.0
    return float(lower), float(upper)


def judge_share(share: float, count: int, minimum: float) -> tuple[RecoveryStatus, float, float]:
    """Whether a share is shown to reach the minimum or to miss it, with the interval that can pass it."""
    lower, upper = _exact_interval(share, count, PASS_ALPHA)
    if _exact_interval(share, count, FAIL_ALPHA)[1] < minimum:
        return "fail", lower, upper
    return "pass" if lower >= minimum else "inconclusive", lower, upper


def judge_parameter(
    name: str,
    truth: Floats,
    fits: Floats,
    *,
    tolerance: float,
    minimum_correlation: float | None,
    level: float,
) -> RecoveredParameter:
    """`fits` has a row a draw: the estimate, then perhaps the two ends of its interval.

    A high correlation alone would pass an estimator that is scaled, offset or shrunk, so the slope and the
    bias must each be shown to lie within the tolerance.
    """
    estimate, count = fits[:, 0], len(truth)
    slope, slope_error = _slope(truth, estimate)
    errors = (estimate - truth) / truth.std(ddof=1)
    r = float(correlation(truth, estimate))
    findings: dict[str, RecoveryStatus] = {
        f"the slope is {slope:.3g}": _within(slope - 1, slope_error, count - 2, tolerance),
        f"the bias is {errors.mean():.2g} SD": _within(
            errors.mean(), errors.std(ddof=1) / count**0.5, count - 1, tolerance
        ),
    }
    if minimum_correlation is not None:
        findings[f"r is {r:.3g}"] = "fail" if r < minimum_correlation else "pass"
    coverage = None
    if fits.shape[1] == 3:
        covered = int(((fits[:, 1] <= truth) & (truth <= fits[:, 2])).sum())
        coverage = covered / count
        findings[f"{coverage:.0%} of intervals cover"] = (
            "fail" if bdtr(covered, count, level) < FAIL_ALPHA else "pass"
        )
    status = worst(list(findings.values()))
    return RecoveredParameter(
        name=name,
        status=status,
        reason=" and ".join(text for text, found in findings.items() if found == status),
        slope=finite(slope),
        bias=finite(errors.mean()),
        rmse=finite(np.sqrt(np.mean((estimate - truth) ** 2))),
        correlation=finite(r),
        coverage=coverage,
        truth=truth[:SHOWN].tolist(),
        estimates=estimate[:SHOWN].tolist(),
    )
