"""Small studies on disk, run through the real commands."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent


def signal_table(rows=160, seed=0, effect=1.5):
    """Two classes, told apart by `x0` and `x1` of four features."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((rows, 4)).round(6)).add_prefix("x")
    frame["y"] = (effect * (frame.x0 + frame.x1) + rng.standard_normal(rows) > 0).astype(int)
    return frame


def small_plan(**sections):
    plan = {
        "data": {"path": "table.csv", "target": "y"},
        "candidates": {"ridge": {"model": "ridge"}},
        "shuffles": {"count": 39},
    }
    return plan | sections | {"data": plan["data"] | sections.get("data", {})}


class Folder:
    """A study's folder. It runs the checkout's workflow unless it has one of its own."""

    def __init__(self, path, table=None, plan=None):
        self.path = Path(path)
        (self.path / "config").mkdir(parents=True, exist_ok=True)
        if table is not None:
            self.write_table(table)
        if plan is not None:
            self.write_plan(plan)

    def write_table(self, frame, name="table.csv"):
        frame.to_csv(self.path / name, index=False)

    def write_plan(self, plan, name="config"):
        (self.path / "config" / f"{name}.yaml").write_text(yaml.safe_dump(plan, sort_keys=False))

    def copy(self, path):
        shutil.copytree(self.path, path, symlinks=True)
        return type(self)(path)

    def line(self, *arguments):
        own = (self.path / "workflow" / "Snakefile").exists()
        where = [] if own else ["-s", ROOT / "workflow" / "Snakefile"]
        return [BIN / "snakemake", *where, "--scheduler", "greedy", "-c2", *arguments]

    def command(self, line, ok=True, env=None):
        done = subprocess.run(
            line,
            cwd=self.path,
            env=os.environ | (env or {}),
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert ok is None or (done.returncode == 0) == ok, done.stdout
        return done.stdout

    def snakemake(self, *arguments, ok=True, env=None):
        return self.command(self.line(*arguments), ok, env)

    def unfooled(self, *arguments, ok=True):
        return self.command([BIN / "unfooled", *arguments], ok)

    def follow(self, remedy, word):
        """Run the command of a remedy that has this word in it, as printed."""
        [command, *_] = (line for line in re.findall(r"`unfooled ([^`]*)`", remedy) if word in line)
        return self.unfooled(*command.split())

    def paste(self, remedy, key, *section):
        """Add a remedy's line for this key to a section of the plan, as printed."""
        [line, *_] = re.findall(rf"`({key}[^`]*)`", remedy)
        plan = place = yaml.safe_load((self.path / "config" / "config.yaml").read_text())
        for step in section:
            place = place.setdefault(step, {})
        place |= yaml.safe_load(line)
        self.write_plan(plan)

    @property
    def last_log(self):
        """Snakemake's own lines of the latest run, which name each job."""
        return max((self.path / ".snakemake" / "log").iterdir()).read_text()

    def audit(self, plan=""):
        return json.loads((self.path / "results" / plan / "audit.json").read_text())

    def predictions(self):
        return pd.read_csv(self.path / "results" / "predictions.csv")

    @property
    def outcome(self):
        return self.audit()["verdict"]["outcome"]

    @property
    def ledger(self):
        return (self.path / "ledger.jsonl").read_text()

    def entries(self, kind):
        bodies = (json.loads(line)["body"] for line in self.ledger.splitlines())
        return [body for body in bodies if body["kind"] == kind]
