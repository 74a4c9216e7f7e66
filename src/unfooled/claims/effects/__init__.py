"""The claim that some features go with the target, or that some statistics of the user's differ from 0."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from unfooled.checks.unused_keys import Idle
from unfooled.claims.effects.jobs import EffectsJobs
from unfooled.records.base import Check
from unfooled.records.entries import Measurement
from unfooled.records.evidence import Selected

if TYPE_CHECKING:
    from unfooled.claims.effects.work import EffectsWork


class EffectsClaim(EffectsJobs):
    """Split, screen, shuffle, carry the strongest, and test those once."""

    @cached_property
    def work(self) -> "EffectsWork":
        from unfooled.claims.effects.work import EffectsWork

        return EffectsWork(self)

    def select(self, selected: Selected) -> Selected:
        return self.work.select()

    def measurer(self, name: str) -> Callable[[float], Measurement]:
        return self.work.measurer(name)

    def rule(self) -> dict[str, Any]:
        plan = self.plan
        return {
            "metric": self.metric,
            "minimum_gain": self.effects.minimum,
            "carry": self.effects.carry,
            "target": plan.table.target,
            "confounds": plan.table.confounds,
            "shuffles": plan.shuffles.count,
            "within": plan.shuffles.within,
        }

    def preview(self, say: Callable[[str], None]) -> list[Check]:
        return self.work.preview(say)

    def idle_keys(self, best: str | None) -> Iterator[Idle]:
        yield from super().idle_keys(best)
        of_scores = ["metric", "direction", "spread", "minimum_power", "expected_gain"]
        keys = [f"decision.{key}" for key in (*of_scores, "prior_odds", "prior_probability")]
        yield [*keys, "report.metrics", "report.subgroups"], "`effects` score no predictions"
        if self.plan.registered:
            yield ["effects.carry"], "without a holdout every effect is tested"
        if not self.effects.own:
            yield ["effects.code"], "`effects.of` names no function"


CLAIM = EffectsClaim
