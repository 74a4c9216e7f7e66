"""Keys: digests of all that a result depends on. They stand in paths, so that a stale file is never read."""

import os
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from unfooled.errors import UserError, suggestion
from unfooled.files import digest, file_digest
from unfooled.ledger.entries import Opening, Seal
from unfooled.ledger.store import Ledger
from unfooled.plan.code import command_scripts, is_code, local_code, package_code, prepare_inputs, referenced
from unfooled.plan.model import Plan

PACKAGE = Path(__file__).parents[1]


@cache
def library_key() -> str:
    files = {path.relative_to(PACKAGE): path for path in PACKAGE.rglob("*") if path.is_file()}
    own = sorted(name for name in files if not {"__pycache__", "template"} & set(name.parts))
    return digest([(str(name), file_digest(files[name])) for name in own])


def existing(name: str, key: str, plan_path: Path | str) -> Path:
    path = Path(name).expanduser()
    if not path.exists():
        beside = [str(file) for file in path.parent.glob("*")][:1000]
        raise UserError(
            f"{plan_path}: `{key}` names `{name}`, which does not exist. Paths start at the study's folder. "
            + suggestion(name, beside)
        )
    return path


@dataclass
class Keys:
    plan: Plan
    plan_path: Path
    ledger: Ledger
    packages: dict[str, list[str]] = field(default_factory=dict)
    """Digests of installed code. Jobs take the workflow's, since their environments may differ."""
    scripts: dict[Path, str] = field(default_factory=dict)
    """The study's code that keys have been made from so far."""

    def code(self, key: str, reference: str | None, extra: list[str] | None = None) -> list[str]:
        """Digests of the code that a reference in the plan stands for; none for built-in names."""
        files, module = referenced(reference)
        files += extra or []
        found = local_code([str(existing(name, key, self.plan_path)) for name in files], module)
        self.scripts |= found
        installed = module is not None and ":" in str(reference) and not local_code([], module)
        if module and installed and module not in self.packages:
            self.packages[module] = package_code(module)
        return sorted(found.values()) + (self.packages[str(module)] if installed else [])

    def environment(self, key: str, name: str | None) -> str | None:
        if name is None:
            return None
        path = existing(name, key, self.plan_path)
        return digest(
            [file_digest(file) for file in sorted(path.parent.glob(f"{path.stem}.*")) if file.is_file()]
        )

    @cached_property
    def tables(self) -> dict[str, str]:
        plan = self.plan
        named = [("data.path", name) for name in (plan.data.path if plan.data else [])]
        named += [("runs.path", name) for name in (plan.runs.path if plan.runs else [])]
        named += [("holdout.path", plan.holdout.path)] if plan.data and plan.holdout.path else []
        for key, name in named:
            if existing(name, key, self.plan_path).is_dir():
                raise UserError(f"{self.plan_path}: `{key}` names the folder `{name}`. Name the files in it.")
        for name in plan.data.reads if plan.data else []:
            existing(name, "data.reads", self.plan_path)
        names = [name for _, name in named]
        if plan.data and plan.data.prepare:
            names += [os.path.relpath(path) for path in prepare_inputs(plan.data) if not is_code(path)]
        return {name: file_digest(Path(name).expanduser()) for name in names}

    @cached_property
    def files(self) -> str:
        prepare = self.plan.data.prepare if self.plan.data else None
        reads = [str(path) for path in prepare_inputs(self.plan.table) if is_code(path)] if prepare else []
        return digest(list(self.tables.values()), prepare, self.code("data.prepare", prepare, reads))

    @cached_property
    def source(self) -> str:
        plan = self.plan
        if not (plan.data or plan.runs):
            return ""
        if plan.runs:
            return digest(self.files, plan.runs.model_dump(exclude={"path"}), plan.decision.metric)
        return digest(
            self.files, plan.table.model_dump(exclude={"path"}), plan.holdout.model_dump(exclude_unset=True)
        )

    @cached_property
    def history(self) -> str:
        """The entries that bear on a split. A source's own are left out: they follow from it."""
        others = [seal.id for _, seal in self.ledger.of(Seal) if seal.source != self.source]
        others += [entry.hash for entry, opening in self.ledger.of(Opening) if opening.source != self.source]
        return digest(others, [entry.hash for entry, _ in self.ledger.notes("reseal")])

    @cached_property
    def data(self) -> str:
        return digest(
            library_key(), self.source, self.history, self.plan.acknowledge, self.plan.replicates.folds
        )

    def scorer(self, name: str | None) -> str:
        """A metric's name and, if it is the user's own, its code. For imported runs it names a column."""
        return digest(name, self.code("metric", name) if self.plan.data else None)

    @cached_property
    def metric(self) -> str:
        return self.scorer(self.plan.decision.metric)

    @cached_property
    def guards(self) -> str:
        safeguards = self.plan.decision.safeguards
        return digest(sorted(digest(s.model_dump(), self.scorer(s.metric)) for s in safeguards))

    def version(self, name: str) -> str:
        """A candidate's code and settings. Its name, comments and environment are no part of it."""
        analysis = self.plan.analyses[name]
        key = name if analysis is self.plan.baseline else f"candidates.{name}"
        code = self.code(
            key,
            None if analysis.command else analysis.source,
            analysis.code + command_scripts(analysis.command),
        )
        return digest(
            analysis.model_dump(exclude={"env", "timeout_minutes", "code"}, exclude_defaults=True), code
        )

    def candidate(self, name: str) -> str:
        plan, analysis = self.plan, self.plan.analyses[name]
        replicates = plan.replicates
        return digest(
            [self.data, self.metric, self.version(name), self.environment("env", analysis.env)],
            [analysis.timeout_minutes, replicates.folds, replicates.vary, replicates.seeds[0]],
            [plan.shuffles.within, plan.decision.timed, [control.target for control in plan.controls]],
            plan.decision.direction,
        )

    def recovery(self, name: str) -> str:
        recovery, key = self.plan.recovery[name], f"recovery.{name}"
        return digest(
            library_key(),
            recovery.model_dump(include={"simulate", "fit", "ranges", "seed", "settings"}),
            list(recovery.ranges),
            self.code(key, recovery.simulate, recovery.code),
            self.code(key, recovery.fit),
            self.environment(f"{key}.env", recovery.env),
        )

    @cached_property
    def selection(self) -> str:
        plan = self.plan
        wording = {"claim": True, "extends": True, "decision": {"approvers", "require"}}
        return digest(
            [library_key(), self.data, self.guards],
            plan.model_dump(exclude=wording),  # type: ignore[arg-type]
            [(name, self.candidate(name)) for name in plan.analyses],
            [self.recovery(name) for name in plan.recovery],
            [self.scorer(metric) for metric in plan.report.metrics],
        )
