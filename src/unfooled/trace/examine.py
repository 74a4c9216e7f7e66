"""A whole trace: one plain run, then the probes."""

import os

from unfooled.trace import one_run
from unfooled.trace.after_split import by_test_labels
from unfooled.trace.before_split import by_labels, by_other_rows
from unfooled.trace.evaluations import Evaluation, evaluations, outermost, spare_sets
from unfooled.trace.findings import Finding, Outcome
from unfooled.trace.interpreter import OutOfTimeError, Runs
from unfooled.trace.labels import column_of, guess_target
from unfooled.trace.probes import CannotTellError, Probes
from unfooled.trace.run import Event, Run

MOST_SPLITS = 6


def _first_run(runs: Runs, outcome: Outcome) -> Run:
    base = runs("as it is")
    for error in base.of("error")[:1]:
        outcome.failed_at = error.place
        outcome.doubt = f"{error.details['text']}\nMend that, or give its own interpreter as `--python`."
    if not base.of("end"):
        raise CannotTellError("The run ended abruptly. Check that the analysis runs by itself.")
    return base


def _the_read(runs: Runs, base: Run, scored: list[Evaluation]) -> Event:
    reads = [read for read in base.of("read") if read.writes]
    if runs.data:
        reads = [read for read in reads if read.details["path"] == os.fspath(runs.data.resolve())]
        if not reads:
            raise CannotTellError(f"The run never read a table named {runs.data.name} with pandas or NumPy.")
    used = [read for read in reads if any(read.writes[0] in base.ancestors(each.X) for each in scored[-1:])]
    if len({read.writes[0] for read in used or reads}) != 1 and not runs.data:
        raise CannotTellError("The run did not read exactly one table. Name the one to test with `--data`.")
    return (used or reads)[0]


def _is_held_out(base: Run, each: Evaluation) -> bool:
    return not (each.seen or (each.fit and each.whole and base.same_rows(each.fit.X, each.whole)))


def _shuffled(probes: Probes, outer: list[Evaluation], outcome: Outcome) -> Run:
    """The run with shuffled labels, which also shows whether the target is right, and is a feature."""
    last = max((each.event for each in outer), key=lambda event: event.time)
    shuffled = probes.run("with shuffled labels", probes.relabelled(probes.read.writes[0]), last)
    twins = {each.event.key: each for each in evaluations(shuffled)}
    pairs = [(each, twins[each.event.key]) for each in outer if each.event.key in twins]
    if not pairs:
        raise CannotTellError(f"With shuffled labels, the run does not reach {last.place}.")
    if not any(
        each.truth.digest != twin.truth.digest or probes.moved(each.X, shuffled) for each, twin in pairs
    ):
        raise CannotTellError(f"`{outcome.target}` is not what is scored. Name that column with `--target`.")
    for each, twin in pairs:
        if (
            each.X.width == twin.X.width
            and (one_run.target_columns(each) & one_run.target_columns(twin)).any()
        ):
            outcome.add(
                Finding("target_in_features", one_run.where_features_are_named(probes.base, each).place)
            )
    return shuffled


def _add_honest_score(probes: Probes, finding: Finding, held_out: list[Evaluation]) -> None:
    for each, honest in probes.mended(finding, held_out):
        finding.reported, finding.honest = each.event.details["value"], honest
        finding.evidence += (
            f" With the sampler behind the split, `{each.event.details['name']}` at {each.event.place}"
            f" goes from {finding.reported:.3f} to {honest:.3f}."
        )
        if not probes.runs.full:
            finding.evidence += " Forests and searches were made smaller: `--full` gives your own numbers."
        return


def _check_groups(probes: Probes, each: Evaluation, group: str, column: int, outcome: Outcome) -> None:
    shared = one_run.subjects_on_both_sides(probes.base, each, probes.read.writes[0], column)
    place = one_run.split_of(probes.base, each).place
    if shared is None:
        outcome.doubt = outcome.doubt or f"The rows at {place} could not be followed back to their `{group}`."
    elif shared:
        outcome.add(Finding("groups_on_both_sides", place, f"{shared:,} values of `{group}` are on both."))


def _examine(runs: Runs, target: str | None, group: str | None, outcome: Outcome) -> None:
    base = _first_run(runs, outcome)
    scored = evaluations(base)
    if not scored:
        raise CannotTellError("No score was seen of a model with `fit` and `predict`, on 8 rows or more.")
    read = _the_read(runs, base, scored)
    table = read.writes[0]
    column = column_of(read, target, "--target") if target else guess_target(base, table, scored[-1])
    group_column = column_of(read, group, "--group") if group else 0
    held_out = [each for each in scored if _is_held_out(base, each)]
    for finding in one_run.fitted_on_scored_rows(base, scored, held_out):
        outcome.add(finding)
    if column is None:
        raise CannotTellError("The run does not show which column is predicted. Name it with `--target`.")
    outcome.target = target or "".join(table.names[column : column + 1]) or str(column)
    outer = outermost(base, held_out)
    outer = outer if len(outer) <= MOST_SPLITS else outer[: MOST_SPLITS - 1] + outer[-1:]
    if not outer:
        if outcome.findings:
            return
        raise CannotTellError("The scored rows could not be followed back to a split of the table.")
    if not spare_sets(held_out):
        for pick in one_run.picks(base, held_out):
            outcome.add(Finding("best_of_n", pick.place))
    probes = Probes(runs, base, read, column)
    shuffled = _shuffled(probes, outer, outcome)
    for each in outer:
        for finding in list(one_run.oversampling(base, each)) or by_labels(probes, each, shuffled):
            outcome.add(finding)
        for fit in one_run.transformers_on_all_rows(base, each):
            if fit.details["selects"] and fit.y:
                outcome.add(Finding("feature_selection", fit.place))
        if outcome.verdict != "leak":
            for finding in one_run.copies(base, each):
                outcome.add(finding)
        if group:
            _check_groups(probes, each, group, group_column, outcome)
    if outcome.verdict != "leak":
        for finding in by_test_labels(probes, held_out):
            outcome.add(finding)
    if outcome.verdict == "leak":
        for finding in outcome.findings:
            if finding.kind == "oversampling":
                _add_honest_score(probes, finding, held_out)
        return
    for each in outer:
        for finding in by_other_rows(probes, each):
            outcome.add(finding)
        for fit in one_run.transformers_on_all_rows(base, each):
            outcome.add(Finding("preprocessing", fit.place))


def examine(runs: Runs, target: str | None = None, group: str | None = None) -> Outcome:
    """Trace an analysis. What was found before a probe fails, or the time runs out, still stands."""
    outcome = Outcome(runs.source)
    try:
        _examine(runs, target, group, outcome)
    except CannotTellError as error:
        outcome.doubt = outcome.doubt or str(error)
    except OutOfTimeError:
        outcome.doubt = (
            f"Run {runs.count} passed the limit of {runs.seconds:.0f} s. Raise it with `--seconds`."
        )
    if outcome.failed_at and outcome.verdict != "leak" and not runs.full:
        outcome.doubt = f"{outcome.doubt}\nIf it counts on the length of a loop or a search, add `--full`."
    outcome.runs = runs.count
    outcome.full = runs.full
    return outcome
