"""Loading users' code, and the one wrapper around running it."""

import errno
import importlib
import os
import re
import sys
import traceback
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import reduce
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from unfooled.errors import AnalysisError, UserError, suggestion
from unfooled.files import digest
from unfooled.plan.code import split_reference

SCRIPTS = "unfooled_script_"
"""How the names of modules loaded from users' files begin."""
NOT_INSTALLED = re.compile(r"No module named '\w+'|there is no package called|cannot open shared object")
"""What Python, R and the linker say of a whole package that is absent, as opposed to a name inside one."""
INSTALL = "Install what the code needs, or give it an environment with `env`."
_PASSING_FAULTS = {
    errno.EAGAIN, errno.ECONNRESET, errno.EDQUOT, errno.EIO, errno.EMFILE,
    errno.ENFILE, errno.ENOMEM, errno.ENOSPC, errno.ESTALE, errno.ETIMEDOUT,
}  # fmt: skip


def _trace(error: BaseException) -> str:
    """The traceback without unfooled's own frames, and with paths that start at the study."""
    report = traceback.TracebackException.from_exception(error)
    own = str(Path(__file__).parents[1])
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith((own, "<frozen"))]
    return "".join(report.format()).replace(f"{Path.cwd()}/", "")[-6000:]


def _blamed(error: BaseException) -> Exception:
    """A UserError, which stops the run, if an install or a retry could mend it; else evidence."""
    trace, first = _trace(error), next(iter(str(error).strip().splitlines()), "")[:300]
    if isinstance(error, ImportError) and NOT_INSTALLED.search(trace):
        return UserError(f"{trace}{INSTALL}")
    if isinstance(error, OSError) and error.errno in _PASSING_FAULTS:
        return UserError(f"{trace}Mend that, then run the same command again.")
    if isinstance(error, BrokenExecutor) and "un-serialize" not in first:
        return UserError(f"{trace}A worker was killed, perhaps for lack of memory. Run the command again.")
    if isinstance(error, SystemExit):
        advice = 'Put what runs as a script under `if __name__ == "__main__":`.'
        return AnalysisError(f"It raised SystemExit({error.code!r}). {advice}", trace)
    return AnalysisError(f"It raised {type(error).__name__}: {first}", trace)


@contextmanager
def guarded() -> Iterator[None]:
    """Turn the code's exceptions into evidence, and undo any change of the working folder."""
    folder = os.getcwd()
    try:
        yield
    except (UserError, AnalysisError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise _blamed(error) from error
    finally:
        os.chdir(folder)


def _importable_as(path: Path) -> bool:
    """Whether `import` would reach this file by its own name, as `multiprocessing`'s workers must."""
    if path.stem in sys.modules:
        return hasattr(sys.modules[path.stem], SCRIPTS)
    spec = find_spec(path.stem) if path.stem.isidentifier() else None
    return spec is not None and spec.origin == str(path)


def _script(path: Path) -> ModuleType:
    """Compiled afresh: cached bytecode would miss an edit made within the same second."""
    import cloudpickle

    key = SCRIPTS + digest(str(path))
    if key not in sys.modules:
        module = ModuleType(path.stem if _importable_as(path) else key)
        vars(module).update({"__file__": str(path), SCRIPTS: True})
        sys.modules[module.__name__] = module
        try:
            exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
        except BaseException:
            del sys.modules[module.__name__]
            raise
        cloudpickle.register_pickle_by_value(module)
        sys.modules[key] = module
    return sys.modules[key]


def _module(place: str) -> ModuleType:
    path = Path(place).expanduser().absolute()
    for folder in [Path.cwd(), path.parent] if place.endswith(".py") else [Path.cwd()]:
        if str(folder) not in sys.path:
            sys.path.insert(1, str(folder))
    if not place.endswith(".py"):
        return importlib.import_module(place)
    if not path.is_file():
        beside = map(str, Path(place).parent.glob("*.py"))
        raise UserError(f"There is no file `{place}`. {suggestion(place, beside)}")
    return _script(path)


def load(reference: str) -> Any:
    """The object named by `FILE.py:name` or `package.module:name`."""
    place, name = split_reference(reference)
    with guarded():
        module = _module(place)
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        known = [key for key, value in vars(module).items() if callable(value) and not key.startswith("_")]
        raise UserError(f"`{place}` has no `{name}`. {suggestion(name, known)}") from None
