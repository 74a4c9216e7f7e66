from pathlib import Path

from unfooled.ledger.store import LEDGER
from unfooled.study import reports
from unfooled.study.console import tidy_console
from unfooled.study.resources import Requests
from unfooled.study.workflow import on_error, on_start, on_success, open_study

study = open_study(config)
requests = Requests(study.table_bytes, list(study.plan.analyses.values()))
if workflow.is_main_process:
    tidy_console(logger, study, workflow.output_settings)

ENV = "../../envs/unfooled.yaml"
CANDIDATES = {folder.parent.name: name for name, folder in study.folders.items()}
RECOVERIES = {study.recovery(name).parent.name: name for name in study.plan.recovery}


wildcard_constraints:
    name=r"[\w-]+",
    env=r"[\w-]+",
    key=r"[0-9a-f]{16}",


def start(study):
    on_start(study, workflow.dag_settings.targets)


def add_handler(name, handler):
    """Snakemake skips a module's handlers. This sets one anyway, after any that the importer has by now."""
    earlier = getattr(workflow, name)

    def both(log):
        earlier(log)
        handler(study)

    setattr(workflow, name, both)


if not workflow.modifier.is_main_snakefile():
    add_handler("_onstart", start)
    add_handler("_onsuccess", on_success)
    add_handler("_onerror", on_error)


def environment(path):
    return ENV if path is None else str(Path(path).absolute())


def candidate_env(wildcards):
    return environment(study.plan.analyses[CANDIDATES[wildcards.name]].env)


def recovery_env(wildcards):
    return environment(study.plan.recovery[RECOVERIES[wildcards.name]].env)


def named_env(wildcards):
    return environment(study.environments[wildcards.env])


def candidate_replicates(wildcards):
    return study.replicates(CANDIDATES[wildcards.name])


def all_evidence(wildcards):
    return study.evidence()


def reported(name, label):
    return report(study.reports / name, category="Audit", labels={"file": label})


def unless_ledger_fault(files):
    """With a ledger that cannot be trusted, nothing is run but the report that says so."""
    return [] if study.ledger.fault else files
