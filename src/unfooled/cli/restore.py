"""`unfooled restore`."""

import click

from unfooled.errors import UserError
from unfooled.ledger.store import COPIES, LEDGER, restore


@click.command("restore")
def command() -> None:
    """Put back the ledger's entries that were lost or edited, from this folder's copies."""
    if not any(path.exists() for path in [LEDGER, *COPIES]):
        raise UserError(f"There is no {LEDGER} here, nor a copy of one. Run this in a study's folder.")
    click.echo(f"{LEDGER} is whole. Entries put back: {restore()}. Run `snakemake -c all`.")
