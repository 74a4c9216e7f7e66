"""Does the table that reaches the split depend on the labels, or on other rows?"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from unfooled.trace.evaluations import Evaluation
from unfooled.trace.findings import Finding
from unfooled.trace.interpreter import Changes
from unfooled.trace.one_run import split_of
from unfooled.trace.probes import CannotTellError, Probes
from unfooled.trace.run import Run
from unfooled.trace.table import MISSING, Table, alike, column_keys, following, row_keys

SHUFFLES = 3
STRETCHES = 4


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
    if probes.base.twin(evaluation.X, other) and not probes.moved(evaluation.X, other):
        return False
    held = table.values[:, moved].T
    names = {name for name, has_moved in zip(table.names, moved, strict=False) if has_moved} - {""}
    width = table.width
    for later in reversed(line[: line.index(table)]):
        varied = [column for column in later.values.T if np.ptp(column) > 0]
        kept = names.intersection(later.names)
        if not kept and not any(np.isin(column, values).all() for values in held for column in varied):
            return later.width >= width
        width = later.width
    return True


def _same_test_rows(probes: Probes, evaluation: Evaluation, other: Run) -> bool:
    """A split that is stratified by hand takes other rows when the labels move, and then no column stays."""
    assert evaluation.part is not None
    twin = probes.base.twin(evaluation.part, other)
    if twin is None:
        return False
    *_, ours = probes.base.origins(evaluation.part).values()
    *_, theirs = other.origins(twin).values()
    if (ours >= 0).all() and np.array_equal(ours, theirs):
        return True
    features = probes.features(evaluation.part)
    varied = features[:, [len(np.unique(column)) > 2 for column in features.T]]
    return bool(column_keys(varied if varied.size else features) & column_keys(twin.values))


def _test_labels(probes: Probes, evaluation: Evaluation) -> Iterator[tuple[Table, list[int]]]:
    """The tables that hold the test labels among others, the oldest first, with those rows' places."""
    origins = probes.base.origins(evaluation.X)
    # Rows with the same features may have been taken for each other.
    alone = np.array([evaluation.X.rows[key] == 1 for key in row_keys(evaluation.X.values)])
    for table, marks in probes.labels.items():
        if not marks.any() or len(table) <= len(evaluation.X):
            continue
        aligned = [rows for each, rows in origins.items() if len(each) == len(table)]
        for rows in [origins[table]] if table in origins else aligned[:1]:
            known = rows >= 0
            sure = known & alone if (known & alone).mean() >= 0.25 else known
            labels = table.values[rows[sure], marks.argmax()]
            if known.mean() >= 0.5 and following(evaluation.truth.values[sure, -1:], labels)[0]:
                yield table, sorted(set(rows[known].tolist()))


def with_test_labels_reordered(
    probes: Probes, evaluation: Evaluation, seed: int, before: float = np.inf
) -> Run | None:
    """A run in which the test rows trade labels, in a table made `before` a time, if the split stays."""
    if evaluation.whole is None or evaluation.fit is None:
        return None
    for table, rows in islice(_test_labels(probes, evaluation), 2):
        if probes.base.makers[table].time >= before:
            break
        run = probes.run("with other test labels", probes.relabelled(table, rows, seed))
        twin = evaluation.twin(run)
        if twin is None or twin.fit is None or twin.truth.digest == evaluation.truth.digest:
            continue
        if twin.fit.y.digest == evaluation.fit.y.digest and _same_test_rows(probes, evaluation, run):
            return run
    return None


def _sides_were_known(probes: Probes, table: Table, evaluation: Evaluation) -> bool:
    """Whether the sides may have been drawn before this table was made, so that it could respect them."""
    if evaluation.whole is None or evaluation.event.what == "folds":
        return False
    made = probes.base.makers[table].time
    sizes = {len(evaluation.X), len(evaluation.whole) - len(evaluation.X)}
    drawn = any(len(t) in sizes and maker.time < made for t, maker in probes.base.makers.items())
    return drawn or (evaluation.fit is not None and not split_of(probes.base, evaluation).details["library"])


def _holds_both_sides(probes: Probes, table: Table, evaluation: Evaluation) -> bool:
    """Rows that were set aside and are cut again, into validation and test, hold no training rows."""
    if evaluation.fit is None:
        return True
    return table in probes.base.ancestors(evaluation.fit.X) or len(table) > len(evaluation.fit.X)


def _fitted_on_fewer_rows(base: Run, table: Table) -> bool:
    fits = [base.events[key] for key in base.makers[table].details.get("used", [])]
    return bool(fits) and all(fit.X and len(fit.X) < len(table) for fit in fits)


