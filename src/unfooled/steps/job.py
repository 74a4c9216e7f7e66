"""What the steps share: finding a job's subject, loading its inputs and saving its evidence."""

import sys
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from unfooled.errors import AnalysisError, UserError
from unfooled.study.evidence import Evidence, Split
from unfooled.study.layout import Study
from unfooled.study.store import load, save
from unfooled.usercode.isolation import isolated

if TYPE_CHECKING:
    from unfooled.stages.exploration import Exploration

T = TypeVar("T")
EDITED = "The plan, the table, the code or the ledger changed during the run. Run the same command again."
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "yaml": "pyyaml"}
_OWN = {
    "unfooled",
    "annotated_types",
    "typing_extensions",
    "typing_inspection",
    "pydantic_core",
    "six",
}


def versions() -> dict[str, str]:
    """The packages that this job has really imported, and any R packages of its conda environment."""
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


def expect(condition: bool) -> None:
    """A job's paths were made from keys. If they no longer follow from the study, something was edited."""
    if not condition:
        raise UserError(EDITED)


def candidate_of(study: Study, path: Path) -> str:
    names = [name for name, folder in study.folders.items() if folder in path.parents]
    expect(bool(names))
    return names[0]


def read_split(study: Study) -> Split:
    expect((study.data / "split.json").exists())
    return load(study.data / "split.json", Split)


def read_exploration(study: Study, split: Split) -> "Exploration":
    from unfooled.data.storage import load_frame
    from unfooled.stages.exploration import Exploration

    return Exploration(study.plan, split, load_frame(study.data / "exploration.npz"))


def finish(study: Study, path: Path, evidence: Evidence, key: Callable[[Study], object]) -> None:
    """Save, unless what the job was keyed on has changed while it ran."""
    expect(key(study.again()) == key(study))
    save(path, evidence if evidence.skipped else evidence.model_copy(update={"versions": versions()}))


def apart(study: Study, name: str, work: Callable[[], T], minutes: float | None = None) -> T:
    """Run work that calls a candidate's code, in a process of its own unless that code is stock."""
    return work() if study.plan.analyses[name].stock and not minutes else isolated(work, minutes)


def run_candidate(
    study: Study, name: str, path: Path, kind: type[Evidence], work: Callable[[], Evidence]
) -> None:
    """Save what a candidate's code gives. An exception, a crash or running out of time is evidence too."""

    def save_as(evidence: Evidence) -> None:
        finish(study, path, evidence, lambda now: now.folders.get(name))

    try:
        apart(study, name, lambda: save_as(work()), study.plan.analyses[name].timeout_minutes)
    except AnalysisError as error:
        save_as(kind(failure=error.message, traceback=error.trace))
    except UserError as error:
        raise error if str(error) == EDITED else UserError(f"Candidate `{name}`: {error}") from None
