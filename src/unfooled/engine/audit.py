"""From the selection and the ledger to an `Audit`."""

from dataclasses import replace
from pathlib import Path

from unfooled import __version__
from unfooled.claims.answers import answers
from unfooled.claims.contract import LOOKS, Workspace
from unfooled.claims.description import contract, descriptions, limitations, scope
from unfooled.claims.recording import record_rule, record_seal, record_trial
from unfooled.files import file_digest
from unfooled.ledger.store import LEDGER
from unfooled.records.audit import Audit, Environment, Provenance
from unfooled.records.entries import Seal
from unfooled.records.evidence import Exported, Selected
from unfooled.records.files import EXPLANATION
from unfooled.records.paper import Explanation
from unfooled.verdict.audit import assemble
from unfooled.verdict.gates import Gates


def gates_of(workspace: Workspace) -> Gates:
    """The selection set against the ledger as it is now."""
    ledger = workspace.ledger
    selected = Selected() if ledger.fault else workspace.result(workspace.select())
    ledger, lineage = workspace.ledger, selected.lineage
    sealed_earlier = selected.tested and selected.seal is None
    if sealed_earlier and lineage and lineage.seal not in {seal.id for _, seal in ledger.of(Seal)}:
        fault = f"{LEDGER} lacks the seal that these results were made under, so it was lost."
        ledger = replace(ledger, fault=fault)
    return Gates(workspace.plan, selected, ledger, workspace.name)


def _provenance(workspace: Workspace, gates: Gates) -> Provenance:
    hashes = {name: digest for claim in workspace.claims for name, digest in claim.tables.items()}
    for path in sorted(workspace.keys.scripts):
        hashes[str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)] = file_digest(
            path
        )
    jobs: dict[tuple, list[str]] = {}
    for job, versions in gates.selected.environments.items():
        jobs.setdefault(tuple(sorted(versions.items())), []).append(job)
    entries = gates.ledger.entries
    return Provenance(
        unfooled=__version__,
        plan_key=workspace.key,
        plan_name=workspace.name,
        commit=workspace.commit,
        hashes=hashes,
        seeds=gates.selected.seeds,
        environments=[Environment(versions=dict(versions), jobs=names) for versions, names in jobs.items()],
        ledger_start=entries[0].hash if entries else None,
        ledger_head=entries[-1].hash if entries else None,
        ledger_entries=len(entries),
    )


def _exported(workspace: Workspace, gates: Gates) -> list[Exported]:
    exported = [] if gates.ledger.fault else list(map(workspace.result, workspace.claims[0].exports()))
    if gates.confirmed and workspace.attached(path := LOOKS / gates.confirmed[2] / EXPLANATION):
        exported.append(Exported(explanation=Explanation.model_validate_json(path.read_bytes())))
    return exported


def assembled(workspace: Workspace) -> Audit:
    """The audit as it stands. Nothing is recorded."""
    gates = gates_of(workspace)
    audit = assemble(gates, workspace.standards, _provenance(workspace, gates), _exported(workspace, gates))
    said = {
        "scope": scope(workspace.plan, audit.checks),
        "answers": answers(audit, descriptions(workspace.plan)[0]),
    }
    described = {
        "verdict": audit.verdict.model_copy(update=said),
        "contract": contract(workspace.plan, gates.selected),
        "limitations": limitations(workspace.plan, gates.selected, audit.selection),
    }
    return audit.model_copy(update=described)


def explore(workspace: Workspace) -> Audit:
    """The audit short of the holdout, once the ledger holds all that it shows."""
    gates, claim = gates_of(workspace), workspace.claims[0]
    selected = gates.selected
    if selected.tested and selected.lineage and selected.metric and not gates.ledger.fault:
        with workspace.writing() as ledger:
            if selected.seal:
                record_seal(ledger, selected.seal)
            record_rule(ledger, claim, selected.lineage, selected.metric)
            for found in selected.tested:
                record_trial(ledger, claim, selected.lineage, selected.metric, found)
    return assembled(workspace)
