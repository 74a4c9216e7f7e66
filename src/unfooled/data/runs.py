"""Results computed elsewhere, as one row a run."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from unfooled import limits
from unfooled.data.labels import among
from unfooled.data.metric_names import known_sign
from unfooled.data.reading import Expected, read_table
from unfooled.data.table import Reader, require
from unfooled.errors import UserError, suggestion
from unfooled.plan.decision import SIGNS
from unfooled.plan.model import Plan
from unfooled.plan.runs import Runs
from unfooled.targets.spelling import as_text


@dataclass(frozen=True)
class RunTable:
    """Every imported run, sealed ones too."""

    runs: pd.DataFrame
    """Columns: candidate, replicate, level, fingerprint, score, failed, sealed, place."""
    columns: pd.DataFrame
    """The files' own columns, row for row."""
    sign: int
    """-1 where a lower score is better."""
    notes: list[str]
    metric: str | None
    assumed: bool
    """Whether the sign was taken from the metric's name."""


def _named(plan: Plan, runs: Runs) -> list[tuple[str, str]]:
    guards = plan.decision.safeguards
    named = [
        *(("runs.candidate", name) for name in runs.candidate),
        ("decision.metric", plan.decision.metric if runs.candidate else None),
        ("runs.replicate", runs.replicate),
        ("runs.within", runs.within),
        ("runs.fingerprint", runs.fingerprint),
        ("runs.status", runs.status.column if runs.status else None),
        ("runs.confirmation", runs.confirmation.column if runs.confirmation else None),
        *(("runs.columns", name) for name in runs.columns),
        *(("runs.controls", name) for name in runs.controls),
        *(("report.metrics", name) for name in plan.report.metrics),
        *(("decision.safeguards", name) for guard in guards for name in (guard.metric, guard.by)),
    ]
    return [(key, name) for key, name in named if name is not None]


def _read(plan: Plan, runs: Runs, read: Reader) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The columns that the plan names, where each row came from, and notes."""
    named = _named(plan, runs)
    numbers = {
        *runs.columns,
        plan.decision.metric,
        *plan.report.metrics,
        *(g.metric for g in plan.decision.safeguards),
    }
    wanted = {name for _, name in named}
    expected = Expected(
        missing=runs.missing,
        identifiers=[name for name in wanted - numbers if name not in runs.candidate],
        labels=runs.candidate,
        unused=lambda name: name not in wanted,
        section="runs",
    )
    frames, origins, notes = [], [], []
    for path in runs.path:
        table = read(Path(path).expanduser(), runs.read, expected)
        for key, name in named:
            require(table.frame.columns, name, key, path)
            if name in numbers and table.frame[name].dtype.kind != "f" and table.frame[name].notna().any():
                raise UserError(
                    f"{path}: `{name}` (`{key}`) does not hold numbers. List any missing mark in"
                    " `runs.missing`."
                )
        frames.append(table.frame[sorted(wanted)])
        origin = pd.DataFrame({"place": [f"{path}, line {line}" for line in table.frame.index]})
        origins.append(origin.assign(revision=_dvc_revisions(table.frame).to_numpy()))
        notes += table.notes
    return (
        pd.concat(frames, ignore_index=True),
        pd.concat(origins, ignore_index=True),
        list(dict.fromkeys(notes)),
    )


def _dvc_revisions(frame: pd.DataFrame) -> pd.Series:
    """`dvc exp show` lists the workspace and commits among the experiments. This names those rows."""
    if not {"rev", "typ"} <= set(frame.columns):
        return _texts(frame, None)
    return _texts(frame, "rev").where(frame["typ"] == "baseline", "")


def _echoes(table: pd.DataFrame, revision: pd.Series, runs: Runs) -> pd.Series:
    """DVC's workspace shows whatever ran last. A commit is a run only if no experiment stands for it."""
    commit = revision != ""
    idle = (revision == "workspace") | (commit & table.failed)
    if runs.planned:
        idle |= commit & ~table.replicate.isin(runs.planned) & ~table.sealed
    experiments_first = table[~idle].iloc[np.argsort(commit[~idle].to_numpy(), kind="stable")]
    repeats = experiments_first.duplicated(["candidate", "level", "replicate", "sealed"])
    return idle | (commit & repeats.reindex(table.index, fill_value=False))


