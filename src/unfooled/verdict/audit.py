"""Everything that is known, as one `Audit`."""

from unfooled.checks.standards import standards
from unfooled.checks.versions import version_drift
from unfooled.errors import listing
from unfooled.plan.model import Plan
from unfooled.records.audit import Audit, Event, Provenance, Selection, Verdict
from unfooled.records.base import Check, Finder
from unfooled.records.candidates import CandidateRecord, Tried
from unfooled.records.diagnostics import Diagnostics
from unfooled.records.effects import Effect
from unfooled.records.entries import Result, Seal
from unfooled.records.evidence import Exported
from unfooled.records.paper import Explanation
from unfooled.verdict.effects import judged_effects, with_results
from unfooled.verdict.gates import Gates
from unfooled.verdict.history import history, inventory
from unfooled.verdict.wording import verdict_of

rule_first = Finder("rule_first", "honest_selection")
all_kept = Finder("inventory", "honest_selection")
approval = Finder("approval", "authority")


def _selection(gates: Gates, tried: int) -> Selection | None:
    selected, forecast = gates.selected, gates.selected.forecast
    if not selected.tested:
        return None
    fields = {key: getattr(forecast, key, None) for key in ("apparent_gain", "shrunk_gain", "lower", "upper")}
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


def _authority(gates: Gates) -> Check:
    approvers = gates.plan.decision.approvers
    if verdict_of(gates).outcome != "accept":
        return approval("not_applicable", "Only an accepted result can be approved for promotion.")
    if gates.approvals:
        return approval("pass", f"Promotion was approved by {listing(gates.approvals)}.")
    return approval(
        "warn" if approvers else "not_applicable",
        "An accept is evidence. Promotion has not been"
        f" approved{f' by {listing(approvers)}' if approvers else ''}.",
        "Run `unfooled record approve --by NAME --reason TEXT`.",
    )


def _candidates(gates: Gates, verdict: Verdict, tried: list[Tried]) -> list[CandidateRecord]:
    look, late = gates.confirmation, set()
    if look and look.current:
        late = {each.name for each in tried if each.state == "current" and each.time > look.time}
        late -= {verdict.candidate, *look.candidate_scores, *(each.candidate for each in look.secondary)}
    nominated = {"outcome": "nominated", "reason": "It was chosen for confirmation."}
    candidates = []
    for each in gates.selected.candidates:
        if each.name == verdict.candidate and not gates.selected.blind:
            each = each.model_copy(update=nominated)
        elif each.name in late and each.outcome in ("retained", "discarded"):
            reason = (
                "It was added after the confirmation, so it is exploratory and cannot change the verdict."
            )
            each = each.model_copy(update={"after_look": True, "reason": reason})
        candidates.append(each)
    return [*candidates, *gates.selected.scripts]


def _effects(gates: Gates) -> list[Effect]:
    selected, look, entry = gates.selected, gates.confirmation, gates.holdout.result
    test = entry.body.measurement.effects if entry and isinstance(entry.body, Result) else None
    if not (test and look and look.current):
        return selected.effects
    found = judged_effects(test, look.minimum_gain, look.alpha)
    return with_results(selected.effects, found, blind=selected.blind)


def _with_importance(diagnostics: Diagnostics | None, explanation: Explanation | None) -> Diagnostics | None:
    if not (diagnostics and explanation and diagnostics.candidate == explanation.candidate):
        return diagnostics
    return diagnostics.model_copy(update={"importance": explanation.importance})


def assemble(gates: Gates, standard: Plan | None, provenance: Provenance, exported: list[Exported]) -> Audit:
    """The claim adds its scope, its contract and its limitations."""
    plan, selected, ledger = gates.plan, gates.selected, gates.ledger
    verdict = verdict_of(gates)
    seals = selected.lineage.seals if selected.lineage else []
    events = history(ledger, seals, gates.confirmations)
    tried = inventory(ledger, selected, gates.plan_name)
    rivals = [each for each in tried if selected.baseline is None or each.name != selected.baseline.name]
    selection = _selection(gates, len(rivals))
    explanation = next((found.explanation for found in exported if found.explanation), None)
    checks = [
        *gates.checks,
        *(check for found in exported for check in found.checks),
        *standards(plan, standard),
    ]
    if selected.tested:
        checks += [
            *_honesty(events, [each.name for each in tried if each.state != "current"]),
            _authority(gates),
        ]
    if selected.environments:
        sealed = [seal.versions for _, seal in ledger.of(Seal) if seal.id in seals]
        checks.append(version_drift({"the seal": sealed[0] if sealed else {}} | selected.environments))
    return Audit(
        claim=plan.claim,
        verdict=verdict,
        metric=selected.metric,
        contract=None,
        data=selected.summary,
        checks=checks,
        baseline=selected.baseline,
        candidates=_candidates(gates, verdict, tried),
        effects=_effects(gates),
        inventory=tried,
        selection=selection,
        power=gates.power,
        confirmation=gates.confirmation,
        looks=list(gates.confirmations.values()),
        recovery=selected.recovery,
        diagnostics=_with_importance(selected.diagnostics, explanation),
        explanation=explanation,
        plan=plan.filled(),
        history=events,
        provenance=provenance,
        limitations=[],
    )
