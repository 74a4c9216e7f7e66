"""The study's table, with a role for every column."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from unfooled import limits
from unfooled.data.identifiers import identifiers
from unfooled.data.labels import matching
from unfooled.data.matrix import Beside, read_matrix
from unfooled.data.matrix.files import read_obs
from unfooled.data.outcomes import with_outcome
from unfooled.data.prepare import PrepareProbe, prepared, probe_prepare
from unfooled.data.reading import Expected, Table, read_table, tidy_frame
from unfooled.errors import UserError, listing, suggestion
from unfooled.features.contract import Features
from unfooled.features.sparse import named_features
from unfooled.ledger.store import read_ledger
from unfooled.plan.model import Plan
from unfooled.plan.table import H5AD, Columns, Data, ReadOptions
from unfooled.records.base import Check
from unfooled.records.entries import Opening
from unfooled.stats.outputs import Bools

Reader = Callable[[Path, ReadOptions, Expected], Table]


@dataclass(frozen=True)
class StudyTable:
    """Every row of the table, sealed ones too, with a role for each column."""

    frame: pd.DataFrame
    """Indexed by line in the file."""
    features: list[str]
    roles: dict[str, str]
    """Columns that are not plain features."""
    named: Bools | None
    """The rows that `holdout.column` or `holdout.path` seals."""
    dropped: int
    """Rows with neither a label nor the values that would place them."""
    notes: list[str]
    warnings: list[Check]
    prepare: PrepareProbe | None = None

    def features_of(self, rows: pd.DataFrame) -> Features:
        """The features of some rows of `frame`."""
        return named_features(rows, self.features)


def require(columns: Iterable[str], name: str, key: str, where: str) -> None:
    if name not in columns:
        raise UserError(
            f"`{key}` names `{name}`, which is not a column of {where}. {suggestion(name, columns)}"
        )


def chosen(columns: Sequence[str], wanted: list[Columns], key: str, where: str) -> list[str]:
    """The columns that a list of names and patterns picks, in the order of the list."""
    known = dict.fromkeys(columns)
    picked: list[str] = []
    for item in wanted:
        if item.name is not None:
            require(known, item.name, key, where)
        found = [item.name] if item.name is not None else [name for name in columns if item.matches(name)]
        if not found:
            raise UserError(f"The pattern `{item.pattern}` in `{key}` matches no column of {where}. Mend it.")
        picked += found
    return list(dict.fromkeys(picked))


def _matcher(wanted: list[Columns]) -> Callable[[str], bool]:
    names, patterns = {item.name for item in wanted}, [item for item in wanted if item.name is None]
    return lambda name: name in names or any(item.matches(name) for item in patterns)


def _structure(plan: Plan) -> dict[str, str]:
    """The columns that the plan gives a role, by the key that names them."""
    data = plan.table
    named = {
        "data.id": data.id,
        "data.site": data.site,
        "data.time": data.time,
        "data.group": data.group.column if data.group else None,
        "holdout.column": plan.holdout.column,
        "data.event": data.event.column if data.event else None,
        "data.target": data.target,
    }
    return {key: name for key, name in named.items() if name is not None}


def _placing(plan: Plan) -> dict[str, str]:
    """Those of them that say where a row belongs, and so may not be empty."""
    return {key: name for key, name in _structure(plan).items() if key not in ("data.event", "data.target")}


def _expected(plan: Plan, text: Iterable[str] = ()) -> Expected:
    data, needed = plan.table, {*_structure(plan).values(), *plan.table.confounds}
    excluded, included = _matcher(data.exclude), _matcher(data.features or [])
    by_name = data.features is not None or data.matrix is not None
    labels = (data.event.column if data.event else data.target, data.site, plan.holdout.column)
    return Expected(
        missing=data.missing,
        identifiers=[n for n in (data.id, data.group and data.group.column) if n and n != data.time],
        labels=[name for name in labels if name and name != data.time],
        dates=[data.time] if data.time else [],
        categorical=_matcher([*data.categorical, *(Columns(name=name) for name in text)]),
        unused=lambda name: name not in needed and (excluded(name) or (by_name and not included(name))),
    )


def _read(data: Data, names: list[str], expected: Expected, read: Reader) -> Table:
    if data.prepare is None and names[0].endswith(H5AD):
        return tidy_frame(read_obs(names[0]), names[0], expected)
    if data.prepare is None or len(names) != len(data.path):
        return read(Path(names[0]).expanduser(), data.read, expected)
    return tidy_frame(prepared(data, names), data.prepare, expected)


def _require_structure(plan: Plan, columns: list[str], where: str) -> None:
    for key, name in [
        *_structure(plan).items(),
        *(("data.confounds", name) for name in plan.table.confounds),
    ]:
        require(columns, name, key, where)
    chosen(columns, plan.table.categorical, "data.categorical", where)


def _roles(plan: Plan, table: Table, matrix: Beside | None, where: str) -> dict[str, str]:
    """Beside a matrix, the table's columns are features only by name. The matrix's are by default."""
    data, beside = plan.table, matrix.features if matrix else []
    columns = [*table.frame.columns, *beside]
    listed = set(chosen(columns, data.features or [], "data.features", where))
    if listed.isdisjoint(beside):
        listed.update(beside)
    roles = {
        name: "not listed" for name in columns if (data.features is not None or matrix) and name not in listed
    }
    columns += matrix.left_out if matrix else []
    roles |= {table.row_names: "row names"} if table.row_names else {}
    roles |= dict.fromkeys(chosen(columns, data.exclude, "data.exclude", where), "excluded")
    roles |= dict.fromkeys(data.confounds, "confound")
    return roles | {
        name: key.removeprefix("data.").replace(".", " ") for key, name in _structure(plan).items()
    }


def _opened_with_identifiers(target: str) -> bool:
    """Whether 0.1.0 opened this study, with them in its frozen plan. Its openings alone lack `earlier`."""
    openings = (opening for _, opening in read_ledger().of(Opening))
    return any(each.target == target and "earlier" not in each.model_fields_set for each in openings)


def _identifiers(plan: Plan, frame: pd.DataFrame, features: list[str]) -> list[str]:
    """The features that only name their rows, less any that the plan asks for by name."""
    data = plan.table
    lists = [data.features, data.categorical, *(each.features for each in plan.compared.values())]
    wanted = {item.name for items in lists for item in items or []} | set(data.confounds)
    found = [name for name in identifiers(frame[features]) if name not in wanted]
    return found if 0 < len(found) < len(features) and not _opened_with_identifiers(data.target) else []


def _own_subjects(plan: Plan, frame: pd.DataFrame, sealed: pd.DataFrame) -> pd.DataFrame:
    """The holdout file less the table's own subjects, or with its ids set apart if they name other ones."""
    data, holdout = plan.table, plan.holdout
    if data.id and len(repeats := sealed.index[sealed[data.id].duplicated() & sealed[data.id].notna()]):
        raise UserError(f"{holdout.path}, line {repeats[0]}: {_repeated(data.id)}")
    for name in {data.id, data.group.column if data.group else None} - {None}:
        shared = sealed[name].isin(frame[name].dropna())
        if shared.any() and holdout.shared_ids is None:
            raise UserError(
                f"{holdout.path} and {origin(data)} both have"
                f" {listing(sealed[name][shared].unique(), most=3)} in `{name}`. Are those the same subjects?"
                " If each file numbers its own, add `shared_ids: different` under `holdout`. If they are the"
                " same, add `shared_ids: same`, which leaves them out of the holdout."
            )
        if holdout.shared_ids == "different":
            sealed = sealed.assign(**{str(name): "holdout " + sealed[name]})
        else:
            sealed = sealed[~shared]
    return sealed


