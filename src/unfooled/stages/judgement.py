"""The evidence set against the ledger: what blocks, who is nominated, and what the holdout allows."""

from dataclasses import dataclass
from functools import cached_property

from unfooled.ledger.entries import Result
from unfooled.ledger.looks import Look, Standing, look_alpha, looks, standing
from unfooled.ledger.store import RESTORE, Ledger
from unfooled.plan.model import Plan
from unfooled.records.audit import Confirmation, Power
from unfooled.records.base import Check, Finder, blocking
from unfooled.stages.confirmation import confirmation
from unfooled.stages.forecast import forecast, power_checks
from unfooled.study.evidence import Selected

chain = Finder("ledger", "correctness")
opening = Finder("opening", "confirmation")
labels = Finder("labels_unchanged", "comparability")


@dataclass
class Judgement:
    plan: Plan
    selected: Selected
    ledger: Ledger
    plan_name: str | None = None

    def command(self, rule: str) -> str:
        return f"`snakemake -c all {rule}{f' --config plan={self.plan_name}' if self.plan_name else ''}`"

    def _standing(self, nominee: str | None) -> Standing:
        lineage = self.selected.lineage
        return (
            Standing("sealed", 1)
            if lineage is None
            else standing(self.ledger, lineage, self.selected.frozen, nominee)
        )

    @cached_property
    def looks(self) -> list[Look]:
        return looks(self.ledger, self.selected.lineage.seals if self.selected.lineage else [])

    @cached_property
    def power(self) -> Power | None:
        outlook, decision = self.selected.outlook, self.plan.decision
        if outlook is None or self.plan.data is None:
            return None
        return forecast(
            outlook, decision, look_alpha(decision.alpha, self._standing(self.selected.best).number)
        )

    @cached_property
    def _before_opening(self) -> list[Check]:
        checks = [*self.selected.checks, *self.selected.candidate_checks]
        if self.ledger.fault:
            return [chain("fail", self.ledger.fault, RESTORE)]
        merged = f" It joins {self.ledger.forks + 1} git branches." if self.ledger.forks else ""
        checks.append(chain("pass", f"The ledger's hash chain is whole.{merged}"))
        if self.power:
            checks += power_checks(self.power, self.plan.decision, forward=self.plan.table.forward)
        return checks

    @cached_property
    def obstacles(self) -> list[Check]:
        """Failures that void the whole audit, not just one candidate."""
        own = blocking(self.selected.candidate_checks)
        general = [check for check in blocking(self._before_opening) if check not in own]
        contenders = [c for c in self.selected.candidates if self.plan.decision.select in ("best", c.name)]
        return general + (own if all(c.outcome in ("blocked", "failed") for c in contenders) else [])

    @cached_property
    def holdbacks(self) -> list[Check]:
        gates = ("power", "time_memory", "holdout_size")
        return [check for check in self._before_opening if check.status == "fail" and check.id in gates]

    @cached_property
    def nominee(self) -> str | None:
        return (
            self.selected.best
            if self.selected.eligible and not self.obstacles and not self.holdbacks
            else None
        )

    @cached_property
    def standing(self) -> Standing:
        return self._standing(self.nominee)

    @property
    def subject(self) -> str | None:
        """The candidate whose holdout predictions `confirm` would need now."""
        state = self.standing.state
        if self.obstacles or state in ("confirmed", "relabelled", "spent"):
            return None
        name = self.nominee if state == "sealed" else self.standing.candidate
        return None if name in self.selected.unconfirmable else name

    @cached_property
    def confirmations(self) -> list[Confirmation]:
        current = None if self.obstacles else self.standing.result
        return [
            confirmation(look, entry, result, current=entry == current)
            for look in self.looks
            for entry, result in look.results
        ]

    @cached_property
    def confirmation(self) -> Confirmation | None:
        look, result = self.standing.look, self.standing.result
        if look is None or not look.results:
            return None
        entry = result or look.results[-1][0]
        assert isinstance(entry.body, Result)
        return confirmation(look, entry, entry.body, current=result is not None and not self.obstacles)

    @cached_property
    def opening_check(self) -> Check:
        state, confirm = self.standing.state, self.command("confirm")
        if state == "relabelled":
            return labels(
                "fail",
                f"{'Scores' if self.plan.runs else 'Labels'} have changed since the holdout was opened.",
                "Restore them. If they were corrected, run `unfooled record amend --reason TEXT`, then"
                f" {confirm}.",
            )
        look, lineage = self.standing.look, self.selected.lineage
        if state == "spent" and look and lineage and look.opening.target != lineage.target:
            old = look.opening.target
            keep = f" If it is really another outcome, keep `{old}` in the table, with `exclude: [{old}]`."
            return opening(
                "warn",
                f"These rows were already opened for `{old}`, and `{lineage.target}` counts as the same"
                " target.",
                f"Add fresh rows to confirm it.{keep if self.plan.data else ''}",
            )
        if state == "spent":
            return opening(
                "warn",
                "These rows were already opened for a plan that has since changed. That result stays in the"
                " report, and they cannot confirm another.",
                "Restore the frozen plan, or add fresh rows to confirm this one.",
            )
        if state in ("unfinished", "amended"):
            what = (
                "was opened, but no result was recorded" if state == "unfinished" else "has corrected labels"
            )
            return opening("warn", f"The holdout {what}.", f"Run {confirm} with the same plan to finish.")
        if state == "confirmed":
            return opening(
                "pass", f"The holdout was opened for this frozen plan, as look {self.standing.number}."
            )
        return opening("not_applicable", "The holdout is still sealed.")

    @property
    def checks(self) -> list[Check]:
        return self._before_opening + ([self.opening_check] if self.selected.lineage else [])

    @property
    def approvals(self) -> list[str]:
        """Who has approved the current result, among those whom the plan allows to."""
        result, approvers = self.standing.result, self.plan.decision.approvers
        notes = (note for _, note in self.ledger.notes("approve") if result and note.result == result.hash)
        return [note.by or "an unnamed approver" for note in notes if not approvers or note.by in approvers]
