"""What a kind of claim says of itself in `audit.json` and in the report."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import ClassVar, NamedTuple

from unfooled.checks.direction import stated_direction
from unfooled.claims.contract import kinds_of
from unfooled.claims.describe import counted, level
from unfooled.errors import listing
from unfooled.paper.names import Plain
from unfooled.plan.model import BASELINE, Plan
from unfooled.records.audit import Audit, Confirmation, Contract, Selection
from unfooled.records.base import Check
from unfooled.records.candidates import CandidateRecord
from unfooled.records.evidence import Selected
from unfooled.records.paper import Headcount, Measured

_SPREADS = {"interval": "an approximate interval", "sd": "the standard deviation", "range": "the range"}
UNSEEN_LEAKS = (
    (
        "Features that were chosen, or rows that were cleaned, by looking at the labels before the table"
        " was handed over cannot be detected, and inflate the holdout's score too."
    ),
    "Nothing here can tell whether every feature will be known at the time of a real prediction.",
)
LEDGER_LIMIT = "The ledger guards against self-deception, not against a forger."


Said = tuple[str, str]
"""A topic, by which the checklists find it, and a sentence."""


class Terms(NamedTuple):
    """A claim's part of the contract."""

    baseline: str
    controls: str
    replicates: str
    nomination: str
    """Completes "Nominate the best candidate if"."""
    registered: str | None = None
    """The rule without a holdout, where that is no shuffle test."""


@dataclass
class Leak:
    """What a claim adds to one type of leakage on the report's sheet."""

    proof: str | None = None
    """What may be said if nothing flags the type; None where the checks that ran cannot settle it."""
    question: str | None = None
    """Replaces the usual question for the author."""
    caveat: str = ""
    """Stands before the question."""
    findings: Sequence[Check] = ()
    """Findings that bear on the type only in this design."""


@dataclass(frozen=True)
class Description(ABC):
    """The words of one kind of claim. Its folder's `describe.py` names a subclass as `DESCRIPTION`.

    It has only the plan and the records, so that a stored audit can be described. Names stand in backticks.
    """

    plan: Plan

    explored: ClassVar[str] = "In cross-validation"
    """Where exploration's scores come from."""
    row: ClassVar[str] = "row"
    """What one row of its table is called."""
    compares: ClassVar[bool] = True
    """Whether its verdict is about one candidate's score against a baseline's."""
    fits: ClassVar[bool] = True
    """Whether its table's rows are cross-validated, which the reporting checklists presume."""
    references: ClassVar[dict[str, str]] = {}
    """The works that its methods may cite, by the words that cite them."""

    @abstractmethod
    def question(self) -> str:
        """The report's heading, where the plan states no claim."""

    @abstractmethod
    def scope(self) -> str:
        """One sentence on what the verdict is true of."""

    @abstractmethod
    def limitations(self, selected: Selected, selection: Selection | None) -> Iterator[str]:
        """What the audit cannot vouch for."""

    @abstractmethod
    def methods(
        self, audit: Audit, ranked: list[CandidateRecord], look: Confirmation | None
    ) -> Iterator[Said]:
        """Sentences on what was done in exploration, each only if the audit shows that its step ran."""

    def headline(self, audit: Audit, look: Confirmation | None) -> tuple[str, str] | None:
        """A title and a sentence for the first screen, where those of a gain would not do."""
        return None

    def event(self, look: Confirmation) -> str | None:
        """The one of a headcount's classes that counts the events, if any does."""
        return look.positive

    def meaning_of_an_effect(self, audit: Audit) -> str:
        """Needed of a claim that has effects: a sentence on how to read one."""
        raise NotImplementedError

    def whom(self, audit: Audit, look: Confirmation | None) -> str | None:
        """What the verdict's numbers rest on. `look` is the confirmation that is the verdict, if one is."""
        return None

    def results(self, audit: Audit, look: Confirmation | None) -> Iterator[Said]:
        """Sentences that come before the scores."""
        return iter(())

    def leakage(self, audit: Audit) -> dict[str, Leak] | None:
        """Its part of the leakage sheet, by the number of the type. With None there is no sheet."""
        return None

    def terms(self) -> Terms:
        """Needed of a claim that has a baseline."""
        raise NotImplementedError

    def confirmation(self, audit: Audit, look: Confirmation) -> Iterator[Said]:
        """Needed of a claim that has a final test: sentences on how it was made."""
        raise NotImplementedError

    def tested_on(self, look: Confirmation) -> str:
        """Needed of the same: the words that open the verdict's sentence."""
        raise NotImplementedError

    def stage(self, look: Confirmation | None) -> str:
        """The heading of a table of scores."""
        return "Final test" if look else "So far"

    @property
    def untested(self) -> str:
        return "this plan has had no final test"

    def conditions(self, name: str) -> str:
        """Under which a recovery of this name was tested, if it is this claim's."""
        return ""

    def plain_metric(self, name: str) -> Plain:
        return Plain(name, None)

    def in_brief(self, candidate: CandidateRecord) -> str:
        """What kind of analysis it is."""
        return ""

    def above_chance(self, look: Confirmation) -> Measured | None:
        """A metric of the look whose whole interval lies above what guessing gives, if there is one."""
        return None

    def preference(self, audit: Audit) -> str:
        """A clause on what else than the scores had a say in the choice."""
        return ""

    def counted(self, audit: Audit, counts: Headcount) -> str:
        return counted(counts.rows, self.row)

    def recruits(self, audit: Audit, units: int, look: Confirmation | None) -> str:
        """So many further units, and of which kind."""
        return f"{counted(units, self.row)} of each model"

    def baseline_name(self) -> str:
        return BASELINE


