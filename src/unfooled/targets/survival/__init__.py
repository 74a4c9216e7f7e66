"""A time to an event, which follow-up may end before: survival."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.errors import AnalysisError, UserError
from unfooled.plan.model import Plan
from unfooled.plan.table import AT_THE_HORIZON, Data
from unfooled.records.diagnostics import Diagnostics
from unfooled.stats.association import rank_scores, renumbered
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Floats, Ints, Outputs
from unfooled.stats.sample import Sample
from unfooled.stats.search import Found
from unfooled.stats.segments import quantile_bins, segment_means
from unfooled.stats.survival import by_horizon, exits, log_rank_scores, signed, structured, times
from unfooled.stats.weights import Phantoms
from unfooled.targets.classes import Classes
from unfooled.targets.contract import Part, Target, as_floats, traded_whole
from unfooled.targets.numbers import Numbers
from unfooled.targets.survival.diagnostics import diagnose
from unfooled.targets.survival.metrics import survival_metrics

EVENTS = "events"
ENOUGH_EVENTS = 30


def _risk_outputs(risks: Floats, chances: Floats | None) -> Outputs:
    """From (B, n) risk scores, and any probabilities of the event by the horizon."""
    return Outputs(risks, risks[..., None], None if chances is None else np.stack([1 - chances, chances], -1))


@dataclass(frozen=True)
class Survival(Target):
    """`y` is the time of the event, or minus the time of censoring. The table's column is coded so already.

    Outputs are risk scores, higher for an earlier event, with any probability of the event by the horizon.
    """

    task = "survival"
    order = 10
    plain_metric = "c_index"
    usual_score = "a C-index"
    metric_tasks = ("survival",)

    event: str = "event"
    """The name of the column that says how follow-up ended."""

    def __str__(self) -> str:
        return "a time to event"

    @classmethod
    def recognises(cls, frame: pd.DataFrame, data: Data) -> bool:
        return data.event is not None

    @classmethod
    def read(cls, frame: pd.DataFrame, data: Data) -> Self:
        if data.event is None:
            raise UserError(
                "A time to event needs `data.event`: the column that says whether the event was seen."
            )
        if not (frame[data.target] > 0).any():
            raise UserError(
                f"No row to explore has the event of `{data.event.column}`. Check `data.positive`."
            )
        return cls(data.target, event=data.event.column)

    def with_positive(self, label: str | None) -> Self:
        """The positive label is the event's, which the column's coding has used up."""
        return self

    def settled(self, frame: pd.DataFrame, data: Data) -> Self:
        """By default the horizon is the median follow-up, to two digits, or else the median event's time."""
        assert data.event
        y = self.encode(frame)
        time, horizon = times(y), data.event.horizon
        first = time[y > 0].min(initial=time.max())
        if horizon is None:
            middle = np.median(time) if np.median(time) > first else np.median(time[time >= first])
            horizon = min(time.max(), max(first, float(f"{middle:.2g}")))
        elif not first <= horizon <= time.max():
            raise UserError(
                f"`data.event.horizon` is {horizon:g}, but the explored rows have their first event at"
                f" {first:.3g} and are followed until {time.max():.3g}. Give a time between those, in the"
                f" units of `{self.column}`."
            )
        return replace(self, event=data.event.column, horizon=float(horizon))

    def check_plan(self, plan: Plan) -> None:
        """What decides may not rest on a default that moves with the rows."""
        event, decision = plan.table.event, plan.decision
        if event and decision.at_the_horizon and event.horizon is None:
            raise UserError(
                "`decision` has a metric at the horizon, so the plan must say when that is. Under `data`,"
                f" write `event: {{column: {event.column}, horizon: {self.horizon:g}}}`, with your own time."
            )
        if plan.registered and decision.metric in AT_THE_HORIZON:
            raise UserError(
                f"A registered test by `{decision.metric}` could take a pattern in who is censored for"
                " signal. Set `metric: c_index` under `decision`; the other metrics are still reported."
            )

    @property
    def _horizon(self) -> float:
        assert self.horizon is not None
        return self.horizon

    @property
    def own_metrics(self) -> dict[str, Metric]:
        return survival_metrics(self._horizon)

    def encode(self, frame: pd.DataFrame) -> Floats:
        return frame[self.column].to_numpy(dtype=float)

    def shown(self, y: Floats) -> NDArray:
        return structured(y)

    def stored(self, y: Floats) -> Floats:
        return y

    def label_columns(self, y: Floats) -> dict[str, NDArray]:
        return {self.column: times(y), self.event: (y > 0).astype(int)}

    def summary(self, y: Floats) -> dict[str, Any]:
        return {"task": self.task, "classes": {EVENTS: int(np.sum(y > 0))}, "positive": None}

    def class_of(self, y: Floats) -> Ints:
        return renumbered((y > 0).astype(np.intp))

    @property
    def counted(self) -> list:
        return [EVENTS]

    def class_units(self, y: Floats, unit: Ints) -> Ints:
        """Only events tell anything, so folds, the holdout and power count the units that have one."""
        return np.array([len(np.unique(unit[y > 0]))])

    def having(self, code: int) -> str:
        return "with an event"

    def scarcity(self, code: int, count: int) -> str:
        return f"only {count} independent {'unit has' if count == 1 else 'units have'} an event"

    def unit_strata(self, y: Floats, unit: Ints) -> Ints:
        """Units without an event; then the others, by how soon they have one."""
        struck = np.flatnonzero(segment_means(y > 0, unit))
        strata = np.zeros(unit.max() + 1, dtype=np.intp)
        soon = segment_means(log_rank_scores(y), unit)[struck]
        strata[struck] = 1 + quantile_bins(soon, int(np.clip(len(struck) // 20, 1, 5)))
        return strata

    @property
    def fewest_sealed(self) -> int:
        return 5

    def traded(self, y: Floats, unit: Ints, stratum: Ints, source: Ints, donor: Ints) -> Floats:
        return traded_whole(y, unit, stratum, source, donor)

    @property
    def returned_columns(self) -> list:
        return ["score", "probability"]

    def outputs(self, values: NDArray) -> Outputs:
        numbers = as_floats(values, values[0, 0]).T
        if ((numbers[1:] < 0) | (numbers[1:] > 1)).any():
            raise AnalysisError(
                "Its second column is not a probability. Give a risk score, and then, if it has one, the"
                " probability of the event by the horizon."
            )
        return _risk_outputs(numbers[:1], numbers[1:] if len(numbers) > 1 else None)

    def made_up(self, places: Floats, like: Floats | None) -> tuple[Floats, Floats, Floats]:
        time = 1 + 99 * places if like is None else np.quantile(times(like), places)
        y = signed(time, np.arange(len(time)) % 3 > 0)
        return y, 1 - places[:, None], np.random.default_rng(1).random((3, len(y), 1))

    def guessed(self, guess: Floats) -> Outputs:
        """The last column is taken as both the score and the probability."""
        return _risk_outputs(guess.T[-1:], guess.T[-1:])

    def _risk_by_horizon(self, known: Floats) -> Floats:
        """Kaplan and Meier's estimate, for each of (B, n) labels."""
        case, weights = by_horizon(known, self._horizon)
        return np.minimum(1, (case * weights).mean(axis=1))

    def constant(self, metric: Metric, known: Floats, site: Ints, sites: int, found: Found) -> Outputs:
        parts = (known[:, site == code] if code in site else known for code in range(sites))
        chances = np.column_stack(list(map(self._risk_by_horizon, parts)))
        return _risk_outputs(chances, chances)

    def carried(self, earlier: Floats, known_earlier: Floats, known: Floats) -> Outputs:
        """The sooner the last row left, the higher the risk. Every row gets the usual probability."""
        usual = self._risk_by_horizon((known if len(known) else earlier)[None])
        return _risk_outputs(1 / (1 + times(earlier[None])), np.full((1, len(earlier)), usual[0]))

    def phantoms(self, ours: Sample, theirs: Sample, explored: list[Sample]) -> Phantoms:
        """Two first events and two longest survivors, at our lowest and highest risk and their usual one."""
        y, our_risks = ours.y[0], ours.outputs.scores[0, :, 0]
        scores = log_rank_scores(y)
        usual = []
        for members in (np.flatnonzero(y > 0), np.flatnonzero(scores <= np.median(scores))):
            usual += [members[np.argsort(theirs.outputs.scores[0, members, 0])[len(members) // 2]]] * 2
        extremes = np.array([our_risks.argmin(), our_risks.argmax()] * 2)
        labels = np.repeat([y[y > 0].min(), -np.abs(y).max()], 2)
        own, other = ours.outputs.rows(extremes), theirs.outputs.rows(np.array(usual))
        return Phantoms(labels, own, other, ours.cell[extremes], 0.25, scores)

    def errors(self, sample: Sample) -> Floats:
        """What a straight line through the ranks of the risks leaves of the log-rank scores."""
        scores, ranks = log_rank_scores(sample.y[0]), rank_scores(sample.outputs.predictions)[0]
        return scores - ranks * np.mean(scores * ranks)

    def diagnostics(self, candidate: str, sample: Sample) -> Diagnostics:
        return diagnose(candidate, sample, self._horizon)

    def prediction_columns(self, sample: Sample) -> dict[str, Any]:
        y, risks, chances = sample.y[0], sample.outputs.predictions[0], sample.outputs.probabilities
        return {
            "truth": times(y),
            "prediction": risks,
            "score": risks,
            "event": (y > 0).astype(int),
            f"probability_by_{self._horizon:g}": None if chances is None else chances[0, :, 1],
        }

    def ordinal(self, y: Floats) -> Floats:
        return log_rank_scores(y)

    def leak_pairs(self, sample: Sample, *, hard: bool) -> list[tuple[NDArray, NDArray]]:
        return [(log_rank_scores(sample.y), sample.outputs.predictions)]

    def planted(self, y: Floats, latent: Floats, *, equal: bool) -> Floats:
        """The highest latent value leaves first. With `equal` every row has the event."""
        labels = np.abs(y) if equal else y.copy()
        labels[np.argsort(latent)] = labels[np.argsort(log_rank_scores(labels))]
        return labels

    def wrong_labels(
        self, y: Floats, unseen: Ints, test: Ints, rng: np.random.Generator, *, real: bool
    ) -> list[NDArray]:
        """Each with the other ending, at the mirrored time; and nearly all with an early event."""
        wrong, lopsided, lengths = y.copy(), y.copy(), np.sort(np.abs(y))
        mirrored = lengths[::-1][np.argsort(np.argsort(exits(y)))]
        wrong[unseen] = -np.sign(y[unseen]) * mirrored[unseen]
        wrong[test[0]] = abs(wrong[test[0]])  # code may refuse a fold with no event
        lopsided[unseen] = rng.choice(lengths[: len(y) // 2 + 1], len(unseen))
        lopsided[test[0]] = -lengths[-1] if len(test) > 2 else lopsided[test[0]]
        return [wrong, lopsided]

    def output_scale(self, y: Floats, scores: Floats) -> float:
        return scores.std()

    def control(self, column: pd.Series) -> tuple[Self, Floats]:
        """The higher the value, the sooner the event."""
        levels = pd.factorize(column, sort=True)[0]
        return self, (levels.max() + 1.0 - levels) * 2 * self._horizon / (levels.max() + 1)

    def parts(self, y: Floats) -> list[Part]:
        """Whether the event was seen, and when. The day of entry alone can set a censored row's time."""
        everyone, events = np.arange(len(y)), np.flatnonzero(y > 0)
        timed = events if len(events) >= ENOUGH_EVENTS else everyone
        when = Part(Numbers(self.column), times(y[timed]), timed)
        if len(events) in (0, len(y)):
            return [when]
        seen = Classes(self.event, np.array(["censored", "event"], dtype=object), positive=1)
        return [Part(seen, (y > 0).astype(np.intp), everyone), when]

    def lines(self, y: Floats) -> Floats:
        return log_rank_scores(y[None])

    def label_scores(self, y: Floats) -> Floats:
        scores = self.lines(y)
        return scores / (scores.std() or 1.0)

    def strata(self, y: Floats) -> Ints:
        """The censored rows; then up to five ranges of the events' times."""
        strata = np.zeros(len(y), dtype=np.intp)
        strata[y > 0] = 1 + quantile_bins(y[y > 0], int(np.clip(np.sum(y > 0) // 10, 1, 5)))
        return renumbered(strata)


TARGET = Survival
