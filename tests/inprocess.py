"""The workflow's own steps, called in order in this process: the same files, ten times sooner."""

import contextlib
import importlib
import os
import sys
from unittest import mock

from studies import Folder

from unfooled.data.storage import load_frame
from unfooled.ledger.store import LEDGER
from unfooled.study.layout import Study
from unfooled.study.workflow import TARGETS
from unfooled.usercode import SCRIPTS


def _jobs(study, target):
    if not study.ledger.fault:
        if study.plan.data:
            yield from [("split", study.data / "split.json"), ("record_seal", study.data / "receipt.json")]
        for name, folder in study.folders.items():
            yield "screen", folder / "screen.json"
            yield from (("replicate", path) for path in study.replicates(name))
            yield "record_trial", study.receipt(name)
            yield from (("shuffle", path) for path in study.shuffles(name))
        yield from (("recover", path) for name in study.plan.recovery for path in study.draws(name))
        yield "select", study.selection
        yield from (("export_model", path) for path in study.exports)
        if target == "confirm":
            yield from (("predict_holdout", path) for path in study.predictions)


class Quick(Folder):
    def run(self, target=None, plan=None):
        """Like `snakemake [target]`, but a job's failure is raised. Returns the audit."""
        for name in [name for name in sys.modules if name.startswith(SCRIPTS)]:
            del sys.modules[name]

        def step(name, *outputs):
            importlib.import_module(f"unfooled.steps.{name}").run(Study.load({"plan": plan}), *outputs)

        with contextlib.chdir(self.path):
            if not LEDGER.exists():
                LEDGER.touch()
            study = Study.load({"plan": plan})
            for name, output in list(_jobs(study, target)):
                if not output.exists():
                    step(name, output)
            step("audit", study.stamp)
            if target == "confirm":
                with mock.patch.dict(os.environ, {TARGETS: '["confirm"]'}):
                    step(target, target)
            elif target:
                step(target)
        return self.audit(plan or "")


class Handover(Quick):
    """Sets a study up quickly, in a state that Snakemake carries on from."""


def findings(audit, check_id, status=None):
    return [c for c in audit["checks"] if c["id"] == check_id and status in (None, c["status"])]


def candidate(audit, name):
    return next(each for each in audit["candidates"] if each["name"] == name)


def explored_rows(folder, column="x0"):
    """One column's values in the exploration rows of the current split."""
    with contextlib.chdir(folder.path):
        return set(load_frame(Study.load({}).data / "exploration.npz")[column])
