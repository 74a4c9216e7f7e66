"""The verdict in words: the outcome, its reasons and the next step."""

from typing import Literal

from unfooled.checks.direction import stated_direction
from unfooled.records.audit import Confirmation, Verdict
from unfooled.records.base import Check
from unfooled.records.candidates import CandidateRecord
from unfooled.verdict.gates import Gates
from unfooled.verdict.power import reach

_AFTER_CONFIRMATION = {
    "accept": (
        "Report it. If it is to be put to use, record that with `unfooled record approve --reason TEXT`."
    ),
    "reject": "Report the result with its upper limit. Another candidate needs fresh rows.",
    "abstain": "Report the interval. Only fresh rows can settle it.",
}


def _blocked(stage: Literal["exploration", "confirmation"], failures: list[Check]) -> Verdict:
    reasons = list(dict.fromkeys(check.named for check in failures))
    remedies = list(dict.fromkeys(check.remedy for check in failures if check.remedy))
    return Verdict(stage=stage, outcome="blocked", reasons=reasons[:8], next_step=" ".join(remedies[:3]))


def _confirmed(gates: Gates, found: Confirmation) -> Verdict:
    step = _AFTER_CONFIRMATION[found.outcome]
    if found.outcome == "accept" and gates.approvals:
        step = "It has been approved. Commit `ledger.jsonl` with the report."
    elif found.outcome == "abstain" and gates.selected.blind:
        step = f"{gates.selected.wording.undecided} Only fresh rows can settle that."
    name = found.candidate if gates.selected.blind else gates.holdout.candidate
    return Verdict(
        stage="confirmation", outcome=found.outcome, candidate=name, reasons=found.reasons, next_step=step
    )


def _nominated(gates: Gates, name: str, best: CandidateRecord | None) -> Verdict:
    wary = [("replicate_interval", name, "warn"), ("power", None, "warn")]
    if gates.selected.wording.nominated or best is None:
        reasons = [str(gates.selected.wording.nominated)]
    elif gates.selected.blind:
        reasons = [
            "The analysis has passed its checks on shuffled and planted labels. No real label has been"
            " scored."
        ]
    else:
        reasons = [
            f"`{best.name}` gained {best.gain:.3g} in exploration, and failed none of the checks that ran"
            " on it."
        ]
    reasons += [check.summary for check in gates.checks if (check.id, check.subject, check.status) in wary]
    step = f"When the plan is final, spend the one look: {gates.command('confirm')}."
    if gates.holdout.state != "sealed":
        reasons.append(gates.opening_check.summary)
        step = str(gates.opening_check.remedy)
    elif name in gates.selected.unconfirmable:
        step = gates.selected.unconfirmable[name]
    return Verdict(stage="exploration", outcome="nominate", candidate=name, reasons=reasons, next_step=step)


def _abstained(gates: Gates, best: CandidateRecord | None) -> Verdict:
    selected, sealed = gates.selected, gates.holdout.state == "sealed"
    shown = [best] if best else [c for c in selected.candidates if c.outcome in ("retained", "discarded")]
    reasons = [f"`{candidate.name}`: {candidate.reason}" for candidate in shown if not selected.eligible]
    reasons += [check.summary for check in gates.doubts]
    step = "Bring the analysis as a `model` or a `procedure` to have it confirmed."
    if selected.forecast:
        reasons.append(reach(selected.forecast))
        intact = "The seal is intact. " if sealed and gates.sealed_some else ""
        step = f"{intact}Report the upper limit, or come back with {selected.wording.more}."
    elif remedies := [check.remedy for check in gates.doubts if check.remedy]:
        step = remedies[0]
    if gates.subject and sealed:
        step = f"As recorded, {gates.command('confirm')} will open the holdout for `{gates.subject}` anyway."
    elif gates.openable:
        plan = f" --plan {gates.plan_name}" if gates.plan_name else ""
        step += (
            f" To score `{gates.openable}` on the holdout anyway, run `unfooled record open{plan} --reason"
            " TEXT`."
        )
    if not sealed:
        reasons.append(gates.opening_check.summary)
    return Verdict(stage="exploration", outcome="abstain", reasons=reasons, next_step=step)


def verdict_of(gates: Gates) -> Verdict:
    selected = gates.selected
    if selected.verdict:
        return selected.verdict
    if gates.blocks:
        return _blocked("exploration", gates.blocks)
    if gates.holdout.state == "relabelled":
        return _blocked("confirmation", [gates.opening_check])
    if gates.confirmation and gates.confirmation.current:
        verdict = _confirmed(gates, gates.confirmation)
    else:
        best = next((candidate for candidate in selected.candidates if candidate.name == selected.best), None)
        verdict = _nominated(gates, gates.nominee, best) if gates.nominee else _abstained(gates, best)
    return verdict.model_copy(update={"reasons": [*verdict.reasons, *stated_direction(selected.checks)]})
