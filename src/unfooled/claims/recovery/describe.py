"""Parameter recovery in words."""

from collections.abc import Iterator

from unfooled.claims.describe import code, counted, one_line, series
from unfooled.claims.description import (
    Description,
    Said,
)
from unfooled.records.audit import Audit, Confirmation, Selection
from unfooled.records.candidates import CandidateRecord
from unfooled.records.evidence import Selected

_ENDINGS = {"pass": "succeeded", "fail": "failed", "inconclusive": "was inconclusive"}


class RecoveryDescription(Description):
    references = {
        "Wilson and Collins 2019": (
            "Wilson RC, Collins AGE (2019). Ten simple rules for the computational modeling of behavioral "
            "data. eLife 8:e49547. doi:10.7554/eLife.49547"
        ),
    }

    def question(self) -> str:
        return "Does the fit recover the parameters that were simulated?"

    def scope(self) -> str:
        each = [self.conditions(name) for name in self.plan.recovery]
        shown = each[0] if len(set(each)) == 1 else "the ranges and settings that each recovery declares"
        return f"The verdict is about data from the simulator, with {shown}."

    def conditions(self, name: str) -> str:
        """The ranges of one recovery's true values, and its simulator's settings."""
        entry = self.plan.recovery.get(name)
        if entry is None:
            return ""
        ranges = [f"{code(key)} from {low:g} to {high:g}" for key, (low, high) in entry.ranges.items()]
        settings = [f"{code(key)} = {code(one_line(value, 40))}" for key, value in entry.settings.items()]
        return series([*ranges, *settings], most=12)

    def whom(self, audit: Audit, look: Confirmation | None) -> str | None:
        each = [f"{counted(r.draws, 'simulated data set')} for {code(r.name)}" for r in audit.recovery]
        return f"{series(each, most=4)}." if each else None

    def limitations(self, selected: Selected, selection: Selection | None) -> Iterator[str]:
        yield "Recovery shows that the fit undoes the simulator, not that either describes the real process."

    def methods(
        self, audit: Audit, ranked: list[CandidateRecord], look: Confirmation | None
    ) -> Iterator[Said]:
        for each in (each for each in audit.recovery if each.name in self.plan.recovery):
            yield (
                "recovery",
                (
                    f"Parameter recovery (Wilson and Collins 2019) was tested for {code(each.name)} on"
                    f" {counted(each.draws, 'simulated data set')}, with {self.conditions(each.name)}. The"
                    " slope of the estimates on the true values had to lie near 1, and their bias near 0,"
                    f" within {self.plan.recovery[each.name].tolerance:g}."
                ),
            )

    def results(self, audit: Audit, look: Confirmation | None) -> Iterator[Said]:
        for each in audit.recovery:
            yield (
                "recovery_results",
                f"The recovery of {code(each.name)} {_ENDINGS[each.status]}. {each.reason}",
            )


DESCRIPTION = RecoveryDescription
