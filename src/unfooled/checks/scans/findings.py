"""What a scan reports, and how a user's text is spelled in it."""

import re
import sys
from dataclasses import dataclass

import yaml

from unfooled.errors import listing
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
    exclude: tuple[str, ...] = ()
    """The columns whose exclusion settles the finding."""
    causes: tuple[str, ...] = ()
    """Scans whose failure would account for this one, and whose remedy then comes first."""
    scope: str | None = None
    """What a verdict cannot be trusted for, if the study goes on with this finding unsettled."""


@dataclass(frozen=True)
class Rebuild:
    """A tiny model that comes close to the target, by the places of its columns."""

    columns: list[int]
    seen: str
    """What they do, as the rest of a sentence."""
    fails: bool
    culprits: list[int] | None = None
    """The columns to exclude, if not all of them."""


def by_urgency(findings: list[Finding], otherwise: str) -> list[Finding]:
    """Failures before warnings; with neither, a pass that says `otherwise`."""
    return sorted(findings, key=lambda finding: finding.status != "fail") or [Finding("pass", otherwise)]


def literal(text: str) -> str:
    """A user's text between backticks, for a sentence."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def literals(texts: list[str]) -> str:
    return listing((literal(text)[1:-1] for text in texts), most=12)


def scalar(text: str) -> str:
    """YAML that reads back as exactly this text, on one line and with no backtick."""
    if re.fullmatch(r"[^\W\d][\w.]*", text) and yaml.safe_load(text) == text:
        return text
    if text.isprintable() and "`" not in text:
        return "'" + text.replace("'", "''") + "'"
    return yaml.safe_dump(text, default_style='"', width=sys.maxsize).strip().replace("`", r"\x60")
