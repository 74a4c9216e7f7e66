"""Whole audits on two cores, beside version 0.1.0. Run `python -m benchmarks.audits [ROW]...`."""

import compileall
import io
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click
import pandas as pd
import psutil
from sklearn.datasets import make_classification

from benchmarks.publish import markdown, publish, with_published
from benchmarks.studies import SNAKEMAKE, make_study, read_audit
from unfooled import shuffle_test

ROOT = Path(__file__).parents[1]
FIRST_RELEASE = "0dbe31f"
PARTS = ("src", "workflow", "envs")
HEADER = ["Study", "0.1.0", "Now", "Times faster", "Largest job, GB", "All processes, GB"]
GIGABYTE = 2**30


class Row(NamedTuple):
    name: str
    shape: tuple[int, int]
    plan: dict = {}
    redundant: int = 2


ROWS = {
    "small": Row("600 x 25, defaults", (600, 25)),
    "trees": Row(
        "600 x 25, `forest` and `boosting`",
        (600, 25),
        {"candidates": {"forest": "forest", "boosting": "boosting"}},
    ),
    "tall": Row("100,000 x 100, defaults", (100_000, 100)),
    "wide": Row("500 x 50,000, defaults", (500, 50_000), redundant=300),
}
TINY_PLAN = {"replicates": {"seeds": [1], "folds": 2}, "shuffles": {"count": 39}}


class Cost(NamedTuple):
    seconds: float
    largest: float
    """Gigabytes that the largest process held."""
    together: float
    """The peak over all processes, with shared pages counted once."""


def _versions(folder: Path) -> list[Path]:
    """Copies of 0.1.0 and of this checkout, with their bytecode ready as it is after a study's first run."""
    old, new = folder / "old", folder / "new"
    archive = subprocess.run(
        ["git", "archive", FIRST_RELEASE, *PARTS], cwd=ROOT, capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(old, filter="data")
    for part in PARTS:
        shutil.copytree(ROOT / part, new / part)
    for version in (old, new):
        compileall.compile_dir(version / "src", quiet=1)
    return [old, new]


def _compile_loops() -> None:
    """A user waits for this once, and not in each study."""
    X, y = make_classification(100, 5, random_state=0)
    for model in ("forest", "boosting"):
        shuffle_test(model, X, y, shuffles=19, folds=2, progress=False)


def _held(process: psutil.Process) -> float:
    total = 0
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                total += each.memory_full_info().pss
    return total / GIGABYTE


def _run(version: Path, study: Path, cores: int, *targets: str) -> Cost:
    command = [SNAKEMAKE[0], "-s", version / "workflow" / "Snakefile", f"-c{cores}", *targets]
    samples, ended, began = [0.0], threading.Event(), time.perf_counter()
    with (study / "output.txt").open("a") as output:
        run = psutil.Popen(command, cwd=study, stdout=output, stderr=output)

    def sample() -> None:
        while not ended.wait(1):
            samples.append(_held(run))

    threading.Thread(target=sample, daemon=True).start()
    _, status, usage = os.wait4(run.pid, 0)
    ended.set()
    if status:
        sys.exit((study / "output.txt").read_text()[-3000:])
    return Cost(time.perf_counter() - began, usage.ru_maxrss * 1024 / GIGABYTE, max(samples))


def _through_confirm(version: Path, study: Path, cores: int) -> Cost:
    runs = [_run(version, study, cores)]
    if (outcome := read_audit(study)["verdict"]["outcome"]) != "nominate":
        sys.exit(f"The {version.name} version gave `{outcome}`, so there is nothing to confirm.")
    runs.append(_run(version, study, cores, "confirm"))
    click.echo(f"  {version.name}: audit {runs[0].seconds:.1f} s, confirm {runs[1].seconds:.1f} s")
    seconds, largest, together = zip(*runs, strict=True)
    return Cost(sum(seconds), max(largest), max(together))


def _write_study(folder: Path, row: Row) -> None:
    X, y = make_classification(*row.shape, n_redundant=row.redundant, random_state=0)
    make_study(folder, pd.DataFrame(X).add_prefix("x").assign(y=y), **row.plan)


@click.command()
@click.argument("chosen", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--tiny", is_flag=True, help="Only try the program, on one core. The docs are left alone.")
def main(chosen: tuple[str, ...], tiny: bool) -> None:
    # A child starts with its parent's peak memory, so all the heavy work here is done in another process.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as aside:
        versions = _versions(Path(scratch))
        aside.submit(_compile_loops).result()
        for key in chosen or ROWS:
            row = Row(key, (200, 6), ROWS[key].plan | TINY_PLAN) if tiny else ROWS[key]
            studies = [Path(scratch, f"{key}-{version.name}") for version in versions]
            aside.submit(_write_study, studies[0], row).result()
            shutil.copytree(*studies)
            old, new = (
                _through_confirm(*pair, 1 if tiny else 2) for pair in zip(versions, studies, strict=True)
            )
            line = [
                row.name,
                *(f"{cost.seconds:.0f} s" for cost in (old, new)),
                f"**{old.seconds / new.seconds:.1f}**",
                f"{old.largest:.2f} / {new.largest:.2f}",
                f"{old.together:.2f} / {new.together:.2f}",
            ]
            click.echo(" | ".join(line))
            if not tiny:
                lines = with_published("speed.md", "audits", [line], [each.name for each in ROWS.values()])
                publish("speed.md", "audits", markdown(HEADER, lines))


if __name__ == "__main__":
    main()
