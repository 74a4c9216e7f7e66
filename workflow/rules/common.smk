from pathlib import Path

from unfooled.claims.keys import slug
from unfooled.claims.prediction import Prediction
from unfooled.claims.scripts import Scripts
from unfooled.ledger.store import LEDGER
from unfooled.plan.code import local_code, own_code, referenced
from unfooled.records import files
from unfooled.study.console import tidy_console
from unfooled.study.resources import Request
from unfooled.study.workflow import on_error, on_start, on_success, open_study

study = open_study(config)
prediction = Prediction(study)
planned = study.plan.compared | study.plan.scripts
if workflow.is_main_process:
    tidy_console(logger, study, workflow.output_settings)

ENV = "../../envs/unfooled.yaml"
# The plan, the tables and the code are `ancient`: their contents are in each path's key, so dates have no say.
PLAN = [ancient(path) for path in [Path(study.keys.origin)] if path.exists()]


wildcard_constraints:
    candidate=r"[\w-]+",
    recovery=r"[\w-]+",
    env=r"[\w-]+",
    key=r"[0-9a-f]{16}",
    first=r"\d+",
    last=r"\d+",


def start(study):
    """`confirm` is known by its command, since a module may have renamed the rule."""
    named = [rule for rule in workflow.rules if rule.name in workflow.dag_settings.targets]
    confirming = any('"$UNFOOLED_LIBRARY" confirm' in (rule.shellcmd or "") for rule in named)
    jobs_here = workflow.local_exec and not workflow.deployment_settings.deployment_method
    on_start(study, confirming=confirming, jobs_here=jobs_here)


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


def candidate_name(wildcards):
    return next(name for name in planned if slug(name) == wildcards.candidate)


def recovery_name(wildcards):
    return next(name for name in study.plan.recovery if slug(name) == wildcards.recovery)


def seeds(wildcards):
    return wildcards.seeds.split("_")


def job_candidates(wildcards):
    """The candidates whose code a job may run: the one that it names, or those of its environment."""
    if "candidate" in wildcards.keys():
        return [planned[candidate_name(wildcards)]]
    if "env" in wildcards.keys():
        env = prediction.environments[wildcards.env]
        return [candidate for candidate in study.plan.compared.values() if candidate.env == env]
    return []


def environment(path):
    return ENV if path is None else str(Path(path).absolute())


def job_env(wildcards):
    return environment(job_candidates(wildcards)[0].env)


def recovery_env(wildcards):
    return environment(study.plan.recovery[recovery_name(wildcards)].env)


def request(wildcards):
    return Request(study.table_bytes, job_candidates(wildcards))


def threads(wildcards):
    return request(wildcards).threads


def gpus(wildcards):
    return request(wildcards).gpus


def mem_mb(wildcards, attempt):
    return request(wildcards).mem_mb(attempt)


def runtime(wildcards, attempt):
    return request(wildcards).runtime(attempt)


def keyed(paths):
    """Files of the user's, as inputs. Snakemake would take braces in a name for a wildcard."""
    return [ancient(path) for path in paths if not {"{", "}"} & set(str(path))]


def tables(wildcards):
    return keyed(study.table_files)


def job_code(wildcards):
    return keyed(path for candidate in job_candidates(wildcards) for path in own_code(candidate))


def script_code(wildcards):
    return keyed(Scripts(study).files[candidate_name(wildcards)])


def recovery_code(wildcards):
    functions = dict.fromkeys(study.plan.recovery[recovery_name(wildcards)].functions)
    return keyed(path for name in functions for path in local_code(*referenced(name)))


def statistic_code(wildcards):
    effects = study.plan.effects
    return keyed(local_code(*referenced(effects.of)) if effects.own else [])


def in_data_folder(name):
    return lambda wildcards: prediction.data_folder / name


def replicates(wildcards):
    return [job.path for job in prediction.replicates(candidate_name(wildcards))]


def evidence(wildcards):
    return [job.path for job in study.jobs()]


def unless_ledger_fault(jobs):
    """With a ledger that cannot be trusted, nothing is run but the report that says so."""
    return [] if study.ledger.fault else [job.path for job in jobs]


def reported(name, label):
    return report(study.reports / name, category="Audit", labels={"file": label})
