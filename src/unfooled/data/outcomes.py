"""Labels that the plan makes of the table's columns."""

import re

import numpy as np
import pandas as pd

from unfooled.data.labels import among, matching
from unfooled.errors import UserError, listing
from unfooled.features.profile import words
from unfooled.plan.table import REST, Data
from unfooled.stats.outputs import Bools
from unfooled.stats.survival import signed
from unfooled.targets.classes.reading import PLAIN_PAIRS
from unfooled.targets.spelling import as_text, spelling

_ENDINGS = [
    ("alive", "dead"), ("alive", "died"), ("alive", "deceased"), ("living", "deceased"),
    ("0:living", "1:deceased"), ("censored", "event"), ("censored", "dead"), ("censored", "death"),
]  # fmt: skip
"""Labels that say which of them is the event, whatever the column is called."""
_OPPOSITE = re.compile(r"(^| )(cens|cnsr|censor\w*|alive|living|surviv(ed|or|ing)|free)( |$)")
"""A column so named has 1 for the event in some tables, and 0 in others."""


def _events(column: pd.Series, positive: str | None) -> Bools:
    if positive is not None:
        return matching(column, [positive], "data.positive")
    found = sorted(column.dropna().unique())
    spelt = set(map(spelling, found))
    pairs = _ENDINGS if _OPPOSITE.search(words(str(column.name))) else _ENDINGS + PLAIN_PAIRS
    for censored, event in pairs:
        if spelt <= {censored, event}:
            return among(column, [event])
    raise UserError(
        f"`{column.name}` holds {listing(map(as_text, found), most=5)}. Which of them means that the event"
        " was seen? Give it as `data.positive`; every other value is then a censored time."
    )


def _follow_up(frame: pd.DataFrame, data: Data, where: str) -> pd.Series:
    """A row that lacks its time or its ending has no label."""
    assert data.event
    time, ending = frame[data.target], frame[data.event.column]
    if time.dtype.kind != "f":
        raise UserError(
            f"{where}: with `data.event`, the target `{data.target}` must be a length of follow-up, but it"
            f" holds {listing(map(str, time.dropna().unique()[:3]))}. Name the column of times as the target,"
            " or list its missing marks in `data.missing`."
        )
    if len(negative := frame.index[time < 0]):
        raise UserError(
            f"{where}, line {negative[0]}: `{data.target}` is negative, and a length of follow-up cannot be."
            " Mend it, or list the value in `data.missing`."
        )
    if time.nunique() <= 2 < ending.nunique():
        raise UserError(
            f"{where}: `{data.target}` has too few values for a length of follow-up. `data.target` names the"
            " time and `data.event` says how it ended: swap them."
        )
    coded = signed(time.to_numpy(), _events(ending, data.positive))
    return pd.Series(np.where(ending.notna(), coded, np.nan), frame.index)


def _one_against_others(column: pd.Series, data: Data) -> pd.Series:
    """Rows of a class that is on neither side have no label."""
    assert data.positive is not None
    positive = matching(column, [data.positive], "data.positive")
    others = column.notna() if data.against == [REST] else matching(column, data.against, "data.against")
    labels = pd.Series(f"not {data.positive}", column.index, dtype="str").where(others)
    return labels.mask(positive, data.positive)


def with_outcome(frame: pd.DataFrame, data: Data, where: str) -> pd.DataFrame:
    """The frame with the whole label in the target's column, so that whatever hides that hides it all."""
    if data.event:
        return frame.assign(**{data.target: _follow_up(frame, data, where)})
    if data.against:
        return frame.assign(**{data.target: _one_against_others(frame[data.target], data)})
    return frame
