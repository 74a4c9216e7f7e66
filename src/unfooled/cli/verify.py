"""`unfooled verify`."""

import sys
from collections.abc import Iterator
from pathlib import Path

import click

from unfooled.errors import UserError, listing
from unfooled.ledger.store import LEDGER, RESTORE, Ledger, read_ledger
from unfooled.records.entries import Result


def _faults(folder: Path, ledger: Ledger) -> Iterator[str]:
    from unfooled.study import reports

    if changed := reports.altered(folder):
        yield f"{listing(changed)} is not as the workflow wrote it"
        return
    audit, hashes = reports.read_audit(folder), {entry.hash for entry in ledger.entries}
    shown = {event.hash for event in audit.history}
    if not {*shown, audit.provenance.ledger_head} - {None} <= hashes:
        yield "it rests on entries that the ledger does not have"
    gains = {entry.time: result.measurement.gain for entry, result in ledger.of(Result)}
    if any(look.time not in gains or gains[look.time] != look.gain for look in audit.looks):
        yield "its confirmation is not the ledger's"
    seals = {getattr(entry.body, "seal", None) for entry in ledger.entries if entry.hash in shown}
    if any(e.body.kind == "opening" and e.body.seal in seals and e.hash not in shown for e in ledger.entries):
        yield "the holdout has been opened since it was written"


@click.command("verify")
def command() -> None:
    """Check the ledger's hash chain, and the reports against the ledger. Exits with 1 on a fault."""
    from unfooled.claims.contract import RESULTS
    from unfooled.records.files import JSON

    ledger = read_ledger()
    if ledger.fault:
        click.echo(f"{ledger.fault} {RESTORE}")
        sys.exit(1)
    if not LEDGER.exists():
        raise UserError(f"There is no {LEDGER} here. Run this in a study's folder, after `snakemake -c all`.")
    openings = sum(entry.body.kind == "opening" for entry in ledger.entries)
    click.echo(
        f"{LEDGER}: the chain is whole. Entries: {len(ledger.entries)}; openings: {openings}; merged"
        f" branches: {ledger.forks}."
    )
    sound = True
    for path in sorted([*RESULTS.glob(JSON), *RESULTS.glob(f"*/{JSON}")]):
        faults = list(_faults(path.parent, ledger))
        found = f"{'; '.join(faults)}. Delete it and run again." if faults else "agrees with the ledger."
        click.echo(f"{path}: {found}")
        sound = sound and not faults
    sys.exit(0 if sound else 1)