def _repeated(name: str) -> str:
    return (
        f"`{name}` repeats, but `data.id` must differ in every row. "
        "If it names subjects with several rows, declare it as `group` instead."
    )


def _with_holdout_file(
    plan: Plan, frame: pd.DataFrame, needed: list[str], read: Reader
) -> tuple[pd.DataFrame, Bools]:
    name = str(plan.holdout.path)
    kinds = {column: dtype.kind for column, dtype in frame.dtypes.items()}
    text = [column for column in needed if kinds[column] == "O" and column not in _structure(plan).values()]
    sealed = _read(plan.table, [name], _expected(plan, text), read).frame
    if absent := [column for column in needed if column not in sealed]:
        raise UserError(f"{name} lacks {listing(absent)}. Give it the same columns as the table.")
    found = {column: dtype.kind for column, dtype in sealed.dtypes.items()}
    if unlike := [column for column in needed if found[column] != kinds[column]]:
        raise UserError(
            f"{name} has another kind of value than the table in {listing(unlike)}. Make them alike."
        )
    sealed = _own_subjects(plan, frame, sealed)
    both = pd.concat([frame, sealed[[column for column in kinds if found.get(column) == kinds[column]]]])
    return both, np.arange(len(both)) >= len(frame)


def _joining_key(plan: Plan, matrix: Beside) -> str:
    if matrix.key is None or plan.holdout.shared_ids == "different":
        raise UserError(
            "With `holdout.path`, the matrix must know each row of both files by an id of its own. Give the"
            " rows distinct ids, or put them in one table and name the sealed ones with `holdout.column`."
        )
    return matrix.key


