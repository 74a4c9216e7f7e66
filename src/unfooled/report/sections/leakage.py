"""The eight types of leakage of Kapoor and Narayanan (2023), each set against what really ran."""

from typing import Any

from unfooled.claims.describe import names
from unfooled.claims.description import Leak
from unfooled.records.base import Check
from unfooled.report.view import View

LABEL_LEAKS = ("label_probe", "shuffle_leak")
CODE_LEAKS = ["outside_files", *LABEL_LEAKS]


def _raised(checks: list[Check], view: View) -> str:
    subjects = list(dict.fromkeys(check.subject for check in checks if check.subject))
    evidence = f"Raised by {names(sorted({check.id for check in checks}))}"
    evidence += f", for {names(subjects)}." if subjects else "."
    if any(check.id in LABEL_LEAKS and check.status == "fail" for check in checks):
        evidence += " Test labels reach the predictions, by a step that the checks cannot name."
    if any(check.acknowledged for check in checks):
        evidence += " The plan gives a reason for going on."
    aside = {candidate.name for candidate in view.set_aside}
    if view.valid and all(c.subject in aside and c.id in (*CODE_LEAKS, "feature_probe") for c in checks):
        evidence += " That code was set aside, so the verdict does not rest on it."
    return evidence


def _marked(view: View, watched: list[str], own: Leak) -> tuple[str, str]:
    """One type's mark, and the evidence for it."""
    checks = [*view.findings(*watched), *own.findings]
    if raised := [check for check in checks if check.status in ("warn", "fail")]:
        return "flagged", _raised(raised, view)
    if own.proof:
        return "checked", own.proof
    if passed := sorted({check.id for check in checks if check.status == "pass"}):
        return "author", f"{names(passed)} found nothing, which does not settle it."
    return "author", "No check of this ran."


def context(view: View) -> dict[str, Any]:
    leaks = view.description.leakage(view.audit)
    return {"leaks": leaks, "unsettled": Leak(), "marked": _marked, "code_leaks": CODE_LEAKS}
