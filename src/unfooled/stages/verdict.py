"""A judgement in words: the outcome, its reasons and the next step."""

from typing import Literal

from unfooled.checks.direction import stated_direction
from unfooled.checks.recovery import recovered
from unfooled.records.audit import Confirmation, Verdict
from unfooled.records.base import Check
from unfooled.records.candidates import Candidate
from unfooled.records.recovery import Recovery
from unfooled.stages.forecast import reach
from unfooled.stages.judgement import Judgement
from unfooled.stats.recovery import worst

_AFTER_CONFIRMATION = {
    "accept": "This is evidence, not promotion: to promote, run `unfooled record approve --reason TEXT`.",
    "reject": "Report the result with its upper limit. Another candidate needs fresh rows.",
    "abstain": "Report the interval. Only fresh rows can settle it.",
}


def _named(check: Check) -> str:
    if check.subject and f"`{check.subject}`" not in check.summary:
        return f"`{check.subject}`: {check.summary}"
    return check.summary


def _blocked(stage: Literal["exploration", "confirmation"], failures: list[Check]) -> Verdict:
    reasons = list(dict.fromkeys(map(_named, failures)))
    remedies = list(dict.fromkeys(check.remedy for check in failures if check.remedy))
    return Verdict(stage=stage, outcome="blocked", reasons=reasons[:8], next_step=" ".join(remedies[:3]))


def _recovered(recoveries: list[Recovery]) -> Verdict:
    status = worst([recovery.status for recovery in recoveries])
    checks = [recovered(recovery) for recovery in recoveries if recovery.status == status]
    step = checks[0].remedy or "The estimator can be trusted over these ranges, on data like the simulator's."
    return Verdict(stage="recovery", outcome=status, reasons=list(map(_named, checks)), next_step=step)


def _confirmed(judgement: Judgement, found: Confirmation) -> Verdict:
    step = _AFTER_CONFIRMATION[found.outcome]
    if found.outcome == "accept" and judgement.approvals:
        step = "It has been approved. Commit `ledger.jsonl` with the report."
    name = judgement.standing.candidate
    return Verdict(
        stage="confirmation", outcome=found.outcome, candidate=name, reasons=found.reasons, next_step=step
    )


def _nominated(judgement: Judgement, best: Candidate) -> Verdict:
    wary = ("replicate_interval", best.name, "warn")
    reasons = [f"`{best.name}` passed every gate of exploration, with a gain of {best.gain:.3g}."]
    reasons += [
        check.summary for check in judgement.checks if (check.id, check.subject, check.status) == wary
    ]
    step = f"When the plan is final, spend the one look: {judgement.command('confirm')}."
    if judgement.standing.state != "sealed":
        reasons.append(judgement.opening_check.summary)
        step = str(judgement.opening_check.remedy)
    elif best.name in judgement.selected.unconfirmable:
        step = "Make fresh runs of it and the baseline, and name them in `runs.confirmation`."
    return Verdict(
        stage="exploration", outcome="nominate", candidate=best.name, reasons=reasons, next_step=step
    )


def _abstained(judgement: Judgement, best: Candidate | None) -> Verdict:
    selected, sealed = judgement.selected, judgement.standing.state == "sealed"
    shown = [best] if best else [c for c in selected.candidates if c.outcome in ("retained", "discarded")]
    reasons = [f"`{candidate.name}`: {candidate.reason}" for candidate in shown if not selected.eligible]
    reasons += [check.summary for check in judgement.holdbacks]
    step = "Bring the analysis as a `model` or a `procedure` to have it confirmed."
    if selected.outlook:
        reasons.append(reach(selected.outlook, judgement.power, judgement.plan.decision))
        more = "more units or better features" if judgement.plan.data else "more runs, planned in advance"
        step = f"{'The seal is intact. ' * sealed}Report the upper limit, or come back with {more}."
    if not sealed:
        reasons.append(judgement.opening_check.summary)
    return Verdict(stage="exploration", outcome="abstain", reasons=reasons, next_step=step)


def verdict_of(judgement: Judgement) -> Verdict:
    plan, selected = judgement.plan, judgement.selected
    if not (plan.data or plan.runs or judgement.ledger.fault):
        return _recovered(selected.recovery)
    if judgement.obstacles:
        return _blocked("exploration", judgement.obstacles)
    if judgement.standing.state == "relabelled":
        return _blocked("confirmation", [judgement.opening_check])
    if judgement.confirmation and judgement.confirmation.current:
        verdict = _confirmed(judgement, judgement.confirmation)
    else:
        best = next((candidate for candidate in selected.candidates if candidate.name == selected.best), None)
        verdict = _nominated(judgement, best) if best and judgement.nominee else _abstained(judgement, best)
    return verdict.model_copy(update={"reasons": [*verdict.reasons, *stated_direction(selected.checks)]})
