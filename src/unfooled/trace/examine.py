"""A whole trace: one plain run, then the probes."""

import os
from contextlib import suppress

from unfooled.errors import UserError
from unfooled.plan.table import Group
from unfooled.trace import one_run
from unfooled.trace.after_split import by_reused_folds, by_searches, by_test_labels
from unfooled.trace.before_split import by_earlier_choice, by_labels, by_other_rows
from unfooled.trace.evaluations import Evaluation, evaluations, outermost, spare_sets
from unfooled.trace.findings import Finding, Outcome
from unfooled.trace.interpreter import OutOfTimeError, Runs
from unfooled.trace.labels import column_of, guess_target
from unfooled.trace.probes import CannotTellError, Probes
from unfooled.trace.repairs import add_honest_score, reads_the_target
from unfooled.trace.run import Event, Run
from unfooled.trace.subjects import declared_subjects, likely_subjects

MOST_SPLITS = 6
OF_SHRINKING = ("ValueError", "IndexError", "KeyError", "AssertionError", "NaN")
"""The failures that a shorter loop or a smaller search can cause."""
REMEDIES = {
    "ModuleNotFoundError": "Install it, or give the analysis's own interpreter as `--python`.",
    "FileNotFoundError": "If that is the table, give it as `--data`, under the same name.",
    "EOFError": "A traced run has no keyboard. Trace a copy without this line.",
    "PermissionError": "",
    "SystemExit": "A traced script gets no arguments. Give them defaults.",
}
NAME_IT = "Name the predicted column with `--target`."
REMEDY = "Mend that, or give the analysis's own interpreter as `--python`."


def _first_run(runs: Runs, outcome: Outcome) -> Run:
    base = runs("as it is")
    outcome.shrunk = bool(base.of("shrunk"))
    for error in base.of("error")[:1]:
        outcome.failed_at, outcome.failure = error.place, error.details["kind"]
        said = " ".join(error.details["text"].split())[:300]
        outcome.cast_doubt(f"{outcome.failure}: {said}", REMEDIES.get(error.details["kind"], REMEDY))
    if not base.of("end"):
        raise CannotTellError("The run ended abruptly. Check that the analysis runs by itself.")
    return base


def _the_labels(runs: Runs, base: Run, last: Evaluation, target: str | None) -> tuple[Event, int | None]:
    """The read that brings in the labels, and their column. Reads that feed the scored rows come first."""
    reads = [read for read in base.of("read") if read.writes]
    if runs.data:
        reads = [read for read in reads if read.details["path"] == os.fspath(runs.data.resolve())]
    if not reads:
        which = f"a table named {runs.data.name}" if runs.data else "a table"
        raise CannotTellError(f"The run never read {which} with pandas or NumPy.")
    line, ancestors = base.line_of(last.X), base.ancestors(last.X)
    reads.sort(key=lambda read: (read.writes[0] not in line, read.writes[0] not in ancestors))
    for read in reads:
        with suppress(UserError):
            column = (
                column_of(read, target, "--target") if target else guess_target(base, read.writes[0], last)
            )
            if column is not None:
                return read, column
    return reads[0], column_of(reads[0], target, "--target") if target else None


def _is_held_out(base: Run, each: Evaluation) -> bool:
    return not (each.seen or (each.fit and each.whole and base.same_rows(each.fit.X, each.whole)))


def _shuffled(probes: Probes, outer: list[Evaluation], outcome: Outcome) -> Run:
    """The run with shuffled labels, which also shows whether the target is right, and is a feature.

    Scores of another column are taken out of `outer`: for them, the target is a fair feature.
    """
    last = max((each.event for each in outer), key=lambda event: event.time)
    until = None if last.what == "predict_few" else last
    shuffled = probes.shuffled = probes.run(
        "with shuffled labels", probes.relabelled(probes.read.writes[0]), until
    )
    twins = {each.key: each for each in evaluations(shuffled)}
    pairs = [(each, twins[each.key]) for each in outer if each.key in twins]
    if not pairs:
        raise CannotTellError(f"With shuffled labels, the run does not reach {last.place}.")
    others = [
        each
        for each, twin in pairs
        if outcome.target not in each.truth.names and not _labels_moved(probes, each, twin, shuffled)
    ]
    if len(others) == len(pairs):
        raise CannotTellError(f"`{outcome.target}` is not what is scored.", NAME_IT)
    for each in others:
        outer.remove(each)
        if not outcome.target_given:
            outcome.cast_doubt(f"{each.event.place} scores another column than `{outcome.target}`.", NAME_IT)
    for each, twin in (pair for pair in pairs if pair[0] in outer):
        if (
            each.X.width == twin.X.width
            and (one_run.target_columns(each) & one_run.target_columns(twin)).any()
        ):
            place = one_run.where_features_are_named(probes.base, each).place
            if reads_the_target(probes, each):
                outcome.add(Finding("target_in_features", place))
    return shuffled


def _labels_moved(probes: Probes, each: Evaluation, twin: Evaluation, shuffled: Run) -> bool:
    """Rows that are sorted by the label keep their labels, and change their features."""
    if each.truth.digest != twin.truth.digest or (
        each.fit and twin.fit and each.fit.y.digest != twin.fit.y.digest
    ):
        return True
    return any(probes.only_chooses_rows(table, shuffled) for table in probes.first_moved(each.X, shuffled))


