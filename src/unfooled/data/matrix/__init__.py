"""A matrix of features beside the table: reading its files, and joining its samples to the table's rows."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from unfooled.data.matrix.files import Oriented, naming_columns, read_oriented, texts
from unfooled.data.reading import Table
from unfooled.errors import UserError, listing
from unfooled.features.sparse import MATRIX, Block
from unfooled.plan.table import Data
from unfooled.records.base import Check, Finder
from unfooled.stats.outputs import Ints

finding = Finder("matrix_rows", "comparability")


def _in_natural_order(name: str) -> tuple[list[Any], str]:
    """
    >>> sorted(["g10", "g2", "f"], key=_in_natural_order)
    ['f', 'g2', 'g10']
    """
    parts = re.split(r"([0-9]+)", name)
    return [
        (len(part.lstrip("0")), part.lstrip("0")) if at % 2 else part for at, part in enumerate(parts)
    ], name


def _sorted(found: Oriented) -> tuple[Any, list[str]]:
    """The columns in the order of their names, so that the file's order has no say in any result."""
    values = found.values
    names = found.features or [f"feature_{place + 1}" for place in range(values.shape[1])]
    counts = Counter(names)
    sums = np.nan_to_num(values.sum(axis=0)) if len(counts) < len(names) else np.zeros(len(names))
    order = sorted(range(len(names)), key=lambda place: (_in_natural_order(names[place]), sums[place]))
    seen: Counter[str] = Counter()
    distinct = []
    for name in (names[place] for place in order):
        seen[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name} (copy {seen[name]})")
    if not sparse.issparse(values):
        values = np.asarray(values, dtype=float)[:, order]
        values[np.isinf(values)] = np.nan
        return values, distinct
    index = np.int32 if values.nnz < 2**31 else np.int64
    data = values.data.astype(np.promote_types(values.dtype, np.float32), copy=False)
    data[np.isinf(data)] = np.nan
    places = np.argsort(order).astype(index)[values.indices]
    values = sparse.csr_array((data, places, values.indptr.astype(index)), values.shape)
    values.sum_duplicates()
    values.eliminate_zeros()
    return values, distinct


@dataclass(frozen=True)
class Beside:
    """The plan's matrix, ready to be joined."""

    values: Any
    features: list[str]
    samples: list[str] | None
    key: str | None
    """The table's column that names the samples. None where they are joined by position."""
    origin: str
    notes: list[str]
    left_out: list[str]
    """Columns of words that the plan excludes."""

    def _places(self, frame: pd.DataFrame) -> Ints:
        """Each row's sample, or -1."""
        if self.key is None:
            if len(frame) != self.values.shape[0]:
                raise UserError(
                    f"{self.origin} has {self.values.shape[0]:,} samples and the table has {len(frame):,}"
                    " rows, so they cannot be joined by position. Join them by id."
                )
            return np.arange(len(frame))
        assert self.samples is not None
        places = pd.Index(self.samples).get_indexer(pd.Index(texts(frame[self.key])))
        if places.min() < 0 and self.samples == list(map(str, range(len(self.samples)))):
            raise UserError(
                f"{self.origin} only numbers its samples from 0, and `{self.key}` does not. Give it the"
                " table's ids. If the samples are in the table's order, give `data.matrix.join` as"
                " `position`."
            )
        return places

    def _matches(self, frame: pd.DataFrame, places: Ints) -> Check:
        if self.key is None or self.samples is None:
            return finding(
                "pass", f"The {len(frame):,} samples of {self.origin} are the table's rows, in order."
            )
        unmatched = {
            f"of the table's rows in {self.origin}": texts(frame[self.key][places < 0]),
            f"samples of {self.origin} in the table": np.delete(self.samples, places[places >= 0]).tolist(),
        }
        summary = f"{np.sum(places >= 0):,} rows were joined to {self.origin} by `{self.key}`."
        for which, names in unmatched.items():
            if names:
                summary += f" Left out, with no match for {len(names):,} {which}: {listing(names, most=10)}."
        if not any(unmatched.values()):
            return finding("pass", summary)
        return finding("warn", summary, "If those should match, spell their ids alike in both files.")

    def joined(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, Ints, Check]:
        """The rows that have a sample, with its features; their places in `frame`; and how ids matched."""
        places = self._places(frame)
        kept = np.flatnonzero(places >= 0)
        rows, found = frame.take(kept), places[kept]
        if sparse.issparse(self.values):
            block = Block(self.values, self.features)
            rows = rows.assign(**block.sketches(found), **{MATRIX: block.cells(found)})
        else:
            numbers = pd.DataFrame(self.values[found], columns=self.features, copy=False)
            rows = pd.concat([rows.reset_index(drop=True), numbers], axis=1).set_axis(rows.index)
        return rows, kept, self._matches(frame, places)


