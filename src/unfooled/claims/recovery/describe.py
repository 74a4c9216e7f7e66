"""Parameter recovery and model recovery in words."""

from collections.abc import Iterator
from typing import Any

from unfooled.claims.describe import code, counted, one_line, series
from unfooled.claims.description import (
    Description,
    Said,
)
from unfooled.plan.recovery import DISTRIBUTION
from unfooled.records.audit import Audit, Confirmation, Selection
from unfooled.records.candidates import CandidateRecord
from unfooled.records.evidence import Selected

_ENDINGS = {"pass": "succeeded", "fail": "failed", "inconclusive": "was inconclusive"}

_OF_MODELS = {
    "pass": ("Models told apart", "Each model wins on the data that were simulated from it."),
    "fail": (
        "Models not told apart",
        "A model too seldom wins on its own data, so a win on real data would mislead.",
    ),
    "inconclusive": (
        "Recovery not settled",
        "The simulations show neither that the models can be told apart nor that they cannot.",
    ),
}


def _ranges(ranges: dict[str, Any]) -> list[str]:
    words = []
    for name, entry in ranges.items():
        if isinstance(entry, dict):
            arguments = ", ".join(f"{key}={value:g}" for key, value in entry.items() if key != DISTRIBUTION)
            words.append(f"{code(name)} from {code(f'{entry[DISTRIBUTION]}({arguments})')}")
        else:
            words.append(f"{code(name)} from {entry[0]:g} to {entry[1]:g}")
    return words


def _settings(settings: dict[str, Any]) -> list[str]:
    return [f"{code(key)} = {code(one_line(value, 40))}" for key, value in settings.items()]


class RecoveryDescription(Description):
    references = {
        "Wilson and Collins 2019": (
            "Wilson RC, Collins AGE (2019). Ten simple rules for the computational modeling of behavioral "
            "data. eLife 8:e49547. doi:10.7554/eLife.49547"
        ),
    }

    def headline(self, audit: Audit, look: Confirmation | None) -> tuple[str, str] | None:
        deciding = [each for each in audit.recovery if each.status == audit.verdict.outcome]
        return _OF_MODELS[deciding[0].status] if deciding and all(each.models for each in deciding) else None

    def question(self) -> str:
        if all(each.models for each in self.plan.recovery.values()):
            return "Does each model win on the data that were simulated from it?"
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
        models = [
            f"{code(model)} ({series([*_ranges(each.ranges), *_settings(each.settings)]) or 'no parameter'})"
            for model, each in entry.models.items()
        ]
        return series([*models, *_ranges(entry.ranges), *_settings(entry.settings)], most=12)

    def whom(self, audit: Audit, look: Confirmation | None) -> str | None:
        each = [
            f"{counted(r.draws, 'simulated data set')}{' from each model' if r.models else ''} for"
            f" {code(r.name)}"
            for r in audit.recovery
        ]
        return f"{series(each, most=4)}." if each else None

    def limitations(self, selected: Selected, selection: Selection | None) -> Iterator[str]:
        yield "Recovery shows that the fit undoes the simulator, not that either describes the real process."

    def methods(
        self, audit: Audit, ranked: list[CandidateRecord], look: Confirmation | None
    ) -> Iterator[Said]:
        for each in (each for each in audit.recovery if each.name in self.plan.recovery):
            if (entry := self.plan.recovery[each.name]).models:
                yield (
                    "recovery",
                    (
                        f"Model recovery (Wilson and Collins 2019) was tested for {code(each.name)} on"
                        f" {counted(each.draws, 'data set')} from each model, with"
                        f" {self.conditions(each.name)}. Every model was fitted to each, and the"
                        f" {entry.direction} {code(entry.criterion)} won. Each true model had to be shown to"
                        f" win at least {entry.minimum_share:.0%} of the time."
                    ),
                )
                continue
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