def _check_subjects(probes: Probes, outer: list[Evaluation], group: Group | None, outcome: Outcome) -> None:
    base, read = probes.base, probes.read
    known = [declared_subjects(base, read, group)] if group else likely_subjects(read, str(outcome.target))
    kind = "groups_on_both_sides" if group else "likely_groups_on_both_sides"
    for subjects in known:
        for each in outer:
            shared, place = subjects.on_both_sides(base, each), one_run.split_of(base, each).place
            if shared:
                outcome.add(
                    Finding(kind, place, f"Going by `{subjects.column}`, that is {shared:,} of them.")
                )
            elif shared is None and group:
                lost = f"The rows at {place} could not be followed back to their `{group.column}`."
                outcome.cast_doubt(lost)


def _before_the_split(probes: Probes, outer: list[Evaluation], outcome: Outcome) -> None:
    base, shuffled = probes.base, _shuffled(probes, outer, outcome)
    for each in outer:
        for finding in list(one_run.oversampling(base, each)) or by_labels(probes, each, shuffled):
            outcome.add(finding)
        for finding in by_earlier_choice(probes, each, shuffled):
            outcome.add(finding)
        for fit in one_run.transformers_on_all_rows(base, each):
            if fit.details["selects"] and fit.y:
                outcome.add(Finding("feature_selection", fit.place))
        if outcome.verdict != "leak":
            for finding in one_run.copies(base, each):
                outcome.add(finding)


def _examine(runs: Runs, target: str | None, group: Group | None, outcome: Outcome) -> None:
    base = _first_run(runs, outcome)
    scored = evaluations(base)
    if not scored:
        raise CannotTellError("No score was seen of a model with `fit` and `predict`, on 8 rows or more.")
    held_out = [each for each in scored if _is_held_out(base, each)]
    read, column = _the_labels(runs, base, (held_out or scored)[-1], target)
    for finding in one_run.fitted_on_scored_rows(base, scored, held_out):
        outcome.add(finding)
    if column is None:
        raise CannotTellError("The run does not show which column is predicted.", NAME_IT)
    outcome.target = target or "".join(read.writes[0].names[column : column + 1]) or str(column)
    probes = Probes(runs, base, read, column)
    outer = outermost(base, held_out)
    outer = outer if len(outer) <= MOST_SPLITS else outer[: MOST_SPLITS - 1] + outer[-1:]
    if outer:
        _probe(probes, outer, held_out, group, outcome)
    elif not outcome.findings:
        raise CannotTellError("The scored rows could not be followed back to a split of the table.")
    # With two faults, mending one gives no honest score.
    worst = [finding for finding in outcome.findings if finding.level == outcome.findings[0].level]
    if len(worst) == 1 and worst[0].kind == "fit_on_test":
        add_honest_score(probes, worst[0], [e for e in scored if e.fit and e.fit.place == worst[0].place])
    elif len(worst) == 1:
        wholes = {each.whole for each in outer}
        add_honest_score(probes, worst[0], [each for each in held_out if each.whole in wholes])


def _probe(
    probes: Probes, outer: list[Evaluation], held_out: list[Evaluation], group: Group | None, outcome: Outcome
) -> None:
    """A leak disturbs the later probes, so they are made only while there is none."""
    if not spare_sets(probes.base, held_out):
        splits = [[each for each in held_out if each.whole is split.whole] for split in outer]
        for scored in [held_out, *splits]:
            for pick in one_run.picks(probes.base, scored):
                outcome.add(Finding("best_of_n", pick.place))
    _before_the_split(probes, outer, outcome)
    _check_subjects(probes, outer, group, outcome)
    for finding in by_searches(probes.base, outer, held_out):
        outcome.add(finding)
    if outcome.verdict != "leak":
        for finding in [*by_test_labels(probes, held_out), *by_reused_folds(probes, outer, held_out)]:
            outcome.add(finding)
    for each in outer if outcome.verdict != "leak" else []:
        for finding in by_other_rows(probes, each):
            outcome.add(finding)
        for fit in one_run.transformers_on_all_rows(probes.base, each):
            outcome.add(Finding("preprocessing", fit.place))


def _outcome(runs: Runs, target: str | None, group: Group | None) -> Outcome:
    """What was found before a probe fails, or the time runs out, still stands."""
    outcome = Outcome(runs.source, target_given=bool(target))
    try:
        _examine(runs, target, group, outcome)
    except CannotTellError as error:
        outcome.cast_doubt(*error.args)
    except OutOfTimeError:
        late = f"Run {runs.count} passed the limit of {runs.seconds:.0f} s."
        outcome.cast_doubt(late, "Raise it with `--seconds`.")
    outcome.runs = runs.count
    outcome.full = runs.full
    return outcome


def _gets_further_at_full_size(runs: Runs, outcome: Outcome) -> bool:
    with suppress(OutOfTimeError):
        run = runs("at its own size", full=True)
        return bool(run.of("end")) and [error.place for error in run.of("error")[:1]] != [outcome.failed_at]
    return False


def examine(runs: Runs, target: str | None = None, group: Group | None = None) -> Outcome:
    """Trace an analysis, and again at its own size if it failed only for being made smaller."""
    outcome = _outcome(runs, target, group)
    if not (outcome.shrunk and outcome.failure in OF_SHRINKING):
        return outcome
    if outcome.verdict == "leak":
        outcome.remedy = "If it counts on the length of a loop or a search, add `--full`."
    elif _gets_further_at_full_size(runs, outcome):
        runs.full = True
        return _outcome(runs, target, group)
    return outcome
