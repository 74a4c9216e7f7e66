"""`unfooled record`."""

import getpass
import shutil
import subprocess
from typing import Literal

import click

from unfooled.errors import UserError, listing
from unfooled.ledger.store import LEDGER, Ledger, writing
from unfooled.records.entries import Note, Opening, Result, Seal

_NEXT = {
    "reseal": "Run `snakemake -c all`. A confirmation will say what share of its rows had been seen.",
    "amend": "Run `snakemake -c all confirm` to score the same frozen plan on the corrected labels.",
    "open": "The next `snakemake -c all confirm` opens the holdout for the best sound candidate.",
    "approve": "Run `snakemake -c all` to show it in the report.",
}


def _own_names() -> list[str]:
    asked = [["git", "config", key] for key in ("user.name", "user.email") if shutil.which("git")]
    found = [
        subprocess.run(line, capture_output=True, text=True, check=False).stdout.strip() for line in asked
    ]
    return [name for name in [*found, getpass.getuser()] if name]


def _leave_to_open(plan: str | None, reason: str, by: str | None) -> Note:
    from unfooled.study import reports
    from unfooled.study.study import Study

    study = Study.load({"plan": plan})
    current = study.stamp.exists() and not reports.altered(study.reports)
    if study.plan.registered:
        raise UserError(
            "With `holdout: none` there is no holdout to open. `confirm` runs the registered test."
        )
    if not current:
        raise UserError("There is no report for the plan as it stands. Run `snakemake -c all` first.")
    audit = reports.read_audit(study.reports)
    verdict = audit.verdict
    if verdict.outcome == "blocked":
        raise UserError(f"The audit is blocked, and `open` never lifts a block. {verdict.next_step}")
    if verdict.stage != "exploration" or audit.confirmation:
        raise UserError("These rows have been opened already. Only fresh rows can give another look.")
    if not (audit.selection and audit.selection.best):
        raise UserError("No candidate gives predictions to score. Bring one as a `model` or a `procedure`.")
    return Note(kind="open", reason=reason, by=by, plan=study.name)


def _approval(ledger: Ledger, plan: str | None, reason: str, by: str | None) -> Note:
    from unfooled.study import reports
    from unfooled.study.study import Study

    study = Study.load({"plan": plan})
    audit = None if reports.altered(study.reports) else reports.read_audit(study.reports)
    if audit is None or audit.confirmation is None or audit.verdict.outcome != "accept":
        now = (
            f"the verdict is `{audit.verdict.outcome}`"
            if audit
            else "there is no report; run `snakemake -c all`"
        )
        raise UserError(f"Only an accepted result can be approved, and {now}.")
    approvers, names = study.plan.decision.approvers, [by] if by else _own_names()
    listed = [name for name in names if not approvers or name in approvers]
    if not listed:
        raise UserError(
            f"`{names[0]}` is not among `decision.approvers`: {listing(approvers)}. Say who approves with"
            " `--by`."
        )
    results = [entry.hash for entry, _ in ledger.of(Result) if entry.time == audit.confirmation.time]
    return Note(kind="approve", reason=reason, by=listed[0], result=next(iter(results), None))


@click.command("record")
@click.argument("kind", type=click.Choice(list(_NEXT)))
@click.option("--reason", required=True, help="Why. It is kept in the ledger and shown in the report.")
@click.option("--by", metavar="NAME", help="Who decides. An approval defaults to your git or login name.")
@click.option(
    "--fresh", is_flag=True, help="With reseal: rows that the ledger does not recognise are new ones."
)
@click.option("--same-ids", is_flag=True, help="With reseal: each id names the same row as it did before.")
@click.option("--plan", metavar="NAME", help="With open or approve: for config/NAME.yaml.")
def command(
    kind: Literal["reseal", "amend", "open", "approve"],
    reason: str,
    by: str | None,
    fresh: bool,
    same_ids: bool,
    plan: str | None,
) -> None:
    """Record a changed split (reseal), corrected labels (amend), leave to open the holdout although
    exploration abstained (open), or the decision to promote (approve).
    """
    if not reason.strip():
        raise UserError("`--reason` is empty. Say why, for whoever reads the report.")
    if not LEDGER.exists():
        raise UserError(f"There is no {LEDGER} here. Run this in a study's folder, after `snakemake -c all`.")
    with writing() as ledger:
        if kind == "reseal" and not ledger.of(Seal):
            raise UserError(
                "Nothing has been sealed yet, so the split can change freely. Just run `snakemake -c all`."
            )
        if kind == "amend" and not ledger.of(Opening):
            raise UserError(
                "The holdout has not been opened, so labels can be corrected freely. Run `snakemake -c all`."
            )
        if kind == "approve":
            note = _approval(ledger, plan, reason, by)
        elif kind == "open":
            note = _leave_to_open(plan, reason, by)
        else:
            note = Note(kind=kind, reason=reason, by=by, fresh=fresh, same_ids=same_ids)
        ledger.append(note)
    click.echo(f"Recorded. {_NEXT[kind]}")
