"""Give cookiecutter template_extension.py as it is on disk now. This file must never change.

`cruft update` generates from two commits in one process. A module that is imported stays loaded, so the
newer template would get the older one's filters.
"""

from pathlib import Path


def __getattr__(name: str) -> type:
    if name != "StudyExtension":
        raise AttributeError(name)
    path = Path(__file__).with_name("template_extension.py")
    module = {"__name__": path.stem, "__file__": str(path)}
    exec(compile(path.read_bytes(), path, "exec"), module)
    return module[name]
