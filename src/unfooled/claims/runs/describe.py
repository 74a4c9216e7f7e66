"""A comparison of imported runs in words."""

from collections.abc import Iterator

from unfooled.claims.describe import code, counted, level, names, series
from unfooled.claims.description import (
    LEDGER_LIMIT,
    UNSEEN_LEAKS,
    Description,
    Leak,
    Said,
    Terms,
    forgotten_versions,
)
from unfooled.errors import listing
from unfooled.plan.runs import Runs
from unfooled.records.audit import Audit, Confirmation, Selection
from unfooled.records.candidates import CandidateRecord
from unfooled.records.evidence import Selected


class RunsDescription(Description):
    explored = "In the exploratory runs"
    row = "run"

    @property
    def runs(self) -> Runs:
        assert self.plan.runs is not None
        return self.plan.runs

    def baseline_name(self) -> str:
        return self.runs.baseline

    def question(self) -> str:
        return f"Does any candidate do better than {code(self.runs.baseline)}?"

    def scope(self) -> str:
        return (
            "The verdict is about a typical run on these runs' own test data, not new data or a rare failure."
        )

    def terms(self) -> Terms:
        runs = self.runs
        pairing = f"paired by `{runs.replicate}`" if runs.replicate else "unpaired"
        if runs.within:
            pairing += f", inside each `{runs.within}`"
        planned = (
            f"{len(runs.planned)} were planned"
            if runs.planned
            else "Their number was not declared in advance"
        )
        return Terms(
            baseline=f"`{runs.baseline}`",
            controls=(
                f"{listing(runs.controls, most=12)} must not differ."
                if runs.controls
                else "None was declared."
            ),
            replicates=f"Imported runs, {pairing}. {planned}.",
            nomination=f"the gain is positive and at least {self.plan.decision.minimum_gain:g}",
        )

    def limitations(self, selected: Selected, selection: Selection | None) -> Iterator[str]:
        yield from UNSEEN_LEAKS
        yield (
            "The runs were made elsewhere. No labels were shuffled and no code was probed, so a leak would"
            " pass."
        )
        yield from forgotten_versions(selected, selection)
        yield LEDGER_LIMIT

    def leakage(self, audit: Audit) -> dict[str, Leak]:
        """Nothing that ran can settle any type."""
        return {}

    def methods(
        self, audit: Audit, ranked: list[CandidateRecord], look: Confirmation | None
    ) -> Iterator[Said]:
        runs, scored = self.runs, [candidate for candidate in ranked if candidate.gain is not None]
        if not (scored and audit.baseline):
            return
        paired = any(run.gain is not None for candidate in scored for run in candidate.replicates)
        how = f"paired by {code(runs.replicate or runs.within)}" if paired else "unpaired"
        if runs.within and (runs.replicate or not paired):
            how += f", inside each level of {code(runs.within)}"
        *candidates, baseline = (
            f"{code(c.name)} ({counted(len(c.replicates), 'run')})" for c in [*scored, audit.baseline]
        )
        yield (
            "models",
            (
                "Runs computed elsewhere were imported; nothing was refitted, probed or shuffled. We"
                f" compared {series(candidates, most=12)} with {baseline} by the {self.plan.decision.center}"
                f" of {code(audit.metric or 'score')}, {how}."
            ),
        )
        if runs.controls:
            yield "models", f"Runs were required to agree in {names(runs.controls)}."
        if runs.on_failure != "block":
            yield (
                "models",
                f"Any failed run was {'dropped' if runs.on_failure == 'drop' else 'given the worst score'}.",
            )

    def confirmation(self, audit: Audit, look: Confirmation) -> Iterator[Said]:
        yield (
            "scoring",
            f"{code(look.candidate)} was then judged once, on {counted(look.rows, 'confirmation run')}.",
        )
        yield (
            "rule",
            (
                f"The declared rule was to accept if the {level(look.alpha)} t interval on the mean gain lay"
                f" above {look.minimum_gain:g}."
            ),
        )

    def whom(self, audit: Audit, look: Confirmation | None) -> str | None:
        if look:
            return (
                f"{counted(look.rows, 'further run')} of {code(audit.verdict.candidate)}, made elsewhere for"
                " the final test."
            )
        each = [
            f"{len(c.replicates):,} of {code(c.name)}"
            for c in [*audit.candidates, audit.baseline]
            if c and c.replicates
        ]
        return f"Runs that were made elsewhere: {series(each, most=4)}." if each else None

    def tested_on(self, look: Confirmation) -> str:
        return "In fresh runs" if look.independent else "In runs that were not all fresh"


DESCRIPTION = RunsDescription
