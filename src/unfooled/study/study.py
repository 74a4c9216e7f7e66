"""A study's folder as a workspace: evidence in files, and a ledger under a lock."""

import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from unfooled.claims.contract import RESULTS, E, Job, Workspace
from unfooled.claims.keys import Keys
from unfooled.errors import EditedError, UserError, suggestion
from unfooled.files import file_digest
from unfooled.ledger import store as ledger_store
from unfooled.ledger.store import Ledger, read_ledger
from unfooled.plan.loading import load_plan
from unfooled.plan.table import ReadOptions
from unfooled.study import reports, store
from unfooled.study.versions import with_versions
from unfooled.usercode.isolation import isolated

if TYPE_CHECKING:
    import pandas as pd

    from unfooled.data.reading import Expected, Table

_RESERVED = {"library", "data", "candidates", "plans", "recovery", "figures"}


def plan_path(name: str | None) -> Path:
    if name is None:
        return Path("config", "config.yaml")
    if not re.fullmatch(r"\w[\w .-]*", name) or name in _RESERVED:
        raise UserError(
            f"`{name}` cannot name a plan. Give the NAME of config/NAME.yaml, or rename that file."
        )
    path = Path("config", f"{name}.yaml")
    if not path.exists():
        known = [file.stem for file in path.parent.glob("*.yaml")]
        raise UserError(f"{path}: there is no such plan. {suggestion(name, known)}")
    return path


@dataclass
class Study(Workspace):
    """The study in the working directory. Snakemake decides which job runs when; each runs here."""

    config: dict[str, Any] = field(default_factory=dict)
    """Snakemake's."""
    known_tables: dict[str, str] = field(default_factory=dict)
    """Digests by file, size and time of change, so that one run hashes a table once."""
    _loaded: dict[Path, Any] = field(default_factory=dict)

    keeps_files = True

    @classmethod
    def load(cls, config: dict[str, Any], packages: dict | None = None, tables: dict | None = None) -> Self:
        name = None if config.get("plan") in (None, "config") else str(config["plan"])
        overrides = {key: config[key] for key in config if key not in ("plan", "seeds_per_job")}
        loaded = load_plan(plan_path(name), overrides, main=name is None)
        return cls(
            loaded.plan,
            loaded.standards,
            read_ledger(),
            Keys(str(plan_path(name)), dict(packages or {})),
            name,
            seeds_per_job=min(16, max(1, int(config.get("seeds_per_job", 16)))),
            config=config,
            known_tables=dict(tables or {}),
        )

    @property
    def handover(self) -> tuple[dict, dict, dict]:
        """The arguments with which a job loads this study."""
        return self.config, self.keys.packages, self.known_tables

    def again(self) -> Self:
        """The same study as it is on disk now."""
        return self.load(*self.handover)

    @property
    def reports(self) -> Path:
        return RESULTS / (self.name or "")

    @property
    def logs(self) -> Path:
        return Path("logs", self.name or "")

    @property
    def stamp(self) -> Path:
        """Exists only while the reports are this plan's, and holds their digests."""
        return self.reports / f".audited-{self.key}"

    def run(self, job: Job) -> None:
        """Save a job's evidence, unless what it was keyed on has changed while it ran."""
        evidence = with_versions(job.work())
        now = self.again()
        folders = [now.folder, *(folder for claim in now.claims for folder in claim.folders)]
        if not any(job.path.is_relative_to(folder) for folder in folders):
            raise EditedError
        store.save(job.path, evidence)

    def result(self, job: Job[E]) -> E:
        if job.path not in self._loaded:
            if not job.path.exists():
                raise EditedError
            self._loaded[job.path] = store.load(job.path, job.kind)
        return self._loaded[job.path]

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        folders = self.claims[0].folders[0]
        with ledger_store.writing() as self.ledger:
            if self.again().claims[0].folders[0] != folders:
                raise EditedError
            yield self.ledger

    def before_opening(self) -> None:
        if self.again().key != self.key:
            raise EditedError
        reports.remove_reports(self.reports)
        # Other plans saved their own best model. From now on it has to be the one that is scored.
        for exports in self.folder.parent.glob("*/exports"):
            if exports.parent != self.folder:
                shutil.rmtree(exports)

    def read(self, path: Path, options: ReadOptions, expected: "Expected") -> "Table":
        from unfooled.data.reading import read_table

        return read_table(path, options, expected)

    def table_digest(self, name: str, key: str) -> str:
        path = self.keys.existing(name, key)
        if path.is_dir():
            raise UserError(f"{self.keys.origin}: `{key}` names the folder `{name}`. Name the files in it.")
        status = path.stat()
        version = f"{name} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        if version not in self.known_tables:
            self.known_tables[version] = file_digest(path)
        return self.known_tables[version]

    @property
    def table_files(self) -> list[Path]:
        return [Path(name).expanduser() for claim in self.claims for name in claim.tables]

    @cached_property
    def table_bytes(self) -> int:
        packed = (".gz", ".parquet")
        return sum(path.stat().st_size * (3 if path.suffix in packed else 1) for path in self.table_files)

    def keep_rows(self, path: Path, rows: "pd.DataFrame") -> None:
        from unfooled.study.frames import save_frame

        save_frame(path, rows)

    def rows(self, path: Path) -> "pd.DataFrame":
        from unfooled.study.frames import load_frame

        return load_frame(path)

    def apart(self, work: Callable[[], E], minutes: float | None = None) -> E:
        return isolated(lambda: with_versions(work()), minutes)

    def finished(self, folder: Path) -> list[Path]:
        return list(folder.glob("*.json"))

    @property
    def commit(self) -> str | None:
        if shutil.which("git") is None:
            return None
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None
