"""From the whole table to exploration rows, a seal and the findings that need no fit."""

from dataclasses import replace

import numpy as np
import pandas as pd

from unfooled.checks import run_checks
from unfooled.checks.drift import holdout_drift
from unfooled.checks.scans import Scanned, run_scans, scan_ids
from unfooled.checks.seal import unseen
from unfooled.checks.split import Splitting
from unfooled.claims.prediction.blinding import blinded, without_figures
from unfooled.data import structure
from unfooled.data.table import StudyTable
from unfooled.design import Design
from unfooled.errors import UserError, suggestion
from unfooled.features.hashes import total
from unfooled.features.sparse import MATRIX, SKETCHES
from unfooled.files import digest
from unfooled.ledger.store import Ledger
from unfooled.paper.cohorts import headcount
from unfooled.plan.model import Plan
from unfooled.records.audit import DataSummary
from unfooled.records.entries import Lineage
from unfooled.records.evidence import Split
from unfooled.seal.identity import Rows
from unfooled.seal.past import Past
from unfooled.seal.sealing import Sealing
from unfooled.seal.sides import BLOCK, Units, declared, find_units
from unfooled.stats.holdout import TIME_BLOCKS, exploration_blocks
from unfooled.stats.intervals import Size
from unfooled.stats.lags import likely_horizon
from unfooled.stats.outputs import Bools, Ints
from unfooled.stats.packing import pack_hashes
from unfooled.stats.segments import codes, quantile_bins
from unfooled.targets import find_target
from unfooled.targets.contract import Target


def scanned(plan: Plan, table: StudyTable, frame: pd.DataFrame, design: Design, kind: str) -> Scanned:
    others = [
        name
        for name, role in table.roles.items()
        if role in ("excluded", "not listed", "row names", "id") and name in frame
    ]
    return Scanned(
        features=table.features_of(frame),
        others=frame[others],
        y=design.target.encode(frame),
        target=design.target,
        unit=design.unit,
        unit_kind=kind,
        site=design.site if plan.table.site else None,
        data=plan.table,
    )


def _held(plan: Plan, frame: pd.DataFrame, unit: Ints, target: Target) -> tuple[Size, int]:
    """The holdout's size, which is all that a plain run learns of its labels, and its unknown labels."""
    blocks = quantile_bins(structure.moments(frame, plan.table), TIME_BLOCKS)
    design = structure.design_of(frame, plan.table, target, blocks if plan.table.forward else unit)
    known = np.flatnonzero(target.known(design.y))
    return Size(design.units, design.rows(known).size.per_class), len(frame) - len(known)


def _contents(plan: Plan, sealing: Sealing, explored: Bools, active: Bools) -> dict[str, str]:
    data = plan.table
    table = sealing.table
    used = explored | active
    sides = [total(sealing.past.prints[rows]) for rows in (explored, active)]
    declared_structure = data.model_dump(include={"group", "site", "time", "ordered", "positive"})
    features = table.features_of(table.frame[used]).digests(sealing.past.prints[used])
    declared_structure |= data.labelling
    if data.horizon is not None:
        declared_structure["horizon"] = data.horizon
    return features | {"": digest(sides, declared_structure)}


def _units_of(plan: Plan, table: StudyTable, units: Units, rows: Bools, target: Target) -> Units:
    """The rows of a declared holdout must have no say even in which exploration rows are tied."""
    if plan.holdout.declared:
        return find_units(plan, table, table.frame[rows], target)
    return replace(units, unit=units.unit[rows])


def _holdout_units(
    plan: Plan, table: StudyTable, units: Units, active: Bools, inside: Units, target: Target
) -> Ints:
    """A declared holdout is cut into blocks only if its rows and the explored ones are serially alike."""
    if not plan.holdout.declared or BLOCK not in (units.kind, inside.kind):
        return codes(units.unit[active])
    if inside.kind == BLOCK and active.any() and target.known(target.encode(table.frame[active])).all():
        return codes(find_units(plan, table, table.frame[active], target).unit)
    return codes(units.tied[active])


def _predicts_forward(plan: Plan, frame: pd.DataFrame, explored: Bools, active: Bools) -> bool:
    """With groups, only if the seal has put every row that can confirm after every explored one."""
    data = plan.table
    if data.forward or not data.time:
        return data.forward
    step = structure.steps(frame, data)
    return bool(step[active].min(initial=len(frame)) > step[explored].max())


def _horizon(plan: Plan, table: StudyTable, rows: pd.DataFrame, design: Design) -> tuple[int, str | None]:
    """As declared, or else as the features suggest; with the feature that was made from earlier labels."""
    if plan.table.horizon is not None:
        return plan.table.horizon, None
    assert design.clock
    numbers = table.features_of(rows).scanned().frame().select_dtypes("number")
    label = design.target.lines(design.y)[0].astype(float)
    found = likely_horizon(
        numbers.to_numpy(dtype=float, na_value=np.nan), label, design.clock.step, design.series
    )
    return found.steps, None if found.follower is None else str(numbers.columns[found.follower])


