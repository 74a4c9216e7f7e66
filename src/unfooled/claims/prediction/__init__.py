"""The claim that a model predicts a table's target better than a baseline does."""

import math
import os
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unfooled.checks.unused_keys import Idle
from unfooled.claims.batches import MOST_JOBS, batches
from unfooled.claims.contract import RESULTS, Claim, E, Job
from unfooled.claims.keys import history_key, library_key, slug
from unfooled.claims.prediction import trials
from unfooled.files import digest
from unfooled.plan.candidates import CandidatePlan
from unfooled.plan.code import command_scripts, is_code, prepare_inputs
from unfooled.plan.model import BASELINE
from unfooled.records.base import Check
from unfooled.records.entries import Measurement, Opening
from unfooled.records.evidence import (
    Exported,
    HeldOut,
    Receipt,
    Replicated,
    Screen,
    Selected,
    Shuffled,
    Split,
)

if TYPE_CHECKING:
    from unfooled.claims.prediction.work import Work

_CHEAP = {
    "linear", "logistic", "ridge", "lda", "knn", "constant",
    "Ridge", "RidgeClassifier", "LinearRegression", "LogisticRegression", "LinearDiscriminantAnalysis",
    "KNeighborsClassifier", "KNeighborsRegressor",
}  # fmt: skip
_WHERE_IT_RUNS = {"env", "timeout_minutes", "code", "threads", "memory_mb", "runtime_minutes", "gpus"}


def _shuffles_a_job(candidate: CandidatePlan, count: int, table_bytes: int) -> int:
    """A guess from the plan and the table's size alone, aiming at jobs of seconds to minutes."""
    cheap = candidate.model is not None and candidate.model.rpartition(".")[2] in _CHEAP
    grid = math.prod(map(len, candidate.tune.values())) * (4 if candidate.tune else 1)
    work = max(1.0, table_bytes / 200_000) * grid
    size = max(200, int(5_000 / work)) if cheap else max(25, int(100 / work))
    return max(size, math.ceil((count + 1) / MOST_JOBS))


