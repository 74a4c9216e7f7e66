"""What a scan reports, and the lines of YAML that settle it."""

import re
import sys
from dataclasses import dataclass

import yaml

from unfooled.plan.table import Data
from unfooled.records.base import Status


@dataclass(frozen=True)
class Finding:
    """What one scan saw, before `run_scans` adds the remedy and any acknowledgement."""

    status: Status
    summary: str
    column: str | None = None
    advice: str | None = None
    """The start of a sentence that `line` or `exclude` completes, or else a whole one."""
    line: str | None = None
    """YAML for under `data`."""
    exclude: bool = False
    """Whether excluding the column settles the finding."""
    causes: tuple[str, ...] = ()
    """Scans whose failure would account for this one, and whose remedy then comes first."""


def by_urgency(findings: list[Finding], otherwise: str) -> list[Finding]:
    """Failures before warnings; with neither, a pass that says `otherwise`."""
    return sorted(findings, key=lambda finding: finding.status != "fail") or [Finding("pass", otherwise)]


def literal(text: str) -> str:
    """A user's text between backticks, for a sentence."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def scalar(text: str) -> str:
    """YAML that reads back as exactly this text, on one line and with no backtick."""
    if re.fullmatch(r"[^\W\d][\w.]*", text) and yaml.safe_load(text) == text:
        return text
    if text.isprintable() and "`" not in text:
        return "'" + text.replace("'", "''") + "'"
    return yaml.safe_dump(text, default_style='"', width=sys.maxsize).strip().replace("`", r"\x60")


def exclude_lines(data: Data, columns: list[str]) -> list[str]:
    """The plan's whole `exclude` line with these columns added, and `confounds` if it loses any."""
    items = [
        scalar(old.name or "") if old.pattern is None else f"{{pattern: {scalar(old.pattern)}}}"
        for old in data.exclude
    ]
    lines = [f"exclude: [{', '.join(dict.fromkeys([*items, *map(scalar, columns)]))}]"]
    kept = [name for name in data.confounds if name not in columns]
    if kept != data.confounds:
        lines.append(f"confounds: [{', '.join(map(scalar, kept))}]")
    return lines


def _acknowledge_line(scan: str, column: str | None, given: dict[str, dict[str, str]]) -> str:
    merged = given | {scan: given.get(scan, {}) | {"table" if column is None else column: "your reason"}}
    entries = (
        f"{scalar(name)}: {{{', '.join(f'{scalar(key)}: {scalar(why)}' for key, why in reasons.items())}}}"
        for name, reasons in merged.items()
    )
    return f"acknowledge: {{{', '.join(entries)}}}"


def remedy(
    finding: Finding,
    data: Data,
    unwanted: list[str],
    failure: tuple[str, str | None] | None,
    acknowledge: dict[str, dict[str, str]],
) -> str | None:
    """What to do about a finding. A `failure`, as (scan, column), may be acknowledged instead."""
    text = finding.advice
    lines = exclude_lines(data, unwanted) if finding.exclude else [finding.line] if finding.line else []
    if lines:
        present = [key for line in lines if getattr(data, key := line.split(":")[0])]
        text = f"{text}, add {' and '.join(f'`{line}`' for line in lines)} under `data`"
        text += f", in place of the present {' and '.join(map(literal, present))}." if present else "."
    if failure is None:
        return text
    place = "in place of the present `acknowledge`" if acknowledge else "at the top level of the plan"
    return f"{text} Otherwise say why, with `{_acknowledge_line(*failure, acknowledge)}` {place}."
