"""Scans of the exploration rows for structure that the plan does not declare.

A module here with `GATE` and `scan(table) -> list[Finding]` is one scan, and its name is the check's id.
It gives at least one finding, the most pressing first.
"""

from types import ModuleType

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, scalar
from unfooled.checks.scans.remedies import ScanFailure, exclude_lines, settle, suggestion
from unfooled.discovery import modules_with
from unfooled.records.base import Check, Finder

__all__ = ["Scanned", "likely_roles", "run_scans", "scan_ids"]

MOST_FAILURES = 20
MOST_WARNINGS = 3


def _scans() -> dict[str, ModuleType]:
    return {module.__name__.rpartition(".")[2]: module for module in modules_with(__name__, "scan")}


def scan_ids() -> list[str]:
    return list(_scans())


def _reason(finding: Finding, reasons: dict[str, str]) -> str | None:
    if finding.status != "fail":
        return None
    return next(iter(reasons.values()), None) if finding.column is None else reasons.get(finding.column)


def run_scans(table: Scanned, acknowledge: dict[str, dict[str, str]]) -> list[Check]:
    """Every scan's findings. `acknowledge` maps a scan's id and a column to the reason for going on."""
    found = {name: module.scan(table) for name, module in _scans().items()}
    failing = {
        name: [f for f in findings if f.status == "fail" and not _reason(f, acknowledge.get(name, {}))]
        for name, findings in found.items()
    }
    # A plan has one group, one site and one time, so such columns are proposed one at a time.
    shown = {
        name: each[: 1 if any(f.line for f in each) else MOST_FAILURES] for name, each in failing.items()
    }
    settlement = settle(failing, shown, table, acknowledge)
    blamed = {name for each in failing.values() for f in each for name in (f.column, *f.exclude)}
    checks: list[Check] = []
    for name, findings in found.items():
        about = Finder(name, _scans()[name].GATE)
        for finding in shown[name]:
            summary = finding.summary
            if finding is shown[name][-1] and (more := len(failing[name]) - len(shown[name])):
                summary += f" This scan also fails {more} more {'columns' if more > 1 else 'column'}."
            check = about("fail", summary, settlement.text, subject=finding.column)
            checks.append(ScanFailure(**dict(check), settlement=settlement))
        for finding in findings:
            if reason := _reason(finding, acknowledge.get(name, {})):
                check = about("warn", finding.summary, subject=finding.column, scope=finding.scope)
                checks.append(check.model_copy(update={"acknowledged": reason}))
        # A warning that a failure accounts for would only repeat it.
        others = [f for f in findings if f.status != "fail" and not (f.column and f.column in blamed)]
        others = [f for f in others if not any(failing[scan] for scan in f.causes)]
        if not others and not any(f.status == "fail" for f in findings):
            others = [Finding("not_applicable", "A failure of another scan accounts for what this one saw.")]
        for finding in others[:MOST_WARNINGS]:
            remedy = suggestion(finding, table.data)
            checks.append(
                about(finding.status, finding.summary, remedy, subject=finding.column, scope=finding.scope)
            )
    return checks


def likely_roles(table: Scanned) -> list[tuple[str, str]]:
    """Lines for the plan's `data` section that the table suggests, each with why; at most one a key."""
    found = {name: module.scan(table) for name, module in _scans().items()}
    findings = sorted((f for each in found.values() for f in each), key=lambda f: f.status != "fail")
    roles: dict[str, tuple[str, str]] = {}
    for finding in findings:
        if finding.line and not any(found[scan][0].status == "fail" for scan in finding.causes):
            key = finding.line.split(":")[0].replace("ordered", "time")
            roles.setdefault(key, (finding.line, finding.summary))
    if table.data.id is None and table.identifier is not None:
        roles["id"] = (f"id: {scalar(table.identifier)}", "This column names each row once.")
    unwanted = [f for f in findings if f.status == "fail" and f.exclude]
    if unwanted:
        line = exclude_lines(table.data, [name for f in unwanted for name in f.exclude])[0]
        roles["exclude"] = (line, " ".join(finding.summary for finding in unwanted[:MOST_WARNINGS]))
    return list(roles.values())
