"""How every job starts: `python LIBRARY STEP LOG [OUTPUT]`."""

import atexit
import gc
import importlib
import os
import sys
from pathlib import Path

from unfooled.errors import UserError, explained
from unfooled.files import digest, write_text
from unfooled.study.workflow import ERRORS, study_of_job


def main() -> int:
    # Full collections, while importing and at exit, cost a short job a quarter of its time.
    gc.set_threshold(2000, 10, 10**6)
    atexit.register(gc.freeze)
    step, log, *outputs = sys.argv[1:]
    screen = os.fdopen(os.dup(2), "w", encoding="utf-8")
    try:
        with open(log, "w", encoding="utf-8") as stream:
            os.dup2(stream.fileno(), 1)
            os.dup2(stream.fileno(), 2)
        importlib.import_module(f"unfooled.steps.{step}").run(study_of_job(), *map(Path, outputs))
    except UserError as error:
        message = str(error)
    except OSError as error:
        message = explained(error)
    except MemoryError:
        message = f"`{step}` ran out of memory. Run fewer jobs at once, or give it more."
    else:
        return 0
    try:
        print(message, file=sys.stderr, flush=True)
        write_text(ERRORS / f"{digest(message)}.txt", message)
    except OSError:
        print(message, file=screen, flush=True)
    return 1
