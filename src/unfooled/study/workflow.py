"""What the Snakefile calls: loading the study, and what happens before and after a run."""

import errno
import json
import os
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NoReturn

from unfooled.claims.keys import PACKAGE
from unfooled.errors import UserError, explained
from unfooled.files import locked
from unfooled.ledger.store import LEDGER
from unfooled.study import reports, warm
from unfooled.study.study import Study

HANDOVER = "UNFOOLED_RUN"
"""The environment variable with Snakemake's `config`, and the digests of installed code and tables."""
ERRORS = Path("logs", "errors")
FULL_DISK = 2**20
CONFIRMING = "UNFOOLED_CONFIRMING"
"""Set only when the user named `confirm` as a target."""
_RUNNING = ExitStack()
"""Holds a lock in place of Snakemake's, which outlives a killed run. The system frees this one."""


def _stop(message: object) -> NoReturn:
    print(f"\n{message}\n", file=sys.stderr, flush=True)
    os._exit(1)  # Snakemake would bury the message under a traceback of the Snakefile.


def open_study(config: dict[str, Any]) -> Study:
    """Validate the plan before any work. A fault ends Snakemake with its message alone."""
    try:
        study = Study.load(config)
        _ = study.key
        if not LEDGER.exists():
            LEDGER.touch()
    except UserError as error:
        _stop(error)
    except OSError as error:
        _stop(explained(error))
    os.environ[HANDOVER] = json.dumps(study.handover, default=str)
    # Not a rule's `params`, which would rerun every job when the study moves.
    os.environ["UNFOOLED_LIBRARY"] = str(PACKAGE / "launch.py")
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    return study


def study_of_job() -> Study:
    return Study.load(*json.loads(os.environ.get(HANDOVER, "[{}]")))


def _remove_outdated_reports(study: Study) -> None:
    try:
        current = study.again().stamp.exists()
    except UserError:
        current = False
    if not current:
        reports.remove_reports(study.reports)


def on_start(study: Study, *, confirming: bool, jobs_here: bool = False) -> None:
    """A run that dies must not leave another plan's verdict behind.

    `jobs_here` says that every job runs on this machine, in Snakemake's own environment.
    """
    os.environ[CONFIRMING] = "yes" if confirming else ""
    try:
        _RUNNING.enter_context(locked(Path(".snakemake", "running.lock"), wait=False))
    except BlockingIOError:
        _stop("Another run is going on in this study. Wait for it to end, then run the same command again.")
    except UserError as error:
        _stop(error)
    except OSError as error:
        _stop(explained(error))
    if not study.stamp.exists():
        reports.remove_reports(study.reports)
    for path in ERRORS.glob("*.txt"):
        path.unlink(missing_ok=True)
    if jobs_here:
        with suppress(OSError):  # where no socket can be made, each job imports for itself
            warm.start(PACKAGE / "launch.py")


def verdict(study: Study) -> str:
    """The reports in a few lines, or nothing if they are not this plan's as it was written."""
    if not study.stamp.exists() or reports.altered(study.reports):
        return ""
    return reports.summary(reports.read_audit(study.reports), study.reports)


def messages() -> list[str]:
    """What the jobs that failed had to say. On a full disk they could leave no word."""
    said = sorted({path.read_text(encoding="utf-8") for path in ERRORS.glob("*.txt")})
    if not said and shutil.disk_usage(".").free < FULL_DISK:
        return [explained(OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), os.getcwd()))]
    return said


def on_success(study: Study) -> None:
    print(verdict(study), flush=True)


def on_error(study: Study) -> None:
    """Repeat the jobs' messages, so that they are the last thing on the screen."""
    _remove_outdated_reports(study)
    for message in messages():
        print(f"\n{message}\n", file=sys.stderr, flush=True)
