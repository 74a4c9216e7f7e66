"""The findings that one run shows."""

from collections.abc import Iterator

import numpy as np

from unfooled.trace.evaluations import Evaluation
from unfooled.trace.findings import Finding
from unfooled.trace.run import Event, Run
from unfooled.trace.table import Table, cut_into, following, row_keys

NOTABLE_SHARE = 0.05


def split_of(run: Run, evaluation: Evaluation) -> Event:
    return evaluation.event if evaluation.part is None else run.makers[evaluation.part]


def fitted_on_scored_rows(
    run: Run, scored: list[Evaluation], held_out: list[Evaluation]
) -> Iterator[Finding]:
    """A score on training rows is no fault beside an honest one. One on a test set that was fitted on is."""
    honest_fits = {each.fit for each in held_out}
    test_sets = {each.part for each in held_out}
    found = False
    for each in scored:
        if each.fit is None or each.fit in honest_fits or each.whole is None:
            continue
        by_library = split_of(run, each).details["library"] and len(each.fit.X) > len(each.X)
        if len(each.X) < max(len(each.whole), len(each.fit.X)) / 2 and (
            by_library or each.part in test_sets or not held_out
        ):
            found = True
            yield Finding("fit_on_test", each.fit.place)
    if (
        scored
        and not held_out
        and not found
        and not run.of("error")
        and not _predicts_held_out_rows(run, scored)
    ):
        yield Finding("scored_on_training", scored[0].event.place)


def _predicts_held_out_rows(run: Run, scored: list[Evaluation]) -> bool:
    """Rows that were set aside and predicted may be scored in a way that was not seen."""
    for prediction in run.of("predict"):
        fit = run.events.get(prediction.details["fit"])
        if fit is None or fit.X is None or fit.y is None:
            continue
        measured = any(each.prediction is prediction and each.event.what == "score" for each in scored)
        if (
            not measured
            and not prediction.X.within(fit.X)
            and any(len(t) > len(fit.X) for t in run.line_of(fit.X))
        ):
            return True
    return False


def oversampling(run: Run, evaluation: Evaluation) -> Iterator[Finding]:
    """A table on the way to the split has more rows than those that it was made from, or than were read."""
    rows_read = sum(len(table) for read in run.of("read") for table in read.writes)
    if evaluation.whole is None:
        return
    ancestors = run.ancestors(evaluation.whole)
    by_hand = evaluation.part is not None and not split_of(run, evaluation).details["library"]
    if by_hand and any(len(table) == len(evaluation.X) for table in ancestors):
        return  # The sides were joined for a while, and are now parted again.
    for table in ancestors:
        if evidence := _multiplied(run, table, rows_read):
            yield Finding("oversampling", run.makers[table].place, evidence)
            return


def _multiplied(run: Run, table: Table, rows_read: int) -> str | None:
    """What shows that a table has copied or made-up rows, if it has."""
    sources = run.sources(table)
    if not any(source.width == table.width for source in sources):
        return None
    drawn_from = [source for source in sources if table.rows.keys() <= source.rows.keys()]
    available = min(rows_read, sum(map(len, sources)), *map(len, drawn_from))
    if len(table) > (1 + NOTABLE_SHARE) * available:
        return f"{available:,} rows become {len(table):,}."
    if drawn_from and all(map(table.is_resample_of, drawn_from)):
        return f"{table.repeats_rows_of(drawn_from[0]):,} rows are copies."
    made_up = len(table.rows.keys() - sources[0].rows.keys())
    if run.makers[table].details.get("sampler") and NOTABLE_SHARE * len(table) < made_up < len(table):
        return f"{made_up:,} rows are made up."
    return None


def transformers_on_all_rows(run: Run, evaluation: Evaluation) -> Iterator[Event]:
    """The fits, on both sides of the split, of transformers that the test rows then pass through."""
    whole = evaluation.whole
    for table in run.line_of(evaluation.X):
        if table in run.makers and (whole is None or len(table) < len(whole)):
            for key in run.makers[table].details.get("used", []):
                fit = run.events[key]
                if fit.X is None or fit.X.flat:
                    continue
                joined = len(fit.X) > len(table) and evaluation.part in run.ancestors(fit.X)
                if joined if whole is None else run.same_rows(fit.X, whole):
                    yield fit


def target_columns(evaluation: Evaluation) -> np.ndarray:
    """The features that are the scored labels in another form, or that the labels are a cut of."""
    values, truth = evaluation.X.values, evaluation.truth.vector
    return following(values, truth) | cut_into(values, truth)


def where_features_are_named(run: Run, evaluation: Evaluation) -> Event:
    """The statement that set the features apart from the table, or else last changed their number."""
    line = [table for table in run.line_of(evaluation.X) if table in run.makers]
    for table in line:
        if any(source.width != table.width for source in run.sources(table)[:1]):
            return run.makers[table]
    return evaluation.fit or evaluation.event


def copies(run: Run, evaluation: Evaluation) -> Iterator[Finding]:
    """Rows with few possible values repeat by chance, so only varied ones count."""
    whole = evaluation.whole or evaluation.X
    rng = np.random.default_rng(0)
    train = evaluation.fit.X if evaluation.fit else whole
    if len(set(row_keys(rng.permuted(train.values, axis=0)))) < 0.99 * len(train):
        return
    if evaluation.part is None:
        keys = row_keys(whole.values)
        test = [keys[row] for row in evaluation.test_rows()]
        shared = sum(whole.rows[key] > test.count(key) for key in test if whole.rows[key] > 1)
    else:
        assert evaluation.fit is not None
        test = row_keys(evaluation.X.values)
        shared = sum(key in evaluation.fit.X.rows for key in test)
    # Copies in the file would also lie together among the training rows.
    if evaluation.fit and shared > len(test) / 4 and len(train.rows) > 0.99 * len(train):
        evidence = f"{shared:,} of {len(test):,} test rows are training rows too."
        yield Finding("fit_on_test", split_of(run, evaluation).place, evidence)
    elif shared > NOTABLE_SHARE * len(test):
        evidence = f"{shared:,} of {len(test):,} test rows have one."
        yield Finding("copies_on_both_sides", split_of(run, evaluation).place, evidence)


def picks(run: Run, held_out: list[Evaluation]) -> list[Event]:
    """The choices among scores on the last rows to be scored, or on splits of one table that are no folds."""
    scored = [each for each in held_out if each.fit]
    if not scored:
        return []
    last = scored[-1]
    split = split_of(run, last).place
    same = [
        each
        for each in scored
        if each.part is last.part and (each.truth is last.truth or each.prediction is not last.prediction)
    ]
    again = [e for e in scored if e.part and len(e.X) == len(last.X) and _again(run, e, last, split)]
    tested = set(last.test_rows().values())
    folds = bool(tested) and all(tested.isdisjoint(each.test_rows().values()) for each in again)
    values = {each.event.details.get("value") for each in (same if folds else same + again)}
    return [pick for pick in run.of("pick") if values.issuperset(pick.details["among"])]


def _again(run: Run, each: Evaluation, last: Evaluation, split: tuple) -> bool:
    """Whether both are turns of one splitting statement."""
    return split_of(run, each).place == split and split_of(run, each) is not split_of(run, last)
