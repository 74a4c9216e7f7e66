"""The workflow's own jobs, run in this process as they are asked for: the same files, ten times sooner."""

import contextlib
import os
import sys
from unittest import mock

from studies import Folder

from unfooled.ledger.store import LEDGER
from unfooled.study import jobs
from unfooled.study.study import Study
from unfooled.study.workflow import CONFIRMING
from unfooled.usercode import SCRIPTS


class OnDemand(Study):
    """A study that makes missing evidence itself, where Snakemake would have had it made."""

    def result(self, job):
        if not job.path.exists():
            self.run(job)
        return super().result(job)

    def rows(self, path):
        self.result(self.claims[0].split())
        return super().rows(path)


class Quick(Folder):
    def run(self, target=None, plan=None):
        """Like `snakemake [target]`, but a job's failure is raised. Returns the audit.

        No figure is drawn, which would take half the time. tests/report draws them from the audit.
        """
        for name in [name for name in sys.modules if name.startswith(SCRIPTS)]:
            del sys.modules[name]
        undrawn = mock.patch("unfooled.report.sections._drawn", return_value=[])
        with undrawn, contextlib.chdir(self.path), mock.patch.dict(os.environ, {CONFIRMING: "yes"}):
            if not LEDGER.exists():
                LEDGER.touch()
            study = OnDemand.load({"plan": plan})
            jobs.audit(study, study.stamp)
            if target:
                jobs.run(OnDemand.load({"plan": plan}), target)
        return self.audit(plan or "")


def findings(audit, check_id, status=None):
    return [c for c in audit["checks"] if c["id"] == check_id and status in (None, c["status"])]


def candidate(audit, name):
    return next(each for each in audit["candidates"] if each["name"] == name)


def explored_rows(folder, column="x0"):
    """One column's values in the exploration rows of the current split."""
    with contextlib.chdir(folder.path):
        return set(Study.load({}).claims[0].work.exploration.frame[column])
