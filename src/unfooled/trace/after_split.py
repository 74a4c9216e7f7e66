"""Do the predictions for the test rows depend on the labels of those rows?"""

from collections.abc import Iterator

import numpy as np

from unfooled.trace.before_split import kind_of, uses_only_the_past, with_test_labels_reordered
from unfooled.trace.evaluations import Evaluation, evaluations, spare_sets
from unfooled.trace.findings import Finding
from unfooled.trace.one_run import picks
from unfooled.trace.probes import CannotTellError, Probes, reordering
from unfooled.trace.run import Run
from unfooled.trace.table import alike, following

TRIES = 3
FEW = 15
"""So few labels may keep their order by chance."""


def _first_that_moves(
    probes: Probes,
    scored: list[Evaluation],
    other: Run,
    picked: float = np.inf,
    *,
    same_training: bool = False,
) -> Evaluation | None:
    """Predictions are compared as sets, because a script may sort its results by the label.

    Other rows are no sign of tuning, unless they follow the time at which a test score was `picked`.
    """
    theirs = {each.key: each for each in evaluations(other)}
    for each in scored:
        twin = theirs.get(each.key)
        if not (twin and twin.fit and twin.guess and each.fit and each.guess):
            continue
        if same_training and twin.fit.y.digest != each.fit.y.digest:
            continue
        assert each.prediction and twin.prediction
        pairs = [(each.prediction.out, twin.prediction.out)]
        resampled = not alike(each.truth.vector, scored[0].truth.vector)
        if not resampled and not alike(each.guess.vector, twin.truth.vector):
            pairs.append((each.guess, twin.guess))
        path = probes.first_moved(each.X, other)
        if path and probes.only_chooses_rows(path[-1], other) and each.event.time < picked:
            continue
        if path or any(
            len(a) == len(b) and not alike(np.sort(a.vector), np.sort(b.vector)) for a, b in pairs
        ):
            return each
    return None


def _with_labels_swapped(probes: Probes, evaluation: Evaluation, seed: int) -> Run | None:
    """A run in which the test labels change places as they leave the split."""
    truth = evaluation.truth
    for table in probes.base.makers:
        if len(table) == len(truth):
            columns = np.flatnonzero(following(table.values, truth.vector) | probes.labels[table])
            if any(following(truth.values[:, -1:], table.values[:, column])[0] for column in columns):
                changes = {table.digest: (columns.tolist(), reordering(len(table), seed=seed))}
                return probes.run("with the test labels swapped", changes)
    return None


def _finding(probes: Probes, moved: Evaluation, other: Run, held_out: list[Evaluation]) -> Finding | None:
    base = probes.base
    assert moved.fit and moved.prediction and moved.guess
    probes.require_repeatable(moved.prediction)
    if _first_that_moves(probes, [moved], probes.control):
        raise CannotTellError(f"Two runs with the same seeds differ at {moved.event.place}. Fix its seed.")
    before = [pick for pick in picks(base, held_out) if pick.time < moved.event.time]
    path = probes.first_moved(moved.X, other)
    if path and not before:
        probes.require_steady_sources(path[-1], other)
        kind = kind_of(probes, path[-1], other)
        if kind == "target_encoding" and uses_only_the_past(probes, path[-1], moved):
            return None
        return probes.finding(kind, path[-1], other)
    before = before or [pick for pick in base.of("pick") if pick.time < moved.event.time]
    if before:
        return Finding("tuned_on_test", before[-1].place)
    twin = other.events.get(moved.prediction.key)
    thresholded = not alike(moved.guess.vector, moved.prediction.out.vector)
    if thresholded and twin and twin.out.digest == moved.prediction.out.digest:
        return Finding("tuned_on_test", base.makers.get(moved.guess, moved.event).place)
    searches = [
        e for e in base.of("folds") if e.time < moved.fit.time and e.X and len(e.X) > len(moved.fit.X)
    ]
    return Finding("tuned_on_test", (searches[-1] if searches else moved.fit).place)


