"""The YAML that settles the scans' findings. All failures share one set of lines, to be pasted once."""

from pydantic import Field

from unfooled.checks.scans._table import Scanned
from unfooled.checks.scans.findings import Finding, literal, scalar
from unfooled.errors import listing
from unfooled.plan.table import Data
from unfooled.records.base import Check, Record

Findings = dict[str, list[Finding]]
"""By scan."""


class Settlement(Record):
    """What to change in the plan, or else what to acknowledge, so that no scan fails."""

    advice: list[str]
    """A sentence for each step, saying when it is the right one."""
    lines: list[str]
    """YAML for under `data`."""
    replaced: list[str]
    """The keys of `lines` that the plan has already."""
    reasons: list[str]
    """YAML for under `acknowledge`, with what the plan has there already."""
    replaces_reasons: bool

    @property
    def text(self) -> str:
        sentences = list(self.advice)
        if self.lines:
            sentences.append(f"In the plan, {_adding(self.lines, self.replaced)}.")
        place = "in place of the present `acknowledge`" if self.replaces_reasons else "at the end of the plan"
        sentences.append(f"Otherwise say why, with `acknowledge: {{{', '.join(self.reasons)}}}` {place}.")
        return " ".join(sentences)


class ScanFailure(Check):
    """A failure whose remedy is also at hand in parts. It is stored as a plain `Check`."""

    settlement: Settlement = Field(exclude=True)


def key_of(line: str) -> str:
    return line.partition(":")[0]


def _present(lines: list[str], data: Data) -> list[str]:
    return [key_of(line) for line in lines if getattr(data, key_of(line))]


def _adding(lines: list[str], replaced: list[str]) -> str:
    place = f", in place of the present {listing(replaced)}" if replaced else ""
    return f"add {' and '.join(f'`{line}`' for line in lines)} under `data`{place}"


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


def suggestion(finding: Finding, data: Data) -> str | None:
    """The remedy of a finding that does not fail."""
    lines = [finding.line] if finding.line else []
    if finding.exclude:
        lines = exclude_lines(data, list(finding.exclude))
    return f"{finding.advice}, {_adding(lines, _present(lines, data))}." if lines else finding.advice


def _reasons(shown: Findings, given: dict[str, dict[str, str]]) -> list[str]:
    merged = {scan: dict(reasons) for scan, reasons in given.items()}
    for scan, findings in shown.items():
        for finding in findings:
            merged.setdefault(scan, {})["table" if finding.column is None else finding.column] = "your reason"
    return [
        f"{scalar(scan)}: {{{', '.join(f'{scalar(key)}: {scalar(why)}' for key, why in reasons.items())}}}"
        for scan, reasons in merged.items()
    ]


def _roots(findings: Findings, failing: Findings) -> list[Finding]:
    """Those that no failure of another scan accounts for."""
    return [f for each in findings.values() for f in each if not any(failing[scan] for scan in f.causes)]


def _roles(roots: list[Finding]) -> list[Finding]:
    """One finding for each key of the plan, and one key for each column."""
    roles: dict[str, Finding] = {}
    for finding in roots:
        if finding.line and all(other.column != finding.column for other in roles.values()):
            roles.setdefault(key_of(finding.line), finding)
    return list(roles.values())


def settle(
    failing: Findings, shown: Findings, table: Scanned, given: dict[str, dict[str, str]]
) -> Settlement:
    """`shown` are those of the failures that are listed. One that another accounts for adds no line."""
    roots = _roots(shown, failing)
    roles = _roles(roots)
    advice = [f"{finding.advice}, declare that with `{key_of(str(finding.line))}`." for finding in roles]
    advice += [str(finding.advice) for finding in roots if not finding.line and not finding.exclude]
    lines, declared = [str(finding.line) for finding in roles], {finding.column for finding in roles}
    unwanted = dict.fromkeys(name for f in _roots(failing, failing) for name in f.exclude)
    names = [name for name in unwanted if name not in declared]
    last = []
    if names and table.features.shape[1] <= len(declared.union(names).intersection(table.columns.names)):
        last = [
            f"A study needs a feature, so {literal(names.pop())} stays. Add columns that are known in time."
        ]
    if names:
        advice += [f"{finding.advice}, leave it out with `exclude`." for finding in roots if finding.exclude]
        lines += exclude_lines(table.data, names)
    return Settlement(
        advice=list(dict.fromkeys([*advice, *last])),
        lines=lines,
        replaced=_present(lines, table.data),
        reasons=_reasons(shown, given),
        replaces_reasons=bool(given),
    )
