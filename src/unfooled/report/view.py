"""The audit, with the facts that several parts of the report derive from it."""

from dataclasses import dataclass
from functools import cached_property

from unfooled.claims.describe import level
from unfooled.claims.description import Description, descriptions, findings
from unfooled.paper.names import Plain
from unfooled.plan.model import Plan
from unfooled.records.audit import Audit, Confirmation, Power
from unfooled.records.base import Check
from unfooled.records.candidates import CandidateRecord
from unfooled.records.effects import Effect
from unfooled.records.paper import LearningPoint, Measured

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

    def conditions(self, recovery: str) -> str:
        return "".join(description.conditions(recovery) for description in descriptions(self.plan))

    @property
    def blocked(self) -> bool:
        return self.audit.verdict.outcome == "blocked"

    @property
    def confirmed(self) -> Confirmation | None:
        """The confirmation that the verdict rests on, never one of an earlier plan."""
        found = self.audit.confirmation
        return found if found and found.current and not self.blocked else None

    @property
    def subject(self) -> str | None:
        """The candidate that the verdict is about."""
        selection = self.audit.selection
        return self.audit.verdict.candidate or (selection.best if selection else None)

    @property
    def lead(self) -> CandidateRecord | None:
        return next((each for each in self.audit.candidates if each.name == self.subject), None)

    @property
    def baseline(self) -> str:
        return self.description.baseline_name()

    @cached_property
    def ranked(self) -> list[CandidateRecord]:
        """The candidates, first the one that the verdict is about, then by outcome and gain."""
        lead = self.subject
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
    def leading_effects(self) -> list[Effect]:
        """Those that go, or went, to the one look; or all that have an estimate, if none does."""
        effects = [each for each in self.audit.effects if each.estimate is not None and not self.blocked]
        if self.audit.verdict.outcome == "abstain" and not self.confirmed:
            return effects
        return [each for each in effects if each.outcome != "discarded"]

    def scorer_of(self, candidate: CandidateRecord) -> str:
        """The metric as the plan names it. A `score` function may return one of its own."""
        return candidate.settings.get("metric", self.audit.metric or "score")

    def plain(self, scorer: str | None = None) -> Plain:
        return self.description.plain_metric(scorer or self.audit.metric or "score")

    @property
    def metric(self) -> str:
        """The declared metric, as a paper calls it."""
        return self.plain().name

    def shown(self, score: float | None, scorer: str | None = None) -> float | None:
        """A scorer's value as a paper reports it: a loss is positive."""
        return score and self.plain(scorer).sign * score

    @property
    def scores(self) -> tuple[Measured, Measured] | None:
        """The subject's and the baseline's: from the look if there is one, and else from exploration."""
        look, lead, baseline = self.confirmed, self.lead, self.audit.baseline
        if not self.description.compares:
            return None
        if look and look.metrics and look.baseline_metrics:
            return look.metrics[0], look.baseline_metrics[0]
        if look:
            own, other = look.score, look.baseline_score
        elif lead and baseline and lead.gain is not None and not self.blocked:
            own, other = lead.score, baseline.score
        else:
            return None
        return Measured(name=self.metric, value=self.shown(own)), Measured(
            name=self.metric, value=self.shown(other)
        )

    def explored_gain(self, candidate: CandidateRecord) -> Measured:
        """With the one interval that it has in exploration."""
        selection = self.audit.selection
        limits = selection if selection and selection.best == candidate.name else candidate.spread
        lower, upper = (limits.lower, limits.upper) if limits else (None, None)
        return Measured(name="gain", value=candidate.gain, lower=lower, upper=upper)

    @property
    def gain(self) -> Measured | None:
        """That of `scores`."""
        if (look := self.confirmed) and self.scores:
            return Measured(name="gain", value=look.gain, lower=look.lower, upper=look.upper)
        return self.explored_gain(self.lead) if self.lead and self.scores else None

    @property
    def interval(self) -> str:
        """The name of the interval of `gain`."""
        if self.confirmed:
            return f"{level(self.confirmed.alpha)} confidence interval"
        return f"approximate {level(self.plan.decision.alpha)} interval"

    @property
    def learning_curve(self) -> list[LearningPoint]:
        explanation, sign = self.audit.explanation, self.plain().sign
        points = []
        for point in explanation.learning_curve if explanation and not self.blocked else []:
            lowest, highest = sorted([sign * point.lowest, sign * point.highest])
            points.append(
                point.model_copy(update={"score": sign * point.score, "lowest": lowest, "highest": highest})
            )
        return points

    @property
    def planning(self) -> Power | None:
        """The forecast. Once candidates are added after the look, it is no longer the one that was made."""
        late = any(each.after_look for each in self.audit.candidates)
        return None if late or self.blocked else self.audit.power

    @property
    def power(self) -> float | None:
        """The power that the PPV rests on: by design if the plan expects a gain, else the forecast."""
        power = self.planning
        if power is None:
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
        limits = self.explored_gain(candidate)
        low, high = {
            "interval": (limits.lower, limits.upper),
            "range": (found.minimum, found.maximum),
            "sd": (None, None) if found.sd is None else (gain - found.sd, gain + found.sd),
        }[self.plan.decision.spread]
        return None if low is None or high is None else (low, high)

    @property
    def spread_name(self) -> str:
        interval = f"Approximate {level(self.plan.decision.alpha)} interval"
        return {"interval": interval, "sd": "± 1 SD", "range": "Range"}[self.plan.decision.spread]
