"""Dates and times of day in their usual spellings."""

import math
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.data.reading.cells import is_mark
from unfooled.errors import UserError
from unfooled.plan.table import ReadOptions

_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_PART = rf"(?:\d\d?|{_NAME})"
_DAYS = (
    rf"\d{{4}}[-/.]{_PART}[-/.]\d\d?",
    rf"{_PART}(?:[-/.]|\.? ){_PART}(?:[-/.]|[.,]? )(?:\d{{4}}|\d\d)",
    rf"\d\d?{_NAME}\d{{4}}|\d\d{_NAME}\d\d",  # Stata and SAS
)
_TIME = r"(\d\d?[:.]\d\d(?:[:.][0-5]\d(?:[.,]\d+)?)? ?(?:[AP]M)?) ?(?:Z|UTC|GMT|([-+]\d\d(?::?\d\d)?))?"
MOMENT = re.compile(rf"({'|'.join(_DAYS)})(?:(?:[T:]|,? +){_TIME})?", re.I | re.A)
"""The day, the time and the offset from UTC."""
MONTH = re.compile(rf"\d{{4}}[-/]\d\d|{_PART}[-/ ]\d{{4}}", re.I | re.A)
# Formats for the fields of a day or a time, once single spaces part them.
DAY_FIRST = ["%d %m %Y", "%d %m %y"]
MONTH_FIRST = ["%m %d %Y", "%m %d %y"]
EVIDENT = ["%Y %m %d", "%Y %b %d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y", "%Y %m", "%m %Y", "%b %Y"]
TIMES = [
    f"{hour} %M{rest}{half}"
    for hour, half in (("%H", ""), ("%I", " %p"), ("%H", " %p"))
    for rest in ("", " %S", " %S %f")
]
NO_DAY = np.datetime64("1900-01-01")
"""The day that pandas gives to a time alone."""
CLOCK = re.compile(r"([01]?\d|2[0-3])[:.]([0-5]\d)[:.]([0-5]\d)|(?:[01]\d|2[0-3]):[0-5]\d", re.A)

Moments = NDArray[np.datetime64]


class AmbiguousDate(Exception):
    """Day first and month first both fit every value. Holds the place of one where they differ."""


def is_date(text: str) -> bool:
    return MOMENT.fullmatch(text) is not None


def _parts(text: str) -> tuple[str, str, str]:
    """The day, the time and the offset as `+0530`. The day is empty if the text is no date."""
    if match := MOMENT.fullmatch(text):
        return match[1], match[2] or "0:00", (match[3] or "+").replace(":", "").ljust(5, "0")
    return text if MONTH.fullmatch(text) else "", "0:00", "+0000"


def _fields(texts: pd.Series) -> pd.Series:
    """`5. March 2021` as `5 Mar 2021`, and a fraction of a second to six digits."""
    shortened = texts.str.replace(r"([A-Za-z]{2,3})[A-Za-z]*|(\d{1,6})\d*", r"\1\2 ", regex=True)
    return shortened.str.replace(r"\W+", " ", regex=True).str.strip()


def _parsed(texts: pd.Series, formats: list[str]) -> Moments:
    """Each text by the first format that fits it, in UTC; NaT if none does."""
    codes, distinct = pd.factorize(texts)
    moments = np.full(len(distinct), "NaT", dtype="datetime64[us]")
    for spelling in formats:
        rest = np.isnat(moments)
        if rest.any():
            found = pd.to_datetime(distinct[rest], format=spelling, errors="coerce", utc=True)
            moments[rest] = found.tz_localize(None)
    return moments[codes]


def parse_dates(texts: Sequence[str], day_first: bool | None) -> tuple[Moments, bool | None]:
    """The moments in UTC, NaT where unreadable, and whether the day came first if that was a guess."""
    parts = pd.DataFrame(list(map(_parts, texts)), columns=["day", "time", "offset"], dtype="str")
    days = _fields(parts["day"])
    clocks = _fields(parts["time"]).str.replace(r"^0?0( .*[Mm])$", r"12\1", regex=True)  # as in `0:30 PM`
    time = _parsed(clocks, TIMES) - NO_DAY
    to_utc = _parsed(parts["offset"], ["%z"]) - NO_DAY
    by_day = _parsed(days, EVIDENT + DAY_FIRST) + time + to_utc
    by_month = _parsed(days, EVIDENT + MONTH_FIRST) + time + to_utc
    if day_first is not None or not days.str.fullmatch(r"\d\d? \d+ \d+").any():
        return by_day if day_first else by_month, None
    day_fits, month_fits = ~np.isnat(by_day), ~np.isnat(by_month)
    differs = day_fits & (by_day != by_month)
    if differs.any() and all(is_mark(texts[at]) for at in np.flatnonzero(~(day_fits & month_fits)).tolist()):
        raise AmbiguousDate(int(np.argmax(differs)))
    return (by_day, True) if day_fits.sum() >= month_fits.sum() else (by_month, False)


def clock_times(texts: Sequence[str]) -> list[str] | None:
    """Times of day as `HH:MM:SS`, if that is what all the texts are."""
    times = []
    for text in texts:
        if not (match := CLOCK.fullmatch(text)):
            return None
        if match[1]:
            times.append(f"{match[1]:0>2}:{match[2]}:{match[3]}")
        else:
            times.append(f"{text}:00")
    return times


def parse_moment(text: str, like: pd.Series, options: ReadOptions) -> pd.Timestamp | float:
    """`holdout.after` as a value that compares with the column `like`."""
    text = text.strip()
    if like.dtype.kind != "M":
        try:
            number = float(text.replace(",", ".") if options.decimal == "," else text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise UserError(f"`holdout.after` is `{text}`, but `{like.name}` holds numbers. Give a number.")
        return number
    try:
        moment = parse_dates([text], options.day_first)[0][0]
    except AmbiguousDate:
        raise UserError(
            f"`holdout.after` is `{text}`, where the day or the month may come first. "
            "Write it year first, as in `2024-01-31`, or set `data.read.day_first`."
        ) from None
    if not is_date(text) or np.isnat(moment):
        raise UserError(
            f"`holdout.after` is `{text}`, but `{like.name}` holds dates. Give a date such as `2024-01-31`."
        )
    return pd.Timestamp(moment)
