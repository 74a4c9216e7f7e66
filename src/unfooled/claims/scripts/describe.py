"""Traced scripts in words. They never get the verdict, so only their methods are told."""

from collections.abc import Iterator

from unfooled.claims.describe import code, series
from unfooled.claims.description import Description, Said
from unfooled.records.audit import Audit, Confirmation, Selection
from unfooled.records.candidates import CandidateRecord
from unfooled.records.evidence import Selected


class ScriptsDescription(Description):
    def question(self) -> str:
        return "Does the script leak?"

    def scope(self) -> str:
        return "A trace is about the script as it ran on the exploration rows."

    def limitations(self, selected: Selected, selection: Selection | None) -> Iterator[str]:
        yield from ()

    def methods(
        self, audit: Audit, ranked: list[CandidateRecord], look: Confirmation | None
    ) -> Iterator[Said]:
        traced = [code(each.name) for each in ranked if each.kind == "script" and each.settings["trace"]]
        if traced:
            yield (
                "probes",
                f"We traced {series(traced)} for leaks on the exploration rows, apart from the comparison.",
            )


DESCRIPTION = ScriptsDescription
