"""`unfooled check`."""

import sys

import click

from unfooled.errors import UserError
from unfooled.records.base import blocking

BLOCKED = 1


@click.command("check")
@click.option("--plan", metavar="NAME", help="Preview config/NAME.yaml instead of the main plan.")
def command(plan: str | None) -> None:
    """Preview how the table is read, the columns' roles, the split and the scans. Writes nothing.

    Exits with 1 if the audit would be blocked.
    """
    from unfooled.checks.standards import standards
    from unfooled.checks.unused_keys import unused_keys
    from unfooled.cli.findings import print_findings, print_settlement
    from unfooled.ledger.store import RESTORE
    from unfooled.study.study import Study, plan_path

    sys.dont_write_bytecode = True
    study = Study.load({"plan": plan})
    if study.ledger.fault:
        raise UserError(f"{study.ledger.fault} {RESTORE}")
    _ = study.key
    checks = [check for claim in study.claims for check in claim.preview(click.echo)]
    checks += standards(study.plan, study.standards)
    checks += unused_keys(study.plan, study.claims[0].idle_keys(None))
    click.echo(f"Findings: {sum(check.status == 'pass' for check in checks)} checks pass")
    print_findings(checks)
    if blocking(checks):
        click.echo("As it stands, the audit would be blocked.")
        print_settlement(checks, plan_path(study.name))
        sys.exit(BLOCKED)
    if any(check.status == "fail" for check in checks):
        click.echo("The plan would run, but as it stands it cannot end in `accept`.")
    else:
        click.echo("The plan is ready: run `snakemake -c all`.")
