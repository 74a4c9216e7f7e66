"""What is predicted, in words. They stand apart from `targets`, since jobs without NumPy need them."""

from collections.abc import Iterator
from dataclasses import dataclass

from unfooled.claims.describe import code, series
from unfooled.plan.table import Data, Event
from unfooled.records.audit import Confirmation, DataSummary


@dataclass(frozen=True)
class OutcomeWords:
    """For classes or a measurement."""

    data: Data

    @property
    def subject(self) -> str:
        return code(self.data.target)

    def kind(self, summary: DataSummary) -> str:
        return f"{len(summary.classes)} classes" if summary.classes else "a measurement"

    def counts(self, counts: dict[str, int]) -> str:
        (first, count), *others = counts.items()
        each = [f"{count:,} with {code(self.data.target)} = {code(first)}"]
        return series(each + [f"{count:,} with {code(label)}" for label, count in others], most=5)

    def event(self, look: Confirmation) -> str | None:
        """The one of a headcount's classes that counts the events, if any does."""
        return look.positive

    @property
    def stock_fit(self) -> str:
        """How a stock estimator was made to suit it, as the end of a clause."""
        return ""

    def output(self, look: Confirmation) -> Iterator[str]:
        if look.positive is not None and look.curves and look.curves.calibration:
            yield (
                f"The model gives a probability of {code(look.target)} = {code(look.positive)};"
                " sensitivity and specificity are for the class that it predicts."
            )

    @property
    def limitations(self) -> list[str]:
        return []


@dataclass(frozen=True)
class _TimeToEvent(OutcomeWords):
    declared: Event

    @property
    def subject(self) -> str:
        return f"the time to the event in {code(self.declared.column)}"

    def kind(self, summary: DataSummary) -> str:
        return f"the time to an event, or to censoring, as {code(self.declared.column)} says"

    def counts(self, counts: dict[str, int]) -> str:
        return f"{sum(counts.values()):,} with the event"

    def event(self, look: Confirmation) -> str | None:
        return next(iter(look.counts.classes)) if look.counts else None

    @property
    def stock_fit(self) -> str:
        return ", fitted to log-rank scores"

    def output(self, look: Confirmation) -> Iterator[str]:
        if look.curves and look.curves.horizon is not None:
            yield (
                "The model gives a risk score, whose concordance is Harrell's C-index (Harrell et al. 1982)."
            )
            yield (
                f"The horizon was {code(look.target)} = {look.curves.horizon:g}, and scores at the horizon"
                " weigh rows by the inverse Kaplan-Meier chance of being uncensored (Graf et al. 1999)."
            )

    @property
    def limitations(self) -> list[str]:
        return [
            "Censoring is taken to say nothing of a row's risk, beyond what its features say. The C-index is"
            " for follow-up as long as this study's, and a competing event counts as censoring."
        ]


def outcome_words(data: Data) -> OutcomeWords:
    return _TimeToEvent(data, data.event) if data.event else OutcomeWords(data)
