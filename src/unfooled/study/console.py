"""One line of progress in place of Snakemake's lines on each job. Its log file still gets everything."""

import logging
import sys
from dataclasses import dataclass
from typing import Any

from unfooled.study.study import Study
from unfooled.study.workflow import messages, verdict

_CHATTER = ("Building DAG", "Using shell")
_RUNNING = ("resources_info", "run_info", "job_info", "group_info")
"""The events that show that Snakemake has got as far as running jobs."""


@dataclass
class ProgressLine:
    """Rewritten in place on a terminal. In a file or a pipe it grows by a tenth at a time."""

    tenths: int | None = None
    """None while the line is not open."""

    def show(self, done: int, total: int) -> None:
        tenths = 10 * done // total
        if sys.stderr.isatty():
            text = f"\r{done} of {total} jobs done"
        elif self.tenths is None:
            text = f"{total} jobs: {10 * tenths}%"
        else:
            text = f" {10 * tenths}%" if tenths > self.tenths else ""
        print(text, end="", file=sys.stderr, flush=True)
        self.tenths = tenths
        if done == total:
            self.end()

    def end(self) -> None:
        if self.tenths is not None:
            print(file=sys.stderr, flush=True)
        self.tenths = None


@dataclass
class Console:
    """A filter for what Snakemake prints."""

    study: Study
    detailed: bool
    progress: ProgressLine
    running: bool = False

    def filter(self, record: logging.LogRecord) -> bool:
        event = getattr(record, "event", None)
        self.running = self.running or event in _RUNNING
        if str(record.msg).startswith("Nothing to be done"):
            record.msg = f"{record.msg}\n{verdict(self.study)}".rstrip()
            return True
        if self.detailed:
            return True
        if record.levelno >= logging.WARNING:
            self.progress.end()
            # A job's own message says it better, and comes last. Before any job, messages are an old run's.
            return not (record.levelno >= logging.ERROR and self.running and messages())
        if event == "run_info" and (total := getattr(record, "stats", {}).get("total")):
            self.progress.show(0, total)
        elif event == "progress":
            self.progress.show(vars(record)["done"], vars(record)["total"])
        return not (self.running or str(record.msg).startswith(_CHATTER))


def tidy_console(logger: logging.Logger, study: Study, settings: Any) -> None:
    """`settings` are Snakemake's for output. With `-n`, `-p` or `--verbose`, nothing is left out."""
    console = Console(study, settings.dryrun or settings.printshellcmds or settings.verbose, ProgressLine())
    for handler in logger.handlers:
        if isinstance(handler, logging.StreamHandler) and not isinstance(handler, logging.FileHandler):
            handler.addFilter(console)
