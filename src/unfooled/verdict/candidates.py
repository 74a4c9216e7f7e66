"""Each candidate's outcome, and which one goes forward. Tables and imported runs share this."""

from collections.abc import Iterable

from unfooled.files import digest
from unfooled.plan.decision import Decision
from unfooled.records.base import Check, blocking
from unfooled.records.candidates import CandidateRecord
from unfooled.records.evidence import Family


def _failures(checks: list[Check], name: str) -> list[Check]:
    return [check for check in checks if check.subject == name and check.status == "fail"]


def with_outcome(
    candidate: CandidateRecord, checks: list[Check], *, baseline: bool = False, comparable: bool = True
) -> CandidateRecord:
    """Any outcome but `nominated`, which the verdict gives."""
    failures = _failures(checks, candidate.name)
    discarding = [check for check in failures if check.gate in ("honest_selection", "safeguards")]
    discarding += [
        check for check in failures if check.gate == "practical_significance" and (candidate.gain or 0) <= 0
    ]
    if crashed := [check for check in failures if check.id == "code_runs"]:
        outcome, reason = "failed", crashed[0].summary
    elif blocking(failures):
        outcome, reason = "blocked", blocking(failures)[0].summary
    elif baseline and comparable:
        outcome, reason = "baseline", ""
    elif not comparable:
        outcome, reason = "blocked", "It cannot be compared, because the table or the baseline is blocked."
    elif discarding:
        outcome, reason = "discarded", discarding[0].summary
    else:
        outcome, reason = "retained", _obstacle(candidate, checks) or "It has a valid gain."
    return candidate.model_copy(update={"outcome": outcome, "reason": reason})


def _obstacle(candidate: CandidateRecord, checks: list[Check]) -> str | None:
    if candidate.gain is None:
        return "A `score` function gives no predictions, so it is tested for leaks but cannot be confirmed."
    unprobed = [
        c for c in checks if (c.subject, c.id) == (candidate.name, "label_probe") and c.status != "pass"
    ]
    return next((check.summary for check in [*_failures(checks, candidate.name), *unprobed]), None)


def family_key(family: Family, names: Iterable[str]) -> str:
    """The frozen plan of a registered test of these candidates."""
    return digest(sorted(family.members.get(name, "") for name in names), *family.settings)


def rivals(
    candidates: list[CandidateRecord], checks: list[Check], decision: Decision
) -> list[CandidateRecord]:
    """The candidates that nothing holds back, or else all that have a valid gain."""
    valid = [
        candidate
        for candidate in candidates
        if candidate.outcome in ("retained", "discarded")
        and candidate.gain is not None
        and decision.select in ("best", candidate.name)
    ]
    return [candidate for candidate in valid if _obstacle(candidate, checks) is None] or valid


def choose(
    candidates: list[CandidateRecord], checks: list[Check], decision: Decision
) -> tuple[str | None, bool]:
    """The rival with the largest gain, and whether nothing holds it back."""
    best = max(rivals(candidates, checks, decision), key=lambda candidate: candidate.gain or 0, default=None)
    return (best.name, _obstacle(best, checks) is None) if best else (None, False)
