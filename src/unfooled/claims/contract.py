"""What a kind of claim must provide, and what it is given to work with."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from unfooled.checks.unused_keys import Idle, unused_keys
from unfooled.claims.keys import Keys, library_key
from unfooled.discovery import modules_with
from unfooled.errors import AnalysisError, EditedError, UserError
from unfooled.files import digest
from unfooled.ledger.store import Ledger
from unfooled.plan.model import Plan
from unfooled.plan.table import ReadOptions
from unfooled.records.audit import Confirmation
from unfooled.records.base import Check
from unfooled.records.entries import Measurement
from unfooled.records.evidence import Evidence, Selected

if TYPE_CHECKING:
    import pandas as pd

    from unfooled.data.reading import Expected, Table

E = TypeVar("E", bound=Evidence)
RESULTS = Path("results")
LOOKS = RESULTS / "plans" / "looks"
"""Has a folder for each result in the ledger, by its hash, with the files that go with it."""


@dataclass(frozen=True)
class Job(Generic[E]):
    """One piece of work. It asks its workspace for the results that it needs, which fixes their order."""

    path: Path
    """Where its evidence lies. A key in the path digests all that the evidence depends on."""
    kind: type[E]
    work: Callable[[], E]


@dataclass
class Claim(ABC):
    """One section of a plan, from its input files to a measurement on the holdout."""

    workspace: "Workspace"

    section: ClassVar[str]
    """The plan's key that makes this claim."""
    rank: ClassVar[int] = 0
    """Of a plan's claims, the one with the lowest rank gets the verdict. The others can only block it."""

    @classmethod
    def made_by(cls, plan: Plan) -> bool:
        return bool(getattr(plan, cls.section))

    @property
    def plan(self) -> Plan:
        return self.workspace.plan

    @property
    def tables(self) -> dict[str, str]:
        """The SHA-256 of each input table, by its name in the plan."""
        return {}

    @property
    @abstractmethod
    def folders(self) -> list[Path]:
        """The folders of its jobs. Their keys change whenever its selection could."""

    def jobs(self) -> list[Job]:
        """The jobs that come before the selection."""
        return []

    def exports(self) -> list[Job]:
        """The jobs between the selection and the report."""
        return []

    def holdout_jobs(self) -> list[Job]:
        """The jobs that `confirm` needs before it opens the holdout."""
        return []

    @abstractmethod
    def select(self, selected: Selected) -> Selected:
        """Add its findings and candidates to those of the claims before it."""

    def rule(self) -> dict[str, Any]:
        """Its part of the decision rule, for the ledger."""
        return {}

    def measurer(self, name: str) -> Callable[[float], Measurement]:
        """Load all that could fail, and return what scores this candidate once the opening is recorded.

        That is given the alpha of the look.
        """
        raise NotImplementedError

    def export_look(self, name: str, found: Confirmation, folder: Path) -> None:  # noqa: B027
        """Write the files that go with a recorded result, such as its predictions."""

    @abstractmethod
    def preview(self, say: Callable[[str], None]) -> list[Check]:
        """For `unfooled check`: describe the inputs, and give the findings that show no result."""

    @abstractmethod
    def idle_keys(self, best: str | None) -> Iterator[Idle]:
        """Keys of the plan that would have no effect on this claim, and why."""


def kinds_of(plan: Plan) -> list[type[Claim]]:
    """The kinds of claim that a plan makes, first the one that gets the verdict."""
    kinds = (module.CLAIM for module in modules_with("unfooled.claims", "CLAIM", folders=True))
    return sorted((kind for kind in kinds if kind.made_by(plan)), key=lambda kind: kind.rank)


@dataclass
class Workspace(ABC):
    """A plan, its ledger, and somewhere to keep its jobs' evidence: a study's folder, or memory."""

    plan: Plan
    standards: Plan | None
    """The plan as it would be if it kept everything that it extends."""
    ledger: Ledger
    keys: Keys
    name: str | None = None
    """The plan's name; None for the main one."""
    seeds_per_job: int = 16

    keeps_files: ClassVar[bool] = False
    extras: ClassVar[bool] = True
    """Without them a look records the verdict's numbers alone, which is all that a simulation needs."""

    @cached_property
    def claims(self) -> list[Claim]:
        return [kind(self) for kind in kinds_of(self.plan)]

    @cached_property
    def folder(self) -> Path:
        """Of the selection and what follows it. Rewording the plan does not change its key."""
        wording = {"claim": True, "extends": True, "decision": {"approvers", "require"}}
        plan = self.plan.model_dump(exclude=wording)  # type: ignore[arg-type]
        folders = [str(folder) for claim in self.claims for folder in claim.folders]
        return RESULTS / "plans" / digest(library_key(), plan, folders)

    @cached_property
    def key(self) -> str:
        """Of all that the reports depend on, but for the ledger's later entries."""
        standards = self.standards and self.standards.model_dump()
        library = library_key(presentation=True)
        return digest(library, self.folder.name, self.plan.model_dump(), standards, self.ledger.fault)

    def jobs(self) -> list[Job]:
        return [job for claim in self.claims for job in claim.jobs()]

    def select(self) -> Job[Selected]:
        def work() -> Selected:
            for job in self.jobs():
                self.result(job)
            selected = Selected()
            for claim in self.claims:
                selected = claim.select(selected)
            unused = unused_keys(self.plan, self.claims[0].idle_keys(selected.best))
            return selected.model_copy(update={"checks": [*selected.checks, *unused]})

        return Job(self.folder / "selection.json", Selected, work)

    def attempt(self, kind: type[E], work: Callable[[], E], label: str) -> E:
        """What users' code gives. Its failure is evidence too, unless an install or a retry could mend it."""
        try:
            return work()
        except AnalysisError as error:
            return kind(failure=error.message, traceback=error.trace)
        except EditedError:
            raise
        except UserError as error:
            raise UserError(f"{label}: {error}") from None

    @abstractmethod
    def result(self, job: Job[E]) -> E:
        """A job's evidence."""

    @abstractmethod
    def writing(self) -> AbstractContextManager[Ledger]:
        """The ledger, for appending to. Nobody else can meanwhile, and the study is as it was loaded."""

    @abstractmethod
    def read(self, path: Path, options: ReadOptions, expected: "Expected") -> "Table":
        """One of the plan's tables."""

    @abstractmethod
    def table_digest(self, name: str, key: str) -> str:
        """The SHA-256 of a table that the plan names under `key`."""

    @abstractmethod
    def keep_rows(self, path: Path, rows: "pd.DataFrame") -> None: ...

    @abstractmethod
    def rows(self, path: Path) -> "pd.DataFrame": ...

    @property
    def table_bytes(self) -> int:
        """Roughly the size of the tables as text, by which work is divided into jobs."""
        return 0

    def apart(self, work: Callable[[], E], minutes: float | None = None) -> E:
        """Run users' code where, if possible, a crash or a hang cannot end the run."""
        return work()

    def finished(self, folder: Path) -> list[Path]:
        """The evidence that earlier runs left in a folder."""
        return []

    def attach(self, name: str, write: Callable[[Path], None], folder: Path | None = None) -> None:
        """Have a file written for the user, if files are kept. By default it lies with the selection."""
        if self.keeps_files:
            write((folder or self.folder) / name)

    def attached(self, path: Path) -> bool:
        return self.keeps_files and path.exists()

    def before_opening(self) -> None:  # noqa: B027
        """Withdraw anything that says that the holdout is sealed."""

    @property
    def commit(self) -> str | None:
        return None
