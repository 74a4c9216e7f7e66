"""Features that restate the target or that it was worked out from: is a tiny model suspiciously perfect?"""

from unfooled.checks.scans._rebuilt_classes import rebuilt_classes
from unfooled.checks.scans._rebuilt_numbers import rebuilt_numbers
from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, by_urgency, literals
from unfooled.records.base import Gate

GATE: Gate = "correctness"
ADVICE = "If a feature is derived from the target, defines it, or is unknown when a prediction is needed"


def scan(table: Scanned) -> list[Finding]:
    found = [
        (rebuild, part.columns.names)
        for part in table.parts
        for rebuild in (rebuilt_classes if part.classes else rebuilt_numbers)(part)
    ]
    findings, named = [], set[str]()
    for rebuild, columns in sorted(found, key=lambda each: not each[0].fails):
        unwanted = tuple(
            columns[at] for at in rebuild.culprits or rebuild.columns if columns[at] not in named
        )
        if not unwanted:
            continue
        named.update(unwanted)
        names = literals([columns[at] for at in rebuild.columns])
        scope = f"It holds only where {names} can be known before the target is."
        if rebuild.fails:
            meaning = "It may be the target under another name"
            if len(rebuild.columns) > 1:
                meaning = "A model would only redo that arithmetic"
            summary = f"{names} {rebuild.seen}. {meaning}."
            findings.append(Finding("fail", summary, unwanted[0], ADVICE, exclude=unwanted, scope=scope))
        else:
            advice = "Check that such features are measured without knowledge of the target."
            findings.append(Finding("warn", f"{names} {rebuild.seen}.", unwanted[0], advice, scope=scope))
            break
    return by_urgency(findings, "No feature, and no simple rule of a few features, gives the target away.")
