"""Findings as terminal text, and the lines to paste that settle them."""

from pathlib import Path
from textwrap import indent

import click

from unfooled.errors import listing
from unfooled.records.base import Check

_COLOURS = {"fail": "red", "warn": "yellow"}


def print_findings(checks: list[Check]) -> None:
    """Failures, then warnings. The scans' failures share one remedy, which `print_settlement` gives."""
    from unfooled.checks.scans.remedies import ScanFailure

    said = set()
    for status, colour in _COLOURS.items():
        for check in (check for check in checks if check.status == status):
            subject = f" ({check.subject})" if check.subject else ""
            click.echo(f"  {click.style(status, fg=colour)} {check.id}{subject}: {check.summary}")
            if check.acknowledged:
                click.echo(f"       Acknowledged: {check.acknowledged}")
            elif check.remedy and check.remedy not in said and not isinstance(check, ScanFailure):
                click.echo(f"       {check.remedy}")
                said.add(check.remedy)


def print_settlement(checks: list[Check], plan: Path) -> None:
    from unfooled.checks.scans.remedies import ScanFailure

    settlement = next((check.settlement for check in checks if isinstance(check, ScanFailure)), None)
    if settlement is None:
        return
    for advice in settlement.advice:
        click.echo(f"  - {advice}")
    if settlement.lines:
        replaced = f", in place of its {listing(settlement.replaced)}" if settlement.replaced else ""
        click.echo(f"\nPaste this into {plan}, on the line after `data:`{replaced}:\n")
        click.echo(indent("\n".join(settlement.lines), "  "))
    place = "in place of its `acknowledge`" if settlement.replaces_reasons else "at its end"
    click.echo(f"\nIf a finding is harmless, give the reason instead. Paste this into {plan}, {place}:\n")
    click.echo("acknowledge:\n" + indent("\n".join(settlement.reasons), "  "))
