"""Everything that is known, as one `Audit`."""

from unfooled.checks.standards import standards
from unfooled.checks.versions import version_drift
from unfooled.errors import listing
from unfooled.ledger.entries import Seal
from unfooled.plan.model import Plan
from unfooled.records.audit import Audit, Event, Provenance, Selection
from unfooled.records.base import Check, Finder
from unfooled.records.diagnostics import Importance
from unfooled.stages.contract import contract, limitations
from unfooled.stages.history import history, inventory
from unfooled.stages.judgement import Judgement
from unfooled.stages.verdict import verdict_of

rule_first = Finder("rule_first", "honest_selection")
all_kept = Finder("inventory", "honest_selection")
approval = Finder("approval", "authority")


def _selection(judgement: Judgement, tried: int) -> Selection | None:
    selected, outlook = judgement.selected, judgement.selected.outlook
    if not selected.tested:
        return None
    fields = {key: getattr(outlook, key, None) for key in ("apparent_gain", "shrunk_gain", "lower", "upper")}
    compared = sum(c.outcome in ("retained", "discarded") and c.gain is not None for c in selected.candidates)
    return Selection(tried=tried, compared=compared, best=selected.best, **fields)


def _honesty(events: list[Event], gone: list[str]) -> list[Check]:
    late = [f"On {event.time[:10]}: {event.summary}" for event in events if event.after_results]
    return [
        (
            rule_first("warn", f"A rule was set after results had been seen. {' '.join(late[-3:])}")
            if late
            else rule_first("pass", "The rule was recorded before any result, and has not changed.")
        ),
        (
            all_kept(
                "warn",
                f"Other versions were tried and stay in the inventory: {listing(dict.fromkeys(gone))}.",
            )
            if gone
            else all_kept("pass", "Every candidate that was ever tried is in the plan.")
        ),
    ]


def _authority(judgement: Judgement) -> Check:
    approvers = judgement.plan.decision.approvers
    if verdict_of(judgement).outcome != "accept":
        return approval("not_applicable", "Only an accepted result can be approved for promotion.")
    if judgement.approvals:
        return approval("pass", f"Promotion was approved by {listing(judgement.approvals)}.")
    return approval(
        "warn" if approvers else "not_applicable",
        "An accept is evidence. Promotion has not been"
        f" approved{f' by {listing(approvers)}' if approvers else ''}.",
        "Run `unfooled record approve --by NAME --reason TEXT`.",
    )


def assemble(
    judgement: Judgement, standard: Plan | None, provenance: Provenance, importance: list[Importance]
) -> Audit:
    plan, selected, ledger, verdict = (
        judgement.plan,
        judgement.selected,
        judgement.ledger,
        verdict_of(judgement),
    )
    seals = selected.lineage.seals if selected.lineage else []
    events, tried = (
        history(ledger, seals, judgement.confirmations),
        inventory(ledger, selected, judgement.plan_name),
    )
    rivals = [each for each in tried if selected.baseline is None or each.name != selected.baseline.name]
    selection = _selection(judgement, len(rivals))
    checks = [*judgement.checks, *standards(plan, standard)]
    if selected.tested:
        checks += [
            *_honesty(events, [each.name for each in tried if each.state != "current"]),
            _authority(judgement),
        ]
    if selected.environments:
        sealed = [seal.versions for _, seal in ledger.of(Seal) if seal.id in seals]
        checks.append(version_drift({"the seal": sealed[0] if sealed else {}} | selected.environments))
    nominated = {"outcome": "nominated", "reason": "It was chosen for confirmation."}
    return Audit(
        claim=plan.claim,
        verdict=verdict.model_copy(update={"scope": " ".join(c.scope for c in checks if c.scope) or None}),
        metric=selected.metric,
        contract=contract(plan, selected),
        data=selected.summary,
        checks=checks,
        baseline=selected.baseline,
        candidates=[
            c.model_copy(update=nominated) if c.name == verdict.candidate else c for c in selected.candidates
        ],
        inventory=tried,
        selection=selection,
        power=judgement.power,
        confirmation=judgement.confirmation,
        looks=judgement.confirmations,
        recovery=selected.recovery,
        diagnostics=(
            selected.diagnostics.model_copy(update={"importance": importance})
            if selected.diagnostics
            else None
        ),
        plan=plan.filled(),
        history=events,
        provenance=provenance,
        limitations=limitations(plan, selected, selection),
    )
