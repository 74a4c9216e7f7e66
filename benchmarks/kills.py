"""Kill runs at random moments, resume, and compare with a clean run. Run `python -m benchmarks.kills`."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from benchmarks.studies import make_study, read_audit, start, timed
from benchmarks.worlds import World
from unfooled.ledger.store import parse


def _numbers(study: Path) -> list:
    audit = read_audit(study)
    looks = [look | {"time": None} for look in audit["looks"]]
    return [looks, *(audit[key] for key in ("verdict", "baseline", "candidates", "selection", "power"))]


def _killed(study: Path, seconds: float) -> bool:
    """False if the run ended first."""
    run = start(study, "confirm")
    try:
        if run.wait(seconds):
            sys.exit((study / "output.txt").read_text()[-3000:])
    except subprocess.TimeoutExpired:
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
        return True
    return False


@click.command()
@click.option("--kills", default=50)
@click.option("--seed", default=0)
def main(kills: int, seed: int) -> None:
    rng, table = np.random.default_rng(seed), World("kills", effect=1.5).study(0).table
    plan = {"candidates": {"ridge": "ridge"}}
    with tempfile.TemporaryDirectory() as folder:
        clean = make_study(Path(folder, "clean"), table, **plan)
        seconds, done, studies = timed(clean, "confirm")[0], 0, 0
        while done < kills:
            studies += 1
            study, ledger = (
                make_study(Path(folder, str(studies)), table, **plan),
                Path(folder, str(studies), "ledger.jsonl"),
            )
            while _killed(study, rng.uniform(0.05, 0.45) * seconds):
                done += 1
                if ledger.exists() and (fault := parse(ledger.read_bytes()).fault):
                    sys.exit(fault)
            if _numbers(study) != _numbers(clean):
                sys.exit(f"Study {studies} ended with other numbers than the clean run.")
    click.echo(
        f"{done} runs of {studies} studies were killed and resumed. Every study ended with the clean run's"
        " numbers."
    )


if __name__ == "__main__":
    main()
