"""What a run writes to the ledger before the holdout: the seal, the rule and the trials."""

from unfooled.claims.contract import Claim
from unfooled.ledger.store import Ledger
from unfooled.records.entries import Entry, Lineage, Rule, Seal, Trial
from unfooled.records.evidence import Tested


def record_seal(ledger: Ledger, seal: Seal) -> Entry:
    """Append the seal unless it is there. It always follows a reseal record, which is thereby used up."""
    for entry, known in ledger.of(Seal):
        same_rows = (known.id, known.fingerprint.columns) == (seal.id, seal.fingerprint.columns)
        same_labels = known.target != seal.target or known.tally == seal.tally
        if same_rows and same_labels and seal.reseal in (None, known.reseal):
            return entry
    return ledger.append(seal)


def record_rule(ledger: Ledger, claim: Claim, lineage: Lineage, metric: str) -> Entry:
    """Append the rule, unless it is the one in force."""
    name, decision = claim.workspace.name, claim.plan.decision
    settings = decision.model_dump(mode="json", exclude={"approvers", "require"})
    settings |= {"metric": metric} | claim.rule()
    rules = [
        (entry, rule) for entry, rule in ledger.of(Rule) if rule.seal in lineage.seals and rule.plan == name
    ]
    unset = {} if "minimum_power" in decision.model_fields_set else {"minimum_power": 0.5}  # 0.1.0's default
    if rules and rules[-1][1].settings in (settings, settings | unset):
        return rules[-1][0]
    return ledger.append(Rule(seal=lineage.seal, plan=name, settings=settings))


def record_trial(ledger: Ledger, claim: Claim, lineage: Lineage, metric: str, found: Tested) -> Entry:
    score = None if found.score is None else float(f"{found.score:.6g}")
    fields = found.model_dump() | {"score": score, "target": lineage.target, "metric": metric}
    for entry, trial in ledger.of(Trial):
        if trial.seal in lineage.seals and trial.model_dump(exclude={"kind", "seal", "plan"}) == fields:
            return entry
    return ledger.append(Trial(seal=lineage.seal, plan=claim.workspace.name, **fields))
