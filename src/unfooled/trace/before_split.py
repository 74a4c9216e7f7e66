"""Does the table that reaches the split depend on the labels, or on other rows?"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from unfooled.trace.evaluations import Evaluation
from unfooled.trace.findings import Finding
from unfooled.trace.one_run import split_of
from unfooled.trace.probes import CannotTellError, Probes
from unfooled.trace.run import Run
from unfooled.trace.table import MISSING, Table, following, row_keys

MOST_STAGES = 3


def kind_of(probes: Probes, table: Table, other: Run) -> str:
    """What a statement did with the labels, judged by how its result moved."""
    source = probes.base.sources(table)[0]
    twin = probes.base.twin(table, other)
    if probes.features(table).shape[1] < probes.features(source).shape[1]:
        return "feature_selection"
    if twin and twin.values.shape == source.values.shape == table.values.shape:
        changed = source.values != table.values
        if all(len(np.unique(source.values[rows, j])) <= 1 for j, rows in enumerate(changed.T)):
            return "imputation_by_class"
    return "target_encoding"


def _reaches_model(
    probes: Probes, table: Table, other: Run, evaluation: Evaluation, rows: Any = slice(None)
) -> bool:
    """Whether a column that moved is kept on the way to the model."""
    twin = probes.base.twin(table, other)
    line = probes.base.line_of(evaluation.X)
    if twin is None or twin.values.shape != table.values.shape or table not in line:
        return True
    moved = (table.values != twin.values)[rows].any(axis=0) & ~probes.labels[table]
    held = table.values[:, moved].T
    width = table.width
    for later in reversed(line[: line.index(table)]):
        varied = [column for column in later.values.T if np.ptp(column) > 0]
        if not any(np.isin(column, values).all() for values in held for column in varied):
            return later.width >= width
        width = later.width
    return True


def with_test_labels_reordered(probes: Probes, evaluation: Evaluation, seed: int) -> Run | None:
    """A run in which the test rows trade labels in the whole table, if the training labels then stay."""
    rows = evaluation.test_rows()
    if evaluation.whole is None or evaluation.fit is None or len(rows) < len(evaluation.X) / 2:
        return None
    truth = evaluation.truth.values[list(rows), -1:]
    for table, marks in probes.labels.items():
        if len(table) == len(evaluation.whole) and marks.any():
            if not following(truth, table.values[list(rows.values()), marks.argmax()])[0]:
                continue
            run = probes.run("with other test labels", probes.relabelled(table, list(rows.values()), seed))
            fit = run.events.get(evaluation.fit.key)
            return run if fit and fit.y and fit.y.digest == evaluation.fit.y.digest else None
    return None


def _sides_were_known(probes: Probes, table: Table, evaluation: Evaluation) -> bool:
    """Whether the sides may have been drawn before this table was made, so that it could respect them."""
    if evaluation.fit is None or evaluation.whole is None:
        return False
    made = probes.base.makers[table].time
    sizes = {len(evaluation.X), len(evaluation.whole) - len(evaluation.X)}
    drawn = any(len(t) in sizes and maker.time < made for t, maker in probes.base.makers.items())
    return drawn or not split_of(probes.base, evaluation).details["library"]


def _holds_both_sides(probes: Probes, table: Table, evaluation: Evaluation) -> bool:
    """Rows that were set aside and are cut again, into validation and test, hold no training rows."""
    if evaluation.fit is None:
        return True
    return table in probes.base.ancestors(evaluation.fit.X) or len(table) > len(evaluation.fit.X)


def by_labels(probes: Probes, evaluation: Evaluation, shuffled: Run) -> Iterator[Finding]:
    base, whole = probes.base, evaluation.whole
    assert whole is not None
    if base.twin(whole, shuffled) is None:
        raise CannotTellError(f"With shuffled labels, the run does not reach {evaluation.event.place}.")
    path = probes.first_moved(whole, shuffled)
    for _ in range(MOST_STAGES):
        if not path or not probes.only_chooses_rows(path[-1]):
            break
        # Every later table has other rows. Shuffle again, once the rows are settled.
        settled = base.makers[next(table for table in path if probes.only_chooses_rows(table))]
        changes = {}
        for table in settled.writes:
            if table.flat or probes.labels[table].any():
                changes |= probes.relabelled(table)
        shuffled = probes.run("with shuffled labels", changes, evaluation.event)
        path = probes.first_moved(whole, shuffled)
    if not path or probes.only_chooses_rows(path[-1]) or not _holds_both_sides(probes, path[-1], evaluation):
        return
    table = path[-1]
    probes.require_repeatable(base.makers[table])
    kind = kind_of(probes, table, shuffled)
    if kind != "feature_selection" and not _reaches_model(probes, table, shuffled, evaluation):
        return
    if _sides_were_known(probes, table, evaluation):
        for seed in range(3):
            run = with_test_labels_reordered(probes, evaluation, seed)
            if run is None:
                raise CannotTellError(
                    f"{probes.place_of(table)} uses labels, and the split is drawn in a way that hides whose. "
                    "Split with `train_test_split` before that line."
                )
            if probes.moved(table, run):
                break
        else:
            return
    yield Finding(kind, probes.place_of(table))


def by_other_rows(probes: Probes, evaluation: Evaluation) -> Iterator[Finding]:
    """Give the test rows other values, and see where the other rows move."""
    base, whole = probes.base, evaluation.whole
    assert whole is not None
    line = [table for table in base.line_of(whole) if table in base.makers and len(table) == len(whole)]
    if not line or not _holds_both_sides(probes, whole, evaluation):
        return
    test = list(evaluation.test_rows().values())
    reordered = [table for table in line[:-1] if _is_reordered(table, base.sources(table)[0])]
    start = reordered[0] if reordered else line[-1]
    for run, kept in _with_other_values(probes, evaluation, start, test):
        steps = line[: line.index(start)]
        for table in reversed(steps):
            source = base.sources(table)[0]
            moves = _columns_moved(probes, table, run, kept) - _columns_moved(probes, source, run, kept)
            if moves > 0 and _reaches_model(probes, table, run, evaluation, kept):
                probes.require_repeatable(base.makers[table])
                yield Finding("preprocessing", probes.place_of(table))


def _is_reordered(table: Table, source: Table) -> bool:
    return table.rows == source.rows and row_keys(table.values) != row_keys(source.values)


def _with_other_values(
    probes: Probes, evaluation: Evaluation, start: Table, test: list[int]
) -> Iterator[tuple[Run, np.ndarray]]:
    """Runs in which the test rows take other values, with the rows that were left alone."""
    columns = [
        column
        for column in np.flatnonzero(~probes.labels[start]).tolist()
        if len(np.unique(start.values[:, column])) > 10
    ]
    if columns and test:
        values = start.values[:, columns]
        ranks = values.argsort(axis=0).argsort(axis=0).sum(axis=1)
        order = np.arange(len(start))
        order[test] = np.where((values == MISSING).any(axis=1), -1, ranks).argmax()
        changes = {start.digest: (columns, order.tolist())}
        run = probes.run("with other test rows", changes, evaluation.event)
        yield run, np.delete(np.arange(len(start)), test)


def _columns_moved(probes: Probes, table: Table, other: Run, rows: np.ndarray) -> int:
    """How many columns have other values in these rows. Codes that are merely renamed do not count."""
    twin = probes.base.twin(table, other)
    if twin is None or twin.values.shape != table.values.shape:
        return 0
    ours, theirs = table.values[rows], twin.values[rows]
    differ = ~np.isclose(ours, theirs, rtol=1e-9, atol=1e-12).all(axis=0)
    recoded = [
        (ours[:, j] % 1 == 0).all() and following(theirs[:, [j]], ours[:, j])[0]
        for j in np.flatnonzero(differ)
    ]
    return len(recoded) - sum(recoded)