class Prediction(Claim):
    """Split, screen, replicate, shuffle, select and confirm. A method named after a rule gives its job."""

    section = "data"

    @cached_property
    def tables(self) -> dict[str, str]:
        data, holdout = self.plan.table, self.plan.holdout
        for name in data.reads:
            self.workspace.keys.existing(name, "data.reads")
        named = dict.fromkeys(data.path, "data.path") | (
            {holdout.path: "holdout.path"} if holdout.path else {}
        )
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
        return digest(self.files, data.model_dump(exclude={"path"}), holdout.model_dump(exclude_unset=True))

    def _scorer(self, name: str | None) -> str:
        return digest(name, self.workspace.keys.code("metric", name))

    @cached_property
    def rule_code(self) -> str:
        """The key of the safeguards and of any metric of the user's own. It is part of a frozen plan."""
        decision = self.plan.decision
        guards = sorted(
            digest(guard.model_dump(), self._scorer(guard.metric)) for guard in decision.safeguards
        )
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
        key = digest(library_key(), self.source, history, plan.acknowledge, plan.replicates.folds)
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

    @cached_property
    def work(self) -> "Work":
        from unfooled.claims.prediction.work import Work

        return Work(self)

    def _candidate_job(self, name: str, file: str, kind: type[E], work: Callable[[], E]) -> Job[E]:
        attempt = partial(self.workspace.attempt, kind, work, f"Candidate `{name}`")
        return Job(self.candidate_folders[name] / file, kind, attempt)

    def split(self) -> Job[Split]:
        return Job(self.data_folder / "split.json", Split, lambda: self.work.split())

    def record_seal(self) -> Job[Receipt]:
        return Job(self.data_folder / "receipt.json", Receipt, partial(trials.record_split, self))

    def screen(self, name: str) -> Job[Screen]:
        return self._candidate_job(name, "screen.json", Screen, lambda: self.work.screen(name))

    def replicate(self, name: str, seeds: list[int]) -> Job[Replicated]:
        file = f"replicates/{'_'.join(map(str, seeds))}.json"
        return self._candidate_job(name, file, Replicated, lambda: self.work.replicate(name, seeds))

    def shuffle(self, name: str, first: int, last: int) -> Job[Shuffled]:
        file = f"shuffles/{first}-{last}.json"
        return self._candidate_job(name, file, Shuffled, lambda: self.work.shuffle(name, first, last))

    def record_trial(self, name: str) -> Job[Receipt]:
        path = self.candidate_folders[name] / f"receipt-{digest(self.plan.replicates.seeds)}.json"
        return Job(path, Receipt, partial(trials.record_candidate, self, name))

    def export_model(self, env: str) -> Job[Exported]:
        return Job(self.workspace.folder / "exports" / f"{env}.json", Exported, lambda: self.work.export(env))

    @cached_property
    def _ledger_key(self) -> str:
        """The entries that decide whose predictions `confirm` needs."""
        return digest(
            [e.hash for e in self.workspace.ledger.entries if e.body.kind in ("opening", "result", "amend")]
        )

    def predict_holdout(self, env: str) -> Job[HeldOut]:
        path = self.workspace.folder / "holdout" / self._ledger_key / f"{env}.json"
        return Job(path, HeldOut, lambda: self.work.predict_holdout(env))

    def replicates(self, name: str) -> list[Job[Replicated]]:
        seeds, size = self.plan.replicates.seeds, self.workspace.seeds_per_job
        return [self.replicate(name, seeds[start : start + size]) for start in range(0, len(seeds), size)]

    def shuffles(self, name: str) -> list[Job[Shuffled]]:
        candidate, shuffles = self.plan.compared[name], self.plan.shuffles
        if name == BASELINE and candidate.model:
            return []
        size = shuffles.batch or _shuffles_a_job(candidate, shuffles.count, self.workspace.table_bytes)
        finished = self.workspace.finished(self.candidate_folders[name] / "shuffles")
        return [self.shuffle(name, *span) for span in batches(finished, shuffles.count, size)]

    def jobs(self) -> list[Job]:
        jobs: list[Job] = [self.split(), self.record_seal()]
        for name in self.plan.compared:
            jobs += [self.screen(name), *self.replicates(name), self.record_trial(name), *self.shuffles(name)]
        return jobs

    def exports(self) -> list[Job]:
        return list(map(self.export_model, self.environments))

    def holdout_jobs(self) -> list[Job]:
        return list(map(self.predict_holdout, self.environments))

    def select(self, selected: Selected) -> Selected:
        return self.work.select()

    def measurer(self, name: str) -> Callable[[Opening], Measurement]:
        return self.work.measurer(name)

    def rule(self) -> dict[str, Any]:
        plan = self.plan
        shuffles = {"shuffles": plan.shuffles.count, "within": plan.shuffles.within}
        compared = {"target": plan.table.target, "baseline": plan.filled()[BASELINE]}
        return plan.replicates.model_dump(mode="json") | shuffles | compared

    def preview(self, say: Callable[[str], None]) -> list[Check]:
        from unfooled.claims.prediction.preview import preview

        return preview(*self.work.split_rows(), self.plan, say)

    def idle_keys(self, best: str | None) -> Iterator[Idle]:
        plan, dealing = self.plan, ["holdout.seed", "holdout.new_rows"]
        if plan.holdout.declared:
            yield dealing, "the plan names the sealed rows itself"
        elif plan.table.forward:
            yield dealing, "the latest rows are the sealed ones"
        if plan.holdout.path is None:
            yield ["holdout.shared_ids"], "there is no `holdout.path`"
        if plan.table.prepare is None:
            yield ["data.reads"], "there is no `prepare`"
        if ":" not in (plan.decision.metric or ""):
            yield ["decision.direction"], "scikit-learn's scorers are all higher for better"
        fitted = [name for name, each in plan.compared.items() if each.model not in (None, "constant")]
        if not set(fitted) - {BASELINE} or (best and best not in fitted):
            yield ["report.importance"], "the best candidate is not a `model` with features to permute"


CLAIM = Prediction