def _stacked(parts: list[Oriented], paths: list[str]) -> tuple[Any, list[str]]:
    (first, features), *others = map(_sorted, parts)
    for path, (_, names) in zip(paths[1:], others, strict=True):
        if odd := sorted(set(names) ^ set(features)):
            raise UserError(
                f"`{paths[0]}` and `{path}` differ in {len(odd):,} features, such as {listing(odd[:3])}."
                " Several files must hold other samples of the same features."
            )
    blocks = [first, *(values for values, _ in others)]
    if not others:
        return first, features
    if any(map(sparse.issparse, blocks)):
        return sparse.vstack(list(map(sparse.csr_array, blocks)), format="csr"), features
    return np.vstack(blocks), features


def _key(keys: dict[str, list[str]], samples: list[str], origin: str) -> str:
    """The one column of the table that names most samples."""
    if repeated := [name for name, count in Counter(samples).items() if count > 1]:
        raise UserError(f"{origin} has {listing(repeated, most=3)} more than once. Give each sample one id.")
    known = set(samples)
    hits = {name: len(known.intersection(ids)) for name, ids in keys.items()}
    best = [name for name, count in hits.items() if count == max(hits.values())]
    if not hits[best[0]]:
        raise UserError(
            f"{origin} calls its samples {listing(samples[:3])} and so on, but `{best[0]}` has"
            f" {listing(keys[best[0]][:3])}. Spell the ids alike, or name their column as `data.id`."
        )
    if len(best) > 1 and any(keys[name] != keys[best[0]] for name in best):
        raise UserError(f"{listing(best)} could each name the samples of {origin}. Name one as `data.id`.")
    return best[0]


def read_matrix(data: Data, table: Table) -> Beside:
    assert data.matrix
    frame, paths = table.frame, data.matrix.path
    origin, by_id = listing(paths), data.matrix.join == "id" and paths != data.path
    columns = [data.id] if data.id else naming_columns(frame.drop(columns=data.target))
    keys = {name: texts(frame[name]) for name in columns} if by_id else {}
    if by_id and not keys:
        raise UserError(
            f"No column of the table names each row once, so {origin} cannot be joined to it. Add one, and"
            " name it as `data.id`. If the samples are in the table's order, give `data.matrix.join` as"
            " `position`."
        )
    ids = dict.fromkeys(name for each in keys.values() for name in each)
    parts = [read_oriented(path, data, ids, len(frame)) for path in paths]
    values, features = _stacked(parts, paths)
    samples = [name for part in parts for name in part.samples or []]
    if (
        not by_id
        and data.id
        and set(samples) == set(texts(frame[data.id]))
        and samples != texts(frame[data.id])
    ):
        raise UserError(
            f"{origin} has the ids of `{data.id}` in another order, so a join by position would mislabel its"
            " samples. Remove `data.matrix.join`."
        )
    features = [f"{name} (matrix)" if name in frame else name for name in features]
    notes = [note for part in parts for note in part.notes]
    kind = "sparse features" if sparse.issparse(values) else "features"
    notes.append(
        f"The matrix gives {len(features):,} {kind}. The table's own columns are features only if"
        " `data.features` or `data.confounds` names them."
    )
    left_out = [name for part in parts for name in part.left_out]
    return Beside(
        values, features, samples, _key(keys, samples, origin) if by_id else None, origin, notes, left_out
    )
