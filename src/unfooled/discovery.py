"""Finding the files of a package, so that adding a check or a learner edits nothing else."""

import importlib
import pkgutil
from functools import cache
from types import ModuleType


def module_names(package: str, *, folders: bool = False) -> list[str]:
    found = pkgutil.iter_modules(importlib.import_module(package).__path__)
    return sorted(
        each.name for each in found if not each.name.startswith("_") and (each.ispkg or not folders)
    )


@cache
def modules_with(package: str, attribute: str, *, folders: bool = False) -> list[ModuleType]:
    """The package's modules, or its `folders` alone, that define `attribute`, in the order of their names."""
    modules = (
        importlib.import_module(f"{package}.{name}") for name in module_names(package, folders=folders)
    )
    return [module for module in modules if hasattr(module, attribute)]
