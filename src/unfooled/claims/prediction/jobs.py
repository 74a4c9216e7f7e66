"""A prediction's jobs: where each lies, and the two that only write to the ledger."""

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property, partial
from statistics import fmean
from typing import Any

from unfooled.claims.batches import MOST_JOBS, batches
from unfooled.claims.contract import E, Job
from unfooled.claims.prediction.keys import PredictionKeys
from unfooled.claims.recording import record_rule, record_seal, record_trial
from unfooled.files import digest
from unfooled.plan.candidates import CandidatePlan
from unfooled.plan.model import BASELINE
from unfooled.records.evidence import (
    Evidence,
    Exported,
    HeldOut,
    Receipt,
    Replicated,
    Screen,
    Shuffled,
    Split,
    Tested,
)

_CHEAP = {
    "linear", "logistic", "ridge", "lda", "knn", "constant",
    "Ridge", "RidgeClassifier", "LinearRegression", "LogisticRegression", "LinearDiscriminantAnalysis",
    "KNeighborsClassifier", "KNeighborsRegressor",
}  # fmt: skip


def _shuffles_a_job(candidate: CandidatePlan, count: int, table_bytes: int) -> int:
    """A guess from the plan and the table's size alone, aiming at jobs of seconds to minutes."""
    cheap = candidate.model is not None and candidate.model.rpartition(".")[2] in _CHEAP
    grid = math.prod(map(len, candidate.tune.values())) * (4 if candidate.tune else 1)
    work = max(1.0, table_bytes / 200_000) * grid
    size = max(200, int(5_000 / work)) if cheap else max(25, int(100 / work))
    return max(size, math.ceil((count + 1) / MOST_JOBS))


class PredictionJobs(PredictionKeys):
    """A method named after a rule gives that rule's job."""

    @property
    @abstractmethod
    def work(self) -> Any:
        """What computes each job's evidence. It is loaded on first use, since it needs NumPy."""

    def _candidate_job(self, name: str, file: str, kind: type[E], work: Callable[[], E]) -> Job[E]:
        attempt = partial(self.workspace.attempt, kind, work, f"Candidate `{name}`")
        return Job(self.candidate_folders[name] / file, kind, attempt)

    def split(self) -> Job[Split]:
        return Job(self.data_folder / "split.json", Split, lambda: self.work.split())

    def record_seal(self) -> Job[Receipt]:
        return Job(self.data_folder / "receipt.json", Receipt, self._record_split)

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
        return Job(path, Receipt, partial(self._record_candidate, name))

    def export_model(self, env: str) -> Job[Exported]:
        return Job(self.workspace.folder / "exports" / f"{env}.json", Exported, lambda: self.work.export(env))

    @cached_property
    def _ledger_key(self) -> str:
        """The entries that decide whose predictions `confirm` needs."""
        return digest(
            [
                e.hash
                for e in self.workspace.ledger.entries
                if e.body.kind in ("opening", "result", "amend", "open")
            ]
        )

    def predict_holdout(self, env: str) -> Job[HeldOut]:
        path = self.workspace.folder / "holdout" / self._ledger_key / f"{env}.json"
        return Job(path, HeldOut, lambda: self.work.predict_holdout(env))

    def replicates(self, name: str) -> list[Job[Replicated]]:
        seeds, size = self.plan.replicates.seeds, self.workspace.seeds_per_job
        seeds = seeds[:1] if self.plan.registered else seeds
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

    def _record_split(self) -> Receipt:
        """Nothing is fitted before this."""
        split = self.workspace.result(self.split())
        if not split.usable:
            return Receipt()
        with self.workspace.writing() as ledger:
            seal = record_seal(ledger, split.seal.model_copy(update={"versions": split.versions}))
            rule = record_rule(ledger, self, split.lineage, self.plan.decision.metric or split.default_metric)
        return Receipt(entries=[seal.hash, rule.hash])

    def tested(self, name: str) -> Tested:
        """The same code on other features is another version."""
        result = self.workspace.result
        screen, replicated = result(self.screen(name)), [result(job) for job in self.replicates(name)]
        jobs: list[Evidence] = [screen, *replicated]
        scores = [run.score for job in replicated for run in job.runs if run.score is not None]
        own_features = self.plan.compared[name].features or name == BASELINE
        return Tested(
            name=name,
            version=digest(
                self.versions[name], [] if own_features else sorted(result(self.split()).features)
            ),
            status="failed" if any(job.failure for job in jobs) else "ran" if screen.usable else "blocked",
            score=fmean(scores) if scores and not self.plan.registered else None,
        )

    def _record_candidate(self, name: str) -> Receipt:
        """This waits for neither its shuffles nor the other candidates."""
        split = self.workspace.result(self.split())
        if not split.usable:
            return Receipt()
        found, metric = self.tested(name), self.plan.decision.metric or split.default_metric
        with self.workspace.writing() as ledger:
            record_rule(ledger, self, split.lineage, metric)
            return Receipt(entries=[record_trial(ledger, self, split.lineage, metric, found).hash])
