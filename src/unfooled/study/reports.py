"""The reports on disk: whether they are current, and what they say in a few lines."""

import json
import shutil
import textwrap
from pathlib import Path

from unfooled.files import file_digest, write_text
from unfooled.records.audit import Audit
from unfooled.records.files import FIGURES, HTML, JSON, METHODS, MODEL, PERFORMANCE, PREDICTIONS

STAMPS = ".audited-*"


def remove_reports(folder: Path) -> None:
    for path in [
        *folder.glob(STAMPS),
        *(folder / name for name in (JSON, HTML, PERFORMANCE, PREDICTIONS, METHODS, MODEL)),
    ]:
        path.unlink(missing_ok=True)
    shutil.rmtree(folder / FIGURES, ignore_errors=True)


def stamp(folder: Path, path: Path) -> None:
    write_text(path, json.dumps({name: file_digest(folder / name) for name in (JSON, HTML)}))


def altered(folder: Path) -> list[str]:
    """The reports that are not as they were written."""
    try:
        digests = json.loads(next(folder.glob(STAMPS)).read_text())
    except (StopIteration, ValueError):
        return [JSON, HTML]
    return [
        name
        for name in (JSON, HTML)
        if not (folder / name).exists() or file_digest(folder / name) != digests.get(name)
    ]


def read_audit(folder: Path) -> Audit:
    return Audit.model_validate_json((folder / JSON).read_bytes())


def summary(audit: Audit, folder: Path) -> str:
    verdict = audit.verdict
    blocked = [
        f"`{c.name}` {c.outcome}: {c.reason}" for c in audit.candidates if c.outcome in ("blocked", "failed")
    ]
    lines = [
        *verdict.reasons,
        *filter(None, [verdict.scope]),
        *([] if verdict.outcome == "blocked" else blocked[:5]),
    ]
    wrapped = (
        textwrap.fill(line, 100, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False)
        for line in lines
    )
    head = (
        f"Verdict: {verdict.outcome}{f' `{verdict.candidate}`' if verdict.candidate else ''}"
        f" ({verdict.stage})"
    )
    return "\n".join(
        ["", head, *wrapped, f"Next: {verdict.next_step}", f"Report: {(folder / HTML).absolute()}"]
    )
