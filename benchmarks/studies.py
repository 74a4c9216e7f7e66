"""Throw-away studies, run as a user would run them."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import yaml

from unfooled.claims.keys import PACKAGE

SNAKEMAKE = [
    Path(sys.executable).with_name("snakemake"),
    "-s",
    PACKAGE.parents[1] / "workflow" / "Snakefile",
    "-c2",
]


def make_study(folder: Path, table: pd.DataFrame, **plan: object) -> Path:
    (folder / "config").mkdir(parents=True)
    table.to_csv(folder / "table.csv", index=False, float_format="%.6g")
    (folder / "config" / "config.yaml").write_text(
        yaml.safe_dump({"data": {"path": "table.csv", "target": "y"}, **plan})
    )
    return folder


def start(study: Path, *targets: str) -> subprocess.Popen:
    with (study / "output.txt").open("a") as output:
        return subprocess.Popen(
            [*SNAKEMAKE, *targets], cwd=study, stdout=output, stderr=output, start_new_session=True
        )


def timed(study: Path, *targets: str) -> tuple[float, float]:
    """Seconds, and the gigabytes that the largest job held."""
    began = time.perf_counter()
    _, status, usage = os.wait4(start(study, *targets).pid, 0)
    if status:
        sys.exit((study / "output.txt").read_text()[-3000:])
    return time.perf_counter() - began, usage.ru_maxrss / 2**20


def read_audit(study: Path) -> dict:
    return json.loads((study / "results" / "audit.json").read_text())
