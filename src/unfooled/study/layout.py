"""Where each job's file lies, for one plan."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from unfooled.errors import UserError, suggestion
from unfooled.files import digest
from unfooled.ledger.store import Ledger, read_ledger
from unfooled.plan.loading import load_plan
from unfooled.plan.model import BASELINE, Plan
from unfooled.study.batches import MOST_JOBS, batches, shuffles_a_job
from unfooled.study.keys import Keys

RESULTS = Path("results")
_RESERVED = {"data", "candidates", "plans", "recovery", "figures"}


def slug(name: str) -> str:
    """A name that is safe in paths and in Snakemake's wildcards, whatever the user typed."""
    safe = re.sub(r"[^A-Za-z0-9_]+", "_", name)[:40]
    return safe if safe == name and name == name.lower() else f"{safe}-{digest(name)[:6]}"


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
class Study:
    """The study in the working directory. `config` is Snakemake's."""

    name: str | None
    plan: Plan
    standards: Plan | None
    ledger: Ledger
    keys: Keys
    config: dict[str, Any]

    @classmethod
    def load(cls, config: dict[str, Any], packages: dict[str, list[str]] | None = None) -> Self:
        name = None if config.get("plan") in (None, "config") else str(config["plan"])
        overrides = {key: config[key] for key in config if key not in ("plan", "seeds_per_job")}
        if name and {"data", "runs"} & set(overrides):
            overrides = {}  # The importing Snakefile's `configfile` is the main plan, not this one.
        loaded, ledger = load_plan(plan_path(name), overrides), read_ledger()
        keys = Keys(loaded.plan, plan_path(name), ledger, dict(packages or {}))
        return cls(name, loaded.plan, loaded.standards, ledger, keys, config)

    def again(self) -> Self:
        """The same study as it is on disk now."""
        return self.load(self.config, self.keys.packages)

    @property
    def reports(self) -> Path:
        return RESULTS / (self.name or "")

    @property
    def logs(self) -> Path:
        return Path("logs", self.name or "")

    @cached_property
    def key(self) -> str:
        """All that the reports depend on, but for the ledger's later entries."""
        standards = self.standards and self.standards.model_dump()
        return digest(self.keys.selection, self.plan.model_dump(), standards, self.ledger.fault)

    @property
    def stamp(self) -> Path:
        """Exists only while the reports are this plan's, and holds their digests."""
        return self.reports / f".audited-{self.key}"

    @property
    def data(self) -> Path:
        return RESULTS / "data" / self.keys.data

    @cached_property
    def folders(self) -> dict[str, Path]:
        """Each candidate's folder, the baseline's first."""
        return {
            name: RESULTS / "candidates" / slug(name) / self.keys.candidate(name)
            for name in self.plan.analyses
        }

    def replicates(self, name: str) -> list[Path]:
        seeds = self.plan.replicates.seeds
        size = min(16, max(1, int(self.config.get("seeds_per_job", 16))))
        parts = (seeds[start : start + size] for start in range(0, len(seeds), size))
        return [self.folders[name] / "replicates" / f"{'_'.join(map(str, part))}.json" for part in parts]

    @cached_property
    def table_bytes(self) -> int:
        """Roughly the size of the tables as text."""
        paths = [Path(name).expanduser() for name in self.keys.tables]
        return sum(path.stat().st_size * (3 if path.suffix in (".gz", ".parquet") else 1) for path in paths)

    def shuffles(self, name: str) -> list[Path]:
        analysis, shuffles = self.plan.analyses[name], self.plan.shuffles
        if name == BASELINE and analysis.model:
            return []
        size = shuffles.batch or shuffles_a_job(analysis, shuffles.count, self.table_bytes)
        return batches(self.folders[name] / "shuffles", shuffles.count, size)

    def receipt(self, name: str) -> Path:
        return self.folders[name] / f"receipt-{digest(self.plan.replicates.seeds)}.json"

    def recovery(self, name: str) -> Path:
        return RESULTS / "recovery" / slug(name) / self.keys.recovery(name)

    def draws(self, name: str) -> list[Path]:
        count = self.plan.recovery[name].draws
        return batches(self.recovery(name), count - 1, max(25, count // MOST_JOBS))

    def evidence(self) -> list[Path]:
        """Every file that the selection reads, with the receipts of what must be in the ledger by then."""
        files = [
            self.data / name for name in ("split.json", "exploration.npz", "receipt.json") if self.plan.data
        ]
        for name, folder in self.folders.items():
            files += [
                folder / "screen.json",
                *self.replicates(name),
                *self.shuffles(name),
                self.receipt(name),
            ]
        return files + [path for name in self.plan.recovery for path in self.draws(name)]

    @property
    def selection(self) -> Path:
        return RESULTS / "plans" / self.keys.selection / "selection.json"

    @cached_property
    def environments(self) -> dict[str, str | None]:
        """The candidates' environments, by a name that is safe in paths. None is the workflow's own."""
        return {slug(a.env) if a.env else "default": a.env for a in self.plan.analyses.values()}

    @property
    def exports(self) -> list[Path]:
        return [self.selection.parent / "exports" / f"{name}.json" for name in self.environments]

    @property
    def predictions(self) -> list[Path]:
        amends = digest([entry.hash for entry, _ in self.ledger.notes("amend")])
        return [self.selection.parent / "holdout" / amends / f"{name}.json" for name in self.environments]
