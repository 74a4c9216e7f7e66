"""Keeping Snakemake's chatter from burying a verdict or a message. Its log file still gets everything."""

import logging
import re
from typing import Any

from unfooled.study.study import Study
from unfooled.study.workflow import messages, verdict

_CHATTER = re.compile(r"Select jobs to execute|Execute \d+ jobs|Using shell|Rules claiming more threads")
_DETAIL = ("job_info", "group_info")


def tidy_console(logger: logging.Logger, study: Study, settings: Any) -> None:
    """`settings` are Snakemake's for output. With `-n`, `-p` or `--verbose`, nothing is left out."""
    detailed = settings.dryrun or settings.printshellcmds or settings.verbose
    started = False

    def shown(record: logging.LogRecord) -> bool:
        nonlocal started
        text, event = str(record.msg), getattr(record, "event", None)
        started = started or event in _DETAIL
        if text.startswith("Nothing to be done"):
            record.msg = f"{text}\n{verdict(study)}".rstrip()
        if detailed:
            return True
        if record.levelno >= logging.ERROR:
            # A job's own message says it better, and comes last. Before any job, messages are an old run's.
            return not (started and messages())
        return not _CHATTER.match(text) and event not in _DETAIL

    for handler in logger.handlers:
        if not isinstance(handler, logging.FileHandler):
            handler.addFilter(shown)
