"""The analysis's own Python, kept alive between runs."""

import os
import pickle
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from unfooled.errors import UserError
from unfooled.trace.run import Run
from unfooled.trace.scratch import Scratch, mirrored
from unfooled.trace.source import Source
from unfooled.usercode.files import DATA_SUFFIXES

START = """
import importlib.util, sys
sys.path.remove("")
spec = importlib.util.spec_from_file_location("_unfooled_runner", sys.argv[1])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
importlib.import_module("_unfooled_runner.serve").serve()
"""
ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONSAFEPATH": "",
    "TQDM_DISABLE": "1",
}
PROGRESS_SECONDS = 10
SECONDS = 600

Changes = dict[str, tuple[list[int], list[int]]]
"""For a table's digest: which columns to alter, and the row that each row takes its values from."""


class OutOfTimeError(Exception):
    """The time limit has passed."""


@dataclass
class Interpreter:
    """A process that forks a run for each job."""

    python: str
    process: Any
    complaints: IO[bytes]

    def run(self, job: dict[str, Any], waiting: Callable[[], None]) -> None:
        with suppress(BrokenPipeError):
            self.process.stdin.write(pickle.dumps(job, protocol=4))
        while not select.select([self.process.stdout], [], [], PROGRESS_SECONDS)[0]:
            waiting()
        if not self.process.stdout.read(1):
            self.complaints.seek(0)
            said = self.complaints.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise UserError(
                f"{self.python} could not run the analysis: {said}\n"
                "Give as `--python` the interpreter that the analysis runs in, of version 3.8 or later."
            )


@contextmanager
def started(python: str) -> Iterator[Interpreter]:
    command = [python, "-B", "-c", START, str(Path(__file__).with_name("runner") / "__init__.py")]
    with (
        tempfile.TemporaryFile() as complaints,
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=complaints,
            bufsize=0,
            env=os.environ | ENVIRONMENT,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield Interpreter(python, process, complaints)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)


@dataclass
class Runs:
    """Runs one analysis again and again, within one time limit."""

    interpreter: Interpreter
    source: Source
    data: Path | None = None
    full: bool = False
    seconds: float = SECONDS
    progress: Callable[[str], None] = lambda _: None
    given: Scratch | None = None
    """What the run has to work with, where that is not its own folder."""
    count: int = 0
    began: float = field(default_factory=time.monotonic)

    @cached_property
    def scratch(self) -> Scratch:
        return self.given or Scratch.around(self.source)

    @cached_property
    def modules(self) -> list[tuple[int, bytes]]:
        """The code nearby that the analysis may import. Its libraries are loaded once, before any run."""
        text = "\n".join(self.source.cells.values())
        nearby = [path for path in self.scratch.files if path.suffix == ".py" and path.stem in text]
        return [(0, path.read_bytes()) for path in nearby[:20]]

    def __call__(self, purpose: str, changes: Changes | None = None, **options: Any) -> Run:
        def waiting() -> None:
            spent = time.monotonic() - self.began
            if spent > self.seconds + PROGRESS_SECONDS:
                raise OutOfTimeError
            if spent > PROGRESS_SECONDS:
                self.progress(f"Run {self.count}, {purpose}: {spent:.0f} of at most {self.seconds:.0f} s")

        self.count += 1
        waiting()
        changes = changes or {}
        folder, files = self.source.path.parent, self.scratch
        with tempfile.TemporaryDirectory(prefix="unfooled-") as name:
            scratch = Path(name).resolve()
            mirror = scratch / "mirror"
            files.make(mirror, folder)
            log = scratch / "log"
            log.touch()
            job = {
                "file": self.source.path.name,
                "cells": list(self.source.cells.items()),
                "modules": self.modules,
                "folder": str(folder),
                "started_in": os.getcwd(),
                "scratch": str(scratch),
                "mirror": str(mirror),
                "copy": str(mirrored(folder, mirror)),
                "protected": [str(path.resolve()) for path in [*files.protected, self.data] if path],
                "hidden": [str(path.resolve()) for path in files.hidden],
                "data_suffixes": DATA_SUFFIXES,
                "log": str(log),
                "data": self.data and str(self.data.resolve()),
                "full": self.full,
                "seconds": max(1, int(self.began + self.seconds - time.monotonic()) + 1),
                "changes": changes,
                "lengths": {len(order) for _, order in changes.values()},
                "strata": {},
                "until": None,
                "defer": None,
                "leave_out": {},
                "blank": None,
            }
            self.interpreter.run(job | options, waiting)
            run = Run.read(log)
        if not run.of("end") and time.monotonic() - self.began > self.seconds:
            raise OutOfTimeError
        return run
