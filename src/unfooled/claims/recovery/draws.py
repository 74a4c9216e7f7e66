"""Parameter recovery: draw true values, simulate, fit, compare."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from unfooled.checks.recovery import recovered
from unfooled.claims.recovery.ranges import true_values
from unfooled.errors import AnalysisError, UserError, listing
from unfooled.plan.recovery import RecoveryRule
from unfooled.records.audit import Verdict
from unfooled.records.evidence import Drawn
from unfooled.records.recovery import RecoveredParameter, Recovery, RecoveryStatus
from unfooled.stats.ranks import correlation
from unfooled.stats.recovery import judge_parameter, worst
from unfooled.usercode import guarded

TOLERATED_FAILURES = 0.05


def estimates_of(fitted: Any, names: Sequence[str]) -> dict[str, list[float]]:
    if not hasattr(fitted, "keys") or (absent := [name for name in names if name not in fitted]):
        lacks = f"no {listing(absent)}" if hasattr(fitted, "keys") else type(fitted).__name__
        raise AnalysisError(f"`fit` returned {lacks}. Return a dict with an estimate for each parameter.")
    with guarded():
        values = {name: np.ravel(fitted[name]).astype(float) for name in names}
    if any(len(value) not in (1, 3) for value in values.values()):
        raise AnalysisError("`fit` must give each parameter a number, or (estimate, low, high).")
    if not all(np.isfinite(value).all() for value in values.values()):
        raise AnalysisError("`fit` returned NaN or infinity.")
    return {name: value.tolist() for name, value in values.items()}


def draw(
    simulate: Callable, fit: Callable, rule: RecoveryRule, settings: Mapping[str, Any], span: tuple[int, int]
) -> Drawn:
    """Draws `span[0]` to `span[1]`, each seeded by its number. A fit may fail; the simulator may not."""
    estimates: list[dict[str, list[float]] | None] = []
    truths, trouble = [], None
    for number in range(span[0], span[1] + 1):
        rng = np.random.default_rng([rule.seed, number])
        truths.append(true_values(rule.ranges, rng))
        with guarded():
            data = simulate(dict(truths[-1]), rng, **settings)
        try:
            with guarded():
                fitted = fit(data)
            estimates.append(estimates_of(fitted, list(rule.ranges)))
        except AnalysisError as error:
            estimates.append(None)
            trouble = trouble or error.trace or error.message
    return Drawn(truth=truths, estimates=estimates, traceback=trouble)


def broken(batches: Sequence[Drawn]) -> str | None:
    failure = next((batch.failure for batch in batches if batch.failure), None)
    return failure and f"The code could not be loaded, or the simulator failed. {failure}"


def _correlation(first: list[float], second: list[float]) -> float | None:
    return float(correlation(np.array(first), np.array(second))) if np.ptp(first) and np.ptp(second) else None


def judged_parameters(
    names: list[str], rule: RecoveryRule, batches: Sequence[Drawn]
) -> list[RecoveredParameter]:
    """From the draws whose fit did not fail; none if those are too few."""
    pairs = [(t, e) for batch in batches for t, e in zip(batch.truth, batch.estimates, strict=True) if e]
    estimates, parameters = {key: [fits[key][0] for _, fits in pairs] for key in names}, []
    for key in names if 2 * len(pairs) >= rule.draws else []:
        width, truth = min(len(fits[key]) for _, fits in pairs), np.array([each[key] for each, _ in pairs])
        if not np.ptp(truth):
            raise UserError(
                f"Every true value of `{key}` is the same. Widen its range, or make it a setting."
            )
        judged = judge_parameter(
            key,
            truth,
            np.array([fits[key][:width] for _, fits in pairs]),
            tolerance=rule.tolerance,
            minimum_correlation=rule.minimum_correlation,
            level=rule.interval_level,
        )
        others = {other: _correlation(estimates[key], estimates[other]) for other in names if other != key}
        parameters.append(judged.model_copy(update={"correlations": others}))
    return parameters


def judge_recovery(name: str, rule: RecoveryRule, batches: Sequence[Drawn]) -> Recovery:
    failed = rule.draws - sum(each is not None for batch in batches for each in batch.estimates)
    trace = next((batch.traceback for batch in batches if batch.traceback), None)
    common: dict[str, Any] = {"name": name, "draws": rule.draws, "failed_fits": failed, "traceback": trace}
    if broken(batches) or 2 * failed > rule.draws:
        last = str(trace).strip().splitlines()[-1]
        reason = broken(batches) or f"{failed} of {rule.draws} fits failed: {last}"
        return Recovery(status="fail", reason=reason, parameters=[], **common)
    parameters = judged_parameters(list(rule.ranges), rule, batches)
    findings: list[tuple[RecoveryStatus, str]] = [
        (p.status, f"For `{p.name}`, {p.reason}.") for p in parameters
    ]
    if failed > TOLERATED_FAILURES * rule.draws:
        findings.append(
            ("inconclusive", f"{failed} of {rule.draws} fits failed, and those may be the hard cases.")
        )
    status = worst([found for found, _ in findings])
    reason = " ".join(text for found, text in findings if found == status)
    if status == "pass":
        reason = f"Every parameter comes back with its slope and bias within {rule.tolerance:g}."
    return Recovery(status=status, reason=reason, parameters=parameters, **common)


def recovery_verdict(recoveries: list[Recovery]) -> Verdict:
    status = worst([recovery.status for recovery in recoveries])
    checks = [recovered(recovery) for recovery in recoveries if recovery.status == status]
    trusted = "comparison of models" if all(each.models for each in recoveries) else "estimator"
    step = (
        checks[0].remedy or f"The {trusted} can be trusted over these ranges, on data like the simulator's."
    )
    return Verdict(
        stage="recovery", outcome=status, reasons=[check.named for check in checks], next_step=step
    )
