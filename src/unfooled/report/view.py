"""The audit, with the facts that several parts of the report derive from it."""

from dataclasses import dataclass
from functools import cached_property

from unfooled.claims.describe import level
from unfooled.claims.description import Description, descriptions, findings
from unfooled.plan.model import Plan
from unfooled.records.audit import Audit, Confirmation
from unfooled.records.base import Check
from unfooled.records.candidates import CandidateRecord

VOID = ("blocked", "failed")
OUTCOMES = ("nominated", "retained", "discarded", *VOID, "baseline")
ILLUSTRATIVE_ODDS = 0.25


@dataclass(frozen=True)
class View:
    """What every section reads."""

    audit: Audit

    @cached_property
    def plan(self) -> Plan:
        return Plan.model_validate(self.audit.plan)

    @cached_property
    def description(self) -> Description:
        """The words of the claim that gets the verdict."""
        return descriptions(self.plan)[0]

    @property
    def blocked(self) -> bool:
        return self.audit.verdict.outcome == "blocked"

    @property
    def confirmed(self) -> Confirmation | None:
        """The confirmation that the verdict rests on, never one of an earlier plan."""
        found = self.audit.confirmation
        return found if found and found.current and not self.blocked else None

    @cached_property
    def ranked(self) -> list[CandidateRecord]:
        """The candidates, first the one that the verdict is about, then by outcome and gain."""
        lead = self.audit.verdict.candidate or (self.audit.selection and self.audit.selection.best)
        return sorted(
            self.audit.candidates, key=lambda c: (c.name != lead, OUTCOMES.index(c.outcome), -(c.gain or 0))
        )

    @property
    def valid(self) -> list[CandidateRecord]:
        """Those whose numbers can be trusted."""
        return [] if self.blocked else [c for c in self.ranked if c.outcome not in VOID]

    @property
    def set_aside(self) -> list[CandidateRecord]:
        return [candidate for candidate in self.ranked if candidate.outcome in VOID]

    @property
    def pipelines(self) -> list[CandidateRecord]:
        return [*self.ranked, *filter(None, [self.audit.baseline])]

    @property
    def metric(self) -> str:
        return self.audit.metric or "score"

    def metric_of(self, candidate: CandidateRecord) -> str:
        """A `score` function may return a metric of its own."""
        return candidate.settings.get("metric", self.metric)

    @property
    def power(self) -> float | None:
        """The power that the PPV rests on: by design if the plan expects a gain, else the forecast."""
        power = self.audit.power
        if power is None or self.blocked:
            return None
        chance = power.forecast if power.design is None else power.design
        return chance and min(chance, 1 - 1e-9)  # only rounding makes it certain

    @property
    def odds(self) -> float:
        """The declared prior odds, or else some for illustration."""
        return ILLUSTRATIVE_ODDS if self.plan.decision.odds is None else self.plan.decision.odds

    def findings(self, *ids: str) -> list[Check]:
        return findings(self.audit, *ids)

    def spread(self, candidate: CandidateRecord) -> tuple[float, float] | None:
        """The two ends of the spread that the plan declared, where it was measured."""
        found, gain = candidate.spread, candidate.gain
        if found is None or gain is None:
            return None
        low, high = {
            "interval": (found.lower, found.upper),
            "range": (found.minimum, found.maximum),
            "sd": (None, None) if found.sd is None else (gain - found.sd, gain + found.sd),
        }[self.plan.decision.spread]
        return None if low is None or high is None else (low, high)

    @property
    def spread_name(self) -> str:
        interval = f"Approximate {level(self.plan.decision.alpha)} interval"
        return {"interval": interval, "sd": "± 1 SD", "range": "Range"}[self.plan.decision.spread]