def split_table(
    plan: Plan, table: StudyTable, ledger: Ledger, source: str, files: str
) -> tuple[Split, pd.DataFrame]:
    data, frame = plan.table, table.frame
    for name in plan.acknowledge:
        if name not in scan_ids():
            raise UserError(
                f"`acknowledge` names `{name}`, which is no scan of the table. {suggestion(name, scan_ids())}"
            )
    labelled = frame[data.target].notna().to_numpy()
    named, late = declared(plan, table) or (None, np.zeros(len(frame), dtype=bool))
    target = find_target(frame if named is None else frame[~named], data).with_positive(data.positive)
    units = find_units(plan, table, frame, target)
    today = Rows(
        frame.drop(columns=MATRIX, errors="ignore"),
        data.target,
        data.id,
        table.roles,
        copies_tied=units.copies is not None,
    )
    past = Past(today, ledger, ledger.seals(runs=False), files, named)
    sealing = Sealing(plan, table, units, past)
    sealed, late = sealing.sides[0], late | sealing.aside
    explored = labelled & ~sealed
    copies = np.zeros_like(sealed)
    if units.copies is not None:
        copies = sealed & ~late & np.isin(units.copies, units.copies[explored])
    active, opened = sealing.unopened(labelled & sealed & ~late & ~copies)
    used = active if plan.registered else explored
    if not used.any():
        raise UserError("`holdout` leaves no labelled row to explore. Seal fewer rows.")

    rows = frame[used].drop(columns=[*SKETCHES, *data.folded], errors="ignore")
    inside = _units_of(plan, table, units, used, target)
    unit = inside.unit
    if data.forward:
        unit = exploration_blocks(structure.moments(rows, data), plan.replicates.folds)
    within = [name for name in plan.shuffles.within if name in rows] if plan.registered else []
    horizon = follower = None
    if _predicts_forward(plan, frame, explored, active):
        horizon, follower = _horizon(
            plan, table, rows, structure.design_of(rows, data, target, unit, horizon=0)
        )
    design = structure.design_of(rows, data, target, unit, within, horizon)
    holdout_units = _holdout_units(plan, table, units, active, inside, target)
    held, unknown_labels = _held(plan, frame[active], holdout_units, target)
    steps = len(np.unique(structure.moments(frame[active], data)))
    seal, seen = sealing.seal(source), sealing.seen & active
    seen_share = float(seen.sum() / max(1, active.sum()))
    splitting = Splitting(
        plan=plan,
        explored=design,
        held=held,
        unknown_labels=unknown_labels,
        straddling=sealing.straddling(sealed) if not late.any() else 0,
        interleaved=sealing.interleaved(sealed),
        copies=int(copies.sum()),
        prepare=table.prepare,
        unit=inside.kind,
        held_rows=int(active.sum()),
        held_steps=steps,
        horizon=horizon,
        follower=follower,
    )
    checks = [*table.warnings, *run_checks("split", splitting)]
    checks.append(unseen(past, seal, seen, seen_share, opened=bool(opened), blind=plan.registered))
    scans = run_scans(scanned(plan, table, rows, design, inside.kind), plan.acknowledge)
    checks += map(without_figures, scans) if plan.registered else scans
    if active.any() and not plan.registered:
        both = table.features_of(pd.concat([frame[used], frame[active]])).profile()
        checks.append(holdout_drift(both, len(rows), (design.units, held.units)))
    summary = DataSummary(
        rows=int(labelled.sum()),
        features=len(table.features),
        exploration_rows=int(explored.sum()),
        holdout_rows=int(active.sum()),
        exploration_units=0 if plan.registered else design.units,
        holdout_units=held.units,
        unlabelled_rows=int((~labelled).sum()) + table.dropped,
        left_out_rows=int((labelled & sealed & ~active).sum()),
        target=data.target,
        **target.summary(design.y),
        class_units=headcount(design).class_units,
        unit=inside.kind,
        roles=table.roles,
        notes=table.notes,
    )
    lineage = Lineage(
        seal=seal.id,
        seals=sorted({seal.id, *(match.seal.id for match in past.matches)}),
        source=source,
        target=data.target,
        rows=pack_hashes(past.prints[active]),
        labels=sealing.labels,
        earlier=sealing.earlier,
        opened=opened,
        seen_share=seen_share,
    )
    folds: list[int] = []
    if plan.registered:
        rows, folds = blinded(plan, rows, design)
    split = Split(
        checks=checks,
        summary=summary,
        features=table.features,
        classes=target.names,
        default_metric=target.default_metric,
        seal=seal,
        lineage=lineage,
        fingerprint=past.columns,
        exploration_units=inside.unit.tolist(),
        holdout_units=holdout_units.tolist(),
        holdout_class_units=held.per_class.tolist(),
        holdout_steps=steps,
        horizon=horizon,
        folds=folds,
        contents=_contents(plan, sealing, explored, active),
    )
    return split, rows
