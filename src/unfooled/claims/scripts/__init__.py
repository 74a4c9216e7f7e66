"""Candidates that are whole scripts or notebooks. Each is traced on the exploration rows, and reported."""

from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from unfooled.checks.unused_keys import Idle
from unfooled.claims.contract import RESULTS, Claim, Job
from unfooled.claims.keys import slug
from unfooled.claims.prediction import Prediction
from unfooled.claims.scripts.traced import Traced, record_of
from unfooled.errors import UserError
from unfooled.files import digest, file_digest
from unfooled.plan.code import imported_by, local_code
from unfooled.records.base import Check
from unfooled.records.evidence import Selected
from unfooled.trace.source import Source


class Scripts(Claim):
    """They give no predictions to compare, so they have no say in the verdict."""

    section = "scripts"
    rank = 2

    @property
    def prediction(self) -> Prediction:
        return next(claim for claim in self.workspace.claims if isinstance(claim, Prediction))

    @cached_property
    def files(self) -> dict[str, list[Path]]:
        """For each script: itself, the local modules that it imports, and its `code`."""
        if self.plan.table.matrix:
            raise UserError(
                f"{self.workspace.keys.origin}: a `script` cannot be given the exploration rows of a matrix."
                " Remove the candidate, and check the script with `unfooled trace`."
            )
        if self.plan.table.prepare:
            raise UserError(
                f"{self.workspace.keys.origin}: a `script` cannot be given the exploration rows of a table"
                " that `prepare` makes. Remove the candidate, or save the prepared table and name it in"
                " `data.path`."
            )
        found = {}
        for name, planned in self.plan.scripts.items():
            script, *listed = (
                self.workspace.keys.existing(path, f"candidates.{name}")
                for path in [planned.source, *planned.code]
            )
            modules = imported_by(Source.read(script).cells.values(), script)
            found[name] = sorted(
                path.resolve() for path in local_code([*map(str, [script, *listed, *modules])])
            )
        return found

    @cached_property
    def script_folders(self) -> dict[str, Path]:
        """Findings cite lines, so here a comment is an edit too."""
        folders = {}
        for name, planned in self.plan.scripts.items():
            key = digest(
                self.prediction.data_folder.name,
                [planned.source, planned.timeout_minutes, *map(file_digest, self.files[name])],
                self.workspace.keys.environment(f"candidates.{name}.env", planned.env),
            )
            folders[name] = RESULTS / "candidates" / slug(name) / key
        return folders

    @property
    def folders(self) -> list[Path]:
        return list(self.script_folders.values())

    def trace(self, name: str) -> Job[Traced]:
        def work() -> Traced:
            from unfooled.claims.scripts.work import trace_script

            if not self.workspace.result(self.prediction.record_seal()).entries:
                return Traced(skipped=True)
            explored = self.prediction.work.exploration.frame
            return trace_script(self.workspace, name, self.files[name], explored)

        return Job(self.script_folders[name] / "trace.json", Traced, work)

    def jobs(self) -> list[Job]:
        return list(map(self.trace, self.plan.scripts))

    def select(self, selected: Selected) -> Selected:
        traced = {name: self.workspace.result(self.trace(name)) for name in self.plan.scripts}
        added = {
            "scripts": [
                record_of(name, self.plan.scripts[name].source, each) for name, each in traced.items()
            ],
            "candidate_checks": [
                *selected.candidate_checks,
                *(check for each in traced.values() for check in each.checks),
            ],
        }
        return selected.model_copy(update=added)

    def preview(self, say: Callable[[str], None]) -> list[Check]:
        for name in self.files:
            say(f"Script `{name}`: {self.plan.scripts[name].source}, traced on the exploration rows")
        return []

    def idle_keys(self, best: str | None) -> Iterator[Idle]:
        yield from ()


CLAIM = Scripts
