"""Which predictions were scored, against what, and where their rows were split off."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from unfooled.trace.run import Event, Run
from unfooled.trace.source import Place
from unfooled.trace.table import Table, alike, positions

FEWEST_FOLDS = 5


@dataclass(eq=False)
class Evaluation:
    """A scored prediction, or a cross-validation whose folds are not followed, which has no `fit`."""

    event: Event
    X: Table
    truth: Table
    whole: Table | None
    """The table that reached the split. None if the test rows come from a file of their own, or are lost."""
    part: Table | None = None
    """The scored rows as they left the split."""
    fit: Event | None = None
    prediction: Event | None = None
    guess: Table | None = None
    """What was scored, which may be the prediction after a threshold."""

    @property
    def key(self) -> tuple:
        """Finds it in another run. One statement may score several predictions by hand."""
        by_hand = self.event.what == "step"
        return self.event.key, self.prediction.key if self.prediction and by_hand else None

    @property
    def seen(self) -> bool:
        """Whether the model was fitted on the scored rows."""
        if self.fit is None:
            return False
        train = self.fit.X
        if len(train) == len(self.X) or self.whole is None:
            return train.rows == self.X.rows or train.within(self.X) or self.X.within(train)
        distinctive = len(train.rows) > 0.5 * len(train) and len(self.X.rows) > 0.9 * len(self.X)
        is_training_part = len(self.X) > len(self.whole) / 2
        return self.X.within(train) and (distinctive or is_training_part or len(train) == len(self.whole))

    def twin(self, other: Run) -> "Evaluation | None":
        """The evaluation that another run made in its place."""
        return next((each for each in evaluations(other) if each.key == self.key), None)

    def test_rows(self) -> dict[int, int]:
        """For each scored row, its position in `whole`."""
        if self.part is None or self.whole is None:
            return {row: row for row in self.event.details.get("test", [])}
        return positions(self.part, self.whole)


def _other_files(run: Run, *tables: Table) -> bool:
    return len({run.makers[t] for t in tables if t in run.makers and run.makers[t].what == "read"}) == len(
        tables
    )


def _evaluation(run: Run, event: Event, prediction: Event, truth: Table, guess: Table) -> Evaluation | None:
    fit = run.events.get(prediction.details["fit"])
    if fit is None or fit.X is None or fit.y is None:
        return None
    if any(
        other.out is fit.y and other.time < min(fit.time, _made_at(run, fit.y)) for other in run.of("predict")
    ):
        return None  # A model that imitates another's predictions has seen no labels.
    line = run.line_of(prediction.X)
    cut = next((i for i, table in enumerate(line) if len(table) > len(prediction.X)), None)
    whole, part = (None, None) if cut is None else (line[cut], line[cut - 1])
    if cut is None and _other_files(run, line[-1], run.line_of(fit.X)[-1]):
        part = line[-1]
    return Evaluation(event, prediction.X, truth, whole, part, fit, prediction, guess)


def _by_metric(run: Run, score: Event) -> Evaluation | None:
    """The arguments may come in either order, and the prediction may have been rounded or renamed."""
    truth, guess = score.reads
    recent = [p for p in reversed(run.of("predict")) if p.time < score.time and len(p.out) == len(truth)]
    for prediction in recent:
        if alike(prediction.out.vector, guess.vector):
            return _evaluation(run, score, prediction, truth, guess)
        if alike(prediction.out.vector, truth.vector):
            return _evaluation(run, score, prediction, guess, truth)
    if recent and _made_at(run, truth) > recent[0].time > _made_at(run, guess):
        truth, guess = guess, truth
    return _evaluation(run, score, recent[0], truth, guess) if recent else _pooled(run, score)


def _pooled(run: Run, score: Event) -> Evaluation | None:
    """Predictions that were gathered from a loop over folds are judged by the last fold."""
    earlier = [p for p in run.of("predict") if p.time < score.time and len(p.out) < len(score.reads[0])]
    found = _evaluation(run, score, earlier[-1], score.reads[0], earlier[-1].out) if earlier else None
    if found is None or found.whole is None or len(found.whole) != len(found.truth):
        return None
    rows = list(found.test_rows().values())
    for truth, guess in (score.reads, reversed(score.reads)):
        if alike(guess.vector[rows], earlier[-1].out.vector):
            return replace(found, truth=Table(truth.digest, truth.values[rows], truth.names, truth.flat))
    return None


def _made_at(run: Run, table: Table) -> float:
    return run.makers[table].time if table in run.makers else np.inf


def _by_hand(run: Run, prediction: Event) -> Evaluation | None:
    """A statement that reads both a prediction and labels of the same length is taken to score it."""
    fit = run.events.get(prediction.details["fit"])
    if fit is None or fit.y is None:
        return None
    guesses = {prediction.out}
    outs = {other.out for other in run.of("predict")}
    classes = np.unique(fit.y.vector)
    for step in run.of("step"):
        if (
            step.time > prediction.time
            and not step.details["inline"]
            and (read := [table for table in step.reads if table in guesses])
        ):
            for table in step.reads:
                labels = len(classes) > 10 or np.isin(table.vector, classes).all()
                if (
                    table.flat
                    and len(table) == len(prediction.out)
                    and labels
                    and table not in guesses | outs
                ):
                    return _evaluation(run, step, prediction, table, read[0])
            guesses.update(table for table in step.writes if len(table) == len(prediction.out))
    return None


def _one_at_a_time(run: Run) -> Iterator[Evaluation]:
    """Leave-one-out by hand: a line that predicts a few rows with each of many fits on part of a table."""
    turns: dict[Place, list[Event]] = defaultdict(list)
    for event in run.of("predict_few"):
        turns[event.place].append(event)
    for events in turns.values():
        fit = run.events.get(events[0].details["fit"])
        if fit and fit.X and fit.y and len({event.details["fit"] for event in events}) >= FEWEST_FOLDS:
            whole = next((table for table in run.line_of(fit.X) if len(table) > len(fit.X)), None)
            if whole:
                yield Evaluation(events[0], fit.X, fit.y, whole)


def evaluations(run: Run) -> list[Evaluation]:
    found = [each for score in run.of("score") if (each := _by_metric(run, score))]
    scored = {each.prediction for each in found}
    found += [each for p in run.of("predict") if p not in scored and (each := _by_hand(run, p))]
    found += [Evaluation(e, e.X, e.y, e.X) for e in run.of("folds") if e.X is not None and e.y is not None]
    found += _one_at_a_time(run)
    return sorted(found, key=lambda each: each.event.time)


def outermost(run: Run, held_out: list[Evaluation]) -> list[Evaluation]:
    """One evaluation for each table that was split, less those inside the training rows of another."""
    first: dict[Table, Evaluation] = {}
    for each in held_out:
        if each.whole is not None and (each.whole not in first or first[each.whole].fit is None):
            first[each.whole] = each
    splits = {run.makers[each.part] for each in held_out if each.part and each.whole}
    tested = {each.part for each in held_out}

    def inner(whole: Table) -> bool:
        line = run.ancestors(whole)
        trained = any(each.fit and each.fit.X in line and each.whole in line[:-1] for each in held_out)
        return trained or any(run.makers[table] in splits and table not in tested for table in line)

    in_own_file = [each for each in held_out if each.part and each.whole is None][:1]
    if in_own_file:
        trained = run.ancestors(in_own_file[0].fit.X) if in_own_file[0].fit else []
        first = {whole: each for whole, each in first.items() if run.line_of(whole)[-1] not in trained}
    return [each for whole, each in first.items() if not inner(whole)] + in_own_file


def _apart(run: Run, a: Table, b: Table) -> bool:
    """Rows are compared where they were read, if they can be followed there: scaling makes any two unlike."""
    (root, ours), (other_root, theirs) = (run.origins(table).popitem() for table in (a, b))
    if root is other_root and min((ours >= 0).mean(), (theirs >= 0).mean()) > 0.5:
        return np.isin(ours[ours >= 0], theirs).mean() < 0.5
    return (a.rows & b.rows).total() < len(a) / 2


def spare_sets(run: Run, held_out: list[Evaluation]) -> list[Evaluation]:
    """Other scored rows beside the last, as in a split in three. Folds are none: they train each other.

    Nor are the rows of an analysis of another table.
    """
    scored = [(each, each.fit.X) for each in held_out if each.fit and each.part]
    if not scored:
        return []
    last, trained = scored[-1]
    spare = {
        each.part: each
        for each, own in scored
        if each.X.width == last.X.width
        and run.line_of(own)[-1] is run.line_of(trained)[-1]
        and _apart(run, each.X, last.X)
        and _apart(run, each.X, trained)
        and _apart(run, last.X, own)
    }
    return list(spare.values())
