"""The claim that a fit gives back the parameters, or the model, that its data were simulated from."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path

from unfooled.checks.recovery import recovered
from unfooled.checks.unused_keys import NEED_A_TABLE, Idle
from unfooled.checks.versions import version_sets
from unfooled.claims.batches import MOST_JOBS, batches
from unfooled.claims.contract import RESULTS, Claim, Job
from unfooled.claims.keys import library_key, slug
from unfooled.errors import listing
from unfooled.files import digest
from unfooled.plan.decision import Decision
from unfooled.records.base import Check
from unfooled.records.evidence import Drawn, Selected
from unfooled.usercode import load

_DRAWN_BY = {"simulate", "fit", "ranges", "models", "criterion", "seed", "settings"}


class ParameterRecovery(Claim):
    """It has no holdout. Beside another claim, a recovery that fails blocks that claim's audit."""

    section = "recovery"
    rank = 1

    @cached_property
    def recovery_folders(self) -> dict[str, Path]:
        keys, folders = self.workspace.keys, {}
        for name, recovery in self.plan.recovery.items():
            place = f"recovery.{name}"
            key = digest(
                library_key(),
                recovery.model_dump(include=_DRAWN_BY),
                list(map(list, recovery.all_ranges)),
                [keys.code(place, function, recovery.code) for function in recovery.functions],
                keys.environment(f"{place}.env", recovery.env),
            )
            folders[name] = RESULTS / "recovery" / slug(name) / key
        return folders

    @property
    def folders(self) -> list[Path]:
        return list(self.recovery_folders.values())

    def recover(self, name: str, first: int, last: int) -> Job[Drawn]:
        planned = self.plan.recovery[name]

        def work() -> Drawn:
            from unfooled.claims.recovery.draws import draw
            from unfooled.claims.recovery.models import Model, draw_models

            if not planned.models:
                simulate, fit = map(load, planned.functions)
                return draw(simulate, fit, planned, planned.settings, (first, last))
            models = {
                model: Model(
                    load(each.simulate), load(each.fit), each.ranges, planned.settings | each.settings
                )
                for model, each in planned.models.items()
            }
            return draw_models(models, planned, (first, last))

        attempt = partial(
            self.workspace.attempt, Drawn, partial(self.workspace.apart, work), f"Recovery `{name}`"
        )
        return Job(self.recovery_folders[name] / f"{first}-{last}.json", Drawn, attempt)

    def _draws(self, name: str) -> list[Job[Drawn]]:
        count, finished = self.plan.recovery[name].draws, self.workspace.finished(self.recovery_folders[name])
        return [
            self.recover(name, *span) for span in batches(finished, count - 1, max(25, count // MOST_JOBS))
        ]

    def jobs(self) -> list[Job]:
        return [job for name in self.plan.recovery for job in self._draws(name)]

    def select(self, selected: Selected) -> Selected:
        from unfooled.claims.recovery.draws import judge_recovery, recovery_verdict
        from unfooled.claims.recovery.models import judge_models

        recoveries, environments = [], dict(selected.environments)
        for name, planned in self.plan.recovery.items():
            drawn = [self.workspace.result(job) for job in self._draws(name)]
            ranges = {model: each.ranges for model, each in planned.models.items()}
            recoveries.append(
                judge_models(name, ranges, planned, drawn) if ranges else judge_recovery(name, planned, drawn)
            )
            environments |= version_sets(f"recovery `{name}`", drawn)
        added = {
            "checks": [*selected.checks, *map(recovered, recoveries)],
            "recovery": recoveries,
            "environments": environments,
            "verdict": recovery_verdict(recoveries) if self is self.workspace.claims[0] else None,
        }
        return selected.model_copy(update=added)

    def preview(self, say: Callable[[str], None]) -> list[Check]:
        from numpy.random import default_rng

        from unfooled.claims.recovery.ranges import true_values

        for name, recovery in self.plan.recovery.items():
            for ranges in recovery.all_ranges:
                true_values(ranges, default_rng(0))
            drawn = (
                f"from each of {listing(recovery.models)}"
                if recovery.models
                else f"of {listing(recovery.ranges)}"
            )
            say(f"Recovery `{name}`: {recovery.draws} draws {drawn}")
        return []

    def idle_keys(self, best: str | None) -> Iterator[Idle]:
        rule = [f"decision.{key}" for key in Decision.model_fields if key != "require"]
        keys = dict.fromkeys([*NEED_A_TABLE, *rule, "report.metrics"])
        yield list(keys), "the plan has neither `data` nor `runs`"


CLAIM = ParameterRecovery