def uses_only_the_past(probes: Probes, table: Table, evaluation: Evaluation) -> bool:
    """Earlier labels are fair features when the test rows are a block that follows the training rows."""
    test = sorted(evaluation.test_rows().values())
    if not test or test[0] == 0 or test[-1] - test[0] >= len(evaluation.X):
        return False
    labelled = [each for each in _in_same_order(probes.base, table) if probes.labels[each].any()]
    if not labelled:
        return False
    start = labelled[-1]
    changes = probes.relabelled(start, range(len(start) // 2, len(start)))
    label = start.values[:, probes.labels[start].argmax()]
    first_changed = (label[changes[start.digest][1]] != label).argmax()
    run = probes.run("with later labels shuffled", changes, probes.base.makers[table])
    return probes.moved(table, run) and not probes.moved(table, run, slice(first_changed + 1))


def _in_same_order(base: Run, table: Table) -> list[Table]:
    """The table and its sources, as far back as they hold the same rows in the same order."""
    line: list[Table] = []
    for each in base.line_of(table):
        if each not in base.makers or len(each) != len(table) or (line and line[-1].reorders(each)):
            break
        line.append(each)
    return line


def _changed_class_by_class(
    probes: Probes, path: list[Table], other: Run, evaluation: Evaluation
) -> Table | None:
    """One class's rows, which are altered apart from the others and joined to them again before the split."""
    base = probes.base
    if not path or not probes.only_chooses_rows(path[-1], other) or not base.sources(path[-1]):
        return None
    rows = len(base.sources(path[-1])[0])
    joined = next((table for table in reversed(path) if len(table) == rows), None)
    twin = joined and base.twin(joined, other)
    if joined is None or twin is None or twin.values.shape != joined.values.shape:
        return None
    if alike(np.sort(probes.features(joined), axis=0), np.sort(probes.features(twin, joined), axis=0)):
        return None
    for table in base.ancestors(joined):
        labels = table.values[:, probes.labels[table]]
        one_class = labels.size and (labels == labels[0]).all()
        if (
            one_class
            and not probes.only_chooses_rows(table, other)
            and _reaches_model(probes, joined, other, evaluation)
        ):
            probes.require_repeatable(base.makers[joined])
            return table
    return None


def by_labels(probes: Probes, evaluation: Evaluation, shuffled: Run) -> Iterator[Finding]:
    base, whole = probes.base, evaluation.whole
    if whole is None:
        return
    if base.twin(whole, shuffled) is None:
        raise CannotTellError(f"With shuffled labels, the run does not reach {evaluation.event.place}.")
    path = probes.first_moved(whole, shuffled)
    if apart := _changed_class_by_class(probes, path, shuffled, evaluation):
        yield Finding(kind_of(probes, apart, base), probes.place_of(apart))
        return
    labelled = [probes.read.writes[0]]
    # A choice among few features can survive one shuffle by chance.
    for seed in range(1, SHUFFLES):
        if whole not in base.makers or (path and not probes.only_chooses_rows(path[-1], shuffled)):
            break
        if path:
            # Every later table has other rows. Shuffle again, once the rows are settled.
            settled = base.makers[next(table for table in path if probes.only_chooses_rows(table, shuffled))]
            labelled = [table for table in settled.writes if table.flat or probes.labels[table].any()]
        changes: Changes = {}
        for table in labelled:
            changes |= probes.relabelled(table, seed=seed)
        shuffled = probes.run("with shuffled labels", changes, base.makers[whole])
        path = probes.first_moved(whole, shuffled)
    if (
        not path
        or probes.only_chooses_rows(path[-1], shuffled)
        or not _holds_both_sides(probes, path[-1], evaluation)
    ):
        return
    table = path[-1]
    probes.require_repeatable(base.makers[table])
    probes.require_steady_sources(table, shuffled)
    kind = kind_of(probes, table, shuffled)
    if kind != "feature_selection" and not _reaches_model(probes, table, shuffled, evaluation):
        return
    if _fitted_on_fewer_rows(base, table):
        return
    if kind == "target_encoding" and uses_only_the_past(probes, table, evaluation):
        return
    if _sides_were_known(probes, table, evaluation):
        for seed in range(3):
            run = with_test_labels_reordered(probes, evaluation, seed, base.makers[table].time)
            if run is None:
                raise CannotTellError(
                    f"{probes.place_of(table)} uses labels, and the split hides whose. "
                    "Split with `train_test_split` before that line."
                )
            if probes.moved(table, run):
                break
        else:
            return
    yield probes.finding(kind, table, shuffled)


def by_earlier_choice(probes: Probes, evaluation: Evaluation, shuffled: Run) -> Iterator[Finding]:
    """Columns are taken after a split by class, but were chosen with all the labels before it."""
    base, whole, part = probes.base, evaluation.whole, evaluation.part
    twin = base.twin(evaluation.X, shuffled)
    if whole is None or part is None or twin is None or set(twin.names) == set(evaluation.X.names):
        return
    if probes.takes_same_rows(part, shuffled) or probes.moved(whole, shuffled):
        return
    sizes = {len(evaluation.X), len(whole) - len(evaluation.X)}
    drawn = min(maker.time for table, maker in base.makers.items() if len(table) in sizes)
    for table in base.line_of(evaluation.X):
        choice = probes.labels_read_by(base.makers[table], shuffled) if table in base.makers else None
        if choice and choice.time < drawn and any(len(read) >= len(whole) for read in choice.reads):
            probes.require_repeatable(base.makers[table])
            yield probes.finding("feature_selection", table, shuffled)
            return


def by_other_rows(probes: Probes, evaluation: Evaluation) -> Iterator[Finding]:
    """Give the test rows other values, and see where the other rows move."""
    base, whole = probes.base, evaluation.whole
    line = _in_same_order(base, whole) if whole else []
    if whole is None or not line or not _holds_both_sides(probes, whole, evaluation):
        return
    test = list(evaluation.test_rows().values())
    stretches = [(line, test)]
    origins = base.origins(evaluation.X) if evaluation.fit else {}
    while len(stretches) < STRETCHES and (above := base.sources(stretches[-1][0][-1])):
        earlier = _in_same_order(base, above[0])
        if not earlier or base.makers[stretches[-1][0][-1]].details.get("library"):
            break
        stretches.append((earlier, [row for row in origins.get(earlier[0], []) if row >= 0]))
    for line, test in reversed(stretches):
        # Where the test rows are not known, any will do.
        yield from _in_stretch(probes, evaluation, line, test or list(range(0, len(line[0]), 4)))


def _in_stretch(
    probes: Probes, evaluation: Evaluation, line: list[Table], test: list[int]
) -> Iterator[Finding]:
    base = probes.base
    if len(line) < 2:
        return
    for run, kept in _with_other_values(probes, line, test):
        for table in reversed(line[:-1]):
            source = base.sources(table)[0]
            before = _columns_moved(probes, source, run, kept)
            added = max(0, table.width - source.width) if before else 0  # these may be made from moved ones
            moves = _columns_moved(probes, table, run, kept) > before + added
            moves = moves and probes.moved(line[0], run, kept)
            if _scales_all_rows(base, table) or (
                moves and _reaches_model(probes, table, run, evaluation, kept)
            ):
                probes.require_repeatable(base.makers[table])
                yield Finding("preprocessing", probes.place_of(table))


def _scales_all_rows(base: Run, table: Table) -> bool:
    """A range need not move, if the extremes happen to lie among the training rows."""
    fits = [base.events[key] for key in base.makers[table].details.get("used", [])]
    return any(fit.details["scales"] and fit.X and len(fit.X) == len(table) for fit in fits)


def _with_other_values(
    probes: Probes, line: list[Table], test: list[int]
) -> Iterator[tuple[Run, np.ndarray]]:
    """Runs in which the test rows take other values, with the rows that were left alone."""
    start = line[-1]
    columns = [
        column
        for column in np.flatnonzero(~probes.labels[start]).tolist()
        if len(np.unique(start.values[:, column])) > 10
    ]
    if columns and test:
        values = start.values[:, columns]
        ranks = values.argsort(axis=0).argsort(axis=0).sum(axis=1)
        order = np.arange(len(start))
        # The values come from a test row, so that a split by a column's value keeps its sides.
        donors = np.array(test if len(test) > 1 else order)
        order[test] = donors[np.where((values == MISSING).any(axis=1), -1, ranks)[donors].argmax()]
        changes = {start.digest: (columns, order.tolist())}
        run = probes.run("with other test rows", changes, probes.base.makers[line[0]])
        yield run, np.delete(np.arange(len(start)), test)


def _columns_moved(probes: Probes, table: Table, other: Run, rows: np.ndarray) -> int:
    """How many columns have other values in these rows. Codes that are merely renamed do not count."""
    twin = probes.base.twin(table, other)
    if twin is None or twin.values.shape != table.values.shape:
        return 0
    ours, theirs = table.values[rows], twin.values[rows]
    if column_keys(ours) == column_keys(theirs):
        return 0
    differ = ~np.isclose(ours, theirs, rtol=1e-9, atol=1e-12).all(axis=0)
    recoded = [
        (ours[:, j] % 1 == 0).all() and following(theirs[:, [j]], ours[:, j])[0]
        for j in np.flatnonzero(differ)
    ]
    return len(recoded) - sum(recoded)
