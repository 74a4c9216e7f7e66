"""The one look: record the opening, read the sealed labels, record the result."""

from unfooled.claims.contract import LOOKS, Workspace
from unfooled.engine.audit import assembled, gates_of
from unfooled.errors import EditedError, UserError
from unfooled.paper.omissions import Omissions
from unfooled.records.audit import Audit
from unfooled.records.entries import Opening, Result
from unfooled.records.files import PREDICTIONS
from unfooled.verdict.gates import Gates
from unfooled.verdict.wording import verdict_of


def _refusal(gates: Gates) -> UserError:
    if gates.selected.verdict:
        return UserError("This plan has no holdout to open.")
    verdict, check = verdict_of(gates), gates.opening_check
    if gates.holdout.state in ("spent", "relabelled"):
        return UserError(f"`confirm` is refused. {check.summary} {check.remedy}")
    reasons = "".join(f"\n  - {reason}" for reason in verdict.reasons)
    return UserError(
        f"The holdout was not opened: the verdict is `{verdict.outcome}`.{reasons}\nNext: {verdict.next_step}"
    )


def _opening(gates: Gates, name: str) -> Opening:
    selected, decision = gates.selected, gates.plan.decision
    assert selected.lineage and selected.metric
    forecast, anyway = selected.forecast, None if gates.nominee else gates.leave_to_open
    return Opening(
        **selected.lineage.model_dump(exclude={"seals", "opened"}),
        frozen=selected.frozen[name],
        candidate=name,
        metric=selected.metric,
        minimum_gain=gates.plan.minimum,
        alpha=decision.alpha,
        planned_error=(forecast and forecast.planned_error) or 0.0,
        units=forecast.units if forecast else 0,
        anyway=anyway and anyway.reason,
    )


def _with_its_files(workspace: Workspace) -> Audit:
    """The result is safe in the ledger by now. If its files are lost, `confirm` writes them again."""
    if workspace.keeps_files and (confirmed := gates_of(workspace).confirmed):
        name, found, entry = confirmed
        if not workspace.attached(LOOKS / entry / PREDICTIONS):
            with Omissions().noting("The files of the look"):
                workspace.claims[0].export_look(name, found, LOOKS / entry)
    return assembled(workspace)


def confirm(workspace: Workspace) -> Audit:
    """Open the holdout for the nominee, or finish or replay an earlier opening. Anything else is refused."""
    gates = gates_of(workspace)
    if gates.confirmation and gates.confirmation.current:
        return _with_its_files(workspace)
    name, lineage = gates.subject, gates.selected.lineage
    if name is None or lineage is None:
        raise _refusal(gates)
    measure = workspace.claims[0].measurer(name)
    with workspace.writing() as ledger:
        gates = gates_of(workspace)  # Again, under the lock: another run may have opened these rows.
        if gates.subject != name:
            raise EditedError
        workspace.before_opening()
        if gates.holdout.state == "sealed":
            ledger.append(_opening(gates, name))
    with workspace.writing() as ledger:
        holdout = gates_of(workspace).holdout
        if holdout.look and holdout.state in ("unfinished", "amended"):
            result = Result(
                opening=holdout.look.entry.hash,
                labels=lineage.labels,
                amend=holdout.amend.hash if holdout.amend else None,
                measurement=measure(holdout.look.alpha),
            )
            ledger.append(result)
    return _with_its_files(workspace)
