"""All that the one look records beside the gain."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd

from unfooled.design import Design
from unfooled.paper.cohorts import characteristics, headcount
from unfooled.paper.curves import curves_of
from unfooled.paper.levels import MISSING, has_levels, named_levels, thirds
from unfooled.paper.measures import ANY_NUMBER, Measure, distinct, measured, usual_measures
from unfooled.paper.omissions import Omissions
from unfooled.records.paper import Evaluation, Measured, Secondary, Subgroup
from unfooled.stats.outputs import Ints
from unfooled.stats.sample import Sample
from unfooled.targets.spelling import as_text

MOST_COLUMNS = 40
MOST_SUBGROUPS = 20
"""Of one column."""
FEWEST_TO_SCORE = 10
T = TypeVar("T")


@dataclass(frozen=True)
class Scoring:
    """Every row of a study, and the predictions for those that are scored."""

    frame: pd.DataFrame
    design: Design
    rows: Ints
    """The scored rows, in the order of the samples."""
    samples: dict[str, Sample]
    """By name: the nominee's, the baseline's, and then any others'."""
    declared: Measure
    alpha: float
    further: list[Measure] = field(default_factory=list)
    """Those that the plan asks for beside the usual ones."""
    columns: list[str] = field(default_factory=list)
    """For the table of cohorts, the most wanted first."""
    subgroups: list[str] = field(default_factory=list)
    held_out: bool = True
    """False where the predictions are cross-validated, so that there is only one cohort."""
    gain_limits: tuple[float, float] | None = None
    """The interval that decides."""

    @property
    def unit(self) -> Ints:
        return self.design.unit[self.rows]

    @property
    def scored(self) -> np.ndarray:
        return np.isin(np.arange(len(self.frame)), self.rows) | (not self.held_out)

    @property
    def measures(self) -> list[Measure]:
        return distinct([self.declared, *usual_measures(self.design.target)])


def _metrics(scoring: Scoring, name: str, omissions: Omissions) -> list[Measured]:
    """A metric of the user's own may raise, so each of the further ones is tried by itself."""
    found: list[Measured] = []
    usual = scoring.measures
    further = distinct([*usual, *scoring.further])[len(usual) :]
    for what, measures in [("The metrics", usual), *((f"`{each.name}`", [each]) for each in further)]:
        with omissions.noting(f"{what} of `{name}`"):
            found += measured(measures, scoring.samples[name], scoring.unit, scoring.alpha)
    return found


def _with_one_interval(scoring: Scoring, own: list[Measured], baseline: list[Measured]) -> list[Measured]:
    """Over a baseline whose score cannot vary, as a guess's AUC, the score and the gain are one quantity."""
    if (
        not (scoring.gain_limits and own and baseline)
        or baseline[0].value is None
        or baseline[0].lower is not None
    ):
        return own
    ends = baseline[0].value + scoring.declared.sign * np.array(scoring.gain_limits)
    lower, upper = np.clip(np.sort(ends), *scoring.declared.bounds or ANY_NUMBER).tolist()
    return [own[0].model_copy(update={"lower": lower, "upper": upper}), *own[1:]]


def _subgroups(scoring: Scoring, name: str) -> Iterator[Subgroup]:
    """A measurement is cut at the thirds of the rows that the models were fitted on."""
    whole = scoring.frame[name]
    column, reference = whole.iloc[scoring.rows], whole[~scoring.scored] if scoring.held_out else whole
    levels = (
        named_levels(column, scoring.unit, MOST_SUBGROUPS) if has_levels(whole) else thirds(column, reference)
    )
    if column.isna().any():
        levels[MISSING] = column.isna().to_numpy()
    for level, inside in levels.items():
        places = np.flatnonzero(inside)
        counts = headcount(scoring.design.rows(scoring.rows[places]))
        own: list[Measured] = []
        baseline: list[Measured] = []
        if (
            counts.units >= min(FEWEST_TO_SCORE, len(np.unique(scoring.unit)))
            and counts.rows >= FEWEST_TO_SCORE
        ):
            score = partial(measured, unit=scoring.unit[places], alpha=scoring.alpha)
            nominee, other, *_ = scoring.samples.values()
            own, baseline = (
                score(scoring.measures, nominee.rows(places)),
                score([scoring.declared], other.rows(places)),
            )
        yield Subgroup(column=name, level=level, counts=counts, metrics=own, baseline_metrics=baseline)


def _described(scoring: Scoring) -> pd.DataFrame:
    """The columns of the table of cohorts. A time to event is shown as the two that it was made of."""
    target, frame = scoring.design.target, scoring.frame
    outcome = {} if target.horizon is None else target.label_columns(scoring.design.y)
    names = [name for name in dict.fromkeys([*outcome, *scoring.columns]) if name in frame or name in outcome]
    return frame.assign(**outcome)[names[:MOST_COLUMNS]]


def evaluate(scoring: Scoring, omissions: Omissions | None = None) -> Evaluation:
    """A part that fails is left out with a note, so that nothing here can cost the look."""
    omissions = omissions or Omissions(raising=())

    def tried(what: str, work: Callable[[], T]) -> T | None:
        with omissions.noting(what):
            return work()
        return None

    design, scored = scoring.design, scoring.scored
    nominee, baseline, *others = scoring.samples
    curves, baseline_curves = (
        tried(
            f"The curves of `{name}`",
            partial(curves_of, name, scoring.samples[name], design.target, scoring.unit, scoring.alpha),
        )
        for name in (nominee, baseline)
    )
    subgroups: list[Subgroup] = []
    for name in scoring.subgroups:
        with omissions.noting(f"The subgroups of `{name}`"):
            subgroups += list(_subgroups(scoring, name))
    cohorts = tried(
        "The table of cohorts", lambda: list(characteristics(_described(scoring), design.unit, scored))
    )
    labels = design.target.names
    metrics, baseline_metrics = (_metrics(scoring, name, omissions) for name in (nominee, baseline))
    return Evaluation(
        metrics=_with_one_interval(scoring, metrics, baseline_metrics),
        baseline_metrics=baseline_metrics,
        interval_level=1 - scoring.alpha,
        positive=as_text(labels[design.target.positive_code]) if len(labels) == 2 else None,
        counts=headcount(design.rows(scoring.rows)),
        fitted_counts=headcount(design.rows(np.flatnonzero(~scored))) if scoring.held_out else None,
        curves=curves,
        baseline_curves=baseline_curves,
        secondary=[Secondary(candidate=name, metrics=_metrics(scoring, name, omissions)) for name in others],
        subgroups=subgroups,
        cohorts=cohorts or [],
        omitted=omissions.notes,
    )
