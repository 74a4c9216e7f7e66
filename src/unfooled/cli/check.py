"""`unfooled check`."""

import sys
from collections import defaultdict
from typing import TYPE_CHECKING

import click

from unfooled.errors import AnalysisError, UserError, listing
from unfooled.records.base import TRUST_GATES, Check, blocking

if TYPE_CHECKING:
    from unfooled.records.audit import DataSummary
    from unfooled.study.layout import Study


def _describe(summary: "DataSummary", features: list[str]) -> None:
    skipped = f" ({summary.unlabelled_rows:,} more have no label)" if summary.unlabelled_rows else ""
    click.echo(f"Table: {summary.rows:,} rows{skipped}, {summary.features:,} features")
    for note in summary.notes:
        click.echo(f"  {note}")
    classes = ", ".join(f"`{name}` {count}" for name, count in summary.classes.items())
    positive = f"; `{summary.positive}` is positive" if summary.positive else ""
    click.echo(
        f"Target: `{summary.target}`,"
        f" {summary.task}{f' (to explore: {classes})' if classes else ''}{positive}"
    )
    roles = defaultdict(list)
    for name, role in summary.roles.items():
        roles[role].append(name)
    click.echo("Roles:")
    for role, names in [("features", features), *roles.items()]:
        click.echo(f"  {role}: {listing(names, most=12)}")
    click.echo(
        f"Split: {summary.exploration_rows:,} rows to explore ({summary.exploration_units:,} units), holdout"
        f" of {summary.holdout_rows:,} rows ({summary.holdout_units:,} units). A unit is a {summary.unit}."
    )


def _table(study: "Study") -> list[Check]:
    from unfooled.data.table import load_table
    from unfooled.stages.exploration import Exploration
    from unfooled.stages.outlook import within_reach
    from unfooled.stages.split import split_table

    plan = study.plan
    split, rows = split_table(plan, load_table(plan), study.ledger, study.keys.source, study.keys.files)
    exploration = Exploration(plan, split, rows)
    exploration.validate()
    _describe(split.summary, split.features)
    click.echo(f"Metric: `{exploration.metric.name}`, with a minimum gain of {plan.decision.minimum_gain:g}")
    for name, entry in plan.analyses.items():
        try:
            exploration.analysis(name)
        except (AnalysisError, UserError) as error:
            if isinstance(error, UserError) and entry.env is None:
                raise UserError(f"Candidate `{name}`: {error}") from None
            click.echo(f"  {name}: {'runs in its own environment' if entry.env else f'would fail. {error}'}")
        else:
            click.echo(
                f"  {name}: {entry.kind} `{entry.source}`, on {len(exploration.features(name)):,} features"
            )
    click.echo(within_reach(exploration))
    return split.checks


def _runs(study: "Study") -> list[Check]:
    from unfooled.data.runs import load_runs
    from unfooled.stages.imported import ImportedRuns

    table = load_runs(study.plan)
    click.echo(f"Runs: {len(table.runs):,}, of which {table.runs.sealed.sum():,} are for confirmation")
    for line in [
        *table.notes,
        *(f"{name}: {n} runs" for name, n in table.runs.candidate.value_counts(sort=False).items()),
    ]:
        click.echo(f"  {line}")
    selected = ImportedRuns(study.plan, table, study.ledger, study.keys.source, study.keys.files).select("")
    # Results stay out of a preview, which the ledger does not record.
    return [check for check in [*selected.checks, *selected.candidate_checks] if check.gate in TRUST_GATES]


@click.command("check")
@click.option("--plan", metavar="NAME", help="Preview config/NAME.yaml instead of the main plan.")
def command(plan: str | None) -> None:
    """Preview how the table is read, the columns' roles, the split and the scans. Writes nothing."""
    from unfooled.checks.standards import standards
    from unfooled.checks.unused_keys import unused_keys
    from unfooled.cli.output import print_findings
    from unfooled.ledger.store import RESTORE
    from unfooled.study.layout import Study

    sys.dont_write_bytecode = True
    study = Study.load({"plan": plan})
    if study.ledger.fault:
        raise UserError(f"{study.ledger.fault} {RESTORE}")
    _ = study.key
    checks = _table(study) if study.plan.data else _runs(study) if study.plan.runs else []
    checks = [*checks, *standards(study.plan, study.standards), *unused_keys(study.plan)]
    for name, recovery in study.plan.recovery.items():
        click.echo(f"Recovery `{name}`: {recovery.draws} draws of {listing(recovery.ranges)}")
    click.echo(f"Findings: {sum(check.status == 'pass' for check in checks)} checks pass")
    print_findings(checks)
    click.echo(
        "As it stands, the audit would be blocked."
        if blocking(checks)
        else "The plan is ready: run `snakemake -c all`."
    )
