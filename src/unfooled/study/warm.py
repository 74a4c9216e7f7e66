"""Processes that import the libraries once, and fork a copy of themselves for each job of a local run.

Importing takes most of a small job's time. Snakemake still starts, counts and stops every job: `launch.py`
hands over its arguments, environment and streams, and ends as the copy does.
"""

import atexit
import gc
import importlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

ADDRESSES = "UNFOOLED_WARM"
"""The environment variable that gives `launch.py` a socket for each rule, and under "" one for the rest."""
_THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "GOTO_NUM_THREADS", "OPENBLAS_NUM_THREADS"),
    *("MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS"),
)
"""Snakemake sets these for each job, and libraries read them when imported."""


class _Kind(NamedTuple):
    rules: tuple[str, ...]
    modules: tuple[str, ...]


_FOR_ALL = ("unfooled.study.jobs", "unfooled.claims.prediction.work", "pyarrow.pandas_compat")
_KINDS = (
    _Kind(("",), ("unfooled.claims.prediction.selection", "unfooled.claims.prediction.registered")),
    _Kind(
        ("screen", "replicate", "shuffle", "export_model", "predict_holdout"),
        ("unfooled.candidates.model", "unfooled.learners.catalog", "unfooled.claims.prediction.export"),
    ),
    _Kind(
        ("audit", "confirm"),
        ("unfooled.engine.confirm", "unfooled.report.writing", "matplotlib.backends.backend_svg"),
    ),
)
"""Each has a process of its own, so a job's memory and its list of packages do not depend on timing."""


def start(launch: Path) -> None:
    """Listen at once, so that jobs queue up while the libraries load. It all ends with this process."""
    folder = Path(tempfile.mkdtemp(prefix="unfooled-"))  # which only this user can enter
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with ExitStack() as listening:
        descriptors = []
        addresses: dict[str, str] = {}
        for number, kind in enumerate(_KINDS):
            listener = listening.enter_context(socket.socket(socket.AF_UNIX))
            listener.bind(str(folder / str(number)))
            listener.listen(socket.SOMAXCONN)
            descriptors.append(listener.fileno())
            addresses |= dict.fromkeys(kind.rules, str(folder / str(number)))
        server = subprocess.Popen(
            [sys.executable, launch, "warm", *map(str, descriptors)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=descriptors,
            env=os.environ | dict.fromkeys(_THREAD_LIMITS, "1"),
        )
    atexit.register(server.communicate)
    os.environ[ADDRESSES] = json.dumps(addresses)


def _load(modules: tuple[str, ...]) -> None:
    gc.disable()
    for name in modules:
        with suppress(ImportError):  # a job that needs it says what to install
            importlib.import_module(name)
    gc.freeze()
    gc.enable()


def _prepare() -> None:
    """Work that every job would repeat, and that does not depend on the study."""
    from unfooled.claims.keys import library_key
    from unfooled.plan.model import Plan
    from unfooled.records import evidence

    library_key()
    library_key(presentation=True)
    for model in (Plan, evidence.Split, evidence.Screen, evidence.Replicated, evidence.Receipt):
        model.model_rebuild()


def _take_over(launcher: socket.socket) -> None:
    """Take on the launcher's streams, arguments, environment and working directory."""
    _, streams, _, _ = socket.recv_fds(launcher, 1, 3)
    with launcher.makefile("rb") as lines:
        sys.argv, environment, folder = json.loads(lines.readline())
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    tempfile.tempdir = None
    importlib.invalidate_caches()
    if generators := sys.modules.get("numpy.random"):
        generators.seed()  # or else unseeded code would draw the same numbers in every job


def _watch(job: int, launcher: socket.socket) -> NoReturn:
    """Tell the launcher how the job ended. If the launcher is stopped first, stop the job."""
    ended = threading.Event()

    def stop_with_launcher() -> None:
        with suppress(OSError):
            launcher.recv(1)
        if not ended.is_set():
            os.kill(job, signal.SIGKILL)

    threading.Thread(target=stop_with_launcher, daemon=True).start()
    status = os.waitstatus_to_exitcode(os.waitpid(job, 0)[1])
    ended.set()
    with suppress(OSError):
        launcher.sendall(str(status if status >= 0 else 128 - status).encode())
    os._exit(0)


def _reap(*_: object) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _await_job(listener: socket.socket) -> None:
    """Returns only in a job's copy."""
    signal.signal(signal.SIGCHLD, _reap)
    while True:
        launcher, _ = listener.accept()
        with launcher:
            if os.fork():
                continue
            listener.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            _take_over(launcher)
            if job := os.fork():
                _watch(job, launcher)
            return


def serve(descriptors: list[int]) -> None:
    """Returns only in a job's copy, which then runs as if it had just been launched."""
    listeners = [socket.socket(fileno=descriptor) for descriptor in descriptors]
    _load(_FOR_ALL)
    _prepare()
    servers = []
    for kind in _KINDS:
        with listeners.pop(0) as listener:
            if server := os.fork():
                servers.append(server)
                continue
            for other in listeners:
                other.close()
            _load(kind.modules)
            _await_job(listener)
            return
    os.read(0, 1)  # until Snakemake ends, however it does
    for server in servers:
        os.kill(server, signal.SIGKILL)
        os.waitpid(server, 0)
    os._exit(0)