def _check_cells(plan: Plan, frame: pd.DataFrame, features: list[str], where: str) -> None:
    data = plan.table
    for key, name in _placing(plan).items():
        if name != data.target and len(empty := frame.index[frame[name].isna()]):
            raise UserError(
                f"{where}, line {empty[0]}: `{name}` (`{key}`) is empty or marked as missing. Fill it in, or"
                " remove the row. If a mark such as `NA` is a value, add `read: {not_missing: [NA]}` under"
                " `data`."
            )
    if data.id and len(repeats := frame.index[frame[data.id].duplicated()]):
        raise UserError(f"{where}, line {repeats[0]}: {_repeated(data.id)}")
    kinds = frame.dtypes
    for name in features if len(frame) > limits.LEVELS else []:
        if kinds[name].kind == "O" and frame[name].nunique() > limits.LEVELS:
            raise UserError(
                f"{where}: `{name}` has more than the limit of {limits.LEVELS:,} categories. "
                "Declare it as `id` or `group`, or add it to `data.exclude`."
            )


def origin(data: Data) -> str:
    return data.prepare or data.path[0]


def load_table(plan: Plan, read: Reader = read_table, *, probe: bool = True) -> StudyTable:
    """Without `probe`, `prepare` is run once and taken on trust."""
    data = plan.table
    if not (data.prepare and probe):
        return assign_roles(plan, _read(data, data.path, _expected(plan), read), read)
    frame = prepared(data, data.path)
    table = assign_roles(plan, tidy_frame(frame, data.prepare, _expected(plan)), read)
    return replace(table, prepare=probe_prepare(data, frame))


def assign_roles(plan: Plan, table: Table, read: Reader = read_table) -> StudyTable:
    data, holdout, frame = plan.table, plan.holdout, table.frame
    where = origin(data)
    _require_structure(plan, list(frame.columns), where)
    matrix = read_matrix(data, table) if data.matrix else None
    roles = _roles(plan, table, matrix, where)
    features = [name for name in frame.columns if roles.get(name, "confound") == "confound"]
    beside = [name for name in matrix.features if name not in roles] if matrix else []
    if not features and not beside:
        raise UserError(f"No column of {where} is left as a feature. Shorten `data.exclude`.")
    notes, warnings = list(table.notes), list(table.warnings)
    if naming := _identifiers(plan, frame, features):
        roles |= dict.fromkeys(naming, "excluded")
        features = [name for name in features if name not in naming]
        notes.append(
            f"Left out, since an identifier is no feature: {listing(naming)}. "
            "To keep one, name it in `data.features`, as in `[{pattern: .}, NAME]`."
        )
    named = None
    if holdout.path:
        needed = [*features, *_structure(plan).values(), *([_joining_key(plan, matrix)] if matrix else [])]
        frame, named = _with_holdout_file(plan, frame, needed, read)
    elif holdout.column:
        named = matching(frame[holdout.column], holdout.values, "holdout.values")
    frame = with_outcome(frame, data, where)
    if matrix:
        frame, matched, matches = matrix.joined(frame)
        named = None if named is None else named[matched]
        notes += matrix.notes
        warnings.append(matches)
    placed = frame[list(set(_placing(plan).values()) - {data.target})].notna().all(axis=1)
    kept = (placed | frame[data.target].notna()).to_numpy()
    if not kept.all():
        frame, named = frame[kept], None if named is None else named[kept]
    _check_cells(plan, frame, features, where)
    return StudyTable(frame, features + beside, roles, named, int((~kept).sum()), notes, warnings)
