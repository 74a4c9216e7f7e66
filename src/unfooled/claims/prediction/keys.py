"""All that a prediction's results depend on, as keys and the folders named after them."""

import os
from functools import cached_property
from pathlib import Path

from unfooled.claims.contract import RESULTS, Claim
from unfooled.claims.keys import history_key, library_key, slug
from unfooled.files import digest
from unfooled.plan.code import command_scripts, is_code
from unfooled.plan.model import BASELINE
from unfooled.plan.named_files import prepare_inputs

_WHERE_IT_RUNS = {"env", "timeout_minutes", "code", "threads", "memory_mb", "runtime_minutes", "gpus"}


class PredictionKeys(Claim):
    """The inputs of a plan with `data`, and where each result of them lies."""

    section = "data"

    @cached_property
    def tables(self) -> dict[str, str]:
        data, holdout = self.plan.table, self.plan.holdout
        for name in data.reads:
            self.workspace.keys.existing(name, "data.reads")
        named = dict.fromkeys(data.path, "data.path") | (
            {holdout.path: "holdout.path"} if holdout.path else {}
        )
        named |= dict.fromkeys(data.matrix.files if data.matrix else [], "data.matrix")
        named |= {os.path.relpath(path): "data.reads" for path in prepare_inputs(data) if not is_code(path)}
        return {name: self.workspace.table_digest(name, key) for name, key in named.items()}

    @cached_property
    def files(self) -> str:
        """The key of the tables and of the code that prepares them."""
        data = self.plan.table
        scripts = [str(path) for path in prepare_inputs(data) if is_code(path)]
        code = self.workspace.keys.code("data.prepare", data.prepare, scripts)
        return digest(list(self.tables.values()), data.prepare, code)

    @cached_property
    def source(self) -> str:
        """The key of the files, and of how they are read and split."""
        data, holdout = self.plan.table, self.plan.holdout
        reading = data.model_dump(exclude={"path": True, "matrix": {"path"}})
        return digest(self.files, reading, holdout.model_dump(exclude_unset=True))

    def _scorer(self, name: str | None) -> str:
        return digest(name, self.workspace.keys.code("metric", name))

    @cached_property
    def rule_code(self) -> str:
        """The key of the safeguards and of any metric of the user's own. It is part of a frozen plan."""
        decision = self.plan.decision
        guards = sorted(
            digest(guard.model_dump(), self._scorer(guard.metric)) for guard in decision.safeguards
        )
        if self.plan.table.event and decision.at_the_horizon:
            guards.append(digest(self.plan.table.event.horizon))
        return digest(
            digest(guards), self._scorer(decision.metric) if ":" in (decision.metric or "") else None
        )

    @cached_property
    def versions(self) -> dict[str, str]:
        """The key of each candidate's code and settings. Its name and comments are no part of it."""
        versions = {}
        for name, candidate in self.plan.compared.items():
            code = self.workspace.keys.code(
                name if name == BASELINE else f"candidates.{name}",
                None if candidate.command else candidate.source,
                candidate.code + command_scripts(candidate.command),
            )
            versions[name] = digest(candidate.model_dump(exclude=_WHERE_IT_RUNS, exclude_defaults=True), code)
        return versions

    @cached_property
    def data_folder(self) -> Path:
        plan, history = self.plan, history_key(self.workspace.ledger, self.source)
        blinding = [plan.replicates.seeds[0], plan.shuffles.within] if plan.registered else None
        key = digest(library_key(), self.source, history, plan.acknowledge, plan.replicates.folds, blinding)
        return RESULTS / "data" / key

    @cached_property
    def candidate_folders(self) -> dict[str, Path]:
        plan, decision, folders = self.plan, self.plan.decision, {}
        shared = [
            [self.data_folder.name, self._scorer(decision.metric), decision.direction, decision.timed],
            [plan.replicates.vary, plan.replicates.seeds[0], plan.shuffles.within],
            [control.target for control in plan.controls],
        ]
        for name, candidate in plan.compared.items():
            environment = self.workspace.keys.environment("env", candidate.env)
            key = digest(shared, self.versions[name], environment, candidate.timeout_minutes)
            folders[name] = RESULTS / "candidates" / slug(name) / key
        return folders

    @cached_property
    def folders(self) -> list[Path]:
        scorers = digest(self.rule_code, list(map(self._scorer, self.plan.report.metrics)))
        return [self.data_folder, *self.candidate_folders.values(), Path(scorers)]

    @cached_property
    def environments(self) -> dict[str, str | None]:
        """The candidates' environments, by a name that is safe in paths. None is the workflow's own."""
        return {slug(each.env) if each.env else "default": each.env for each in self.plan.compared.values()}
