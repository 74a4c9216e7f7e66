"""What a job asks of the machine or the cluster. Each retry doubles its memory and time."""

import math
from dataclasses import dataclass

from unfooled.plan.candidates import CandidatePlan

BASE_MB = 1500
MB_A_TABLE_MB = 30
BASE_MINUTES = 30
MINUTES_A_TABLE_MB = 1
MOST_MINUTES = 360


@dataclass(frozen=True)
class Request:
    """The needs of a job that runs these candidates, or none. `attempt` counts from 1.

    >>> request = Request(table_bytes=100_000_000, candidates=[])
    >>> [(request.mem_mb(attempt), request.runtime(attempt)) for attempt in (1, 2)]
    [(4500, 130), (9000, 260)]
    """

    table_bytes: int
    candidates: list[CandidatePlan]

    @property
    def threads(self) -> int:
        return max((each.threads for each in self.candidates), default=1)

    @property
    def gpus(self) -> int | None:
        return max((each.gpus for each in self.candidates), default=0) or None

    def mem_mb(self, attempt: int) -> int:
        guess = math.ceil(BASE_MB + MB_A_TABLE_MB * self.table_bytes / 1e6)
        return max((each.memory_mb or guess for each in self.candidates), default=guess) * 2 ** (attempt - 1)

    def runtime(self, attempt: int) -> int:
        """In minutes. A candidate's own time limit must come first, since running into that is evidence."""
        guess = min(MOST_MINUTES, BASE_MINUTES + MINUTES_A_TABLE_MB * self.table_bytes / 1e6)
        wanted = [each.runtime_minutes or guess for each in self.candidates] or [guess]
        limits = [each.timeout_minutes + BASE_MINUTES for each in self.candidates if each.timeout_minutes]
        return math.ceil(max(wanted + limits)) * 2 ** (attempt - 1)