def descriptions(plan: Plan) -> list[Description]:
    """One for each claim of the plan, first the one that gets the verdict."""
    packages = [import_module(kind.__module__).__package__ for kind in kinds_of(plan)]
    return [import_module(f"{package}.describe").DESCRIPTION(plan) for package in packages]


def findings(audit: Audit, *ids: str) -> list[Check]:
    return [check for check in audit.checks if check.id in ids]


def passed(audit: Audit, *ids: str) -> bool:
    """Whether each of these checks ran, and passed wherever it was tried."""
    return all({check.status for check in findings(audit, each)} == {"pass"} for each in ids)


def forgotten_versions(selected: Selected, selection: Selection | None) -> Iterator[str]:
    """The limitation of any claim that chooses among candidates."""
    if selection and selection.tried > len(selected.candidates):
        yield (
            f"{selection.tried} versions of candidates have been tried. Those since edited or dropped do not"
            " enter the adjusted p-value or the shrunk gain, so both are somewhat flattering. The holdout is"
            " not affected."
        )


def limitations(plan: Plan, selected: Selected, selection: Selection | None) -> list[str]:
    return list(descriptions(plan)[0].limitations(selected, selection))


def scope(plan: Plan, checks: list[Check]) -> str:
    """The claim's own scope, and whatever a finding narrows it by."""
    return " ".join([descriptions(plan)[0].scope(), *(check.scope for check in checks if check.scope)])


def contract(plan: Plan, selected: Selected) -> Contract | None:
    if selected.baseline is None:
        return None
    decision, terms = plan.decision, descriptions(plan)[0].terms()
    chosen = "the best candidate" if decision.select == "best" else f"`{decision.select}`"
    rule = (
        f"Nominate {chosen} if {terms.nomination}, and {decision.minimum_agreement:.0%} of replicates gain."
        f" Accept if its {level(decision.alpha)} interval on the holdout lies above"
        f" {decision.minimum_gain:g}."
    )
    if selected.blind:
        rule = terms.registered or (
            f"Accept if {chosen} beats the constant, with an adjusted p-value of at most {decision.alpha:g}"
            f" from {plan.shuffles.count:,} shuffles."
        )
    for guard in decision.safeguards:
        where = f" for each `{guard.by}`" if guard.by else ""
        rule += f" `{guard.metric}` must be {guard.bound}{where}."
    metric = f"`{selected.metric or 'the default for the task'}`; higher is better."
    return Contract(
        intervention=f"{listing(each.name for each in selected.candidates)} in place of {terms.baseline}.",
        controls=terms.controls,
        replicates=terms.replicates,
        metric=" ".join(stated_direction(selected.checks)) or metric,
        summary=f"The {decision.center} over replicates, with {_SPREADS[decision.spread]}.",
        rule=rule,
    )
