"""The packages that a job really ran with."""

import sys
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from unfooled.claims.contract import E

_DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "pyyaml"}
_OWN = {"unfooled", "annotated_types", "typing_extensions", "typing_inspection", "pydantic_core", "six"}


def versions() -> dict[str, str]:
    """The packages that this process has imported, and any R packages of its conda environment."""
    found = {"python": sys.version.split()[0]}
    for name, module in list(sys.modules.items()):
        if "." in name or name.startswith("_") or name in sys.stdlib_module_names or name in _OWN:
            continue
        try:
            number = vars(module).get("__version__") or version(name)
        except (PackageNotFoundError, TypeError):
            continue
        found[_DISTRIBUTIONS.get(name, name)] = str(number)
    for path in Path(sys.prefix, "conda-meta").glob("r-*.json"):
        name, number, _ = path.stem.rsplit("-", 2)
        found[name] = number
    return dict(sorted(found.items()))


def with_versions(evidence: E) -> E:
    if evidence.skipped or evidence.versions:
        return evidence
    return evidence.model_copy(update={"versions": versions()})
