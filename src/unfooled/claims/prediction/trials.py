"""Writing the seal and each candidate's result to the ledger, as soon as they are known."""

from statistics import fmean
from typing import TYPE_CHECKING

from unfooled.claims.recording import record_rule, record_seal, record_trial
from unfooled.files import digest
from unfooled.plan.model import BASELINE
from unfooled.records.evidence import Evidence, Receipt, Tested

if TYPE_CHECKING:
    from unfooled.claims.prediction import Prediction


def record_split(claim: "Prediction") -> Receipt:
    """Nothing is fitted before this."""
    split = claim.workspace.result(claim.split())
    if not split.usable:
        return Receipt()
    with claim.workspace.writing() as ledger:
        seal = record_seal(ledger, split.seal.model_copy(update={"versions": split.versions}))
        rule = record_rule(ledger, claim, split.lineage, claim.plan.decision.metric or split.default_metric)
    return Receipt(entries=[seal.hash, rule.hash])


def tested(claim: "Prediction", name: str) -> Tested:
    """The same code on other features is another version."""
    result = claim.workspace.result
    screen, replicated = result(claim.screen(name)), [result(job) for job in claim.replicates(name)]
    jobs: list[Evidence] = [screen, *replicated]
    scores = [run.score for job in replicated for run in job.runs if run.score is not None]
    own_features = claim.plan.compared[name].features or name == BASELINE
    return Tested(
        name=name,
        version=digest(claim.versions[name], [] if own_features else sorted(result(claim.split()).features)),
        status="failed" if any(job.failure for job in jobs) else "ran" if screen.usable else "blocked",
        score=fmean(scores) if scores else None,
    )


def record_candidate(claim: "Prediction", name: str) -> Receipt:
    """This waits for neither its shuffles nor the other candidates."""
    split = claim.workspace.result(claim.split())
    if not split.usable:
        return Receipt()
    found, metric = tested(claim, name), claim.plan.decision.metric or split.default_metric
    with claim.workspace.writing() as ledger:
        record_rule(ledger, claim, split.lineage, metric)
        return Receipt(entries=[record_trial(ledger, claim, split.lineage, metric, found).hash])
