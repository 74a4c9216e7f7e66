"""Gather all the evidence, and find the best candidate."""

from collections.abc import Iterable
from pathlib import Path

from unfooled.checks.recovery import recovered
from unfooled.checks.unused_keys import unused_keys
from unfooled.data.runs import load_runs
from unfooled.experiments.recovery import judge_recovery
from unfooled.files import digest
from unfooled.spreadsheet import write_csv
from unfooled.stages.contenders import Contender
from unfooled.stages.diagnostics import diagnose
from unfooled.stages.export import prediction_rows
from unfooled.stages.imported import ImportedRuns
from unfooled.stages.selection import select, unexplored
from unfooled.steps.job import expect, finish, read_exploration, read_split
from unfooled.study.evidence import Drawn, Evidence, Replicated, Screen, Selected, Shuffled
from unfooled.study.layout import Study
from unfooled.study.record import tested
from unfooled.study.reports import PREDICTIONS
from unfooled.study.store import load


def _environments(label: str, jobs: Iterable[Evidence]) -> dict[str, dict[str, str]]:
    """One set of versions for a candidate's jobs, or several where they disagree."""
    sets: list[dict[str, str]] = []
    for job in (job for job in jobs if job.versions):
        agreeing = [known for known in sets if all(known.get(k, v) == v for k, v in job.versions.items())]
        agreeing[0].update(job.versions) if agreeing else sets.append(dict(job.versions))
    return {label if not place else f"{label} (run {place + 1})": known for place, known in enumerate(sets)}


def _from_table(study: Study, rule_code: str) -> Selected:
    split = read_split(study)
    if not split.usable:
        return unexplored(study.plan, split)
    exploration = read_exploration(study, split)
    exploration.validate()
    contenders = [
        Contender(
            exploration,
            name,
            load(folder / "screen.json", Screen),
            [load(path, Replicated) for path in study.replicates(name)],
            [load(path, Shuffled) for path in study.shuffles(name)],
        )
        for name, folder in study.folders.items()
    ]
    selected = select(contenders, {name: study.keys.version(name) for name in study.folders}, rule_code)
    predicting = [each for each in contenders if not each.failure and each.samples]
    if predicting:
        write_csv(study.selection.with_name(PREDICTIONS), prediction_rows(predicting))
    environments = {"the split": split.versions}
    for each in contenders:
        environments |= _environments(f"`{each.name}`", [each.screen, *each.replicated, *each.shuffled])
    best = [
        diagnose(c.name, c.samples[0], list(split.summary.classes))
        for c in predicting
        if c.name == selected.best
    ]
    trials = [tested(study, split, each.name, each.screen, each.replicated) for each in contenders]
    return selected.model_copy(
        update={"tested": trials, "environments": environments, "diagnostics": next(iter(best), None)}
    )


def run(study: Study, output: Path) -> None:
    expect(output == study.selection)
    plan, selected = study.plan, Selected()
    rule_code = digest(study.keys.guards, study.keys.metric if ":" in (plan.decision.metric or "") else None)
    if plan.data:
        selected = _from_table(study, rule_code)
    elif plan.runs:
        selected = ImportedRuns(
            plan, load_runs(plan), study.ledger, study.keys.source, study.keys.files
        ).select(rule_code)
    recoveries, environments = [], dict(selected.environments)
    for name, planned in plan.recovery.items():
        batches = [load(path, Drawn) for path in study.draws(name)]
        recoveries.append(judge_recovery(name, planned, batches))
        environments |= _environments(f"recovery `{name}`", batches)
    checks = [*selected.checks, *map(recovered, recoveries), *unused_keys(plan, selected.best)]
    selected = selected.model_copy(
        update={"checks": checks, "recovery": recoveries, "environments": environments}
    )
    finish(study, output, selected, lambda now: now.selection)
