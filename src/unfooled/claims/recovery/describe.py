"""Parameter recovery in words."""

from collections.abc import Iterator

from unfooled.claims.describe import code, counted, series
from unfooled.claims.description import (
    Description,
)
from unfooled.records.audit import Audit, Selection
from unfooled.records.candidates import CandidateRecord
from unfooled.records.evidence import Selected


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
        return "The verdict is about data from the simulator, with true values in the declared ranges."

    def limitations(self, selected: Selected, selection: Selection | None) -> Iterator[str]:
        yield "Recovery shows that the fit undoes the simulator, not that either describes the real process."

    def methods(self, audit: Audit, ranked: list[CandidateRecord]) -> Iterator[str]:
        each = [
            f"{code(r.name)} ({counted(r.draws, 'simulated data set')}: {r.status})" for r in audit.recovery
        ]
        if each:
            yield (
                f"Parameter recovery (Wilson and Collins 2019) was tested for {series(each)}, by requiring "
                "the slope and the bias of the estimates against the true values to lie within a tolerance."
            )


DESCRIPTION = RecoveryDescription
