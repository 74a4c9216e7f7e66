"""The one look: record the opening, read the sealed labels, record the result, rewrite the reports."""

from collections.abc import Callable
from pathlib import Path

from unfooled.errors import UserError
from unfooled.ledger.entries import Measurement, Opening, Result
from unfooled.ledger.store import writing
from unfooled.plan.model import BASELINE
from unfooled.stages.judgement import Judgement
from unfooled.stages.verdict import verdict_of
from unfooled.steps.audit import judged, publish
from unfooled.steps.job import expect, read_exploration, read_split
from unfooled.study import reports
from unfooled.study.evidence import HeldOut, Screen
from unfooled.study.layout import Study
from unfooled.study.store import damaged, load
from unfooled.study.workflow import named_targets


def _refusal(judgement: Judgement) -> UserError:
    verdict, check = verdict_of(judgement), judgement.opening_check
    if judgement.standing.state in ("spent", "relabelled"):
        return UserError(f"`confirm` is refused. {check.summary} {check.remedy}")
    reasons = "".join(f"\n  - {reason}" for reason in verdict.reasons)
    return UserError(
        f"The holdout was not opened: the verdict is `{verdict.outcome}`.{reasons}\nNext: {verdict.next_step}"
    )


def _opening(judgement: Judgement, name: str) -> Opening:
    selected, decision = judgement.selected, judgement.plan.decision
    assert selected.lineage and selected.outlook and selected.metric
    return Opening(
        **selected.lineage.model_dump(
            include={"seal", "source", "target", "rows", "labels", "seen_share", "earlier"}
        ),
        frozen=selected.frozen[name],
        candidate=name,
        metric=selected.metric,
        minimum_gain=decision.minimum_gain,
        alpha=decision.alpha,
        planned_error=selected.outlook.planned_error or 0.0,
        units=selected.outlook.units,
    )


def _measurer(study: Study, judgement: Judgement, name: str) -> Callable[[Opening], Measurement]:
    """Everything that could fail is loaded here, before the opening is recorded."""
    plan, lineage = study.plan, judgement.selected.lineage
    assert lineage is not None
    if plan.runs:
        from unfooled.data.runs import load_runs
        from unfooled.stages.imported import ImportedRuns

        runs = ImportedRuns(plan, load_runs(plan), study.ledger, study.keys.source, study.keys.files)
        return lambda opening: runs.measure(name)
    from unfooled.data.table import load_table
    from unfooled.stages.holdout import measure, sealed_rows
    from unfooled.stats.packing import unpack_outputs

    held = {key: text for path in study.predictions for key, text in load(path, HeldOut).outputs.items()}
    if not {name, BASELINE} <= set(held):
        errors = list(map(damaged, study.predictions))
        raise errors[0]
    outputs = unpack_outputs(held[name]), unpack_outputs(held[BASELINE])
    exploration = read_exploration(study, read_split(study))
    sealed = sealed_rows(exploration, load_table(plan, probe=False))
    seconds = load(study.folders[name] / "screen.json", Screen).predict_seconds
    return lambda opening: measure(
        exploration,
        sealed,
        outputs,
        planned_error=opening.planned_error,
        blocks=opening.units,
        seconds=seconds,
    )


def run(study: Study, rule: Path) -> None:
    """`rule` is this rule's name, which a module may have changed."""
    if str(rule) not in named_targets():
        raise UserError(
            "The holdout was not opened. Only naming the rule as a target does that: `snakemake -c all"
            f" {rule}`."
        )
    if not (study.plan.data or study.plan.runs):
        raise UserError("This plan has only `recovery`, so there is no holdout to open.")
    expect(study.stamp.exists())
    judgement = judged(study, study.ledger)
    if judgement.confirmation and judgement.confirmation.current:
        return publish(study, judgement)
    name = judgement.subject
    if name is None:
        raise _refusal(judgement)
    measure = _measurer(study, judgement, name)
    with writing() as ledger:
        # Decided again under the lock: another run may have opened these rows meanwhile.
        expect(study.again().key == study.key and judged(study, ledger).subject == name)
        reports.remove_reports(study.reports)
        if judged(study, ledger).standing.state == "sealed":
            ledger.append(_opening(judgement, name))
    with writing() as ledger:
        now = judged(study, ledger).standing
        if now.look and now.state in ("unfinished", "amended") and judgement.selected.lineage:
            found, labels = measure(now.look.opening), judgement.selected.lineage.labels
            ledger.append(
                Result(
                    opening=now.look.entry.hash,
                    labels=labels,
                    amend=now.amend.hash if now.amend else None,
                    measurement=found,
                )
            )
    return publish(study, judged(study, ledger))