def _sign(plan: Plan, runs: Runs, scores: pd.Series) -> int:
    metric, stated = plan.decision.metric, {runs.direction, plan.decision.direction}
    signs = [SIGNS[each] for each in stated if each]
    if len(signs) > 1:
        raise UserError("`runs.direction` and `decision.direction` disagree. Remove one.")
    sign = signs[0] if signs else known_sign(metric or "", scores.min(), scores.max())
    if sign is None:
        raise UserError(
            f"Is a higher or a lower {f'`{metric}`' if metric else 'score'} better in {runs.path[0]}? "
            "Add `direction: higher` or `direction: lower` under `runs`."
        )
    return sign


def _texts(frame: pd.DataFrame, name: str | None) -> pd.Series:
    """Exports write seed 11 as `11.0` in one row and `11` in the next."""
    if name is None:
        return pd.Series("", index=frame.index, dtype=object)
    column = frame[name].map(as_text, na_action="ignore").astype(object).fillna("")
    return column.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)


def load_runs(plan: Plan, read: Reader = read_table) -> RunTable:
    runs = plan.runs
    assert runs is not None
    columns, origins, notes = _read(plan, runs, read)
    status, phase = runs.status, runs.confirmation
    shared = pd.DataFrame(
        {
            "replicate": _texts(columns, runs.replicate),
            "level": _texts(columns, runs.within),
            "fingerprint": _texts(columns, runs.fingerprint),
            "failed": ~among(columns[status.column], status.ok) if status else False,
            "sealed": among(columns[phase.column], phase.values) if phase else False,
            "place": origins.place,
        }
    )
    if runs.candidate:
        parts = zip(*(_texts(columns, name) for name in runs.candidate), strict=True)
        models = ["/".join(each).rstrip("/") if len(each) > 1 else each[0] for each in parts]
        table = shared.assign(candidate=models, score=columns[plan.decision.metric])
    else:
        table = pd.concat([shared.assign(candidate=n, score=columns[n]) for n in dict.fromkeys(runs.columns)])
    table = table.astype({"score": float}).rename_axis("row").reset_index()
    table = table[(table.candidate != "") | table.score.notna()]
    table["failed"] |= np.isnan(table.score)
    echoes = _echoes(table, table.row.map(origins.revision), runs)
    if count := table.row[echoes].nunique():
        notes.append(f"Rows for DVC's workspace and commits that are no further runs were left out: {count}.")
    table = table[~echoes]
    keys = {"candidate": "/".join(runs.candidate), "replicate": runs.replicate, "level": runs.within}
    for key, name in keys.items():
        if name and len(empty := table.place[(table[key] == "") & ~table.failed]):
            raise UserError(f"{empty.iloc[0]}: `{name}` is empty. Fill it in, or remove the row.")
    names = list(table.candidate.unique())
    for key, name in (("runs.baseline", runs.baseline), ("decision.select", plan.decision.select)):
        if name not in [*names, "best" if key == "decision.select" else None]:
            raise UserError(f"`{key}` is `{name}`, which no run is of. {suggestion(name, names)}")
    if not 2 <= len(names) <= limits.CANDIDATES:
        raise UserError(
            f"{runs.path[0]} has runs of {len(names):,} models; a comparison takes 2 to {limits.CANDIDATES}."
        )
    own = columns.loc[table.pop("row")].reset_index(drop=True)
    sign = _sign(plan, runs, table.score[~table.sealed & ~table.failed])
    assumed = not (runs.direction or plan.decision.direction)
    return RunTable(table.reset_index(drop=True), own, sign, notes, plan.decision.metric, assumed)
