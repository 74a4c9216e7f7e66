"""Scans of the exploration rows for structure that the plan does not declare.

A module here with `GATE` and `scan(table) -> list[Finding]` is one scan, and its name is the check's id.
It gives at least one finding, the most pressing first.
"""

from types import ModuleType

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, exclude_lines, remedy, scalar
from unfooled.discovery import modules_with
from unfooled.records.base import Check, Status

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
    unwanted = [f.column for findings in failing.values() for f in findings if f.exclude and f.column]
    checks = []
    for name, findings in found.items():
        # A plan has one group, one site and one time, so such columns are proposed one at a time.
        shown = failing[name][: 1 if any(f.line for f in failing[name]) else MOST_FAILURES]
        reported: list[tuple[Finding, Status, str | None]] = [(f, "fail", None) for f in shown]
        reported += [(f, "warn", why) for f in findings if (why := _reason(f, acknowledge.get(name, {})))]
        reported += [(f, f.status, None) for f in findings if f.status != "fail"][:MOST_WARNINGS]
        for finding, status, reason in reported:
            summary = finding.summary
            advice = None
            if status == "fail":
                cause = next((failing[scan][0] for scan in finding.causes if failing[scan]), finding)
                advice = remedy(cause, table.data, unwanted, (name, finding.column), acknowledge)
                if finding is shown[-1] and (more := len(failing[name]) - len(shown)):
                    summary += f" This scan also fails {more} more {'columns' if more > 1 else 'column'}."
            elif finding.status == "warn":
                advice = remedy(finding, table.data, [*unwanted, finding.column or ""], None, acknowledge)
            checks.append(
                Check(
                    id=name,
                    gate=_scans()[name].GATE,
                    subject=finding.column,
                    status=status,
                    summary=summary,
                    remedy=advice,
                    acknowledged=reason,
                )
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
        line = exclude_lines(table.data, [f.column for f in unwanted if f.column])[0]
        roles["exclude"] = (line, " ".join(finding.summary for finding in unwanted[:MOST_WARNINGS]))
    return list(roles.values())
