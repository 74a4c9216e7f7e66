"""Running code in a child process, so that a crash or a hang in compiled code ends that process alone."""

import faulthandler
import multiprocessing
import os
import pickle
import signal
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TypeVar

from unfooled.errors import AnalysisError, UserError

T = TypeVar("T")
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def _child(work: Callable[[], object], minutes: float | None, answer: IO[bytes], last_words: IO[str]) -> None:
    faulthandler.enable(last_words, all_threads=False)
    if minutes:
        os.setpgid(0, 0)  # So that whatever it starts can be stopped with it.
        signal.setitimer(signal.ITIMER_REAL, minutes * 60)
    try:
        found = work()
    except (UserError, AnalysisError, OSError, MemoryError) as error:
        found = error
    except Exception:
        found = RuntimeError(traceback.format_exc())
    pickle.dump([found], answer)
    answer.flush()


def _ending(status: int, minutes: float | None, trace: str) -> Exception:
    """Why a child gave no answer. Only a kill from outside is worth trying again."""
    if status == -signal.SIGALRM and minutes:
        return AnalysisError(
            f"One of its jobs ran for longer than `timeout_minutes`, {minutes:g}, and was stopped."
        )
    if -status in _FROM_OUTSIDE:
        return UserError("A job was killed, perhaps for lack of memory. Run the same command again.")
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    frames = [line for line in trace.splitlines() if f'File "{os.getcwd()}/' in line][:10]
    where = "".join(f"{line}\n" for line in frames).replace(f"{os.getcwd()}/", "")
    return AnalysisError(f"It crashed Python ({how}).", where or None)


def isolated(work: Callable[[], T], minutes: float | None = None) -> T:
    """What `work` returns or raises. A crash, or running for longer than `minutes`, is an AnalysisError."""
    with tempfile.TemporaryFile() as answer, tempfile.TemporaryFile("w+") as last_words:
        child = multiprocessing.get_context("fork").Process(
            target=_child, args=(work, minutes, answer, last_words)
        )
        child.start()
        child.join()
        if minutes and child.pid:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
        answer.seek(0)
        last_words.seek(0)
        try:
            [found] = pickle.load(answer)
        except (EOFError, pickle.UnpicklingError):
            found = _ending(child.exitcode or 0, minutes, last_words.read())
    if isinstance(found, Exception):
        raise found
    return found
