"""Judge the evidence against the ledger, and write the reports."""

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

from unfooled import __version__
from unfooled.files import file_digest, replacing, write_text
from unfooled.ledger.store import LEDGER, Ledger, writing
from unfooled.records.audit import Environment, Provenance
from unfooled.report import write_report
from unfooled.stages.audit import assemble
from unfooled.stages.judgement import Judgement
from unfooled.steps.job import expect
from unfooled.study import reports
from unfooled.study.evidence import Exported, Selected
from unfooled.study.layout import Study
from unfooled.study.record import record_rule, record_seal, record_trial, recorded_seal
from unfooled.study.store import load


def _commit() -> str | None:
    if shutil.which("git") is None:
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None


def _provenance(study: Study, selected: Selected, ledger: Ledger) -> Provenance:
    scripts = (
        path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        for path in study.keys.scripts
    )
    jobs: dict[tuple, list[str]] = {}
    for job, versions in selected.environments.items():
        jobs.setdefault(tuple(sorted(versions.items())), []).append(job)
    return Provenance(
        unfooled=__version__,
        plan_key=study.key,
        plan_name=study.name,
        commit=_commit(),
        hashes=study.keys.tables | {str(path): file_digest(path) for path in sorted(scripts)},
        seeds=study.plan.replicates.seeds if study.plan.data else [],
        environments=[Environment(versions=dict(versions), jobs=names) for versions, names in jobs.items()],
        ledger_start=ledger.entries[0].hash if ledger.entries else None,
        ledger_head=ledger.entries[-1].hash if ledger.entries else None,
        ledger_entries=len(ledger.entries),
    )


def judged(study: Study, ledger: Ledger) -> Judgement:
    selected = Selected() if ledger.fault else load(study.selection, Selected)
    if (
        study.plan.data
        and selected.tested
        and selected.lineage
        and not recorded_seal(ledger, selected.lineage.seal)
    ):
        ledger = replace(
            ledger, fault=f"{LEDGER} lacks the seal that these results were made under, so it was lost."
        )
    return Judgement(study.plan, selected, ledger, study.name)


def publish(study: Study, judgement: Judgement) -> None:
    folder, sound = study.reports, not judgement.ledger.fault
    importance = [each for path in study.exports if sound for each in load(path, Exported).importance]
    audit = assemble(
        judgement, study.standards, _provenance(study, judgement.selected, judgement.ledger), importance
    )
    expect(study.again().key == study.key)
    reports.remove_reports(folder)
    write_text(folder / reports.PREDICTIONS, "candidate,line,id,seed,fold,truth,prediction,score\n")
    for name in (reports.PREDICTIONS, reports.MODEL):
        if sound and study.selection.with_name(name).exists():
            with replacing(folder / name) as scratch:
                shutil.copyfile(study.selection.with_name(name), scratch)
    write_report(audit, folder)
    write_text(folder / reports.JSON, audit.model_dump_json(indent=1) + "\n")
    reports.stamp(study)


def run(study: Study, output: Path) -> None:
    expect(output == study.stamp)
    if study.ledger.fault:
        return publish(study, judged(study, study.ledger))
    with writing() as ledger:
        judgement = judged(study, ledger)
        selected = judgement.selected
        if selected.tested and selected.lineage and selected.metric and not judgement.ledger.fault:
            if selected.seal:
                record_seal(ledger, selected.seal)
            record_rule(ledger, study, selected.lineage, selected.metric)
            for found in selected.tested:
                record_trial(ledger, study, selected.lineage, selected.metric, found)
    return publish(study, judgement)
