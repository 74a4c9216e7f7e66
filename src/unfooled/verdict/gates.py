"""The evidence set against the ledger: what blocks, who is nominated, and what the holdout allows."""

from dataclasses import dataclass
from functools import cached_property

from unfooled.ledger.looks import HoldoutState, Look, holdout_state, look_alpha, looks
from unfooled.ledger.store import RESTORE, Ledger
from unfooled.plan.model import Plan
from unfooled.records.audit import Confirmation, Power
from unfooled.records.base import Check, Finder, blocking
from unfooled.records.entries import Note, Opening, Seal
from unfooled.records.evidence import Selected
from unfooled.verdict.candidates import family_key
from unfooled.verdict.confirmation import confirmation
from unfooled.verdict.power import power_checks, power_of

chain = Finder("ledger", "correctness")
opening = Finder("opening", "confirmation")
labels = Finder("labels_unchanged", "comparability")


@dataclass
class Gates:
    """What the findings allow. A finding's effect follows from its gate and its subject, never from its id.

    A failure at a gate of trust blocks: the audit, or the candidate that it is about. Any other failure keeps
    the holdout sealed: for every candidate, or for that one.
    """

    plan: Plan
    selected: Selected
    ledger: Ledger
    plan_name: str | None = None

    def command(self, rule: str) -> str:
        plan = f" --config plan={self.plan_name}" if self.plan_name else ""
        return f"`snakemake -c all {rule}{plan}`"

    @cached_property
    def _frozen(self) -> dict[str, str]:
        """Candidates that were added after a registered test stand outside the family that it froze."""
        selected = self.selected
        for look in self.looks:
            for _, result in look.results:
                test = result.measurement.shuffle_test
                if not (test and selected.family and selected.lineage):
                    continue
                same_labels = result.labels == selected.lineage.labels
                if same_labels and family_key(selected.family, test.scores) == look.opening.frozen:
                    return selected.frozen | {test.best: look.opening.frozen}
        return selected.frozen

    def _holdout_for(self, nominee: str | None) -> HoldoutState:
        if self.selected.lineage is None:
            return HoldoutState("sealed", 1)
        return holdout_state(self.ledger, self.selected.lineage, self._frozen, nominee)

    @cached_property
    def looks(self) -> list[Look]:
        return looks(self.ledger, self.selected.lineage.seals if self.selected.lineage else [])

    @cached_property
    def power(self) -> Power | None:
        forecast, decision = self.selected.forecast, self.plan.decision
        if forecast is None or not forecast.sized:
            return None
        next_look = self._holdout_for(self.selected.best).number
        return power_of(forecast, decision, look_alpha(decision.alpha, next_look))

    @cached_property
    def _of_the_ledger_and_power(self) -> list[Check]:
        if self.ledger.fault:
            return [chain("fail", self.ledger.fault, RESTORE)]
        merged = f" It joins {self.ledger.forks + 1} git branches." if self.ledger.forks else ""
        checks = [chain("pass", f"The ledger's hash chain is whole.{merged}")]
        if self.power and self.selected.forecast:
            checks += power_checks(self.power, self.plan.decision, self.selected.forecast.blocks)
        return checks

    @cached_property
    def _general(self) -> list[Check]:
        """The findings that are about no single candidate."""
        return ([] if self.ledger.fault else self.selected.checks) + self._of_the_ledger_and_power

    @cached_property
    def blocks(self) -> list[Check]:
        """Failures that void the whole audit, not just one candidate."""
        eligible = [c for c in self.selected.candidates if self.plan.decision.select in ("best", c.name)]
        none_left = all(candidate.outcome in ("blocked", "failed") for candidate in eligible)
        return blocking(self._general + (self.selected.candidate_checks if none_left else []))

    @cached_property
    def doubts(self) -> list[Check]:
        """Failures that leave the numbers standing, and the holdout sealed."""
        return [check for check in self._general if check.status == "fail" and check not in self.blocks]

    @cached_property
    def nominee(self) -> str | None:
        return self.selected.best if self.selected.eligible and not self.blocks and not self.doubts else None

    @cached_property
    def leave_to_open(self) -> Note | None:
        """This plan's `open` record, if no opening has followed it."""
        for entry in reversed(self.ledger.entries):
            if isinstance(entry.body, Opening):
                return None
            if isinstance(entry.body, Note) and (entry.body.kind, entry.body.plan) == (
                "open",
                self.plan_name,
            ):
                return entry.body
        return None

    @property
    def openable(self) -> str | None:
        """The best sound candidate of an abstaining audit, which `record open` would send to the holdout."""
        selected = self.selected
        free = self.holdout.state == "sealed" and not (self.blocks or self.nominee or selected.blind)
        return selected.best if free and selected.best not in selected.unconfirmable else None

    @cached_property
    def holdout(self) -> HoldoutState:
        return self._holdout_for(self.nominee)

    @property
    def subject(self) -> str | None:
        """The candidate whose holdout predictions `confirm` would need now."""
        state = self.holdout.state
        if self.blocks or state in ("confirmed", "relabelled", "spent"):
            return None
        name = self.holdout.candidate
        if state == "sealed":
            name = self.nominee or (self.openable if self.leave_to_open else None)
        return None if name in self.selected.unconfirmable else name

    @cached_property
    def confirmations(self) -> dict[str, Confirmation]:
        """Every result in the ledger, by the hash of its entry."""
        current = None if self.blocks else self.holdout.result
        return {
            entry.hash: confirmation(look, entry, result, current=entry == current)
            for look in self.looks
            for entry, result in look.results
        }

    @property
    def confirmed(self) -> tuple[str, Confirmation, str] | None:
        """While a result is the verdict: its candidate's name today, the result, and its entry's hash."""
        found, holdout = self.confirmation, self.holdout
        if not (found and found.current and holdout.candidate and holdout.result):
            return None
        return found.candidate if self.selected.blind else holdout.candidate, found, holdout.result.hash

    @property
    def confirmation(self) -> Confirmation | None:
        """The result for these rows and this target, even if the plan has changed since."""
        look = self.holdout.look
        if look is None or not look.results:
            return None
        return self.confirmations[(self.holdout.result or look.results[-1][0]).hash]

    def _spent(self) -> Check:
        assert self.holdout.look and self.selected.lineage
        old, new = self.holdout.look.opening.target, self.selected.lineage.target
        if old != new:
            summary = f"These rows were already opened for `{old}`, and `{new}` counts as the same target."
            return opening("warn", summary, self.selected.wording.other_target.format(old=old))
        return opening(
            "warn",
            "These rows were already opened for a plan that has since changed. That result stays in the"
            " report, and they cannot confirm another.",
            "Restore the frozen plan, or add fresh rows to confirm this one.",
        )

    @cached_property
    def opening_check(self) -> Check:
        confirm = self.command("confirm")
        finish = f"Run {confirm} with the same plan to finish."
        match self.holdout.state:
            case "relabelled":
                return labels(
                    "fail",
                    f"{self.selected.wording.labels} have changed since the holdout was opened.",
                    "Restore them. If they were corrected, run `unfooled record amend --reason TEXT`, then"
                    f" {confirm}.",
                )
            case "spent":
                return self._spent()
            case "unfinished":
                return opening("warn", "The holdout was opened, but no result was recorded.", finish)
            case "amended":
                return opening("warn", "The holdout has corrected labels.", finish)
            case "confirmed":
                number = self.holdout.number
                return opening("pass", f"The final test was made for this frozen plan, as look {number}.")
        if self.selected.blind:
            return opening("not_applicable", "No real label has been scored.")
        return opening(
            "not_applicable",
            "The holdout is still sealed." if self.sealed_some else "Nothing has been sealed.",
        )

    @property
    def sealed_some(self) -> bool:
        """Whether the ledger has a seal of these rows or runs that sets any aside."""
        seal = self.selected.lineage.seal if self.selected.lineage else None
        return any(each.id == seal and each.sides.strip("E") for _, each in self.ledger.of(Seal))

    @property
    def checks(self) -> list[Check]:
        selected = [] if self.ledger.fault else [*self.selected.checks, *self.selected.candidate_checks]
        return (
            selected + self._of_the_ledger_and_power + ([self.opening_check] if self.selected.lineage else [])
        )

    @property
    def approvals(self) -> list[str]:
        """Who has approved the current result, among those whom the plan allows to."""
        result, approvers = self.holdout.result, self.plan.decision.approvers
        notes = (note for _, note in self.ledger.notes("approve") if result and note.result == result.hash)
        return [note.by or "an unnamed approver" for note in notes if not approvers or note.by in approvers]