def _swapped(test: Evaluation, other: Run | None) -> bool:
    """Whether the other run had other labels or rows there, or took another course for having them."""
    twin = test.twin(other) if other else None
    if other is None or twin is None:
        return other is not None and not other.of("error")
    return (twin.truth.digest, twin.X.digest) != (test.truth.digest, test.X.digest)


def _tuned(probes: Probes, test: Evaluation, held_out: list[Evaluation]) -> Finding | None:
    scored = [each for each in held_out if each.part is test.part]
    for each in scored:
        if each.fit and each.fit.details["stopped_on"] == each.X.digest:
            return Finding("tuned_on_test", each.fit.place, "The fit stops early on the test rows.")
    # A choice among few settings can survive one swap by chance.
    choosing = len({each.guess for each in scored}) > 1 or probes.base.of("folds")
    follows_labels = probes.shuffled and probes.moved(test.X, probes.shuffled)
    picked = min((pick.time for pick in picks(probes.base, held_out)), default=np.inf)
    for seed in range(TRIES if choosing or follows_labels else 1):
        run = with_test_labels_reordered(probes, test, seed)
        moved = run and _first_that_moves(probes, scored, run, picked, same_training=True)
        if run is None:
            run = _with_labels_swapped(probes, test, seed)
            moved = run and _first_that_moves(probes, scored, run, picked)
        if run and moved:
            return _finding(probes, moved, run, held_out)
        if not _swapped(test, run) and np.ptp(test.truth.vector) and len(test.truth) > FEW:
            raise CannotTellError(
                f"The test labels at {test.event.place} could not be changed, so tuning on them is not ruled"
                " out.",
                "Give them a variable of their own where the rows are split.",
            )
    return None


def by_searches(base: Run, outer: list[Evaluation], held_out: list[Evaluation]) -> Iterator[Finding]:
    """A model takes its settings from a search that had the rows on which it is scored."""
    tested = [each for each in held_out if each.fit] or held_out
    wholes = {each.whole for each in outer} - {None}
    for each in [] if spare_sets(base, held_out) else tested:
        for search in map(base.events.__getitem__, (each.fit or each.event).details.get("searched", [])):
            if each.whole and each.whole in wholes and search.X and base.same_rows(search.X, each.whole):
                yield Finding(
                    "tuned_on_test", search.place, related={"Its choice is scored at": each.event.place}
                )


def by_reused_folds(probes: Probes, outer: list[Evaluation], held_out: list[Evaluation]) -> Iterator[Finding]:
    """With no test rows, a search has chosen its settings on every row that is then cross-validated."""
    if any(each.fit for each in held_out):
        return
    wholes = {each.whole for each in outer}
    folds = [each.event for each in held_out if each.whole in wholes and each.event.what == "folds"]
    later = [event for event in folds[1:] if "tried" not in event.details]
    for seed in range(TRIES if later else 0):
        run = probes.run(
            "with shuffled labels", probes.relabelled(probes.read.writes[0], seed=seed), later[-1]
        )
        for event in later:
            theirs, again = (each.events.get(event.key, event) for each in (run, probes.control))
            if theirs.details["settings"] != event.details["settings"] == again.details["settings"]:
                chooser = [each for each in folds if each.time < event.time][-1]
                yield Finding(
                    "tuned_on_test", chooser.place, related={"Its choice is scored at": event.place}
                )
                return
    if folds and all(event.details.get("tried", 0) > 1 for event in folds):
        yield Finding("best_of_n", folds[-1].place, "The search's own best score is the only one.")


def by_test_labels(probes: Probes, held_out: list[Evaluation]) -> Iterator[Finding]:
    """Tuning on validation rows is honest if other rows, which no choice has touched, are scored too."""
    scored = [each for each in held_out if each.fit and each.part]
    parts = {table for each in scored for table in (each.part, each.X)}
    whole_sets = [each for each in scored if each.whole not in parts] or scored
    last = [each for each in whole_sets if each.part is whole_sets[-1].part]
    last = [each for each in last if alike(each.truth.vector, last[0].truth.vector)]
    finding = _tuned(probes, last[-1], scored) if last else None
    if finding and all(_tuned(probes, each, scored) for each in spare_sets(probes.base, scored)[-2:]):
        yield finding
