"""One matrix file, turned so that each sample is a row."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from unfooled import limits
from unfooled.data.reading import Expected, read_table
from unfooled.errors import UserError, listing, suggestion
from unfooled.plan.table import H5AD, Data, Matrix, ReadOptions
from unfooled.targets.spelling import as_text, spelling

WHICH_WAY = "Give `data.matrix.samples_in` as `rows` or `columns`."


@dataclass(frozen=True)
class Oriented:
    """A dense or sparse matrix with a row for each sample. Names are None where the files give none."""

    values: Any
    samples: list[str] | None
    features: list[str] | None
    notes: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """Columns of words that the plan excludes."""


@contextmanager
def _reading(name: str) -> Iterator[Path]:
    path = Path(name).expanduser()
    if not path.is_file():
        raise UserError(f"`{name}`: there is no such file.")
    try:
        yield path
    except UserError:
        raise
    except MemoryError:
        raise UserError(f"`{name}` does not fit in memory. Allow more, or save a smaller part.") from None
    except Exception as error:  # each library fails on a damaged file in its own ways
        raise UserError(f"`{name}` is damaged, or not what its name says ({error}). Save it again.") from None


def _h5ad_parts(name: str, *keys: str) -> list[Any]:
    """Only these parts are loaded."""
    try:
        import h5py  # type: ignore[import-untyped]
        from anndata.io import read_elem
    except ImportError:
        raise UserError(
            f"`{name}` needs anndata. Run `pip install anndata`, and with conda add it to envs/unfooled.yaml."
        ) from None
    with _reading(name) as path, h5py.File(path, "r") as file:
        for key in (key for key in keys if key not in file):
            layers = [f"layers/{layer}" for layer in file.get("layers", [])]
            raise UserError(f"`{name}` has no `{key}`. Check `data.matrix.layer`. {suggestion(key, layers)}")
        return [read_elem(file[key]) for key in keys]


def read_obs(name: str) -> pd.DataFrame:
    return _h5ad_parts(name, "obs")[0]


def _h5ad(name: str, layer: str | None) -> Oriented:
    obs, var, values = _h5ad_parts(name, "obs", "var", "X" if layer is None else f"layers/{layer}")
    return Oriented(values, list(map(str, obs.index)), list(map(str, var.index)))


def _names(name: str | None) -> list[str] | None:
    """The first column of a file with no header."""
    if name is None:
        return None
    with _reading(name) as path:
        delimiter = "," if ".csv" in path.suffixes else "\t"
        first = pd.read_csv(path, sep=delimiter, header=None, usecols=[0], dtype=str, keep_default_na=False)
    return first[0].str.strip().tolist()


def _in_rows(name: str, shape: tuple[int, int], samples: int, features: int | None, matrix: Matrix) -> bool:
    """Whether the samples are the rows, going by how many there are."""
    ways = {"rows": shape, "columns": shape[::-1]}
    fitting = [
        way
        for way, (length, width) in ways.items()
        if length == samples and features in (None, width) and matrix.samples_in in (None, way)
    ]
    if len(fitting) == 2:
        raise UserError(f"`{name}` is square, so its samples could lie either way. {WHICH_WAY}")
    if not fitting:
        counted = (
            f"`{matrix.sample_names}` has {samples:,} lines"
            if matrix.sample_names
            else f"the table has {samples:,} rows"
        )
        named = "" if features is None else f" and `{matrix.feature_names}` has {features:,} lines"
        way = f", with samples in {matrix.samples_in}" if matrix.samples_in else ""
        raise UserError(
            f"`{name}` has {shape[0]:,} rows and {shape[1]:,} columns{way}, but {counted}{named}. They must"
            " agree, and a file of names has no header."
        )
    return fitting == ["rows"]


def _bare(name: str, matrix: Matrix, table_rows: int) -> Oriented:
    """Numbers without names."""
    from scipy.io import mmread

    if matrix.sample_names is None and matrix.join == "id":
        raise UserError(
            f"`{name}` does not name its samples. List their ids in a file, one a line, and give it as"
            " `data.matrix.sample_names`. If they are in the table's order, give `data.matrix.join` as"
            " `position`."
        )
    with _reading(name) as path:
        values = {".npy": np.load, ".npz": sparse.load_npz}.get(path.suffix.lower(), mmread)(path)
    if values.ndim != 2:
        raise UserError(f"`{name}` has the shape {values.shape}. Save it with one row for each sample.")
    samples, features = _names(matrix.sample_names), _names(matrix.feature_names)
    count = table_rows if samples is None else len(samples)
    in_rows = _in_rows(name, values.shape, count, None if features is None else len(features), matrix)
    return Oriented(values if in_rows else values.T, samples, features)


def naming_columns(frame: pd.DataFrame) -> list[str]:
    """Columns of text or whole numbers that differ in every row."""
    return [
        str(name)
        for name, column in frame.items()
        if (column.dtype.kind == "O" or (column.dtype.kind == "f" and (column % 1 == 0).all()))
        and column.is_unique
    ]


def texts(column: pd.Series) -> list[str]:
    return list(map(as_text, column))


def _numbers(name: str, frame: pd.DataFrame) -> np.ndarray:
    if words := [column for column, kind in frame.dtypes.items() if kind.kind != "f"]:
        raise UserError(
            f"`{name}` has something other than numbers in {listing(words, most=3)}. Move such columns to the"
            " table, list them in `data.exclude`, or list their marks in `data.missing`."
        )
    return frame.to_numpy()


def _by_columns(name: str, frame: pd.DataFrame, row_names: str | None, ids: Collection[str]) -> Oriented:
    """Samples in columns. The other columns describe the features, and the first fit one names them."""
    first = [column for column in naming_columns(frame.iloc[:, :1]) if ids and column not in ids]
    words = [column for column, kind in frame.dtypes.items() if kind.kind != "f" and column not in ids]
    labels = list(dict.fromkeys([*filter(None, [row_names]), *first, *words]))
    label = next((column for column in labels if frame[column].is_unique), next(iter(labels), None))
    notes = [f"`{name}` has its samples in columns{f', and `{label}` names its features' if label else ''}."]
    if others := [column for column in labels if column != label]:
        notes.append(f"Left out of `{name}`, as no samples: {listing(others, most=5)}.")
    numbers = frame.drop(columns=labels)
    features = texts(frame[label]) if label else None
    return Oriented(_numbers(name, numbers).T, list(numbers.columns), features, tuple(notes))


def _by_rows(name: str, data: Data, options: ReadOptions, key: str | None) -> Oriented:
    """Read again, since every column now counts, and the ids must keep their spelling."""

    def excluded(column: str) -> bool:
        return any(item.matches(column) for item in data.exclude)

    expected = Expected(missing=data.missing, identifiers=[key] if key else [], unused=excluded)
    table = read_table(Path(name).expanduser(), options, expected)
    frame = table.frame
    numbers = frame.drop(columns=[each for each in (key, table.row_names) if each in frame])
    unwanted = [
        column for column, kind in numbers.dtypes.items() if kind.kind != "f" and excluded(str(column))
    ]
    numbers = numbers.drop(columns=unwanted)
    samples = texts(frame[key]) if key else None
    return Oriented(
        _numbers(name, numbers), samples, list(numbers.columns), left_out=tuple(map(str, unwanted))
    )


def _tabular(name: str, data: Data, matrix: Matrix, ids: Collection[str], table_rows: int) -> Oriented:
    """Any file that could be a table. Its ids say which way it lies."""
    by_id = matrix.join == "id"
    options = (
        matrix.read.model_copy(update={"header": True})
        if by_id and matrix.read.header is None
        else matrix.read
    )
    named = [data.id] if data.id else []
    expected = Expected(missing=data.missing, identifiers=named, unused=lambda column: column not in ids)
    table = read_table(Path(name).expanduser(), options, expected)
    frame = table.frame
    labels = [
        str(column) for column in frame if column in (*named, table.row_names) or column == frame.columns[0]
    ]
    if not by_id:
        words = [str(each) for each, kind in frame.dtypes.items() if kind.kind != "f" or each in named]
        if _in_rows(name, (len(frame), frame.shape[1] - len(words)), table_rows, None, matrix):
            return _by_rows(name, data, options, next(iter(words), None))
        return _by_columns(name, frame, table.row_names, ())
    labels += [str(column) for column, kind in frame.dtypes.items() if kind.kind == "O"]
    spelt = set(map(spelling, ids))  # `007` may have been read as a number here
    hits = {str(column): len(spelt.intersection(map(spelling, frame[column]))) for column in labels}
    first = str(frame.columns[0])
    if frame[first].dtype.kind == "f" and not naming_columns(frame[[first]]):
        hits[first] = 0  # a feature, some of whose values happen to be ids
    key = data.id if data.id in hits else max(hits, key=hits.__getitem__)
    found = {"rows": hits[key] > 0, "columns": key != data.id and any(column in ids for column in frame)}
    ways = [matrix.samples_in] if matrix.samples_in else [way for way in found if found[way]]
    if len(ways) == 2:
        raise UserError(f"`{name}` has the table's ids both in its header and in `{key}`. {WHICH_WAY}")
    if not ways:
        raise UserError(
            f"`{name}` has none of the table's ids, such as {listing(list(ids)[:2])}. Its header has"
            f" {listing(frame.columns[:3])}, and its rows start with {listing(texts(frame[key][:2]))}. Spell"
            " the ids alike, or name their column as `data.id`. If the samples are in the table's order, give"
            " `data.matrix.join` as `position`."
        )
    return (
        _by_rows(name, data, options, key)
        if ways == ["rows"]
        else _by_columns(name, frame, table.row_names, ids)
    )


def read_oriented(name: str, data: Data, ids: Collection[str], table_rows: int) -> Oriented:
    """`ids` are whatever the table may call its rows, and `table_rows` is how many it has."""
    assert data.matrix
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    if suffix == H5AD:
        found = _h5ad(name, data.matrix.layer)
    elif suffix in (".npy", ".npz", ".mtx"):
        found = _bare(name, data.matrix, table_rows)
    else:
        found = _tabular(name, data, data.matrix, ids, table_rows)
    values = found.values
    if values.dtype.kind not in "fiub" or 0 in values.shape:
        raise UserError(f"`{name}` holds no real numbers. Save it as a matrix of them.")
    if sparse.issparse(values):
        if max(values.shape) > limits.ROWS:
            raise UserError(
                f"`{name}` has more than the limit of {limits.ROWS:,} rows or columns. Save a part."
            )
        if values.format in ("csr", "csc", "bsr"):
            with _reading(name):  # an index out of range would crash SciPy's compiled loops
                values.check_format(full_check=True)
        return replace(found, values=sparse.csr_array(values))
    if values.size > limits.CELLS or values.shape[1] > limits.COLUMNS:
        raise UserError(
            f"`{name}` has more than the limit of {limits.CELLS:,} cells or {limits.COLUMNS:,} features for a"
            " dense matrix. Save a part of it, or save it as a sparse one."
        )
    return found
