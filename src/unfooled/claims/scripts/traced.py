"""A script's trace as findings, and as a candidate of the report."""

from collections.abc import Iterator

from unfooled.records.base import Check, Finder
from unfooled.records.candidates import CandidateOutcome, CandidateRecord
from unfooled.records.evidence import Evidence
from unfooled.trace.findings import KINDS, Outcome

finding = Finder("script_trace", "correctness")
NOT_NOMINATED = "A script gives no predictions to compare, so it is never nominated."
_OUTCOMES: dict[str, CandidateOutcome] = {"leak": "blocked", "cannot_tell": "failed"}


class Traced(Evidence):
    verdict: str | None = None
    checks: list[Check] = []


def checks_of(outcome: Outcome, name: str) -> Iterator[Check]:
    def quoted(code: str) -> str:
        return "`" + code.replace("`", "'")[:200] + "`"

    for each in outcome.findings:
        kind = KINDS[each.kind]
        summary = (
            f"At `{each.place}`, {quoted(outcome.source.text(each.place))}. {kind.effect} {each.evidence}"
        )
        yield finding("fail" if kind.level == "leak" else "warn", summary.strip(), kind.remedy, subject=name)
    if outcome.doubt:
        where = f" It fails at `{outcome.failed_at}`." if outcome.failed_at else ""
        remedy = "Mend the script or its `env`, raise its `timeout_minutes`, or remove the candidate."
        yield finding("fail", f"The script cannot be cleared.{where} {outcome.doubt}", remedy, subject=name)
    elif not outcome.findings:
        yield finding(
            "pass", "Its score was followed back to its split, and no leak was found.", subject=name
        )


def record_of(name: str, file: str, traced: Traced) -> CandidateRecord:
    outcome = "blocked" if traced.verdict is None else _OUTCOMES.get(traced.verdict, "retained")
    failures = [check.summary for check in traced.checks if check.status == "fail"]
    if traced.skipped:
        reason = "It was not traced, because the table is blocked."
    else:
        reason = failures[0] if failures else f"No leak was found. {NOT_NOMINATED}"
    settings = {"script": file, "trace": traced.verdict}
    return CandidateRecord(name=name, kind="script", outcome=outcome, reason=reason, settings=settings)
