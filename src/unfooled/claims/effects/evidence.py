"""What the jobs of a claim of effects hand on."""

from unfooled.records.base import Check, blocking
from unfooled.records.evidence import Evidence


class Screened(Evidence):
    """The effects that can be tested, and in exploration their estimates. A blind run has none of those."""

    checks: list[Check] = []
    names: list[str] = []
    untested: list[str] = []
    centres: list[float] = []
    scales: list[float] = []
    """Of the user's own statistics on shuffled labels, which put them all on one scale."""
    estimates: list[float | None] = []
    statistics: list[float | None] = []
    """On the scale of the shuffles' maxima."""

    @property
    def usable(self) -> bool:
        return super().usable and not blocking(self.checks)


class Maxima(Evidence):
    """The strongest effect of each of a batch of shuffles."""

    values: list[float] = []
