"""The jobs of a claim of effects, and where each lies."""

import math
from functools import cached_property, partial
from pathlib import Path

from unfooled.claims.batches import MOST_JOBS, batches
from unfooled.claims.contract import RESULTS, Job
from unfooled.claims.effects.evidence import Maxima, Screened
from unfooled.claims.unfitted import Unfitted
from unfooled.files import digest
from unfooled.plan.effects import Effects


class EffectsJobs(Unfitted):
    """A method named after a rule gives that rule's job."""

    section = "effects"

    @property
    def effects(self) -> Effects:
        assert self.plan.effects is not None
        return self.plan.effects

    @cached_property
    def version(self) -> str:
        """The key of the statistic, and of what it is taken net of."""
        effects, plan = self.effects, self.plan
        code = self.workspace.keys.code("effects.of", effects.of if effects.own else None, effects.code)
        return digest(effects.of, effects.rank, code, sorted(plan.table.confounds), plan.shuffles.within)

    @cached_property
    def folder(self) -> Path:
        return (
            RESULTS / "effects" / digest(self.data_folder.name, self.version, self.plan.replicates.seeds[0])
        )

    @property
    def folders(self) -> list[Path]:
        return [self.data_folder, self.folder]

    def screen_effects(self) -> Job[Screened]:
        work = partial(self.workspace.attempt, Screened, lambda: self.work.screen_effects(), "`effects.of`")
        return Job(self.folder / "screen.json", Screened, work)

    def shuffle_effects(self, first: int, last: int) -> Job[Maxima]:
        work = partial(
            self.workspace.attempt, Maxima, lambda: self.work.shuffle_effects(first, last), "`effects.of`"
        )
        return Job(self.folder / "shuffles" / f"{first}-{last}.json", Maxima, work)

    def shuffle_sealed(self, first: int, last: int) -> Job[Maxima]:
        path = self.workspace.folder / "sealed" / self._ledger_key / f"{first}-{last}.json"
        return Job(path, Maxima, lambda: self.work.shuffle_sealed(first, last))

    def _spans(self, finished: list[Path]) -> list[tuple[int, int]]:
        """Jobs of seconds to minutes, going by the table's size alone."""
        shuffles, megabytes = self.plan.shuffles, max(1.0, self.workspace.table_bytes / 1e6)
        size = (500 if self.effects.own else 50_000) / megabytes
        size = shuffles.batch or math.ceil(max(size, shuffles.count / MOST_JOBS))
        return batches(finished, shuffles.count - 1, size)

    def shuffle_jobs(self) -> list[Job[Maxima]]:
        """A registered study has none before its look: its shuffles need the real labels."""
        spans = [] if self.plan.registered else self._spans(self.workspace.finished(self.folder / "shuffles"))
        return [self.shuffle_effects(*span) for span in spans]

    def jobs(self) -> list[Job]:
        return [*super().jobs(), self.screen_effects(), *self.shuffle_jobs()]

    def holdout_jobs(self) -> list[Job]:
        return [self.shuffle_sealed(*span) for span in self._spans([])]

    @property
    def metric(self) -> str:
        if self.effects.own:
            return self.effects.of
        classes = self.workspace.result(self.split()).classes
        name = "standardised difference" if classes else "partial correlation"
        return f"{name} of ranks" if self.effects.rank else name
