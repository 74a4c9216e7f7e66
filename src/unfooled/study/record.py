"""What a run writes to the ledger before the holdout: the seal, the rule and the trials."""

from statistics import fmean

from unfooled.files import digest
from unfooled.ledger.entries import Entry, Rule, Seal, Trial
from unfooled.ledger.looks import Lineage
from unfooled.ledger.store import Ledger
from unfooled.plan.model import BASELINE
from unfooled.study.evidence import Evidence, Replicated, Screen, Split, Tested
from unfooled.study.layout import Study


def recorded_seal(ledger: Ledger, seal: str) -> Entry | None:
    return next((entry for entry, known in ledger.of(Seal) if known.id == seal), None)


def record_seal(ledger: Ledger, seal: Seal) -> Entry:
    """Append the seal unless it is there. It always follows a reseal record, which is thereby used up."""
    for entry, known in ledger.of(Seal):
        same_rows = (known.id, known.fingerprint.columns) == (seal.id, seal.fingerprint.columns)
        same_labels = known.target != seal.target or known.tally == seal.tally
        if same_rows and same_labels and seal.reseal in (None, known.reseal):
            return entry
    return ledger.append(seal)


def record_rule(ledger: Ledger, study: Study, lineage: Lineage, metric: str) -> Entry:
    """Append the rule, unless it is the one in force."""
    plan = study.plan
    settings = plan.decision.model_dump(mode="json", exclude={"approvers", "require"}) | {"metric": metric}
    if plan.runs:
        settings |= plan.runs.model_dump(mode="json", exclude={"path", "read", "missing", "columns"})
    else:
        settings |= plan.replicates.model_dump(mode="json") | {
            "shuffles": plan.shuffles.count,
            "within": plan.shuffles.within,
        }
        settings |= {"target": plan.table.target, "baseline": plan.filled()[BASELINE]}
    rules = [pair for pair in ledger.of(Rule) if pair[1].seal in lineage.seals and pair[1].plan == study.name]
    if rules and rules[-1][1].settings == settings:
        return rules[-1][0]
    return ledger.append(Rule(seal=lineage.seal, plan=study.name, settings=settings))


def tested(study: Study, split: Split, name: str, screen: Screen, replicated: list[Replicated]) -> Tested:
    """The same code on other features is another version."""
    jobs: list[Evidence] = [screen, *replicated]
    scores = [run.score for job in replicated for run in job.runs if run.score is not None]
    features = [] if study.plan.analyses[name].features or name == BASELINE else sorted(split.features)
    return Tested(
        name=name,
        version=digest(study.keys.version(name), features),
        status="failed" if any(job.failure for job in jobs) else "ran" if screen.usable else "blocked",
        score=fmean(scores) if scores else None,
    )


def record_trial(ledger: Ledger, study: Study, lineage: Lineage, metric: str, found: Tested) -> Entry:
    score = None if found.score is None else float(f"{found.score:.6g}")
    fields = found.model_dump() | {"score": score, "target": lineage.target, "metric": metric}
    for entry, trial in ledger.of(Trial):
        if trial.seal in lineage.seals and trial.model_dump(exclude={"kind", "seal", "plan"}) == fields:
            return entry
    return ledger.append(Trial(seal=lineage.seal, plan=study.name, **fields))
